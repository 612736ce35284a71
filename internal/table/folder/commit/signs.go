package commit

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

// ErrOvertaken means that a record went away between its listing and its reading.
var ErrOvertaken = errors.New("a commit has ended meanwhile")

// isSign reports whether a name in a remote folder shows which commit the folder is at.
func isSign(name string) bool {
	return name == Marker || name == recordName || strings.HasPrefix(name, planPrefix) || strings.HasPrefix(name, donePrefix)
}

// Saw tells the filter what a remote folder holds, so that it need not ask. The entries must include all that start with _.
func (f *Filter) Saw(folder storage.Path, entries []storage.Info) {
	if !folder.IsRemote() {
		return
	}
	var signs []storage.Info
	for _, entry := range entries {
		if isSign(entry.Name) {
			signs = append(signs, entry)
		}
	}
	set(&f.signs, folder, signs)
}

// Want has Fetch read the records that bear on a remote folder's files, which were found below root.
func (f *Filter) Want(folder, root storage.Path) {
	for ; !f.wanted[folder]; folder = folder.Parent() {
		set(&f.wanted, folder, !isAbove(folder, root))
		if isOutermost(folder, root) {
			return
		}
	}
}

// Fetch reads the records that are wanted, with no request for one that a listing has shown to be absent.
// It returns the markers and the records by their full names. These are the same twice only if no commit came between.
func (f *Filter) Fetch(ctx context.Context) (signs []storage.Info, err error) {
	if err := f.listUnseen(ctx); err != nil {
		return nil, err
	}
	folders := slices.DeleteFunc(slices.Collect(maps.Keys(f.signs)), func(at storage.Path) bool { return f.signs[at] == nil })
	for _, folder := range folders {
		for _, sign := range f.signs[folder] {
			sign.Name = folder.Join(sign.Name).String()
			signs = append(signs, sign)
		}
	}
	slices.SortFunc(signs, func(a, b storage.Info) int { return strings.Compare(a.Name, b.Name) })
	var mu sync.Mutex
	return signs, parallel.Overlap(ctx, len(folders), func(ctx context.Context, i int) error {
		records, err := recordsAmong(ctx, folders[i], f.signs[folders[i]])
		mu.Lock()
		defer mu.Unlock()
		for _, r := range records {
			f.apply(folders[i], r)
		}
		return err
	})
}

func (f *Filter) listUnseen(ctx context.Context) error {
	unseen := slices.DeleteFunc(slices.Collect(maps.Keys(f.wanted)), func(folder storage.Path) bool {
		_, isSeen := f.signs[folder]
		return isSeen
	})
	entries := make([][]storage.Info, len(unseen))
	err := parallel.Overlap(ctx, len(unseen), func(ctx context.Context, i int) (err error) {
		entries[i], err = listPrefix(ctx, unseen[i], "_")
		if errors.Is(err, fs.ErrPermission) && !f.wanted[unseen[i]] { // It lies above the prefix that is allowed.
			return nil
		}
		return storage.UnlessMissing(err)
	})
	for i, folder := range unseen {
		f.Saw(folder, entries[i])
	}
	return err
}

// recordsAmong returns the records that are in force in a remote folder which has some entries.
func recordsAmong(ctx context.Context, folder storage.Path, entries []storage.Info) (records []*record, err error) {
	for _, entry := range entries {
		var r *record
		switch {
		case entry.Name == recordName: // The folder was copied from a disk in the middle of a commit.
			r, err = readRecord(ctx, folder)
		case strings.HasPrefix(entry.Name, planPrefix):
			var p *plan
			if p, err = readPlan(ctx, folder, entry); p != nil {
				r = p.inForce(has(entries, p.doneName()))
			}
		default:
			continue
		}
		if err != nil {
			return nil, err
		}
		if r == nil {
			return nil, ErrOvertaken
		}
		records = append(records, r)
	}
	return records, nil
}

// listPrefix returns the entries of a remote folder that start with a prefix.
func listPrefix(ctx context.Context, folder storage.Path, prefix string) (entries []storage.Info, err error) {
	listed := folder.List(ctx)
	if flat, ok := folder.Storage.(storage.Flat); ok {
		listed = flat.ListPrefix(ctx, folder.Name, prefix)
	}
	for entry, err := range listed {
		if err != nil {
			return nil, err
		}
		if strings.HasPrefix(entry.Name, prefix) {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}

func has(entries []storage.Info, name string) bool {
	return slices.ContainsFunc(entries, func(entry storage.Info) bool { return entry.Name == name })
}
