package txlog

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"regexp"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// Folder is the name of the log's folder within a table's.
const Folder = "_delta_log"

// ErrNoTable is wrapped by the error for a folder that has no log, or one without entries.
var ErrNoTable = errors.New("it is not a Delta table")

// Log is the log of one table. It is safe for many goroutines.
type Log struct {
	root   storage.Path
	folder storage.Path
	source format.Source
	memo   *memo
}

// Open returns the log of the table in a folder. It touches no storage.
func Open(root storage.Path, source format.Source) *Log {
	return &Log{root: root, folder: root.Join(Folder), source: source, memo: recent.find(root)}
}

// entry returns the path of a version's commit.
func (l *Log) entry(version int64) storage.Path {
	return l.folder.Join(versionPrefix(version) + ".json")
}

// Actions returns what one commit holds, in its order. If the entry is missing, the error wraps [fs.ErrNotExist].
func (l *Log) Actions(ctx context.Context, version int64) ([]Action, error) {
	r := l.newReading()
	r.withCommitInfo = true
	found, err := r.jsonFile(ctx, l.entry(version), nil)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, types.Errorf(classGap, "the log entry %s is missing: %w", l.entry(version), fs.ErrNotExist)
	}
	return found.actions, format.Failed(l.entry(version).String(), err)
}

var schemePrefix = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9+.-]+:/`)

// Locate returns the file that an action's path stands for. The storage keeps it within gosql.files.root.
func (l *Log) Locate(uri string) (storage.Path, error) {
	switch {
	case strings.HasPrefix(uri, "/"):
		return storage.Path{Storage: l.root.Storage, Name: "/"}.Join(unescape(uri)), nil
	case strings.Contains(uri, ":/") && schemePrefix.MatchString(uri):
		return storage.Resolve(unescape(uri), l.source.Settings)
	}
	return l.root.Join(unescape(uri)), nil
}

// unescape takes a path that is no valid URI as it stands, since some writers do not escape theirs.
func unescape(uri string) string {
	if path, err := url.PathUnescape(uri); err == nil {
		return path
	}
	return uri
}

// PathKey returns a text that is the same for all spellings of an action's path.
func PathKey(uri string) string {
	if strings.HasPrefix(uri, "file:/") {
		uri = "/" + strings.TrimLeft(strings.TrimPrefix(uri, "file:"), "/")
	}
	if strings.IndexByte(uri, '%') < 0 {
		return uri
	}
	return unescape(uri)
}

// URI returns the path that an action gives for a file's name within the table.
func URI(relative string) string {
	// A colon in the first part would read as the end of a scheme.
	return strings.ReplaceAll((&url.URL{Path: relative}).EscapedPath(), ":", "%3A")
}
