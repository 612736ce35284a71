package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/gosql-engine/gosql/internal/storage"
)

// describe gives the same for a HEAD as for a listing, whose times may be finer.
func describe(name string, size *int64, modified *time.Time, etag *string) storage.Info {
	return storage.Info{
		Name:     name,
		Size:     aws.ToInt64(size),
		Modified: aws.ToTime(modified).Truncate(time.Second).UTC(),
		Identity: identity(etag),
	}
}

func identity(etag *string) string { return strings.Trim(aws.ToString(etag), `"`) }

// Stat asks for the object and for the folder at once. If there are both, the object counts, as in Hadoop,
// unless it is empty: that is how some tools mark a folder.
func (b bucket) Stat(ctx context.Context, name string) (storage.Info, error) {
	key, err := b.key(name)
	if err != nil {
		return storage.Info{}, err
	}
	folder := storage.Info{Name: path.Base(name), Kind: storage.Folder}
	if key == "" {
		_, err := b.firstKey(ctx, "")
		return folder, b.failed(key, err)
	}
	var (
		asking  sync.WaitGroup
		inside  string
		listErr error
	)
	asking.Go(func() { inside, listErr = b.firstKey(ctx, folderKey(key)) })
	head, err := b.askHead(ctx, key)
	asking.Wait()
	switch {
	case err == nil && aws.ToInt64(head.ContentLength) > 0:
	case inside != "" && (err == nil || statusOf(err) == http.StatusNotFound || statusOf(err) == http.StatusForbidden):
		return folder, nil
	case err == nil && (listErr == nil || errors.Is(listErr, fs.ErrPermission)):
	case listErr != nil:
		return storage.Info{}, b.failed(key, listErr)
	default:
		return storage.Info{}, b.failed(key, b.explain(ctx, key, err))
	}
	return describe(folder.Name, head.ContentLength, head.LastModified, head.ETag), nil
}

// head describes an object.
func (c *client) head(ctx context.Context, key string) (*sdk.HeadObjectOutput, error) {
	head, err := c.askHead(ctx, key)
	if err != nil {
		return nil, c.explain(ctx, key, err)
	}
	return head, nil
}

func (c *client) askHead(ctx context.Context, key string) (*sdk.HeadObjectOutput, error) {
	return ask(ctx, c, func(api *sdk.Client) (*sdk.HeadObjectOutput, error) {
		head, err := api.HeadObject(ctx, &sdk.HeadObjectInput{Bucket: &c.bucket, Key: &key})
		if err == nil && (head.ContentLength == nil || head.ETag == nil && head.LastModified == nil) {
			return nil, errNotS3
		}
		return head, err
	})
}

var errMissing = &refusal{status: http.StatusNotFound, code: "NoSuchKey"}

// explain finds the cause of a failed HEAD, whose answer has only a status. A 404 may be a missing bucket.
// A 403 may be a wrong key, or a missing object for someone who may list only some prefixes.
func (c *client) explain(ctx context.Context, key string, err error) error {
	status := statusOf(err)
	if status == http.StatusNotFound && c.exists.Load() {
		return errMissing
	}
	if status != http.StatusNotFound && status != http.StatusForbidden && status != http.StatusBadRequest {
		return err
	}
	first, listErr := c.firstKey(ctx, key)
	switch {
	case status == http.StatusNotFound && (listErr == nil || errors.Is(listErr, fs.ErrPermission)):
		return errMissing
	case listErr != nil:
		return listErr
	case first != key:
		return errMissing
	case status == http.StatusForbidden:
		return fmt.Errorf("access to the object is denied: %w", fs.ErrPermission)
	}
	return err
}
