package storage

import (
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

// SchemeOf returns the scheme of a path or URL, in lower case.
func SchemeOf(location string) string {
	if match := schemePrefix.FindStringSubmatch(location); match != nil {
		return strings.ToLower(match[1])
	}
	return LocalScheme
}

// Resolve returns the path that a user's path or URL stands for.
func Resolve(location string, settings conf.Settings) (Path, error) {
	if location == "" {
		return Path{}, types.Errorf("INVALID_EMPTY_LOCATION", "a path cannot be empty")
	}
	scheme := SchemeOf(location)
	resolve := resolvers[scheme]
	if resolve == nil {
		return Path{}, unknownScheme(scheme)
	}
	if scheme != LocalScheme {
		if err := AllowedBy(settings).CheckSource(scheme); err != nil {
			return Path{}, err
		}
	}
	return resolve(location, settings)
}

// connectors names, for each scheme that a connector serves, its folder in connectors.
var connectors = map[string]string{"s3": "s3", "s3a": "s3", "hdfs": "hdfs", "http": "web", "https": "web"}

func unknownScheme(scheme string) error {
	if connector, ok := connectors[scheme]; ok {
		return NotImported(scheme+":// paths", connector)
	}
	return types.Errorf("UNSUPPORTED_FEATURE",
		"%s:// paths are not supported, only local files, s3://, hdfs://, http:// and https://", scheme)
}

// NotImported returns the error for some things, such as "s3:// paths", whose connector the program does not link.
func NotImported(things, connector string) error {
	return types.Errorf("UNSUPPORTED_FEATURE",
		`%s need a connector; add this line to the program: import _ "github.com/gosql-engine/gosql/connectors/%s"`,
		things, connector)
}
