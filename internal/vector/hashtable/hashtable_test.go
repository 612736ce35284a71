package hashtable_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/vectortest"
	"github.com/gosql-engine/gosql/types"
)

func drawTypes(r *rand.Rand) []types.DataType {
	list := make([]types.DataType, 1+r.IntN(2))
	for k := range list {
		list[k] = vectortest.Types[r.IntN(len(vectortest.Types))]
	}
	return list
}

func drawKeys(r *rand.Rand, list []types.DataType) []*vector.Vector {
	n, keys := 1+r.IntN(300), make([]*vector.Vector, len(list))
	for k, t := range list {
		keys[k] = vectortest.Draw(r, t, n)
	}
	return keys
}

func rowTexts(keys []*vector.Vector) []string {
	rows := make([]string, keys[0].Len)
	for _, key := range keys {
		for i, text := range vectortest.Texts(key) {
			rows[i] += text + "|"
		}
	}
	return rows
}

func TestGrouperNumbersEachDistinctKeyOnce(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 5))
	for range 100 {
		list := drawTypes(r)
		g, distinct := hashtable.NewGrouper(list), map[string]bool{}
		for round := range 6 {
			if round == 2 {
				g.Reset()
				clear(distinct)
			}
			keys := drawKeys(r, list)
			for k := range keys {
				if round%2 == 1 {
					keys[k] = vectortest.Encode(keys[k])
				}
			}
			groups := make([]int32, keys[0].Len)
			g.Insert(keys, groups)
			stored := rowTexts(g.Keys)
			for i, text := range rowTexts(keys) {
				require.Equal(t, text, stored[groups[i]])
				distinct[text] = true
			}
			require.Equal(t, len(distinct), g.Len())
		}
	}
}

func TestIndexFindsEveryMatchInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(6, 6))
	for round := range 300 {
		list := drawTypes(r)
		build, probe, nullSafe := drawKeys(r, list), drawKeys(r, list), r.IntN(2) == 0
		newIndex := hashtable.NewIndex
		if round%2 == 1 {
			newIndex = hashtable.NewSharedIndex
		}
		index, err := newIndex(t.Context(), build, slices.Repeat([]bool{nullSafe}, len(list)))
		require.NoError(t, err)

		var want, got [][2]int
		built := rowTexts(build)
		for i, text := range rowTexts(probe) {
			for j := range built {
				if text == built[j] && (nullSafe || !slices.ContainsFunc(probe, func(v *vector.Vector) bool { return v.IsNull(i) })) {
					want = append(want, [2]int{i, j})
				}
			}
		}
		rows, matches := index.Lookup(&hashtable.Probe{}, probe)
		for k, match := range matches {
			for ; match != hashtable.Missing; match = index.Next[match] {
				if got = append(got, [2]int{int(rows[k]), int(match)}); index.Next == nil {
					break
				}
			}
		}
		require.Equal(t, want, got, list)
	}
}

// Row i has the key i % distinct, so workers race for each slot. Key 0 is NULL in every column.
func TestWorkersFillOneIndexTogether(t *testing.T) {
	const n, distinct = 30_000, 4100
	column := func(typ types.DataType, factor int64) *vector.Vector {
		v := vector.Make(typ, n)
		for i := range n {
			switch key := int64(i % distinct); {
			case key == 0:
				v.SetNull(i)
			case typ == types.StringType:
				v.SetStr(i, strconv.FormatInt(key, 10))
			default:
				v.SetInt(i, key*factor)
			}
		}
		return v
	}
	ctx := parallel.WithScheduler(t.Context(), parallel.NewScheduler(4))
	for name, keys := range map[string][]*vector.Vector{
		"dense":       {column(types.IntegerType, 1)},
		"sparse":      {column(types.LongType, 1<<40)},
		"small pair":  {column(types.IntegerType, 1), column(types.IntegerType, 0)},
		"large pair":  {column(types.IntegerType, 999), column(types.LongType, -7)},
		"over a word": {column(types.LongType, 1<<40), column(types.LongType, 1<<40)},
		"string":      {column(types.StringType, 1)},
	} {
		for _, nullSafe := range []bool{false, true} {
			index, err := hashtable.NewSharedIndex(ctx, keys, slices.Repeat([]bool{nullSafe}, len(keys)))
			require.NoError(t, err)
			var wantRows, wantFirsts []int32
			for i := range int32(n) {
				if i%distinct != 0 || nullSafe {
					wantRows, wantFirsts = append(wantRows, i), append(wantFirsts, i%distinct)
				}
			}
			rows, firsts := index.Lookup(&hashtable.Probe{}, keys)
			require.Equal(t, wantRows, rows, name)
			require.Equal(t, wantFirsts, firsts, name)
			var wantNext, next []int32
			for _, i := range rows {
				want := i + distinct
				if want >= n {
					want = hashtable.Missing
				}
				wantNext, next = append(wantNext, want), append(next, index.Next[i])
			}
			require.Equal(t, wantNext, next, name)
		}
	}
}

func TestUniqueIntegerKeysFindTheirRows(t *testing.T) {
	const n = 40_000
	ctx := parallel.WithScheduler(t.Context(), parallel.NewScheduler(4))
	for name, keyOf := range map[string]func(row int64) int64{
		"without gaps":       func(row int64) int64 { return row - 7 },
		"ascending":          func(row int64) int64 { return 3 * row },
		"ascending by runs":  func(row int64) int64 { return row ^ 4096 },
		"shuffled":           func(row int64) int64 { return row * 7919 % n },
		"too wide for a set": func(row int64) int64 { return row << 40 },
	} {
		keys, probe, rowOf := make([]int64, n), make([]int64, 0, 2*n), map[int64]int32{}
		for row := range keys {
			keys[row] = keyOf(int64(row))
			probe, rowOf[keys[row]] = append(probe, keys[row]+1, keys[row]), int32(row)
		}
		var want []int32
		for _, key := range probe {
			if row, ok := rowOf[key]; ok {
				want = append(want, row)
			}
		}
		column := []*vector.Vector{vector.Of(types.LongType, keys...)}
		shared, err := hashtable.NewSharedIndex(ctx, column, []bool{false})
		require.NoError(t, err)
		alone, err := hashtable.NewIndex(ctx, column, []bool{false})
		require.NoError(t, err)
		for _, index := range []*hashtable.Index{shared, alone} {
			p := &hashtable.Probe{}
			rows, _ := index.Lookup(p, column)
			require.Len(t, rows, n, name)
			_, got := index.Lookup(p, []*vector.Vector{vector.Of(types.LongType, probe...)})
			require.True(t, slices.Equal(want, got), name)
			require.Nil(t, index.Next, name)
		}
	}
}

func TestLookupByCodesKeepsIndexesApart(t *testing.T) {
	texts := func(values ...string) *vector.Vector {
		v := vector.Make(types.StringType, len(values))
		for i, value := range values {
			v.SetStr(i, value)
		}
		return v
	}
	coded, probe := vector.New(types.StringType), &hashtable.Probe{}
	copy(coded.ResetCodes(texts("a", "b", "c"), 5), []int32{2, 0, 1, 0, 0})
	coded.SetNull(4)
	for _, c := range []struct {
		keys          *vector.Vector
		rows, matches []int32
	}{
		{texts("a", "c"), []int32{0, 1, 3}, []int32{1, 0, 0}},
		{texts("x", "b", "a"), []int32{1, 2, 3}, []int32{2, 1, 2}},
	} {
		index, err := hashtable.NewIndex(t.Context(), []*vector.Vector{c.keys}, []bool{false})
		require.NoError(t, err)
		for range 2 {
			rows, matches := index.Lookup(probe, []*vector.Vector{coded})
			require.Equal(t, c.rows, rows)
			require.Equal(t, c.matches, matches)
		}
	}
}

func TestBloomFilterKeepsMembersAndFewOthers(t *testing.T) {
	r, n := rand.New(rand.NewPCG(7, 7)), 5000
	members, others := make([]int64, n), make([]int64, n)
	for i := range members {
		members[i], others[i] = r.Int64(), r.Int64()
	}
	ctx, out := parallel.WithScheduler(t.Context(), parallel.NewScheduler(4)), make([]int32, n)
	set, err := hashtable.NewIntSet(ctx, vector.Of(types.LongType, members...), true)
	require.NoError(t, err)
	require.False(t, set.Exact)
	require.Len(t, set.Select(vector.Of(types.LongType, members...), vector.Sequence(n), out), n)
	require.Less(t, len(set.Select(vector.Of(types.LongType, others...), vector.Sequence(n), out)), n/50)
}

// Integer keys move from an array to slots to a general table as their range grows.
func TestGroupsSurviveGrowingRanges(t *testing.T) {
	r := rand.New(rand.NewPCG(8, 8))
	for columns := 1; columns <= 3; columns++ {
		g, known := hashtable.NewGrouper(slices.Repeat([]types.DataType{types.LongType}, columns)), map[string]int32{}
		var earlier []*vector.Vector
		for width := range 65 {
			keys := make([]*vector.Vector, columns)
			for k := range keys {
				keys[k] = vector.Make(types.LongType, 90)
				for i := range 90 {
					if keys[k].SetInt(i, int64(r.Uint64())>>(64-width)); i%13 == k {
						keys[k].SetNull(i)
					}
				}
			}
			if width == 64 {
				keys[0].SetInt(5, math.MinInt64)
			}
			groups := make([]int32, 90)
			g.Find(&hashtable.Probe{}, keys, groups)
			for i, text := range rowTexts(keys) {
				require.Equal(t, known[text]-1, groups[i], text)
			}
			for _, batch := range [][]*vector.Vector{keys, earlier}[:min(width+1, 2)] {
				g.Insert(batch, groups)
				for i, text := range rowTexts(batch) {
					known[text] = cmp.Or(known[text], groups[i]+1)
					require.Equal(t, known[text]-1, groups[i], text)
				}
			}
			require.Len(t, known, g.Len())
			earlier = keys
		}
	}
}
