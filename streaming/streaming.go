// Package streaming has the settings and the handles of streaming queries, which run
// a DataFrame over rows that keep arriving, a batch at a time.
//
//	counts := spark.ReadStream().Text("in").GroupBy("value").Count()
//	query, err := counts.WriteStream().
//		OutputMode(streaming.Complete).
//		Trigger(streaming.Every(5 * time.Second)).
//		Format("console").
//		Start(ctx)
//	if err != nil { ... }
//	err = query.AwaitTermination(ctx)
package streaming

import (
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/engine/microbatch"
	"github.com/gosql-engine/gosql/internal/table/stream"
)

// OutputMode says which rows of a query's result each batch gives to the sink.
type OutputMode string

// The output modes.
const (
	// Append gives the rows that are new and will never change. It is the default.
	Append = OutputMode(stream.Append)
	// Update gives the rows that are new or have changed.
	Update = OutputMode(stream.Update)
	// Complete gives all rows. The query must aggregate.
	Complete = OutputMode(stream.Complete)
)

// Trigger says when batches start. With the zero value, each does as soon as there are rows and the last has ended.
type Trigger microbatch.Trigger

// Every looks for new rows at the start, and then at each multiple of the interval on the clock.
func Every(interval time.Duration) Trigger { return Trigger{Interval: interval} }

// AvailableNow takes the rows that have arrived by the start, in as many batches as the sources' limits ask for,
// and then ends the query.
func AvailableNow() Trigger { return Trigger{AvailableNow: true} }

// Progress describes a batch that has been committed.
type Progress = event.Progress
