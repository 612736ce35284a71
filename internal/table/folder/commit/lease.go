package commit

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/gosql-engine/gosql/internal/storage"
)

// Lease is a claim on a remote folder that is held for long, so that nobody waits for its end.
// A holder that falls silent loses it.
type Lease struct{ claim *claim }

// ownLeases has the token of each lease that this process has taken and not released.
var ownLeases sync.Map

// TryLease takes a remote folder, which it makes if need be. It fails with [storage.ErrLocked] if the holder is
// alive. For one in another process, it waits until that has sent a pulse or has been silent for too long.
func TryLease(ctx context.Context, folder storage.Path) (*Lease, error) {
	c := newClaim(ctx, folder, time.Now().UnixNano())
	c.watch = refuseTheLiving()
	lease := &Lease{c}
	entries, _, err := c.await(ctx, func(ctx context.Context, rival claimant) error {
		return storage.UnlessMissing(folder.Join(rival.name()).Delete(ctx))
	})
	if err != nil {
		return nil, errors.Join(err, lease.Release())
	}
	ownLeases.Store(c.token, true)
	var litter []storage.Path
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name, pulsePrefix) && c.isAnothers(entry) {
			litter = append(litter, folder.Join(entry.Name))
		}
	}
	if err := Delete(ctx, litter); err != nil {
		return nil, errors.Join(err, lease.Release())
	}
	return lease, nil
}

// refuseTheLiving returns a watch that fails once a rival is known to be alive.
func refuseTheLiving() func(live []claimant, entries []storage.Info) error {
	before := map[claimant][]storage.Info{} // the last listing, for each rival that it showed
	return func(live []claimant, entries []storage.Info) error {
		now := map[claimant][]storage.Info{}
		for _, rival := range live {
			if _, isOurs := ownLeases.Load(rival.token); isOurs {
				return storage.ErrLocked
			}
			if earlier, ok := before[rival]; ok && rival.hasPulsed(earlier, entries) {
				return storage.ErrLocked
			}
			now[rival] = entries
		}
		before = now
		return nil
	}
}

func (c claimant) hasPulsed(earlier, later []storage.Info) bool {
	for _, entry := range later {
		if strings.HasPrefix(entry.Name, pulsePrefix+c.token) && !has(earlier, entry.Name) {
			return true
		}
	}
	return false
}

// IsHeld reports whether nobody has taken the folder over. If so, whoever does will see all that was written before the call.
func (l *Lease) IsHeld(ctx context.Context) (bool, error) { return l.claim.path().Exists(ctx) }

// Release lets another take the folder. A storage that does not answer is given a few seconds.
func (l *Lease) Release() error {
	ownLeases.Delete(l.claim.token)
	ended, end := context.WithCancel(context.Background())
	end()
	ctx, cancel := l.claim.folder.Linger(ended)
	defer cancel()
	return l.claim.drop(ctx)
}
