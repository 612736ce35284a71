package s3

import (
	"bytes"
	"context"
	"errors"
	"iter"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

const (
	smallestPart = 5 << 20 // S3's least, but for the last part
	mostParts    = 10_000  // S3's most
	mostSending  = 3       // parts of one object that are under way at once
)

// partSize returns the size of the part that follows so many. It doubles every 1,000 parts, so that
// common objects need little memory and the largest has 4.9 TiB.
func partSize(before int) int { return smallestPart << (before / 1000) }

// multipart is an upload that the server knows. Its parts are sent in the background.
type multipart struct {
	draft
	id      string
	ctx     context.Context // ends with the first part that fails
	cancel  context.CancelCauseFunc
	parts   []*s3types.CompletedPart
	slots   chan struct{}
	sending sync.WaitGroup
	held    atomic.Int64 // the bytes of the parts that are under way
}

// startMultipart lets a request that is under way outlast the context, as only its answer tells what to abort.
func (d draft) startMultipart(ctx context.Context) (*multipart, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	longer, cancel := parallel.Outlast(ctx, timeToTidy)
	defer cancel()
	started, err := ask(ctx, d.bucket.client, func(api *sdk.Client) (*sdk.CreateMultipartUploadOutput, error) {
		return api.CreateMultipartUpload(longer, &sdk.CreateMultipartUploadInput{
			Bucket:               &d.bucket.bucket,
			Key:                  &d.key,
			Metadata:             map[string]string{tokenName: d.token},
			ACL:                  d.acl(),
			ServerSideEncryption: d.bucket.encryption,
			SSEKMSKeyId:          optional(d.bucket.encryptionKey),
		})
	})
	if err != nil {
		return nil, err
	}
	if aws.ToString(started.UploadId) == "" {
		return nil, errNotS3
	}
	m := &multipart{draft: d, id: *started.UploadId, slots: make(chan struct{}, mostSending)}
	m.ctx, m.cancel = context.WithCancelCause(ctx)
	return m, nil
}

func (m *multipart) count() int {
	if m == nil {
		return 0
	}
	return len(m.parts)
}

func (m *multipart) buffered() int64 {
	if m == nil {
		return 0
	}
	return m.held.Load()
}

// send takes over the next part, once there is room for it. It fails if an earlier one has.
func (m *multipart) send(ctx context.Context, next *part) error {
	if len(m.parts) == mostParts {
		return errors.New("the object is larger than S3 allows")
	}
	defer m.cancelWith(ctx)()
	m.slots <- struct{}{}
	data, err := next.take(ctx)
	if err != nil {
		<-m.slots
		return err
	}
	part := &s3types.CompletedPart{PartNumber: new(int32(len(m.parts) + 1))}
	m.parts = append(m.parts, part)
	m.held.Add(int64(cap(data)))
	m.sending.Go(func() {
		if err := m.upload(part, data); err != nil {
			m.cancel(err)
		}
		m.held.Add(-int64(cap(data)))
		<-m.slots
	})
	return context.Cause(m.ctx)
}

// cancelWith makes the end of a context that of the parts too, until stop is called.
func (m *multipart) cancelWith(ctx context.Context) (stop func() bool) {
	return context.AfterFunc(ctx, func() { m.cancel(context.Cause(ctx)) })
}

func (m *multipart) upload(part *s3types.CompletedPart, data []byte) error {
	digest := checksum(data)
	sent, err := ask(m.ctx, m.bucket.client, func(api *sdk.Client) (*sdk.UploadPartOutput, error) {
		return api.UploadPart(m.ctx, &sdk.UploadPartInput{
			Bucket:     &m.bucket.bucket,
			Key:        &m.key,
			UploadId:   &m.id,
			PartNumber: part.PartNumber,
			Body:       bytes.NewReader(data),
			ContentMD5: digest,
		})
	})
	if err == nil {
		part.ETag = sent.ETag
	}
	return err
}

// wait returns when the server has all the parts. No more can be sent.
func (m *multipart) wait(ctx context.Context) error {
	defer m.cancel(nil)
	defer m.cancelWith(ctx)()
	m.sending.Wait()
	return context.Cause(m.ctx)
}

func (m *multipart) complete(ctx context.Context, ifNoneMatch *string) error {
	var all s3types.CompletedMultipartUpload
	for _, part := range m.parts {
		all.Parts = append(all.Parts, *part)
	}
	_, err := ask(ctx, m.bucket.client, func(api *sdk.Client) (*sdk.CompleteMultipartUploadOutput, error) {
		return api.CompleteMultipartUpload(ctx, &sdk.CompleteMultipartUploadInput{
			Bucket:          &m.bucket.bucket,
			Key:             &m.key,
			UploadId:        &m.id,
			MultipartUpload: &all,
			IfNoneMatch:     ifNoneMatch,
		})
	})
	return err
}

// abort first stops the parts, since the server keeps one that arrives after it.
func (m *multipart) abort(ctx context.Context) error {
	m.cancel(errAborted)
	m.sending.Wait()
	return m.bucket.abortUpload(ctx, m.key, m.id)
}

func (c *client) abortUpload(ctx context.Context, key, id string) error {
	_, err := ask(ctx, c, func(api *sdk.Client) (*sdk.AbortMultipartUploadOutput, error) {
		return api.AbortMultipartUpload(ctx, &sdk.AbortMultipartUploadInput{Bucket: &c.bucket, Key: &key, UploadId: &id})
	})
	return storage.UnlessMissing(err)
}

func (b bucket) AbortUpload(ctx context.Context, upload storage.Pending) error {
	key, err := b.objectKey(upload.Name)
	if err != nil {
		return err
	}
	return b.failed(key, b.abortUpload(ctx, key, upload.ID))
}

func (b bucket) Uploads(ctx context.Context, folder string) iter.Seq2[storage.Pending, error] {
	return func(yield func(storage.Pending, error) bool) {
		key, err := b.key(folder)
		if err == nil {
			err = b.failed(key, b.uploads(ctx, folderKey(key), yield))
		}
		if err != nil {
			yield(storage.Pending{}, err)
		}
	}
}

func (c *client) uploads(ctx context.Context, prefix string, yield func(storage.Pending, error) bool) error {
	input := sdk.ListMultipartUploadsInput{Bucket: &c.bucket, Prefix: &prefix}
	for {
		page, err := ask(ctx, c, func(api *sdk.Client) (*sdk.ListMultipartUploadsOutput, error) {
			return api.ListMultipartUploads(ctx, &input)
		})
		if err != nil {
			return err
		}
		for _, upload := range page.Uploads {
			pending := storage.Pending{
				Name:    "/" + aws.ToString(upload.Key),
				ID:      aws.ToString(upload.UploadId),
				Started: aws.ToTime(upload.Initiated),
			}
			if strings.HasPrefix(pending.Name, "/"+prefix) && !yield(pending, nil) {
				return nil
			}
		}
		if !aws.ToBool(page.IsTruncated) {
			return nil
		}
		if aws.ToString(page.NextKeyMarker)+aws.ToString(page.NextUploadIdMarker) ==
			aws.ToString(input.KeyMarker)+aws.ToString(input.UploadIdMarker) {
			return errCutShort
		}
		input.KeyMarker, input.UploadIdMarker = page.NextKeyMarker, page.NextUploadIdMarker
	}
}
