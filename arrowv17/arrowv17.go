// Package arrowv17 moves rows between DataFrames and the records of
// github.com/apache/arrow/go/v17. No other gosql package names Arrow's types, so
// that a later major version can stand beside this one.
//
// The records and arrays that it gives out are the garbage collector's: keep them
// as long as you like, and Release them or not. Those that it takes are copied, and stay yours.
package arrowv17

import (
	"context"
	"errors"
	"iter"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/custom"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

// Schema returns the schema that df's records have.
func Schema(ctx context.Context, df dataframe.DataFrame) (*arrow.Schema, error) {
	schema, err := df.Schema(ctx)
	if err != nil {
		return nil, err
	}
	return arrowSchema(schema)
}

func arrowSchema(schema types.Schema) (*arrow.Schema, error) {
	fields, err := arrowconv.ArrowFields(schema)
	if err != nil {
		return nil, err
	}
	return arrow.NewSchema(fields, nil), nil
}

var errLeft = errors.New("the loop was left")

// Records runs df and streams its rows, a few thousand to a record. An error comes
// last, with a nil record. A slow loop holds the job back, and leaving it stops the job.
func Records(ctx context.Context, df dataframe.DataFrame) iter.Seq2[arrow.Record, error] {
	return func(yield func(arrow.Record, error) bool) {
		frame, _ := engine.Frame(df).Analyze(ctx) // The frame carries the error.
		schema, err := Schema(ctx, dataframe.DataFrame(frame))
		left := false
		if err == nil {
			err = frame.Run(ctx, func(b *vector.Batch) error {
				record, err := arrowconv.Record(schema, b)
				if left = err == nil && !yield(record, nil); left {
					return errLeft
				}
				return err
			})
		}
		if err != nil && !left {
			yield(nil, err)
		}
	}
}

// FromRecords returns a copy of records, which all have the schema, as a DataFrame.
func FromRecords(spark *session.Session, schema *arrow.Schema, records ...arrow.Record) dataframe.DataFrame {
	var local dsl.Local
	var err error
	local.Schema, err = sqlSchema(schema)
	for i := 0; i < len(records) && err == nil; i++ {
		err = copyRecord(records[i], local.Schema, func(b *vector.Batch) error {
			local.Batches = append(local.Batches, b)
			return nil
		})
	}
	return dataframe.DataFrame(dsl.Leaf((*engine.Engine)(spark), &local, err))
}

// FromSeq returns a stream of records, which all have the schema, as a DataFrame.
// Each use of it in an action ranges over records again. Their first error ends the query.
func FromSeq(spark *session.Session, schema *arrow.Schema, records iter.Seq2[arrow.Record, error]) dataframe.DataFrame {
	return FromPartitions(spark, schema, 1, func(context.Context, int) iter.Seq2[arrow.Record, error] { return records })
}

// FromPartitions is [FromSeq] for a source that has n parts, which are read in parallel.
func FromPartitions(spark *session.Session, schema *arrow.Schema, n int, read func(ctx context.Context, partition int) iter.Seq2[arrow.Record, error]) dataframe.DataFrame {
	const name = "Arrow records"
	columns, err := sqlSchema(schema)
	table := &custom.Table{Name: name, Columns: columns, Partitions: func(context.Context) (int, error) { return n, nil }}
	table.Read = func(ctx context.Context, _ format.Request, partition int, emit func(*vector.Batch) error) (err error) {
		defer dsl.Recover(name, &err)
		for record, err := range read(ctx, partition) {
			if err != nil {
				return dsl.SourceFailed(name, err)
			}
			if err := copyRecord(record, columns, emit); err != nil {
				return err
			}
		}
		return context.Cause(ctx)
	}
	return dataframe.DataFrame(dsl.Leaf((*engine.Engine)(spark), dsl.Source{Table: table}, err))
}

func sqlSchema(schema *arrow.Schema) (types.Schema, error) {
	if schema == nil {
		return nil, types.Errorf("INVALID_PARAMETER_VALUE.NULL", "the Arrow schema is nil")
	}
	return arrowconv.Schema(schema.Fields())
}

// copyRecord gives emit new batches that have a record's rows.
func copyRecord(record arrow.Record, want types.Schema, emit func(*vector.Batch) error) error {
	const batchRows = 2048
	if record == nil {
		return types.Errorf("INVALID_PARAMETER_VALUE.NULL", "an Arrow record is nil")
	}
	have, err := sqlSchema(record.Schema())
	if err == nil && have.String() != want.String() {
		err = types.Errorf("ARROW_TYPE_MISMATCH", "a record has the columns %s, not %s", have, want)
	}
	for from, rows := 0, int(record.NumRows()); from < rows && err == nil; from += batchRows {
		b := &vector.Batch{Len: min(batchRows, rows-from)}
		for k, column := range record.Columns() {
			b.Cols = append(b.Cols, vector.New(want[k].Type))
			if err := arrowconv.Append(b.Cols[k], column, from, from+b.Len); err != nil {
				return err
			}
		}
		err = emit(b)
	}
	return err
}
