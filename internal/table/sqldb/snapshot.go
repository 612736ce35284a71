package sqldb

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// snapshot is a table in the state that a statement reads.
type snapshot[C any] struct {
	*Table[C]
	*Relation
	source  Source[C]
	columns []C // the table's, as they are now
}

// unsteady is the snapshot of what may differ at each read: a query, a view, or a table of an engine such as MyISAM.
type unsteady[C any] struct{ *snapshot[C] }

// ReadOnceInAll implements [table.Unsteady].
func (unsteady[C]) ReadOnceInAll() {}

// unsteadyKey is equal for tables that would decode the same rows in the same way.
type unsteadyKey[M comparable] struct {
	relation *Relation
	mapping  M
	schema   string
}

// NewSnapshot returns the snapshot of a table. Its mapping is the kind's options on how values are decoded.
func NewSnapshot[C any, M comparable](
	scope *table.Scope, t *Table[C], relation *Relation, source Source[C], mapping M,
) (table.Snapshot, error) {
	s := &snapshot[C]{Table: t, Relation: relation, source: source}
	for _, c := range t.columns {
		s.columns = append(s.columns, source.Current(c))
	}
	if relation.Versioned {
		return s, nil
	}
	key := unsteadyKey[M]{relation, mapping, t.schema.String()}
	return table.Share(scope, key, func() (table.Snapshot, error) { return unsteady[C]{s}, nil })
}

func (s *snapshot[C]) Repeatable() bool { return s.Versioned && s.Ordered }

// Stats takes the row count from the server's own plan.
func (s *snapshot[C]) Stats(ctx context.Context) (format.Stats, error) {
	const guess = 1_000_000
	if s.rows.Load() == 0 {
		rows, err := s.source.Estimate(ctx)
		if err != nil { // Explaining a view may take more rights than reading it.
			return format.Stats{Rows: guess}, nil
		}
		s.rows.Store(max(rows, 1))
	}
	return format.Stats{Rows: s.rows.Load()}, nil
}

// Scan sends the server what it can of the ranges, and the limit. No range is Exact,
// since a column's type on the server may have changed since the schema was read.
func (s *snapshot[C]) Scan(_ context.Context, request table.Request) (table.Scan, error) {
	if err := s.source.NoteScan(); err != nil {
		return table.Scan{}, err
	}
	scan := table.Scan{Ranges: make([]table.Support, len(request.Ranges))}
	var filters []Condition
	for i, r := range request.Ranges {
		if !s.options.pushDown || !s.hasOwnType(r.Column) || r.Path != nil {
			continue
		}
		if conditions := s.source.Within(s.columns[r.Column], r); conditions != nil {
			filters = append(filters, conditions...)
			scan.Ranges[i] = table.Inexact
		}
	}
	var answer Answer[C]
	for _, i := range request.Columns {
		answer.Columns = append(answer.Columns, s.columns[i])
		answer.Types = append(answer.Types, s.schema[i].Type)
	}
	head, tail := "SELECT "+s.source.SelectList(answer)+" FROM "+s.From, s.OrderBy
	if request.Limit > 0 {
		tail += " LIMIT " + strconv.FormatInt(request.Limit, 10)
	}
	parts := s.ranges
	if !s.Versioned { // Each range could see another state.
		parts = []Condition{{}}
	}
	for _, part := range parts {
		where := allOf(append(slices.Clip(filters), part)...)
		if where.Text != "" {
			where.Text = " WHERE " + where.Text
		}
		q := Query[C]{Text: head + where.Text + tail, Args: where.Args, Answer: answer, Request: request.Request}
		scan.Splits = append(scan.Splits, &split[C]{s, q})
	}
	return scan, nil
}

// hasOwnType reports whether a column is read as its own type, and not as one that the user asked for.
func (s *snapshot[C]) hasOwnType(column int) bool {
	return s.schema[column].Type == cast.WithoutLengths(s.database.Column(s.columns[column]).Type)
}

// CanAggregate implements [table.Aggregator]. Of a column's values, only whole numbers are surely ordered as here.
func (s *snapshot[C]) CanAggregate(a table.Aggregate) bool {
	if !s.Versioned {
		return false
	}
	return a.Function == table.Count || s.hasOwnType(a.Column) && s.database.Column(s.columns[a.Column]).IsInteger
}

// Aggregate implements [table.Aggregator].
func (s *snapshot[C]) Aggregate(ctx context.Context, a table.Aggregate, request format.Request) (*vector.Vector, error) {
	column, t := s.kind.Count, types.LongType
	if a.Function != table.Count {
		column, t = s.columns[a.Column], s.schema[a.Column].Type
	}
	name := s.options.Quote(s.database.Column(column).Name)
	calls := map[table.Function]string{table.Count: "COUNT(*)", table.Min: "MIN(" + name + ")", table.Max: "MAX(" + name + ")"}
	q := Query[C]{Answer: Answer[C]{[]C{column}, []types.DataType{t}}, Request: request}
	inner := fmt.Sprintf("SELECT %s AS %s FROM %s", calls[a.Function], name, s.From)
	q.Text = "SELECT " + s.source.SelectList(q.Answer) + " FROM " + Subquery(inner)
	r, err := (&split[C]{s, q}).Open(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := r.Next(); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	value, err := r.Column(0, nil) // Closing this reader leaves its vectors as they are.
	return value, errors.Join(err, r.Close())
}
