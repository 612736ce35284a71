package formats_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

const longValue = 256 << 10

// saveColumns writes the columns as one file, and opens it.
func saveColumns(t *testing.T, name string, columns ...*vector.Vector) table.Table {
	var schema types.Schema
	for i, v := range columns {
		schema = append(schema, types.Field{Name: fmt.Sprint("c", i), Type: v.Type, Nullable: true})
	}
	path := filepath.Join(t.TempDir(), "out")
	target := table.Target{Format: name, Path: path, Options: map[string]string{"compression": "zstd"}}
	require.NoError(t, write(t, target, schema, &vector.Batch{Cols: columns, Len: columns[0].Len}))
	opened, err := tables.Open(t.Context(), table.Spec{Format: name, Paths: []string{path}}, conf.Settings{})
	require.NoError(t, err)
	return opened
}

// scanned is what a scan of every column showed.
type scanned struct {
	rows, batches int
	largest       int64 // the bytes of a batch's strings and lists, with those that rows share counted for each
	charged       int64 // the most, as the pool counts
	allocated     uint64
}

func scanWithin(t *testing.T, of table.Table, limit int64) (s scanned, err error) {
	pool := memory.NewPool(limit)
	request := tabletest.Everything(of)
	request.Memory = pool.Open(request.Workers)
	splits, err := tabletest.Splits(t, of, request)
	require.NoError(t, err)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for _, split := range splits {
		reader, openErr := split.Open(t.Context())
		require.NoError(t, openErr)
		err = errors.Join(err, s.read(reader, len(request.Columns), pool), reader.Close())
	}
	runtime.ReadMemStats(&after)
	s.allocated = after.TotalAlloc - before.TotalAlloc
	require.Zero(t, pool.Used())
	return s, err
}

func (s *scanned) read(reader format.Reader, columns int, pool *memory.Pool) error {
	for {
		rows, err := reader.Next()
		if rows == 0 {
			return err
		}
		var size int64
		for i := range columns {
			v, err := reader.Column(i, nil)
			if err != nil {
				return err
			}
			size += int64(len(v.Data)) + v.Reach(0, rows)
		}
		s.rows, s.batches = s.rows+rows, s.batches+1
		s.largest, s.charged = max(s.largest, size), max(s.charged, pool.Used())
	}
}

func listsOf(elements *vector.Vector, each int) *vector.Vector {
	lists := vector.Make(types.ArrayType(elements.Type, true), elements.Len/each)
	for i := range lists.Len {
		lists.Kids[0].AppendRange(elements, i*each, (i+1)*each)
		lists.EndList(i, i*each)
	}
	return lists
}

func TestBatchesFollowTheWidthOfRows(t *testing.T) {
	repeated, clustered := vector.New(types.StringType), vector.New(types.StringType)
	for i := range 30_000 {
		clustered.AppendStr(fmt.Sprint(i))
	}
	for i := range 100 {
		repeated.AppendStr(strings.Repeat("x", longValue))
		clustered.AppendStr(strings.Repeat(fmt.Sprintf("%08d", i), longValue/8))
	}
	var wide []*vector.Vector
	for range 1500 {
		wide = append(wide, vector.Of(types.LongType, make([]int64, 2000)...))
	}
	for name := range binaryFormats {
		for kind, columns := range map[string][]*vector.Vector{
			"repeated": {repeated}, "nested": {listsOf(repeated, 2)}, "clustered": {clustered}, "wide": wide,
		} {
			s, err := scanWithin(t, saveColumns(t, name, columns...), 256<<20)
			require.NoError(t, err, name, kind)
			assert.Equal(t, columns[0].Len, s.rows, name, kind)
			assert.Less(t, s.largest, int64(3*vector.BatchBytes), name, kind)
			assert.Less(t, s.batches, 100, name, kind)
			assert.Positive(t, s.charged, name, kind)
		}
	}
}

func TestWhatDoesNotFitIsRefusedBeforeItIsAllocated(t *testing.T) {
	const size = 40 << 20
	for name := range binaryFormats {
		opened := saveColumns(t, name, vector.OfStrings(types.StringType, strings.Repeat("x", size)))
		s, err := scanWithin(t, opened, 64<<20)
		refusal, ok := errors.AsType[*types.Error](err)
		require.True(t, ok, name)
		assert.Equal(t, "UNABLE_TO_ACQUIRE_MEMORY", refusal.Class)
		assert.Less(t, s.allocated, uint64(size/4), name)

		s, err = scanWithin(t, opened, 512<<20)
		require.NoError(t, err)
		assert.Greater(t, s.charged, int64(2*size), name)
	}
}
