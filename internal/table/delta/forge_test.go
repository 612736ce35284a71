package delta_test

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// forged is a table whose log a test writes as another program would.
type forged struct {
	*enginetest.Session
	t        *testing.T
	root     string
	versions int
	files    int
}

// object is JSON.
type object = map[string]any

func forge(t *testing.T, settings ...string) *forged {
	f := &forged{Session: enginetest.Start(t, settings...), t: t, root: filepath.ToSlash(t.TempDir())}
	require.NoError(t, os.Mkdir(f.root+"/_delta_log", 0o750))
	return f
}

func (f *forged) String() string { return "delta.`" + f.root + "`" }

// sql puts the table in the place of each $t, and its path in that of $path.
func (f *forged) sql(text string) string {
	return strings.NewReplacer("$t", f.String(), "$path", f.root).Replace(text)
}

func (f *forged) want(text string, rows ...string) {
	f.t.Helper()
	f.Want(f.sql(text), rows...)
}

func (f *forged) refuse(text string, parts ...string) {
	f.t.Helper()
	f.Refuse(f.sql(text), parts...)
}

// define commits columns such as "id:long", the properties and the partition columns.
func (f *forged) define(columns string, properties object, partitionBy ...string) {
	var fields []object
	for _, column := range strings.Fields(columns) {
		name, kind, _ := strings.Cut(column, ":")
		field := object{"name": name, "type": kind, "nullable": true, "metadata": object{}}
		if strings.HasPrefix(kind, "{") {
			field["type"] = json.RawMessage(kind)
		}
		fields = append(fields, field)
	}
	schema, err := json.Marshal(object{"type": "struct", "fields": fields})
	require.NoError(f.t, err)
	features := []string{"deletionVectors", "timestampNtz", "typeWidening"}
	f.commit(
		object{"protocol": object{
			"minReaderVersion": 3, "minWriterVersion": 7,
			"readerFeatures": features, "writerFeatures": append(features, "changeDataFeed"),
		}},
		object{"metaData": object{
			"id": "forged", "format": object{"provider": "parquet"}, "schemaString": string(schema),
			"partitionColumns": append([]string{}, partitionBy...), "configuration": properties,
		}},
	)
}

// commit writes the next version. That of number n is made on day n+1 of January 2020.
func (f *forged) commit(actions ...object) {
	var text []byte
	for _, action := range actions {
		line, err := json.Marshal(action)
		require.NoError(f.t, err)
		text = append(append(text, line...), '\n')
	}
	path, at := fmt.Sprintf("%s/_delta_log/%020d.json", f.root, f.versions), time.Date(2020, 1, 1+f.versions, 0, 0, 0, 0, time.UTC)
	require.NoError(f.t, os.WriteFile(path, text, 0o600))
	require.NoError(f.t, os.Chtimes(path, at, at))
	f.versions++
}

// file writes a query's rows to one file, and returns the fields of an action on it.
func (f *forged) file(query string) object {
	folder := filepath.ToSlash(f.t.TempDir()) + "/rows"
	f.Do("INSERT OVERWRITE DIRECTORY '" + folder + "' USING parquet SELECT /*+ COALESCE(1) */ * FROM (" + query + ")")
	written, err := filepath.Glob(folder + "/*.parquet")
	require.NoError(f.t, err)
	require.Len(f.t, written, 1)
	info, err := os.Stat(written[0])
	require.NoError(f.t, err)
	fields := f.absent()
	require.NoError(f.t, os.Rename(written[0], filepath.Join(f.root, fields["path"].(string))))
	fields["size"] = info.Size()
	return fields
}

// absent is file for one that is not there, so that opening it fails.
func (f *forged) absent() object {
	f.files++
	return object{
		"path": fmt.Sprintf("%d.parquet", f.files), "size": 100, "modificationTime": 1000, "dataChange": true,
		"partitionValues": object{},
	}
}

// action returns one of a kind, with some fields and then further keys and values.
func action(kind string, fields object, more ...any) object {
	all := object{}
	for key, value := range fields {
		all[key] = value
	}
	for i := 0; i < len(more); i += 2 {
		all[more[i].(string)] = more[i+1]
	}
	return object{kind: all}
}

// sparkTable returns one of the tables of testdata/spark.sql.
func sparkTable(t *testing.T, name string, settings ...string) *forged {
	archive, err := zip.OpenReader("testdata/spark.zip")
	require.NoError(t, err)
	defer func() { require.NoError(t, archive.Close()) }()
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, archive))
	return &forged{Session: enginetest.Start(t, settings...), t: t, root: filepath.ToSlash(folder) + "/" + name}
}

// rewriteLog replaces texts in every entry of a table's log.
func rewriteLog(t *testing.T, root string, oldAndNew ...string) {
	entries, err := filepath.Glob(root + "/_delta_log/*.json")
	require.NoError(t, err)
	changed := false
	for _, entry := range entries {
		text, err := os.ReadFile(entry)
		require.NoError(t, err)
		rewritten := strings.NewReplacer(oldAndNew...).Replace(string(text))
		require.NoError(t, os.WriteFile(entry, []byte(rewritten), 0o600))
		changed = changed || rewritten != string(text)
	}
	require.True(t, changed)
}
