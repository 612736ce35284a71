package arrow_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// samples returns a stream whose dictionary is replaced, and a compressed file, with the same rows.
func samples(t testing.TB) [][]byte {
	word := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	record := func(wordType arrow.DataType, rows string) arrow.Record {
		schema := arrow.NewSchema([]arrow.Field{{Name: "w", Type: wordType, Nullable: true}, {Name: "l", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64), Nullable: true}}, nil)
		r, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(rows))
		require.NoError(t, err)
		return r
	}
	batches := []string{`[{"w": "a", "l": [1, 2]}, {"w": null, "l": []}]`, `[{"w": "b", "l": null}]`}
	var stream bytes.Buffer
	streamWriter := ipc.NewWriter(&stream, ipc.WithSchema(record(word, "[]").Schema()))
	file, err := os.Create(filepath.Join(t.TempDir(), "a"))
	require.NoError(t, err)
	fileWriter, err := ipc.NewFileWriter(file, ipc.WithSchema(record(word.ValueType, "[]").Schema()), ipc.WithZstd())
	require.NoError(t, err)
	for _, rows := range batches {
		require.NoError(t, streamWriter.Write(record(word, rows)))
		require.NoError(t, fileWriter.Write(record(word.ValueType, rows)))
	}
	require.NoError(t, streamWriter.Close())
	require.NoError(t, fileWriter.Close())
	require.NoError(t, file.Close())
	content, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	return [][]byte{stream.Bytes(), content}
}

// read returns the rows of content, with a split for each message, and checks that an error names the file.
func read(t *testing.T, path string, content []byte) ([]string, error) {
	require.NoError(t, os.WriteFile(path, content, 0o600))
	var rows []string
	table, err := tables.Open(t.Context(), table.Spec{Format: "arrow", Paths: []string{path}}, conf.Settings{})
	if err == nil {
		if stats, _ := tabletest.Stats(t, table); stats.Rows > 1<<16 && len(table.Schema()) == 0 {
			t.Skip("rows without columns take no bytes")
		}
		request := tabletest.Everything(table)
		request.Settings, err = request.Settings.With(conf.MaxPartitionBytes.Name, "1")
		require.NoError(t, err)
		rows, err = tabletest.Rows(t.Context(), table, request)
	}
	if err != nil {
		require.ErrorContains(t, err, path)
	}
	return rows, err
}

func TestFilesStreamsAndDamage(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.arrow")
	for _, content := range samples(t) {
		rows, err := read(t, path, content)
		require.NoError(t, err)
		require.Equal(t, []string{"a|[1,2]", "NULL|[]", "b|NULL"}, rows)
		for size := 0; size < len(content); size += 8 {
			_, err := read(t, path, content[:size])
			require.Error(t, err, "cut to %d bytes", size)
		}
		refused := 0
		for at := 0; at < len(content); at += 3 {
			damaged := bytes.Clone(content)
			damaged[at] ^= 0x7f
			if rows, err := read(t, path, damaged); err != nil {
				refused++
			} else {
				require.Len(t, rows, 3, "byte %d", at)
			}
		}
		require.Greater(t, refused, 50)
	}
}

func TestAFooterThatLostABatchIsRefused(t *testing.T) {
	path, content := filepath.Join(t.TempDir(), "a.arrow"), samples(t)[1]
	for at := range content {
		if content[at] == 2 { // one of these is the count of batches
			damaged := bytes.Clone(content)
			damaged[at] = 1
			if rows, err := read(t, path, damaged); err == nil {
				require.Len(t, rows, 3, "byte %d", at)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range samples(f) {
		f.Add(content)
	}
	for _, name := range []string{"pyarrow.feather", "polars.arrow"} {
		content, err := os.ReadFile(filepath.Join("testdata", name))
		require.NoError(f, err)
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) { _, _ = read(t, filepath.Join(t.TempDir(), "a.arrow"), content) })
}

func TestAFolderHasTheColumnsOfAllItsFiles(t *testing.T) {
	s, folder := enginetest.Start(t), filepath.ToSlash(t.TempDir())
	s.Do("INSERT OVERWRITE DIRECTORY '"+folder+"/p=1' USING arrow SELECT 1 AS id",
		"INSERT OVERWRITE DIRECTORY '"+folder+"/p=2' USING arrow SELECT 'x' AS tip, 2 AS id")
	s.Want("SELECT concat_ws(',', id, tip, p) FROM arrow.`"+folder+"` ORDER BY id", "1,1", "2,x,2")
}
