package shuffle

import (
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

func TestLargeValuesMakeSmallBlocksAndSamples(t *testing.T) {
	const rows, size = 40, 400_000
	account := memory.NewPool(16 << 20).Open(1)
	defer account.Close()
	columns := []types.DataType{types.StringType}
	o := NewOutput(columns, 1, 2, Storage{
		Memory: account.Reserve("a shuffle"), Dir: spill.DirOf(conf.Settings{}), Spilled: new(atomic.Int64),
	})
	defer o.Release()
	b, targets := vector.NewBatch(columns), make([]int32, rows)
	for i := range rows {
		b.Cols[0].AppendStr(strconv.Itoa(10+i) + strings.Repeat("x", size))
		b.Len, targets[i] = i+1, int32(i%2)
	}
	w := o.NewWriter()
	require.NoError(t, w.Write(b, targets))
	require.NoError(t, w.End())
	assert.Positive(t, o.Spilled.Load())
	for _, block := range o.tasks[0] {
		assert.LessOrEqual(t, block.bytes, 2*o.blockBytes)
	}

	next := 11
	require.NoError(t, o.NewReader(rows).Read(physical.Span{From: 1, To: 2}, func(odd *vector.Batch) error {
		for i := range odd.Len {
			assert.Equal(t, strconv.Itoa(next), odd.Cols[0].Str(i)[:2])
			next += 2
		}
		return nil
	}))
	assert.Equal(t, 11+rows, next)

	// Only about ten keys fit in a sample, so there are fewer ranges than were asked for.
	bounds, err := o.Sample(t.Context(), []int{0}, []kernel.Order{{}}, 200)
	require.NoError(t, err)
	last := bounds.targetsOf(&vector.Batch{Cols: []*vector.Vector{vector.OfStrings(types.StringType, "z")}, Len: 1}, nil)
	assert.Contains(t, []int32{5, 6, 7, 8, 9, 10}, last[0])
}
