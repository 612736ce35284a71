package aggregate

import (
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// screen knows which entries of a dictionary could beat the value of some group. Values only get harder to beat,
// so it stays true as the groups go on.
type screen struct {
	dict    *vector.Vector // nil if no screen is in use
	mayBeat []bool         // by code
	covered []bool         // by group: it had a value when the screen was made
	// offered and passed count the rows since then.
	offered, passed int
}

// Screen implements [expr.ScreeningAccumulator] for min and max.
func (c *chooser) Screen(groups []int32, coded *vector.Vector) (rows []int32, ok bool) {
	const mostGroups, rowsPerComparison = 1024, 4
	if c.prefer != least && c.prefer != greatest || len(c.chosen) > mostGroups {
		return nil, false
	}
	s := &c.screen
	isPaidFor := s.offered >= rowsPerComparison*(coded.Dict.Len+len(c.chosen))
	if isPaidFor && (s.dict != coded.Dict || s.passed > s.offered/16) {
		c.renewScreen(coded.Dict)
	}
	if s.offered += len(groups); s.dict != coded.Dict {
		return nil, false
	}
	s.covered = resized(s.covered, len(c.chosen))
	c.screened = vector.Resize(c.screened, len(groups))
	rows, n := c.screened, 0
	for i, code := range coded.Codes() {
		rows[n] = int32(i)
		n += kernel.Bit(s.mayBeat[code]) | kernel.Bit(!s.covered[groups[i]])
	}
	s.passed += n
	return rows[:n], true
}

// renewScreen compares each entry with the value that is the easiest to beat.
func (c *chooser) renewScreen(dict *vector.Vector) {
	weakest := -1
	for group, chosen := range c.chosen {
		if chosen && (weakest < 0 || c.beats(c.values, weakest, group)) {
			weakest = group
		}
	}
	s := &c.screen
	*s = screen{dict: dict, mayBeat: vector.Resize(s.mayBeat, dict.Len), covered: append(s.covered[:0], c.chosen...)}
	for code := range s.mayBeat {
		s.mayBeat[code] = weakest < 0 || c.beats(dict, code, weakest)
	}
}
