package folder

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/fileset"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/rolling"
)

// entryOf returns the log's entry for a batch. Spark takes each line after the first for a file, even an empty one.
func (s *streamSink) entryOf(ctx context.Context, batch int64, files []*rolling.Made) ([]byte, error) {
	const blockSize = 32 << 20 // Spark needs one, and gives this for a disk.
	parts := [][]byte{[]byte(streamLogVersion)}
	if isCompaction(batch) {
		earlier, err := s.retainedBefore(ctx, batch)
		if err != nil {
			return nil, err
		}
		parts = append(parts, earlier...)
	}
	for _, file := range files {
		line, err := json.Marshal(loggedFile{
			Path: fileset.URL(format.NewFile(s.path.Join(file.Name), storage.Info{})), Size: file.Size,
			Modified: file.Finished.UnixMilli(), Replication: 1, BlockSize: blockSize, Action: "add",
		})
		if err != nil {
			return nil, err
		}
		parts = append(parts, line)
	}
	return bytes.Join(slices.DeleteFunc(parts, func(part []byte) bool { return len(part) == 0 }), []byte("\n")), nil
}

// retainedBefore returns the lines that a compaction takes over from the one before, and from the batches since.
func (s *streamSink) retainedBefore(ctx context.Context, batch int64) (retained [][]byte, _ error) {
	var names []string
	for earlier := max(batch-compactInterval, 0); earlier < batch; earlier++ {
		names = append(names, entryName(earlier))
	}
	entries, err := readEntries(ctx, s.path, names)
	if err != nil || s.retention == 0 {
		return entries, err
	}
	oldest := time.Now().Add(-s.retention).UnixMilli()
	for _, lines := range entries {
		for line := range bytes.Lines(lines) {
			var file loggedFile
			if err := json.Unmarshal(line, &file); err != nil {
				return nil, err
			}
			if file.Modified >= oldest {
				retained = append(retained, bytes.TrimSpace(line))
			}
		}
	}
	return retained, nil
}

// pruneLog deletes the entries that compactions have taken over, and the drafts of killed runs. Spark's reader fails
// if an entry goes after it has listed the log, so recent ones stay. What fails is left for the next time.
func (s *streamSink) pruneLog(ctx context.Context) {
	const keptBatches, keptFor = 10 * compactInterval, 3 * time.Second
	if s.last < keptBatches {
		return
	}
	entries, _ := s.logFile("").Entries(ctx)
	var now time.Time // by the storage's clock
	for _, entry := range entries {
		if entry.Modified.After(now) {
			now = entry.Modified
		}
	}
	var expired []storage.Path
	for _, entry := range entries {
		batch := batchOf(entry.Name)
		isNeedless := batch >= 0 && batch < s.last-keptBatches || strings.HasPrefix(entry.Name, ".")
		if isNeedless && now.Sub(entry.Modified) > keptFor {
			expired = append(expired, s.logFile(entry.Name))
		}
	}
	_ = commit.Delete(ctx, expired)
}

// sweep deletes the files that killed runs have written for a batch. It must come after the batch is committed,
// since a run that only seems dead could otherwise still commit them. What it cannot delete only takes room.
func (s *streamSink) sweep(ctx context.Context, batch int64) {
	log := newStreamLog(s.path)
	if log.read(ctx, entryName(batch)) != nil {
		return
	}
	for level := []storage.Path{s.path}; len(level) > 0; {
		listings := make([][]storage.Info, len(level))
		_ = each(ctx, s.path.IsRemote(), len(level), func(ctx context.Context, i int) error {
			listings[i] = s.foldersAndFilesOf(ctx, level[i], batch)
			return nil
		})
		var below, litter []storage.Path
		for i, entries := range listings {
			for _, entry := range entries {
				if at := level[i].Join(entry.Name); entry.Kind == storage.Folder {
					below = append(below, at)
				} else if log.unclaimed[entry.Name] == nil { // The last part of a name tells its run.
					litter = append(litter, at)
				}
			}
		}
		_ = commit.Delete(ctx, litter)
		level = below
	}
}

// foldersAndFilesOf lists the partitions in a folder, and the files that any run has written there for a batch.
func (s *streamSink) foldersAndFilesOf(ctx context.Context, folder storage.Path, batch int64) (found []storage.Info) {
	for entry, err := range folder.List(ctx) {
		if err != nil {
			break
		}
		if entry.Kind != storage.Folder {
			if streamedBatch(entry.Name) == batch {
				found = append(found, entry)
			}
		} else if key, _, ok := table.ParseFolder(entry.Name); ok && s.isKeyAt(folder, key) {
			found = append(found, entry)
		}
	}
	return found
}

// isKeyAt reports whether the sink would make folders of a key within a folder. Others may be another stream's.
func (s *streamSink) isKeyAt(folder storage.Path, key string) bool {
	above, _, _ := parseFolders(folder, s.path)
	keys := s.layout.keyNames
	return len(above) < len(keys) && strings.EqualFold(keys[len(above)], key)
}
