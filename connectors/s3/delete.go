package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/gosql-engine/gosql/internal/storage"
)

// Delete looks first, since S3 does not tell whether there was an object to delete.
func (b bucket) Delete(ctx context.Context, name string) error {
	key, err := b.objectKey(name)
	if err != nil {
		return err
	}
	_, err = b.head(ctx, key)
	switch {
	case err == nil:
		err = b.deleteKey(ctx, key)
	case errors.Is(err, fs.ErrNotExist):
		err = b.deleteFolder(ctx, folderKey(key))
	}
	return b.failed(key, err)
}

// deleteFolder deletes the markers of a folder that has nothing else.
func (c *client) deleteFolder(ctx context.Context, folderKey string) error {
	const fewKeys = 10
	var markers []string
	for entry, err := range c.keys(ctx, query{prefix: folderKey, isDeep: true, pageSize: fewKeys}) {
		if err != nil {
			return err
		}
		if !isMarker(entry, folderKey) {
			return fmt.Errorf("the folder is not empty: %w", fs.ErrExist)
		}
		markers = append(markers, entry.Name)
	}
	for _, marker := range markers {
		if err := c.deleteKey(ctx, marker); err != nil {
			return err
		}
	}
	return nil
}

func (c *client) deleteKey(ctx context.Context, key string) error {
	_, err := ask(ctx, c, func(api *sdk.Client) (*sdk.DeleteObjectOutput, error) {
		return api.DeleteObject(ctx, &sdk.DeleteObjectInput{Bucket: &c.bucket, Key: &key})
	})
	return storage.UnlessMissing(err)
}
