package folder

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/formats"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/types"
)

// sink is a folder that takes files in Spark's layout.
type sink struct {
	table.Sink
	path    storage.Path
	kind    string // the format's name
	entry   formats.Entry
	source  format.Source
	maxRows int64 // of a file; 0 or less for no limit
	// owned means that all in the folder is ours, and that options say how to treat it.
	owned   bool
	options commit.Options
}

// NewSink returns the sink for a target, whose format must be one of [formats.Names]. It touches no storage.
func NewSink(target table.Target, settings conf.Settings) (*table.Sink, error) {
	source, err := format.NewSource(target.Options, settings, nil)
	if err != nil {
		return nil, err
	}
	source.Options.Allow("path")
	path, err := rolling.Folder(target, settings)
	if err != nil {
		return nil, err
	}
	if err := path.CheckWritable(); err != nil {
		return nil, err
	}
	s := &sink{path: path, kind: strings.ToLower(target.Format), source: source}
	return s.open(target.PartitionBy)
}

// OwnedSink returns the sink of a table from [OpenOwned].
func (t *Table) OwnedSink(insert table.Insert, options commit.Options) (*table.Sink, error) {
	source, err := ownedSource(insert.Settings, insert.Options)
	if err != nil {
		return nil, err
	}
	s := &sink{path: t.finder.paths[0], kind: t.kind, source: source, owned: true, options: options}
	return s.open(t.partitionBy)
}

// open reads the options that every format has.
func (s *sink) open(partitionBy []string) (*table.Sink, error) {
	if s.entry, _ = formats.Lookup(s.kind); s.entry.Write == nil {
		return nil, types.Errorf("UNSUPPORTED_FEATURE",
			"the format %s is only read; write with another, such as parquet or csv", s.kind)
	}
	o, settings := s.source.Options, s.source.Settings
	o.Allow("basePath", "mergeSchema", "pathGlobFilter", "recursiveFileLookup") // A table's options serve its reads too.
	var isDynamic bool
	s.maxRows, isDynamic = rolling.ReadOptions(s.source)
	s.Sink = table.Sink{
		Location: s.path.String(), PartitionBy: partitionBy, Settings: settings, Dynamic: isDynamic, Begin: s.begin,
	}
	return &s.Sink, nil
}

// Sink implements [table.Writable]. The declared partition columns count unless the files have others.
func (t *Table) Sink(ctx context.Context, insert table.Insert) (*table.Sink, error) {
	switch isWhole, err := t.isWholeFolder(ctx); {
	case err != nil:
		return nil, err
	case !isWhole:
		return nil, types.Errorf("UNSUPPORTED_INSERT.MULTI_PATH",
			"rows can be written only to a table that is one whole folder, and %s is not", t.name)
	}
	keys, err := t.currentKeys(ctx)
	if err != nil {
		return nil, err
	}
	return t.sinkBy(keys, insert)
}

func (t *Table) isWholeFolder(ctx context.Context) (bool, error) {
	f, path := t.finder, t.finder.paths[0]
	info, err := path.Stat(ctx)
	if err != nil {
		return false, rolling.Failed(path, storage.UnlessMissing(err))
	}
	return info.Kind == storage.Folder && len(f.paths) == 1 && (f.base == nil || *f.base == path) && f.names == nil, nil
}

// sinkBy returns the table's sink, given the keys of the folders that its files lie in.
func (t *Table) sinkBy(keys []string, insert table.Insert) (*table.Sink, error) {
	target := table.Target{Format: t.kind, Path: t.finder.paths[0].String(), PartitionBy: insert.PartitionBy}
	target.Options = t.source.Options.All()
	delete(target.Options, "path")
	maps.Copy(target.Options, insert.Options)
	if keys != nil {
		target.PartitionBy = nil
	}
	for _, key := range keys {
		at := indexOf(t.schema, key, insert.Settings)
		if at < 0 {
			return nil, types.Errorf("CONFLICTING_PARTITION_COLUMN_NAMES",
				"the files of %s lie in folders by `%s`, which is not one of its columns", t.name, key)
		}
		target.PartitionBy = append(target.PartitionBy, t.schema[at].Name)
	}
	return NewSink(target, insert.Settings)
}

// currentKeys returns the keys of the folders that the table's files lie in now. It lists
// them all only if the first one disagrees with the last listing, so that a small write stays cheap.
func (t *Table) currentKeys(ctx context.Context) ([]string, error) {
	if t.finder.recursive {
		return nil, nil
	}
	keys, _, err := firstKeys(ctx, t.finder.paths[0])
	if err != nil || slices.Equal(keys, t.latest.Load().keys) {
		return keys, rolling.Failed(t.finder.paths[0], err)
	}
	var scope table.Scope
	defer scope.End()
	s, err := t.Snapshot(ctx, &scope)
	if err != nil {
		return nil, err
	}
	return s.(*Snapshot).keys, nil
}

// firstKeys returns the keys of the folders above some visible file, if there is any.
func firstKeys(ctx context.Context, folder storage.Path) (keys []string, hasFile bool, err error) {
	for entry, err := range folder.List(ctx) {
		key, _, isPartition := table.ParseFolder(entry.Name)
		switch {
		case err != nil:
			return nil, false, storage.UnlessMissing(err)
		case hidden(entry.Name):
		case entry.Kind != storage.Folder:
			return nil, true, nil
		case isPartition:
			if keys, hasFile, err = firstKeys(ctx, folder.Join(entry.Name)); hasFile || err != nil {
				return slices.Insert(keys, 0, key), hasFile, err
			}
		}
	}
	return nil, false, nil
}
