package folder

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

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
	folder  storage.Path
	entries []storage.Info // those that it has read
	// unclaimed has their paths, by last part. A path is where the file was written; the folder may have moved since.
	// Copies of a log share the slices, so none is changed in place.
	unclaimed map[string][]string
	held      int64 // about the bytes that those took before any was claimed
}

func (l *streamLog) clone() *streamLog {
	return &streamLog{l.folder, slices.Clip(l.entries), maps.Clone(l.unclaimed), l.held}
}

var errLacksBatch = errors.New(streamLogName + " lacks batch")

// readStreamLog tries until it fails twice in the same way, since the stream adds and deletes entries meanwhile.
func (f *finder) readStreamLog(ctx context.Context, folder storage.Path) (*streamLog, error) {
	for previous, attempt := "", 1; ; attempt++ {
		log, err := f.readListedBatches(ctx, folder)
		mayPass := errors.Is(err, errLacksBatch) || errors.Is(err, fs.ErrNotExist)
		if !mayPass || err.Error() == previous || attempt == maxAttempts {
			return log, err
		}
		previous = err.Error()
	}
}

func (f *finder) readListedBatches(ctx context.Context, folder storage.Path) (*streamLog, error) {
	entries, err := folder.Join(streamLogName).Entries(ctx)
	if err != nil {
		return nil, err
	}
	batches := map[int64]storage.Info{}
	first, last := int64(0), int64(-1)
	for _, entry := range entries {
		number := batchOf(entry.Name)
		batches[number], last = entry, max(last, number)
		if strings.HasSuffix(entry.Name, compactEnding) {
			first = max(first, number)
		}
	}
	var needed []storage.Info
	for number := first; number <= last; number++ {
		if batches[number].Name == "" {
			return nil, fmt.Errorf("%w %d", errLacksBatch, number)
		}
		needed = append(needed, batches[number])
	}
	log := &streamLog{folder: folder, unclaimed: map[string][]string{}}
	if kept, ok := f.keptLogs.Load(folder); ok {
		if known := kept.(*streamLog); slices.Equal(known.entries, needed[:min(len(needed), len(known.entries))]) {
			log = known.clone()
		}
	}
	for some := range slices.Chunk(needed[len(log.entries):], compactInterval) {
		if err := f.readEntries(ctx, log, some); err != nil {
			return nil, err
		}
	}
	if f.keepsLogs {
		f.keptLogs.Store(folder, log.clone())
	}
	return log, nil
}

// readEntries adds some entries to a log, unless that would outgrow the share of memory that a list of files has.
func (f *finder) readEntries(ctx context.Context, log *streamLog, entries []storage.Info) error {
	type change struct {
		written   string
		isDeleted bool
	}
	const overhead = 120 // of a path in changes, and then in the log
	changes := make([][]change, len(entries))
	var held atomic.Int64
	if err := each(ctx, log.folder.IsRemote(), len(entries), func(ctx context.Context, i int) error {
		return eachLogged(ctx, log.folder, entries[i], func(file loggedFile) error {
			written, err := url.PathUnescape(file.Path)
			if log.held+held.Add(overhead+int64(len(written))) > f.most {
				return f.tooManyFiles(int64(len(log.unclaimed) + len(changes[i])))
			}
			changes[i] = append(changes[i], change{written, file.Action == "delete"})
			return err
		})
	}); err != nil {
		return err
	}
	log.entries, log.held = append(log.entries, entries...), log.held+held.Load()
	for _, ofEntry := range changes {
		for _, c := range ofEntry {
			base := path.Base(c.written)
			paths := slices.Clone(log.unclaimed[base])
			paths = slices.DeleteFunc(paths, func(other string) bool { return other == c.written })
			if !c.isDeleted {
				paths = append(paths, c.written)
			}
			log.unclaimed[base] = paths
		}
	}
	return nil
}

// eachLine yields the lines that an entry of a folder's log has after its version. It holds little of it at a time.
func eachLine(ctx context.Context, folder storage.Path, entry storage.Info, yield func(line []byte) error) error {
	const block, longestLine = 1 << 20, 16 << 20
	object, err := folder.Join(streamLogName, entry.Name).OpenListed(ctx, entry)
	if err != nil {
		return err
	}
	defer object.Close() //nolint:errcheck // Nothing is written through it.
	size := object.Info().Size
	lines := bufio.NewScanner(io.NewSectionReader(objectReader{ctx, object}, 0, size))
	lines.Buffer(make([]byte, min(size+1, block)), longestLine)
	if lines.Scan(); lines.Err() == nil && string(bytes.TrimSpace(lines.Bytes())) != streamLogVersion {
		return fmt.Errorf("%s/%s starts with %.20q, and only version v1 is supported",
			streamLogName, entry.Name, lines.Bytes())
	}
	for err == nil && lines.Scan() {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			err = yield(line)
		}
	}
	if err = cmp.Or(lines.Err(), err); err != nil {
		return fmt.Errorf("%s/%s: %w", streamLogName, entry.Name, err)
	}
	return nil
}

// eachLogged is eachLine for the files that the lines describe.
func eachLogged(ctx context.Context, folder storage.Path, entry storage.Info, yield func(loggedFile) error) error {
	return eachLine(ctx, folder, entry, func(line []byte) error {
		var file loggedFile
		if err := json.Unmarshal(line, &file); err != nil {
			return err
		}
		return yield(file)
	})
}

// objectReader is an object as an [io.ReaderAt].
type objectReader struct {
	ctx    context.Context
	object storage.Object
}

func (r objectReader) ReadAt(p []byte, offset int64) (int, error) {
	return r.object.ReadAt(r.ctx, p, offset)
}

// claim reports whether the log names a file that was found.
func (l *streamLog) claim(file storage.Path) bool {
	candidates, ending := l.unclaimed[file.Base()], "/"+l.folder.Relative(file)
	at := slices.IndexFunc(candidates, func(written string) bool { return strings.HasSuffix(written, ending) })
	if at >= 0 {
		l.unclaimed[file.Base()] = slices.Concat(candidates[:at], candidates[at+1:])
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
