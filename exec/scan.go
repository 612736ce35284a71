package exec

import (
	"context"
	"errors"
	"maps"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
)

// chargeSplits makes others spill for splits that wait for their tasks. It is their table that bounds their number.
func (s *stageRun) chargeSplits(count int) error {
	const splitBytes = 600 // about what describes a piece of a file
	s.splits += int64(count)
	return s.splitMemory.Hold(min(s.splits*splitBytes, s.memory.Limit()))
}

func (s *stageRun) scan(ctx context.Context, n *physical.Node, op *physical.Scan) (pipeline, error) {
	s.remote.awaitPreview(ctx, op)
	splits, terms, counted, err := s.negotiate(ctx, op)
	if err != nil {
		return pipeline{}, err
	}
	if err := s.chargeSplits(len(splits)); err != nil {
		return pipeline{}, err
	}
	race := s.raceOf(n, op, splits)
	ahead := s.fetchAhead(op, splits, race)
	return pipeline{max(len(splits), 1), func(w *worker) operator {
		s := &scanner{worker: w, steps: w.scanSteps(op, terms), output: placesOf(n.Columns, op.Columns), tally: counted}
		s.buffers = w.memory.Reserve("a scan")
		w.recycleLater(s.buffers.Release) // The next split will need as much.
		s.loaded.Cols = make([]*vector.Vector, len(op.Columns))
		return func(partition int, emit emitFunc) error {
			switch {
			case len(splits) == 0:
				return nil
			case race.isLost(partition):
				ahead.Skip(partition)
				return nil
			case ahead == nil:
				return s.read(w.task.Context, splits[partition], emit)
			}
			return ahead.Read(w.lending(), partition, func(ctx context.Context) error {
				return s.read(ctx, splits[partition], emit)
			})
		}
	}}, nil
}

// scanStep is one test of a scan's rows, on as few columns as it can be.
type scanStep struct {
	columns []int
	test    func(*vector.Batch) ([]int32, error)
	// movable means that it cannot fail, so it may run before the steps ahead of it.
	movable bool
	// optional means that a join or a top-N repeats it, so it is dropped if it removes little.
	optional     bool
	cost         float64
	seen, passed int
}

func (w *worker) scanSteps(op *physical.Scan, terms []expr.Expr) []*scanStep {
	var steps []*scanStep
	for len(terms) > 0 {
		n := 1
		for n < len(terms) && maps.Equal(expr.Free(terms[0]), expr.Free(terms[n])) {
			n++
		}
		condition := expr.AllOf(terms[:n]...)
		p := eval.NewPredicate(condition, op.Columns, &w.task)
		steps, terms = append(steps, &scanStep{columns: p.Columns, test: p.Select, movable: !expr.CanFail(condition)}), terms[n:]
	}
	for _, f := range op.Filters {
		if set := w.filters.keySet(f.Source); set != nil {
			steps = append(steps, &scanStep{columns: []int{f.Column}, test: memberTest(set, f.Column), movable: true, optional: true})
		} else if f.Source.TopN {
			t := w.filters.threshold(f.Source)
			steps = append(steps, &scanStep{columns: []int{f.Column}, test: thresholdTest(t, f.Column), movable: true, optional: true})
		}
	}
	return steps
}

func memberTest(set *hashtable.IntSet, column int) func(*vector.Batch) ([]int32, error) {
	var rows []int32
	var flat *vector.Vector
	return func(b *vector.Batch) ([]int32, error) {
		rows = vector.Resize(rows, b.Rows())
		return set.Select(b.Cols[column].Flat(&flat), b.Live(), rows), nil
	}
}

func thresholdTest(t *threshold, column int) func(*vector.Batch) ([]int32, error) {
	var rows []int32
	var flat *vector.Vector
	return func(b *vector.Batch) ([]int32, error) {
		if b.Cols[column].Nulls != nil {
			return b.Live(), nil
		}
		rows = vector.Resize(rows, b.Rows())
		return kernel.SelectRange(b.Cols[column].Flat(&flat), t.min.Load(), t.max.Load(), b.Sel, rows), nil
	}
}

// rank is the cost of the step for each row that it removes; the lowest should run first.
func (s *scanStep) rank() float64 {
	return s.cost / (float64(s.seen-s.passed) + 1)
}

// scanner tests the rows of a split, and reads each column only for the rows still left by then.
type scanner struct {
	*worker
	reader      format.Reader
	buffers     *memory.Reservation // the reader's
	steps       []*scanStep
	output      []int
	loaded, out vector.Batch
	batches     int
	tally       *tally
}

func (s *scanner) read(ctx context.Context, split table.Split, emit emitFunc) (err error) {
	if s.reader, err = split.Open(ctx); err != nil {
		return err
	}
	defer func() {
		if closeErr := s.reader.Close(); closeErr != nil {
			err = errors.Join(err, closeErr)
		}
	}()
	return s.run(emit)
}

func (s *scanner) run(emit emitFunc) (err error) {
	for rows := int64(0); ; rows += int64(s.loaded.Len) {
		if s.loaded.Len, err = s.reader.Next(); err != nil {
			return err
		}
		if s.loaded.Len == 0 {
			s.tally.addSplit(rows)
			return nil
		}
		clear(s.loaded.Cols)
		s.loaded.Sel = nil
		if err := s.test(); err != nil {
			return err
		}
		if s.loaded.Rows() > 0 {
			if err := s.load(s.output); err != nil {
				return err
			}
		}
		if err := s.buffers.Hold(format.BufferedBytes(s.reader)); err != nil {
			return err
		}
		s.out = vector.Batch{Cols: pick(s.out.Cols, s.loaded.Cols, s.output), Len: s.loaded.Len, Sel: s.loaded.Sel}
		if err := emit(&s.out); err != nil {
			return err
		}
	}
}

func (s *scanner) load(columns []int) (err error) {
	for _, i := range columns {
		if s.loaded.Cols[i] == nil {
			if s.loaded.Cols[i], err = s.reader.Column(i, s.loaded.Sel); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *scanner) test() error {
	const period = 16 // batches between looks at how the steps are doing
	if s.batches++; s.batches%period == 0 {
		s.reorder()
	}
	b := &s.loaded
	for _, step := range s.steps {
		before := b.Rows()
		if before == 0 {
			break
		}
		if step.optional && step.seen > 8*s.batchSize && 10*step.passed > 9*step.seen && s.batches%period != 0 {
			continue
		}
		if err := s.load(step.columns); err != nil {
			return err
		}
		rows, err := step.test(b)
		if err != nil {
			return err
		}
		if len(rows) < b.Len {
			b.Sel = rows
		}
		step.seen, step.passed = step.seen+before, step.passed+len(rows)
		for _, i := range step.columns {
			step.cost += float64(before) * columnCost(b.Cols[i])
		}
	}
	return nil
}

// columnCost is about how much more it takes to read and test a value than an integer.
func columnCost(v *vector.Vector) float64 {
	if v.Dict != nil || v.Layout.IsFixed() {
		return 1
	}
	return 10
}

// reorder moves each step that pays clearly better than the one before it ahead of that one.
func (s *scanner) reorder() {
	for i := len(s.steps) - 1; i > 0; i-- {
		if step := s.steps[i]; step.movable && step.seen > 0 && 1.05*step.rank() < s.steps[i-1].rank() {
			s.steps[i], s.steps[i-1] = s.steps[i-1], step
		}
	}
}
