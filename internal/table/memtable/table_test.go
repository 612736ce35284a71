package memtable

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// counting returns a table of 0, 1, ... inserted the given number of rows at a time.
func counting(t *testing.T, rows, step int) *Table {
	counted := New(memory.NewPool(1<<30), "counting", types.Schema{{Name: "n", Type: types.LongType}}, nil)
	sink, err := counted.Sink(t.Context(), table.Insert{})
	require.NoError(t, err)
	for from := 0; from < rows; from += step {
		column := vector.New(types.LongType)
		for n := range step {
			vector.Append(column, int64(from+n))
		}
		batch := &vector.Batch{Cols: []*vector.Vector{column}, Len: step}
		require.NoError(t, tabletest.Write(t.Context(), sink, table.Intent{Mode: table.Append}, batch))
	}
	return counted
}

func TestSmallInsertsShareChunks(t *testing.T) {
	assert.Len(t, counting(t, 2*smallChunk, 1).content.Load().partitions[0].chunks, 2)
}

// erase deletes the rows of a table's chunks that drop accepts, and writes the rest of each again.
func erase(t *testing.T, from *Table, drop func(n int64) bool) {
	var scope table.Scope
	defer scope.End()
	e, err := from.Edit(t.Context(), &scope, table.Insert{})
	require.NoError(t, err)
	x, err := e.Sink().Begin(t.Context(), &scope, table.Intent{Mode: table.Append, Schema: e.Schema()})
	require.NoError(t, err)
	var change table.Change
	for _, p := range e.(*editor).list {
		rows, err := p.load()
		require.NoError(t, err)
		isDropped := func(row int32) bool { return drop(rows.Cols[0].Int(int(row))) }
		kept := slices.DeleteFunc(slices.Clone(rows.Live()), isDropped)
		if len(kept) == rows.Len {
			continue
		}
		w, err := x.NewWriter(t.Context(), 0)
		require.NoError(t, err)
		require.NoError(t, w.Write(&vector.Batch{Cols: rows.Cols, Len: rows.Len, Sel: kept}))
		added, err := w.Finish()
		require.NoError(t, err)
		change.Add, change.Remove = append(change.Add, added...), append(change.Remove, p)
	}
	require.NoError(t, x.Commit(t.Context(), change))
}

func TestEditsLeaveFewChunks(t *testing.T) {
	counted := counting(t, 100_000, 1000)
	for n := range int64(100) {
		erase(t, counted, func(row int64) bool { return row/1000 == n && row%1000 > 0 })
	}
	chunks := counted.content.Load().partitions[0].chunks
	require.Len(t, chunks, 1)
	assert.Equal(t, 100, chunks[0].Len)
}

func TestASpillFileThatIsMostlyDeadIsLetGo(t *testing.T) {
	schema := types.Schema{{Name: "n", Type: types.LongType}}
	spilled, err := Fill(memory.NewPool(1), "spilled", schema, conf.Settings{}, func(add func(*vector.Batch) error) (err error) {
		for n := int64(0); n < 10 && err == nil; n++ {
			err = add(&vector.Batch{Cols: []*vector.Vector{vector.Of(types.LongType, n)}, Len: 1})
		}
		return err
	})
	require.NoError(t, err)
	erase(t, spilled, func(n int64) bool { return n != 7 })
	left := spilled.content.Load().partitions[0].chunks[0]
	assert.Equal(t, left.Bytes(), left.Store().Spilled())
	rows, err := tabletest.Rows(t.Context(), spilled, tabletest.Everything(spilled))
	require.NoError(t, err)
	assert.Equal(t, []string{"7"}, rows)
}

func TestStats(t *testing.T) {
	table := counting(t, 50000, 1000)
	stats, err := tabletest.Stats(t, table)
	require.NoError(t, err)
	c := stats.Columns[0]
	assert.Equal(t, []int64{50000, 0, 49999, 0}, []int64{stats.Rows, c.Min.Int(0), c.Max.Int(0), c.Nulls})
	assert.InEpsilon(t, 50000, c.Distinct, 0.25)
}

func TestScanSkipsChunksOutsideARange(t *testing.T) {
	table := counting(t, 5000, 1000)
	bounds := format.Range{Min: vector.Of(types.LongType, int64(1999)), Max: vector.Of(types.LongType, int64(2000))}
	splits, err := tabletest.Splits(t, table, format.Request{Columns: []int{0}, Ranges: []format.Range{bounds}, BatchSize: 300})
	require.NoError(t, err)
	require.Len(t, splits, 1)
	r, err := splits[0].Open(t.Context())
	require.NoError(t, err)
	var got []int64
	for n, _ := r.Next(); n > 0; n, _ = r.Next() {
		column, err := r.Column(0, nil)
		require.NoError(t, err)
		got = append(got, vector.Values[int64](column)...)
	}
	require.Len(t, got, 2000)
	assert.Equal(t, []int64{1000, 2999}, []int64{got[0], got[1999]})
}

func TestACommitConflictsWithAChangeToTheColumns(t *testing.T) {
	counted := counting(t, 10, 10)
	sink, err := counted.Sink(t.Context(), table.Insert{})
	require.NoError(t, err)
	transaction, err := sink.Begin(t.Context(), tabletest.Scope(t), table.Intent{Mode: table.Append})
	require.NoError(t, err)
	parts, err := transaction.Parts(t.Context(), table.Everything())
	require.NoError(t, err)

	added := types.Schema{{Name: "m", Type: types.LongType}}
	wider := counted.AddColumns(added, []*vector.Vector{vector.Of[int64](types.LongType, 7)})
	require.ErrorContains(t, transaction.Commit(t.Context(), table.Change{Remove: parts}), "CONCURRENT_WRITE")
	for of, last := range map[*Table]string{counted: "9", wider: "9|7"} {
		rows, err := tabletest.Rows(t.Context(), of, tabletest.Everything(of))
		require.NoError(t, err)
		assert.Equal(t, last, rows[9])
	}
}
