package managed

import (
	"context"
	"crypto/rand"
	"errors"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

// reserveBytes is room for a change to the catalog, or for a commit that removes about 3,000 files.
const reserveBytes = 256 << 10

// Restock sets some space aside, if there is any, so that [Area.Freeing] works once the disk is full.
func (a *Area) Restock(ctx context.Context) {
	if info, err := a.reserve.Stat(ctx); err == nil && info.Size == reserveBytes {
		return
	}
	filler := make([]byte, reserveBytes)
	_, _ = rand.Read(filler) // It never fails. A file system may compress zeros to nothing.
	_ = a.reserve.Delete(ctx)
	_ = a.reserve.WriteAll(ctx, filler, storage.Usual)
}

// Freeing runs a statement that frees space and needs a little itself, in such a way that it works on a full disk.
func (a *Area) Freeing(ctx context.Context, work func() error) error {
	defer a.Restock(ctx)
	return a.withReserve(ctx, work)
}

// withReserve runs work. If that finds the disk full and changes nothing, it gives up the reserve and runs it again.
func (a *Area) withReserve(ctx context.Context, work func() error) error {
	err := work()
	if !errors.Is(err, storage.ErrFull) || errors.Is(err, commit.ErrCommitted) || a.reserve.Delete(ctx) != nil {
		return err
	}
	return work()
}
