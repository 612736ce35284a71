package incremental

import (
	"cmp"
	"slices"
	"sort"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// sessionMerger takes the sessions of a batch in the order of their keys and starts, and merges them into the store.
// All its rows have the columns of the store.
type sessionMerger struct {
	*merger
	of    *aggregation
	start int // the index of that column: the keys lie before it, and the end and then the states after it

	// pending has the rows that wait for their piece to be full.
	pending *vector.Batch
	// recalled is the bytes of the stored sessions that the piece before has touched.
	recalled int64
	held     *memory.Reservation

	// A run is the rows of a piece that have the same keys.
	firsts []int32 // by run: its first row, and last the number of rows
	reach  []int64 // by row: the latest end in its run so far
	// parts has the stored sessions that a piece touches, which are described in touched, and then its own rows.
	parts   *vector.Batch
	touched []storedSession
	order   []int32 // the parts by run and start
	groups  []int32 // the merged session of each in that order

	asked, merged, ordered *vector.Batch
}

type storedSession struct {
	run, part int32
	start     int64
}

func newSessionMerger(of *aggregation, m *merger) *sessionMerger {
	columns, start := of.store.Layout().Columns, len(of.keys)-2
	return &sessionMerger{
		merger: m, of: of, start: start, held: m.account.Reserve("the sessions of a stream"),
		pending: vector.NewBatch(columns), parts: vector.NewBatch(columns),
		asked: vector.NewBatch(columns[:start]), merged: vector.NewBatch(columns[:start+2]),
		ordered: vector.NewBatch(columns[start+2:]),
	}
}

// add takes the next rows. A piece is at least as large as what the one before had to read, so that a session whose
// state keeps growing is copied a few times a batch, and not once for each few rows.
func (m *sessionMerger) add(rows *vector.Batch) error {
	if err := m.hold(m.pending.Used() + vector.ReachOf(rows.Cols, 0, rows.Len)); err != nil {
		return err
	}
	m.pending.Append(rows)
	const partOfPiece = 4 // so that the rows stay in the cache
	if m.pending.Used() < max(m.pieceBytes/partOfPiece, m.recalled) {
		return nil
	}
	return m.flush()
}

// hold charges for so many bytes of rows, which are copied once and lie in vectors that grow by doubling.
func (m *sessionMerger) hold(bytes int64) error { return m.charge(m.held, 4*bytes) }

func (m *sessionMerger) flush() error {
	if m.pending.Len == 0 {
		return nil
	}
	defer m.pending.Reset()
	return m.mergePiece(m.pending)
}

func (m *sessionMerger) bounds(rows *vector.Batch) (starts, ends []int64) {
	return vector.Values[int64](rows.Cols[m.start]), vector.Values[int64](rows.Cols[m.start+1])
}

func (m *sessionMerger) mergePiece(rows *vector.Batch) error {
	m.reset(0)
	m.findRuns(rows)
	isWhole, err := m.recall(rows)
	switch {
	case err != nil:
		return err
	case !isWhole:
		// More pieces than sessions would only read a large one again and again.
		return m.split(rows, min(m.recalled, int64(len(m.touched))*m.pieceBytes/2), m.mergePiece)
	}
	m.parts.Append(rows)
	m.unite()
	m.resize(m.merged.Len)
	for k, states := range m.ordered.Cols {
		states.Gather(m.parts.Cols[m.start+2+k], m.order)
	}
	if err := m.merge(m.groups, m.ordered.Cols); err != nil {
		return err
	}
	return m.of.save(m.merger, m.merged)
}

// findRuns sets firsts and reach.
func (m *sessionMerger) findRuns(rows *vector.Batch) {
	before := append([]int32{0}, vector.Sequence(rows.Len-1)...)
	same := vector.Sequence(rows.Len)[1:]
	for _, key := range rows.Cols[:m.start] {
		same = kernel.SelectSame(key, key, before, same, make([]int32, len(same)))
	}
	_, ends := m.bounds(rows)
	m.firsts, m.reach = m.firsts[:0], append(m.reach[:0], ends...)
	for row := range int32(rows.Len) {
		if len(same) > 0 && same[0] == row {
			m.reach[row], same = max(m.reach[row], m.reach[row-1]), same[1:]
		} else {
			m.firsts = append(m.firsts, row)
		}
	}
	m.firsts = append(m.firsts, int32(rows.Len))
}

// recall puts the stored sessions that the rows touch in parts. It reports false if they are too large together.
func (m *sessionMerger) recall(rows *vector.Batch) (isWhole bool, err error) {
	m.asked.Len = len(m.firsts) - 1
	for k, key := range m.asked.Cols {
		key.Gather(rows.Cols[k], m.firsts[:m.asked.Len])
	}
	m.parts.Reset()
	m.touched, m.recalled, isWhole = m.touched[:0], 0, true
	var picked []int32
	err = m.of.store.Find(m.query.Context, m.asked, func(found state.Rows, runs []int32) error {
		starts, ends := m.bounds(found.Batch)
		picked = picked[:0]
		for i, run := range runs {
			if m.touches(rows, run, starts[i], ends[i]) {
				picked, m.replaced = append(picked, int32(i)), append(m.replaced, found.IDs[i])
				m.touched = append(m.touched, storedSession{run, int32(len(m.touched)), starts[i]})
				m.recalled += vector.ReachOf(found.Cols, i, i+1)
			}
		}
		isWhole = m.recalled <= m.pieceBytes || len(m.touched) == 1 || rows.Len == 1
		if !isWhole || len(picked) == 0 {
			return nil
		}
		if err := m.hold(m.pending.Used() + m.recalled); err != nil {
			return err
		}
		m.parts.Append(&vector.Batch{Cols: found.Cols, Len: found.Len, Sel: picked})
		return nil
	})
	return isWhole, err
}

// touches reports whether some row of a run overlaps a session, or meets it at either end.
func (m *sessionMerger) touches(rows *vector.Batch, run int32, start, end int64) bool {
	starts, _ := m.bounds(rows)
	first := int(m.firsts[run])
	begun := sort.Search(int(m.firsts[run+1])-first, func(i int) bool { return starts[first+i] > end })
	return begun > 0 && m.reach[first+begun-1] >= start
}

// unite sets order and groups, and puts the keys and bounds of the merged sessions in merged.
// Parts are merged in the order of their starts, and a stored one first, which matters to collect_list and its like.
func (m *sessionMerger) unite() {
	slices.SortFunc(m.touched, func(a, b storedSession) int {
		return cmp.Or(cmp.Compare(a.run, b.run), cmp.Compare(a.start, b.start))
	})
	starts, ends := m.bounds(m.parts)
	m.order, m.groups = m.order[:0], m.groups[:0]
	var openers []int32 // by merged session: its first part
	stored, offset := m.touched, int32(len(m.touched))
	for run := range int32(len(m.firsts) - 1) {
		part, last, earlier := offset+m.firsts[run], offset+m.firsts[run+1], len(openers)
		for part < last || len(stored) > 0 && stored[0].run == run {
			next := part
			if len(stored) > 0 && stored[0].run == run && (part == last || stored[0].start <= starts[part]) {
				next, stored = stored[0].part, stored[1:]
			} else {
				part++
			}
			if len(openers) == earlier || starts[next] > ends[openers[len(openers)-1]] {
				openers = append(openers, next)
			}
			opener := openers[len(openers)-1]
			ends[opener] = max(ends[opener], ends[next])
			m.order, m.groups = append(m.order, next), append(m.groups, int32(len(openers)-1))
		}
	}
	m.merged.Len = len(openers)
	for k, column := range m.merged.Cols {
		column.Gather(m.parts.Cols[k], openers)
	}
}
