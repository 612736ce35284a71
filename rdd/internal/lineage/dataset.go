// Package lineage is the machinery behind package rdd: the graph of steps, and
// the jobs that run it. It is not offered to users and may change.
package lineage

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/types"
)

// Step is the part of a dataset that does not depend on the type of its elements.
type Step struct {
	name    string
	at      types.Position
	engine  *engine.Engine // nil only if planning fails
	parents []*Step
	cached  atomic.Bool

	// Plan sets the fields below. It waits for an action, as it may list files.
	plan        func(context.Context) error
	planning    sync.Mutex
	planned     bool
	partitions  int
	partitioner Partitioner
	narrow      []*Step     // computed in the same task
	wide        []*exchange // written by earlier stages

	planCache func() error
}

// Dataset is an RDD. It is safe for many goroutines.
type Dataset[T any] struct {
	*Step
	compute compute[T]
	cache   atomic.Pointer[cache[T]]
}

// compute pushes the elements of a partition to emit, and stops at its first error.
type compute[T any] = func(t *Task, partition int, emit func(T) error) error

// newDataset returns a step that starts out narrow, with the partition count of its first parent.
func newDataset[T any](
	e *engine.Engine, name string, parents []*Step, plan func(context.Context, *Step) (compute[T], error),
) *Dataset[T] {
	s := &Step{name: name, at: dsl.Caller(), engine: e, parents: parents}
	d := &Dataset[T]{Step: s}
	s.planCache = d.openCache
	s.plan = func(ctx context.Context) (err error) {
		if s.narrow, s.wide = parents, nil; len(parents) > 0 {
			s.partitions = parents[0].partitions
		}
		d.compute, err = plan(ctx, s)
		return err
	}
	return d
}

func derive[T any](name string, parents []*Step, plan func(*Step) (compute[T], error)) *Dataset[T] {
	return newDataset(parents[0].engine, name, parents, func(_ context.Context, s *Step) (compute[T], error) { return plan(s) })
}

// Failed returns a dataset whose actions return err.
func Failed[T any](err error) *Dataset[T] {
	return newDataset(nil, "Failed", nil, func(context.Context, *Step) (compute[T], error) { return nil, err })
}

// resolve plans the lineage, parents first, and so finds every error that needs no job.
func (s *Step) resolve(ctx context.Context, seen map[*Step]bool) error {
	if seen[s] {
		return nil
	}
	seen[s] = true
	for _, parent := range s.parents {
		if err := parent.resolve(ctx, seen); err != nil {
			return err
		}
		if parent.engine.Runtime() != s.engine.Runtime() {
			return s.at.Locate(invalid("%s takes RDDs of Sessions that do not share their workers", s.name))
		}
	}
	s.planning.Lock()
	defer s.planning.Unlock()
	if !s.planned {
		if err := s.plan(ctx); err != nil {
			return s.at.Locate(err)
		}
		s.planned = true
	}
	return s.at.Locate(s.planCache())
}

// act runs work on the planned lineage.
func (s *Step) act(ctx context.Context, work func(context.Context) error) error {
	if s.engine == nil {
		return s.resolve(ctx, map[*Step]bool{})
	}
	if err := s.engine.CheckGoCode("an RDD's " + s.name); err != nil {
		return s.at.Locate(err)
	}
	if taskOf(ctx) != nil { // Spark refuses it too.
		return types.Errorf("UNSUPPORTED_FEATURE.NESTED_RDD_ACTION",
			"an action cannot run inside a task; collect its result first and broadcast that")
	}
	return s.engine.Guard(ctx, func(ctx context.Context) error {
		if err := s.resolve(ctx, map[*Step]bool{}); err != nil {
			return err
		}
		return work(ctx)
	})
}

// Layout returns the number of partitions and, if keys are placed by one, the partitioner.
func (s *Step) Layout(ctx context.Context) (partitions int, p Partitioner, err error) {
	err = s.act(ctx, func(context.Context) error {
		partitions, p = s.partitions, s.partitioner
		return nil
	})
	return partitions, p, err
}

// each gives the elements of a partition, from the cache if it has them.
func (d *Dataset[T]) each(t *Task, partition int, emit func(T) error) error {
	if c := d.cache.Load(); c != nil {
		return c.each(t, partition, d.compute, emit)
	}
	return d.compute(t, partition, emit)
}

func invalid(format string, args ...any) error {
	return types.Errorf("INVALID_PARAMETER_VALUE", format, args...)
}

const maxPartitions = 1 << 16

// count sets the partitions to the one count that is given, or else to the fallback.
func (s *Step) count(given []int, fallback int) error {
	switch {
	case len(given) == 0:
		s.partitions = max(fallback, 1)
	case len(given) > 1 || given[0] < 1 || given[0] > maxPartitions:
		return invalid("%s takes one partition count from 1 to %d, but got %v", s.name, maxPartitions, given)
	default:
		s.partitions = given[0]
	}
	return nil
}

// parallelism returns spark.default.parallelism if it is set.
func (s *Step) parallelism(otherwise int) int {
	return cmp.Or(conf.DefaultParallelism.Get(s.engine.Settings().Current()), otherwise)
}

// share returns the start of part i, when total things are cut into n parts.
func share(total, i, n int) int { return int(int64(total) * int64(i) / int64(n)) }
