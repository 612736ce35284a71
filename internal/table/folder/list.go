package folder

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

// listing is what one walk over a table's paths found.
type listing struct {
	// files are those that count, in the order of the paths and by name within each.
	files []found
	// withheld are the files and the empty folders that the record of an unfinished commit hides.
	withheld []storage.Path
	// emptyFolders count as partitions with no rows.
	emptyFolders []storage.Path
	// tops are the folders whose commits could change the files. There are none if each path names one file.
	tops []storage.Path
	// markers describes the marker of each of tops when the walk had ended or, on a remote storage,
	// the markers and the records that the walk saw.
	markers []storage.Info
	// disturbed means that something vanished during the walk.
	disturbed bool
}

// found is a file, and how the walk came to it.
type found struct {
	format.File
	root  storage.Path // the folder below which folders may be partitions
	depth int          // how many folders lie between the path that led to it and the file
	owner *logOwner    // set if it lies in a table that has a log of its own
	// isLogged means that a stream has committed it.
	isLogged bool
}

func (l *listing) equals(other *listing) bool {
	return l == other || slices.Equal(l.files, other.files) && l.isAtSameCommit(other)
}

// isAtSameCommit compares all but the files, which other programs may have added to.
func (l *listing) isAtSameCommit(other *listing) bool {
	return slices.Equal(l.markers, other.markers) && slices.Equal(l.withheld, other.withheld) &&
		slices.Equal(l.emptyFolders, other.emptyFolders)
}

const (
	// fencePatience is how long a first attempt waits for a commit to end. Each later one waits that much longer.
	fencePatience = 50 * time.Millisecond
	maxAttempts   = 30
	maxFences     = 64 // each holds a descriptor or two

	maxRemoteAttempts = 100
)

// list returns the files of one whole commit, or fails. Known, which may be nil, is an earlier result.
//
// A walk that overlaps a commit can see half of it. So a walk counts only if commits were fenced out
// and it found what was known, markers included, or else if the next walk shows that no commit was under way.
func (f *finder) list(ctx context.Context, known *listing) (_ *listing, err error) {
	isKnownFresh := known == nil || known.tops == nil
	if isKnownFresh {
		if known, err = f.walk(ctx); err != nil || known.tops == nil {
			return known, err
		}
	}
	tops := known.tops
	if !slices.ContainsFunc(tops, isLocal) {
		return f.listRemote(ctx, known, isKnownFresh)
	}
	for attempt := 1; attempt <= maxAttempts; attempt++ {
		var request commit.Fence
		if attempt > 1 {
			request = commit.AskForTime(ctx, tops[:min(len(tops), maxFences)])
		}
		whole, changed, err := f.tryList(ctx, known, tops, time.Duration(attempt)*fencePatience)
		request.Release()
		if whole != nil || err != nil {
			return whole, err
		}
		for _, file := range changed { // Their commits may lie deeper than the paths.
			if top := commit.Top(file.Parent()); !slices.Contains(tops, top) && len(tops) < 2*maxFences {
				tops = slices.Insert(slices.Clone(tops), 0, top)
			}
		}
	}
	return nil, f.neverQuiet()
}

func (f *finder) neverQuiet() error {
	return format.Failed(f.paths[0].String(), errors.New("files were removed or committed each time that it was listed"))
}

func isLocal(path storage.Path) bool { return !path.IsRemote() }

// glance is list for a table's columns, which a statement has to confirm with a snapshot anyway.
// So on a remote storage one walk will do, unless it has met a commit. The snapshot's walk is then its check.
func (f *finder) glance(ctx context.Context) (*listing, error) {
	if slices.ContainsFunc(f.paths, isLocal) {
		return f.list(ctx, nil)
	}
	first, err := f.walk(ctx)
	if err != nil || first.tops == nil || !first.disturbed && first.withheld == nil {
		return first, err
	}
	return f.listRemote(ctx, first, true)
}

// listRemote walks until two walks in a row agree, as nothing fences commits out. The first may be an old one.
func (f *finder) listRemote(ctx context.Context, last *listing, isFresh bool) (*listing, error) {
	const attemptsAlone = 3 // Then it asks the writers to wait, if it may write.
	tops := last.tops[:min(len(last.tops), maxFences)]
	for attempt := 1; attempt <= maxRemoteAttempts; attempt++ {
		if attempt == attemptsAlone+1 {
			defer commit.AskForTime(ctx, tops).Release()
		}
		next, err := f.walk(ctx)
		switch {
		case err != nil:
			return nil, err
		case last.disturbed || next.disturbed || !last.isAtSameCommit(next):
		case last.equals(next) || isFresh && committedBetween(last, next) == nil:
			return last, nil
		}
		last, isFresh = next, true
	}
	return nil, f.neverQuiet()
}

// tryList returns a listing that counts, or else the files that changed meanwhile.
func (f *finder) tryList(
	ctx context.Context, known *listing, tops []storage.Path, patience time.Duration,
) (whole *listing, changed []storage.Path, err error) {
	fence, fenced := commit.FenceCommits(ctx, tops[:min(len(tops), maxFences)], patience)
	defer fence.Release()
	first, err := f.walk(ctx)
	if err != nil {
		return nil, nil, err
	}
	if fenced && len(tops) <= maxFences && !first.disturbed && first.equals(known) {
		return known, nil, nil
	}
	second, err := f.walk(ctx)
	if err != nil {
		return nil, nil, err
	}
	changed = committedBetween(first, second)
	if changed != nil || first.disturbed || second.disturbed || !first.isAtSameCommit(second) {
		return nil, changed, nil
	}
	return first, nil, nil
}

// committedBetween returns the files that show a commit at work during two walks. A file
// that another program has added shows none, so a folder that is filled steadily can be read.
func committedBetween(first, second *listing) (changed []storage.Path) {
	inFirst, inSecond := pathSet(first.files), pathSet(second.files)
	for _, file := range first.files {
		if !inSecond[file.At] {
			changed = append(changed, file.At)
		}
	}
	for _, file := range second.files {
		if !inFirst[file.At] && isOurs(file.Name) {
			changed = append(changed, file.At)
		}
	}
	if !slices.Equal(first.withheld, second.withheld) {
		changed = slices.Concat(changed, first.withheld, second.withheld)
	}
	return changed
}

func pathSet(files []found) map[storage.Path]bool {
	set := make(map[storage.Path]bool, len(files))
	for _, file := range files {
		set[file.At] = true
	}
	return set
}
