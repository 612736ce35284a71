package folder

import (
	"context"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/auto"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/types"
)

// inventory is one search for the parts that a change may remove.
type inventory struct {
	*transaction
	depth  int             // the length of the prefixes
	wanted map[string]bool // by the key of each prefix, and of each start of one
	parts  []table.Part
	scout  *scout // has listed a remote folder ahead
}

// Parts lists only the folders that the prefixes select.
func (x *transaction) Parts(ctx context.Context, prefixes [][]string) ([]table.Part, error) {
	if len(prefixes) == 0 {
		return nil, nil
	}
	v := &inventory{transaction: x, depth: len(prefixes[0]), wanted: map[string]bool{}}
	for _, prefix := range prefixes {
		for k := range prefix {
			v.wanted[table.PartitionKey(prefix[:k+1])] = true
		}
	}
	v.scout = newScout(&finder{paths: []storage.Path{x.path}, most: mostListed(x.source.Settings)})
	if x.path.IsRemote() {
		if err := v.listAhead(ctx); err != nil {
			return nil, rolling.Failed(x.path, err)
		}
	}
	err := v.visit(ctx, x.path, nil)
	return v.parts, err
}

// listAhead lists the folders that the prefixes select, and those on the way to them, a level at a time.
func (v *inventory) listAhead(ctx context.Context) error {
	level, values := []storage.Path{v.path}, [][]string{nil}
	for range v.depth {
		found := make([]folderEntries, len(level))
		if err := parallel.Overlap(ctx, len(level), func(ctx context.Context, i int) error {
			found[i] = v.scout.listStartingWith(ctx, level[i], "")
			return storage.UnlessMissing(found[i].err)
		}); err != nil {
			return err
		}
		above, valuesAbove := level, values
		level, values = nil, nil
		for i, folder := range above {
			for _, info := range found[i].entries {
				key, value, isPartition := table.ParseFolder(info.Name)
				below := append(slices.Clip(valuesAbove[i]), value)
				if isPartition && info.Kind == storage.Folder && v.selects(key, below) {
					level, values = append(level, folder.Join(info.Name)), append(values, below)
				}
			}
		}
	}
	return v.scout.listTrees(ctx, level)
}

// entries lists a folder, unless that has been done.
func (v *inventory) entries(ctx context.Context, folder storage.Path) ([]storage.Info, error) {
	if found, ok := v.scout.listed(folder); ok {
		return found.entries, storage.UnlessMissing(found.err)
	}
	return folder.Entries(ctx)
}

func (v *inventory) visit(ctx context.Context, folder storage.Path, values []string) error {
	entries, err := v.entries(ctx, folder)
	if err != nil {
		return rolling.Failed(v.path, err)
	}
	isSelected := len(values) >= v.depth
	mayBeGone := isFlat(folder) && len(values) == v.depth // Some stores go on naming a folder that has been emptied.
	if len(entries) == 0 && isSelected && folder != v.path && !mayBeGone {
		v.parts = append(v.parts, &stored{entry{folder, storage.Info{Kind: storage.Folder}}, values})
	}
	for _, info := range entries {
		e := entry{folder.Join(info.Name), info}
		key, value, isPartition := table.ParseFolder(info.Name)
		below := append(slices.Clip(values), value)
		switch {
		case commit.IsOwn(info.Name) || info.Name == commit.Marker && folder == v.path:
		case !isSelected && (!isPartition || !v.selects(key, below)):
		case isPartition && info.Kind == storage.Folder:
			err = v.visit(ctx, e.path, below)
		case isSelected && v.mayReplace(info):
			v.parts = append(v.parts, &stored{e, values})
		default:
			err = v.refuseToReplace(e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// selects reports whether a prefix starts with some values, of which the last is that of the given key.
func (v *inventory) selects(key string, values []string) bool {
	return strings.EqualFold(key, v.keyNames[len(values)-1]) && v.wanted[table.PartitionKey(values)]
}

// markers are the starts of the names that Hadoop, Parquet and Databricks give to what only describes data files.
var markers = []string{commit.Marker, "_started_", "_committed_", "_metadata", "_common_metadata"}

// mayReplace reports whether a file is one that a write of this format could have left.
func (s *sink) mayReplace(info storage.Info) bool {
	if info.Kind == storage.Folder || info.Kind == storage.Device {
		return false
	}
	_, extension := auto.SplitName(info.Name)
	return s.owned || strings.HasPrefix(info.Name, "part-") || extension == ".crc" ||
		slices.ContainsFunc(markers, func(marker string) bool { return strings.HasPrefix(info.Name, marker) }) ||
		slices.Contains(s.entry.Extensions, extension) && !hidden(info.Name)
}

func (s *sink) refuseToReplace(e entry) error {
	return types.Errorf("UNSUPPORTED_OVERWRITE.PATH",
		"%s holds %s, which is not its %s data, so nothing was overwritten; move that away, or write to another folder",
		s.path, s.path.Relative(e.path), s.kind)
}
