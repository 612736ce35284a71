package exec

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/rangeindex"
	"github.com/gosql-engine/gosql/physical"
)

// searcher finds the candidates of probe rows along the paths of a table. Rows go by their place among the live ones.
type searcher struct {
	*physical.Search
	paths  []*pathCursor
	active []*pathCursor // those on which the batch has rows
	memory *memory.Reservation
	// inOrder sorts each row's candidates, so that a small table is paired in the order of its rows.
	inOrder bool
	pending []int32
}

// pathCursor is a batch's progress along one path.
type pathCursor struct {
	filter       *eval.Predicate
	keys, bounds *eval.Program
	index        *pathIndex
	search       *rangeindex.Search
	lookup       hashtable.Probe
	// queries has the query of each row, or Missing if it fails the filter. It is nil if all pass.
	queries, spare []int32
}

func (w *worker) newSearcher(op *physical.Join, columns []*expr.Column) *searcher {
	s := &searcher{Search: searchOf(op), memory: w.memory.Reserve("a join's search")}
	w.recycleLater(s.memory.Release)
	for _, path := range s.Paths {
		terms := termsOf(op, path, physical.Probe)
		c := &pathCursor{keys: eval.New(terms.keys, columns, &w.task), bounds: eval.New(terms.bounds, columns, &w.task)}
		if terms.filter != nil {
			c.filter = eval.NewPredicate(terms.filter, columns, &w.task)
		}
		s.paths = append(s.paths, c)
	}
	return s
}

// use turns to a table that has paths. If retired is not nil, build rows are left out once their flag in it is set.
func (s *searcher) use(table *joinTable, retired []bool) error {
	const fewRows = 100
	s.inOrder = table.rows.Len <= fewRows
	var bytes int64
	for i, c := range s.paths {
		if c.index, c.search = table.paths[i], nil; c.index.ranges == nil {
			continue
		}
		if c.search = c.index.ranges.NewSearch(); retired != nil {
			bytes += 4 * int64(c.search.Len())
			if err := s.memory.Hold(bytes); err != nil {
				return err
			}
			c.search.Retire(retired)
		}
	}
	return nil
}

// leave lets go of the table.
func (s *searcher) leave() {
	for _, c := range s.paths {
		c.index, c.search = nil, nil
		c.lookup.Forget()
	}
	s.memory.Release()
}

// start begins a batch. It reports false if an expression fails, which the join's condition may never come to.
func (s *searcher) start(b *vector.Batch) bool {
	s.active = s.active[:0]
	for _, c := range s.paths {
		if c.search == nil {
			continue
		}
		found, err := c.start(b)
		if err != nil {
			return false
		}
		if found {
			s.active = append(s.active, c)
		}
	}
	return true
}

// start reports whether any row of b has a group on the path.
func (c *pathCursor) start(b *vector.Batch) (found bool, err error) {
	passed := *b
	if c.queries = nil; c.filter != nil {
		if passed.Sel, err = c.filter.Select(b); err != nil || len(passed.Sel) == 0 {
			return false, err
		}
		c.numberQueries(b.Live(), passed.Sel)
	}
	var queries, groups []int32
	if c.index.keys == nil {
		queries, groups = c.lookup.All(passed.Rows())
	} else {
		keys, err := c.keys.RunEncoded(&passed)
		if err != nil {
			return false, err
		}
		queries, groups = c.index.keys.Lookup(&c.lookup, keys)
	}
	limits, err := c.bounds.Run(&passed)
	if err != nil || len(queries) == 0 {
		return false, err
	}
	c.search.Start(passed.Rows(), queries, groups, limits)
	return true, nil
}

func (c *pathCursor) numberQueries(live, passed []int32) {
	c.spare = vector.Resize(c.spare, len(live))
	c.queries = c.spare
	query := 0
	for k, row := range live {
		c.queries[k] = hashtable.Missing
		if query < len(passed) && passed[query] == row {
			c.queries[k] = int32(query)
			query++
		}
	}
}

func (c *pathCursor) query(k int) int {
	if c.queries == nil {
		return k
	}
	return int(c.queries[k])
}

// isDone reports whether row k is known to have no more candidates on the path.
func (c *pathCursor) isDone(k int) bool {
	q := c.query(k)
	return q == hashtable.Missing || c.search.Done(q)
}

// take writes further candidates of row k to out, and returns how many. It fills out unless there are no more.
func (s *searcher) take(k int, out []int32) (n int) {
	for i, c := range s.active {
		for n < len(out) && !c.isDone(k) {
			taken := out[n:]
			taken = taken[:c.search.Take(c.query(k), taken)]
			for _, earlier := range s.active[:i] {
				taken = earlier.drop(k, taken)
			}
			n += len(taken)
		}
	}
	if s.inOrder && n > 1 {
		slices.Sort(out[:n])
	}
	return n
}

// drop removes the candidates that row k has on this path, so that no pair is found twice.
func (c *pathCursor) drop(k int, candidates []int32) []int32 {
	q := c.query(k)
	if q == hashtable.Missing {
		return candidates
	}
	kept := candidates[:0]
	for _, row := range candidates {
		if !c.search.Has(q, row) {
			kept = append(kept, row)
		}
	}
	return kept
}

// pairAll matches each row of b with all its candidates, a batch of pairs at a time.
func (p *prober) pairAll(b *vector.Batch, emit emitFunc) error {
	n := 0
	for k, row := range b.Live() {
		for {
			// A search may pass over many rows without finding one.
			if k%64 == 0 || n == 0 {
				if err := p.checkpoint(); err != nil {
					return err
				}
			}
			taken := p.searcher.take(k, p.matches[n:])
			vector.Fill(p.rows[n:n+taken], row)
			if n += taken; n < len(p.rows) {
				break
			}
			if err := p.match(b, p.rows, p.matches, emit); err != nil {
				return err
			}
			n = 0
		}
	}
	return p.match(b, p.rows[:n], p.matches[:n], emit)
}

// settleRows is pairAll for a join that only asks whether each probe row has a match. It goes in rounds,
// each of which gives the rows that are still open twice as many candidates as the one before.
func (p *prober) settleRows(b *vector.Batch) error {
	s, live := p.searcher, b.Live()
	s.pending = append(s.pending[:0], vector.Sequence(len(live))...)
	for share := 1; len(s.pending) > 0; share = min(2*share, len(p.rows)) {
		n, open := 0, s.pending[:0]
		for i, k := range s.pending {
			if n+share > len(p.rows) || i%256 == 255 {
				if err := p.matchPart(b, n); err != nil {
					return err
				}
				n = 0
			}
			taken := s.take(int(k), p.matches[n:n+share])
			vector.Fill(p.rows[n:n+taken], live[k])
			if n += taken; taken == share {
				open = append(open, k)
			}
		}
		if err := p.matchPart(b, n); err != nil {
			return err
		}
		s.pending = slices.DeleteFunc(open, func(k int32) bool {
			return p.probeMatched[live[k]] || p.unknown[live[k]] && s.cannotBeTrue(int(k))
		})
	}
	return nil
}

// matchPart flags the matches among the first n pairs in the making.
func (p *prober) matchPart(b *vector.Batch, n int) error {
	if err := p.checkpoint(); err != nil {
		return err
	}
	return p.match(b, p.rows[:n], p.matches[:n], nil)
}

// cannotBeTrue reports whether the test of an IN is true for none of the candidates that row k has left.
func (s *searcher) cannotBeTrue(k int) bool {
	first := s.paths[0]
	return s.FirstDecides && (s.active[0] != first || first.isDone(k))
}
