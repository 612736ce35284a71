package delta

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/fileset"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Snapshot is some files of one version of a table. They are numbered by their places in files.
type Snapshot struct {
	*fileset.Set
	table *Table
	state *txlog.State
	files []*txlog.Add

	mu    sync.Mutex
	stats *format.Stats
}

// snapshotOf returns some files of a state as the table's columns. It touches no storage.
// A raw snapshot is for edits: it has the rows that deletion vectors name too, and its splits are unbroken.
func (t *Table) snapshotOf(state *txlog.State, files []*txlog.Add, raw bool) (*Snapshot, error) {
	spec, err := t.specOf(files)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{table: t, state: state, files: files}
	if spec.Unbroken = raw; !raw {
		spec.Deletions, spec.Rows = deletions{s}, s.rowsOf
	}
	s.Set = fileset.New(spec)
	return s, nil
}

// specOf describes all the rows of some files.
func (t *Table) specOf(files []*txlog.Add) (spec fileset.Spec, err error) {
	spec = fileset.Spec{
		Format:    t.format,
		Schema:    t.schema,
		Constants: make([]*vector.Vector, len(t.schema)),
		Numbers:   fileset.All(len(files)),
		File:      func(ctx context.Context, n int) (format.File, error) { return t.locate(ctx, files[n]) },
		Explain:   explainMissing,
		Skipping: func(ranges []format.Range) func(int) bool {
			skipper := t.newSkipper(ranges)
			return func(n int) bool { return skipper.excludes(files[n].Stats) }
		},
	}
	for _, column := range t.definition.Partitions() {
		if spec.Constants[column], err = t.partitionColumn(column, files); err != nil {
			return spec, err
		}
	}
	return spec, nil
}

func (t *Table) locate(ctx context.Context, add *txlog.Add) (format.File, error) {
	path, err := t.log.Locate(add.Path)
	if err != nil {
		return format.File{}, err
	}
	file := format.NewFile(path, storage.Info{Name: path.Base(), Size: add.Size, Modified: time.UnixMilli(add.ModificationTime)})
	file.WrittenOnce = true
	if add.Size <= 0 { // Its writer has left it out.
		var found storage.Info
		found, err = path.Stat(ctx)
		file.Size = found.Size
	}
	return file, explainMissing(format.Failed(file.Path, err))
}

// explainMissing says why a file that the log names may not be there.
func explainMissing(err error) error {
	failure, ok := errors.AsType[*types.Error](err)
	if !ok || !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return types.Errorf("FAILED_READ_FILE.FILE_NOT_EXIST",
		"%s; the Delta log names it, so VACUUM has removed the files of this version, or it was deleted by other means",
		failure.Message)
}

// partitionColumn returns the value that each file has in a column. As in Spark, a timestamp that names no zone is
// in the session's.
func (t *Table) partitionColumn(column int, files []*txlog.Add) (*vector.Vector, error) {
	field, key := t.schema[column], t.definition.Fields[column].PhysicalName
	texts := vector.New(types.StringType)
	for _, add := range files {
		if text := partitionText(add.PartitionValues, key); text != "" {
			texts.AppendStr(text)
		} else {
			texts.AppendNull()
		}
	}
	values := vector.Make(field.Type, len(files))
	convert, err := cast.NewConverter(types.StringType, field.Type, cast.ANSI, t.source.Settings)
	if err == nil {
		err = convert(values, texts)
	}
	if err != nil {
		return nil, types.Errorf("INVALID_PARTITION_VALUE",
			"the log of %s has a value for `%s` that is no %s: %w", t.root, field.Name, field.Type.SQL(), err)
	}
	return values, nil
}

// partitionText returns "" for NULL. A key may be spelled as the list of partition columns has it, in another case.
func partitionText(values txlog.PartitionValues, key string) string {
	text, ok := values[key]
	if !ok {
		for other := range values {
			if strings.EqualFold(other, key) {
				text = values[other]
			}
		}
	}
	if text == nil {
		return ""
	}
	return *text
}

// mayMatch reports whether any file, even one of a later version, may have a row in all of some ranges.
func (s *Snapshot) mayMatch(add *txlog.Add, ranges []format.Range) bool {
	spec, err := s.table.specOf([]*txlog.Add{add})
	return err != nil || len(fileset.New(spec).Matching(ranges)) > 0
}

// deleted returns the positions that the deletion vector of a file names, or nil if it has none.
func (s *Snapshot) deleted(ctx context.Context, file int) (*roaring64.Bitmap, error) {
	return s.table.readVector(ctx, s.files[file].DeletionVector)
}

// deletions implements [fileset.Deletions].
type deletions struct{ *Snapshot }

func (d deletions) HasDeleted(file int) bool { return d.files[file].DeletionVector != nil }

func (d deletions) Deleted(ctx context.Context, file int, rows int64) (*roaring64.Bitmap, error) {
	deleted, err := d.deleted(ctx, file)
	if err == nil && !deleted.IsEmpty() && deleted.Maximum() >= uint64(rows) {
		err = fmt.Errorf("its deletion vector names row %d, and it has %d", deleted.Maximum(), rows)
		return nil, format.Failed(d.files[file].Path, err)
	}
	return deleted, err
}

// rowsOf returns how many of a file's rows are in the table, if the log says.
func (s *Snapshot) rowsOf(file int) (rows int64, known bool) {
	add := s.files[file]
	if rows, known = recordsOf(add); known && add.DeletionVector != nil {
		rows -= add.DeletionVector.Cardinality
	}
	return rows, known && rows >= 0
}

// Stats takes the row count from the log, and the rest from the footers of a few files.
func (s *Snapshot) Stats(ctx context.Context) (format.Stats, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stats != nil {
		return *s.stats, nil
	}
	sample := spread(len(s.files))
	stats, err := s.StatsOf(ctx, sample)
	if err != nil { // It may lie in a file that the query skips. If not, the scan meets it again.
		return format.Stats{Rows: s.estimateRows(nil, 0), Columnar: true}, ctx.Err()
	}
	sampled := stats.Rows
	stats.Rows = s.estimateRows(sample, sampled)
	scale := float64(stats.Rows) / float64(max(sampled, 1))
	for i := range s.table.schema {
		if c := &stats.Columns[i]; !isPartition(s.table.definition, i) {
			if 2*c.Distinct > sampled { // Values that seldom repeat in the sample seldom do in the table.
				c.Distinct = int64(math.Ceil(float64(c.Distinct) * scale))
			}
			c.Nulls = int64(float64(c.Nulls) * scale)
		}
	}
	s.stats = &stats
	return stats, nil
}

// spread returns the numbers of a few files that lie evenly among so many, from the first to the last.
func spread(files int) []int {
	const most = 32
	numbers := fileset.All(min(files, most))
	if files > most {
		for i := range numbers {
			numbers[i] = i * (files - 1) / (most - 1)
		}
	}
	return numbers
}

// usualRowBytes is a guess at what a row takes in a file.
const usualRowBytes = 50

// estimateRows takes a file whose rows the log does not count to be as dense as a sample that holds so many.
func (s *Snapshot) estimateRows(sample []int, sampled int64) (total int64) {
	rowsPerByte, sampleBytes := 1.0/usualRowBytes, int64(0)
	for _, n := range sample {
		sampleBytes += s.files[n].Size
	}
	if sampleBytes > 0 {
		rowsPerByte = float64(sampled) / float64(sampleBytes)
	}
	var uncountedBytes int64
	for n, add := range s.files {
		if rows, known := s.rowsOf(n); known {
			total += rows
		} else {
			uncountedBytes += add.Size
		}
	}
	return total + int64(math.Round(float64(uncountedBytes)*rowsPerByte))
}
