package lineage

import (
	"context"
	"reflect"
	"runtime"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/custom"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/shuffle"
	"github.com/gosql-engine/gosql/types"
)

func columnsOf(schema types.Schema) []types.DataType {
	columns := make([]types.DataType, len(schema))
	for i, field := range schema {
		columns[i] = field.Type
	}
	return columns
}

// FromFrame returns a frame's rows in order. Its query is a map stage, in which each batch counts as a task.
func FromFrame[T any](frame engine.Frame, partitions []int) *Dataset[T] {
	if err := frame.Err(); err != nil {
		return Failed[T](err)
	}
	e := frame.Engine()
	return newDataset(e, "FromDataFrame", nil, func(ctx context.Context, s *Step) (compute[T], error) {
		frame, err := frame.Analyze(ctx)
		if err != nil {
			return nil, err
		}
		schema, err := frame.Schema(ctx)
		if err != nil {
			return nil, err
		}
		reader, err := gotype.NewRowReader[T](schema, conf.TimeZone.Get(e.Settings().Current()).Location())
		if err != nil {
			return nil, err
		}
		x := s.newExchange(&Step{name: "DataFrame", at: s.at}, "in order", 1)
		x.columns = columnsOf(schema)
		x.fill = func(ctx context.Context, _ *stage, output *shuffle.Output) error {
			w := output.NewWriter()
			return frame.Run(ctx, func(b *vector.Batch) error {
				w.Begin(output.AddTask())
				return writeBlock(w, b)
			})
		}
		return func(t *Task, partition int, emit func(T) error) error {
			defer runtime.KeepAlive(x)
			return x.output.use(func(output *shuffle.Output) error {
				from, to := share(output.Tasks(), partition, s.partitions), share(output.Tasks(), partition+1, s.partitions)
				if from == to {
					return nil
				}
				return output.NewReader(batchRows).Read(taskSpan(from, to), func(b *vector.Batch) error { return emitRows(t, reader, b, emit) })
			})
		}, s.count(partitions, s.parallelism(e.Runtime().Workers()))
	})
}

func writeBlock(w *shuffle.Writer, b *vector.Batch) error {
	if err := w.Write(b, nil); err != nil {
		return err
	}
	return w.End()
}

func emitRows[T any](t *Task, reader gotype.Reader[T], b *vector.Batch, emit func(T) error) (err error) {
	var row T
	rows := gotype.AsStruct(b)
	for i := 0; i < b.Len && err == nil; i++ {
		if err := t.check(); err != nil {
			return err
		}
		if err = reader.Read(rows, i, &row); err == nil {
			err = emit(row)
		}
	}
	return err
}

// ToFrame returns the elements as rows. The map stages run as a job of their own, and the last stage within the query's scan.
func ToFrame[T any](d *Dataset[T]) engine.Frame {
	if d.engine == nil {
		return engine.Frame{}
	}
	writer, err := gotype.NewRowWriter(reflect.TypeFor[T](), nil)
	rows := func(t *Task, partition int, emit func(*vector.Batch) error) error {
		sink := gotype.NewSink[T](writer, emit)
		if err := d.each(t, partition, sink.Add); err != nil {
			return err
		}
		return sink.Flush()
	}
	table := &custom.Table{Name: "an RDD", Columns: writer.Schema}
	table.Partitions = func(ctx context.Context) (int, error) {
		n, _, err := d.Layout(ctx)
		if err == nil && len(d.exchanges()) > 0 {
			err = d.runJob(ctx, func(context.Context, *job) error { return nil })
		}
		return n, err
	}
	table.Read = func(ctx context.Context, _ format.Request, partition int, emit func(*vector.Batch) error) error {
		var spilled atomic.Int64
		if d.engine.Runtime().Attempts == 1 {
			return try(ctx, d.engine, &spilled, func(t *Task) error { return rows(t, partition, emit) })
		}
		// The query cannot give back the rows of a failed attempt, so they wait until one has succeeded.
		output := newOutput(d.engine, columnsOf(writer.Schema), 1, 1, &spilled)
		defer output.Release()
		if err := try(ctx, d.engine, &spilled, func(t *Task) error {
			output.DropTask(0)
			w := output.NewWriter()
			return rows(t, partition, func(b *vector.Batch) error { return writeBlock(w, b) })
		}); err != nil {
			return err
		}
		return output.NewReader(batchRows).Read(partitionSpan(0), emit)
	}
	return dsl.Leaf(d.engine, dsl.Source{Table: table}, err)
}
