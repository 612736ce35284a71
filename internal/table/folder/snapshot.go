package folder

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/auto"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Snapshot is a table at one listing of its files. Later statements reuse it until a file changes.
type Snapshot struct {
	partitions
	table   *Table
	listing *listing
	data    types.Schema // the columns that come from inside the files
	// Each column of the table has either a place in data, or a value for each file.
	places    []int
	constants []*vector.Vector

	mu    sync.Mutex
	stats *format.Stats
}

// newSnapshot returns the table's snapshot at a listing, and keeps it as the latest.
func (t *Table) newSnapshot(ctx context.Context, listed *listing, parts partitions) (*Snapshot, error) {
	s := &Snapshot{partitions: parts, table: t, listing: listed}
	s.places, s.constants = make([]int, len(t.schema)), make([]*vector.Vector, len(t.schema))
	for i, f := range t.schema {
		k := t.keyOf(parts, f.Name)
		if k < 0 {
			s.places[i] = len(s.data)
			s.data = append(s.data, f)
			continue
		}
		var err error
		if s.constants[i], err = parts.column(ctx, k, f, t.source.Settings); err != nil {
			return nil, err
		}
	}
	t.latest.Store(s)
	return s, nil
}

// Repeatable returns true: a file that has changed since it was listed fails the scan.
func (s *Snapshot) Repeatable() bool { return true }

// Fingerprint returns a text that differs between snapshots of different files.
func (s *Snapshot) Fingerprint() string {
	hash := sha256.New()
	for _, file := range s.files {
		_, _ = fmt.Fprintln(hash, file.Path, file.Size, file.Modified.UnixNano()) // A hash does not fail.
	}
	return string(hash.Sum(nil))
}

// Partitions implements [table.Partitioned] for a table from [OpenOwned].
func (s *Snapshot) Partitions() [][]string {
	var parts []table.Part
	add := func(folder storage.Path) {
		if _, values, _ := parseFolders(folder, s.table.finder.paths[0]); len(values) == len(s.table.partitionBy) {
			parts = append(parts, table.EmptyPartition(values))
		}
	}
	for _, file := range s.files {
		add(file.At.Parent())
	}
	for _, folder := range s.listing.emptyFolders {
		add(folder)
	}
	return table.Partitions(parts)
}

// Stats has a place for _metadata too, after the table's columns.
func (s *Snapshot) Stats(ctx context.Context) (format.Stats, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stats != nil {
		return *s.stats, nil
	}
	data, err := s.table.format.Stats(ctx, s.data, s.table.withData(s.files))
	if err != nil {
		return format.Stats{}, err
	}
	s.stats = &format.Stats{Rows: data.Rows, Columnar: data.Columnar, Columns: make([]format.ColumnStats, len(s.constants)+1)}
	for i, values := range s.constants {
		if values != nil {
			s.stats.Columns[i] = constantStats(values, vector.Sequence(values.Len))
		} else if data.Columns != nil {
			s.stats.Columns[i] = data.Columns[s.places[i]]
		}
	}
	return *s.stats, nil
}

// constantStats describes the values that a partition column has in some files.
func constantStats(values *vector.Vector, files []int32) format.ColumnStats {
	files = slices.DeleteFunc(slices.Clone(files), func(i int32) bool { return values.IsNull(int(i)) })
	if len(files) == 0 {
		return format.ColumnStats{}
	}
	order := func(i, j int32) int { return vector.Compare(values, int(i), values, int(j)) }
	slices.SortFunc(files, order)
	files = slices.CompactFunc(files, func(i, j int32) bool { return order(i, j) == 0 })
	least, most := int(files[0]), int(files[len(files)-1])
	return format.ColumnStats{Min: values.Row(least), Max: values.Row(most), Distinct: int64(len(files))}
}

// isConstant reports whether a column's values come from the names of folders.
func (s *Snapshot) isConstant(column int) bool {
	return column < len(s.constants) && s.constants[column] != nil
}

// isInFiles reports whether a column is neither constant nor _metadata.
func (s *Snapshot) isInFiles(column int) bool {
	return column < len(s.constants) && s.constants[column] == nil
}

// Scan applies ranges on partition columns exactly, and passes the others on to the format.
// It stops at a limit if the format knows its row counts.
func (s *Snapshot) Scan(ctx context.Context, request table.Request) (scan table.Scan, err error) {
	shared := &projection{Snapshot: s, columns: request.Columns, inner: make([]int, len(request.Columns))}
	inner := request.Request
	inner.Columns, inner.Parts, inner.Ranges = nil, nil, nil
	inner.Unbroken = slices.Contains(request.Columns, len(s.constants)) // _metadata has the index of each row.
	for i, column := range request.Columns {
		shared.inner[i] = -1
		if s.isInFiles(column) {
			shared.inner[i] = len(inner.Columns)
			inner.Columns = append(inner.Columns, s.places[column])
			if request.Parts != nil {
				inner.Parts = append(inner.Parts, request.Parts[i])
			}
		}
	}
	var byFolder []format.Range
	scan.Ranges = make([]table.Support, len(request.Ranges))
	for i, r := range request.Ranges {
		switch {
		case s.isConstant(r.Column):
			scan.Ranges[i] = table.Exact
			byFolder = append(byFolder, r)
		case s.isInFiles(r.Column):
			scan.Ranges[i] = table.Inexact
			r.Column = s.places[r.Column]
			inner.Ranges = append(inner.Ranges, r)
		}
	}
	var rows int64
	for n := range s.files {
		if slices.ContainsFunc(byFolder, func(r format.Range) bool { return outside(s.constants[r.Column], n, r) }) {
			continue
		}
		pieces, err := s.cut(ctx, n, inner)
		if err != nil {
			return scan, err
		}
		for _, piece := range pieces {
			scan.Splits = append(scan.Splits, &split{projection: shared, piece: piece, file: n, origin: piece.FirstRow})
			rows += piece.Rows
			if request.Limit > 0 && rows >= request.Limit {
				return scan, nil
			}
		}
	}
	if request.Limit == 0 && len(scan.Splits) < 2*request.Workers {
		scan.Splits = divide(scan.Splits, request.Workers)
	}
	return scan, nil
}

// divide cuts each split that has more than one worker's share of the rows, as far as their format can.
func divide(splits []table.Split, workers int) (pieces []table.Split) {
	var rows int64
	for _, s := range splits {
		rows += s.(*split).Rows()
	}
	for _, s := range splits {
		whole := s.(*split)
		if whole.piece.Divide == nil {
			pieces = append(pieces, whole)
			continue
		}
		share := math.Ceil(float64(workers) * float64(whole.Rows()) / float64(rows))
		for _, piece := range whole.piece.Divide(int(share)) {
			part := *whole
			part.piece = piece
			pieces = append(pieces, &part)
		}
	}
	return pieces
}

// ReadsParts implements [table.Nested].
func (s *Snapshot) ReadsParts(column int) bool {
	return s.isInFiles(column) && format.ReadsParts(s.table.format)
}

// KnowsSplits implements [table.Informed].
func (s *Snapshot) KnowsSplits() bool {
	_, counts := s.table.format.(format.RowIndexed)
	return counts
}

// cut returns the splits of one file.
func (s *Snapshot) cut(ctx context.Context, file int, request format.Request) ([]format.Split, error) {
	if err := ctx.Err(); err != nil || s.table.passesOver(s.files[file]) {
		return nil, err
	}
	pieces, err := s.table.format.Splits(ctx, s.data, s.files[file], request)
	if refusal, ok := errors.AsType[*types.Error](err); ok {
		// The first is about the query, not the file, and the second names its own file.
		if strings.HasPrefix(refusal.Class, "UNSUPPORTED_FEATURE.") || refusal.Class == auto.Ambiguous {
			return nil, err
		}
	}
	return pieces, format.Failed(s.files[file].Path, err)
}

func outside(values *vector.Vector, i int, r format.Range) bool {
	return values.IsNull(i) ||
		r.Min != nil && vector.Compare(values, i, r.Min, 0) < 0 ||
		r.Max != nil && vector.Compare(values, i, r.Max, 0) > 0
}

// CanAggregate needs a format that knows its row counts, since a file may have no rows.
func (s *Snapshot) CanAggregate(a table.Aggregate) bool {
	return s.KnowsSplits() && (a.Function == table.Count || s.isConstant(a.Column))
}

// Aggregate implements [table.Aggregator].
func (s *Snapshot) Aggregate(ctx context.Context, a table.Aggregate, request format.Request) (*vector.Vector, error) {
	var rows int64
	var filled []int32 // the files that have rows
	for n := range s.files {
		pieces, err := s.cut(ctx, n, request)
		if err != nil {
			return nil, err
		}
		before := rows
		for _, piece := range pieces {
			rows += piece.Rows
		}
		if rows > before {
			filled = append(filled, int32(n))
		}
	}
	if a.Function == table.Count {
		return vector.Of(types.LongType, rows), nil
	}
	values := s.constants[a.Column]
	switch found := constantStats(values, filled); {
	case found.Min == nil:
		return vector.Null(values.Type), nil
	case a.Function == table.Min:
		return found.Min, nil
	default:
		return found.Max, nil
	}
}
