package checkpoint

import (
	"context"
	"errors"
	"fmt"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/types"
)

// hold keeps other runs out of a folder.
type hold interface {
	IsHeld(context.Context) (bool, error)
	Release() error
}

// locked is a hold that lasts as long as its process.
type locked struct{ storage.Lock }

func (locked) IsHeld(context.Context) (bool, error) { return true, nil }

// take also makes the folder.
func take(ctx context.Context, folder storage.Path) (held hold, err error) {
	if folder.IsRemote() {
		held, err = commit.TryLease(ctx, folder)
	} else {
		held, err = lock(ctx, folder)
	}
	if errors.Is(err, storage.ErrLocked) {
		return nil, types.Errorf("CONCURRENT_QUERY",
			"another query is running on the checkpoint %s; stop that, or give each its own checkpointLocation", folder)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot take the checkpoint %s: %w", folder, err)
	}
	return held, nil
}

func lock(ctx context.Context, folder storage.Path) (hold, error) {
	if err := folder.MakeFolders(ctx); err != nil {
		return nil, err
	}
	taken, err := folder.Join(lockName).TryLock(ctx)
	return locked{taken}, err
}

func takenOver(folder storage.Path) error {
	return types.Errorf("CONCURRENT_STREAM_LOG_UPDATE",
		"this run has lost the checkpoint %s: another has taken it over, or its files have been deleted", folder)
}
