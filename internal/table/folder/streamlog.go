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
	batches := map[int]string{}
	first, last := 0, -1
	for _, entry := range entries {
		digits, compact := strings.CutSuffix(entry.Name, ".compact")
		number, err := strconv.Atoi(digits)
		if err != nil {
			continue
		}
		batches[number], last = entry.Name, max(last, number)
		if compact {
			first = max(first, number)
		}
	}
	log := &streamLog{folder, map[string][]string{}}
	for number := first; number <= last; number++ {
		if batches[number] == "" {
			return nil, fmt.Errorf("%s lacks batch %d", streamLogName, number)
		}
		if err := log.read(ctx, batches[number]); err != nil {
			return nil, fmt.Errorf("%s/%s: %w", streamLogName, batches[number], err)
		}
	}
	return log, nil
}

// read takes in one file of the log: a version, and then a line of JSON for each file.
func (l *streamLog) read(ctx context.Context, name string) error {
	data, err := l.folder.Join(streamLogName, name).ReadAll(ctx)
	if err != nil {
		return err
	}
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
