package commit

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

// Folder is a folder that no other write has until it is released.
type Folder struct {
	// Existed reports whether the folder was there before, and was not only the remains of a write that was killed.
	Existed bool
	protocol
}

// protocol is how a folder is changed on one kind of storage. Only Stage is safe for many goroutines.
type protocol interface {
	// NewJob returns 26 letters and digits that no name has had. Each new file's name must have those of some job.
	NewJob() string
	// Stage starts a new file, which must be finished before a commit adds it.
	// On a remote storage it must be given the name that it is added by. Elsewhere the name may be left empty.
	Stage(ctx context.Context, name string) (Staged, error)
	// Commit makes a change. If it fails, the data is as it was, unless the error is [ErrCommitted] or [ErrUnknown].
	Commit(ctx context.Context, change Change) error
	// Release undoes what was not committed, and lets the next write begin. What it cannot tidy, that write will.
	Release(ctx context.Context)
}

// Options are for a folder that something else is in charge of.
type Options struct {
	// MustExist makes Hold fail with fs.ErrNotExist rather than make the folder.
	MustExist bool
	// Stays keeps a folder that Hold has made, even if nothing is committed to it.
	Stays bool
	// IsDraft means that nobody reads the folder yet, and that it is thrown away after any failure.
	IsDraft bool
	// Dispose, if set, takes the files that a commit has removed out of the folder, in place of deleting them.
	// Some may be gone already.
	Dispose func(ctx context.Context, files []storage.Path) error
}

// Hold waits for other writes to a folder, and tidies up after one that did not finish.
func Hold(ctx context.Context, path storage.Path, options Options) (*Folder, error) {
	if path.IsRemote() {
		return holdByClaim(ctx, place{path, options})
	}
	return holdByLock(ctx, place{path, options})
}

// Staged is a file that is being written, and that readers do not see.
type Staged struct {
	storage.Writer
	explain func(error) error // tells a lost turn from other failures

	path storage.Path // where it lies meanwhile, in a folder that is locked
	held *heldBack    // in a remote folder
}

func (s Staged) Write(p []byte) (int, error) {
	n, err := s.Writer.Write(p)
	return n, s.explain(err)
}

func (s Staged) Finish(ctx context.Context) error { return s.explain(s.Writer.Finish(ctx)) }

const jobLength = 26

func randomLetters(n int) string { return strings.ToLower(rand.Text()[:n]) }

// place is what both protocols know of their folder.
type place struct {
	path    storage.Path
	options Options
}

func (f place) hasContent(ctx context.Context) (bool, error) {
	entries := f.path.List(ctx)
	if flat, ok := f.path.Storage.(storage.Flat); ok { // Some stores go on listing a folder that has been emptied.
		entries = flat.ListTree(ctx, f.path.Name, "")
	}
	for entry, err := range entries {
		if err != nil || !IsOwn(entry.Name) {
			return err == nil, err
		}
	}
	return false, nil
}

func (f place) deleteIfEmpty(ctx context.Context) {
	if f.options.Stays {
		return
	}
	if info, err := f.path.Lstat(ctx); err == nil && info.Kind == storage.Folder {
		_ = f.path.Delete(ctx) // It fails unless the folder is empty.
	}
}

// together runs some steps whose round trips may overlap.
func together(ctx context.Context, steps ...func() error) error {
	return parallel.Overlap(ctx, len(steps), func(_ context.Context, i int) error { return steps[i]() })
}
