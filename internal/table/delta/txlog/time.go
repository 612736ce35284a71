package txlog

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/types"
)

// Commit is a version, with the time that time travel gives it.
type Commit struct {
	Version int64
	Time    time.Time
}

// Commits returns the versions whose entries are kept, the oldest first. A commit's time is its in-commit
// timestamp where the table has those, and otherwise that of its file.
func (l *Log) Commits(ctx context.Context) ([]Commit, error) {
	t, err := l.timeline(ctx)
	if err != nil {
		return nil, err
	}
	return t.commits, nil
}

// Modified returns when a state was committed, without a listing: a file's time is taken as it is, though Commits may
// move it on. The error wraps [fs.ErrNotExist] if only a checkpoint is left of the version.
func (l *Log) Modified(ctx context.Context, state *State) (time.Time, error) {
	if state.InCommitTimestamps() {
		return l.inCommitTimestamp(ctx, state.Version)
	}
	info, err := l.entry(state.Version).Stat(ctx)
	return info.Modified.Truncate(time.Millisecond), err
}

type timeline struct {
	commits  []Commit
	earliest int64 // the first version that can be read
	latest   int64
	stamped  int64 // the first version that has an in-commit timestamp, or newest
}

func (l *Log) timeline(ctx context.Context) (*timeline, error) {
	state, err := l.Latest(ctx) // Before the listing, which so misses no entry up to it.
	if err != nil {
		return nil, err
	}
	list, err := l.list(ctx, 0)
	if err != nil {
		return nil, err
	}
	t := &timeline{
		commits: fileTimes(list.listed(0, state.Version)), earliest: list.earliest(), latest: state.Version, stamped: newest,
	}
	if !state.InCommitTimestamps() {
		return t, nil
	}
	t.stamped = state.TimestampsSince()
	stamped := t.commits[firstFrom(t.commits, t.stamped):]
	each := parallel.Each
	if l.root.IsRemote() {
		each = parallel.Overlap
	}
	err = each(ctx, len(stamped), func(ctx context.Context, i int) (err error) {
		stamped[i].Time, err = l.inCommitTimestamp(ctx, stamped[i].Version)
		if errors.Is(err, fs.ErrNotExist) { // A clean-up has just taken it.
			stamped[i].Version, err = -1, nil
		}
		return err
	})
	t.commits = slices.DeleteFunc(t.commits, func(c Commit) bool { return c.Version < 0 })
	return t, err
}

func firstFrom(commits []Commit, version int64) int {
	return sort.Search(len(commits), func(i int) bool { return commits[i].Version >= version })
}

// fileTimes gives each entry the time of its file, or if that is no later than the one before, a millisecond after that.
func fileTimes(entries []logFile) []Commit {
	commits := make([]Commit, len(entries))
	for i, entry := range entries {
		millis := entry.Modified.UnixMilli()
		if i > 0 {
			millis = max(millis, commits[i-1].Time.UnixMilli()+1)
		}
		commits[i] = Commit{entry.version, time.UnixMilli(millis)}
	}
	return commits
}

func (l *Log) inCommitTimestamp(ctx context.Context, version int64) (time.Time, error) {
	actions, err := l.Actions(ctx, version)
	if err != nil {
		return time.Time{}, err
	}
	if millis := Field[int64](InfoOf(actions), "inCommitTimestamp"); millis != nil {
		return time.UnixMilli(*millis), nil
	}
	return time.Time{}, types.Errorf("DELTA_MISSING_COMMIT_TIMESTAMP",
		"the log entry %s has no inCommitTimestamp, though the table says that each has one", l.entry(version))
}

// VersionAt returns the version that the table had at a time. As in Spark, a time after the last commit is an error,
// since the answer could still change.
func (l *Log) VersionAt(ctx context.Context, at time.Time) (int64, error) {
	t, err := l.timeline(ctx)
	if err != nil {
		return 0, err
	}
	commits := t.commits[firstFrom(t.commits, t.earliest):]
	if len(commits) == 0 {
		return 0, l.missing(t.latest, t.latest)
	}
	// The times of files say nothing of the commits that have their own: a copy of the table makes them all later.
	stamped := firstFrom(commits, t.stamped)
	first, end := 0, stamped
	if stamped == 0 || stamped < len(commits) && !at.Before(commits[stamped].Time) {
		first, end = stamped, len(commits)
	}
	at = at.Truncate(time.Millisecond)
	next := first + sort.Search(end-first, func(i int) bool { return commits[first+i].Time.After(at) })
	if next == 0 {
		return 0, types.Errorf("DELTA_TIMESTAMP_EARLIER_THAN_COMMIT_RETENTION",
			"%s is before the earliest version that the table %s keeps, which is of %s", l.show(at), l.root, l.show(commits[0].Time))
	}
	found := commits[next-1]
	switch {
	case found.Time.Equal(at):
	case found.Version == t.latest:
		return 0, types.Errorf("DELTA_TIMESTAMP_GREATER_THAN_COMMIT",
			"%s is after the latest version of the table %s, which is of %s", l.show(at), l.root, l.show(found.Time))
	case next == len(commits) || commits[next].Version != found.Version+1: // The time may be the missing entry's.
		return 0, l.missing(found.Version+1, t.latest)
	}
	return found.Version, nil
}

// show returns a time in the session's zone.
func (l *Log) show(t time.Time) string {
	return string(calendar.AppendTimestamp(nil, t.UnixMicro(), conf.TimeZone.Get(l.source.Settings)))
}
