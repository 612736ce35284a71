package folder

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
)

// streamLogName is the folder in which a stream, Spark's or ours, lists the files of each batch that it has committed.
// Batch n has the file n, or n.compact, which lists the files of all earlier batches too.
const streamLogName = "_spark_metadata"

const (
	compactEnding = ".compact"
	// compactInterval is Spark's default. Its reader infers the interval from the names, and needs it to stay the same.
	compactInterval  = 10
	streamLogVersion = "v1"
)

// loggedFile is a line of a stream's log.
type loggedFile struct {
	Path        string `json:"path"` // a URL
	Size        int64  `json:"size"`
	IsDir       bool   `json:"isDir"`
	Modified    int64  `json:"modificationTime"` // in milliseconds from 1970
	Replication int    `json:"blockReplication"`
	BlockSize   int64  `json:"blockSize"`
	Action      string `json:"action"`
}

// batchOf returns the batch that an entry of the log is for, or -1.
func batchOf(name string) int64 {
	number, err := strconv.ParseUint(strings.TrimSuffix(name, compactEnding), 10, 63)
	if err != nil {
		return -1
	}
	return int64(number)
}

// streamLog is the files that a stream has committed to a folder.
type streamLog struct {
	folder storage.Path
	// unclaimed has their paths, by last part. A path is where the file was written; the folder may have moved since.
	unclaimed map[string][]string
}

func newStreamLog(folder storage.Path) *streamLog { return &streamLog{folder, map[string][]string{}} }

var errLacksBatch = errors.New(streamLogName + " lacks batch")

// readStreamLog tries until it fails twice in the same way, since the stream adds and deletes entries meanwhile.
func readStreamLog(ctx context.Context, folder storage.Path) (*streamLog, error) {
	for previous, attempt := "", 1; ; attempt++ {
		log, err := readListedBatches(ctx, folder)
		mayPass := errors.Is(err, errLacksBatch) || errors.Is(err, fs.ErrNotExist)
		if !mayPass || err.Error() == previous || attempt == maxAttempts {
			return log, err
		}
		previous = err.Error()
	}
}

func readListedBatches(ctx context.Context, folder storage.Path) (*streamLog, error) {
	entries, err := folder.Join(streamLogName).Entries(ctx)
	if err != nil {
		return nil, err
	}
	names := map[int64]string{}
	first, last := int64(0), int64(-1)
	for _, entry := range entries {
		number := batchOf(entry.Name)
		names[number], last = entry.Name, max(last, number)
		if strings.HasSuffix(entry.Name, compactEnding) {
			first = max(first, number)
		}
	}
	var needed []string
	for number := first; number <= last; number++ {
		if names[number] == "" {
			return nil, fmt.Errorf("%w %d", errLacksBatch, number)
		}
		needed = append(needed, names[number])
	}
	log := newStreamLog(folder)
	for some := range slices.Chunk(needed, compactInterval) {
		if err := log.read(ctx, some...); err != nil {
			return nil, err
		}
	}
	return log, nil
}

// readEntries returns the lines that some entries of a folder's log have after their version.
func readEntries(ctx context.Context, folder storage.Path, names []string) ([][]byte, error) {
	contents := make([][]byte, len(names))
	return contents, each(ctx, folder.IsRemote(), len(names), func(ctx context.Context, i int) error {
		data, err := folder.Join(streamLogName, names[i]).ReadAll(ctx)
		if err != nil {
			return err
		}
		version, lines, _ := bytes.Cut(data, []byte("\n"))
		if string(bytes.TrimSpace(version)) != streamLogVersion {
			return fmt.Errorf("%s/%s starts with %.20q, and only version v1 is supported", streamLogName, names[i], version)
		}
		contents[i] = bytes.TrimSpace(lines)
		return nil
	})
}

// read takes in some entries.
func (l *streamLog) read(ctx context.Context, names ...string) error {
	contents, err := readEntries(ctx, l.folder, names)
	if err != nil {
		return err
	}
	for i, lines := range contents {
		if err := l.add(lines); err != nil {
			return fmt.Errorf("%s/%s: %w", streamLogName, names[i], err)
		}
	}
	return nil
}

func (l *streamLog) add(lines []byte) error {
	for decoder := json.NewDecoder(bytes.NewReader(lines)); decoder.More(); {
		var file loggedFile
		if err := decoder.Decode(&file); err != nil {
			return err
		}
		written, err := url.PathUnescape(file.Path)
		if err != nil {
			return err
		}
		base := path.Base(written)
		l.unclaimed[base] = slices.DeleteFunc(l.unclaimed[base], func(other string) bool { return other == written })
		if file.Action != "delete" {
			l.unclaimed[base] = append(l.unclaimed[base], written)
		}
	}
	return nil
}

// claim reports whether the log names a file that was found.
func (l *streamLog) claim(file storage.Path) bool {
	candidates, ending := l.unclaimed[file.Base()], "/"+l.folder.Relative(file)
	at := slices.IndexFunc(candidates, func(written string) bool { return strings.HasSuffix(written, ending) })
	if at >= 0 {
		l.unclaimed[file.Base()] = slices.Delete(candidates, at, at+1)
	}
	return at >= 0
}

// checkAllClaimed fails if the log names a file that was not found, since rows would be missing.
func (l *streamLog) checkAllClaimed() error {
	missing := slices.Concat(slices.Collect(maps.Values(l.unclaimed))...)
	if len(missing) > 0 {
		return fmt.Errorf("%s lists %s, which is not there", streamLogName, slices.Min(missing))
	}
	return nil
}
