package vector_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/vectortest"
	"github.com/gosql-engine/gosql/types"
)

func TestMovingRowsKeepsTheirValues(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, typ := range vectortest.Types {
		reused, kept, keptTexts := vector.New(typ), vector.New(typ), []string{}
		for round := range 40 {
			src := vectortest.Draw(r, typ, 1+r.IntN(300))
			texts := vectortest.Texts(src)
			if round%2 == 1 {
				src = vectortest.Encode(src)
			}
			sel, want := make([]int32, r.IntN(300)), []string{}
			for k := range sel {
				sel[k] = r.Int32N(int32(src.Len))
				want = append(want, texts[sel[k]])
			}
			from := r.IntN(src.Len)

			reused.Gather(src, sel)
			require.Equal(t, want, vectortest.Texts(reused), "Gather %s", typ)
			reused.Pick(src, sel)
			require.Equal(t, want, vectortest.Texts(reused), "Pick %s", typ)
			reused.Slice(src, from, src.Len)
			require.Equal(t, texts[from:], vectortest.Texts(reused), "Slice %s", typ)
			reused.Repeat(src, from, 5)
			require.Equal(t, slices.Repeat(texts[from:from+1], 5), vectortest.Texts(reused), "Repeat %s", typ)

			backwards := slices.Clone(vector.Sequence(src.Len))
			slices.Reverse(backwards)
			reused.Reset(src.Len)
			reused.Scatter(backwards, src)
			got := vectortest.Texts(reused)
			slices.Reverse(got)
			require.Equal(t, texts, got, "Scatter %s", typ)
			require.Equal(t, texts, vectortest.Texts(src), "the source of %s is never written", typ)

			kept.AppendRows(src, sel)
			kept.AppendRange(src, from, src.Len)
			kept.AppendRow(src, from)
			keptTexts = slices.Concat(keptTexts, want, texts[from:], texts[from:from+1])
			clear(src.Bytes) // A deep copy does not depend on its source.
		}
		require.Equal(t, keptTexts, vectortest.Texts(kept), "Append %s", typ)

		var view vector.Batch
		view.View(&vector.Batch{Cols: []*vector.Vector{kept}, Len: kept.Len}, 7, 90)
		require.Equal(t, keptTexts[7:90], vectortest.Texts(view.Cols[0]), "View %s", typ)
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	src, out := vectortest.Draw(rand.New(rand.NewPCG(2, 2)), types.StringType, 500), vector.New(types.StringType)
	assert.Zero(t, testing.AllocsPerRun(5, func() {
		out.Gather(src, vector.Sequence(400))
		out.Reset(0)
		out.AppendRows(src, nil)
	}))
}

func TestCompareOrdersAsSparkSorts(t *testing.T) {
	v := vector.Of(types.DoubleType, 9, math.Inf(-1), math.Copysign(0, -1), 0, math.Inf(1), math.NaN(), math.NaN())
	v.SetNull(0)
	var got []int
	for i := 1; i < v.Len; i++ {
		got = append(got, vector.Compare(v, i-1, v, i))
	}
	assert.Equal(t, []int{-1, -1, 0, -1, -1, 0}, got)
}
