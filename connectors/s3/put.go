package s3

import (
	"bytes"
	"context"
	"crypto/md5" // It guards against damage on the way, and is the one checksum that all stores take.
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

// tokenName is that of the metadata by which a writer knows its own object, when the answer to its put was lost.
// Equal content would not do: two writers may put the same bytes, and only one may win.
const tokenName = "gosql-put"

// ifAbsent is the If-None-Match that holds where the key is free.
var ifAbsent = new("*")

// draft is an object that is to be made.
type draft struct {
	bucket bucket
	key    string
	token  string
	access storage.Access
}

func (b bucket) newDraft(name string, access storage.Access) (draft, error) {
	key, err := b.objectKey(name)
	return draft{b, key, rand.Text(), access}, err
}

// PutIfAbsent leaves the outcome open only if it fails for want of an answer.
func (b bucket) PutIfAbsent(ctx context.Context, name string, data []byte, access storage.Access) error {
	d, err := b.newDraft(name, access)
	if err != nil {
		return err
	}
	if err := b.checkCondition(ctx, path.Dir(name)); err != nil {
		return b.failed(d.key, err)
	}
	return b.failed(d.key, d.settle(ctx, d.put(ctx, data, ifAbsent)))
}

// put sends the whole object in one request.
func (d draft) put(ctx context.Context, data []byte, ifNoneMatch *string) error {
	digest := checksum(data)
	_, err := ask(ctx, d.bucket.client, func(api *sdk.Client) (*sdk.PutObjectOutput, error) {
		return api.PutObject(ctx, &sdk.PutObjectInput{
			Bucket:               &d.bucket.bucket,
			Key:                  &d.key,
			Body:                 bytes.NewReader(data),
			ContentMD5:           digest,
			IfNoneMatch:          ifNoneMatch,
			Metadata:             map[string]string{tokenName: d.token},
			ACL:                  d.acl(),
			ServerSideEncryption: d.bucket.encryption,
			SSEKMSKeyId:          optional(d.bucket.encryptionKey),
		})
	})
	return err
}

// acl keeps the session's grants from a private object. S3 gives none by default.
func (d draft) acl() s3types.ObjectCannedACL {
	if d.access == storage.Private {
		return ""
	}
	return d.bucket.acl
}

func checksum(data []byte) *string {
	sum := md5.Sum(data)
	return new(base64.StdEncoding.EncodeToString(sum[:]))
}

// settle returns the outcome of a request that was to make the object. If it was refused because the key is taken
// or the upload is gone, an earlier try of our own may be the reason.
func (d draft) settle(ctx context.Context, err error) error {
	isTaken := statusOf(err) == http.StatusPreconditionFailed
	if !isTaken && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	switch isMade, headErr := d.isMade(ctx); {
	case headErr != nil:
		return fmt.Errorf("cannot tell whether the object was stored: %w", headErr)
	case isMade:
		return nil
	case isTaken:
		return fs.ErrExist
	}
	return err
}

// isMade reports whether the object under the key is this one.
func (d draft) isMade(ctx context.Context) (bool, error) {
	head, err := d.bucket.head(ctx, d.key)
	return err == nil && head.Metadata[tokenName] == d.token, storage.UnlessMissing(err)
}

// checkCondition makes sure that the store honours If-None-Match, by a probe in a folder. Only a yes is remembered.
func (b bucket) checkCondition(ctx context.Context, folder string) error {
	if b.honoursCondition.Load() {
		return nil
	}
	select {
	case b.probing <- struct{}{}:
		defer func() { <-b.probing }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if b.honoursCondition.Load() {
		return nil
	}
	err := b.probe(ctx, folder)
	b.honoursCondition.Store(err == nil)
	return err
}

var errNoCondition = fmt.Errorf("the store does not honour conditional puts (If-None-Match), "+
	"without which two writers could undo each other's work: %w", errors.ErrUnsupported)

// probe puts one hidden object twice, and deletes it.
func (b bucket) probe(ctx context.Context, folder string) error {
	d := draft{bucket: b, key: path.Join(folder, ".draft-"+rand.Text())[1:], token: rand.Text()}
	err := d.settle(ctx, d.put(ctx, nil, ifAbsent))
	if err == nil || ctx.Err() != nil {
		defer func() {
			ctx, cancel := parallel.Outlast(ctx, timeToTidy)
			defer cancel()
			_ = b.deleteKey(ctx, d.key) // Whoever may only add objects can still commit.
		}()
	}
	if errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("%w; %w", errNoCondition, err)
	}
	if err != nil {
		return err
	}
	switch err := d.put(ctx, nil, ifAbsent); {
	case err == nil:
		return errNoCondition
	case statusOf(err) != http.StatusPreconditionFailed:
		return err
	}
	return nil
}

// timeToTidy is how long tidying up may go on after its context has ended.
const timeToTidy = 3 * time.Second
