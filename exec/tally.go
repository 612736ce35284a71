package exec

import (
	"slices"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/table"
)

// counted is a table that wants to know how many rows it has, if a scan happens to find out.
type counted interface{ SetRowCount(rows int64) }

// tally counts the rows of a scan that is given all of its table's. A nil tally counts nothing.
type tally struct {
	table        counted
	rows, unread atomic.Int64 // the latter counts splits
}

func newTally(t table.Table, request table.Request, scan table.Scan) *tally {
	wanting, ok := t.(counted)
	skips := func(s table.Support) bool { return s != table.Unsupported }
	if !ok || request.Limit > 0 || slices.ContainsFunc(scan.Ranges, skips) {
		return nil
	}
	c := &tally{table: wanting}
	c.unread.Store(int64(len(scan.Splits)))
	return c
}

// addSplit counts a split that has been read to its end.
func (c *tally) addSplit(rows int64) {
	if c == nil {
		return
	}
	c.rows.Add(rows)
	if c.unread.Add(-1) == 0 {
		c.table.SetRowCount(c.rows.Load())
	}
}
