package state

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/vectortest"
	"github.com/gosql-engine/gosql/types"
)

func changesOf(t *testing.T, s *Store) []byte {
	var written bytes.Buffer
	require.NoError(t, s.WriteChanges(t.Context(), &written))
	return written.Bytes()
}

// The bytes here follow from the grammars in write.go and columns.go. Checkpoints hold them, so they must not change.
func TestTheStoredFormOfEachLayout(t *testing.T) {
	withNull := vector.Of[int32](types.IntegerType, 300, 77)
	withNull.SetNull(1)
	list := vector.Make(types.ArrayType(types.ByteType, true), 2)
	list.Kids[0] = vector.Of[int8](types.ByteType, 9, 5, 6)
	copy(vector.Values[vector.Span](list), []vector.Span{{Off: 1, Len: 2}, {Off: 2, Len: 1}})
	record := vector.Make(types.StructType(types.Field{Name: "a", Type: types.StringType}), 2)
	record.Kids[0] = vector.OfStrings(types.StringType, "hidden", "x")
	record.SetNull(0)
	for _, c := range []struct {
		column *vector.Vector
		stored []byte
	}{
		{vector.Of(types.BooleanType, true, false), []byte{0, 1, 0, 1, 0}},
		{vector.Make(types.NullType, 2), []byte{3, 0, 0}},
		{withNull, []byte{2, 0, 0xd8, 4}},
		{vector.Of[int64](types.LongType, 256, -1), []byte{0, 2, 1, 1, 1, 0, 0}},
		{vector.Of[float32](types.FloatType, 0, 1), []byte{0, 4, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x3f}},
		{vector.Of(types.DoubleType, 2.0, 2.0), []byte{0, 0, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 1}},
		{vector.Of(types.DecimalType(30, 0), decimal.Int128{Lo: 1, Hi: 2}, decimal.Int128{Lo: 1}),
			[]byte{0, 0, 2, 1, 0, 2, 0}},
		{vector.Of(types.CalendarIntervalType, slices.Repeat([]vector.Interval{{Months: 1, Days: 2, Micros: 3}}, 2)...),
			[]byte{0, 0, 2, 0, 4, 0, 6}},
		{vectortest.Encode(vector.OfStrings(types.StringType, "ab", "c")), []byte{0, 1, 4, 0, 1, 'a', 'b', 'c'}},
		{list, []byte{0, 1, 4, 0, 1, 0, 1, 10, 0, 1, 1}},
		{record, []byte{1, 0, 1, 0, 0, 1, 'x'}},
	} {
		s := newStore(t, memory.NewPool(1<<30), 1, c.column.Type)
		require.NoError(t, s.Add(t.Context(), &vector.Batch{Cols: []*vector.Vector{c.column}, Len: 2}, []int64{7, 5}))
		want := append([]byte{0, 0, 2, byte(5 + len(c.stored)), 2, 1, 10, 2, 0}, c.stored...)
		assert.Equal(t, want, changesOf(t, s), "%v", c.column.Type)
	}
}

func TestTheStoredFormOfRemovals(t *testing.T) {
	s := newStore(t, memory.NewPool(1<<30), 0)
	require.NoError(t, s.Add(t.Context(), &vector.Batch{Len: 7}, []int64{9, 1, 9, 9, 1, 1, 9}))
	require.NoError(t, s.ForgetChanges(t.Context()))
	assert.Empty(t, changesOf(t, s))
	require.NoError(t, s.Add(t.Context(), &vector.Batch{Len: 2}, []int64{1, 8}))
	require.NoError(t, s.Expire(t.Context(), 1, nil))
	assert.Equal(t, []byte{7, 3, 1, 2, 5, 2, 3, 1, 0, 16}, changesOf(t, s))
}

func TestDamagedBytesAreRefusedOrReadSafely(t *testing.T) {
	r, pool := rand.New(rand.NewPCG(1, 2)), memory.NewPool(1<<30)
	s, rows := newStore(t, pool, 2, vectortest.Types...), &vector.Batch{Len: 5}
	for _, column := range vectortest.Types {
		rows.Cols = append(rows.Cols, vectortest.Draw(r, column, rows.Len))
	}
	require.NoError(t, s.Add(t.Context(), rows, []int64{1, 9, 1, 1, 9}))
	first := changesOf(t, s)
	require.NoError(t, s.Expire(t.Context(), 1, nil))
	require.NoError(t, s.Add(t.Context(), rows, nil))
	second := changesOf(t, s)
	apply := func(data io.Reader) error {
		restored := New(pool, spill.Dir{}, s.Layout())
		defer restored.Close()
		require.NoError(t, restored.Apply(t.Context(), bytes.NewReader(first)))
		return restored.Apply(t.Context(), data)
	}
	require.NoError(t, apply(bytes.NewReader(second)))
	assert.ErrorIs(t, apply(bytes.NewReader(first)), errDamaged, "out of order")
	assert.ErrorIs(t, apply(bytes.NewReader(append(slices.Clone(second), 0))), errDamaged, "too long")

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	broken := errors.New("the disk is broken")
	for i := 1; i < len(second); i++ {
		require.ErrorIs(t, apply(bytes.NewReader(second[:i])), errDamaged, "cut at %d", i)
		require.ErrorIs(t, apply(io.MultiReader(bytes.NewReader(second[:i]), iotest.ErrReader(broken))), broken)
		for _, damage := range [][]byte{{byte(r.Uint32())}, {0xff, 0xff, 0xff, 0xff, 0x03}} {
			damaged := slices.Clone(second)
			copy(damaged[i:], damage)
			if err := apply(bytes.NewReader(damaged)); err != nil { // Or else it has only changed a value.
				require.ErrorIs(t, err, errDamaged)
			}
		}
	}
	runtime.ReadMemStats(&after)
	assert.Less(t, int(after.TotalAlloc-before.TotalAlloc)/(4*len(second)), 256<<10, "bytes for each try")
}

func TestFewBytesCannotClaimALongList(t *testing.T) {
	s := newStore(t, memory.NewPool(1<<30), 0, types.ArrayType(types.LongType, false))
	run := []byte{1, 0, 0, 0, 0, 0xfe, 0xff, 0xff, 0xff, 0x07, 0, 0, 0}
	assert.ErrorIs(t, s.Apply(t.Context(), bytes.NewReader(append([]byte{0, 0, 1, byte(len(run))}, run...))), errDamaged)
	assert.Less(t, s.out.Size(), int64(1000))
}
