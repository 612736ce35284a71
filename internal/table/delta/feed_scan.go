package delta

import (
	"cmp"
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/fileset"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// changedFile is a file whose rows are changes: those that its deletion vector does not name.
type changedFile struct {
	*txlog.Add
	commit txlog.Commit
	// kind is the change type of every row, or "" for a file of the feed, whose rows have their own.
	kind string
	// among, if it is not nil, names the only rows that can have changed.
	among *txlog.DeletionVector
}

// changedFiles returns the changes of a commit. If it has files of the feed, those tell them all.
func (f *feed) changedFiles(ctx context.Context, commit txlog.Commit, actions []txlog.Action) ([]changedFile, error) {
	var recorded []changedFile
	var added, removed []*txlog.Add
	for _, a := range actions {
		switch {
		case a.CDC != nil:
			file := &txlog.Add{Path: a.CDC.Path, PartitionValues: a.CDC.PartitionValues, Size: a.CDC.Size}
			recorded = append(recorded, changedFile{Add: file, commit: commit})
		case a.Add != nil && a.Add.DataChange:
			added = append(added, a.Add)
		case a.Remove != nil && a.Remove.DataChange:
			r := a.Remove
			removed = append(removed, &txlog.Add{
				Path: r.Path, PartitionValues: r.PartitionValues, Size: r.Size, DeletionVector: r.DeletionVector,
			})
		}
	}
	if recorded != nil || isIdleMerge(txlog.InfoOf(actions)) {
		return recorded, nil
	}
	if err := f.complete(ctx, commit.Version, removed); err != nil {
		return nil, err
	}
	return slices.Concat(
		differing(removed, added, changedFile{commit: commit, kind: table.Deleted}),
		differing(added, removed, changedFile{commit: commit, kind: table.Inserted}),
	), nil
}

// isIdleMerge reports whether a commit is a MERGE that has changed no row. Spark may rewrite files for one.
func isIdleMerge(info txlog.CommitInfo) bool {
	if operation := txlog.Field[string](info, "operation"); operation == nil || *operation != "MERGE" {
		return false
	}
	metrics := info.Texts("operationMetrics")
	isZero := func(name string) bool { return metrics[name] != nil && *metrics[name] == "0" }
	return isZero("numTargetRowsInserted") && isZero("numTargetRowsUpdated") && isZero("numTargetRowsDeleted")
}

// complete gives removed files the partition values that a writer may leave out, from the version before.
func (f *feed) complete(ctx context.Context, version int64, removed []*txlog.Add) error {
	lacking := map[string]*txlog.Add{}
	for _, file := range removed {
		if len(file.PartitionValues) < len(f.table.definition.PartitionColumns) {
			lacking[txlog.PathKey(file.Path)] = file
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	before, err := f.table.log.At(ctx, version-1)
	if err != nil {
		return err
	}
	for _, add := range before.Files {
		if file := lacking[txlog.PathKey(add.Path)]; file != nil {
			file.PartitionValues = add.PartitionValues
			delete(lacking, txlog.PathKey(add.Path))
		}
	}
	for path := range lacking {
		return types.Errorf("DELTA_REMOVE_FILE_CDC_MISSING_EXTENDED_METADATA",
			"version %d of %s removes %s, of which the log says too little to read it", version, f.table.root, path)
	}
	return nil
}

// differing returns the rows that one side of a commit has and the other lacks, each file filled into a pattern.
// A file that is on both sides has changed only in the rows that the other side's deletion vector names.
func differing(side, other []*txlog.Add, pattern changedFile) (files []changedFile) {
	vectors := make(map[string]*txlog.DeletionVector, len(other))
	for _, file := range other {
		vectors[txlog.PathKey(file.Path)] = file.DeletionVector
	}
	for _, file := range side {
		if among, onBoth := vectors[txlog.PathKey(file.Path)]; !onBoth || among != nil {
			pattern.Add, pattern.among = file, among
			files = append(files, pattern)
		}
	}
	return files
}

// feedSnapshot scans the files of the feed and the data files apart, as only the first hold the change type.
type feedSnapshot struct {
	table              *Table
	files              []changedFile
	recorded, inferred *fileset.Set
}

func (f *feed) snapshotOf(files []changedFile) (table.Snapshot, error) {
	s := &feedSnapshot{table: f.table, files: files}
	kinds, versions, times := vector.New(types.StringType), vector.New(types.LongType), vector.New(types.TimestampType)
	var adds []*txlog.Add
	var recorded, inferred []int
	for n, file := range files {
		adds = append(adds, file.Add)
		kinds.AppendStr(file.kind)
		versions.SetInt(versions.Grow(1), file.commit.Version)
		times.SetInt(times.Grow(1), file.commit.Time.UnixMicro())
		if file.kind == "" {
			recorded = append(recorded, n)
		} else {
			inferred = append(inferred, n)
		}
	}
	spec, err := f.table.specOf(adds)
	if err != nil {
		return nil, err
	}
	partitions := spec.Constants
	spec.Schema, spec.Deletions = f.Schema(), s
	spec.Numbers, spec.Constants = inferred, slices.Concat(partitions, []*vector.Vector{kinds, versions, times})
	s.inferred = fileset.New(spec)

	spec.Numbers, spec.Constants = recorded, slices.Concat(partitions, []*vector.Vector{nil, versions, times})
	spec.Format = newFormat(f.table.source, f.table.definition, parquet.Stored{Name: changeType.Name})
	spec.Skipping = nil // They have no statistics.
	s.recorded = fileset.New(spec)
	return s, nil
}

func (s *feedSnapshot) Repeatable() bool { return true }

// ReadsParts implements [table.Nested].
func (s *feedSnapshot) ReadsParts(column int) bool { return s.inferred.ReadsParts(column) }

func (s *feedSnapshot) Stats(context.Context) (format.Stats, error) {
	stats := format.Stats{Columnar: true}
	for _, file := range s.files {
		rows, known := recordsOf(file.Add)
		if !known {
			rows = file.Size / usualRowBytes
		}
		stats.Rows += rows
	}
	return stats, nil
}

// Scan gives the changes in the order of their versions.
func (s *feedSnapshot) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	scan, err := s.recorded.Scan(ctx, request) // What it applies exactly, the other does too.
	if err != nil {
		return scan, err
	}
	rest, err := s.inferred.Scan(ctx, request)
	scan.Splits = append(scan.Splits, rest.Splits...)
	slices.SortStableFunc(scan.Splits, func(a, b table.Split) int {
		return cmp.Compare(a.(table.KnownSplit).Origin().File, b.(table.KnownSplit).Origin().File)
	})
	return scan, err
}

// HasDeleted implements [fileset.Deletions].
func (s *feedSnapshot) HasDeleted(n int) bool {
	return s.files[n].DeletionVector != nil || s.files[n].among != nil
}

// Deleted returns the rows of a file that are no changes.
func (s *feedSnapshot) Deleted(ctx context.Context, n int, rows int64) (*roaring64.Bitmap, error) {
	own, err := s.table.readVector(ctx, s.files[n].DeletionVector)
	if err != nil || s.files[n].among == nil {
		return own, err
	}
	unchanged, err := s.table.readVector(ctx, s.files[n].among)
	if err != nil {
		return nil, err
	}
	unchanged.Flip(0, uint64(rows))
	if own != nil {
		unchanged.Or(own)
	}
	return unchanged, nil
}
