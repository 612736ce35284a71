// Package custom makes a table of Go code that pushes batches, as users' own
// sources and iterators do. It is not offered to users and may change.
package custom

import (
	"context"
	"errors"
	"iter"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Table is a [table.Table] whose rows come from functions.
type Table struct {
	Name    string
	Columns types.Schema
	// Estimate and Partitions may be nil, for an unknown size and one partition.
	Estimate   func(ctx context.Context) (int64, error)
	Partitions func(ctx context.Context) (int, error)
	// Read lends flat batches of all the columns to emit, until that returns an error.
	Read func(ctx context.Context, request format.Request, partition int, emit func(*vector.Batch) error) error
}

func (t *Table) String() string { return t.Name }

// Schema returns the columns.
func (t *Table) Schema() types.Schema { return t.Columns }

// Snapshot returns the table itself, since Go code cannot be asked to hold still.
func (t *Table) Snapshot(context.Context, *table.Scope) (table.Snapshot, error) { return t, nil }

// Repeatable returns false: the rows may come from a channel, or from a source that changes.
func (t *Table) Repeatable() bool { return false }

// Stats returns the estimate.
func (t *Table) Stats(ctx context.Context) (stats format.Stats, err error) {
	const unknownRows = 100_000_000 // so many that no join plans to hold them all in memory
	if stats.Rows = unknownRows; t.Estimate != nil {
		stats.Rows, err = t.Estimate(ctx)
	}
	return stats, err
}

// Scan returns a split for each partition. Read is told of the ranges, and may ignore them.
func (t *Table) Scan(ctx context.Context, request table.Request) (scan table.Scan, err error) {
	const most = 1 << 16
	n := 1
	if t.Partitions != nil {
		if n, err = t.Partitions(ctx); err != nil {
			return scan, err
		}
	}
	if n < 0 || n > most {
		return scan, types.Errorf("INVALID_PARAMETER_VALUE",
			"%s has %d partitions, but may have from 0 to %d", t.Name, n, most)
	}
	for partition := range n {
		scan.Splits = append(scan.Splits, split{t, request.Request, partition})
	}
	return scan, nil
}

type split struct {
	table     *Table
	request   format.Request
	partition int
}

var errClosed = errors.New("no more rows are wanted")

func (s split) Open(ctx context.Context) (format.Reader, error) {
	r := &reader{columns: s.request.Columns}
	r.next, r.stop = iter.Pull(func(yield func(*vector.Batch) bool) {
		var view vector.Batch
		r.err = s.table.Read(ctx, s.request, s.partition, func(b *vector.Batch) error {
			return b.Chunks(&view, 0, b.Len, s.request.BatchSize, func(chunk *vector.Batch) error {
				if !yield(chunk) {
					return errClosed
				}
				return nil
			})
		})
	})
	return r, nil
}

type reader struct {
	columns []int
	next    func() (*vector.Batch, bool)
	stop    func()
	batch   *vector.Batch
	err     error
}

func (r *reader) Next() (int, error) {
	var more bool
	if r.batch, more = r.next(); !more {
		return 0, r.err
	}
	return r.batch.Len, nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) {
	return r.batch.Cols[r.columns[i]], nil
}

func (r *reader) Close() error {
	r.stop()
	return nil
}
