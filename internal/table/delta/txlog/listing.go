package txlog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
)

const (
	versionDigits      = 20
	classicEnding      = ".checkpoint.parquet"
	checksumEnding     = ".crc"
	lastCheckpointName = "_last_checkpoint"
	sidecarFolder      = "_sidecars"
)

func versionPrefix(version int64) string { return fmt.Sprintf("%0*d", versionDigits, version) }

// logFile is a file in the log's folder whose name starts with a version.
type logFile struct {
	version int64
	storage.Info
}

func (f logFile) ending() string { return f.Name[versionDigits:] }

// sameFile reports whether two descriptions are of one version of one file.
func sameFile(a, b storage.Info) bool {
	return a.Size == b.Size && a.Modified.Equal(b.Modified) && a.Identity == b.Identity
}

// checkpoint is all the files of one, without its sidecars.
type checkpoint struct {
	version int64
	files   []logFile
}

// noCheckpoint is where a replay of all entries starts.
var noCheckpoint = checkpoint{version: -1}

// listing is the log's folder from a version on. Its slices are in the order of the names.
type listing struct {
	from        int64
	files       []logFile // of all kinds
	entries     []logFile
	checkpoints []checkpoint // those that are complete
	latest      int64        // that the table is known to have reached, or -1
	// absent is a file that the latest checkpoint lacks. It means nothing if a complete checkpoint is as late.
	absent logFile
}

// A checkpoint is classic, a part of several, or named by a UUID.
var checkpointEnding = regexp.MustCompile(
	`^\.checkpoint(?:\.parquet|\.(\d{10})\.(\d{10})\.parquet|\.[0-9a-fA-F-]{36}\.(?:json|parquet))$`)

func (l *Log) list(ctx context.Context, from int64) (*listing, error) {
	list, after := &listing{from: from, latest: -1, absent: logFile{version: -1}}, ""
	if from > 0 {
		after = versionPrefix(from)
	}
	for info, err := range l.folder.ListAfter(ctx, after) {
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(info.Name) <= versionDigits || info.Name[versionDigits] != '.' {
			continue
		}
		version, err := strconv.ParseUint(info.Name[:versionDigits], 10, 62)
		if err != nil {
			continue
		}
		if info.Kind == storage.Link {
			if target, err := l.folder.Join(info.Name).Stat(ctx); err == nil { // Otherwise reading it says what is wrong.
				info = target
			}
		}
		list.files = append(list.files, logFile{int64(version), info})
	}
	slices.SortFunc(list.files, compareFiles)
	list.classify()
	return list, nil
}

func compareFiles(a, b logFile) int {
	if a.version != b.version {
		return cmp.Compare(a.version, b.version)
	}
	return strings.Compare(a.Name, b.Name)
}

func (s *listing) classify() {
	type set struct{ version, count int64 }
	parts := map[set][]logFile{}
	for _, f := range s.files {
		if f.ending() == ".json" {
			s.entries, s.latest = append(s.entries, f), f.version
			continue
		}
		if f.ending() == checksumEnding { // It is written after its entry.
			s.latest = f.version
			continue
		}
		match := checkpointEnding.FindStringSubmatch(f.ending())
		if match == nil {
			continue
		}
		s.latest = f.version
		if match[1] == "" {
			s.checkpoints = append(s.checkpoints, checkpoint{f.version, []logFile{f}})
			continue
		}
		part, _ := strconv.ParseInt(match[1], 10, 64)
		count, _ := strconv.ParseInt(match[2], 10, 64)
		key := set{f.version, count}
		if part == int64(len(parts[key]))+1 {
			parts[key] = append(parts[key], f)
		}
		if found := int64(len(parts[key])); found == count && part == count && count > 0 {
			s.checkpoints = append(s.checkpoints, checkpoint{f.version, parts[key]})
		} else {
			s.lack(f.version, fmt.Sprintf(".checkpoint.%010d.%010d.parquet", found+1, count))
		}
	}
}

func (s *listing) lack(version int64, ending string) {
	s.absent = logFile{version, storage.Info{Name: versionPrefix(version) + ending}}
}

// expect takes in the version that _last_checkpoint names, or -1.
func (s *listing) expect(hint int64) {
	s.latest = max(s.latest, hint)
	if hint > s.absent.version {
		s.lack(hint, classicEnding)
	}
}

// has reports whether a file is listed, and unchanged.
func (s *listing) has(f logFile) bool {
	i, found := slices.BinarySearchFunc(s.files, f, compareFiles)
	return found && sameFile(s.files[i].Info, f.Info)
}

// starts returns where a replay up to a version may start, the latest first.
func (s *listing) starts(version int64) []checkpoint {
	var starts []checkpoint
	for _, c := range slices.Backward(s.checkpoints) {
		if c.version <= version {
			starts = append(starts, c)
		}
	}
	return append(starts, noCheckpoint)
}

// earliest returns the first version that a full listing leads to. It is 0 if it leads to none.
func (s *listing) earliest() int64 {
	if len(s.checkpoints) == 0 || len(s.entries) > 0 && s.entries[0].version == 0 {
		return 0
	}
	return s.checkpoints[0].version
}

// listed returns the entries from one version to another, as far as they are listed.
func (s *listing) listed(first, last int64) []logFile {
	index := func(version int64) int {
		i, _ := slices.BinarySearchFunc(s.entries, version, func(f logFile, v int64) int { return cmp.Compare(f.version, v) })
		return i
	}
	return s.entries[index(first):index(max(first, last+1))]
}

// entries returns all the entries from one version to another. A listing that was made while others wrote may
// lack one and have the next, so it looks for each that is not listed.
func (l *Log) entries(ctx context.Context, list *listing, first, last int64) ([]logFile, error) {
	listed := list.listed(first, last)
	if int64(len(listed)) == last-first+1 {
		return listed, nil
	}
	var entries []logFile
	for version := first; version <= last; version++ {
		if len(listed) > 0 && listed[0].version == version {
			entries, listed = append(entries, listed[0]), listed[1:]
			continue
		}
		info, err := l.entry(version).Stat(ctx)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, l.missing(version, last)
		} else if err != nil {
			return nil, err
		}
		entries = append(entries, logFile{version, info})
	}
	return entries, nil
}

// lastCheckpoint is the content of _last_checkpoint.
type lastCheckpoint struct {
	Version       int64 `json:"version"`
	Size          int64 `json:"size"` // in actions
	SizeInBytes   int64 `json:"sizeInBytes"`
	NumOfAddFiles int64 `json:"numOfAddFiles"`
}

// hint returns the version that _last_checkpoint names, or -1. The file is only a hint, so no fault in it is an error.
func (l *Log) hint(ctx context.Context) int64 {
	last := struct{ Version int64 }{-1}
	if !l.readOptional(ctx, lastCheckpointName, &last) || last.Version >= 1<<62 {
		return -1
	}
	return max(last.Version, -1)
}

// readOptional decodes a JSON file that a log is whole without, and reports whether it could.
func (l *Log) readOptional(ctx context.Context, name string, into any) bool {
	path := l.folder.Join(name)
	info, err := path.Stat(ctx)
	if err != nil || info.Kind != storage.File || info.Size > l.source.MostHeld() {
		return false
	}
	data, err := path.ReadListed(ctx, info)
	return err == nil && json.Unmarshal(data, into) == nil
}
