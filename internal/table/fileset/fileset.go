// Package fileset scans a numbered list of files as a table's snapshot. A folder's listing and a table's log both
// come down to such a list, with some columns that have one value in each file. It is not offered to users and may change.
package fileset

import (
	"context"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Spec says what the files are, and how they are read. Its functions are called from many goroutines.
type Spec struct {
	Format format.Format
	Schema types.Schema
	// Constants has a value for each file at the places of the columns that do not lie in the files.
	// It may be shorter than the schema.
	Constants []*vector.Vector

	// Numbers lists the files that are read, in ascending order.
	Numbers []int
	// File returns the file with a number. It is asked only for those that may be needed.
	File func(ctx context.Context, number int) (format.File, error)
	// Unbroken keeps every scan from leaving out rows from within a split.
	Unbroken bool

	// Skipping, which may be nil, returns the test of whether a file is known to have no row in some ranges.
	Skipping func(ranges []format.Range) func(number int) bool
	// Rows, which may be nil, returns how many rows a file gives, if that is known without opening it.
	Rows func(number int) (rows int64, known bool)
	// Deletions may be nil. It needs a format that knows its row counts.
	Deletions Deletions
	// Explain, which may be nil, adds to a failure to read a file what the table knows of its cause.
	Explain func(err error) error
}

// Deletions names the rows that are in the files but not in the table.
type Deletions interface {
	// HasDeleted reports whether a file may have such rows. It reads nothing.
	HasDeleted(number int) bool
	// Deleted returns their positions in a file of so many rows. The result is not written.
	Deleted(ctx context.Context, number int, rows int64) (*roaring64.Bitmap, error)
}

// All returns the numbers of so many files.
func All(files int) []int {
	numbers := make([]int, files)
	for n := range numbers {
		numbers[n] = n
	}
	return numbers
}

// Set is the rows of some files, with _metadata as the column after the schema's. Where the format knows its row
// counts, the splits are [table.KnownSplit] and [table.PlacedSplit].
type Set struct {
	spec   Spec
	data   types.Schema // the columns that come from inside the files
	places []int        // for each column of the schema, its place in data or -1

	mu    sync.Mutex
	stats *format.Stats
}

// New returns the set that a spec describes. It touches no storage.
func New(spec Spec) *Set {
	s := &Set{spec: spec, places: make([]int, len(spec.Schema))}
	for i, f := range spec.Schema {
		s.places[i] = -1
		if !s.isConstant(i) {
			s.places[i] = len(s.data)
			s.data = append(s.data, f)
		}
	}
	return s
}

// Spec returns what the set was made of, from which a set of fewer files or more columns can be made.
func (s *Set) Spec() Spec { return s.spec }

// Only returns the set of those of the files that have one of some numbers, which ascend.
func (s *Set) Only(numbers []int) *Set {
	spec := s.spec
	spec.Numbers = numbers
	return New(spec)
}

// Data returns the columns that come from inside the files.
func (s *Set) Data() types.Schema { return s.data }

// Repeatable returns true: a file that has changed since it was listed fails the scan.
func (s *Set) Repeatable() bool { return true }

// ReadsParts implements [table.Nested].
func (s *Set) ReadsParts(column int) bool {
	return s.isInFiles(column) && format.ReadsParts(s.spec.Format)
}

// KnowsSplits implements [table.Informed].
func (s *Set) KnowsSplits() bool {
	_, counts := s.spec.Format.(format.RowIndexed)
	return counts
}

func (s *Set) isConstant(column int) bool {
	return column < len(s.spec.Constants) && s.spec.Constants[column] != nil
}

// isInFiles reports whether a column is neither constant nor _metadata.
func (s *Set) isInFiles(column int) bool { return column < len(s.places) && s.places[column] >= 0 }

// Stats asks the format about every file, once.
func (s *Set) Stats(ctx context.Context) (format.Stats, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stats == nil {
		stats, err := s.StatsOf(ctx, s.spec.Numbers)
		if err != nil {
			return stats, err
		}
		s.stats = &stats
	}
	return *s.stats, nil
}

// StatsOf describes the rows of some of the files, deleted ones too, and the constants of all.
// It has a place for _metadata, after the schema's columns.
func (s *Set) StatsOf(ctx context.Context, numbers []int) (_ format.Stats, err error) {
	files := make([]format.File, len(numbers))
	for i, n := range numbers {
		if files[i], err = s.spec.File(ctx, n); err != nil {
			return format.Stats{}, err
		}
	}
	data, err := s.spec.Format.Stats(ctx, s.data, files)
	if err != nil {
		return format.Stats{}, s.explain(err)
	}
	stats := format.Stats{Rows: data.Rows, Columnar: data.Columnar, Columns: make([]format.ColumnStats, len(s.places)+1)}
	for i, place := range s.places {
		if place < 0 {
			stats.Columns[i] = constantStats(s.spec.Constants[i], s.spec.Numbers)
		} else if data.Columns != nil {
			stats.Columns[i] = data.Columns[place]
		}
	}
	return stats, nil
}

// constantStats describes the values that a constant column has in some files.
func constantStats(values *vector.Vector, files []int) format.ColumnStats {
	files = slices.DeleteFunc(slices.Clone(files), values.IsNull)
	if len(files) == 0 {
		return format.ColumnStats{}
	}
	order := func(i, j int) int { return vector.Compare(values, i, values, j) }
	same := func(i, j int) bool { return order(i, j) == 0 }
	files = slices.CompactFunc(files, same) // Files of one value often lie side by side.
	slices.SortFunc(files, order)
	files = slices.CompactFunc(files, same)
	return format.ColumnStats{Min: values.Row(files[0]), Max: values.Row(files[len(files)-1]), Distinct: int64(len(files))}
}

// CanAggregate needs a format that knows its row counts, since a file may have no rows.
func (s *Set) CanAggregate(a table.Aggregate) bool {
	return s.KnowsSplits() && (a.Function == table.Count || s.isConstant(a.Column))
}

// Aggregate implements [table.Aggregator].
func (s *Set) Aggregate(ctx context.Context, a table.Aggregate, request format.Request) (*vector.Vector, error) {
	var total int64
	var filled, uncounted []int // Filled has the files that have rows.
	count := func(number int, rows int64) {
		if rows > 0 {
			total, filled = total+rows, append(filled, number)
		}
	}
	p := s.project(request)
	for _, n := range s.spec.Numbers {
		if rows, ok := p.countOf(n); ok {
			count(n, rows)
		} else {
			uncounted = append(uncounted, n)
		}
	}
	splits, err := p.cutAll(ctx, uncounted)
	if err != nil {
		return nil, err
	}
	for _, split := range splits {
		count(split.number, split.Rows())
	}
	if a.Function == table.Count {
		return vector.Of(types.LongType, total), nil
	}
	values := s.spec.Constants[a.Column]
	switch found := constantStats(values, filled); {
	case found.Min == nil:
		return vector.Null(values.Type), nil
	case a.Function == table.Min:
		return found.Min, nil
	default:
		return found.Max, nil
	}
}

func (s *Set) explain(err error) error {
	if err == nil || s.spec.Explain == nil {
		return err
	}
	return s.spec.Explain(err)
}
