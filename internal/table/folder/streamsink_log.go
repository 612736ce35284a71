package folder

import (
	"context"
	"encoding/json"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/fileset"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/rolling"
)

// entryOf returns the log's entry for a batch. Spark takes each line after the first for a file, even an empty one.
// A storage puts an entry only as a whole, so a compaction's is charged to the lease.
func (s *streamSink) entryOf(ctx context.Context, lease *memory.Lease, batch int64, files []*rolling.Made) ([]byte, error) {
	const blockSize = 32 << 20 // Spark needs one, and gives this for a disk.
	var own []byte
	for _, file := range files {
		line, err := json.Marshal(loggedFile{
			Path: fileset.URL(format.NewFile(s.path.Join(file.Name), storage.Info{})), Size: file.Size,
			Modified: file.Finished.UnixMilli(), Replication: 1, BlockSize: blockSize, Action: "add",
		})
		if err != nil {
			return nil, err
		}
		own = append(append(own, '\n'), line...)
	}
	if !isCompaction(batch) {
		return append([]byte(streamLogVersion), own...), nil
	}
	earlier, err := s.describeEntries(ctx, max(batch-compactInterval, 0), batch)
	if err != nil {
		return nil, rolling.Failed(s.path, err)
	}
	oldest := time.Now().Add(-s.retention).UnixMilli()
	size := int64(len(streamLogVersion) + len(own))
	if s.retention == 0 {
		for _, entry := range earlier {
			size += entry.Size
		}
	} else if err := s.eachRetained(ctx, earlier, oldest, func(line []byte) { size += 1 + int64(len(line)) }); err != nil {
		return nil, err
	}
	if err := lease.Need("the list of a stream's files, which the option retention shortens,", size); err != nil {
		return nil, err
	}
	content := append(make([]byte, 0, size), streamLogVersion...)
	err = s.eachRetained(ctx, earlier, oldest, func(line []byte) { content = append(append(content, '\n'), line...) })
	return append(content, own...), err
}

// describeEntries returns the entries of the batches from one up to another.
func (s *streamSink) describeEntries(ctx context.Context, from, to int64) ([]storage.Info, error) {
	entries := make([]storage.Info, to-from)
	return entries, each(ctx, s.path.IsRemote(), len(entries), func(ctx context.Context, i int) (err error) {
		entries[i], err = s.logFile(entryName(from + int64(i))).Stat(ctx)
		return err
	})
}

// eachRetained yields the lines that a compaction takes over from some entries. Oldest counts only with a retention.
func (s *streamSink) eachRetained(ctx context.Context, entries []storage.Info, oldest int64, yield func(line []byte)) error {
	for _, entry := range entries {
		if err := eachLine(ctx, s.path, entry, func(line []byte) error {
			if s.retention > 0 {
				var file loggedFile
				if err := json.Unmarshal(line, &file); err != nil || file.Modified < oldest {
					return err
				}
			}
			yield(line)
			return nil
		}); err != nil {
			return rolling.Failed(s.path, err)
		}
	}
	return nil
}

// filesOf returns the last parts of the names that the log has for a batch. Each tells its run.
func (s *streamSink) filesOf(ctx context.Context, batch int64) (map[string]bool, error) {
	entries, err := s.describeEntries(ctx, batch, batch+1)
	if err != nil {
		return nil, err
	}
	names := map[string]bool{}
	return names, eachLogged(ctx, s.path, entries[0], func(file loggedFile) error {
		written, err := url.PathUnescape(file.Path)
		if name := path.Base(written); streamedBatch(name) == batch {
			names[name] = true
		}
		return err
	})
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
	isLogged, err := s.filesOf(ctx, batch)
	if err != nil {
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
				} else if !isLogged[entry.Name] {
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
