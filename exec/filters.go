package exec

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/physical"
)

// scanFilters holds the values behind a job's key filters. The zero value is ready, and safe for many goroutines.
type scanFilters struct {
	mu         sync.Mutex
	keySets    map[*physical.KeyFilter]*hashtable.IntSet
	thresholds map[*physical.KeyFilter]*threshold
}

// threshold is the range of an integer sort key in which a row can still be
// among the first N. Tasks narrow it as they go. NULL always lies within it.
type threshold struct{ min, max atomic.Int64 }

// publish sets the keys of a join's build side.
func (s *scanFilters) publish(f *physical.KeyFilter, keys *hashtable.IntSet) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keySets == nil {
		s.keySets = map[*physical.KeyFilter]*hashtable.IntSet{}
	}
	s.keySets[f] = keys
}

// keySet returns the keys that were published, or nil.
func (s *scanFilters) keySet(f *physical.KeyFilter) *hashtable.IntSet {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.keySets[f]
}

// threshold returns the range that a top-N and its scans share. It starts with every value in it.
func (s *scanFilters) threshold(f *physical.KeyFilter) *threshold {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.thresholds == nil {
		s.thresholds = map[*physical.KeyFilter]*threshold{}
	}
	if s.thresholds[f] == nil {
		t := new(threshold)
		t.min.Store(math.MinInt64)
		t.max.Store(math.MaxInt64)
		s.thresholds[f] = t
	}
	return s.thresholds[f]
}
