package format

import (
	"log/slog"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Spec says which files to open as a table, and how.
type Spec struct {
	Format string   // such as parquet, in any letter case
	Paths  []string // files, folders or globs; the option "path" names one more
	// Options are Spark's, with keys in any letter case. One that the format
	// does not honour is an error.
	Options map[string]string
	Schema  types.Schema // nil to take it from the files
	Logger  *slog.Logger // warned when data is dropped or nulled; nil for silence
}

// SaveMode says what a write does when its folder exists.
type SaveMode uint8

// The save modes.
const (
	ErrorIfExists SaveMode = iota
	Append
	Overwrite
	Ignore
)

// Target says which folder to write rows to, and how.
type Target struct {
	Format  string
	Path    string            // if empty, the option "path"
	Options map[string]string // as in [Spec]
	Schema  types.Schema      // of the rows, partition columns included
	Mode    SaveMode
	// PartitionBy names the columns whose values become key=value folders.
	PartitionBy []string
	// Static has one row for each of the first columns of PartitionBy. The
	// rows must all have those values, and Overwrite replaces only their folder.
	Static []*vector.Vector
}

// Rows hands batches to yield, one at a time, until yield returns an error.
type Rows func(yield func(*vector.Batch) error) error
