package folder

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
)

// listFlat makes one listing of all the objects below a folder, and sorts them into the visible folders.
// It gives up, and returns nil, if it turns out quicker to list each subfolder apart.
func (s *scout) listFlat(ctx context.Context, flat storage.Flat, top storage.Path) map[storage.Path]folderEntries {
	objects := objectTree{".": nil}
	var visible, concealed int
	for object, err := range flat.ListTree(ctx, top.Name, "") {
		if outer, ok := hiddenFolderOf(object.Name); ok {
			object = storage.Info{Name: outer, Kind: storage.Folder}
			concealed++
		} else {
			visible++
		}
		if err == nil {
			err = objects.add(object, s.charge)
		}
		if err != nil {
			return map[storage.Path]folderEntries{top: {err: err}}
		}
		if isQuickerApart(visible, concealed, len(objects["."])) {
			for _, entries := range objects {
				s.release(entries)
			}
			return nil
		}
	}
	return objects.visibleFolders(top)
}

// isQuickerApart judges a listing by the objects that it has given so far, and the entries of the top folder that
// they lie in. Its pages come one after another. That is a waste if they are full of a table's log or another job's
// unfinished work, and slow if a few subfolders have many pages, which could come at once.
func isQuickerApart(visible, concealed, entries int) bool {
	const page, largeFolder = 1000, 100
	return concealed-visible > page/2 || visible == 3*page && visible > entries*largeFolder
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
