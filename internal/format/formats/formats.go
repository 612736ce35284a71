// Package formats is the one place that lists the file formats. It is not
// offered to users and may change.
package formats

import (
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/arrow"
	"github.com/gosql-engine/gosql/internal/format/auto"
	"github.com/gosql-engine/gosql/internal/format/csv"
	"github.com/gosql-engine/gosql/internal/format/json"
	"github.com/gosql-engine/gosql/internal/format/mysqldump"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/format/text"
)

// Entry is what there is to know of a format.
type Entry struct {
	Read  format.NewFormat   // nil for auto, which has to see the files first
	Write format.NewEncoding // nil for a format that is only read
	// Extensions are those that the names of its files have, ahead of any for compression.
	Extensions []string
}

var byName = map[string]Entry{
	"arrow":     {arrow.New, arrow.NewEncoding, []string{".arrow", ".arrows", ".feather"}},
	"csv":       {csv.New, csv.NewEncoding, []string{".csv"}},
	"json":      {json.New, json.NewEncoding, []string{".json", ".jsonl", ".ndjson"}},
	"parquet":   {parquet.New, parquet.NewEncoding, []string{".parquet", ".parq"}},
	"text":      {text.New, text.NewEncoding, []string{".txt"}},
	"mysqldump": {Read: mysqldump.New},
	auto.Name:   {},
}

// Names returns the formats, in order.
func Names() []string { return slices.Sorted(maps.Keys(byName)) }

// Lookup finds a format by its name, in any letter case.
func Lookup(name string) (Entry, bool) {
	entry, ok := byName[strings.ToLower(name)]
	return entry, ok
}
