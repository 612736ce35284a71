package s3

import (
	"context"

	"github.com/gosql-engine/gosql/internal/storage"
)

// MarkFolder puts the empty object, with a slash at the end of its key, that Hadoop and the AWS console take for a folder.
func (b bucket) MarkFolder(ctx context.Context, name string) error {
	d, err := b.newDraft(name, storage.Usual)
	if err != nil {
		return err
	}
	d.key = folderKey(d.key)
	return b.failed(d.key, d.put(ctx, nil, nil))
}
