package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
)

// turn is a remote folder that is held by a claim.
type turn struct {
	place
	claim   *claim
	stager  stager
	existed bool
	commits int
	failure error // set once a commit has failed

	mu          sync.Mutex
	unpublished map[*heldBack]bool // those for which that has not even been tried
	mayHaveLost bool               // a file whose staging failed, and which may be there all the same
}

func holdByClaim(ctx context.Context, at place) (*Folder, error) {
	if err := at.path.CheckWritable(); err != nil {
		return nil, err
	}
	isThere, err := at.path.Exists(ctx)
	if err != nil {
		return nil, err
	}
	t := &turn{place: at, existed: isThere, unpublished: map[*heldBack]bool{}}
	t.claim = newClaim(ctx, at.path, time.Now().UnixNano())
	t.stager = &renames{folder: at.path, token: t.claim.token}
	if store, ok := at.path.Storage.(storage.Uploader); ok {
		t.stager = uploads{store, at.path}
	}
	if err := t.begin(ctx); err != nil {
		t.Release(ctx)
		return nil, err
	}
	return &Folder{t.existed, t}, nil
}

func (t *turn) begin(ctx context.Context) error {
	entries, wasAlone, err := t.claim.await(ctx, t.giveUpOn)
	if err != nil {
		return err
	}
	if err := t.recover(ctx, entries); err != nil {
		return err
	}
	if t.existed && wasAlone {
		return nil
	}
	t.existed, err = t.hasContent(ctx) // Another write may have made the folder, and put nothing in it.
	return err
}

// giveUpOn deletes a claim last, since that is what tells the next write to look for staged files.
func (t *turn) giveUpOn(ctx context.Context, rival claimant) error {
	if err := t.stager.sweep(ctx, rival.token); err != nil {
		return err
	}
	return storage.UnlessMissing(t.path.Join(rival.name()).Delete(ctx))
}

// recover finishes or undoes the commits that were cut short, and deletes what else their writers have left.
func (t *turn) recover(ctx context.Context, entries []storage.Info) error {
	var litter []string
	for _, entry := range entries {
		var err error
		switch name := entry.Name; {
		case name == recordName:
			err = t.settleCopied(ctx)
		case strings.HasPrefix(name, planPrefix):
			err = t.takeOver(ctx, entry)
		case strings.HasPrefix(name, stagingPrefix):
			err = t.stager.sweep(ctx, strings.TrimPrefix(name, stagingPrefix))
		case strings.HasPrefix(name, donePrefix) && !has(entries, planPrefix+strings.TrimPrefix(name, donePrefix)),
			strings.HasPrefix(name, pulsePrefix) && !strings.Contains(name, t.claim.token):
			litter = append(litter, name)
		}
		if err != nil {
			return err
		}
	}
	return Delete(ctx, t.paths(litter))
}

// takeOver settles the plan of another writer.
func (t *turn) takeOver(ctx context.Context, entry storage.Info) error {
	p, err := readPlan(ctx, t.path, entry)
	if p == nil {
		return err
	}
	isDone, isOpen, err := t.decide(ctx, p)
	if err != nil || !isOpen {
		return err
	}
	return t.settle(ctx, p, isDone)
}

// settleCopied settles the record of a folder that was copied from a disk in the middle of a commit.
func (t *turn) settleCopied(ctx context.Context) error {
	r, err := readRecord(ctx, t.path)
	if r == nil || err != nil {
		return err
	}
	if err := Delete(ctx, t.paths(r.Hidden)); err != nil {
		return err
	}
	return storage.UnlessMissing(t.path.Join(recordName).Delete(ctx))
}

func (t *turn) NewJob() string { return t.claim.token + randomLetters(jobLength-tokenLength) }

func (t *turn) Stage(ctx context.Context, name string) (Staged, error) {
	file, err := t.stage(ctx, name)
	if err != nil {
		return Staged{}, t.explain(ctx, err)
	}
	return Staged{Writer: file.Writer, held: file, explain: func(err error) error { return t.explain(ctx, err) }}, nil
}

func (t *turn) stage(ctx context.Context, name string) (*heldBack, error) {
	file, err := t.stager.stage(ctx, name)
	t.mu.Lock()
	defer t.mu.Unlock()
	if err != nil {
		t.mayHaveLost = true
		return nil, err
	}
	t.unpublished[file] = true
	return file, nil
}

// explain returns err, or the conflict that is its cause.
func (t *turn) explain(ctx context.Context, err error) error {
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if isThere, failure := t.claim.path().Exists(ctx); isThere || failure != nil {
		return err
	}
	return t.takenOver()
}

func (t *turn) takenOver() error {
	return table.Conflict(t.path.String(), fmt.Sprintf("was taken over by another write, after %s without a sign of this one,",
		mostSilence))
}

func (t *turn) Release(ctx context.Context) {
	ctx, cancel := t.path.Linger(ctx)
	defer cancel()
	if t.discard(ctx) != nil {
		t.claim.abandon()
		return
	}
	if t.claim.drop(ctx) == nil && !t.existed && (t.commits == 0 || t.failure != nil) {
		t.deleteIfEmpty(ctx)
	}
}

// discard aborts the files that no commit has taken.
func (t *turn) discard(ctx context.Context) error {
	t.mu.Lock()
	files, mayHaveLost := slices.Collect(maps.Keys(t.unpublished)), t.mayHaveLost
	clear(t.unpublished)
	t.mu.Unlock()
	err := storage.Each(ctx, t.path, files, func(_ context.Context, file *heldBack) error {
		return storage.UnlessMissing(file.Abort())
	})
	if err == nil && !mayHaveLost && t.failure == nil && !t.path.HasFolders() {
		return nil
	}
	return t.stager.sweep(ctx, t.claim.token)
}
