package web

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// export writes the rows of a query to a folder, as one file of a name.
func export(t *testing.T, folder, name, using, query string) {
	staged := t.TempDir()
	enginetest.Start(t).Do(fmt.Sprintf("INSERT OVERWRITE DIRECTORY '%s' USING %s %s", staged, using, query))
	parts, err := filepath.Glob(filepath.Join(staged, "part-*"))
	require.NoError(t, err)
	require.Len(t, parts, 1)
	require.NoError(t, os.Rename(parts[0], filepath.Join(folder, name)))
	require.NoError(t, os.Chtimes(filepath.Join(folder, name), longAgo, longAgo))
}

func TestEveryFormatIsReadWithNoRequestForAnotherName(t *testing.T) {
	folder, session := t.TempDir(), enginetest.Start(t)
	files := http.FileServer(http.Dir(folder))
	servers := []*server{serve(t, files.ServeHTTP), serve(t, func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Range")
		files.ServeHTTP(w, r)
	})}
	for name, using := range map[string]string{
		"n.parquet": "parquet", "n.arrow": "arrow", "n.json": "json", "n.csv": "csv OPTIONS (header true)",
		"n.csv.gz": "csv OPTIONS (header true, compression 'gzip')",
	} {
		export(t, folder, name, using, "SELECT id AS n, 'x' AS s FROM range(1, 1001, 1, 1)")
		for _, s := range servers {
			location := s.URL + "/" + name + "?v=1.txt"
			session.Want("SELECT sum(n) FROM '"+location+"'", "500500")
			session.Do(fmt.Sprintf("CREATE OR REPLACE TEMP VIEW v USING %s OPTIONS (path '%s'%s)",
				strings.Fields(using)[0], location, map[bool]string{true: ", header true"}[strings.Contains(name, "csv")]))
			session.Want("SELECT sum(CAST(n AS INT)) FROM v", "500500")
			assert.Equal(t, []string{"/" + name + "?v=1.txt"}, s.targets())
		}
	}
	session.Want("SELECT count(*) FROM text.`"+servers[0].URL+"/n.csv`", "1001")
}

func TestOneColumnIsFetchedByRanges(t *testing.T) {
	folder := t.TempDir()
	export(t, folder, "n.parquet", "parquet", "SELECT id % 10 AS n, sha2(string(id), 512) AS s FROM range(0, 50000, 1, 1)")
	s := serve(t, http.FileServer(http.Dir(folder)).ServeHTTP)
	enginetest.Start(t).Want("SELECT sum(n) FROM '"+s.URL+"/n.parquet'", "225000")
	info, err := os.Stat(filepath.Join(folder, "n.parquet"))
	require.NoError(t, err)
	_, sent := s.take()
	assert.Less(t, int64(sent), info.Size()/10)
}

func TestEachQuerySeesTheFileAsItIsThen(t *testing.T) {
	folder := t.TempDir()
	var contents []string
	for n := range 2 {
		export(t, folder, "n", "parquet", fmt.Sprintf("SELECT %d AS n", n+1))
		content, err := os.ReadFile(filepath.Join(folder, "n"))
		require.NoError(t, err)
		contents = append(contents, string(content))
	}
	require.Len(t, contents[0], len(contents[1]))
	for _, servers := range []map[string]habits{rangedServers, copiedServers} {
		for name, h := range servers {
			t.Run(name, func(t *testing.T) {
				f, session := fileOf(contents[0]), enginetest.Start(t)
				location := serve(t, f.handler(h)).URL + "/n.parquet"
				session.Do("CREATE TEMP VIEW v USING parquet OPTIONS (path '" + location + "')")
				for n, content := range contents {
					f.set(content)
					session.Want("SELECT max(n), sum(n) FROM v", fmt.Sprintf("%d|%[1]d", n+1))
					session.Want("SELECT max(n) FROM parquet.`"+location+"`", fmt.Sprint(n+1))
				}
			})
		}
	}
}

func TestURLsThatDifferInTheirQueryOrLoginAreDifferentFiles(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		user, _, _ := r.BasicAuth()
		fileOf("n\n"+r.URL.Query().Get("n")+user+"\n").handler(habits{})(w, r)
	})
	enginetest.Start(t).Want(fmt.Sprintf("SELECT * FROM 'http://%s/n.csv?n=1', 'http://%[1]s/n.csv?n=2', "+
		"'http://3:x@%[1]s/n.csv', 'http://4:x@%[1]s/n.csv'", s.host()), "1|2|3|4")
}

func TestNeitherLoginNorQueryIsShown(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/missing.csv":
			http.Error(w, r.URL.String(), http.StatusNotFound)
		case "/refused.csv":
			http.Error(w, r.URL.String(), http.StatusForbidden)
		case "/loop.csv":
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		default:
			redirecting(w, r)
		}
	})
	gone := serve(t, redirecting)
	gone.Close()
	session := enginetest.Start(t)
	at := func(s *server, name string) string { return "http://me:hunter2@" + s.host() + name + "?sig=hunter3" }
	good := at(s, "/a%20b.csv")
	assert.NotContains(t, session.Do("EXPLAIN SELECT * FROM '" + s.URL + "/a.csv?any=thing'")[0], "thing")
	session.Want("SELECT input_file_name(), _metadata.file_name, _metadata.file_modification_time FROM '"+good+"'",
		s.URL+"/a%20b.csv|a%20b.csv|2020-02-03 04:05:06")
	shown := session.Do("EXPLAIN EXTENDED SELECT * FROM '" + good + "'")
	shown = append(shown, session.Do("EXPLAIN ANALYZE SELECT * FROM csv.`"+good+"`")...)
	for _, from := range []string{"'%s'", "parquet.`%s`"} {
		for location, cause := range map[string]string{
			at(s, "/missing.csv"): "PATH_NOT_FOUND", at(s, "/refused.csv"): "403 Forbidden",
			at(s, "/loop.csv"): "redirects", at(gone, "/a.csv"): "refused",
		} {
			shown = append(shown, session.Refuse("SELECT * FROM "+fmt.Sprintf(from, location), cause))
		}
	}
	shown = append(shown, session.Refuse("SELECT * FROM parquet.`"+good+"`"), session.Refuse("SELECT * FROM delta.`"+good+"`"))
	for _, text := range append(shown, session.Log.String()) {
		assert.NotContains(t, text, "hunter")
	}
}

func TestWhatTheWebCannotDoIsRefusedByName(t *testing.T) {
	folder, session := t.TempDir(), enginetest.Start(t)
	require.NoError(t, os.Mkdir(filepath.Join(folder, "sales"), 0o750))
	export(t, folder, "sales/n.csv", "csv", "SELECT 1")
	s := serve(t, http.FileServer(http.Dir(folder)).ServeHTTP)
	for statement, cause := range map[string]string{
		"SELECT * FROM '$/sales/*.csv'":                                 "globs",
		"SELECT * FROM csv.`$/sales/{m,n}.csv`":                         "globs",
		"SELECT * FROM csv.`$/sales`":                                   "the index of a folder",
		"SELECT * FROM '$/sales/'":                                      "the index of a folder",
		"SELECT * FROM delta.`$/sales`":                                 "Delta tables",
		"CREATE TABLE a USING delta LOCATION '$/new' AS SELECT 1 id":    "writes are not supported",
		"CREATE TABLE b USING csv LOCATION '$/new' AS SELECT 1 id":      "can only be read",
		"INSERT OVERWRITE DIRECTORY '$/sales/n.csv' USING csv SELECT 1": "can only be read",
	} {
		session.Refuse(strings.ReplaceAll(statement, "$", s.URL), cause)
	}
}

func TestAPageIsNotTakenForData(t *testing.T) {
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		if r.URL.Path == "/export.php" {
			_, _ = io.WriteString(w, "n\n1\n")
			return
		}
		fileOf("\n<!DOCTYPE html>\n<html>Sign in</html>\n").handler(habits{noRanges: r.URL.Query().Has("whole")})(w, r)
	})
	session := enginetest.Start(t)
	session.Refuse("SELECT * FROM csv.`"+s.URL+"/n.csv`", "a web page in place of data")
	session.Refuse("SELECT * FROM '"+s.URL+"/n.csv?whole'", "a web page in place of data")
	session.Want("SELECT count(*) FROM text.`"+s.URL+"/login.html`", "3")
	session.Want("SELECT * FROM csv.`"+s.URL+"/export.php`", "n", "1")
}

func TestAFileThatChangesDuringAQueryFailsIt(t *testing.T) {
	f, session := fileOf(numbers(1000)), enginetest.Start(t)
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-Match") != "" {
			f.set(strings.ReplaceAll(numbers(1000), "1", "2"))
		}
		f.handler(habits{})(w, r)
	})
	session.Refuse("SELECT count(*) FROM text.`"+s.URL+"/n.csv`", "changed while it was being read")
}

func TestAQueryFetchesAFileWithoutRangesOnce(t *testing.T) {
	content, session := numbers(100000), enginetest.Start(t)
	s := serve(t, fileOf(content).handler(copiedServers["nothing"]))
	session.Do("CREATE TEMP VIEW v USING csv OPTIONS (path '" + s.URL + "/n.csv', header true, inferSchema true)")
	_, sent := s.take()
	assert.Equal(t, len(content), sent)
	session.Want("SELECT count(*) FROM v a JOIN v b USING (n)", "100000")
	_, sent = s.take()
	assert.Equal(t, len(content), sent)
}
