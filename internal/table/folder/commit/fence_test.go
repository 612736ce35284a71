package commit_test

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// These tests run on the fake clock of package synctest, so how long something takes is decided by their hooks alone.

// slow returns a hook under which each call of a method takes a while.
func slow(method string, each time.Duration) storagetest.Hook {
	return func(c storagetest.Call) error {
		if c.Method == method {
			time.Sleep(each)
		}
		return nil
	}
}

const partitions = 3

// newName returns a name such as a real write gives, by which a reader tells a commit from another program.
func newName() string { return "part-00000-" + strings.ToLower(rand.Text()) }

// appendToAll adds a file to each partition.
func appendToAll(ctx context.Context, top storage.Path) error {
	var names []string
	for k := range partitions {
		names = append(names, fmt.Sprintf("k=%d/%s", k, newName()))
	}
	return write(ctx, top, commit.Change{}, names...)
}

// keepBusy has some goroutines repeat work, each a little later than the last, until the test ends.
func keepBusy(t *testing.T, goroutines int, work func(context.Context) error) {
	var all sync.WaitGroup
	t.Cleanup(all.Wait)
	for range goroutines {
		all.Go(func() {
			for t.Context().Err() == nil && assert.NoError(t, work(context.WithoutCancel(t.Context()))) {
				time.Sleep(time.Microsecond)
			}
		})
		time.Sleep(37 * time.Millisecond)
	}
}

func count(ctx context.Context, top storage.Path) (int, error) {
	opened, err := open(ctx, top, top)
	if err != nil {
		return 0, err
	}
	rows, err := tabletest.Rows(ctx, opened, tabletest.Everything(opened))
	return len(rows), err
}

func TestSteadyWritersDoNotStarveAReader(t *testing.T) {
	// A walk takes as long as three commits, or else longer than a commit will wait.
	for eachList, reads := range map[time.Duration]int{30 * time.Millisecond: 8, 600 * time.Millisecond: 1} {
		synctest.Test(t, func(t *testing.T) {
			dir := t.TempDir()
			writers := hooked(t, dir, func(c storagetest.Call) error {
				return errors.Join(slow("Finish", eachList/30)(c), slow("Rename", eachList/6)(c))
			})
			require.NoError(t, appendToAll(t.Context(), writers))
			keepBusy(t, 2, func(ctx context.Context) error { return appendToAll(ctx, writers) })
			reader := hooked(t, dir, slow("List", eachList))
			last := 0
			for range reads {
				rows, err := count(t.Context(), reader)
				require.NoError(t, err)
				require.Zero(t, rows%partitions)
				require.Greater(t, rows, last)
				last = rows
			}
		})
	}
}

func TestBusyReadersDoNotStarveAWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		require.NoError(t, appendToAll(t.Context(), at(t, dir)))
		readers := hooked(t, dir, slow("List", 30*time.Millisecond))
		opened, err := open(t.Context(), readers, readers)
		require.NoError(t, err)
		keepBusy(t, 4, func(ctx context.Context) error {
			rows, err := tabletest.Rows(ctx, opened, tabletest.Everything(opened))
			assert.Zero(t, len(rows)%partitions)
			return err
		})
		for range 5 {
			start := time.Now()
			require.NoError(t, appendToAll(t.Context(), at(t, dir)))
			const walk = (1 + partitions) * 30 * time.Millisecond
			require.Less(t, time.Since(start), 3*walk, "it waits only for the listings that are under way")
			time.Sleep(walk)
		}
	})
}

func TestNeitherSideWaitsForeverForOneThatWasStopped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir, s := oldFolder(t), scenarios["overwrite"]
		fence, whole := commit.FenceCommits(t.Context(), []storage.Path{at(t, dir)}, time.Second)
		defer fence.Release()
		require.True(t, whole)
		reads := 0
		writer := hooked(t, dir, func(c storagetest.Call) error {
			if c.Method == "Rename" && c.Name == "/k=3/n" {
				checkReads(t, dir, oldRows)
				reads++
			}
			return nil
		})
		require.NoError(t, write(t.Context(), writer, s.change, s.added...))
		assert.Equal(t, 1, reads)
		assert.Equal(t, s.disk, onDisk(t, dir))
	})
}

func TestAnOvertakenListingThatEqualsAnOldOneDoesNotCount(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, write(t.Context(), at(t, dir), commit.Change{}))
	reader := storagetest.New(t, dir)
	opened, err := open(t.Context(), reader.Path(""), reader.Path(""))
	require.NoError(t, err)
	require.NoError(t, write(t.Context(), at(t, dir), commit.Change{}, "k=1/n"))

	// The reader finds k=1 emptied, and has not heard of k=2. The folder was never empty while it read.
	overwrite := sync.OnceFunc(func() {
		writer := hooked(t, dir, func(c storagetest.Call) error {
			outOfPatience := failOn("TryLockFolder", "/", storagetest.ErrInjected)
			return errors.Join(outOfPatience(c), failOn("Delete", "k=1", storagetest.ErrDied)(c))
		})
		err := write(t.Context(), writer, commit.Change{Remove: []string{"k=1/n"}}, "k=2/"+newName())
		require.ErrorIs(t, err, commit.ErrCommitted)
	})
	reader.SetHook(func(c storagetest.Call) error {
		if c.Method == "List" && c.Name == "/k=1" {
			overwrite()
		}
		return nil
	})
	rows, err := tabletest.Rows(t.Context(), opened, tabletest.Everything(opened))
	require.NoError(t, err)
	assert.Equal(t, []string{"new"}, rows)
}
