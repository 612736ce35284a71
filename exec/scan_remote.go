package exec

import (
	"context"
	"slices"
	"sort"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/physical"
)

// remote is a job's part in fetching from remote files.
type remote struct {
	*fetch.Fetcher
	// previews has the scans whose stages have not begun, and whose first bytes are fetched meanwhile.
	previews map[*physical.Scan]*preview
}

// preview is the start of a scan that is to come.
type preview struct {
	cancel context.CancelFunc
	done   chan struct{}
	scan   *fetch.Scan // may be nil; set before done is closed
}

func (j *Job) fetcher() *remote {
	if j.remote == nil {
		fetcher := fetch.NewFetcher(j.ctx, j.memory, j.scheduler.Workers(), conf.NetworkCache.Get(j.settings))
		j.remote = &remote{fetcher, map[*physical.Scan]*preview{}}
	}
	return j.remote
}

// awaitPreview returns once a scan's preview has read its footers, which the scan would otherwise fetch as well.
func (r *remote) awaitPreview(ctx context.Context, op *physical.Scan) {
	if r == nil || r.previews[op] == nil {
		return
	}
	select {
	case <-r.previews[op].done:
	case <-ctx.Done():
	}
}

// endPreview lets go of what has been fetched for a scan, unless the scan itself has come to hold it.
func (r *remote) endPreview(op *physical.Scan) {
	if r == nil || r.previews[op] == nil {
		return
	}
	p := r.previews[op]
	delete(r.previews, op)
	p.cancel()
	if <-p.done; p.scan != nil {
		p.scan.Close()
	}
}

func (r *remote) close() {
	if r == nil {
		return
	}
	for op := range r.previews {
		r.endPreview(op)
	}
	r.Close()
}

// fetchAhead starts to fetch the splits of a scan. It returns nil if they read no remote file.
func (s *stageRun) fetchAhead(op *physical.Scan, splits []table.Split, race *race) *fetch.Scan {
	defer func() { s.remote.endPreview(op) }()
	if !slices.ContainsFunc(splits, func(split table.Split) bool { return table.NeedsOf(split).Ranges != nil }) {
		return nil
	}
	plan := s.planFetch(sharingOf(s.plan.Body), len(splits))
	plan.Wary = race != nil && slices.ContainsFunc(op.Filters, isSortedTopN(splits)) || mayStopEarly(s.plan.Body, op)
	plan.Needs = func(i int) fetch.Needs {
		if race.isLost(i) {
			return fetch.Needs{}
		}
		return table.NeedsOf(splits[i])
	}
	scan := s.fetcher().NewScan(plan)
	s.fetching = append(s.fetching, scan)
	return scan
}

// planFetch foresees the order in which the workers of a stage read so many splits.
func (j *Job) planFetch(sharing parallel.Sharing, splits int) fetch.Plan {
	plan := fetch.Plan{Splits: splits, Firsts: []int{0}}
	if sharing != parallel.InRuns {
		return plan
	}
	starts, workers := j.queue.Runs(splits)
	plan.Firsts = starts[:workers]
	plan.Next = func(split int) int {
		run := sort.SearchInts(starts, split+1) - 1
		if split+1 < starts[run+1] {
			return split + 1
		}
		return starts[min(run+workers, len(starts)-1)]
	}
	return plan
}

// mayStopEarly reports whether a limit may end a scan that lies in a stage.
func mayStopEarly(body *physical.Node, op *physical.Scan) (may bool) {
	body.Walk(func(n *physical.Node) {
		_, isLimit := n.Op.(*physical.Limit)
		may = may || isLimit
	})
	return may || op.Limit > 0
}

// lateColumns says which of a scan's columns no test reads. It returns nil if there is no test.
func lateColumns(op *physical.Scan) []bool {
	if op.Condition == nil && op.Filters == nil {
		return nil
	}
	late := slices.Repeat([]bool{true}, len(op.Columns))
	if op.Condition != nil {
		tested := expr.Free(op.Condition)
		for i, c := range op.Columns {
			_, isTested := tested[c.ID]
			late[i] = !isTested
		}
	}
	for _, f := range op.Filters {
		late[f.Column] = false
	}
	return late
}

// Foresee starts to fetch for the remote scans of a plan whose exchanges are
// placed, so that a stage which has waited for others need not wait for a server too.
func (j *Job) Foresee(root *physical.Node) {
	const mostScans = 16
	var visit func(n, body *physical.Node, limited bool)
	visit = func(n, body *physical.Node, limited bool) {
		switch op := n.Op.(type) {
		case *physical.Exchange:
			body, limited = n.Inputs[0], false
		case *physical.Limit:
			limited = true
		case *physical.Scan:
			if table.IsRemote(op.Table) && !limited && op.Limit == 0 && len(j.fetcher().previews) < mostScans {
				j.startPreview(op, sharingOf(body))
			}
		}
		for _, input := range n.Inputs {
			visit(input, body, limited)
		}
	}
	visit(root, root, false)
}

func (j *Job) startPreview(op *physical.Scan, sharing parallel.Sharing) {
	previewer, ok := op.Snapshot.(table.Previewer)
	if !ok || j.remote.previews[op] != nil {
		return
	}
	request, _ := j.newRequest(op, expr.Conjuncts(op.Condition))
	ctx, cancel := context.WithCancel(parallel.WithoutLender(j.ctx))
	p, fetcher, filters := &preview{cancel: cancel, done: make(chan struct{})}, j.remote, slices.Clone(op.Filters)
	j.remote.previews[op] = p
	go func() {
		defer close(p.done)
		_ = parallel.Guard(func() error { // The scan itself reports what fails.
			splits := previewer.Preview(ctx, request)
			if len(splits) == 0 || slices.ContainsFunc(filters, isSortedTopN(splits)) {
				return nil
			}
			plan := j.planFetch(sharing, len(splits))
			isWanted := likelyRead(splits, plan.Firsts, filters)
			plan.Needs = func(i int) fetch.Needs {
				if !isWanted(i) {
					return fetch.Needs{}
				}
				return table.NeedsOf(splits[i])
			}
			p.scan = fetcher.NewScan(plan)
			return nil
		})
	}()
}

// likelyRead returns the test of whether a split is worth fetching before the keys of joins are known.
// Where those could rule splits out, only an eighth of them are: those with which the workers start.
func likelyRead(splits []table.Split, firsts []int, filters []physical.ScanFilter) func(split int) bool {
	const share = 8
	if !slices.ContainsFunc(filters, func(f physical.ScanFilter) bool { return isSorted(splits, f.Column) }) {
		return func(int) bool { return true }
	}
	each := max(len(splits)/share/len(firsts), 1)
	return func(split int) bool {
		return slices.ContainsFunc(firsts, func(first int) bool { return first <= split && split < first+each })
	}
}

// isSortedTopN returns the test of whether a filter is that of a top-N which will rule out most of some known splits.
func isSortedTopN(splits []table.Split) func(physical.ScanFilter) bool {
	return func(f physical.ScanFilter) bool { return f.Source.TopN && isSorted(splits, f.Column) }
}

// isSorted reports whether the first and the last of some known splits have no value of a column in common.
func isSorted(splits []table.Split, column int) bool {
	first, last := splits[0].(table.KnownSplit).Facts(column), splits[len(splits)-1].(table.KnownSplit).Facts(column)
	return isBelow(first.Max, last.Min) || isBelow(last.Max, first.Min)
}

func isBelow(a, b *vector.Vector) bool {
	return a != nil && b != nil && !a.IsNull(0) && !b.IsNull(0) && vector.Compare(a, 0, b, 0) < 0
}
