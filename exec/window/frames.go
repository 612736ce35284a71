package window

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// shape is the frame of a window function.
type shape struct {
	byRange    bool
	start, end expr.Bound
}

var wholePartition = shape{start: expr.Bound{Unbounded: true}, end: expr.Bound{Unbounded: true}}

func shapeOf(w *expr.Window) shape { return shape{w.Range, w.Start, w.End} }

// frames returns each row's frame, which must not be written. From row to row, neither end ever moves back.
func (r *Rows) frames(s shape) ([]span, error) {
	if frames := r.framesOf[s]; frames != nil {
		return frames, nil
	}
	frames, edges := scratch[span](r, r.batch.Len), recycle.Get[int32](r.batch.Len)
	defer recycle.Put(&edges)
	if err := r.findEdges(edges, s.start, s.byRange, 0); err != nil {
		return nil, err
	}
	for i, start := range edges {
		frames[i].start = start
	}
	if err := r.findEdges(edges, s.end, s.byRange, 1); err != nil {
		return nil, err
	}
	for i, end := range edges {
		frames[i].end = max(frames[i].start, end)
	}
	r.framesOf[s] = frames
	return frames, nil
}

// findEdges finds where each row's frame starts or, if past is 1, ends.
func (r *Rows) findEdges(edges []int32, bound expr.Bound, byRange bool, past int) error {
	switch {
	case bound.Key != nil:
		return r.searchEdges(edges, bound.Key, past)
	case bound.Unbounded:
		fillEdges(edges, r.partitions(), past)
	case byRange:
		fillEdges(edges, r.peers(), past)
	default:
		n := int64(r.batch.Len)
		offset := min(max(bound.Rows, -n), n) + int64(past)
		for p := range r.partitions().each {
			for i := p.start; i < p.end; i++ {
				edges[i] = int32(min(max(int64(i)+offset, int64(p.start)), int64(p.end)))
			}
		}
	}
	return nil
}

// fillEdges is findEdges for the ends of each row's run.
func fillEdges(edges []int32, runs cuts, past int) {
	for k, end := range runs[1:] {
		vector.Fill(edges[runs[k]:end], runs[k+past])
	}
}

// searchEdges is findEdges for the place of a value among the sort keys.
func (r *Rows) searchEdges(edges []int32, value expr.Expr, past int) error {
	limits, err := r.values(nil, value)
	if err != nil {
		return err
	}
	key, limit := r.keys[0], limits[0]
	keyWords, limitWords := r.words(key, r.orders[0]), r.words(limit, r.orders[0])
	exact := kernel.FitsWord(key.Layout) && key.Nulls == nil && limit.Nulls == nil
	tiesBefore := func(at, i int32) bool {
		if exact {
			return past == 1
		}
		return kernel.CompareRows(r.orders, r.keys, int(at), limits, int(i)) < past
	}
	for p := range r.partitions().each {
		at := p.start
		for i := p.start; i < p.end; i++ {
			for at < p.end && (keyWords[at] < limitWords[i] || keyWords[at] == limitWords[i] && tiesBefore(at, i)) {
				at++
			}
			edges[i] = at
		}
	}
	return nil
}

// reachOf returns the frame of the rows that a function's value depends on.
func reachOf(w *expr.Window, haveTotals bool) shape {
	a, ok := w.Fn.(*expr.Analytic)
	switch {
	case haveTotals && usesTotals(w):
		return shape{byRange: ok && a.Kind == expr.CumeDist}
	case !ok || a.Kind == expr.NthValue:
		return shapeOf(w)
	case a.Kind <= expr.DenseRank:
		return shape{}
	case a.Kind == expr.Lead && !a.IgnoreNulls:
		return shape{start: expr.Bound{Rows: min(int64(a.Offset), 0)}, end: expr.Bound{Rows: max(int64(a.Offset), 0)}}
	}
	return wholePartition
}
