package txlog

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
)

const day = 24 * time.Hour

// cleanUp deletes what lies before the last checkpoint that has expired. Every version that the table had
// within its retention, counted from midnight UTC as the protocol has it, can still be read.
func (l *Log) cleanUp(ctx context.Context, state *State, now time.Time) error {
	retention, err := state.LogRetention()
	if err != nil || !state.CleansLog() {
		return err
	}
	cutoff := now.Add(-retention).Truncate(day)
	if info, err := l.entry(l.memo.expiresNext.Load()).Stat(ctx); err == nil && info.Modified.After(cutoff) {
		return nil
	}
	list, err := l.list(ctx, 0)
	if err != nil {
		return err
	}
	expired := int64(-1)
	for _, commit := range fileTimes(list.listed(0, state.Version)) {
		if !commit.Time.After(cutoff) {
			expired = commit.Version
		}
	}
	if i := slices.IndexFunc(list.checkpoints, func(c checkpoint) bool { return c.version > expired }); i >= 0 {
		l.memo.expiresNext.Store(list.checkpoints[i].version)
	}
	first := list.starts(expired)[0]
	old := slices.DeleteFunc(slices.Clone(list.files), func(f logFile) bool { return f.version >= first.version || !f.expires() })
	if len(old) == 0 {
		return nil
	}
	// The entries are all that could stand in for the checkpoint, if it is damaged.
	if _, err := l.newReading().checkpoint(ctx, first); err != nil {
		return err
	}
	// The oldest go first, so that a log is whole wherever this stops. On a remote storage some of them may stay behind.
	if err := storage.Each(ctx, l.root, old, func(ctx context.Context, f logFile) error {
		return storage.UnlessMissing(l.folder.Join(f.Name).Delete(ctx))
	}); err != nil {
		return err
	}
	kept := slices.DeleteFunc(list.checkpoints, func(c checkpoint) bool { return c.version < first.version })
	return l.cleanUpSidecars(ctx, kept, cutoff.Add(-day))
}

// expires reports whether a file is of a kind that a clean-up deletes.
func (f logFile) expires() bool {
	ending := f.ending()
	return ending == ".json" || ending == checksumEnding || strings.HasSuffix(ending, ".compacted.json") || checkpointEnding.MatchString(ending)
}

// cleanUpSidecars deletes those that no checkpoint names, unless they are so new that one may be about to.
func (l *Log) cleanUpSidecars(ctx context.Context, kept []checkpoint, cutoff time.Time) error {
	folder := l.folder.Join(sidecarFolder)
	files, err := folder.Entries(ctx)
	if err != nil {
		return storage.UnlessMissing(err)
	}
	unused := map[storage.Path]bool{}
	for _, f := range files {
		if f.Kind == storage.File && strings.HasSuffix(f.Name, ".parquet") && f.Modified.Before(cutoff) {
			unused[folder.Join(f.Name)] = true
		}
	}
	for _, c := range kept {
		if len(unused) == 0 {
			return nil
		}
		found, err := l.newReading().manifest(ctx, c)
		if err != nil {
			return err
		}
		for _, uri := range found.sidecars {
			delete(unused, l.sidecar(uri))
		}
	}
	for path := range unused {
		if err := storage.UnlessMissing(path.Delete(ctx)); err != nil {
			return err
		}
	}
	return nil
}
