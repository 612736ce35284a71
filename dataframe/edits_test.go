package dataframe_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/types"
)

// chainStep makes the next DataFrame of all those so far.
type chainStep func(earlier []dataframe.DataFrame) dataframe.DataFrame

// randomStep returns an edit of the last of so many DataFrames or, if it is to end the chain, a reader of that.
func randomStep(random *rand.Rand, frames int, filters, ends bool) chainStep {
	name := func() string { return string("abcdefgAB"[random.IntN(9)]) }
	a, b, c, last, some := name(), name(), name(), frames-1, random.IntN(frames)
	edits := []chainStep{
		func(dfs []dataframe.DataFrame) dataframe.DataFrame { return dfs[last].WithColumnsRenamed(a, b, b, c) },
		func(dfs []dataframe.DataFrame) dataframe.DataFrame { return dfs[last].Drop(a, dfs[some].Col(b)) },
		func(dfs []dataframe.DataFrame) dataframe.DataFrame {
			return dfs[last].WithColumn(a, dfs[some].Col(b).Add(dfs[last].Col(c)))
		},
		func(dfs []dataframe.DataFrame) dataframe.DataFrame {
			return dfs[last].WithColumns(f.Col(b).Add(1).As(a), f.Col(a).Sub(2).As(c))
		},
		func(dfs []dataframe.DataFrame) dataframe.DataFrame {
			return dfs[last].WithColumn(a, f.Hash(dfs[some].Col("*")).Mod(9))
		},
		func(dfs []dataframe.DataFrame) dataframe.DataFrame {
			return dfs[last].Select("*", f.Col(b).Add(1).As(a), f.Col(a).Add(1), c)
		},
	}
	values := []string{"7", "hash(*) % 9", "(SELECT max(id) FROM range(4) WHERE id < b)", "nullif(B, 3) + length(s)"}
	if random.IntN(10) == 0 {
		values = append(values, "count(*) OVER ()", "explode(array(b))")
	}
	for range 10 {
		values = append(values, "(a + b + "+c+") % 100")
	}
	for _, value := range values {
		edits = append(edits, func(dfs []dataframe.DataFrame) dataframe.DataFrame { return dfs[last].WithColumn(a, f.Expr(value)) })
	}
	if filters {
		for _, condition := range []string{a + " IS NOT NULL", a + " + " + b + " <> 17", "s <> 'xx'", "EXISTS (FROM range(500) WHERE id - 200 = b)"} {
			edits = append(edits, func(dfs []dataframe.DataFrame) dataframe.DataFrame { return dfs[last].Filter(condition) })
		}
	}
	if ends {
		edits = []chainStep{
			func(dfs []dataframe.DataFrame) dataframe.DataFrame { return dfs[last].Filter(a + " % 3 > 0") },
			func(dfs []dataframe.DataFrame) dataframe.DataFrame { return dfs[last].Filter(dfs[some].Col(a).Gt(2)) },
			func(dfs []dataframe.DataFrame) dataframe.DataFrame { return dfs[last].Filter("s <> 'x'").Limit(3) },
			func(dfs []dataframe.DataFrame) dataframe.DataFrame { return dfs[last].OrderBy(a, "s").Select(b) },
		}
	}
	return edits[random.IntN(len(edits))]
}

func classOf(err error) string {
	if e, ok := errors.AsType[*types.Error](err); ok {
		return e.Class
	}
	return fmt.Sprint(err)
}

// A limit after each edit has the analyzer take it alone, which is the reference for the way that it takes a long chain.
func TestALongChainOfEditsMeansWhatItsEditsDoAlone(t *testing.T) {
	first := query(t, start(t), "SELECT id a, id * 2 b, nullif(id, 1) c, repeat('x', id) s FROM range(5)")
	deep := 0
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		chained, alone := []dataframe.DataFrame{first}, []dataframe.DataFrame{first}
		const edits = 60
		for len(chained) <= edits+1 {
			step := randomStep(random, len(chained), seed >= 3, len(chained) > edits)
			got, want := step(chained), step(alone).Limit(100)
			gotSchema, gotErr := got.Schema(t.Context())
			wantSchema, wantErr := want.Schema(t.Context())
			require.Equal(t, classOf(wantErr), classOf(gotErr), "seed %d, step %d", seed, len(chained))
			require.Equal(t, wantSchema, gotSchema, "seed %d, step %d", seed, len(chained))
			names := strings.ToLower(strings.Join(gotSchema.Names(), ""))
			if strings.Count(names, "a") == 1 && strings.Count(names, "b") == 1 || gotErr == nil && len(chained) > edits {
				chained, alone = append(chained, got), append(alone, want)
			}
		}
		for _, i := range []int{edits / 2, edits, edits + 1} {
			assert.Equal(t, text(t, alone[i]), text(t, chained[i]), "seed %d, step %d", seed, i)
		}
		deep += strings.Count(explained(t, chained[edits]), " after ")
	}
	assert.Positive(t, deep, "some chain is deep enough to be computed in steps")
}

func TestADeepChainOfColumnsKeepsItsRewrites(t *testing.T) {
	df := query(t, start(t), "SELECT id, id AS c0 FROM range(10)")
	const n = 200
	for i := range n {
		df = df.WithColumn("c"+strconv.Itoa(i+1), f.Col("c"+strconv.Itoa(i)).Add(1))
	}
	df = df.WithColumn("fails", f.Expr("1 / (c200 - 205)")).Filter("id > 4")
	assert.Equal(t, "[105,205] [106,206]", text(t, df.Select("c100", "c200").Limit(2)))
	assert.Equal(t, "DIVIDE_BY_ZERO", failure(t, df).Class)
	plan := explained(t, df.Select("c20"))
	assert.Equal(t, 20, strings.Count(plan, "+ 1"), plan)
	assert.Greater(t, strings.Index(plan, "Filter"), strings.LastIndex(plan, "+ 1"), "the filter comes first:\n%s", plan)
}

func TestFiltersAmongManyEditsGuardWhatFollowsThem(t *testing.T) {
	df := query(t, start(t), "SELECT id FROM range(42)")
	for i := range 40 {
		gap := "gap" + strconv.Itoa(i)
		df = df.WithColumn(gap, f.Col("id").Sub(i)).Filter(gap + " <> 0")
		df = df.WithColumn("share"+strconv.Itoa(i), f.Expr("6 div "+gap))
	}
	assert.Equal(t, "[40,6,3] [41,3,2]", text(t, df.Select("id", "share39", "share38")))
	plan := explained(t, df)
	assert.Equal(t, 1, strings.Count(plan, "Filter"), plan)
	assert.Greater(t, strings.Index(plan, "Filter"), strings.LastIndex(plan, "Project"), "the filter comes first:\n%s", plan)

	numbered := df.WithColumn("n", f.Expr("monotonically_increasing_id()"))
	assert.Equal(t, text(t, numbered.Limit(9).Filter("id = 41").Select("n")), text(t, numbered.Filter("id = 41").Select("n")))
	assert.Equal(t, "[41]", text(t, df.Drop("gap39").Filter("gap39 = 2").Select("id")))
}

func TestALongChainOfOperatorsNamesItsColumnInFull(t *testing.T) {
	sum, sumName, joined, joinedName, day, dayName := "id", "id", "'…'", "…", "d", "d"
	for i := range 300 {
		number, word := strconv.Itoa(i), "word"
		if i%130 == 129 {
			word = "…"
		}
		sum, sumName = sum+" - "+number, "("+sumName+" - "+number+")"
		joined, joinedName = joined+" || '"+word+"'", "concat("+joinedName+", "+word+")"
		day, dayName = day+" + "+number, "date_add("+dayName+", "+number+")"
	}
	df := query(t, start(t), "SELECT "+sum+", "+joined+", "+day+" FROM VALUES (1, DATE '2020-01-01') t(id, d)")
	schema, err := df.Schema(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{sumName, joinedName, dayName}, schema.Names())
}

func TestADeepChainOfAliasesInASubqueryReadsTheOuterRow(t *testing.T) {
	aliases := "id + x AS c0, " + series(40, "c$ + x AS c@", ", ")
	df := query(t, start(t), "SELECT (SELECT sum(c40) FROM (SELECT "+aliases+" FROM range(2))) FROM range(3) t(x)")
	assert.Equal(t, "[1] [83] [165]", text(t, df))
}
