package hashtable

import (
	"context"
	"sync"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// crew is who builds a table: the caller alone or, if it is shared, all the workers that are free.
type crew struct {
	ctx    context.Context
	shared bool
}

func (c crew) size() int {
	if c.shared {
		return parallel.Workers(c.ctx)
	}
	return 1
}

// each calls f for 0 to n-1, unless the work is cancelled.
func (c crew) each(n int, f func(i int)) error {
	if c.shared {
		return parallel.Each(c.ctx, n, func(_ context.Context, i int) error { f(i); return nil })
	}
	for i := 0; i < n && c.ctx.Err() == nil; i++ {
		f(i)
	}
	return context.Cause(c.ctx)
}

// stretch is the rows that are handed out at a time.
const stretch = 4 * step

// eachRun calls f on all runs of step rows among n, and on those of one stretch in order. F may use p until it returns.
func (c crew) eachRun(n int, f func(p *Probe, from, to int)) error {
	probes := sync.Pool{New: func() any { return new(Probe) }}
	return c.each((n+stretch-1)/stretch, func(i int) {
		p := probes.Get().(*Probe)
		defer probes.Put(p)
		for from := i * stretch; from < min((i+1)*stretch, n); from += step {
			f(p, from, min(from+step, n))
		}
	})
}

// eachRunOf is eachRun for the values of a flat integer column. Nulls may be nil.
func (c crew) eachRunOf(key *vector.Vector, f func(from int, values []int64, nulls []bool)) error {
	return c.eachRun(key.Len, func(p *Probe, from, to int) {
		var run vector.Batch
		run.View(&vector.Batch{Cols: []*vector.Vector{key}}, from, to)
		f(from, kernel.Int64s(run.Cols[0], &p.words), run.Cols[0].Nulls)
	})
}

// zero clears s.
func zero[T any](c crew, s []T) error {
	return c.eachRun(len(s), func(_ *Probe, from, to int) { clear(s[from:to]) })
}
