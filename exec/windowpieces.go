package exec

import (
	"context"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/gosql-engine/gosql/exec/window"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/shuffle"
)

// pieces is the sorted input of a window whose partitions are too few or too large to go to one task each. Each task
// takes what one map task wrote, and may read the rows around that. The rows are numbered through all pieces.
//
// The first task makes a survey of the partitions that cross from piece to piece, and the others wait for it.
// After that, no task depends on another.
type pieces struct {
	rows   *shuffle.Output
	starts []int64 // the first row of each piece, and then the number of rows
	// The margins are the rows that a task needs around its own. If none will do, the window is not
	// divisible, and a task computes the partitions that start in its piece. The survey may change both.
	before, after int64
	widest        int64 // Margins are read twice, so together they should not outweigh the pieces.
	divisible     bool

	begun    atomic.Bool
	surveyed chan struct{} // closed once what follows is set
	crossing []*crossing   // by piece: the partition that goes on in it from an earlier one, or nil
}

// crossing is a window partition that lies in several pieces.
type crossing struct {
	start, end int64
	marks      map[int64]*window.Mark // by row, at its start and those of the pieces; empty unless divisible
}

func (s *stageRun) windowInPieces(ctx context.Context, n *physical.Node, op *physical.Window) (pipeline, error) {
	if _, err := s.prepare(ctx, n.Inputs[0]); err != nil {
		return pipeline{}, err
	}
	rows := s.outputOf(n.Inputs[0].Op.(*physical.Read).Stage).rows
	p := &pieces{rows: rows, starts: []int64{0}, surveyed: make(chan struct{}), crossing: make([]*crossing, rows.Tasks()+1)}

	for task := range rows.Tasks() {
		p.starts = append(p.starts, p.starts[task]+rows.TaskRows(task))
	}
	total := p.starts[rows.Tasks()]
	s.figures.meters[n.Inputs[0]].rows.Store(total)
	p.before, p.after, p.divisible = window.Margins(windowFunctions(op))
	p.widest = 2*total/int64(max(rows.Tasks(), 1)) + int64(s.batchSize)
	p.divisible = p.divisible && p.before+p.after <= p.widest
	return pipeline{rows.Tasks(), func(w *worker) operator {
		x := w.newWindower(n, op)
		return func(piece int, emit emitFunc) error {
			if err := p.awaitSurvey(x); err != nil {
				return err
			}
			return p.compute(x, piece, emit)
		}
	}}, nil
}

// compute runs the task of a piece.
func (p *pieces) compute(x *windower, piece int, emit emitFunc) error {
	from, to := p.starts[piece], p.starts[piece+1]
	head, tail := p.crossing[piece], p.crossing[piece+1]
	if from == to {
		return nil
	}
	if head != nil {
		if err := p.computePart(x, head, from, min(to, head.end), emit); err != nil || head.end >= to {
			return err
		}
		from = head.end
	}
	switch {
	case tail == nil:
		return x.run(window.NewStream(x.functions), p.between(x.worker, from, to), emit)
	case !p.divisible:
		return x.run(window.NewStream(x.functions), p.between(x.worker, from, tail.end), emit)
	}
	if err := x.run(window.NewStream(x.functions), p.between(x.worker, from, tail.start), emit); err != nil {
		return err
	}
	return p.computePart(x, tail, tail.start, to, emit)
}

// computePart emits some rows of a partition, if they can be computed on their own.
func (p *pieces) computePart(x *windower, c *crossing, from, to int64, emit emitFunc) error {
	if !p.divisible {
		return nil
	}
	first, end := max(from-p.before, c.start), min(to+p.after, c.end)
	return x.run(c.marks[from].Resume(int(from-first), to-from), p.between(x.worker, first, end), emit)
}

// between returns the rows from up to to.
func (p *pieces) between(w *worker, from, to int64) source {
	return func(emit emitFunc) error {
		return p.rows.NewReader(w.batchSize).ReadRows(from, to, func(b *vector.Batch) error {
			if err := w.checkpoint(); err != nil {
				return err
			}
			return emit(b)
		})
	}
}

// awaitSurvey makes the survey, or waits for the task that does.
func (p *pieces) awaitSurvey(x *windower) error {
	if p.begun.CompareAndSwap(false, true) {
		if err := p.findCrossings(x); err != nil {
			return err // It ends the stage, and with that the waiting.
		}
		close(p.surveyed)
	}
	select {
	case <-p.surveyed:
		return nil
	default:
		return x.waitFor(p.surveyed)
	}
}

// surveyor finds the partitions that cross from piece to piece.
type surveyor struct {
	*windower
	*pieces
	at     int64            // the next row
	open   *crossing        // the partition of the row before that, which may turn out to cross
	key    []*vector.Vector // its partition keys
	survey *window.Survey   // of it, or nil

	markBytes int64
}

func (p *pieces) findCrossings(x *windower) error {
	const surveyRows = 1 << 15 // at a time, as it makes few copies
	s := &surveyor{windower: x, pieces: p}
	defer s.closeSurvey()
	reader := p.rows.NewReader(min(surveyRows, 16*x.batchSize))
	for piece := range p.rows.Tasks() {
		err := reader.Read(physical.Span{To: 1, FirstTask: piece, EndTask: piece + 1}, func(b *vector.Batch) error {
			if err := x.checkpoint(); err != nil {
				return err
			}
			return s.add(piece, b)
		})
		if err != nil {
			return err
		}
	}
	if err := s.endPartition(); err != nil || !slices.ContainsFunc(x.functions, window.HasRangeOffset) {
		return err
	}
	p.before, p.after = max(p.before, 2), max(p.after, 2) // so that they hold the rows that are asked about
	for piece, c := range p.crossing {
		if c != nil {
			if err := p.widenMargins(x, c, p.starts[piece]); err != nil {
				return err
			}
		}
	}
	return nil
}

// widenMargins makes room for the frames with RANGE offsets that reach over a cut in a partition.
func (p *pieces) widenMargins(x *windower, c *crossing, cut int64) error {
	for p.divisible {
		// It asks for half the margins, since adding months or days to timestamps does not quite keep their order.
		first, last := cut-p.before/2-1, cut+p.after/2
		enoughBefore, _, err := p.areApart(x, max(first, c.start), cut)
		if err != nil {
			return err
		}
		_, enoughAfter, err := p.areApart(x, cut-1, min(last, c.end-1))
		switch {
		case err != nil:
			return err
		case !enoughBefore && first > c.start:
			p.before = 2*p.before + 1
		case !enoughAfter && last < c.end-1:
			p.after = 2*p.after + 1
		default:
			return nil
		}
		p.divisible = p.before+p.after <= p.widest
	}
	return nil
}

// areApart is [window.Rows.AreApart] for two rows.
func (p *pieces) areApart(x *windower, first, second int64) (startAfter, endBefore bool, err error) {
	pair := newBatch(x.columns)
	for _, row := range [...]int64{first, second} {
		if err := p.between(x.worker, row, row+1)(func(b *vector.Batch) error {
			pair.Append(b)
			return nil
		}); err != nil {
			return false, false, err
		}
	}
	return x.describe(pair).AreApart(x.functions)
}

// add takes the next rows, which are from the given piece.
func (s *surveyor) add(piece int, b *vector.Batch) error {
	parts := len(s.op.PartitionBy)
	keys, orders := pick(nil, b.Cols, s.keys[:parts]), s.orders[:parts]
	// The rows up to end go on with the open partition, and those from last on are of one partition too.
	end := sort.Search(b.Len, func(i int) bool { return s.open == nil || kernel.CompareRows(orders, keys, i, s.key, 0) != 0 })
	last := sort.Search(b.Len, func(i int) bool { return kernel.CompareRows(orders, keys, i, keys, b.Len-1) == 0 })
	if end > 0 && s.at == s.starts[piece] {
		for k := piece; s.starts[k] == s.at; k-- { // Empty pieces start there too.
			s.crossing[k] = s.open
		}
		if err := s.mark(); err != nil {
			return err
		}
	}
	if err := s.pass(b, 0, end); err != nil || end == b.Len {
		return err
	}
	if err := s.endPartition(); err != nil {
		return err
	}
	s.at += int64(last - end)
	s.open, s.key = &crossing{start: s.at, marks: map[int64]*window.Mark{}}, nil
	for _, key := range keys {
		s.key = append(s.key, key.Row(last))
	}
	if s.divisible {
		s.survey = window.NewSurvey(&s.task, s.functions, s.columns)
	}
	if err := s.mark(); err != nil {
		return err
	}
	return s.pass(b, last, b.Len)
}

func (s *surveyor) pass(b *vector.Batch, from, to int) error {
	if s.at += int64(to - from); s.survey == nil || from == to {
		return nil
	}
	s.view.View(b, from, to)
	return s.survey.Add(s.describe(&s.view))
}

func (s *surveyor) mark() error {
	if s.survey == nil {
		return nil
	}
	mark, bytes := s.survey.Mark()
	s.open.marks[s.at] = mark
	// The marks are needed as long as the rows are, so they are charged with those.
	s.markBytes += bytes
	return s.rows.Memory.Need(s.markBytes)
}

func (s *surveyor) endPartition() error {
	defer s.closeSurvey()
	if s.open == nil {
		return nil
	}
	if s.open.end = s.at; len(s.open.marks) < 2 {
		return nil
	}
	return s.survey.Finish()
}

func (s *surveyor) closeSurvey() {
	if s.survey != nil {
		s.survey.Close()
		s.survey = nil
	}
}
