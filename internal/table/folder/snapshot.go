package folder

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/fileset"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Snapshot is a table at one listing of its files. Later statements reuse it until a file changes.
type Snapshot struct {
	*fileset.Set // numbers the files as partitions does
	partitions
	table   *Table
	listing *listing
}

// newSnapshot returns the table's snapshot at a listing, and keeps it as the latest.
func (t *Table) newSnapshot(ctx context.Context, listed *listing, parts partitions) (_ *Snapshot, err error) {
	spec := fileset.Spec{
		Format:    t.format,
		Schema:    t.schema,
		Constants: make([]*vector.Vector, len(t.schema)),
		Numbers:   slices.DeleteFunc(fileset.All(len(parts.files)), func(n int) bool { return t.passesOver(parts.files[n]) }),
		File:      func(_ context.Context, n int) (format.File, error) { return parts.files[n], nil },
	}
	for i, f := range t.schema {
		if k := t.keyOf(parts, f.Name); k >= 0 {
			if spec.Constants[i], err = parts.column(ctx, k, f, t.source.Settings); err != nil {
				return nil, err
			}
		}
	}
	s := &Snapshot{Set: fileset.New(spec), partitions: parts, table: t, listing: listed}
	t.latest.Store(s)
	return s, nil
}

// MetadataColumn implements [table.Described].
func (t *Table) MetadataColumn() types.Field { return fileset.MetadataColumn(t.format) }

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
