package commit

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/local"
)

const (
	pulseEvery = 3 * time.Second
	// mostSilence is how long others wait for a pulse, by the storage's clock, before they delete the claim.
	mostSilence = 15 * time.Second

	tokenLength = 13
)

// claimant is who a claim's name stands for. The names sort by arrival.
type claimant struct {
	arrival int64
	token   string // is in the name of all that it puts in the folder
	process local.Process
}

const claimantFormat = "%016x %s %s %d"

func (c claimant) name() string {
	return claimPrefix + strings.ReplaceAll(fmt.Sprintf(claimantFormat, c.arrival, c.token, c.process.Machine, c.process.ID), " ", "-")
}

func parseClaim(name string) (c claimant, err error) {
	fields := strings.ReplaceAll(strings.TrimPrefix(name, claimPrefix), "-", " ")
	_, err = fmt.Sscanf(fields, claimantFormat, &c.arrival, &c.token, &c.process.Machine, &c.process.ID)
	if err != nil || c.name() != name || len(c.token) != tokenLength {
		return c, fmt.Errorf("%s is not a claim that this release knows; delete it if nothing is writing the folder", name)
	}
	return c, nil
}

// claim asks for a turn at a remote folder, and sends pulses until it is dropped.
type claim struct {
	claimant
	folder     storage.Path
	stopPulses func()
	pulses     []storage.Path // those that may be there
	// watch, if set, sees the live rivals of each listing, and may end the wait for them.
	watch func(live []claimant, entries []storage.Info) error
}

// newClaim returns a claim that has not been put yet.
func newClaim(ctx context.Context, folder storage.Path, arrival int64) *claim {
	c := &claim{claimant: claimant{arrival, randomLetters(tokenLength), local.ThisProcess()}, folder: folder}
	ownTokens.Store(c.token, true)
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var sender sync.WaitGroup
	sender.Go(func() { c.sendPulses(ctx) })
	c.stopPulses = func() {
		cancel()
		sender.Wait()
	}
	return c
}

func (c *claim) path() storage.Path { return c.folder.Join(c.name()) }

// put also makes the folder, which a failed write may have deleted meanwhile.
func (c *claim) put(ctx context.Context) error {
	const tries = 10
	for try := 1; ; try++ {
		err := unlessTaken(c.path().WriteAll(ctx, nil, storage.Usual))
		if !errors.Is(err, fs.ErrNotExist) || !c.folder.HasFolders() || try == tries {
			return err
		}
		if err := c.folder.MakeFolders(ctx); storage.UnlessMissing(err) != nil {
			return err
		}
	}
}

// sendPulses gives each pulse a name of its own, since to write the claim again could bring back one that was deleted.
func (c *claim) sendPulses(ctx context.Context) {
	for n := 1; sleep(ctx, pulseEvery) == nil; n++ {
		pulse := c.folder.Join(pulsePrefix + c.token + "-" + strconv.Itoa(n))
		earlier := c.pulses
		c.pulses = append(c.pulses, pulse)
		if pulse.WriteAll(ctx, nil, storage.Usual) == nil && Delete(ctx, earlier) == nil { // Otherwise the next may do.
			c.pulses = []storage.Path{pulse}
		}
	}
}

// abandon leaves the claim for the next write to delete.
func (c *claim) abandon() {
	c.stopPulses()
	ownTokens.Delete(c.token)
}

func (c *claim) drop(ctx context.Context) error {
	c.stopPulses()
	defer c.abandon()
	return Delete(ctx, append(c.pulses, c.path()))
}

// await returns when the claim is the only one, with the listing of the folder's own names that showed it.
// Meanwhile only the earliest claim stays in place, so that two never wait for each other.
func (c *claim) await(
	ctx context.Context, giveUp func(context.Context, claimant) error,
) (_ []storage.Info, wasAlone bool, _ error) {
	const shortest, longest = 5 * time.Millisecond, 250 * time.Millisecond
	isFirst, isPut, wasAlone := true, false, true
	for pause := shortest; ; pause = min(pause+pause/2, longest) {
		if isFirst && !isPut {
			if err := c.put(ctx); err != nil {
				return nil, false, err
			}
		}
		entries, err := listPrefix(ctx, c.folder, ownPrefix)
		if storage.UnlessMissing(err) != nil {
			return nil, false, err
		}
		live, dead, err := c.rivals(entries)
		if err == nil && c.watch != nil {
			err = c.watch(live, entries)
		}
		if err != nil {
			return nil, false, err
		}
		wasAlone = wasAlone && !slices.ContainsFunc(entries, c.isAnothers)
		isPut, isFirst = has(entries, c.name()), len(live) == 0 || c.name() < live[0].name()
		switch {
		case len(dead) > 0:
			err = storage.Each(ctx, c.folder, dead, giveUp)
		case isPut && len(live) == 0:
			return entries, wasAlone, nil
		case isPut && !isFirst:
			isPut, err = false, storage.UnlessMissing(c.path().Delete(ctx))
		default:
			err = sleep(ctx, pause)
		}
		if err != nil {
			return nil, false, err
		}
	}
}

func (c *claim) isAnothers(entry storage.Info) bool { return !strings.Contains(entry.Name, c.token) }

// rivals returns the other claimants among a folder's own entries, in their order.
func (c *claim) rivals(entries []storage.Info) (live, dead []claimant, err error) {
	var now time.Time // It is at least that late by the storage's clock.
	for _, entry := range entries {
		if entry.Modified.After(now) {
			now = entry.Modified
		}
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name, claimPrefix) || entry.Name == c.name() {
			continue
		}
		rival, err := parseClaim(entry.Name)
		switch {
		case err != nil:
			return nil, nil, err
		case rival.hasEnded() || rival.isSilentSince(now.Add(-mostSilence), entries):
			dead = append(dead, rival)
		default:
			live = append(live, rival)
		}
	}
	return live, dead, nil
}

// ownTokens has the token of each claim that this process still stands by.
var ownTokens sync.Map

// hasEnded reports whether a claimant is known to be gone, which saves waiting for its pulse to fail.
func (c claimant) hasEnded() bool {
	if c.process != local.ThisProcess() {
		return c.process.HasEnded()
	}
	_, isLive := ownTokens.Load(c.token)
	return !isLive
}

func (c claimant) isSilentSince(moment time.Time, entries []storage.Info) bool {
	for _, entry := range entries {
		if strings.Contains(entry.Name, c.token) && !entry.Modified.Before(moment) {
			return false
		}
	}
	return true
}

func sleep(ctx context.Context, pause time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pause):
		return nil
	}
}

// readerClaim is a claim that only keeps writers waiting.
type readerClaim func() error

func (release readerClaim) Release() error { return release() }

// claimForReader puts a claim that comes before those of all writers, if the reader may write.
func claimForReader(ctx context.Context, folder storage.Path) storage.Lock {
	c := newClaim(ctx, folder, 0)
	_ = c.path().WriteAll(ctx, nil, storage.Usual) // A reader does without.
	return readerClaim(func() error {
		ctx, cancel := folder.Linger(ctx)
		defer cancel()
		return c.drop(ctx)
	})
}
