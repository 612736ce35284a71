package s3

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/s3"
	s3types "github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/gosql-engine/gosql/internal/storage"
)

// query says which keys are listed.
type query struct {
	prefix, after string
	isDeep        bool  // If not, the keys of a folder below the prefix come as one, which ends with a slash.
	pageSize      int32 // 0 for the server's, which is 1,000
}

// keys lists page by page. The name of each entry is its whole key.
func (c *client) keys(ctx context.Context, q query) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		input := sdk.ListObjectsV2Input{
			Bucket:       &c.bucket,
			Prefix:       &q.prefix,
			StartAfter:   optional(q.after),
			EncodingType: s3types.EncodingTypeUrl, // XML cannot carry every character.
		}
		if !q.isDeep {
			input.Delimiter = new("/")
		}
		if q.pageSize > 0 {
			input.MaxKeys = &q.pageSize
		}
		for {
			entries, next, err := c.page(ctx, &input)
			if err != nil {
				yield(storage.Info{}, err)
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if input.ContinuationToken = next; next == nil {
				return
			}
		}
	}
}

var errCutShort = errors.New("the server cut a listing short, and does not say how it goes on")

func (c *client) page(ctx context.Context, input *sdk.ListObjectsV2Input) (entries []storage.Info, next *string, err error) {
	page, err := ask(ctx, c, func(api *sdk.Client) (*sdk.ListObjectsV2Output, error) { return api.ListObjectsV2(ctx, input) })
	switch {
	case isNotFound(err):
		return nil, nil, errNotS3
	case err != nil:
		return nil, nil, err
	case page.IsTruncated == nil: // Any web page would pass for an empty listing.
		return nil, nil, errNotS3
	case *page.IsTruncated:
		next = page.NextContinuationToken
		if aws.ToString(next) == "" || *next == aws.ToString(input.ContinuationToken) {
			return nil, nil, errCutShort
		}
	}
	for _, object := range page.Contents {
		entries = append(entries, describe(aws.ToString(object.Key), object.Size, object.LastModified, object.ETag))
	}
	for _, folder := range page.CommonPrefixes {
		entries = append(entries, storage.Info{Name: aws.ToString(folder.Prefix), Kind: storage.Folder})
	}
	for i := range entries {
		if entries[i].Name, err = decodeKey(entries[i].Name, page.EncodingType); err != nil {
			return nil, nil, err
		}
		if !strings.HasPrefix(entries[i].Name, *input.Prefix) {
			return nil, nil, fmt.Errorf("the server listed %q, which was not asked for", entries[i].Name)
		}
	}
	return entries, next, nil
}

// isNotFound reports whether an error is a 404 that does not name the bucket, which S3 never gives for a listing.
func isNotFound(err error) bool {
	refused, ok := errors.AsType[*refusal](err)
	return ok && refused.status == http.StatusNotFound && refused.code != "NoSuchBucket"
}

// decodeKey goes by what the server says that it did, since some ignore the request to encode.
func decodeKey(key string, encoding s3types.EncodingType) (string, error) {
	if encoding != s3types.EncodingTypeUrl {
		return key, nil
	}
	return url.QueryUnescape(key)
}

// firstKey returns the first key that starts with a prefix, or "" if there is none.
// It lists deep, since some stores go on naming a folder for a while after its last key is gone.
func (c *client) firstKey(ctx context.Context, prefix string) (string, error) {
	for entry, err := range c.keys(ctx, query{prefix: prefix, isDeep: true, pageSize: 1}) {
		return entry.Name, err
	}
	return "", nil
}

func (b bucket) List(ctx context.Context, folder string) iter.Seq2[storage.Info, error] {
	return b.ListAfter(ctx, folder, "")
}

func (b bucket) ListAfter(ctx context.Context, folder, after string) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		// Starting a little early finds the entry that the caller knows, which shows that the folder is there.
		_, last := utf8.DecodeLastRuneInString(after)
		start := after[:len(after)-last]
		isThere, err := b.list(ctx, folder, query{after: start}, func(entry storage.Info, err error) bool {
			return entry.Name <= after || yield(entry, err)
		})
		if err == nil && !isThere && start != "" {
			isThere, err = b.list(ctx, folder, query{pageSize: 1}, func(storage.Info, error) bool { return false })
		}
		if err == nil && !isThere && folder != "/" {
			err = fmt.Errorf("%s: %w", b.Location(folder), fs.ErrNotExist)
		}
		if err != nil {
			yield(storage.Info{}, err)
		}
	}
}

func (b bucket) ListPrefix(ctx context.Context, folder, prefix string) iter.Seq2[storage.Info, error] {
	return b.listIfAny(ctx, folder, query{prefix: prefix})
}

func (b bucket) ListTree(ctx context.Context, folder, prefix string) iter.Seq2[storage.Info, error] {
	return b.listIfAny(ctx, folder, query{prefix: prefix, isDeep: true})
}

func (b bucket) listIfAny(ctx context.Context, folder string, q query) iter.Seq2[storage.Info, error] {
	return func(yield func(storage.Info, error) bool) {
		if _, err := b.list(ctx, folder, q, yield); err != nil {
			yield(storage.Info{}, err)
		}
	}
}

// list yields what a query finds within a folder, and reports whether there was any key, be it only a marker.
func (b bucket) list(ctx context.Context, folder string, q query, yield func(storage.Info, error) bool) (found bool, err error) {
	key, err := b.key(folder)
	if err != nil {
		return false, err
	}
	inside := folderKey(key)
	q.prefix = inside + q.prefix
	if q.after != "" {
		q.after = inside + q.after
	}
	for entry, err := range b.keys(ctx, q) {
		if err != nil {
			return found, b.failed(key, err)
		}
		found = true
		if isMarker(entry, inside) {
			continue
		}
		within, isFolder := strings.CutSuffix(entry.Name[len(inside):], "/")
		if within == "." || !fs.ValidPath(within) || isFolder && entry.Size > 0 {
			return found, b.failed(key, fmt.Errorf(
				`no path can name the key %q, as a part of it is empty, "." or ".."; rename or delete it`, entry.Name))
		}
		if entry.Name = within; isFolder {
			entry = storage.Info{Name: within, Kind: storage.Folder}
		}
		if !yield(entry, nil) {
			break
		}
	}
	return found, nil
}

// isMarker reports whether a key is no entry of a folder, but the folder's own marker, or one that EMR leaves beside a subfolder.
func isMarker(entry storage.Info, folderKey string) bool {
	return entry.Size == 0 && (entry.Name == folderKey || strings.HasSuffix(entry.Name, "_$folder$"))
}
