package rangeindex

import (
	"math"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// Search is one goroutine's batch of queries of an index.
type Search struct {
	*Index
	runs   []run   // for each query, the rows that meet its bounds on the sorted values
	left   []run   // the part of each run that has not been taken
	limits []int64 // for each query, the limit of each tested bound

	retired []bool
	skips   []int32 // for a retired row, how many rows before it are known to be retired too

	words       []int64
	found, open []int32
}

// NewSearch returns a search with no queries.
func (x *Index) NewSearch() *Search { return &Search{Index: x} }

// Retire makes Take leave out the rows whose flag is set, by name. The caller may set more flags at any time,
// and clears none. It takes four bytes a row.
func (s *Search) Retire(flags []bool) { s.retired, s.skips = flags, make([]int32, len(s.names)) }

// Start sets n queries. Query queries[k] is for the group whose first row is groups[k], and the others find nothing.
// Limits has a flat vector of n rows for each bound.
func (s *Search) Start(n int, queries, groups []int32, limits []*vector.Vector) {
	s.runs = vector.Resize(s.runs, n)
	clear(s.runs)
	for k, q := range queries {
		s.runs[q] = s.groups[groups[k]]
	}
	s.words, s.limits = vector.Resize(s.words, n), vector.Resize(s.limits, n*s.tested)
	for i, b := range s.bounds {
		s.measureLimits(b, limits[i])
		switch {
		case b.column >= 0:
			for q, limit := range s.words {
				s.limits[q*s.tested+b.column] = limit
			}
		case b.flip == s.bounds[0].flip:
			for q, at := range s.findEnds() {
				s.runs[q].to = at
			}
		default:
			s.raiseStarts()
		}
	}
	s.left = append(s.left[:0], s.runs...)
}

// measureLimits sets words to the greatest word that meets each limit, and empties the runs of the limits that none meets.
func (s *Search) measureLimits(b bound, limits *vector.Vector) {
	b.measure(limits, s.words)
	for q, null := range limits.Nulls {
		if null {
			s.runs[q] = run{}
		}
	}
	if b.strict {
		for q, word := range s.words {
			if word == math.MinInt64 {
				s.runs[q] = run{}
			}
			s.words[q] = word - 1
		}
	}
}

// raiseStarts applies limits whose order is the reverse of that of the rows.
func (s *Search) raiseStarts() {
	for q, word := range s.words {
		s.words[q] = ^word - 1
	}
	for q, at := range s.findEnds() {
		if s.words[q] != math.MaxInt64 { // That has wrapped around, from a limit that every word meets.
			s.runs[q].from = at
		}
	}
}

// findEnds returns for each run the place of its first row whose word is over the query's.
// The binary searches take each step together, so that their cache misses overlap.
func (s *Search) findEnds() []int32 {
	s.found, s.open = vector.Resize(s.found, len(s.runs)), vector.Resize(s.open, len(s.runs))
	found, open, limits, words := s.found, s.open, s.words[:len(s.runs)], s.Index.words
	var longest int32
	for q, r := range s.runs {
		found[q], open[q] = r.from, r.to-r.from
		longest = max(longest, open[q])
	}
	last := int32(len(words) - 1)
	for ; longest > 0; longest >>= 1 {
		for q, n := range open {
			half := n >> 1
			meets := int32(kernel.Bit(words[min(found[q]+half, last)] <= limits[q]))
			found[q] += (n - half) & -meets
			open[q] = half
		}
	}
	return found
}

// Done reports whether a query is known to have no more rows.
func (s *Search) Done(q int) bool { return s.left[q].from >= s.left[q].to }

// Take writes further rows of a query to out, and returns how many. It fills out unless the query has no more.
// Without bounds or retired rows, they come in ascending order.
func (s *Search) Take(q int, out []int32) (n int) {
	left := &s.left[q]
	if s.tested == 0 && s.retired == nil {
		n = copy(out, s.names[left.from:left.to])
		left.from += int32(n)
		return n
	}
	// The walk goes backward, as the intervals that reach a point are most often those that started last.
	from, at, limits := int(left.from), int(left.to), s.limits[q*s.tested:][:s.tested]
	for at > from && n < len(out) {
		if s.tested > 0 && s.least[at-1] > limits[0] {
			at = from
			break
		}
		if at%fanOut == 0 {
			if skipped := s.failingBlock(at, limits); skipped > 0 {
				at -= skipped
				continue
			}
		}
		if s.retired != nil && s.retired[s.names[at-1]] {
			at = s.skipRetired(at)
			continue
		}
		at--
		out[n] = s.names[at]
		n += s.meets(0, at, limits)
	}
	left.to = int32(max(at, from))
	return n
}

// meets returns 1 if a node of the tree is within the limits, and otherwise 0.
func (x *Index) meets(level, node int, limits []int64) int {
	all := 1
	for column, limit := range limits {
		all &= kernel.Bit(x.tree[level][node*len(limits)+column] <= limit)
	}
	return all
}

// failingBlock returns the size of the largest block that ends before a place and has no match, or 0.
func (x *Index) failingBlock(end int, limits []int64) (size int) {
	for level := 1; level < len(x.tree) && end%fanOut == 0; level++ {
		end /= fanOut
		if x.meets(level, end-1, limits) == 1 {
			break
		}
		size = 1 << (fanOutBits * level)
	}
	return size
}

// skipRetired returns the start of the retired rows that end before a place, and remembers it for the next time.
func (s *Search) skipRetired(end int) int {
	start := end
	for start > 0 && s.retired[s.names[start-1]] {
		start -= 1 + int(s.skips[start-1])
	}
	for end > start {
		next := end - 1 - int(s.skips[end-1])
		s.skips[end-1] = int32(end - 1 - start)
		end = next
	}
	return start
}

// Has reports whether a row is among all that a query finds, taken or not. It needs [Index.Locate].
func (s *Search) Has(q int, name int32) bool {
	at := s.places[name]
	return s.runs[q].from <= at && at < s.runs[q].to && s.meets(0, int(at), s.limits[q*s.tested:][:s.tested]) == 1
}
