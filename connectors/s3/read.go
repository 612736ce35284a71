package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/gosql-engine/gosql/internal/storage"
)

// object reads one version of an object, with a request for each read.
type object struct {
	bucket bucket
	key    string
	info   storage.Info
	pinned atomic.Pointer[string] // the version's identity; if none was given, that of the first answer
}

func (b bucket) Open(ctx context.Context, name string) (storage.Object, error) {
	key, err := b.objectKey(name)
	if err != nil {
		return nil, err
	}
	head, err := b.head(ctx, key)
	if err != nil {
		return nil, b.failed(key, err)
	}
	return b.OpenKnown(ctx, name, describe(path.Base(name), head.ContentLength, head.LastModified, head.ETag))
}

func (b bucket) OpenKnown(_ context.Context, name string, version storage.Info) (storage.Object, error) {
	key, err := b.objectKey(name)
	if err != nil {
		return nil, err
	}
	version.Name = path.Base(name)
	o := &object{bucket: b, key: key, info: version}
	o.pinned.Store(optional(version.Identity))
	return o, nil
}

func (o *object) Info() storage.Info { return o.info }
func (o *object) Close() error       { return nil }

func (o *object) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, o.bucket.failed(o.key, fmt.Errorf("a read at %d: %w", offset, fs.ErrInvalid))
	}
	wanted := int(min(int64(len(p)), max(o.info.Size-offset, 0)))
	done := 0
	for done < wanted { // A transfer that was cut goes on where it was. The bound is on tries that bring nothing.
		n, err := ask(ctx, o.bucket.client, func(api *sdk.Client) (int, error) {
			return o.fetch(ctx, api, p[done:wanted], offset+int64(done))
		})
		if err != nil {
			return done, o.bucket.failed(o.key, asChange(err))
		}
		done += n
	}
	if done < len(p) {
		return done, io.EOF
	}
	return done, nil
}

// fetch makes one request, and fails only if it has read nothing.
func (o *object) fetch(ctx context.Context, api *sdk.Client, p []byte, offset int64) (int, error) {
	last := offset + int64(len(p)) - 1
	input := sdk.GetObjectInput{Bucket: &o.bucket.bucket, Key: &o.key, Range: new(fmt.Sprintf("bytes=%d-%d", offset, last))}
	if pinned := o.pinned.Load(); pinned != nil {
		input.IfMatch = new(`"` + *pinned + `"`)
	}
	answer, err := api.GetObject(ctx, &input)
	if err != nil {
		return 0, err
	}
	defer answer.Body.Close() //nolint:errcheck // It is only read.
	if err := o.check(answer, offset); err != nil {
		return 0, err
	}
	n, err := io.ReadFull(answer.Body, p)
	if n > 0 {
		return n, nil
	}
	return 0, err
}

// check makes sure that an answer is of our version and starts at the offset, as a store may ignore what it is asked.
func (o *object) check(answer *sdk.GetObjectOutput, offset int64) error {
	var first, last int64
	size := aws.ToInt64(answer.ContentLength)
	if answer.ContentRange != nil {
		if _, err := fmt.Sscanf(*answer.ContentRange, "bytes %d-%d/%d", &first, &last, &size); err != nil {
			return fmt.Errorf("the server answered with the range %q", *answer.ContentRange)
		}
	}
	seen := identity(answer.ETag)
	o.pinned.CompareAndSwap(nil, optional(seen))
	if size != o.info.Size || seen != aws.ToString(o.pinned.Load()) {
		return storage.ErrChanged
	}
	if first != offset {
		return fmt.Errorf("the server answered from byte %d when asked for byte %d", first, offset)
	}
	return nil
}

// asChange marks the refusals which mean that the version is gone.
func asChange(err error) error {
	switch {
	case statusOf(err) == http.StatusPreconditionFailed, statusOf(err) == http.StatusRequestedRangeNotSatisfiable:
		return storage.ErrChanged
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%w: %w", storage.ErrChanged, err)
	}
	return err
}
