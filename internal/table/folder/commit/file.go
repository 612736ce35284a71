package commit

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/gosql-engine/gosql/internal/storage/local"
)

// Held is a folder that no write, and no other holder, has until [Held.Release].
type Held struct {
	folder string
	lock   *os.File
}

// Hold makes a folder if need be, and waits for it. It tries once even if ctx has ended.
// The folder is never one that SQL names, so it may lie anywhere.
func Hold(ctx context.Context, folder string) (*Held, error) {
	file, err := lock(ctx, sandbox.Anywhere, folder)
	if err != nil {
		return nil, err
	}
	return &Held{folder, file}, nil
}

// Replace gives a file in the folder new content, in one step that outlasts a power cut.
func (h *Held) Replace(name string, data []byte, mode fs.FileMode) (err error) {
	const draft = "_gosql_draft"
	root, err := os.OpenRoot(h.folder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.Close()) }()
	_ = root.Remove(draft) // one that a kill left would keep its mode
	f, err := root.OpenFile(draft, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
	if err != nil {
		return err
	}
	_, err = f.Write(data)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = root.Rename(draft, name)
	}
	if err != nil {
		return errors.Join(err, root.Remove(draft))
	}
	return syncFolder(root, ".")
}

// Sync makes the names in a folder below the held one outlast a power cut.
func (h *Held) Sync(name string) error {
	root, err := os.OpenRoot(h.folder)
	if err != nil {
		return err
	}
	return errors.Join(syncFolder(root, name), root.Close())
}

// Release lets the next holder or write begin.
func (h *Held) Release() error { return unlock(sandbox.Anywhere, h.lock) }
