package commit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/storage"
)

// attempt is one commit of a turn.
type attempt struct {
	*turn
	plan
	files          []*heldBack
	planFile, done *heldBack
	hasWithdrawn   bool // it may have taken the marker away
}

func (t *turn) Commit(ctx context.Context, change Change) error {
	if t.failure != nil { // Its plan may still be there, and this one would not know what that hides.
		return t.failure
	}
	t.commits++
	t.failure = errEarlierFailure
	a := &attempt{turn: t, plan: plan{Version: planVersion, id: t.claim.token + "-" + strconv.Itoa(t.commits)}}
	if err := a.prepare(ctx, change); err != nil {
		return t.explain(ctx, err)
	}
	later, cancel := t.path.Linger(ctx)
	defer cancel()
	if err := a.moveIn(ctx); err != nil {
		_ = a.undo(later) // Otherwise the next write does it.
		return t.explain(ctx, err)
	}
	if err := t.publish(later, a.done); err != nil {
		return a.resolve(later, err)
	}
	return a.finish(later)
}

// prepare stages the plan and "done". Nobody sees anything of it.
func (a *attempt) prepare(ctx context.Context, change Change) error {
	if change.Check != nil {
		if err := change.Check(); err != nil {
			return err
		}
	}
	for _, added := range change.Add {
		file := added.File.held
		if file.name != added.Name {
			return fmt.Errorf("the file that was staged as %s cannot be added as %s", file.name, added.Name)
		}
		a.files = append(a.files, file)
	}
	if err := together(ctx,
		func() error { return a.stageDone(ctx) },
		func() (err error) { a.planFile, err = a.stage(ctx, a.name()); return err },
		func() (err error) { a.Marked, err = a.path.Join(Marker).Exists(ctx); return err },
		func() error { return a.setRecords(ctx, change) },
	); err != nil {
		return err
	}
	for _, file := range append(a.files, a.done) {
		a.Staged = append(a.Staged, file.ticket())
	}
	text, err := json.Marshal(a.plan)
	if err != nil {
		return err
	}
	return fill(ctx, a.planFile, text)
}

func (a *attempt) stageDone(ctx context.Context) (err error) {
	if a.done, err = a.stage(ctx, a.doneName()); err != nil {
		return err
	}
	return fill(ctx, a.done, a.stamp())
}

func (a *attempt) setRecords(ctx context.Context, change Change) error {
	before, after, err := a.records(ctx, change)
	if err != nil {
		return err
	}
	a.Before, a.After = *before, *after
	a.After.Keep = withAncestors(slices.Concat(after.Keep, parents(before.Hidden))) // That saves trying to delete them.
	return nil
}

func fill(ctx context.Context, file storage.Writer, content []byte) error {
	if _, err := file.Write(content); err != nil {
		return err
	}
	return file.Finish(ctx)
}

// stamp returns what makes a small file differ from all others. An object store would not tell two empty ones apart.
func (f place) stamp() []byte {
	if f.path.HasFolders() {
		return nil
	}
	return []byte(`{"commit":"` + randomLetters(jobLength) + "\"}\n")
}

func (t *turn) publish(ctx context.Context, file *heldBack) error {
	t.mu.Lock()
	delete(t.unpublished, file)
	t.mu.Unlock()
	return file.publish(ctx)
}

// moveIn takes the change up to the step that makes it count.
func (a *attempt) moveIn(ctx context.Context) error {
	if err := a.publish(ctx, a.planFile); err != nil {
		return err
	}
	switch isHeld, err := a.claim.path().Exists(ctx); {
	case err != nil:
		return err
	case !isHeld:
		return a.takenOver()
	}
	markers := slices.DeleteFunc(slices.Clone(a.After.Hidden), func(name string) bool { return path.Base(name) != Marker })
	if a.hasWithdrawn = true; a.Marked {
		markers = append(markers, Marker)
	}
	if err := Delete(ctx, a.paths(markers)); err != nil {
		return err
	}
	if err := a.makeFolders(ctx, a.Before.Drop); err != nil {
		return err
	}
	return storage.Each(ctx, a.path, a.files, a.publish)
}

// undo is for a change whose "done" is never going to be published.
func (a *attempt) undo(ctx context.Context) error {
	if err := storage.Each(ctx, a.path, append(a.Staged, a.planFile.ticket()), a.stager.abort); err != nil {
		return err
	}
	if !a.hasWithdrawn { // Only the plan can have been seen, and another write may have the folder by now.
		return Delete(ctx, a.paths([]string{a.name()}))
	}
	return a.settle(ctx, &a.plan, false)
}

func (a *attempt) finish(ctx context.Context) error {
	if err := a.settle(ctx, &a.plan, true); err != nil {
		return a.untidy(err)
	}
	a.failure = nil
	return nil
}

// resolve finds out what became of a commit whose last step has failed, or has only lost its answer.
func (a *attempt) resolve(ctx context.Context, cause error) error {
	isDone, isOpen, err := a.decide(ctx, &a.plan)
	if err == nil && !isDone && !isOpen {
		isDone, err = a.wasCommitted(ctx)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrUnknown, cause)
	case isDone && isOpen:
		return a.finish(ctx)
	case isDone:
		a.failure = nil
		return nil
	case isOpen:
		_ = a.settle(ctx, &a.plan, false) // Otherwise the next write does it.
	}
	return a.explain(ctx, cause)
}

// wasCommitted is for a plan that another write has settled, which leaves only the new files or only the old.
func (a *attempt) wasCommitted(ctx context.Context) (bool, error) {
	for _, side := range []*record{&a.Before, &a.After} {
		at := slices.IndexFunc(side.Hidden, func(name string) bool { return path.Base(name) != Marker })
		if at < 0 {
			continue
		}
		if isThere, err := a.path.Join(side.Hidden[at]).Exists(ctx); isThere || err != nil {
			return side == &a.Before, err
		}
	}
	return false, errors.New("no file tells")
}

// decide aborts all that a plan has staged, and reports whether it was committed before that.
// If the plan is no longer open, another write has settled it, and that may not be known.
func (t *turn) decide(ctx context.Context, p *plan) (isDone, isOpen bool, err error) {
	if err := storage.Each(ctx, t.path, p.Staged, t.stager.abort); err != nil {
		return false, false, err
	}
	if isDone, err = t.path.Join(p.doneName()).Exists(ctx); err != nil {
		return false, false, err
	}
	isOpen, err = t.path.Join(p.name()).Exists(ctx)
	return isDone, isOpen, err
}

// settle removes what a plan hides now that it is decided, puts the marker back, and drops the plan.
func (t *turn) settle(ctx context.Context, p *plan, isDone bool) error {
	r := p.inForce(isDone)
	if err := Delete(ctx, t.paths(r.Hidden)); err != nil {
		return err
	}
	if err := t.prune(ctx, r.emptied()); err != nil {
		return err
	}
	if isDone || p.Marked {
		if err := t.putMarker(ctx); err != nil {
			return err
		}
	}
	if err := Delete(ctx, t.paths([]string{p.name()})); err != nil || !isDone {
		return err
	}
	return Delete(ctx, t.paths([]string{p.doneName()}))
}

func (t *turn) putMarker(ctx context.Context) error {
	return unlessTaken(t.path.Join(Marker).WriteAll(ctx, t.stamp(), storage.Usual))
}
