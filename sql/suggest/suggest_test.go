package suggest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestNearRanksByDistanceAndDropsTheRest(t *testing.T) {
	names := []string{"customer", "borders", "Orders", "orders", "orders"}
	assert.Equal(t, []string{"Orders", "orders", "borders"}, Near("odrers", names))
	assert.Empty(t, Near("zzzzzz", names))
}

func TestClosestKeepsFive(t *testing.T) {
	assert.Equal(t, []string{"x1", "a", "b", "c", "d"}, Closest("x12", []string{"a", "b", "c", "d", "e", "x1"}))
}

func TestPhrase(t *testing.T) {
	assert.Empty(t, Phrase(nil))
	assert.Equal(t, "; did you mean `a`?", Phrase([]string{"a"}))
	assert.Equal(t, "; did you mean `a`, `b` or `c`?", Phrase([]string{"a", "b", "c"}))
}
