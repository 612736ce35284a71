// Package format is how bytes become batches and batches bytes: the middle one of
// the three layers under a table. A format knows single files, and nothing of
// folders, partitions or commits. Each is a subfolder. It is not offered to users
// and may change.
package format

import (
	"context"
	"io"

	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// NewFormat reads every option that a format honours, and returns the format for one table.
type NewFormat func(Source) (Format, error)

// Format reads one kind of file. The schemas that it sees leave out partition columns. It is safe for many goroutines.
type Format interface {
	// Infer returns the schema of the files, of which there may be none.
	Infer(ctx context.Context, files []File) (types.Schema, error)
	// Check refuses a user's schema that the format cannot fill.
	Check(schema types.Schema) error
	Stats(ctx context.Context, schema types.Schema, files []File) (Stats, error)
	// Splits cuts one file. The caller adds the file's name to errors, the readers' too.
	Splits(ctx context.Context, schema types.Schema, file File, request Request) ([]Split, error)
}

// RowIndexed is a Format whose splits know their FirstRow, Rows and FileRows.
type RowIndexed interface {
	Format
	IndexesRows()
}

// Positional is a Format that matches a file's columns to a schema by place rather than by name.
type Positional interface {
	Format
	MatchesByPlace()
}

// Merging is a Format whose table has the columns of all its files.
type Merging interface {
	Format
	// InEveryFile reports whether a column of the table is in each file that had rows when the table was opened.
	InEveryFile(column string) bool
}

// Growing is a Format that can read the records which were appended to a file, as to a log.
type Growing interface {
	Format
	// RecordEnds returns the texts that end a record, or nil if this file can be read only as a whole.
	RecordEnds(file File) []string
}

// Split is one task's share of a file.
type Split struct {
	Start, Length  int64 // in bytes
	FirstRow, Rows int64
	FileRows       int64 // how many rows the whole file holds
	// Open returns a reader that reads for as long as ctx lasts.
	Open func(ctx context.Context) (Reader, error)
	// Facts, which may be nil, describes the request's column i without reading it.
	Facts func(i int) Facts
	// Needs, which is nil unless the file is remote, says what the reader will read.
	Needs func() fetch.Needs
	// Divide, which may be nil, cuts the split into at most n pieces for workers that would otherwise idle.
	Divide func(n int) []Split
}

// NewEncoding reads every option that a format honours in writing, and refuses
// a schema that it cannot hold. The schema leaves out partition columns.
type NewEncoding func(Source, types.Schema) (Encoding, error)

// Encoding writes one kind of file.
type Encoding struct {
	Ending string // of a file's name, such as .snappy.parquet
	// New starts a file, and may be called from many goroutines. Each call of out.Write is costly, so write large blocks.
	New func(ctx context.Context, out io.Writer) Encoder
}

// Encoder writes one file. If the write fails, it is dropped without Close.
type Encoder interface {
	// Write adds the batch's live rows. Its columns are flat.
	Write(*vector.Batch) error
	// Buffered returns the bytes of memory that Flush would free.
	Buffered() int64
	Flush() error
	// Close ends the file, which may have no rows.
	Close() error
}

// NoSchema is the error of [Format.Infer] when there is nothing to infer from.
func NoSchema() error {
	return types.Errorf("UNABLE_TO_INFER_SCHEMA",
		"there is no file with data to take a schema from; give the schema yourself")
}

// CheckTypes refuses the first column of a user's schema that holds a type for which supported is false.
func CheckTypes(formatName string, schema types.Schema, supported func(types.DataType) bool) error {
	for _, f := range schema {
		for t := range f.Type.Walk() {
			if !supported(t) {
				return types.Errorf("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
					"%s files cannot hold the column `%s` of type %s", formatName, f.Name, f.Type.SQL())
			}
		}
	}
	return nil
}
