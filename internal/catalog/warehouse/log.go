package warehouse

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

const (
	catalogName = "catalog.json"
	logName     = "catalog-log"
	draftName   = "_gosql_draft"
	// smallCatalog is the size up to which a change just writes the checkpoint again, which costs no more than an entry.
	smallCatalog = 16 << 10
)

// log is the stored catalog: a checkpoint, and a numbered entry for each later change. Entries are
// folded into the checkpoint once they outweigh it, so a change costs the same however large the catalog is.
type log struct {
	root    storage.Path
	catalog *Catalog // as far as it has been read or written
	unseen  []Edit   // that were read, and that the warehouse's user has not adopted yet

	checkpoint stamp
	entryBytes int64 // since the checkpoint
}

// stamp tells one checkpoint from another without reading all of it.
type stamp struct {
	storage.Info
	sequence int64
}

// entry is the content of a file of the log.
type entry struct {
	Version int    `json:"version"`
	Edits   []Edit `json:"edits"`
}

func newLog(root storage.Path) log {
	return log{root: root, catalog: &Catalog{Databases: map[string]Database{}, folders: map[string]int{}}}
}

func (l *log) entryPath(sequence int64) storage.Path {
	return l.root.Join(logName, fmt.Sprintf("%010d.json", sequence))
}

// read takes in what has been written since the last call. If nothing has, it opens just two files.
//
// A checkpoint is written before its entries are deleted. So if the next
// entry is missing, and after that the checkpoint is unchanged, nothing was missed.
func (l *log) read(ctx context.Context) error {
	var newest int64 // of the entries that were there when the checkpoint had been read
	for {
		if err := l.readEntries(ctx); err != nil {
			return err
		}
		switch changed, err := l.readCheckpoint(ctx); {
		case err != nil:
			return err
		case !changed && newest > l.catalog.Sequence:
			l.checkpoint = stamp{} // The next read must find that again.
			return l.nextIsMissing()
		case !changed:
			return nil
		}
		sequences, err := l.entries(ctx)
		if err != nil {
			return err
		}
		newest = slices.Max(append(sequences, 0))
	}
}

func (l *log) nextIsMissing() error {
	return fmt.Errorf("%s is missing", l.root.Relative(l.entryPath(l.catalog.Sequence+1)))
}

func (l *log) readEntries(ctx context.Context) error {
	for l.checkpoint != (stamp{}) {
		path := l.entryPath(l.catalog.Sequence + 1)
		data, err := path.ReadAll(ctx)
		if err != nil {
			return storage.UnlessMissing(err)
		}
		var e entry
		if err := decode(l.root.Relative(path), data, &e); err != nil {
			return err
		}
		for _, edit := range e.Edits {
			if err := l.catalog.check(edit); err != nil {
				return fmt.Errorf("%s is damaged: %w", l.root.Relative(path), err)
			}
		}
		l.advance(e.Edits, len(data))
		l.unseen = append(l.unseen, e.Edits...)
	}
	return nil
}

func (l *log) advance(edits []Edit, size int) {
	l.catalog.apply(edits...)
	l.catalog.Sequence++
	l.entryBytes += int64(size)
}

// entries lists the sequence numbers in the log.
func (l *log) entries(ctx context.Context) (sequences []int64, err error) {
	for file, err := range l.root.Join(logName).List(ctx) {
		if err != nil {
			return nil, storage.UnlessMissing(err)
		}
		if sequence, err := strconv.ParseInt(strings.TrimSuffix(file.Name, ".json"), 10, 64); err == nil {
			sequences = append(sequences, sequence)
		}
	}
	return sequences, nil
}

var sequenceAtStart = regexp.MustCompile(`"sequence":\s*(\d+),`)

// readCheckpoint reports whether the checkpoint has changed, and takes in what it has that is new.
func (l *log) readCheckpoint(ctx context.Context) (changed bool, err error) {
	object, err := l.root.Join(catalogName).Open(ctx)
	if err != nil {
		return false, err
	}
	defer object.Close() //nolint:errcheck // Nothing is written through it.
	start := make([]byte, 64)
	if _, err := object.ReadAt(ctx, start, 0); err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	now := stamp{Info: object.Info()}
	if m := sequenceAtStart.FindSubmatch(start); m != nil {
		now.sequence, _ = strconv.ParseInt(string(m[1]), 10, 64) // Decoding finds a number that is too large.
	}
	if now == l.checkpoint {
		return false, nil
	}
	if onlyFolds := l.checkpoint.sequence < now.sequence && now.sequence <= l.catalog.Sequence; !onlyFolds {
		data := make([]byte, now.Size)
		if _, err := object.ReadAt(ctx, data, 0); err != nil {
			return false, err
		}
		c, err := decodeCatalog(data)
		if err != nil {
			return false, err
		}
		l.unseen = append(l.unseen, l.catalog.editsTo(c)...)
		l.catalog = c
	}
	l.checkpoint, l.entryBytes = now, 0
	return true, nil
}

// write records edits, all or nothing. The caller holds the lock, and has read all that there is.
func (l *log) write(ctx context.Context, edits []Edit) error {
	switch hasGap, err := l.entryPath(l.catalog.Sequence + 2).Exists(ctx); {
	case err != nil:
		return err
	case hasGap:
		return l.nextIsMissing()
	}
	if err := l.root.Join(draftName).Delete(ctx); storage.UnlessMissing(err) != nil {
		return err
	}
	isOld := l.catalog.Version < Version // A reader of version 1 would not look for entries.
	dropsSecret := slices.ContainsFunc(edits, l.catalog.replacesSecret)
	if l.checkpoint.Size <= smallCatalog || isOld || dropsSecret {
		next := l.catalog.clone()
		next.apply(edits...)
		next.Sequence++
		return l.writeCheckpoint(ctx, next)
	}
	if err := l.writeEntry(ctx, edits); err != nil {
		return err
	}
	if l.entryBytes > l.checkpoint.Size {
		_ = l.writeCheckpoint(ctx, l.catalog) // The change counts already, and a later one will try again.
	}
	return nil
}

func (l *log) writeEntry(ctx context.Context, edits []Edit) error {
	data, err := encode(entry{Version, edits})
	if err != nil {
		return err
	}
	folder := l.root.Join(logName)
	if l.catalog.Sequence == l.checkpoint.sequence { // A kill may have left old entries, with a password among them.
		if err := folder.DeleteAll(ctx); err != nil {
			return err
		}
	}
	if err := folder.MakeFolders(ctx); err != nil {
		return err
	}
	path := l.entryPath(l.catalog.Sequence + 1)
	if err := path.PutIfAbsent(ctx, data, access(slices.ContainsFunc(edits, Edit.hasSecret))); err != nil {
		if isThere, _ := path.Exists(ctx); isThere && !errors.Is(err, fs.ErrExist) {
			return unsynced(err)
		}
		return err
	}
	l.advance(edits, len(data))
	return nil
}

// unsynced is the error of a change that others see already. The next read takes it in like one of theirs.
func unsynced(err error) error {
	return fmt.Errorf("%w, but may not outlast a power cut: %w", commit.ErrCommitted, err)
}

// writeCheckpoint makes c the catalog, and deletes the entries, all of which it holds.
func (l *log) writeCheckpoint(ctx context.Context, c *Catalog) error {
	c.Version = Version
	data, err := encode(c)
	if err != nil {
		return err
	}
	draft := l.root.Join(draftName)
	if err := draft.WriteAll(ctx, data, access(anyValue(c.Databases, Database.hasSecret))); err != nil {
		return err
	}
	info, err := draft.Stat(ctx)
	if err != nil {
		return err
	}
	if err := draft.Rename(ctx, l.root.Join(catalogName)); err != nil {
		return err
	}
	if err := l.root.SyncFolder(ctx); err != nil {
		return unsynced(err)
	}
	info.Name = catalogName
	l.catalog, l.checkpoint, l.entryBytes = c, stamp{info, c.Sequence}, 0
	_ = l.root.Join(logName).DeleteAll(ctx) // Nobody reads the entries that stay.
	return nil
}
