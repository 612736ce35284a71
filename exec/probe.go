package exec

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/types"
)

var errManyRows = types.Errorf("SCALAR_SUBQUERY_TOO_MANY_ROWS",
	"a subquery that is used as a value returned more than one row")

// prober matches batches against a join's table, for every type of join. Keys
// give candidate pairs, the residual keeps some, and flags remember which rows
// of either side have had a match.
type prober struct {
	*worker
	op                   *physical.Join
	probeSide, buildSide physical.JoinInput
	table                *joinTable

	node   *physical.Node
	keys   *eval.Program
	lookup hashtable.Probe
	output *pairing
	// The searcher is made for the first table that has paths.
	searcher *searcher
	looper   *looper
	// These test the pairs that have equal keys, and those that the searcher finds. Tested is the one in use.
	keyed, searched, tested *pairTest

	probeMatched, buildMatched []bool
	unknown                    []bool  // probe rows whose mark is NULL unless they match
	unpadded                   []int32 // live probe rows that an outer join has not passed yet
	rows, matches              []int32 // pairs in the making
	padRows, padMatches        []int32
}

// pairTest is what candidate pairs must pass. It is nil if there is nothing.
type pairTest struct {
	*pairing // the columns that are read
	residual *eval.Predicate
	test     *eval.Program
}

func (w *worker) newProber(n *physical.Node, op *physical.Join) *prober {
	p := &prober{worker: w, node: n, op: op, probeSide: op.Sides[physical.Probe], buildSide: op.Sides[physical.Build]}
	p.keys = eval.New(p.probeSide.Keys, n.Inputs[physical.Probe].Columns, &w.task)
	p.output, p.keyed = newPairing(n, n.Columns), p.newPairTest(op.Residual)
	return p
}

func (p *prober) newPairTest(residual expr.Expr) *pairTest {
	if residual == nil && p.op.Test == nil {
		return nil
	}
	read := expr.Free(residual, p.op.Test)
	columns := slices.Concat(p.node.Inputs[0].Columns, p.node.Inputs[1].Columns)
	columns = slices.DeleteFunc(columns, func(c *expr.Column) bool { return !read.Has(c.ID) })
	t := &pairTest{pairing: newPairing(p.node, columns)}
	if residual != nil {
		t.residual = eval.NewPredicate(residual, columns, &p.task)
	}
	if p.op.Test != nil {
		t.test = eval.New([]expr.Expr{p.op.Test}, columns, &p.task)
	}
	return t
}

func (p *prober) use(table *joinTable) error {
	p.table = table
	if p.buildSide.Keep != physical.KeepNone {
		p.buildMatched = table.newFlags()
	}
	if table.loopParts != nil && p.looper == nil {
		p.looper = p.newLooper(p.node, p.op)
	}
	if table.paths == nil {
		return nil
	}
	if p.searcher == nil {
		p.searcher = p.newSearcher(p.op, p.node.Inputs[physical.Probe].Columns)
		p.searched = p.newPairTest(p.searcher.Rest)
	}
	if p.op.Pairs {
		return p.searcher.use(table, nil)
	}
	return p.searcher.use(table, p.buildMatched) // One match settles a build row.
}

// leave lets go of the table.
func (p *prober) leave() {
	p.table = nil
	p.lookup.Forget()
	if p.searcher != nil {
		p.searcher.leave()
	}
}

func cleared(flags []bool, n int) []bool {
	flags = vector.Resize(flags, n)
	clear(flags)
	return flags
}

// probe joins a batch with the whole build input.
func (p *prober) probe(b *vector.Batch, emit emitFunc) error {
	if p.probeSide.Keep != physical.KeepNone {
		p.probeMatched, p.unknown, p.unpadded = cleared(p.probeMatched, b.Len), cleared(p.unknown, b.Len), b.Live()
	}
	if err := p.findMatches(b, emit); err != nil {
		return err
	}
	return p.emitProbeRows(b, emit)
}

// settlesProbeRows reports whether the join asks only whether each probe row has a match.
func (p *prober) settlesProbeRows() bool { return !p.op.Pairs && p.buildSide.Keep == physical.KeepNone }

// findMatches outputs or flags the matches of a batch in the table.
func (p *prober) findMatches(b *vector.Batch, emit emitFunc) error {
	if p.table.next != nil {
		p.rows, p.matches = vector.Resize(p.rows, p.batchSize), vector.Resize(p.matches, p.batchSize)
	}
	if p.table.paths != nil && p.searcher.start(b) {
		if p.tested = p.searched; p.settlesProbeRows() {
			return p.settleRows(b)
		}
		return p.pairAll(b, emit)
	}
	if p.table.loopParts != nil {
		if done, err := p.loop(b, emit); done {
			return err
		}
	}
	p.tested = p.keyed
	rows, matches, err := p.candidates(b)
	if err != nil {
		return err
	}
	// Without pairs to output or test, a probe row is settled by its first match.
	if p.table.next == nil || p.settlesProbeRows() && p.tested == nil {
		return p.match(b, rows, matches, emit)
	}
	return p.followChains(b, rows, matches, emit)
}

// candidates returns the rows of b whose key is in the table, and the first build row for each.
func (p *prober) candidates(b *vector.Batch) (rows, matches []int32, err error) {
	if p.table.rows.Len == 0 {
		return nil, nil, nil
	}
	if p.table.index == nil {
		rows, matches = p.lookup.All(b.Rows())
	} else {
		keys, err := p.keys.RunEncoded(b)
		if err != nil {
			return nil, nil, err
		}
		rows, matches = p.table.index.Lookup(&p.lookup, keys)
		if p.op.NullAware {
			for k, row := range b.Live() {
				p.unknown[row] = p.table.nullKey || keys[0].IsNull(k)
			}
		}
	}
	if b.Sel != nil {
		for k, row := range rows {
			rows[k] = b.Sel[row]
		}
	}
	return rows, matches, nil
}

// followChains pairs each row with all its candidates, a batch of pairs at a time.
func (p *prober) followChains(b *vector.Batch, rows, firsts []int32, emit emitFunc) error {
	n, next := 0, p.table.next
	for k, row := range rows {
		if !p.op.Pairs && p.tested == nil && p.buildMatched[firsts[k]] {
			continue // The whole chain is marked already.
		}
		for match := firsts[k]; match != hashtable.Missing; match = next[match] {
			p.rows[n], p.matches[n] = row, match
			if n++; n < len(p.rows) {
				continue
			}
			if err := p.match(b, p.rows, p.matches, emit); err != nil {
				return err
			}
			if n = 0; p.settlesProbeRows() && p.probeMatched[row] {
				break
			}
		}
	}
	return p.match(b, p.rows[:n], p.matches[:n], emit)
}

// match tests candidate pairs, notes those that pass, and outputs them. It overwrites both lists.
func (p *prober) match(b *vector.Batch, rows, matches []int32, emit emitFunc) (err error) {
	if p.tested != nil && len(rows) > 0 {
		if rows, matches, err = p.testPairs(b, rows, matches); err != nil {
			return err
		}
	}
	if len(rows) == 0 {
		return nil
	}
	if !setAll(p.probeMatched, rows, p.probeSide.AtMostOne) || !setAll(p.buildMatched, matches, p.buildSide.AtMostOne) {
		return errManyRows
	}
	if !p.op.Pairs {
		return nil
	}
	if p.probeSide.Keep == physical.KeepUnmatched {
		rows, matches = p.pad(rows, matches)
	}
	return emit(p.output.pairs(b, rows, p.table, matches))
}

// setAll sets the given flags, if there are any. It reports false if one must be set only once and is not.
func setAll(flags []bool, rows []int32, once bool) bool {
	if flags != nil {
		for _, row := range rows {
			if once && flags[row] {
				return false
			}
			flags[row] = true
		}
	}
	return true
}

func (p *prober) testPairs(b *vector.Batch, rows, matches []int32) (_, _ []int32, err error) {
	if err := p.checkpoint(); err != nil {
		return nil, nil, err
	}
	pairs := p.tested.pairs(b, rows, p.table, matches)
	if p.tested.residual != nil {
		if pairs.Sel, err = p.tested.residual.Select(pairs); err != nil {
			return nil, nil, err
		}
	}
	var verdict *vector.Vector
	if p.tested.test != nil {
		values, err := p.tested.test.Run(pairs)
		if err != nil {
			return nil, nil, err
		}
		verdict = values[0]
	}
	n := 0
	for k, pair := range pairs.Live() {
		if verdict != nil && (verdict.IsNull(k) || !vector.Values[bool](verdict)[k]) {
			p.unknown[rows[pair]] = p.unknown[rows[pair]] || verdict.IsNull(k)
			continue
		}
		rows[n], matches[n] = rows[pair], matches[pair]
		n++
	}
	return rows[:n], matches[:n], nil
}

// pad puts the probe rows without a match in their places among the pairs, so that an outer join keeps the order.
func (p *prober) pad(rows, matches []int32) (_, _ []int32) {
	p.padRows, p.padMatches = p.padRows[:0], p.padMatches[:0]
	for k, row := range rows {
		for ; len(p.unpadded) > 0 && p.unpadded[0] <= row; p.unpadded = p.unpadded[1:] {
			if before := p.unpadded[0]; !p.probeMatched[before] {
				p.padRows, p.padMatches = append(p.padRows, before), append(p.padMatches, absent)
			}
		}
		p.padRows, p.padMatches = append(p.padRows, row), append(p.padMatches, matches[k])
	}
	return p.padRows, p.padMatches
}

// emitProbeRows outputs the rows of b that the join keeps on their own.
func (p *prober) emitProbeRows(b *vector.Batch, emit emitFunc) error {
	if p.probeSide.Keep == physical.KeepNone || len(p.unpadded) == 0 {
		return nil
	}
	return emit(p.output.alone(physical.Probe, b, p.kept(p.probeSide.Keep, p.probeMatched, p.unpadded), p.probeMatched, p.unknown))
}

// kept returns those of the rows that are output on their own.
func (p *prober) kept(keep physical.Keep, matched []bool, rows []int32) []int32 {
	if keep == physical.KeepAll {
		return rows
	}
	p.padRows = vector.Resize(p.padRows, len(rows))
	return kernel.SelectFlags(matched, keep == physical.KeepMatched, rows, p.padRows)
}

// emitBuildRows outputs those of some rows of the table that the join keeps on their own, once all probing is done.
func (p *prober) emitBuildRows(from, to int, emit emitFunc) error {
	if p.buildSide.Keep == physical.KeepNone {
		return nil
	}
	p.table.mu.Lock()
	all := p.table.matched
	p.table.mu.Unlock()
	matched := all[0][from:to]
	for _, flags := range all[1:] {
		for i, flag := range flags[from:to] {
			if p.buildSide.AtMostOne && flag && matched[i] {
				return errManyRows
			}
			matched[i] = kernel.Bit(matched[i])|kernel.Bit(flag) != 0
		}
	}
	return p.table.rows.Chunks(new(vector.Batch), from, to, p.batchSize, func(b *vector.Batch) error {
		flags := matched[:b.Len]
		matched = matched[b.Len:]
		return emit(p.output.alone(physical.Build, b, p.kept(p.buildSide.Keep, flags, b.Live()), flags, nil))
	})
}
