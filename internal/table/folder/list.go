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
	// withheld are those that the record of an unfinished commit hides.
	withheld []found
	// emptyFolders count as partitions with no rows.
	emptyFolders []storage.Path
	// tops are the folders whose commits could change the files. There are none if each path names one file.
	tops []storage.Path
	// disturbed means that something vanished during the walk.
	disturbed bool
}

// found is a file, and how the walk came to it.
type found struct {
	format.File
	root  storage.Path // the folder below which folders may be partitions
	depth int          // how many folders lie between the path that led to it and the file
	owner *logOwner    // set if it lies in a table that has a log of its own
}

func (l *listing) equals(other *listing) bool {
	return l == other || slices.Equal(l.files, other.files) && slices.Equal(l.emptyFolders, other.emptyFolders)
}

const (
	// fencePatience is how long a first attempt waits for a commit to end. Each later one waits that much longer.
	fencePatience = 50 * time.Millisecond
	maxAttempts   = 30
	maxFences     = 64 // each holds a descriptor
)

// list returns the files of one whole commit, or fails. Known, which may be nil, is an earlier result.
//
// A walk that overlaps a commit can see half of it. So a walk counts only if commits were fenced out
// and it found what was known, or else if the next walk shows that no commit was under way.
func (f *finder) list(ctx context.Context, known *listing) (_ *listing, err error) {
	if known == nil || known.tops == nil {
		if known, err = f.walk(ctx); err != nil || known.tops == nil {
			return known, err
		}
	}
	tops := known.tops
	for attempt := 1; attempt <= maxAttempts; attempt++ {
		whole, changed, err := f.tryList(ctx, known, tops, time.Duration(attempt)*fencePatience)
		if whole != nil || err != nil {
			return whole, err
		}
		for _, file := range changed { // Their commits may lie deeper than the paths.
			if top := commit.Top(file.Parent()); !slices.Contains(tops, top) && len(tops) < 2*maxFences {
				tops = slices.Insert(slices.Clone(tops), 0, top)
			}
		}
	}
	return nil, format.Failed(f.paths[0].String(), errors.New("files were removed or committed each time that it was listed"))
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
		return first, nil, nil
	}
	second, err := f.walk(ctx)
	if err != nil {
		return nil, nil, err
	}
	changed = committedBetween(first, second)
	disturbed := first.disturbed || second.disturbed
	if changed != nil || disturbed || !slices.Equal(first.emptyFolders, second.emptyFolders) {
		return nil, changed, nil
	}
	return first, nil, nil
}

// committedBetween returns the files that show a commit at work during two walks. A file
// that another program has added shows none, so a folder that is filled steadily can be read.
func committedBetween(first, second *listing) (changed []storage.Path) {
	counts := make(map[storage.Path]bool, len(first.files)) // false for a file that is withheld
	for _, file := range first.files {
		counts[file.At] = true
	}
	for _, file := range first.withheld {
		counts[file.At] = false
	}
	again := make(map[storage.Path]bool, len(second.files))
	for _, file := range second.files {
		again[file.At] = true
		if counted, seen := counts[file.At]; !counted && (seen || isOurs(file.Name)) {
			changed = append(changed, file.At)
		}
	}
	for _, file := range second.withheld {
		if _, seen := counts[file.At]; !seen { // The first walk may have missed others of its commit too.
			changed = append(changed, file.At)
		}
	}
	for _, file := range first.files {
		if !again[file.At] {
			changed = append(changed, file.At)
		}
	}
	return changed
}
