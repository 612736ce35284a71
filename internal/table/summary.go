package table

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Summary is the one row of some aggregates that a snapshot can answer. It is both a Table and its Snapshot.
type Summary struct {
	Of         Table
	Source     Aggregator
	Aggregates []Aggregate
	Columns    types.Schema // one for each aggregate
}

func (s *Summary) String() string                                     { return "summary of " + s.Of.String() }
func (s *Summary) Schema() types.Schema                               { return s.Columns }
func (s *Summary) Snapshot(context.Context, *Scope) (Snapshot, error) { return s, nil }
func (s *Summary) Repeatable() bool                                   { return true }
func (s *Summary) Stats(context.Context) (format.Stats, error)        { return format.Stats{Rows: 1}, nil }

// Scan returns one split, which asks the source when it is opened.
func (s *Summary) Scan(_ context.Context, request Request) (Scan, error) {
	return Scan{Splits: []Split{summaryRow{summary: s, request: request.Request}}}, nil
}

// summaryRow is the split of a summary, and its reader.
type summaryRow struct {
	summary *Summary
	request format.Request
	values  []*vector.Vector
	read    bool
}

func (r summaryRow) Open(ctx context.Context) (format.Reader, error) {
	whole := r.request
	whole.Columns, whole.Ranges = nil, nil
	for _, column := range r.request.Columns {
		value, err := r.summary.Source.Aggregate(ctx, r.summary.Aggregates[column], whole)
		if err != nil {
			return nil, err
		}
		r.values = append(r.values, value)
	}
	return &r, nil
}

func (r *summaryRow) Next() (int, error) {
	if r.read {
		return 0, nil
	}
	r.read = true
	return 1, nil
}

func (r *summaryRow) Column(i int, _ []int32) (*vector.Vector, error) { return r.values[i], nil }
func (r *summaryRow) Close() error                                    { return nil }
