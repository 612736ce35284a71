package exec

import "github.com/gosql-engine/gosql/internal/vector/kernel"

// The sizes of a partial aggregation's table, in groups.
const (
	cachedGroups = 6 << 10  // It stays in a core's own cache.
	trialGroups  = 48 << 10 // It is first asked whether growing pays.
	hashedGroups = 1 << 18  // It grows no further,
	denseGroups  = 1 << 20  // unless its keys index an array.
)

const (
	// sampledRows is how many rows are watched before the table's size is decided.
	sampledRows = 8 << 10
	// retrialRows is how long a decision against a large table holds, as the data may change.
	retrialRows = 4 << 20
	// nearlyUnique is the share of rows with a group of their own above which combining does not pay.
	nearlyUnique = 0.6
)

// combining decides when a partial aggregation sends its groups on. A table that has outgrown the cache costs
// more for each row than the shuffle does, so it is kept only while rows find groups that a small one would have
// lost. A small table still combines the commonest keys, and keys that come in runs.
// The decisions depend on the rows alone, so the output is the same in every run.
type combining struct {
	limit  int  // the groups at which to decide again
	bypass bool // rows are sent on without being combined
	rows   int  // since the table was last empty
	// untried counts the rows since a large table was given up.
	untried int
	// Of the sampled rows, some have brought a new group, and some have found one that only a large table keeps.
	sampled, fresh, distant int
}

func newCombining() combining { return combining{limit: trialGroups} }

// passed counts rows that were sent on as they came. It reports whether combining is to be tried again.
func (c *combining) passed(rows int) bool {
	c.untried += rows
	return c.untried > retrialRows
}

// added is told the groups of a batch, and the table's groups before and after it. It reports whether to flush.
func (c *combining) added(groups []int32, before, after int, dense bool) (flush bool) {
	c.rows += len(groups)
	if after < c.limit {
		return false
	}
	if c.limit == cachedGroups {
		if c.passed(c.rows) {
			*c = newCombining()
		} else {
			c.flushed(after)
		}
		return true
	}
	// A small table would hold the groups that came first, which are the commonest, or those that came last.
	middle := max(before-2*cachedGroups, 0)
	for _, group := range groups {
		c.distant += kernel.Bit(uint32(group-cachedGroups) < uint32(middle))
	}
	c.sampled += len(groups)
	c.fresh += after - before
	if c.sampled < sampledRows {
		return false
	}
	return c.decide(after, middle, dense)
}

func (c *combining) decide(groups, middle int, dense bool) (flush bool) {
	most := hashedGroups
	if dense {
		most = denseGroups
	}
	// The groups still to come are to those in the middle as the rows that missed are to those that found one there.
	willFit := c.fresh*middle <= c.distant*(most-groups)
	pays := 3*c.distant >= c.sampled
	c.sampled, c.fresh, c.distant = 0, 0, 0
	switch {
	case groups < most && (willFit || pays):
		c.limit = min(2*groups, most)
		return false
	case !pays:
		c.limit = cachedGroups
	}
	c.rows = 0
	return true
}

// flushed starts afresh after a table of so many groups has been sent on.
func (c *combining) flushed(groups int) {
	c.bypass = float64(groups) > nearlyUnique*float64(c.rows)
	c.rows = 0
}
