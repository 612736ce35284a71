package commit

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
)

func TestALeaseOfAnotherMachineIsWatchedUntilItPulsesOrFallsSilent(t *testing.T) {
	for _, arrival := range []int64{1, time.Now().Add(time.Hour).UnixNano()} { // The other clock may be ahead.
		for _, isAlive := range []bool{true, false} {
			disk := t.TempDir()
			holder := claimant{arrival, randomLetters(tokenLength), local.Process{Machine: "far", ID: 1}}
			names := []string{holder.name(), pulsePrefix + holder.token + "-1"}
			touch := func(name string, at time.Time) {
				require.NoError(t, os.WriteFile(filepath.Join(disk, name), nil, 0o600))
				require.NoError(t, os.Chtimes(filepath.Join(disk, name), at, at))
			}
			for _, name := range names {
				touch(name, time.Now())
			}
			process, listings := storagetest.NewRemoteFileSystem(t, disk), 0
			process.SetHook(func(c storagetest.Call) error {
				if c.Method != "List" {
					return nil
				}
				if listings++; listings == 3 && isAlive {
					touch(pulsePrefix+holder.token+"-2", time.Now())
				} else if listings == 3 {
					touch(names[0], time.Now().Add(-time.Hour))
					touch(names[1], time.Now().Add(-time.Hour))
					touch(pulsePrefix+"other", time.Now()) // The storage's clock shows only in such times.
				}
				return nil
			})

			lease, err := TryLease(t.Context(), process.Path(""))
			if isAlive {
				require.ErrorIs(t, err, storage.ErrLocked)
				assert.Len(t, storagetest.Tree(t, disk), 3, "only the holder's files are left")
				continue
			}
			require.NoError(t, err)
			isHeld, err := lease.IsHeld(t.Context())
			require.NoError(t, err)
			assert.True(t, isHeld)
			require.NoError(t, lease.Release())
			assert.Empty(t, storagetest.Tree(t, disk))
		}
	}
}
