package lineage

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/rdd/internal/codec"
	"github.com/gosql-engine/gosql/shuffle"
)

// fanIn is the most runs that are merged at once, as each holds a block in memory.
const fanIn = 16

// sorter sorts one partition within its share of memory, and beyond that in runs that it merges.
type sorter[T any] struct {
	task    *Task
	codec   codec.Codec[T]
	compare func(a, b T) int

	buffer        []ranked[T]
	memory        *memory.Reservation
	size, allowed int
	runs          *shuffle.Output // a task for each
}

// ranked is an element with what breaks its ties: its place in the buffer, or its run.
type ranked[T any] struct {
	value T
	rank  int
}

func (s *sorter[T]) order(a, b ranked[T]) int {
	if s.task.Context.Err() != nil {
		return 0 // which ends a sort quickly
	}
	return cmp.Or(s.compare(a.value, b.value), a.rank-b.rank)
}

func (s *sorter[T]) add(value T) error {
	s.buffer = append(s.buffer, ranked[T]{value, len(s.buffer)})
	if s.size += s.codec.Size(&s.buffer[len(s.buffer)-1].value) + 8; s.size <= s.allowed {
		return nil
	}
	if s.allowed = s.size + s.size/4 + slack; s.memory.Fits(int64(s.allowed)) || s.size < slack {
		return nil
	}
	if s.runs == nil {
		s.runs = s.task.scratch(0, 1)
	}
	return s.writeRun(s.runs, s.emitBuffer)
}

// emitBuffer empties the buffer in order.
func (s *sorter[T]) emitBuffer(emit func(T) error) error {
	defer s.memory.Release()
	sorted := s.buffer
	s.buffer, s.size, s.allowed = nil, 0, 0
	slices.SortFunc(sorted, s.order)
	return emitAll(s.task, sorted, func(element ranked[T]) error { return emit(element.value) })
}

func (s *sorter[T]) writeRun(to *shuffle.Output, elements func(emit func(T) error) error) error {
	w := newWriter(s.codec, to, to.AddTask())
	if err := elements(func(value T) error {
		if err := w.write(value, 0); err != nil || w.batch.Len > 0 {
			return err
		}
		return w.end() // A block is one batch, to keep a merge small.
	}); err != nil {
		return err
	}
	return w.end()
}

// drain gives the elements in order, and ends the sorter.
func (s *sorter[T]) drain(emit func(T) error) error {
	if s.runs == nil {
		return s.emitBuffer(emit)
	}
	defer func() { s.runs.Release() }()
	if err := s.writeRun(s.runs, s.emitBuffer); err != nil {
		return err
	}
	for s.runs.Tasks() > fanIn {
		longer := s.task.scratch(0, 1)
		for first := 0; first < s.runs.Tasks(); first += fanIn {
			if err := s.writeRun(longer, func(emit func(T) error) error { return s.merge(first, emit) }); err != nil {
				return err
			}
		}
		s.runs.Release()
		s.runs = longer
	}
	return s.merge(0, emit)
}

// merge merges up to fanIn runs, from the first on.
func (s *sorter[T]) merge(first int, emit func(T) error) (err error) {
	var heads []ranked[T] // in order
	next := make([]func() (T, bool), min(fanIn, s.runs.Tasks()-first))
	advance := func(run int) {
		if value, ok := next[run](); ok {
			at, _ := slices.BinarySearchFunc(heads, ranked[T]{value, run}, s.order)
			heads = slices.Insert(heads, at, ranked[T]{value, run})
		}
	}
	for run := range next {
		var stop func()
		next[run], stop = iter.Pull(func(yield func(T) bool) {
			readErr := read(s.task, s.runs, s.codec, taskSpan(first+run, first+run+1), func(value T) error {
				if !yield(value) {
					return errLeft
				}
				return nil
			})
			err = cmp.Or(err, readErr)
		})
		defer stop()
		advance(run)
	}
	for len(heads) > 0 && err == nil {
		head := heads[0]
		heads = slices.Delete(heads, 0, 1)
		if err = emit(head.value); err == nil {
			advance(head.rank)
		}
	}
	return err
}
