package txlog

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

// newest stands for whichever version is the latest.
const newest = math.MaxInt64

// The classes of the errors for a file that the log lacks.
const (
	classGap       = "DELTA_VERSIONS_NOT_CONTIGUOUS"
	classTruncated = "DELTA_TRUNCATED_TRANSACTION_LOG"
)

// Latest returns the table's state now.
func (l *Log) Latest(ctx context.Context) (*State, error) { return l.load(ctx, newest) }

// At returns the table's state at a version.
func (l *Log) At(ctx context.Context, version int64) (*State, error) {
	return l.load(ctx, min(version, newest-1))
}

func (l *Log) load(ctx context.Context, version int64) (*State, error) {
	known := l.memo.head.Load()
	if known != nil && version < known.Version {
		h, err := l.settle(ctx, nil, version)
		if err != nil {
			return nil, err
		}
		return h.State, nil
	}
	h, err := l.follow(ctx, known, version)
	if h == nil && err == nil {
		h, err = l.settle(ctx, known, version)
	}
	if errors.Is(err, ErrNoTable) {
		l.memo.head.CompareAndSwap(known, nil)
	}
	if err != nil {
		return nil, err
	}
	l.memo.head.CompareAndSwap(known, h)
	recent.keep(l.memo, l.source.MostHeld())
	return h.State, nil
}

// follow brings a state up to date by asking for the next entries by name, or returns nil if the log must be listed.
// A listing costs as much as the log is long, so a long log that is in steady use is listed only now and then.
// On a remote storage the listing takes fewer round trips.
func (l *Log) follow(ctx context.Context, known *head, version int64) (*head, error) {
	const longLog, trusted, mostEntries = 100, time.Second, 32
	if known == nil || known.Version < longLog || time.Since(known.listed) > trusted || l.root.IsRemote() {
		return nil, nil
	}
	var entries []logFile
	for next := known.Version + 1; next <= version; next++ {
		info, err := l.entry(next).Stat(ctx)
		if errors.Is(err, fs.ErrNotExist) && version == newest {
			if _, err := l.entry(next + 1).Stat(ctx); errors.Is(err, fs.ErrNotExist) {
				break
			}
		}
		if err != nil || len(entries) == mostEntries {
			return nil, nil
		}
		entries = append(entries, logFile{next, info})
	}
	// This comes last: a clean-up deletes the oldest first, so while this file is there it has taken no later one.
	last := known.basis[len(known.basis)-1]
	if info, err := l.folder.Join(last.Name).Stat(ctx); err != nil || !sameFile(info, last.Info) {
		return nil, nil
	}
	h, err := l.advance(ctx, known, entries)
	if err != nil {
		return nil, ctx.Err()
	}
	h.basis = append(slices.Clip(known.basis), entries...)
	if len(entries) > 0 && l.checkTotals(ctx, h) != nil {
		return nil, nil
	}
	return h, nil
}

// settle is read, again and again while files go missing. Another engine's clean-up can take any file between a
// listing and its reading, so only the same failure twice in a row is the log's own.
func (l *Log) settle(ctx context.Context, known *head, version int64) (*head, error) {
	const mostAttempts = 20
	var previous string
	for attempt := 1; ; attempt++ {
		h, err := l.read(ctx, known, version)
		if !types.HasClass(err, classGap, classTruncated) || err.Error() == previous || attempt == mostAttempts {
			return h, err
		}
		previous = err.Error()
	}
}

// read lists as little of the log as will do, and returns the state at a version. known may be nil.
func (l *Log) read(ctx context.Context, known *head, version int64) (*head, error) {
	hint := int64(-1)
	if known == nil || !l.root.IsRemote() { // A known state tells where to start, which saves the round trips.
		hint = l.hint(ctx) // Before the listing, which so has every entry that the hint knows of.
	}
	from := hint
	if known != nil {
		from = known.basis[0].version
	}
	if from > 0 && from <= version {
		h, err := l.readListed(ctx, from, hint, known, version)
		if h != nil || err != nil && !types.HasClass(err, classGap, classTruncated) {
			return h, err
		}
	}
	return l.readListed(ctx, 0, hint, known, version)
}

// readListed is read with a listing from a version on. It returns nil if it needs a longer one.
func (l *Log) readListed(ctx context.Context, from, hint int64, known *head, version int64) (*head, error) {
	began := time.Now()
	list, err := l.list(ctx, from)
	if err != nil {
		return nil, err
	}
	list.expect(hint)
	latest := list.latest
	if known != nil && slices.ContainsFunc(known.basis, list.has) { // It is the same table, which cannot go backwards.
		latest = max(latest, known.Version)
	}
	if version == newest {
		version = latest
	}
	starts := list.starts(version)
	switch {
	case from > 0 && (len(starts) == 1 || version > latest):
		return nil, nil
	case latest < 0:
		return nil, types.Errorf("DELTA_MISSING_DELTA_TABLE", "%s has no entries in %s: %w", l.root, Folder, ErrNoTable)
	case version > latest || version < list.earliest():
		return nil, types.Errorf("DELTA_VERSION_NOT_FOUND", "the table %s has no version %d; its versions are %d to %d",
			l.root, version, list.earliest(), latest)
	}
	h := l.resume(ctx, list, known, starts[0], version)
	if h == nil {
		if h, err = l.replayFromAny(ctx, list, version); h == nil {
			return nil, err
		}
	}
	hasTotals := func(f logFile) bool { return f.version == version && f.ending() == checksumEnding }
	if (known == nil || h.State != known.State) && slices.ContainsFunc(list.files, hasTotals) {
		if err := l.checkTotals(ctx, h); err != nil {
			return nil, err
		}
	}
	h.listed = began
	return h, nil
}

// resume returns the state at a version from an earlier one, or nil if that no longer serves.
func (l *Log) resume(ctx context.Context, list *listing, known *head, start checkpoint, version int64) *head {
	// A checkpoint is faster to read than this many entries, and it sheds the tombstones that have expired.
	const mostBehind = 500
	changed := func(f logFile) bool { return !list.has(f) }
	if known == nil || start.version-known.replayed > mostBehind || slices.ContainsFunc(known.basis, changed) {
		return nil
	}
	entries, err := l.entries(ctx, list, min(known.Version, start.version)+1, version)
	if err != nil {
		return nil
	}
	h, err := l.advance(ctx, known, entries[len(entries)-int(version-known.Version):])
	if err != nil {
		return nil
	}
	h.basis = slices.Concat(start.files, entries[len(entries)-int(version-start.version):])
	return h
}

// advance returns a copy of a head to which entries are applied.
func (l *Log) advance(ctx context.Context, known *head, entries []logFile) (_ *head, err error) {
	h := *known
	if len(entries) == 0 {
		return &h, nil
	}
	r := l.newReading()
	r.held.Store(known.bytes)
	commits, err := r.commits(ctx, entries)
	if err != nil {
		return nil, err
	}
	h.bytes = r.held.Load()
	h.State, err = l.replay(known.State, entries, commits)
	return &h, err
}

// replayFromAny replays the log from the first start that can be read, or returns nil if that takes a longer listing.
// A checkpoint only repeats what the entries before it say, and some engines' can be seen half written.
func (l *Log) replayFromAny(ctx context.Context, list *listing, version int64) (*head, error) {
	starts := list.starts(version)
	var damage error // of the latest checkpoint
	if f := list.absent; starts[0].version < f.version && f.version <= version {
		damage = unreadable(l.folder.Join(f.Name), fs.ErrNotExist)
	}
	for _, start := range starts {
		if start.version < list.from-1 {
			break
		}
		entries, err := l.entries(ctx, list, start.version+1, version)
		if damage != nil && types.HasClass(err, classGap, classTruncated) {
			return nil, types.Errorf(classTruncated, "a checkpoint cannot be read: %s; and %s", message(damage), message(err))
		} else if err != nil {
			return nil, err
		}
		r := l.newReading()
		base, err := r.checkpoint(ctx, start)
		if ctx.Err() != nil || types.HasClass(err, classMemory) {
			return nil, cmp.Or(ctx.Err(), err)
		} else if err != nil {
			damage = cmp.Or(damage, err)
			continue
		}
		commits, err := r.commits(ctx, entries)
		if err != nil {
			return nil, err
		}
		basis := slices.Concat(start.files, entries)
		state, err := l.replay(&State{}, basis, append(base, commits...))
		if err != nil {
			return nil, err
		}
		return &head{State: state, basis: basis, replayed: version, bytes: r.held.Load()}, nil
	}
	return nil, nil
}

// message returns an error's text without its class.
func message(err error) string {
	if e, ok := errors.AsType[*types.Error](err); ok {
		return e.Message
	}
	return err.Error()
}

// missing is the error for an entry that the state at a version needs.
func (l *Log) missing(entry, version int64) error {
	if entry == 0 {
		return types.Errorf(classTruncated, "the log entry %s is missing, and no complete checkpoint stands for it", l.entry(0))
	}
	return types.Errorf(classGap, "the log entry %s is missing, though the table has reached version %d", l.entry(entry), version)
}

// errReplaced says that a file is not the one that was listed.
var errReplaced = errors.New("it was replaced while the log was being read")

// unreadable is the error for a file of the log, or nil. It never wraps [fs.ErrNotExist], which callers
// might take for a table that is not there.
func unreadable(path storage.Path, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return types.Errorf(classGap, "%s is missing", path)
	case errors.Is(err, errReplaced) || errors.Is(err, storage.ErrChanged):
		return types.Errorf(classGap, "cannot read %s: %v", path, err)
	}
	return format.Failed(path.String(), err)
}
