package checkpoint

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

func TestChurnTakesEveryWayOfSaving(t *testing.T) {
	r := startRun(t, onS3(t, t.TempDir()).Path("c"), churn)
	var segments []int
	for batches := range int64(churnBatches) {
		require.NoError(t, r.runTo(batches+1))
		segments = append(segments, len(r.last.Segments))
	}
	assert.Equal(t, []int{0, 1, 1, 2, 0}, segments, "a tail, a segment, a merge, a segment and a rewrite")
}

// live runs a query to its end or its first error.
func live(t *testing.T, folder storage.Path) (planned, committed int64, _ error) {
	r, err := tryRun(t, folder, churn)
	if err != nil {
		return 0, 0, err
	}
	defer r.Close() //nolint:errcheck // The next run must cope with that.
	err = r.runTo(churnBatches)
	return r.planned, r.committed, err
}

func TestAFaultAtAnyCallLosesNoStep(t *testing.T) {
	onEachStorage(t, func(t *testing.T, newProcess newProcess) {
		for _, fault := range []error{storagetest.ErrInjected, storagetest.ErrDied, storagetest.ErrAnswerLost} {
			for call, isReached := 1, true; isReached; call++ {
				disk := t.TempDir()
				first := newProcess(t, disk)
				first.SetHook(storagetest.FailAt(call, fault))
				planned, committed, err := live(t, first.Path("c"))
				if isReached = first.Calls() >= call; err != nil {
					require.ErrorIs(t, err, fault, "call %d", call)
				}

				first.Kill()
				next := startRun(t, newProcess(t, disk).Path("c"), churn)
				steps := next.planned + next.committed - planned - committed
				require.Contains(t, []int64{0, 1}, steps, "%v at call %d", fault, call)
				next.checkTidy(filepath.Join(disk, "c"))
			}
		}
	})
}

func TestADeathWhileGoingOnLosesNoStep(t *testing.T) {
	onEachStorage(t, func(t *testing.T, newProcess newProcess) {
		disk := t.TempDir()
		first := startRun(t, newProcess(t, disk).Path("c"), churn)
		require.NoError(t, first.runTo(4))
		require.NoError(t, first.Plan(t.Context(), batchOf(4)))
		require.NoError(t, first.Close())
		for call := 1; ; call++ {
			process := newProcess(t, disk)
			process.SetHook(storagetest.FailAt(call, storagetest.ErrDied))
			if r, err := tryRun(t, process.Path("c"), churn); err == nil {
				process.SetHook(nil)
				assert.Equal(t, Past{first.past.QueryID, new(batchOf(3)), watermarksAfter(3), new(batchOf(4))}, r.past)
				r.checkTidy(filepath.Join(disk, "c"))
				return
			}
			require.GreaterOrEqual(t, process.Calls(), call, "the run failed before its death")
		}
	})
}

// silence makes the holder of a remote folder seem to have sent no pulse for an hour.
func silence(folder string) {
	entries, _ := os.ReadDir(folder) // It may not have been made yet.
	for _, entry := range entries {
		if commit.IsOwn(entry.Name()) {
			_ = os.Chtimes(filepath.Join(folder, entry.Name()), time.Time{}, time.Now().Add(-time.Hour)) // A pulse may go.
		}
	}
}

// The run that is taken over stalls at each call in turn. The other stays where it has begun,
// or goes on until the names that the first will use are free again.
func TestARunThatIsTakenOverIsFenced(t *testing.T) {
	onEachStorage(t, func(t *testing.T, newProcess newProcess) {
		if !newProcess(t, t.TempDir()).Path("").IsRemote() {
			t.Skip("a lock is never taken over")
		}
		fenced := 0
		for _, ahead := range []int64{0, 2} {
			for call := 1; ; call++ {
				disk := t.TempDir()
				var heir *run
				var inherited int64
				zombie := newProcess(t, disk)
				zombie.SetHook(storagetest.RunAt(call, func() {
					silence(filepath.Join(disk, "c"))
					heir = startRun(t, newProcess(t, disk).Path("c"), churn)
					inherited = heir.planned + heir.committed
					require.NoError(t, heir.runTo(heir.committed+ahead))
				}))
				planned, committed, err := live(t, zombie.Path("c"))
				zombie.SetHook(nil)
				if heir == nil {
					break
				}
				require.LessOrEqual(t, planned+committed, inherited, "call %d", call)
				if err != nil {
					require.Regexp(t, "CONCURRENT_(QUERY|STREAM_LOG_UPDATE)", err.Error(), "call %d", call)
					fenced++
				}
				require.NoError(t, heir.Close())

				last := startRun(t, newProcess(t, disk).Path("c"), churn)
				require.Equal(t, []int64{heir.planned, heir.committed}, []int64{last.planned, last.committed}, "call %d", call)
				require.Equal(t, heir.past.QueryID, last.past.QueryID)
				last.checkTidy(filepath.Join(disk, "c"))
			}
		}
		assert.Greater(t, fenced, 50)
	})
}

func TestALateRecordDoesNotHinderTheRunThatTakesOver(t *testing.T) {
	disk := t.TempDir()
	zombie := startRun(t, onS3(t, disk).Path(""), churn)
	require.NoError(t, zombie.runTo(2))
	silence(disk)
	process := onS3(t, disk)
	var late error
	process.SetHook(func(c storagetest.Call) error {
		if c.Method == "PutIfAbsent" && late == nil {
			late = zombie.runTo(3)
		}
		return nil
	})
	heir := startRun(t, process.Path(""), churn)
	assert.ErrorContains(t, late, "[CONCURRENT_STREAM_LOG_UPDATE]")
	assert.EqualValues(t, 2, heir.planned)
	require.NoError(t, heir.runTo(churnBatches))
}

func TestASecondRunIsRefusedUntilTheFirstHasEnded(t *testing.T) {
	onEachStorage(t, func(t *testing.T, newProcess newProcess) {
		disk := t.TempDir()
		first := startRun(t, newProcess(t, disk).Path("c"), churn)
		_, err := tryRun(t, newProcess(t, disk).Path("c"), churn)
		require.ErrorContains(t, err, "[CONCURRENT_QUERY]")
		require.NoError(t, first.runTo(2))
		first.checkTidy(filepath.Join(disk, "c"))
		assert.Equal(t, first.past.QueryID, startRun(t, newProcess(t, disk).Path("c"), churn).past.QueryID)
	})
}

func TestARunWhoseLockWasDeletedIsFenced(t *testing.T) {
	disk := t.TempDir()
	first := startRun(t, storagetest.New(t, disk).Path(""), churn)
	if os.Remove(filepath.Join(disk, lockName)) != nil {
		t.Skip("this system keeps a file that is open")
	}
	second := startRun(t, storagetest.New(t, disk).Path(""), churn)
	require.ErrorContains(t, first.runTo(1), "CONCURRENT_STREAM_LOG_UPDATE")
	require.NoError(t, second.runTo(2))
}

func TestOnlyOurOwnLitterIsDeleted(t *testing.T) {
	disk := t.TempDir()
	process := onS3(t, disk)
	write(t, disk, ".DS_Store", "")
	first := startRun(t, process.Path(""), churn)
	require.NoError(t, first.runTo(2))
	require.NoError(t, first.Close())

	others := []string{".DS_Store", "notes.txt", "state-1", "step-000000000099.bak", "out/state-000000000001"}
	litter := []string{draftPrefix + "X", segment{Step: first.last.Step + 1}.name(), recordName(1)}
	for _, name := range append(litter, others...) {
		write(t, disk, name, "x")
	}
	uploader := process.Path("").Storage.(storage.Uploader)
	for _, name := range []string{litter[1], others[4]} {
		_, err := uploader.Upload(t.Context(), "/"+name)
		require.NoError(t, err)
	}
	require.NoError(t, startRun(t, process.Path(""), churn).runTo(churnBatches))

	files := filesIn(t, disk)
	for _, name := range others {
		assert.Contains(t, files, name)
	}
	for _, name := range litter {
		assert.NotContains(t, files, name)
	}
	var pending []string
	for upload := range uploader.Uploads(t.Context(), "/") {
		pending = append(pending, strings.TrimPrefix(upload.Name, "/"))
	}
	assert.Equal(t, others[4:], pending)
}
