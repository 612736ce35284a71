package hbase

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/connectors/hbase/internal/client"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// split is the wanted keys of one region, as it was when the scan was planned.
type split struct {
	*snapshot
	request table.Request
	keys    client.Keys
}

func (s *split) Open(ctx context.Context) (format.Reader, error) {
	r := &reader{split: s, ctx: ctx, zone: conf.TimeZone.Get(s.request.Settings), budget: s.request.NewBudget()}
	r.rowKeys = vector.New(types.BinaryType)
	query := client.Query{Columns: s.mapping.cells(), Limit: s.request.Limit}
	query.Grow = func(bytes int64) error { return r.budget.Reach(&r.answerBytes, bytes) }
	for _, i := range s.request.Columns {
		c := gathered{column: s.columns[i], stored: r.rowKeys, values: vector.New(s.columns[i].Type)}
		if !c.isKey() {
			c.place, c.stored = slices.Index(query.Columns, c.cell), vector.New(types.BinaryType)
			query.Wanted = append(query.Wanted, c.place)
		}
		r.batch = append(r.batch, c)
	}
	r.scanner = s.client.Scan(query, s.keys)
	return r, nil
}

// reader gathers the rows of a split into batches. It decodes only the
// values that pass the query's filters, so that a filter can leave out a row with a bad cell.
type reader struct {
	*split
	ctx     context.Context
	zone    *calendar.Zone
	scanner *client.Scanner
	rows    int64 // read so far

	rowKeys *vector.Vector
	batch   []gathered // for each requested column

	budget                  *format.Budget
	answerBytes, batchBytes int64 // that are charged to it
}

// gathered is one column of a batch.
type gathered struct {
	column
	place          int // among the mapping's cells
	stored, values *vector.Vector
}

func (r *reader) Next() (int, error) {
	r.rowKeys.Reset(0)
	for _, c := range r.batch {
		c.stored.Reset(0)
	}
	most := int64(vector.BatchBytes)
	if r.request.Memory != nil {
		most = min(most, r.request.Memory.BatchBytes())
	}
	for bytes := int64(0); r.rowKeys.Len < r.request.BatchSize && bytes < most && !r.hasEnough(); r.rows++ {
		row, err := r.scanner.Next(r.ctx)
		if err != nil {
			return 0, r.failed(r.ctx, "read", err)
		}
		if row == nil {
			break
		}
		const copies = 4 // Bytes lie in the row, then in vectors that grow by doubling, and then as values.
		bytes += int64(row.Size())
		if err := r.budget.Reach(&r.batchBytes, copies*roundUp(bytes)); err != nil {
			return 0, err
		}
		r.add(row)
	}
	return r.rowKeys.Len, nil
}

// roundUp keeps the charges for a growing batch few.
func roundUp(bytes int64) int64 {
	const step = 64 << 10
	return (bytes/step + 1) * step
}

func (r *reader) hasEnough() bool { return r.request.Limit > 0 && r.rows >= r.request.Limit }

func (r *reader) add(row *client.Row) {
	r.rowKeys.SetBytes(r.rowKeys.Grow(1), row.Key)
	for i := range r.batch {
		switch c := &r.batch[i]; {
		case c.isKey():
		case row.Value(c.place) == nil:
			c.stored.AppendNull()
		default:
			c.stored.SetBytes(c.stored.Grow(1), row.Value(c.place))
		}
	}
}

func (r *reader) Column(i int, sel []int32) (*vector.Vector, error) {
	c := r.batch[i]
	c.values.Reset(c.stored.Len)
	if sel == nil {
		sel = vector.Sequence(c.stored.Len)
	}
	for _, at := range sel {
		row := int(at)
		if c.stored.IsNull(row) {
			c.values.SetNull(row)
		} else if err := decode(c.values, row, c.stored.BytesAt(row), r.zone); err != nil {
			return nil, types.Errorf("FAILED_HBASE.BAD_VALUE",
				"cannot read the column `%s` (%s) in the row %s of the HBase table %s: %w",
				c.Name, c.cell, quoteKey(r.rowKeys.BytesAt(row)), r.Table, err)
		}
	}
	return c.values, nil
}

func (r *reader) Close() error {
	r.scanner.Close(r.ctx)
	r.budget.Release()
	return nil
}

// quoteKey spells a row key as the HBase shell takes it.
func quoteKey(key []byte) string {
	const longest = 200
	var text strings.Builder
	for _, b := range key[:min(len(key), longest)] {
		if b < ' ' || b > '~' || strings.ContainsRune(`"\#`, rune(b)) {
			fmt.Fprintf(&text, `\x%02X`, b)
		} else {
			text.WriteByte(b)
		}
	}
	if len(key) > longest {
		text.WriteString("...")
	}
	return `"` + text.String() + `"`
}
