package folder

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/types"
)

// position is the offset of a stream of files. Checkpoints store it.
type position struct {
	// Batch counts the batches that had files, from 0.
	Batch int64 `json:"logOffset"`
	// Newest is the latest time of a file that has been read, in milliseconds from 1970.
	Newest int64  `json:"newest"`
	Folder string `json:"folder"`
}

// follower is one query's reader of a folder.
type follower struct {
	*followed
	logger *slog.Logger
	seen   seenFiles

	listing  *listing  // the last one, or nil
	listedAt time.Time // when that ended
	listTime time.Duration
	isIdle   bool      // it had nothing new
	backlog  []arrival // what it had, and no batch has taken yet
	isFrozen bool
	// The files that the last listing left out, so that a warning is not repeated.
	misplaced, tooOld int

	batch   *Table  // reads the files of the next batch
	planned []found // those files, if Next has chosen them
}

// arrival is a file that may have rows which have not been read.
type arrival struct {
	found
	before *seenFile // nil for a new one
	// original is set for a new one that may be a copy of a file that was read.
	original *piece
	// These are known once it has been measured.
	mark uint32 // of its bytes up to To
	born int64
}

func (a *arrival) newBytes() int64 {
	if a.before == nil {
		return a.Size
	}
	return max(a.Size-a.before.To, 0)
}

func (s *followed) NewSource(host stream.Host) (stream.Source, error) {
	return &follower{followed: s, logger: cmp.Or(host.Logger, s.files.source.Logger), seen: s.newSeenFiles(host)}, nil
}

func (f *follower) Begin(context.Context) (stream.Offset, error) { return nil, nil }
func (f *follower) Close() error                                 { return nil }

func (f *follower) Freeze(ctx context.Context, start stream.Offset) error {
	at, err := f.positionOf(start)
	if err != nil {
		return err
	}
	f.isFrozen = true
	return f.look(ctx, at)
}

// positionOf refuses a checkpoint that has the same files under other names. Any other folder is safe:
// its files are new, or the same as those that were read, or refused as changed.
func (f *follower) positionOf(offset stream.Offset) (position, error) {
	at := position{Batch: -1, Folder: f.base.Canonical().String()}
	if offset == nil {
		return at, nil
	}
	now := at.Folder
	if err := json.Unmarshal(offset, &at); err != nil {
		return at, err
	}
	if !f.nameOnly && (liesIn(now, at.Folder) || liesIn(at.Folder, now)) {
		return at, types.Errorf("INVALID_OPTIONS",
			"the checkpoint has followed %s, and on %s it would read files a second time; use a new checkpoint", at.Folder, now)
	}
	at.Folder = now
	return at, nil
}

func liesIn(location, folder string) bool {
	rest, ok := strings.CutPrefix(location, folder)
	return ok && strings.IndexAny(rest, `/\`) == 0
}

func (f *follower) Next(ctx context.Context, start stream.Offset) (stream.Range, error) {
	r := stream.Range{Start: start, End: start}
	at, err := f.positionOf(start)
	if err != nil {
		return r, err
	}
	var taken []arrival
	if f.isFrozen || f.isBacklogEnough() {
		taken, err = f.take(ctx)
	}
	if err == nil && taken == nil && !f.isFrozen {
		if err = f.look(ctx, at); err == nil {
			taken, err = f.take(ctx)
		}
	}
	if err != nil || taken == nil {
		return r, err
	}
	at.Batch++
	pieces := make([]piece, len(taken))
	for i, a := range taken {
		pieces[i], f.planned = f.pieceOf(a), append(f.planned, a.found)
		at.Newest = max(at.Newest, a.Modified.UnixMilli())
	}
	if r.End, err = json.Marshal(at); err != nil {
		return r, err
	}
	r.Detail, err = json.Marshal(pieces)
	return r, err
}

// isBacklogEnough reports whether the next batch can do without a listing.
func (f *follower) isBacklogEnough() bool {
	if f.latestFirst { // It lists for each batch, unless that would take much of its time.
		const cheap, share = 20 * time.Millisecond, 5
		return f.listTime > cheap && time.Since(f.listedAt) < share*f.listTime
	}
	const leastShare = 5 // As in Spark, a small rest is joined by what has arrived since.
	return leastShare*int64(len(f.backlog)) >= f.limits.Files
}

// look lists the files, and makes a backlog of those that are new or differ from what was read of them.
func (f *follower) look(ctx context.Context, at position) error {
	for attempt := 1; ; attempt++ {
		if err := f.lookOnce(ctx, at); !errors.Is(err, storage.ErrChanged) || attempt == maxAttempts {
			return err
		}
	}
}

func (f *follower) lookOnce(ctx context.Context, at position) error {
	began := time.Now()
	listed, err := f.list(ctx)
	if err != nil {
		return err
	}
	isSame := f.listing != nil && listed.equals(f.listing)
	f.listing, f.listedAt, f.listTime = listed, time.Now(), time.Since(began)
	if isSame && f.isIdle {
		return nil
	}
	f.isIdle = false
	files, err := f.inLayout(listed.files)
	if err != nil {
		return err
	}
	if f.cleans && slices.ContainsFunc(files, func(file found) bool { return file.isLogged }) {
		return types.Errorf("_LEGACY_ERROR_TEMP_2261",
			"%s is the output of a stream, whose log needs its files, so the option cleanSource cannot be used", f.base)
	}
	if files, err = f.followRenames(ctx, files); err != nil {
		return err
	}
	if err := f.seen.forgetVanished(ctx, listed.files, files); err != nil {
		return err
	}
	if f.backlog, err = f.seen.arrivals(ctx, files); err != nil {
		return err
	}
	f.dropTooOld(at)
	if err := f.findOriginals(ctx, files); err != nil {
		return err
	}
	slices.SortStableFunc(f.backlog, func(a, b arrival) int {
		order := cmp.Compare(a.Modified.UnixNano(), b.Modified.UnixNano())
		if f.latestFirst {
			return -order
		}
		return order
	})
	f.isIdle = len(f.backlog) == 0
	return nil
}

// list takes a folder that is gone as empty, since a program that overwrites it may make it again.
func (f *follower) list(ctx context.Context) (*listing, error) {
	listed, err := f.files.finder.list(ctx, f.listing)
	if !isNotFound(err) {
		return listed, err
	}
	if !f.mayBeAbsent() && (f.listing == nil || f.listing.tops != nil) {
		f.logger.Warn("the folder of a stream is gone; the query waits for it to come back", "folder", f.base.String())
	}
	return &listing{}, nil
}

// inLayout returns those of the files that a table of them would have.
func (f *follower) inLayout(all []found) ([]found, error) {
	if f.archive != nil {
		all = slices.DeleteFunc(slices.Clone(all), func(file found) bool { return f.archive.Contains(file.At) })
	}
	parts, err := discover(all, f.files.finder, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	misplaced := len(all) - len(parts.files)
	if misplaced > f.misplaced {
		_, _ = discover(all, f.files.finder, f.logger) // It gives the warning.
	}
	f.misplaced = misplaced
	files, kept := make([]found, 0, len(parts.files)), parts.files
	for _, file := range all {
		if len(kept) > 0 && kept[0].At == file.At {
			files, kept = append(files, file), kept[1:]
		}
	}
	return files, nil
}

// dropTooOld applies the option maxFileAge.
func (f *follower) dropTooOld(at position) {
	if !f.hasMaxAge || at.Batch < 0 {
		return
	}
	oldest := time.UnixMilli(at.Newest).Add(-f.maxAge)
	isTooOld := func(a arrival) bool { return a.before == nil && a.Modified.Before(oldest) }
	first, all := slices.IndexFunc(f.backlog, isTooOld), len(f.backlog)
	if first < 0 {
		f.tooOld = 0
		return
	}
	example := f.backlog[first].Path
	f.backlog = slices.DeleteFunc(f.backlog, isTooOld)
	tooOld := all - len(f.backlog)
	if tooOld > f.tooOld {
		f.logger.Warn("files that are older than the option maxFileAge allows are not read", "file", example, "files", tooOld)
	}
	f.tooOld = tooOld
}

// take returns the files of the next batch, or nil. One that is still being written is left for a later listing.
func (f *follower) take(ctx context.Context) (taken []arrival, err error) {
	f.planned = nil
	if len(f.backlog) == 0 {
		return nil, nil
	}
	if f.batch, err = f.forBatch(); err != nil {
		return nil, err
	}
	var bytes int64
	for {
		chosen := f.choose(int64(len(taken)), bytes)
		if chosen == nil {
			return taken, nil
		}
		if err := storage.Each(ctx, f.base, chosen, f.measure); err != nil {
			return nil, err
		}
		var unchanged []piece
		for _, a := range chosen {
			if a.To > a.From {
				taken, bytes = append(taken, *a), bytes+a.To-a.From
			} else if a.To == a.Size && a.Size > 0 {
				unchanged = append(unchanged, f.pieceOf(*a)) // With its new time, it is not measured again.
			}
		}
		if err := f.seen.note(ctx, unchanged); err != nil {
			return nil, err
		}
	}
}

// choose takes as many files from the backlog as fit into a batch that has so many files and bytes.
func (f *follower) choose(files, bytes int64) (chosen []*arrival) {
	const mostFiles = 100_000 // A scan of many more may not fit into memory, and the batch could then never be run.
	for len(f.backlog) > 0 && files < mostFiles && f.limits.Admits(files, bytes, f.backlog[0].newBytes()) {
		files, bytes = files+1, bytes+f.backlog[0].newBytes()
		chosen, f.backlog = append(chosen, &f.backlog[0]), f.backlog[1:]
	}
	return chosen
}

func (f *follower) Read(ctx context.Context, _ *table.Scope, r stream.Range) (table.Snapshot, error) {
	var pieces []piece
	err := json.Unmarshal(r.Detail, &pieces)
	if err == nil && f.planned == nil {
		pieces, err = f.findAgain(ctx, pieces)
	}
	if err != nil {
		return nil, err
	}
	if err := f.seen.note(ctx, pieces); err != nil {
		return nil, err
	}
	files, batch := f.planned, f.batch
	f.planned, f.batch = nil, nil
	parts, err := discover(files, f.files.finder, f.logger)
	if err != nil {
		return nil, err
	}
	f.track(parts.files, pieces)
	snapshot, err := batch.newSnapshot(ctx, nil, parts)
	if err != nil {
		return nil, err
	}
	return snapshot.Set, nil
}
