package trace

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"weak"
)

// Cache is data that is kept for later jobs.
type Cache struct {
	Name  string `json:"name"`
	Rows  int64  `json:"rows"`
	Bytes int64  `json:"bytes"` // or -1 if that is not known
}

// Accumulator is a value that tasks add to.
type Accumulator struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Gauges are values that are read only when someone looks. The zero value has none.
type Gauges[V any] struct {
	mu      sync.Mutex
	next    int
	readers map[int]func() (V, bool)
}

// Watch adds a gauge that lasts as long as its owner, and does not keep that
// alive; nor may read. Read runs on any goroutine, and returns false while there is nothing to show.
func Watch[T, V any](g *Gauges[V], owner *T, read func(*T) (V, bool)) {
	pointer := weak.Make(owner)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.readers == nil {
		g.readers = map[int]func() (V, bool){}
	}
	g.next++
	g.readers[g.next] = func() (value V, ok bool) {
		if owner := pointer.Value(); owner != nil {
			return read(owner)
		}
		return value, false
	}
	// The cleanup holds g weakly too: g may be a field of something that holds the owner.
	gauges := weak.Make(g)
	runtime.AddCleanup(owner, func(id int) {
		if g := gauges.Value(); g != nil {
			g.mu.Lock()
			defer g.mu.Unlock()
			delete(g.readers, id)
		}
	}, g.next)
}

// Read returns the values, oldest gauge first. It is never nil.
func (g *Gauges[V]) Read() []V {
	g.mu.Lock()
	readers := maps.Clone(g.readers)
	g.mu.Unlock()
	values := []V{}
	for _, id := range slices.Sorted(maps.Keys(readers)) {
		if value, ok := readers[id](); ok {
			values = append(values, value)
		}
	}
	return values
}
