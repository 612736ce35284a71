package commit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/gosql-engine/gosql/internal/storage/local"
)

// Write is a change to a folder, which it holds until [Write.Close]. It is for one goroutine.
type Write struct {
	// Existed reports whether the folder was there before, and was not only the remains of a write that was killed.
	Existed bool

	disk   sandbox.Root
	folder string
	root   *os.Root // no name in a record can lead out of it
	lock   *os.File
	staged []string // the final name of each staged file
	// before is called ahead of each step, so that tests can fail or kill a write there.
	before func(step string) error
}

// Begin waits for other writes to the folder, and tidies up after one that did not finish.
func Begin(ctx context.Context, disk sandbox.Root, folder string) (*Write, error) {
	return begin(ctx, disk, folder, func(string) error { return nil })
}

func begin(ctx context.Context, disk sandbox.Root, folder string, before func(step string) error) (*Write, error) {
	_, missing := disk.Stat(folder)
	_, noLock := disk.Stat(folder + "/" + lockName)
	w := &Write{disk: disk, folder: folder, before: before}
	var err error
	if w.lock, err = lock(ctx, disk, folder); err != nil {
		return nil, err
	}
	if w.root, err = disk.OpenRoot(folder); err != nil {
		return nil, errors.Join(err, unlock(w.disk, w.lock))
	}
	var entries []fs.DirEntry
	if err = w.tidy(); err == nil {
		entries, err = disk.ReadDir(folder)
	}
	if err != nil {
		return nil, errors.Join(err, w.root.Close(), unlock(w.disk, w.lock))
	}
	w.Existed = len(entries) > 1 || missing == nil && noLock != nil
	return w, nil
}

func (w *Write) step(name string, do func() error) error {
	if err := w.before(name); err != nil {
		return err
	}
	return do()
}

func stagedName(i int) string { return stagingName + "/" + strconv.Itoa(i) }

// Create stages a new file, by its slash-separated path below the folder. No file may have that name yet.
func (w *Write) Create(name string) (io.Writer, error) {
	file := appender{w, stagedName(len(w.staged))}
	w.staged = append(w.staged, name)
	if err := w.root.MkdirAll(stagingName, 0o777); err != nil {
		return nil, err
	}
	_, err := file.Write(nil)
	return file, err
}

// appender keeps no file open between writes, so a job can write any number of them at once.
type appender struct {
	w    *Write
	name string
}

func (a appender) Write(p []byte) (n int, err error) {
	err = a.w.step("stage", func() error {
		return a.w.withFile(a.name, func(f *os.File) (err error) {
			n, err = f.Write(p)
			return err
		})
	})
	return n, err
}

func (w *Write) withFile(name string, use func(*os.File) error) error {
	f, err := w.root.OpenFile(name, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(use(f), f.Close())
}

// Commit adds the staged files, and deletes every file in the folders replaced,
// "." being the whole. If it fails, the data is as it was unless the error says otherwise.
func (w *Write) Commit(ctx context.Context, replaced []string) error {
	old, err := w.list(replaced)
	if err != nil {
		return err
	}
	for i := range w.staged {
		if err := w.step("sync", func() error { return w.withFile(stagedName(i), (*os.File).Sync) }); err != nil {
			return err
		}
	}
	for _, dir := range folders(w.staged) {
		if info, err := w.root.Lstat(dir); err == nil && !info.IsDir() {
			return fmt.Errorf("%s is a file or a link, where a partition's folder must be", dir)
		}
	}
	if err := w.putRecord(record{Hidden: w.staged}); err != nil {
		return err
	}
	if err := w.sync([]string{recordName}); err != nil {
		return err
	}
	for i, name := range w.staged {
		if err := w.step("make folder", func() error { return w.root.MkdirAll(path.Dir(name), 0o777) }); err != nil {
			return err
		}
		if err := w.step("move", func() error { return w.root.Rename(stagedName(i), name) }); err != nil {
			return err
		}
	}
	if err := errors.Join(w.sync(w.staged), ctx.Err()); err != nil {
		return err
	}
	if err := w.putRecord(record{Committed: true, Hidden: old}); err != nil {
		return err
	}
	if err := w.tidy(); err != nil {
		return fmt.Errorf("the new data is committed, but other programs see the old too until the next write: %w", err)
	}
	return nil
}

// list returns everything in the folders that is not a folder itself, or ours.
func (w *Write) list(folders []string) (names []string, err error) {
	for _, folder := range folders {
		err := fs.WalkDir(w.root.FS(), folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case name == folder && errors.Is(err, fs.ErrNotExist):
				return nil
			case name == stagingName:
				return fs.SkipDir
			case err == nil && !entry.IsDir() && name != lockName && name != successName:
				names = append(names, name)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return names, nil
}

// putRecord replaces the folder's record in one step.
func (w *Write) putRecord(r record) error {
	const draft = stagingName + "/record"
	r.Version = version
	err := w.step("draft record", func() error {
		if err := w.root.MkdirAll(stagingName, 0o777); err != nil {
			return err
		}
		return w.withFile(draft, func(f *os.File) error { return errors.Join(json.NewEncoder(f).Encode(r), f.Sync()) })
	})
	if err != nil {
		return err
	}
	return w.step("put record", func() error { return w.root.Rename(draft, recordName) })
}

// folders returns the folders above the named files, the deepest first.
func folders(names []string) []string {
	all := map[string]bool{".": true}
	for _, name := range names {
		for dir := path.Dir(name); !all[dir] && dir != "/"; dir = path.Dir(dir) {
			all[dir] = true
		}
	}
	depth := func(dir string) int { return strings.Count(path.Clean("x/"+dir), "/") }
	return slices.SortedFunc(maps.Keys(all), func(a, b string) int { return depth(b) - depth(a) })
}

// sync makes the presence or absence of the named files outlast a power cut.
func (w *Write) sync(names []string) error {
	for _, dir := range folders(names) {
		if err := w.step("sync folder", func() error { return syncFolder(w.root, dir) }); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// tidy deletes what the folder's record hides, then the record, and whatever is staged.
func (w *Write) tidy() error {
	r, err := readRecord(w.disk, w.folder)
	if r != nil {
		err = w.settle(r)
	}
	if err != nil {
		return err
	}
	return w.step("clear staging", func() error { return w.root.RemoveAll(stagingName) })
}

func (w *Write) settle(r *record) error {
	if err := w.sync([]string{recordName}); err != nil { // nothing may go before the record is sure to stay
		return err
	}
	for _, name := range r.Hidden {
		if err := w.step("delete", func() error { return w.root.Remove(name) }); err != nil && w.has(name) {
			return err
		}
	}
	for _, dir := range folders(r.Hidden) {
		if info, err := w.root.Lstat(dir); err == nil && info.IsDir() && dir != "." {
			_ = w.root.Remove(dir) // fails unless it is empty
		}
	}
	if r.Committed {
		if err := w.step("mark success", func() error { return w.root.WriteFile(successName, nil, 0o666) }); err != nil {
			return err
		}
	}
	if err := w.sync(r.Hidden); err != nil {
		return err
	}
	return w.step("drop record", func() error { return w.root.Remove(recordName) })
}

// has reports whether a name may exist.
func (w *Write) has(name string) bool {
	_, err := w.root.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENAMETOOLONG) && !errors.Is(err, syscall.ENOTDIR)
}

// Close undoes a write that was not committed, and lets the next one begin.
func (w *Write) Close() error {
	err := errors.Join(w.tidy(), w.root.Close(), unlock(w.disk, w.lock))
	if !w.Existed {
		_ = w.disk.Remove(w.folder) // fails unless it is empty
	}
	return err
}
