package files_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/formattest"
	"github.com/gosql-engine/gosql/internal/format/text"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// keyed returns a target partitioned by j and k.
func keyed(t *testing.T) format.Target {
	return format.Target{Format: "text", Path: filepath.Join(t.TempDir(), "out"), PartitionBy: []string{"J", "k"}, Schema: types.Schema{
		{Name: "value", Type: types.StringType}, {Name: "j", Type: types.StringType}, {Name: "k", Type: types.StringType},
	}}
}

// batch makes rows such as "value|j|k".
func batch(rows ...string) *vector.Batch {
	b := vector.NewBatch(slices.Repeat([]types.DataType{types.StringType}, 3))
	for _, row := range rows {
		for c, cell := range strings.SplitN(row, "|", 3) {
			b.Cols[c].AppendStr(cell)
		}
		b.Len++
	}
	return b
}

func write(t *testing.T, target format.Target, rows ...string) error {
	return files.Write(t.Context(), target, conf.Settings{}, text.NewEncoding, formattest.Batches(batch(rows...)))
}

func sorted(t *testing.T, path string) string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(read(t, path, nil))), " ")
}

func TestSaveModes(t *testing.T) {
	target := keyed(t)
	require.NoError(t, write(t, target, "a|x|p", "b|x|q", "c|y|p"))
	assert.ErrorContains(t, write(t, target, "no|x|p"), "[PATH_ALREADY_EXISTS]")
	for _, step := range []struct {
		mode    format.SaveMode
		dynamic bool
		static  string
		rows    []string
		want    string
	}{
		{format.Ignore, false, "", []string{"no|x|p"}, "a|x|p b|x|q c|y|p"},
		{format.Append, false, "", []string{"d|x|p"}, "a|x|p b|x|q c|y|p d|x|p"},
		{format.Overwrite, true, "", []string{"e|x|p"}, "b|x|q c|y|p e|x|p"},
		{format.Overwrite, true, "", nil, "b|x|q c|y|p e|x|p"},
		{format.Overwrite, false, "x", []string{"f|x|r"}, "c|y|p f|x|r"},
		{format.Overwrite, false, "", []string{"g|z|p"}, "g|z|p"},
		{format.Overwrite, false, "", nil, ""},
	} {
		next := target
		if next.Mode = step.mode; step.dynamic {
			next.Options = options{"partitionOverwriteMode": "dynamic"}
		}
		if step.static != "" {
			next.Static = []*vector.Vector{vector.OfStrings(types.StringType, step.static)}
		}
		require.NoError(t, write(t, next, step.rows...))
		assert.Equal(t, step.want, sorted(t, target.Path))
	}
}

func TestPartitionValuesStayInTheFolder(t *testing.T) {
	target := keyed(t)
	rows := []string{"a|../../x|/etc", `b|..|\..\`, "c|a=b%41|数:*?", "d|.|x._COPYING_"}
	require.NoError(t, write(t, target, append(rows, "e||x")...))
	assert.Equal(t, strings.Join(rows, " ")+" e|NULL|x", sorted(t, target.Path))
	assert.DirExists(t, filepath.Join(target.Path, "j=..%2F..%2Fx", "k=%2Fetc"))
	beside, err := os.ReadDir(filepath.Dir(target.Path))
	require.NoError(t, err)
	assert.Len(t, beside, 1)

	target.Mode = format.Overwrite
	assert.ErrorContains(t, write(t, target, "f|a|b", "g|x|"+strings.Repeat("long", 100)), "[TASK_WRITE_FAILED]")
	assert.Equal(t, strings.Join(rows, " ")+" e|NULL|x", sorted(t, target.Path))
	assert.NoFileExists(t, filepath.Join(target.Path, "_gosql_commit"))
}

func TestAFailedQueryLeavesNoTrace(t *testing.T) {
	target, failure := keyed(t), errors.New("divide by zero")
	failing := func(yield func(*vector.Batch) error) error { return errors.Join(yield(batch("no|x|p")), failure) }
	assert.ErrorIs(t, files.Write(t.Context(), target, conf.Settings{}, text.NewEncoding, failing), failure)
	assert.NoDirExists(t, target.Path)

	require.NoError(t, write(t, target, "a|x|p"))
	target.Mode = format.Overwrite
	assert.ErrorIs(t, files.Write(t.Context(), target, conf.Settings{}, text.NewEncoding, failing), failure)
	assert.Equal(t, "a|x|p", sorted(t, target.Path))
}

func TestOverwritingTheFolderBeingRead(t *testing.T) {
	target := keyed(t)
	require.NoError(t, write(t, target, "a|x|p"))
	target.Mode = format.Overwrite
	require.NoError(t, files.Write(t.Context(), target, conf.Settings{}, text.NewEncoding, func(yield func(*vector.Batch) error) error {
		return errors.Join(yield(batch("b|y|p")), yield(batch("was-"+read(t, target.Path, nil))))
	}))
	assert.Equal(t, "b|y|p was-a|x|p", sorted(t, target.Path))
}

func TestFileSizesAndMemoryAreLimited(t *testing.T) {
	target := keyed(t)
	target.Options = options{"maxRecordsPerFile": "2", "compression": "gzip"}
	settings, err := conf.Settings{}.With(conf.MemoryLimit.Name, "8")
	require.NoError(t, err)
	rows := formattest.Batches(batch("a|x|p"), batch("b|x|p", "c|x|p", "d|x|p", "e|x|p"))
	require.NoError(t, files.Write(t.Context(), target, settings, text.NewEncoding, rows))
	assert.Equal(t, "a|x|p b|x|p c|x|p d|x|p e|x|p", read(t, target.Path, nil))
	written, err := filepath.Glob(filepath.Join(target.Path, "j=x", "k=p", "part-*.txt.gz"))
	require.NoError(t, err)
	assert.Len(t, written, 3)
}

func TestBadTargetsAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	for want, change := range map[string]func(*format.Target){
		"[PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA]": func(t *format.Target) { t.PartitionBy = []string{"z"} },
		"[ALL_PARTITION_COLUMNS_NOT_ALLOWED]":    func(t *format.Target) { t.PartitionBy = []string{"j", "k", "value"} },
		"[COLUMN_ALREADY_EXISTS]":                func(t *format.Target) { t.Schema[2].Name = "J" },
		"[UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE]": func(t *format.Target) { t.PartitionBy = nil },
		"header is not supported for writing":    func(t *format.Target) { t.Options = options{"header": "true"} },
		"the option compression":                 func(t *format.Target) { t.Options = options{"compression": "lzo"} },
	} {
		target := keyed(t)
		change(&target)
		assert.ErrorContains(t, write(t, target, "a|b|c"), want)
		assert.NoDirExists(t, target.Path)
	}
}
