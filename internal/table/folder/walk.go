package folder

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/types"
)

// walker is one walk over a table's paths.
type walker struct {
	*finder
	listing
	folders []visited
	scout   *scout
	ahead   listedAhead
	records commit.Filter
	isTop   map[storage.Path]bool // has each of listing.tops
	isNoted map[storage.Path]bool // by noteSearched
	// logs has that of each of the finder's streams, or nil where there is none.
	logs map[storage.Path]*streamLog
	held int64 // about the bytes that the files take
}

// visited is a folder below one of the table's paths.
type visited struct {
	path, root storage.Path
	entries    int
}

// walk lists the files once, whatever commits are under way.
func (f *finder) walk(ctx context.Context) (*listing, error) {
	w := &walker{
		finder: f, scout: newScout(f), ahead: listedAhead{},
		isTop: map[storage.Path]bool{}, isNoted: map[storage.Path]bool{},
	}
	if err := w.readKnownLogs(ctx); err != nil {
		return nil, err
	}
	matches, err := w.scout.matchPaths(ctx)
	if err != nil {
		return nil, err
	}
	for i, pattern := range f.paths {
		for _, m := range matches[i] {
			if err := w.start(ctx, m, pattern); err != nil {
				return nil, err
			}
		}
	}
	if err := w.applyRecords(ctx); err != nil {
		return nil, err
	}
	return new(w.listing), nil // A copy lets the rest of the walker go.
}

// outermost leaves out the matches that lie in another, as those of ** can, so that no file is read twice.
func outermost(matches []entry, deep bool) []entry {
	if !deep {
		return matches
	}
	folders := map[storage.Path]bool{}
	return slices.DeleteFunc(matches, func(m entry) bool { // By name, a folder comes before what it holds.
		for at := m.path; len(folders) > 0 && !at.IsTop(); at = at.Parent() {
			if folders[at] {
				return true
			}
		}
		if m.Kind == storage.Folder {
			folders[m.path] = true
		}
		return false
	})
}

// start walks from one of the table's paths, or from what a glob matched.
func (w *walker) start(ctx context.Context, m entry, pattern storage.Path) error {
	root, globbed := m.path, m.path != pattern
	if m.Kind != storage.Folder {
		root = root.Parent()
	}
	if top, matters := topOf(m, pattern); matters {
		if err := w.addTop(ctx, top); err != nil {
			return err
		}
	}
	if globbed && m.path.IsRemote() {
		w.noteSearched(m.path.Parent())
	}
	if fixed := fixedFolder(pattern); w.everything && globbed && fixed.Contains(root) {
		root = fixed // The folders that a wildcard matches may be partitions.
	}
	if w.base != nil {
		if !w.base.Contains(root) {
			return types.Errorf("INVALID_OPTIONS", "%s does not lie in the option basePath, %s", m.path, w.base)
		}
		root = *w.base
	}
	return w.visit(ctx, m, found{root: root, depth: -1}, nil)
}

// noteSearched spares the requests for the records at and above a folder, as far as a glob has listed those in full.
func (w *walker) noteSearched(folder storage.Path) {
	for ; !w.isNoted[folder]; folder = folder.Parent() {
		w.isNoted[folder] = true
		if found, ok := w.scout.listed(folder); ok && found.err == nil {
			w.records.Saw(folder, found.entries)
		}
		if folder == commit.Top(folder) {
			return
		}
	}
}

// topOf returns the folder whose commits and log bear on a match. Whoever names one file means just that file.
func topOf(m entry, pattern storage.Path) (_ storage.Path, matters bool) {
	if m.Kind == storage.Folder {
		return commit.Top(m.path), true
	}
	return commit.Top(m.path.Parent()), m.path != pattern
}

// addTop notes a folder whose commits matter, and refuses one that has a log of its own.
func (w *walker) addTop(ctx context.Context, top storage.Path) error {
	if w.isTop[top] {
		return nil
	}
	owner, err := w.scout.findLogOwner(ctx, top)
	if err != nil {
		return format.Failed(top.String(), err)
	}
	w.isTop[top] = true
	w.tops = append(w.tops, top)
	return owner.refuse("read as plain files")
}

// visit adds a file, or the visible files in a folder. A stream's log, if set, says which of them count.
func (w *walker) visit(ctx context.Context, e entry, at found, log *streamLog) error {
	switch e.Kind {
	case storage.Folder:
		return w.visitFolder(ctx, e.path, at, log)
	case storage.File:
		if log == nil && streamedBatch(e.Name) >= 0 && !slices.Contains(w.paths, e.path) {
			log = w.logAbove(e.path)
		}
		if (log == nil || log.claim(e.path)) && w.admits(e.Name) {
			at.File, at.isLogged = format.NewFile(e.path, e.Info), log != nil
			return w.add(at)
		}
		return nil
	default:
		return format.Failed(e.path.String(), errors.New("it is a pipe or a device, not a file"))
	}
}

// add lists a file, unless the list would outgrow its share of memory.
func (w *walker) add(file found) error {
	w.held += int64(unsafe.Sizeof(file)) + int64(len(file.Path)+len(file.Name)+len(file.Identity))
	if w.held > w.most {
		return w.tooManyFiles(int64(len(w.files)))
	}
	w.files = append(w.files, file)
	return nil
}

func (w *walker) visitFolder(ctx context.Context, folder storage.Path, at found, log *streamLog) error {
	entries, err := w.entries(ctx, folder)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		w.disturbed = true
		return nil
	case err != nil:
		return format.Failed(folder.String(), err)
	case folder != at.root:
		w.folders = append(w.folders, visited{folder, at.root, len(entries)})
	}
	w.records.Saw(folder, entries)
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry storage.Info) bool { return entry.Name == name })
	}
	if log == nil && has(streamLogName) {
		return w.visitStream(ctx, folder, at)
	}
	if at.owner == nil {
		if at.owner, err = logOwnerAt(ctx, folder, has); err != nil {
			return format.Failed(folder.String(), err)
		}
	}
	at.depth++
	if !folder.IsRemote() {
		w.ahead.listBelow(ctx, folder, entries)
	}
	for _, info := range entries {
		if hidden(info.Name) {
			continue
		}
		child, there, err := follow(ctx, entry{folder.Join(info.Name), info})
		if err != nil {
			return err
		}
		if !there {
			w.disturbed = true
		} else if err := w.visit(ctx, child, at, log); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) entries(ctx context.Context, folder storage.Path) ([]storage.Info, error) {
	if !folder.IsRemote() {
		return w.ahead.entries(ctx, folder)
	}
	found := w.scout.listOnce(ctx, folder)
	return found.entries, found.err
}

// visitStream walks a folder that a stream writes. Its log is read first, since it names only whole files.
func (w *walker) visitStream(ctx context.Context, folder storage.Path, at found) error {
	log, err := w.readStreamLog(ctx, folder)
	if err != nil {
		return format.Failed(folder.String(), err)
	}
	w.scout.forget(folder)
	if err := w.scout.listTrees(ctx, []storage.Path{folder}); err != nil {
		return err
	}
	if err := w.visitFolder(ctx, folder, at, log); err != nil {
		return err
	}
	return format.Failed(folder.String(), log.checkAllClaimed())
}

// logAbove returns the log for a stream's file that a glob or a partition's folder has led to. A log must be read
// before the files are listed, so the first such file only tells the next walk to do that.
func (w *walker) logAbove(file storage.Path) *streamLog {
	top := commit.Top(file.Parent())
	log, isKnown := w.logs[top]
	if !isKnown {
		w.streams.Store(top, true)
		w.disturbed = true
	}
	return log
}

func (w *walker) readKnownLogs(ctx context.Context) error {
	w.logs = map[storage.Path]*streamLog{}
	for key := range w.streams.Range {
		top := key.(storage.Path)
		hasLog, err := top.Join(streamLogName).Exists(ctx)
		if w.logs[top] = nil; hasLog && err == nil {
			w.logs[top], err = w.readStreamLog(ctx, top)
		}
		if err != nil && !errors.Is(err, fs.ErrPermission) { // It may lie outside what is allowed.
			return format.Failed(top.String(), err)
		}
	}
	return nil
}

// entry is a path, and what was found there.
type entry struct {
	path storage.Path
	storage.Info
}

// follow describes what a link leads to. One that has been deleted is not there, and a broken one is an error.
func follow(ctx context.Context, e entry) (_ entry, there bool, err error) {
	if e.Kind != storage.Link {
		return e, true, nil
	}
	if e.Info, err = e.path.Stat(ctx); err == nil {
		return e, true, nil
	}
	if _, missing := e.path.Lstat(ctx); errors.Is(missing, fs.ErrNotExist) {
		return e, false, nil
	}
	return e, false, format.Failed(e.path.String(), err)
}
