package commit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/storage"
)

// Change is what one commit does. Its names are slash-separated paths below the folder.
type Change struct {
	Add    []Addition
	Remove []string // files
	// A folder that loses its last file is deleted, and so are those in DropFolders
	// if they are empty, unless KeepFolders has them. Those are made if need be.
	DropFolders, KeepFolders []string
	// Check, if it is set, may refuse the change at the last moment, when other commits are fenced out too.
	Check func() error
}

// Addition gives a staged file a name that no file has had.
type Addition struct {
	File Staged
	Name string
}

var (
	// ErrCommitted marks a failure that came after a change had taken effect.
	ErrCommitted = errors.New("the change is committed")
	// ErrUnknown marks a commit whose answer was lost. The folder has all of the change or none.
	ErrUnknown = errors.New("it is not known whether the change is committed, so look before you run it again")

	errEarlierFailure = errors.New("an earlier change to the folder has failed")
)

func (f *locked) Commit(ctx context.Context, change Change) error {
	if f.failure != nil { // A new record would replace one that may still hide files.
		return f.failure
	}
	before, after, err := f.records(ctx, change)
	if err != nil {
		return err
	}
	defer fenceReaders(ctx, f.path).Release()
	if err := ctx.Err(); err != nil {
		return err
	}
	if change.Check != nil {
		if err := change.Check(); err != nil {
			return err
		}
	}
	if len(before.Hidden) <= 1 && len(before.Drop)+len(after.Hidden)+len(after.Drop) == 0 {
		return f.commitByRename(ctx, change.Add, before)
	}
	f.failure = errEarlierFailure
	if err := f.publish(ctx, change.Add, before, after); err != nil {
		_ = f.settleLeftover(context.WithoutCancel(ctx)) // Otherwise Release or the next write does it.
		return err
	}
	if err := f.settle(context.WithoutCancel(ctx), after); err != nil {
		return f.untidy(err)
	}
	f.failure = nil
	return nil
}

// untidy returns err as a failure that came after the commit, or nil if err is nil.
func (f place) untidy(err error) error {
	if err == nil || f.options.IsDraft {
		return err
	}
	return fmt.Errorf("%w, but the folder may not be tidy until the next write: %w", ErrCommitted, err)
}

// records returns the record under which the folder reads as it did before a change, and the one that commits it.
func (f place) records(ctx context.Context, change Change) (before, after *record, err error) {
	before = &record{Version: version}
	for _, a := range change.Add {
		before.Hidden = append(before.Hidden, a.Name)
	}
	after = &record{Version: version, Committed: true, Hidden: change.Remove, Drop: change.DropFolders}
	after.Keep = withAncestors(change.KeepFolders)
	for _, name := range slices.Concat(before.Hidden, after.names()) {
		if !utf8.ValidString(name) { // JSON would make it another name.
			return nil, nil, fmt.Errorf("the name %q is not UTF-8", name)
		}
	}
	if _, _, err := f.findFolders(ctx, after.emptied()); err != nil {
		return nil, nil, err
	}
	before.Keep, before.Drop, err = f.findFolders(ctx, slices.Concat(parents(before.Hidden), after.Keep))
	return before, after, err
}

// findFolders looks for some folders and those above them. It refuses a link, which could lead anywhere.
func (f place) findFolders(ctx context.Context, folders []string) (there, missing []string, err error) {
	if !f.path.HasFolders() {
		return nil, nil, nil
	}
	folders = withAncestors(folders)
	var found sync.Map
	err = storage.Each(ctx, f.path, folders, func(ctx context.Context, name string) error {
		info, err := f.path.Join(name).Lstat(ctx)
		if err != nil {
			return storage.UnlessMissing(err)
		}
		if info.Kind != storage.Folder {
			return fmt.Errorf("%s is a file or a link, where a partition's folder must be", name)
		}
		found.Store(name, true)
		return nil
	})
	for _, name := range folders {
		if _, ok := found.Load(name); ok {
			there = append(there, name)
		} else {
			missing = append(missing, name)
		}
	}
	return there, missing, err
}

// makeFolders makes some folders, each after its parent.
func (f place) makeFolders(ctx context.Context, folders []string) error {
	for _, level := range byDepth(folders) {
		if err := storage.Each(ctx, f.path, level, func(ctx context.Context, name string) error {
			return unlessTaken(f.path.Join(name).MakeFolder(ctx))
		}); err != nil {
			return err
		}
	}
	return nil
}

func unlessRefused(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return nil
	}
	return err
}

func unlessTaken(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// commitByRename needs no record, since one rename is all or nothing by itself.
func (f *locked) commitByRename(ctx context.Context, atMostOne []Addition, before *record) error {
	if err := f.moveIn(ctx, atMostOne, nil); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	return f.untidy(errors.Join(f.renewMarker(ctx), f.sync(ctx, before.Hidden)))
}

// publish takes a change up to the step that makes it count.
func (f *locked) publish(ctx context.Context, additions []Addition, before, after *record) error {
	if err := f.withdrawMarkers(ctx, after.Hidden); err != nil {
		return err
	}
	if added := slices.Concat(before.Hidden, before.Drop); len(added) > 0 {
		if err := f.putRecord(ctx, before); err != nil {
			return err
		}
		if err := f.path.SyncFolder(ctx); err != nil {
			return err
		}
		if err := f.moveIn(ctx, additions, before.Drop); err != nil {
			return err
		}
		if err := errors.Join(f.sync(ctx, added), ctx.Err()); err != nil {
			return err
		}
	}
	return f.putRecord(ctx, after)
}

// moveIn makes new folders, each after its parent, and gives staged files their names.
func (f *locked) moveIn(ctx context.Context, additions []Addition, folders []string) error {
	if err := f.makeFolders(ctx, folders); err != nil {
		return err
	}
	for _, a := range additions {
		if err := a.File.path.Rename(ctx, f.path.Join(a.Name)); err != nil {
			return err
		}
	}
	return nil
}

func (f *locked) putRecord(ctx context.Context, r *record) error {
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return f.put(ctx, recordName, data)
}

// put gives a name in the folder new content, in one step.
func (f *locked) put(ctx context.Context, name string, data []byte) error {
	draft, err := f.nextStaged(ctx)
	if err != nil {
		return err
	}
	if err := draft.WriteAll(ctx, data, storage.Usual); err != nil {
		return err
	}
	return draft.Rename(ctx, f.path.Join(name))
}

// sync makes the presence or absence of some files or folders outlast a power cut.
func (f *locked) sync(ctx context.Context, files []string) error {
	for _, name := range append(withAncestors(parents(files)), ".") {
		if err := f.path.Join(name).SyncFolder(ctx); storage.UnlessMissing(err) != nil {
			return err
		}
	}
	return nil
}

func parents(files []string) []string {
	folders := make([]string, len(files))
	for i, name := range files {
		folders[i] = path.Dir(name)
	}
	return folders
}

// withAncestors returns some folders and those above them, each once and after its parent. It leaves out ".".
func withAncestors(folders []string) []string {
	all := map[string]bool{}
	for _, name := range folders {
		for name = path.Clean(name); name != "." && !all[name]; name = path.Dir(name) {
			all[name] = true
		}
	}
	return slices.Sorted(maps.Keys(all))
}

// byDepth groups some folders by how deep they lie, the outermost first.
func byDepth(folders []string) (levels [][]string) {
	for _, name := range folders {
		depth := strings.Count(name, "/")
		for len(levels) <= depth {
			levels = append(levels, nil)
		}
		levels[depth] = append(levels[depth], name)
	}
	return levels
}
