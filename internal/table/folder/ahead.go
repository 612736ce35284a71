package folder

import (
	"context"
	"maps"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
)

// listedAhead has the entries of folders that free workers have listed before a walk comes to them.
type listedAhead map[storage.Path][]storage.Info

// entries lists a folder, unless that has been done. An earlier listing serves only once.
func (ahead listedAhead) entries(ctx context.Context, folder storage.Path) ([]storage.Info, error) {
	if entries, ok := ahead[folder]; ok {
		delete(ahead, folder)
		return entries, nil
	}
	return folder.Entries(ctx)
}

// listBelow lists in parallel what lies in a folder's subfolders, if they are many. What fails is left to the walk.
func (ahead listedAhead) listBelow(ctx context.Context, folder storage.Path, entries []storage.Info) {
	const many = 16
	folders := subfolders(folder, entries)
	folders = slices.DeleteFunc(folders, func(at storage.Path) bool { _, listed := ahead[at]; return listed })
	if len(folders) < many {
		return
	}
	trees, _ := format.Gather(ctx, len(folders), func(ctx context.Context, i int) (listedAhead, error) {
		tree := listedAhead{}
		tree.listTree(ctx, folders[i])
		return tree, nil
	})
	for _, tree := range trees {
		maps.Copy(ahead, tree)
	}
}

// listTree stops at a folder that a stream writes, whose log has to be read before its files are listed.
func (ahead listedAhead) listTree(ctx context.Context, folder storage.Path) {
	entries, err := folder.Entries(ctx)
	if err != nil || slices.ContainsFunc(entries, func(e storage.Info) bool { return e.Name == streamLogName }) {
		return
	}
	ahead[folder] = entries
	for _, inner := range subfolders(folder, entries) {
		ahead.listTree(ctx, inner)
	}
}

// subfolders returns the visible folders among a folder's entries. It follows no link.
func subfolders(folder storage.Path, entries []storage.Info) (folders []storage.Path) {
	for _, e := range entries {
		if e.Kind == storage.Folder && !hidden(e.Name) {
			folders = append(folders, folder.Join(e.Name))
		}
	}
	return folders
}
