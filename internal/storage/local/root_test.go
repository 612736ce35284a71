package local_test

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// confined returns a session whose root is top/root, beside which lie other files.
func confined(t *testing.T) (s *enginetest.Session, top string) {
	top = filepath.ToSlash(tabletest.Folder(t, map[string]string{
		"root/in/a.txt": "a", "root/in/b.txt": "b", "other/c.txt": "c", "root2/c.txt": "c",
	}))
	for link, to := range map[string]string{"near": "in", "away": "../other", "absolute": top + "/other", "mixed/c.txt": "../../other/c.txt", "dangling": "../new"} {
		link = filepath.Join(top, "root", link)
		require.NoError(t, os.MkdirAll(filepath.Dir(link), 0o750))
		if err := os.Symlink(filepath.FromSlash(to), link); err != nil {
			t.Skip("symbolic links cannot be made here:", err)
		}
	}
	return enginetest.Start(t, "gosql.files.root="+top+"/root"), top
}

func view(format, path string) string {
	return fmt.Sprintf("CREATE OR REPLACE TEMP VIEW v USING %s OPTIONS (path '%s')", format, path)
}

func TestFilesBelowTheRootAreReadAndWritten(t *testing.T) {
	s, top := confined(t)
	for _, path := range []string{"in", "near", "i?/{a,b}.*", "mixed/../in", top + "/root/in", "file:" + top + "/root/in/*"} {
		s.Do(view("text", path))
		s.Want("SELECT * FROM v", "a", "b")
	}
	for _, format := range []string{"parquet", "arrow", "json"} {
		s.Do(fmt.Sprintf("CREATE TABLE %[1]s USING %[1]s LOCATION 'out/%[1]s' PARTITIONED BY (k) AS SELECT 1 AS n, 2 AS k", format),
			"INSERT OVERWRITE "+format+" VALUES (3, 4)")
		s.Want("SELECT * FROM "+format, "3|4")
		assert.DirExists(t, top+"/root/out/"+format+"/k=4")
	}
}

func TestNothingOutsideTheRootIsReached(t *testing.T) {
	s, top := confined(t)
	paths := []string{"..", "../other", "../missing", "in/../../other/c.txt", top + "/other", top + "/root2", "file:" + top + "/other", "away", "away/c.txt", "absolute", "dangling"}
	for _, path := range append(paths, "mixed", "mixed/*", "../*", "{in,../other}", "aw*", "away/*.txt", top+"/*/c.txt") {
		for _, format := range []string{"text", "csv", "json", "parquet", "arrow", "mysqldump"} {
			_, err := s.Try(view(format, path))
			assert.ErrorIs(t, err, fs.ErrPermission, "%s %s", format, path)
		}
	}
	for _, path := range paths {
		s.Refuse("INSERT OVERWRITE DIRECTORY '"+path+"/made' USING text SELECT 'x'", "gosql.files.root")
		s.Refuse("CREATE TABLE t USING text LOCATION '"+path+"' AS SELECT 'x'", "gosql.files.root")
		s.Refuse("CREATE TABLE t (value STRING) USING text LOCATION '"+path+"/made'", "gosql.files.root")
	}
	s.Do("INSERT OVERWRITE DIRECTORY 'mixed' USING text SELECT 'x'") // deletes the link, and not its file
	left, err := fs.Glob(os.DirFS(top), "*")
	require.NoError(t, err)
	inOther, err := fs.Glob(os.DirFS(top), "other/*")
	require.NoError(t, err)
	assert.Equal(t, []string{"other", "root", "root2", "other/c.txt"}, append(left, inOther...))
}

func TestAFolderThatBecomesALinkIsRefused(t *testing.T) {
	s, top := confined(t)
	s.Do(view("text", "in"))
	require.NoError(t, os.RemoveAll(top+"/root/in"))
	require.NoError(t, os.Symlink("../other", top+"/root/in"))
	s.Refuse("SELECT * FROM v", "gosql.files.root")
}

func TestNoNetworkSourceIsOpened(t *testing.T) {
	server, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { assert.NoError(t, server.Close()) }()
	s, _ := confined(t)
	options := fmt.Sprintf("USING jdbc OPTIONS (url 'jdbc:mysql://%s/d', dbtable 't')", server.Addr())
	s.Refuse("CREATE TEMP VIEW v "+options, "network source")
	s.Refuse("CREATE TABLE t "+options+" AS SELECT 1 AS n", "network source")
}

func TestSQLCannotLiftTheGuard(t *testing.T) {
	s, _ := confined(t)
	require.NoError(t, s.Settings().Set(conf.BatchSize.Name, "7"))
	for _, key := range []string{"gosql.files.root", "gosql.memory.limit", "gosql.exec.batchSize", "spark.local.dir"} {
		for _, text := range []string{"SET " + key + "=1", "SET `" + key + "`=", "SET hivevar:" + key + "=1", "RESET " + key, "EXECUTE IMMEDIATE 'SET " + key + "=1'"} {
			s.Refuse(text, "CANNOT_MODIFY_CONFIG")
		}
	}
	s.Do("SET gosql.sql.dialect=spark", "SET spark.sql.ansi.enabled=false", "RESET")
	s.Want("SET gosql.exec.batchSize", "gosql.exec.batchSize|7")
	s.Refuse(view("text", "../other"), "gosql.files.root")
	assert.ErrorContains(t, s.Settings().Set(conf.FilesRoot.Name, ""), "CANNOT_MODIFY_STATIC_CONFIG")
	_, err := conf.Settings{}.With(conf.FilesRoot.Name, filepath.Join(t.TempDir(), "missing"))
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
