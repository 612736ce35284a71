package table

import (
	"log/slog"

	"github.com/gosql-engine/gosql/types"
)

// Spec says what to open as a table, and how.
type Spec struct {
	Format string   // such as parquet, in any letter case
	Paths  []string // files, folders or globs; the option "path" names one more
	// Options are Spark's, with keys in any letter case. One that the format does not honour is an error.
	Options map[string]string
	Schema  types.Schema // nil to take it from the data
	Logger  *slog.Logger // warned when data is dropped or nulled; nil for silence
}

// SaveMode says what a write does when its sink exists.
type SaveMode uint8

// The save modes.
const (
	ErrorIfExists SaveMode = iota
	Append
	Overwrite
	Ignore
)

// Target says where to write rows that go to no table of the catalog, and how.
type Target struct {
	Format  string
	Path    string            // if empty, the option "path"
	Options map[string]string // as in [Spec]
	Mode    SaveMode
	// PartitionBy names the columns whose values become key=value folders.
	PartitionBy []string
}
