package dataframe

import (
	"context"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// StreamReader makes DataFrames of rows that keep arriving. Get one from a Session's ReadStream. It is an immutable
// value, as [Reader] is. Such a DataFrame takes most transformations, and has no action but [DataFrame.WriteStream].
type StreamReader dsl.Reader

// Format names the source that Load reads: a format of files, delta, kafka, rate, socket, or a registered one.
func (r StreamReader) Format(name string) StreamReader { return StreamReader(Reader(r).Format(name)) }

// Option sets one of the source's options. The value is text, a number or a boolean.
func (r StreamReader) Option(key string, value any) StreamReader {
	return StreamReader(Reader(r).Option(key, value))
}

// Options sets several options.
func (r StreamReader) Options(options map[string]string) StreamReader {
	return StreamReader(Reader(r).Options(options))
}

// Schema gives the columns of the files, as [Reader.Schema] does.
func (r StreamReader) Schema(schema any) StreamReader { return StreamReader(Reader(r).Schema(schema)) }

// Load reads the source. A folder or a Delta table takes one path.
func (r StreamReader) Load(paths ...string) DataFrame { return Reader(r).Load(paths...) }

// Parquet follows a folder of Parquet files.
func (r StreamReader) Parquet(path string) DataFrame { return Reader(r).Parquet(path) }

// Text follows a folder of text files, with a row for each line.
func (r StreamReader) Text(path string) DataFrame { return Reader(r).Text(path) }

// TextFile is Text with the column "value" alone.
func (r StreamReader) TextFile(path string) DataFrame { return Reader(r).TextFile(path) }

// CSV follows a folder of CSV files.
func (r StreamReader) CSV(path string) DataFrame { return Reader(r).CSV(path) }

// JSON follows a folder of files that have a JSON object on each line.
func (r StreamReader) JSON(path string) DataFrame { return Reader(r).JSON(path) }

// Arrow follows a folder of Arrow IPC files.
func (r StreamReader) Arrow(path string) DataFrame { return Reader(r).Arrow(path) }

// Table follows a table.
func (r StreamReader) Table(name string) DataFrame { return Reader(r).Table(name) }

// IsStreaming reports whether df reads a stream.
func (df DataFrame) IsStreaming(ctx context.Context) (bool, error) {
	return df.frame().IsStreaming(ctx)
}

// WithWatermark says that the times in a column come at most delay behind the latest so far. A streaming query may
// then drop rows that are later than that, and the state that only those could change. Other queries ignore it.
func (df DataFrame) WithWatermark(column string, delay time.Duration) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		if delay < 0 {
			b.Fail(badArgument("the delay of a watermark cannot be negative, as %s is", delay))
		}
		return &syntax.Watermark{At: b.At, Input: in, Column: column, Delay: delay}
	})
}

// DropDuplicatesWithinWatermark is [DataFrame.DropDuplicates] for a stream in which the copies of a row may have
// other times, but lie within the delay of the watermark. It forgets a row once no copy can come.
func (df DataFrame) DropDuplicatesWithinWatermark(columns ...string) DataFrame {
	return df.then(func(b *dsl.Builder, in syntax.Relation) syntax.Relation {
		return &syntax.Distinct{
			At: b.At, Input: in, Columns: slices.Concat(columns), Deduplicates: true, WithinWatermark: true,
		}
	})
}
