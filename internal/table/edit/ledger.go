package edit

import (
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/types"
)

// ledger has the positions of the rows that the changes have named. All tasks of the first pass share it.
type ledger struct {
	target *Target
	spec   Spec

	mu       sync.Mutex
	parts    map[int]*marks
	byClause []int64
	bytes    int64
	reserved *memory.Reservation
}

// marks has the rows of one part that the changes have named.
type marks struct {
	partSize
	gone, spared roaring64.Bitmap
	count        int64
}

func newLedger(target *Target, spec Spec, reserved *memory.Reservation) *ledger {
	l := &ledger{target: target, spec: spec, parts: map[int]*marks{}, reserved: reserved}
	l.byClause = make([]int64, len(spec.Clauses))
	return l
}

// changes is the first columns of a batch of them.
type changes struct {
	clauses, parts []int32
	positions      []int64
}

// note records some rows of a batch of changes, and appends to fresh those that are not repeats.
func (l *ledger) note(c changes, rows, fresh []int32) ([]int32, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(rows) > 0 {
		first, n := rows[0], 1
		action := l.spec.Clauses[c.clauses[first]]
		for n < len(rows) && c.clauses[rows[n]] == c.clauses[first] && (action == Insert || c.follows(rows[n], rows[n-1])) {
			n++
		}
		before := len(fresh)
		if action == Insert {
			fresh = append(fresh, rows[:n]...)
		} else {
			fresh = l.mark(l.marksOf(int(c.parts[first])), action, uint64(c.positions[first]), rows[:n], fresh)
		}
		if len(fresh)-before < n && !l.spec.MayRepeat {
			return nil, types.Errorf("MERGE_CARDINALITY_VIOLATION",
				"several rows of the source match one row of the target, so it is not clear which should change it; "+
					"leave one source row for each, as with GROUP BY or row_number()")
		}
		l.byClause[c.clauses[first]] += int64(len(fresh) - before)
		rows = rows[n:]
	}
	return fresh, l.reserved.Need(l.bytes)
}

// follows reports whether a change is of the row right after that of another.
func (c changes) follows(row, other int32) bool {
	return c.parts[row] == c.parts[other] && c.positions[row] == c.positions[other]+1
}

func (l *ledger) marksOf(part int) *marks {
	m := l.parts[part]
	if m == nil {
		m = &marks{partSize: l.target.sizeOf(part)}
		l.parts[part] = m
		l.bytes += m.bytes()
	}
	return m
}

// mark records a run of positions, one for each of rows, and appends to fresh the rows whose positions are new.
func (l *ledger) mark(m *marks, action Action, first uint64, rows, fresh []int32) []int32 {
	l.bytes -= m.bytes()
	m.count += int64(len(rows))
	l.bytes += m.bytes()
	own, other := &m.gone, &m.spared
	if action == Spare {
		own, other = other, own
	}
	const longRun = 32
	if len(rows) >= longRun {
		var run roaring64.Bitmap
		run.AddRange(first, first+uint64(len(rows)))
		if !own.Intersects(&run) && !other.Intersects(&run) {
			own.AddRange(first, first+uint64(len(rows)))
			return append(fresh, rows...)
		}
	}
	for k, row := range rows {
		if at := first + uint64(k); !other.Contains(at) && own.CheckedAdd(at) {
			fresh = append(fresh, row)
		}
	}
	return fresh
}

// bytes is about the most that the bitmaps take. They list their positions until a bit for each row is less.
func (m *marks) bytes() int64 {
	const overhead, perListed, bitmaps = 512, 4, 2
	return overhead + min(perListed*m.count, bitmaps*m.rows/8)
}

// left returns how many rows of the part stay in the table.
func (m *marks) left() int64 { return m.rows - m.deleted - int64(m.gone.GetCardinality()) }

// touched returns the parts that have lost a row, in order. It is for the time after the first pass.
func (l *ledger) touched() (parts []int) {
	for part, m := range l.parts {
		if !m.gone.IsEmpty() {
			parts = append(parts, part)
		}
	}
	slices.Sort(parts)
	return parts
}
