package folder

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
)

// streamLogName is the folder in which a stream of Spark's lists the files of each batch that it has committed.
// Batch n has the file n, or n.compact, which lists the files of all earlier batches too.
const streamLogName = "_spark_metadata"

// streamLog is the files that a stream has committed to a folder.
type streamLog struct {
	folder storage.Path
	// unclaimed has their paths, by last part. A path is where the file was written; the folder may have moved since.
	unclaimed map[string][]string
}

func readStreamLog(ctx context.Context, folder storage.Path) (*streamLog, error) {
	entries, err := folder.Join(streamLogName).Entries(ctx)
	if err != nil {
		return nil, err
	}
	batches := map[int]storage.Info{}
	first, last := 0, -1
	for _, entry := range entries {
		digits, compact := strings.CutSuffix(entry.Name, ".compact")
		number, err := strconv.Atoi(digits)
		if err != nil {
			continue
		}
		batches[number], last = entry, max(last, number)
		if compact {
			first = max(first, number)
		}
	}
	var needed []storage.Info
	for number := first; number <= last; number++ {
		if batches[number].Name == "" {
			return nil, fmt.Errorf("%s lacks batch %d", streamLogName, number)
		}
		needed = append(needed, batches[number])
	}
	const atOnce = 10 // Spark compacts its log after so many batches, unless told otherwise.
	log := &streamLog{folder, map[string][]string{}}
	for some := range slices.Chunk(needed, atOnce) {
		if err := log.readBatches(ctx, some); err != nil {
			return nil, err
		}
	}
	return log, nil
}

func (l *streamLog) readBatches(ctx context.Context, batches []storage.Info) error {
	contents := make([][]byte, len(batches))
	if err := each(ctx, l.folder.IsRemote(), len(batches), func(ctx context.Context, i int) (err error) {
		contents[i], err = l.folder.Join(streamLogName, batches[i].Name).ReadAll(ctx)
		return err
	}); err != nil {
		return err
	}
	for i, content := range contents {
		if err := l.add(content); err != nil {
			return fmt.Errorf("%s/%s: %w", streamLogName, batches[i].Name, err)
		}
	}
	return nil
}

// add takes in one file of the log: a version, and then a line of JSON for each file.
func (l *streamLog) add(data []byte) error {
	version, lines, _ := bytes.Cut(data, []byte("\n"))
	if string(bytes.TrimSpace(version)) != "v1" {
		return fmt.Errorf("it starts with %.20q, and only version v1 is supported", version)
	}
	for decoder := json.NewDecoder(bytes.NewReader(lines)); decoder.More(); {
		var file struct{ Path, Action string }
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
