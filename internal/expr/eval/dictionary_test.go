package eval_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func words(entries ...string) *vector.Vector { return vector.OfStrings(types.StringType, entries...) }

func coded(dictionary *vector.Vector, codes ...int32) *vector.Batch {
	return batchOf(nil, nil, encoded(dictionary, codes...))
}

func TestEachEntryOfADictionaryIsComputedOnce(t *testing.T) {
	var seen []string
	p, first := compile(t, spy(expr.Function{Strict: true}, s, &seen)), words("x", "y")
	assert.Equal(t, []string{"y", "x", null, "y"}, run(t, p, coded(first, 1, 0, -1, 1)))
	assert.Equal(t, []string{"x", "x"}, run(t, p, coded(first, 0, 0)))
	assert.Equal(t, []string{"q", "q"}, run(t, p, coded(words("p", "q"), 1, 1)))
	assert.Equal(t, []string{"x", "y", "p", "q"}, seen)
}

func TestAFewRowsDoNotComputeALargeDictionary(t *testing.T) {
	var seen []string
	run(t, compile(t, spy(expr.Function{Strict: true}, s, &seen)), coded(words("v", "w", "x", "y", "z"), 3))
	assert.Equal(t, []string{"y"}, seen)
}

func TestAVolatileCallRunsOnEveryRow(t *testing.T) {
	var seen []string
	run(t, compile(t, spy(expr.Function{Volatile: true}, s, &seen)), coded(words("x"), 0, 0, 0))
	assert.Equal(t, []string{"x", "x", "x"}, seen)
}

func TestAnEntryFailsOnlyIfALiveRowHasIt(t *testing.T) {
	p, dictionary := compile(t, failing(s, "bad", assert.AnError)), words("good", "bad")
	batch := coded(dictionary, 0, 1, 0)
	batch.Sel = []int32{0, 2}
	assert.Equal(t, []string{"good", "good"}, run(t, p, batch))
	_, err := p.Run(coded(dictionary, 0, 1))
	assert.ErrorIs(t, err, assert.AnError)
}

func TestOnlyRunEncodedReturnsCodes(t *testing.T) {
	p := compile(t, &expr.Coalesce{Args: []expr.Expr{s, expr.Str("none")}})
	batch, want := coded(words("x", "y"), 1, -1, 0), []string{"y", "none", "x"}
	results, err := p.RunEncoded(batch)
	require.NoError(t, err)
	assert.NotNil(t, results[0].Dict)
	assert.Equal(t, want, texts(results[0]))

	results, err = p.Run(batch)
	require.NoError(t, err)
	assert.Nil(t, results[0].Dict)
	assert.Equal(t, want, texts(results[0]))
}
