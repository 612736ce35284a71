// Package s3 lets a program read and write s3:// and s3a:// paths, on Amazon S3 and the stores that speak its protocol.
// Import it for its effect:
//
//	import _ "github.com/gosql-engine/gosql/connectors/s3"
//
// It takes the AWS SDK's variables and profiles, and Hadoop's spark.hadoop.fs.s3a settings. See docs/s3.md.
package s3

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	storage.Register("s3", resolve)
	storage.Register("s3a", resolve)
}

// bucket is the storage. The name /a/b stands for the key a/b, and for the folder of the keys that start with a/b/.
type bucket struct {
	*client
	scheme  string
	allowed storage.Allowed
}

var (
	_ storage.Aliased  = bucket{}
	_ storage.Flat     = bucket{}
	_ storage.Seeker   = bucket{}
	_ storage.Uploader = bucket{}
)

// Old buckets, and those of other stores, may have capitals and underscores.
var bucketName = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9._-]*$`)

func resolve(location string, settings conf.Settings) (storage.Path, error) {
	scheme, rest, _ := strings.Cut(location, ":")
	scheme = strings.ToLower(scheme)
	rest, hasHost := strings.CutPrefix(rest, "//")
	host, name, _ := strings.Cut(rest, "/")
	// Neither error shows the location. A secret key may have a slash, so a login can reach past the host.
	if strings.ContainsAny(host, ":@") && strings.Contains(rest, "@") {
		return storage.Path{}, types.Errorf("UNSUPPORTED_FEATURE",
			"an %s:// path cannot hold a login; set %saccess.key and secret.key, or the AWS variables", scheme, sparkPrefix)
	}
	if !hasHost || !bucketName.MatchString(host) {
		return storage.Path{}, types.Errorf("INVALID_PARAMETER_VALUE",
			"an S3 path is %s://bucket/key, where a bucket has letters, digits, dots and dashes; a server is named by %sendpoint",
			scheme, sparkPrefix)
	}
	setup, err := readSetup(host, settings)
	if err != nil {
		return storage.Path{}, err
	}
	return storage.Path{Storage: bucket{clientFor(setup), scheme, storage.AllowedBy(settings)}, Name: path.Clean("/" + name)}, nil
}

func (b bucket) Location(name string) string { return b.scheme + "://" + b.bucket + name }

func (b bucket) Canonical() storage.Storage {
	b.scheme = "s3"
	return b
}

// key returns the key of a name that the session may reach. That of the top folder is empty.
func (b bucket) key(name string) (string, error) {
	if err := b.allowed.Check(b.scheme, b.bucket, name); err != nil {
		return "", err
	}
	if !utf8.ValidString(name) || !path.IsAbs(name) || path.Clean(name) != name {
		return "", fmt.Errorf("%q is no clean path in UTF-8", b.Location(name))
	}
	return name[1:], nil
}

// objectKey is key for what must be an object.
func (b bucket) objectKey(name string) (string, error) {
	key, err := b.key(name)
	if err == nil && key == "" {
		return "", fmt.Errorf("%s is a bucket, not an object", b.Location(name))
	}
	return key, err
}

// folderKey returns what the keys in a folder start with.
func folderKey(key string) string {
	if key == "" {
		return ""
	}
	return key + "/"
}

// failed adds the place to an error, if there is one.
func (b bucket) failed(key string, err error) error {
	if err == nil {
		return nil
	}
	return &storage.Error{Location: b.Location("/" + key), Err: err}
}
