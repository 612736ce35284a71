package lineage

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/gosql-engine/gosql/rdd/internal/codec"
	"github.com/gosql-engine/gosql/shuffle"
)

// Sort orders the elements over all partitions. Equal ones keep their order.
func Sort[T any](d *Dataset[T], name string, compare func(a, b T) int, partitions []int) *Dataset[T] {
	return derive(name, []*Step{d.Step}, func(s *Step) (compute[T], error) {
		if err := s.count(partitions, d.partitions); err != nil {
			return nil, err
		}
		c, err := codec.For[T]()
		if err != nil {
			return nil, err
		}
		s.narrow = nil
		x := s.newExchange(d.Step, fmt.Sprintf("by range into %d", s.partitions), s.partitions)
		x.fill = ranger[T]{d, c, compare, s.partitions}.fill
		return func(t *Task, partition int, emit func(T) error) error {
			buffer := &sorter[T]{task: t, codec: c, compare: compare, memory: t.memory.Reserve("a sort")}
			if err := readExchange(t, x, c, partitionSpan(partition), buffer.add); err != nil {
				return err
			}
			return buffer.drain(emit)
		}, nil
	})
}

// ranger cuts elements into ranges of about one size.
type ranger[T any] struct {
	input      *Dataset[T]
	codec      codec.Codec[T]
	compare    func(a, b T) int
	partitions int
}

// sample is an element that stands for others.
type sample[T any] struct {
	value  T
	weight float64
}

// fill sets the input aside while it samples it, so that its steps run only once.
func (r ranger[T]) fill(ctx context.Context, s *stage, output *shuffle.Output) error {
	if r.partitions == 1 {
		return mapTasks(r.codec, func(t *Task, partition int, w *writer[T]) error {
			return r.input.each(t, partition, func(value T) error { return w.write(value, 0) })
		})(ctx, s, output)
	}
	aside, samples := newOutput(s.job.engine, encoded, s.Tasks, 1, &s.spilled), make([][]sample[T], s.Tasks)
	defer aside.Release()
	if err := mapTasks(r.codec, func(t *Task, partition int, w *writer[T]) (err error) {
		samples[partition], err = r.setAside(t, partition, w)
		return err
	})(ctx, s, aside); err != nil {
		return err
	}
	bounds := r.bounds(slices.Concat(samples...))
	return mapTasks(r.codec, func(t *Task, partition int, w *writer[T]) error {
		return read(t, aside, r.codec, taskSpan(partition, partition+1), func(value T) error {
			target, _ := slices.BinarySearchFunc(bounds, value, r.compare)
			return w.write(value, target)
		})
	})(ctx, s, output)
}

// setAside writes a partition, and returns an even sample of it.
func (r ranger[T]) setAside(t *Task, partition int, w *writer[T]) (samples []sample[T], err error) {
	const perRange = 64
	most, seen, random := perRange*r.partitions/r.input.partitions+1, 0, rand.New(rand.NewPCG(uint64(partition), 1))
	err = r.input.each(t, partition, func(value T) error {
		place := seen
		if seen++; seen <= most {
			samples = append(samples, sample[T]{})
		} else {
			place = random.IntN(seen)
		}
		if place < most { // It keeps a copy, as the step before may reuse what the value points to.
			w.value = value
			r.codec.Decode(r.codec.Append(nil, &w.value), &samples[place].value)
		}
		return w.write(value, 0)
	})
	for i := range samples {
		samples[i].weight = float64(seen) / float64(len(samples))
	}
	return samples, err
}

// bounds returns the last element of each range but the last.
func (r ranger[T]) bounds(samples []sample[T]) (bounds []T) {
	slices.SortFunc(samples, func(a, b sample[T]) int { return r.compare(a.value, b.value) })
	var total, passed float64
	for _, s := range samples {
		total += s.weight
	}
	for _, s := range samples {
		if passed += s.weight; len(bounds) < r.partitions-1 && passed >= total*float64(len(bounds)+1)/float64(r.partitions) {
			bounds = append(bounds, s.value)
		}
	}
	return bounds
}
