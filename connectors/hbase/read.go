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
	query := client.Query{Columns: s.mapping.cells(), Limit: s.request.Limit}
	query.Grow = func(bytes int64) error { return r.budget.Reach(&r.answerBytes, bytes) }
	for _, i := range s.request.Columns {
		c := s.columns[i]
		place := slices.Index(query.Columns, c.cell)
		if !c.isKey() {
			query.Wanted = append(query.Wanted, place)
		}
		r.places, r.vectors = append(r.places, place), append(r.vectors, vector.New(c.Type))
	}
	r.scanner = s.client.Scan(query, s.keys)
	return r, nil
}

// reader decodes the rows of a split.
type reader struct {
	*split
	ctx     context.Context
	zone    *calendar.Zone
	scanner *client.Scanner
	places  []int // of each requested column among the mapping's cells; -1 for the key
	vectors []*vector.Vector
	rows    int64 // read so far

	budget                  *format.Budget
	answerBytes, batchBytes int64 // that are charged to it
}

func (r *reader) Next() (rows int, err error) {
	for _, v := range r.vectors {
		v.Reset(0)
	}
	most := int64(vector.BatchBytes)
	if r.request.Memory != nil {
		most = min(most, r.request.Memory.BatchBytes())
	}
	var bytes int64
	for rows < r.request.BatchSize && bytes < most && !r.hasEnough() {
		row, err := r.scanner.Next(r.ctx)
		if row == nil {
			return rows, r.failed(r.ctx, "read", err)
		}
		bytes += int64(row.Size())
		if err := r.budget.Reach(&r.batchBytes, 2*max(bytes, most)); err != nil { // Vectors grow by doubling.
			return 0, err
		}
		if err := r.add(row); err != nil {
			return 0, err
		}
		rows++
		r.rows++
	}
	return rows, nil
}

func (r *reader) hasEnough() bool { return r.request.Limit > 0 && r.rows >= r.request.Limit }

func (r *reader) add(row *client.Row) error {
	for i, place := range r.places {
		stored := row.Key
		if place >= 0 {
			stored = row.Value(place)
		}
		if err := decode(r.vectors[i], stored, r.zone); err != nil {
			c := r.columns[r.request.Columns[i]]
			return types.Errorf("FAILED_HBASE.BAD_VALUE", "cannot read the column `%s` (%s) in the row %s of the HBase table %s: %w",
				c.Name, c.cell, quoteKey(row.Key), r.Table, err)
		}
	}
	return nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) { return r.vectors[i], nil }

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
