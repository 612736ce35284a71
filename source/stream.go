package source

import (
	"context"
	"fmt"
	"reflect"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/pushed"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

// pushedKind is what checkpoints call the streams of Channel and ReadStream.
const pushedKind = "go"

// Channel returns a stream of the values that are sent on a channel. T is as for a [Source], but not a Row.
// A query on it ends once the channel is closed and its rows are committed.
//
// One query at a time may read the DataFrame. The rows that it has received and not committed when it stops
// go to the next query on the same DataFrame, and are lost if the process ends.
func Channel[T any](spark *session.Session, values <-chan T) dataframe.DataFrame {
	writer, err := gotype.NewRowWriter(reflect.TypeFor[T](), nil)
	if values == nil {
		err = types.Errorf("INVALID_PARAMETER_VALUE.NULL", "the channel is nil")
	}
	is := pushed.Description{Name: fmt.Sprintf("a channel of %s", reflect.TypeFor[T]()), Kind: pushedKind, Writer: writer}
	return frameOf(spark, pushed.Channel(is, values), err)
}

// ReadStream returns a source's rows as a stream, so they need not end. Each query calls Rows once, on a goroutine
// of its own and with a context that ends when the query does. The source may not be [Partitioned].
//
// The rows that a query has received and not committed when it stops are lost. A [Replayable] loses none.
func ReadStream[T any](spark *session.Session, s Source[T]) dataframe.DataFrame {
	t, err := pushedStreamOf(s)
	return frameOf(spark, t, err)
}

func pushedStreamOf[T any](s Source[T]) (stream.Table, error) {
	name, writer, err := describe[T](s)
	if _, ok := s.(Partitioned); ok {
		err = types.Errorf("UNSUPPORTED_FEATURE", "%s has partitions; read each as a stream of its own, and Union them", name)
	}
	rows := func(ctx context.Context, yield func(T) bool) (err error) {
		defer dsl.Recover(name, &err)
		for row, err := range s.Rows(ctx, Scan{Columns: writer.Schema.Names()}) {
			if err != nil || !yield(row) {
				return dsl.SourceFailed(name, err)
			}
		}
		return nil
	}
	is := pushed.Description{Name: name, Kind: pushedKind, Writer: writer}
	return pushed.Iterator(is, rows), err
}

func frameOf(spark *session.Session, t stream.Table, err error) dataframe.DataFrame {
	return dataframe.DataFrame(dsl.Leaf((*engine.Engine)(spark), dsl.Source{Table: t}, err))
}
