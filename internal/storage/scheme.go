package storage

import (
	"io/fs"
	"regexp"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/types"
)

// LocalScheme is the scheme of the machine's own files, and of a location that names none.
const LocalScheme = "file"

// Resolver returns the path that a location of one scheme stands for. It touches no storage.
type Resolver func(location string, settings conf.Settings) (Path, error)

var resolvers = map[string]Resolver{}

// Register gives a scheme, in lower case, its storage. It is for the init function of that storage's package.
func Register(scheme string, resolve Resolver) { resolvers[scheme] = resolve }

// A scheme has two letters or more, which leaves Windows its drives.
var schemePrefix = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]+):/`)

// Resolve returns the path that a user's path or URL stands for.
func Resolve(location string, settings conf.Settings) (Path, error) {
	if location == "" {
		return Path{}, types.Errorf("INVALID_EMPTY_LOCATION", "a path cannot be empty")
	}
	scheme := LocalScheme
	if match := schemePrefix.FindStringSubmatch(location); match != nil {
		scheme = strings.ToLower(match[1])
	}
	resolve := resolvers[scheme]
	if resolve == nil {
		return Path{}, types.Errorf("UNSUPPORTED_FEATURE", "%s:// paths are not supported, only local files", scheme)
	}
	if scheme != LocalScheme {
		if err := RefuseNetwork(scheme, settings); err != nil {
			return Path{}, err
		}
	}
	return resolve(location, settings)
}

// RefuseNetwork returns an error unless a session with these settings may open a connection for the named source.
func RefuseNetwork(source string, settings conf.Settings) error {
	if conf.FilesRoot.Get(settings) == "" {
		return nil
	}
	return types.Errorf("INSUFFICIENT_PERMISSIONS", "%s is a network source, and a session with %s opens none: %w",
		source, conf.FilesRoot.Name, fs.ErrPermission)
}
