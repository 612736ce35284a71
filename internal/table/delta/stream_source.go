package delta

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/types"
)

// position is the offset of a stream of a table, with the names that Spark's has. Checkpoints store it.
type position struct {
	Table   string `json:"reservoirId"`
	Version int64  `json:"reservoirVersion"`
	// Index is the last file of the version that has been read, or -1. The files of a commit count in the order of
	// its actions, and those of a snapshot by time and then by path.
	Index      int  `json:"index"`
	IsSnapshot bool `json:"isStartingVersion"`
}

// before returns the position ahead of a version's commit.
func (p position) before(version int64) position {
	return position{Table: p.Table, Version: version, Index: -1}
}

// rangeDetail has what decides the rows of a range, beside its ends. Checkpoints store it.
type rangeDetail struct {
	SkipsChanges bool `json:"skipChangeCommits,omitempty"`
	// IsLost means that the range only passes over versions which the log no longer has.
	IsLost bool `json:"lost,omitempty"`
}

// follower is one query's reader of a table.
type follower struct {
	*followed
	logger *slog.Logger
	frozen *txlog.State // if set, the last version to read

	last    *step                          // the one that was read last, or nil
	commits func() ([]txlog.Commit, error) // lists them once for each batch
	planned []changedFile                  // the files of the next batch, if Next has chosen any
}

// step is the files that a stream reads of one version.
type step struct {
	version    int64
	isSnapshot bool
	definition *meta.Definition
	files      []changedFile
	removed    string // a file whose rows the commit takes out, unless this is a feed
	// isWhole keeps the files in one batch, as they hold both sides of a change.
	isWhole bool
}

func (s *followed) NewSource(host stream.Host) (stream.Source, error) {
	return &follower{followed: s, logger: cmp.Or(host.Logger, s.table.source.Logger)}, nil
}

func (f *follower) Commit(context.Context, stream.Range) error { return nil }
func (f *follower) Close() error                               { return nil }

func (f *follower) Begin(ctx context.Context) (stream.Offset, error) {
	at := position{Table: f.table.definition.ID, Index: -1}
	latest, err := f.latest(ctx, at)
	switch {
	case err != nil:
		return nil, err
	case f.startsLatest:
		at.Version = latest.Version + 1
	case f.start == nil:
		at.Version, at.IsSnapshot = latest.Version, true
	default:
		if at.Version, err = f.table.firstVersionFrom(ctx, *f.start); err == nil {
			_, err = f.table.log.At(ctx, at.Version) // It says which versions there are.
		}
	}
	if err != nil {
		return nil, err
	}
	return json.Marshal(at)
}

// latest returns the table's state now, unless it is not the table that a position lies in.
func (f *follower) latest(ctx context.Context, at position) (*txlog.State, error) {
	const class = "DIFFERENT_DELTA_TABLE_READ_BY_STREAMING_SOURCE"
	state, err := f.table.latestState(ctx)
	switch {
	case err != nil:
		return nil, err
	case state.ID != at.Table || state.ID != f.table.definition.ID:
		return nil, types.Errorf(class,
			"%s is not the table that the stream has started on, which had the ID %s; start with a new checkpoint",
			f.table.root, at.Table)
	case state.Version < at.Version-1:
		return nil, types.Errorf(class, "%s is back at version %d, and the stream has read up to %d; start with a new checkpoint",
			f.table.root, state.Version, at.Version-1)
	}
	return state, nil
}

func (f *follower) Freeze(ctx context.Context, start stream.Offset) (err error) {
	var at position
	if err = json.Unmarshal(start, &at); err == nil {
		f.frozen, err = f.latest(ctx, at)
	}
	return err
}

func (f *follower) Next(ctx context.Context, start stream.Offset) (stream.Range, error) {
	r := stream.Range{Start: start, End: start}
	var from position
	err := json.Unmarshal(start, &from)
	latest := f.frozen
	if err == nil && latest == nil {
		latest, err = f.latest(ctx, from)
	}
	if err != nil {
		return r, err
	}
	detail := rangeDetail{SkipsChanges: f.skipsChanges}
	to, err := f.plan(ctx, from, latest.Version)
	switch {
	case err == nil || to != from: // What comes before a version that cannot be read gets a batch of its own.
		err = nil
	case types.HasClass(err, classLost) && !f.failsOnLoss && !from.IsSnapshot:
		to, err = f.afterLoss(ctx, from)
		detail.IsLost = true
	}
	if err != nil || to == from {
		return r, err
	}
	if r.End, err = json.Marshal(to); err == nil && detail != (rangeDetail{}) {
		r.Detail, err = json.Marshal(detail)
	}
	return r, err
}

// plan chooses the files of the next batch, and returns where they end, even with an error.
// As in Spark, the last file may take a batch past its bytes.
func (f *follower) plan(ctx context.Context, at position, lastVersion int64) (position, error) {
	f.startBatch(ctx)
	var bytes int64
	hasRoom := func() bool { return f.limits.Admits(int64(len(f.planned)), bytes, 1) }
	for at.Version <= lastVersion && hasRoom() {
		s, err := f.stepAt(ctx, at)
		if err == nil && at.Index < 0 {
			err = f.checkRemoved(s)
		}
		if err != nil {
			return at, err
		}
		if s.isWhole && !f.fitsWhole(s, bytes) {
			return at, nil
		}
		for _, file := range s.filesAfter(at, f.skipsChanges) {
			if !s.isWhole && !hasRoom() {
				return at, nil
			}
			f.planned, bytes = append(f.planned, file), bytes+file.Size
			at.Index++
		}
		at = at.before(at.Version + 1)
	}
	return at, nil
}

// fitsWhole reports whether all the files of a step can join those that are planned, which have so many bytes.
func (f *follower) fitsWhole(s *step, bytes int64) bool {
	for _, file := range s.files {
		bytes += file.Size
	}
	return len(f.planned) == 0 || f.limits.Admits(int64(len(f.planned)+len(s.files)-1), bytes, 0)
}

func (f *follower) startBatch(ctx context.Context) {
	f.planned = nil
	f.commits = sync.OnceValues(func() ([]txlog.Commit, error) { return f.table.log.Commits(ctx) })
}

// filesAfter returns those of a step's files that follow a position in it. A commit that is begun is not skipped.
func (s *step) filesAfter(at position, skipsChanges bool) []changedFile {
	if skipsChanges && s.removed != "" && at.Index < 0 {
		return nil
	}
	return s.files[min(at.Index+1, len(s.files)):]
}

func (f *follower) checkRemoved(s *step) error {
	switch {
	case s.removed == "" || f.ignoresChanges || f.skipsChanges:
	case len(s.files) > 0:
		return types.Errorf("DELTA_SOURCE_TABLE_IGNORE_CHANGES", "version %d of %s has changed rows, such as those in %s, and a "+
			"stream can only add; set the option skipChangeCommits to pass over such commits, or read with readChangeFeed",
			s.version, f.table.root, s.removed)
	case !f.ignoresDeletes:
		return types.Errorf("DELTA_SOURCE_IGNORE_DELETE", "version %d of %s has deleted rows, such as those in %s, and a "+
			"stream can only add; set the option ignoreDeletes to pass over such commits, or read with readChangeFeed",
			s.version, f.table.root, s.removed)
	}
	return nil
}

// afterLoss returns the position ahead of the next version that the log has.
func (f *follower) afterLoss(ctx context.Context, from position) (position, error) {
	commits, err := f.table.log.Commits(ctx)
	next := slices.IndexFunc(commits, func(c txlog.Commit) bool { return c.Version > from.Version })
	if err != nil || next < 0 {
		return from, err
	}
	f.logger.Warn("the log no longer has some versions, and the stream goes on without their rows",
		"table", f.table.root.String(), "from", from.Version, "to", commits[next].Version-1)
	return from.before(commits[next].Version), nil
}

func (f *follower) Read(ctx context.Context, _ *table.Scope, r stream.Range) (table.Snapshot, error) {
	if f.commits == nil { // Next has not been called in this run.
		if err := f.planAgain(ctx, r); err != nil {
			return nil, err
		}
	}
	files := f.planned
	f.planned = nil
	// A table of its own lets go of the files' footers when the batch ends.
	t := (&Table{root: f.table.root, source: f.table.source, log: f.table.log}).defined(f.table.definition)
	if f.isFeed {
		return (&feed{table: t}).snapshotOf(files)
	}
	adds := make([]*txlog.Add, len(files))
	for i, file := range files {
		adds[i] = file.Add
	}
	return t.snapshotOf(nil, adds, false)
}

// planAgain finds the files of the batch that an earlier run has left undone, whatever the options are now.
func (f *follower) planAgain(ctx context.Context, r stream.Range) error {
	var at, end position
	var detail rangeDetail
	err := errors.Join(json.Unmarshal(r.Start, &at), json.Unmarshal(r.End, &end))
	if err == nil && r.Detail != nil {
		err = json.Unmarshal(r.Detail, &detail)
	}
	if err == nil {
		_, err = f.latest(ctx, end)
	}
	if f.startBatch(ctx); err != nil || detail.IsLost {
		return err
	}
	for ; at.Version < end.Version || at.Version == end.Version && at.Index < end.Index; at = at.before(at.Version + 1) {
		s, err := f.stepAt(ctx, at)
		if err != nil {
			return err
		}
		files := s.filesAfter(at, detail.SkipsChanges)
		if at.Version == end.Version {
			files = files[:min(end.Index-at.Index, len(files))]
		}
		f.planned = append(f.planned, files...)
	}
	return nil
}

const classLost = "DELTA_MISSING_FILES_UNEXPECTED_VERSION"

// stepAt returns what the stream reads of the version that a position lies in.
func (f *follower) stepAt(ctx context.Context, at position) (s *step, err error) {
	switch {
	case f.last != nil && f.last.version == at.Version && f.last.isSnapshot == at.IsSnapshot:
		return f.last, nil
	case at.IsSnapshot:
		s, err = f.readSnapshot(ctx, at.Version)
	default:
		s, err = f.readCommit(ctx, at.Version)
	}
	if errors.Is(err, fs.ErrNotExist) || types.HasClass(err, "DELTA_VERSION_NOT_FOUND") {
		return nil, types.Errorf(classLost, "the log of %s no longer has version %d, which the stream needs; start with a new "+
			"checkpoint, and keep delta.logRetentionDuration longer than a query may be stopped", f.table.root, at.Version)
	}
	if err == nil {
		err = f.checkColumns(s)
	}
	if err != nil {
		return nil, err
	}
	f.last = s
	return s, nil
}

func (f *follower) readSnapshot(ctx context.Context, version int64) (*step, error) {
	state, err := f.table.log.At(ctx, version)
	if err != nil {
		return nil, err
	}
	var commit txlog.Commit
	if f.isFeed {
		commit.Version = version
		if commit.Time, err = f.table.log.Modified(ctx, state); err != nil {
			return nil, err
		}
	}
	s := &step{version: version, isSnapshot: true, definition: state.Definition}
	for _, add := range state.Files {
		s.files = append(s.files, changedFile{Add: add, commit: commit, kind: table.Inserted})
	}
	slices.SortFunc(s.files, func(a, b changedFile) int {
		return cmp.Or(cmp.Compare(a.ModificationTime, b.ModificationTime), strings.Compare(a.Path, b.Path))
	})
	return s, nil
}

func (f *follower) readCommit(ctx context.Context, version int64) (*step, error) {
	actions, err := f.table.log.Actions(ctx, version)
	if err != nil {
		return nil, err
	}
	s := &step{version: version}
	if s.definition, err = f.definitionAt(ctx, version, actions); err != nil {
		return nil, err
	}
	if f.isFeed {
		commit, err := f.feed().commitOf(version, s.definition, actions, f.commits)
		if err == nil {
			s.files, err = f.feed().changedFiles(ctx, commit, actions)
		}
		s.isWhole = slices.ContainsFunc(s.files, func(file changedFile) bool { return file.kind != table.Inserted })
		return s, err
	}
	for _, a := range actions {
		switch {
		case a.Add != nil && a.Add.DataChange:
			s.files = append(s.files, changedFile{Add: a.Add})
		case a.Remove != nil && a.Remove.DataChange:
			s.removed = cmp.Or(s.removed, a.Remove.Path)
		}
	}
	return s, nil
}

func (f *follower) definitionAt(ctx context.Context, version int64, actions []txlog.Action) (*meta.Definition, error) {
	if f.last != nil && f.last.version == version-1 {
		return f.table.log.DefinitionAfter(f.last.definition, actions)
	}
	state, err := f.table.log.At(ctx, version)
	if err != nil {
		return nil, err
	}
	return state.Definition, nil
}

// checkColumns fails unless the stream's columns are all those of a version, or for an earlier one at least those.
func (f *follower) checkColumns(s *step) error {
	own := f.table.definition
	if s.version > f.openedAt {
		change := breakingChange(own, s.definition, false)
		if change == "" && breakingChange(s.definition, own, false) != "" {
			change = "it has got more columns"
		}
		if change != "" {
			return types.Errorf("DELTA_SCHEMA_CHANGED_WITH_VERSION",
				"%s has changed at version %d: %s; make the DataFrame again and restart the query",
				f.table.root, s.version, change)
		}
	}
	if len(s.files) == 0 {
		return nil
	}
	if change := breakingChange(s.definition, own, true); change != "" {
		return types.Errorf("DELTA_STREAMING_INCOMPATIBLE_SCHEMA_CHANGE", "the stream has yet to read version %d of %s, "+
			"and since then %s; start with a new checkpoint", s.version, f.table.root, change)
	}
	if f.isFeed {
		return f.feed().check(s.definition, s.version)
	}
	return nil
}
