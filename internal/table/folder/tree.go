package folder

import (
	"context"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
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

// listFlat makes one listing of all the objects below a folder, and sorts them into the visible folders. It gives up,
// and returns nil, once most of them lie in hidden ones, such as a table's log or another job's unfinished work.
func (s *scout) listFlat(ctx context.Context, flat storage.Flat, top storage.Path) map[storage.Path]folderEntries {
	const halfAPage = 500
	objects := objectTree{".": nil}
	surplus := 0 // of hidden objects over visible ones
	for object, err := range flat.ListTree(ctx, top.Name, "") {
		if outer, ok := hiddenFolderOf(object.Name); ok {
			object = storage.Info{Name: outer, Kind: storage.Folder}
			surplus++
		} else {
			surplus--
		}
		if err == nil {
			err = objects.add(object, s.charge)
		}
		if err != nil {
			return map[storage.Path]folderEntries{top: {err: err}}
		}
		if surplus > halfAPage {
			for _, entries := range objects {
				s.release(entries)
			}
			return nil
		}
	}
	return objects.visibleFolders(top)
}

// objectTree has the entries of folders, by their paths within the one that was listed.
type objectTree map[string][]storage.Info

// add enters an object that is named by its path, and the folders on the way to it.
func (t objectTree) add(object storage.Info, charge func(storage.Info) error) error {
	if object.Kind == storage.Folder {
		if _, ok := t[object.Name]; ok {
			return nil
		}
		t[object.Name] = nil
	}
	parent := path.Dir(object.Name)
	if err := t.add(storage.Info{Name: parent, Kind: storage.Folder}, charge); err != nil {
		return err
	}
	object.Name = strings.Clone(path.Base(object.Name)) // The whole path can go.
	t[parent] = append(t[parent], object)
	return charge(object)
}

func (t objectTree) visibleFolders(top storage.Path) map[storage.Path]folderEntries {
	folders := make(map[storage.Path]folderEntries, len(t))
	for name, entries := range t {
		if name == "." || !hidden(path.Base(name)) {
			slices.SortFunc(entries, byName)
			folders[top.Join(name)] = folderEntries{entries: entries}
		}
	}
	return folders
}

// hiddenFolderOf returns the outermost hidden folder on the way to an object, if there is one.
func hiddenFolderOf(name string) (folder string, ok bool) {
	for end := 0; ; {
		part, _, isFolder := strings.Cut(name[end:], "/")
		if end += len(part) + 1; !isFolder {
			return "", false
		}
		if hidden(part) {
			return name[:end-1], true
		}
	}
}
