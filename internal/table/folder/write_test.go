package folder_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gosql-engine/gosql/internal/table/folder"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// job is a write: where it goes, and what it brings.
type job struct {
	table.Target
	schema types.Schema
	static []*vector.Vector
}

// keyed returns a write that is partitioned by j and k.
func keyed(t *testing.T) job {
	target := table.Target{Format: "text", Path: filepath.Join(t.TempDir(), "out"), PartitionBy: []string{"J", "k"}}
	return job{Target: target, schema: types.Schema{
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

// run carries out a write with one task, whose writer may hold one byte.
func (j job) run(t *testing.T, fill func(table.Writer) error) error {
	sink, err := folder.NewSink(j.Target, conf.Settings{})
	if err != nil {
		return err
	}
	var scope table.Scope
	defer scope.End()
	w, err := table.BeginWrite(t.Context(), &scope, sink, table.Intent{Schema: j.schema, Mode: j.Mode, Static: j.static})
	if errors.Is(err, table.ErrSkipped) {
		return nil
	}
	if err == nil {
		err = w.Task(t.Context(), 0, 1, fill)
	}
	if err != nil {
		return err
	}
	return w.Commit(t.Context())
}

func write(t *testing.T, target job, rows ...string) error {
	return target.run(t, func(w table.Writer) error { return w.Write(batch(rows...)) })
}

func sorted(t *testing.T, path string) string {
	return strings.Join(slices.Sorted(strings.FieldsSeq(read(t, path, nil))), " ")
}

func TestSaveModes(t *testing.T) {
	target := keyed(t)
	require.NoError(t, write(t, target, "a|x|p", "b|x|q", "c|y|p"))
	assert.ErrorContains(t, write(t, target, "no|x|p"), "[PATH_ALREADY_EXISTS]")
	for _, step := range []struct {
		mode    table.SaveMode
		dynamic bool
		static  string
		rows    []string
		want    string
	}{
		{table.Ignore, false, "", []string{"no|x|p"}, "a|x|p b|x|q c|y|p"},
		{table.Append, false, "", []string{"d|x|p"}, "a|x|p b|x|q c|y|p d|x|p"},
		{table.Overwrite, true, "", []string{"e|x|p"}, "b|x|q c|y|p e|x|p"},
		{table.Overwrite, true, "", nil, "b|x|q c|y|p e|x|p"},
		{table.Overwrite, false, "x", []string{"f|x|r"}, "c|y|p f|x|r"},
		{table.Overwrite, false, "", []string{"g|z|p"}, "g|z|p"},
		{table.Overwrite, false, "", nil, ""},
	} {
		next := target
		if next.Mode = step.mode; step.dynamic {
			next.Options = options{"partitionOverwriteMode": "dynamic"}
		}
		if step.static != "" {
			next.static = []*vector.Vector{vector.OfStrings(types.StringType, step.static)}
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

	target.Mode = table.Overwrite
	assert.ErrorContains(t, write(t, target, "f|a|b", "g|x|"+strings.Repeat("long", 100)), "[TASK_WRITE_FAILED]")
	assert.Equal(t, strings.Join(rows, " ")+" e|NULL|x", sorted(t, target.Path))
	assert.NoFileExists(t, filepath.Join(target.Path, "_gosql_commit"))
}

func TestAFailedQueryLeavesNoTrace(t *testing.T) {
	target, failure := keyed(t), errors.New("divide by zero")
	failing := func(w table.Writer) error { return errors.Join(w.Write(batch("no|x|p")), failure) }
	assert.ErrorIs(t, target.run(t, failing), failure)
	assert.NoDirExists(t, target.Path)

	require.NoError(t, write(t, target, "a|x|p"))
	target.Mode = table.Overwrite
	assert.ErrorIs(t, target.run(t, failing), failure)
	assert.Equal(t, "a|x|p", sorted(t, target.Path))
}

func TestOverwritingTheFolderBeingRead(t *testing.T) {
	target := keyed(t)
	require.NoError(t, write(t, target, "a|x|p"))
	target.Mode = table.Overwrite
	require.NoError(t, target.run(t, func(w table.Writer) error {
		return errors.Join(w.Write(batch("b|y|p")), w.Write(batch("was-"+read(t, target.Path, nil))))
	}))
	assert.Equal(t, "b|y|p was-a|x|p", sorted(t, target.Path))
}

func TestFileSizesAndMemoryAreLimited(t *testing.T) {
	target := keyed(t)
	target.Options = options{"maxRecordsPerFile": "2", "compression": "gzip"}
	require.NoError(t, target.run(t, func(w table.Writer) error {
		err := errors.Join(w.Write(batch("a|x|p")), w.Write(batch("b|x|p", "c|x|p", "d|x|p", "e|x|p")))
		assert.Zero(t, w.Buffered())
		return err
	}))
	assert.Equal(t, "a|x|p b|x|p c|x|p d|x|p e|x|p", read(t, target.Path, nil))
	written, err := filepath.Glob(filepath.Join(target.Path, "j=x", "k=p", "part-*.txt.gz"))
	require.NoError(t, err)
	assert.Len(t, written, 3)
}

func TestBadTargetsAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	for want, change := range map[string]func(*job){
		"[PARTITION_COLUMN_NOT_FOUND_IN_SCHEMA]": func(t *job) { t.PartitionBy = []string{"z"} },
		"[ALL_PARTITION_COLUMNS_NOT_ALLOWED]":    func(t *job) { t.PartitionBy = []string{"j", "k", "value"} },
		"[COLUMN_ALREADY_EXISTS]":                func(t *job) { t.schema[2].Name = "J" },
		"[UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE]": func(t *job) { t.PartitionBy = nil },
		"header is not supported for writing":    func(t *job) { t.Options = options{"header": "true"} },
		"the option compression":                 func(t *job) { t.Options = options{"compression": "lzo"} },
	} {
		target := keyed(t)
		change(&target)
		assert.ErrorContains(t, write(t, target, "a|b|c"), want)
		assert.NoDirExists(t, target.Path)
	}
}
