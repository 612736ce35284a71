package folder

import (
	"context"
	"iter"
	"maps"
	"slices"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

// This file is how a scout lists remote folders. A folder is never listed later than those below it, which the check
// for commits relies on.

// listTrees lists the remote ones among some folders, and the visible folders below them, a level at a time.
// One that has vanished is left for the walk to notice.
func (s *scout) listTrees(ctx context.Context, level []storage.Path) error {
	level = slices.DeleteFunc(slices.Clone(level), func(folder storage.Path) bool { return !folder.IsRemote() })
	for len(level) > 0 {
		below := make([][]storage.Path, len(level))
		if err := parallel.Overlap(ctx, len(level), func(ctx context.Context, i int) error {
			found := s.listOnce(ctx, level[i])
			below[i] = subfolders(level[i], found.entries)
			return format.Failed(level[i].String(), storage.UnlessMissing(found.err))
		}); err != nil {
			return err
		}
		level = slices.Concat(below...)
	}
	return nil
}

// listOnce lists a remote folder, unless that has been done. Where the storage can, it lists those below it too.
func (s *scout) listOnce(ctx context.Context, folder storage.Path) folderEntries {
	if found, ok := s.listed(folder); ok {
		return found
	}
	var tree map[storage.Path]folderEntries
	if flat, ok := folder.Storage.(storage.Flat); ok {
		tree = s.listFlat(ctx, flat, folder)
	}
	if tree == nil {
		tree = map[storage.Path]folderEntries{folder: s.collect(folder.List(ctx))}
	}
	return s.keep(folder, tree)
}

// listStartingWith lists the names in a folder that start with a prefix, and perhaps others.
func (s *scout) listStartingWith(ctx context.Context, folder storage.Path, prefix string) folderEntries {
	if !folder.IsRemote() {
		entries, err := folder.Entries(ctx)
		return folderEntries{entries, err}
	}
	if flat, ok := folder.Storage.(storage.Flat); ok && prefix != "" {
		return s.collect(flat.ListPrefix(ctx, folder.Name, prefix))
	}
	if found, ok := s.listed(folder); ok {
		return found
	}
	return s.keep(folder, map[storage.Path]folderEntries{folder: s.collect(folder.List(ctx))})
}

func (s *scout) listed(folder storage.Path) (found folderEntries, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, ok = s.folders[folder]
	return found, ok
}

// keep takes in the listings of a folder and of some below it, unless it has been listed meanwhile.
func (s *scout) keep(folder storage.Path, tree map[storage.Path]folderEntries) folderEntries {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.folders[folder]; !ok {
		maps.Copy(s.folders, tree)
	}
	return s.folders[folder]
}

// forget drops the listings of a folder and of those below it.
func (s *scout) forget(folder storage.Path) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.folders, func(at storage.Path, found folderEntries) bool {
		isGone := at.Storage == folder.Storage && folder.Contains(at)
		if isGone {
			s.release(found.entries)
		}
		return isGone
	})
}

// collect gathers a listing, unless it would outgrow its share of memory.
func (s *scout) collect(listing iter.Seq2[storage.Info, error]) (found folderEntries) {
	for entry, err := range listing {
		if err == nil {
			err = s.charge(entry)
		}
		if err != nil {
			return folderEntries{err: err}
		}
		found.entries = append(found.entries, entry)
	}
	slices.SortFunc(found.entries, byName)
	return found
}

func sizeOf(entry storage.Info) int64 {
	return int64(unsafe.Sizeof(entry)) + int64(len(entry.Name)+len(entry.Identity))
}

func (s *scout) charge(entry storage.Info) error {
	if count := s.count.Add(1); s.held.Add(sizeOf(entry)) > s.most {
		return s.tooManyFiles(count - 1)
	}
	return nil
}

func (s *scout) release(entries []storage.Info) {
	for _, entry := range entries {
		s.count.Add(-1)
		s.held.Add(-sizeOf(entry))
	}
}
