package rolling

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
)

// Unlogged is the files that one write has made in a folder with a log. They lie under their final names from the
// start, and no reader knows of them before the log names them.
type Unlogged struct {
	Root    storage.Path
	HadRoot bool // that folder was there before
	// MayBeLogged keeps the files for good.
	MayBeLogged bool

	mu  sync.Mutex
	all []*Made
}

// Made is one of those files, and a [File].
type Made struct {
	Name     string // within the root
	Size     int64
	Finished time.Time // zero until it is

	writer    storage.Writer
	partition []string
}

func (m *Made) Partition() []string    { return m.partition }
func (m *Made) Output() storage.Writer { return m.writer }

func (m *Made) Write(p []byte) (int, error) {
	m.Size += int64(len(p))
	return m.writer.Write(p)
}

func (m *Made) Finish(ctx context.Context, _ format.Encoder) error {
	if err := m.writer.Finish(ctx); err != nil {
		return err
	}
	m.Finished = time.Now()
	return nil
}

// Create starts a file, and makes its folder if need be. It is safe for many goroutines.
func (u *Unlogged) Create(ctx context.Context, name string, partition []string) (_ *Made, err error) {
	const attempts = 3 // Others may delete a folder for as long as it is empty.
	m, at := &Made{Name: name, partition: partition}, u.Root.Join(name)
	m.writer, err = at.Create(ctx, storage.Usual)
	for i := 0; i < attempts && errors.Is(err, fs.ErrNotExist) && at.HasFolders(); i++ {
		if err = at.Parent().MakeFolders(ctx); err == nil {
			m.writer, err = at.Create(ctx, storage.Usual)
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.all = append(u.all, m) // Even a call that failed may have left something.
	if err != nil {
		m.writer = nil
	}
	return m, err
}

// folders returns those that the files lie in, up to the root, with each after those within it.
func (u *Unlogged) folders() []storage.Path {
	names := map[string]bool{}
	for _, m := range u.all {
		for folder := path.Dir(m.Name); !names[folder]; folder = path.Dir(folder) {
			names[folder] = true
		}
	}
	var folders []storage.Path
	for name := range names {
		folders = append(folders, u.Root.Join(name))
	}
	slices.SortFunc(folders, func(a, b storage.Path) int { return strings.Compare(b.Name, a.Name) })
	return folders
}

// Sync makes the names of the files outlast a power cut.
func (u *Unlogged) Sync(ctx context.Context) error {
	if !u.Root.HasFolders() || u.Root.IsRemote() { // A server sees to that itself.
		return nil
	}
	for _, folder := range u.folders() {
		if err := folder.SyncFolder(ctx); err != nil {
			return Failed(u.Root, err)
		}
	}
	return nil
}

// Discard deletes the files unless they may be logged, and the folders that are empty then.
// What it cannot delete only takes room.
func (u *Unlogged) Discard(ctx context.Context) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.MayBeLogged {
		return
	}
	ctx, cancel := u.Root.Linger(ctx)
	defer cancel()
	_ = storage.Each(ctx, u.Root, u.all, func(ctx context.Context, m *Made) error {
		if m.writer != nil && m.Finished.IsZero() {
			_ = m.writer.Abort()
		} else {
			_ = u.Root.Join(m.Name).Delete(ctx)
		}
		return nil
	})
	if !u.Root.HasFolders() {
		return
	}
	for _, folder := range u.folders() {
		if folder == u.Root && u.HadRoot {
			continue
		}
		if info, err := folder.Lstat(ctx); err == nil && info.Kind == storage.Folder { // A link would be deleted, full or not.
			_ = folder.Delete(ctx)
		}
	}
}
