package commit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/types"
)

// remote is a kind of storage with no locks. Each call gives a new process.
type remote func(t testing.TB, dir string) *storagetest.Storage

func objectStore(options storagetest.StoreOptions) remote {
	return func(t testing.TB, dir string) *storagetest.Storage {
		return storagetest.NewObjectStore(t, dir, options)
	}
}

// The store ignores conditional puts, since a folder's commit must do without.
var remotes = map[string]remote{
	"store":       objectStore(storagetest.StoreOptions{IgnoresConditions: true}),
	"file system": storagetest.NewRemoteFileSystem,
}

func onEachRemote(t *testing.T, test func(t *testing.T, kind remote)) {
	for name, kind := range remotes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

// job is a write of one line to each of some partitions.
type job struct {
	line       string
	partitions []string
	overwrite  bool
}

var (
	firstJob  = job{"old", []string{"k=1", "k=2"}, false}
	appendJob = job{"more", []string{"k=2", "k=3"}, false}
	replacing = job{"new", []string{"k=1", "k=4"}, true}
	rivalJob  = job{"rival", []string{"k=1", "k=5"}, false}
	rivalOver = job{"rival", []string{"k=1", "k=5"}, true}
)

func (j job) run(ctx context.Context, to storage.Path) error {
	held, err := commit.Hold(ctx, to, commit.Options{})
	if err != nil {
		return err
	}
	defer held.Release(ctx)
	var change commit.Change
	if j.overwrite {
		if change.Remove, err = filesBelow(ctx, to); err != nil {
			return err
		}
	}
	for _, partition := range j.partitions {
		name := partition + "/part-00000-" + held.NewJob()
		file, err := held.Stage(ctx, name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, j.line); err != nil {
			return err
		}
		if err := file.Finish(ctx); err != nil {
			return err
		}
		change.Add = append(change.Add, commit.Addition{File: file, Name: name})
	}
	return held.Commit(ctx, change)
}

func filesBelow(ctx context.Context, top storage.Path) (names []string, err error) {
	folders, err := top.Entries(ctx)
	for _, folder := range folders {
		if folder.Name[0] == '_' {
			continue
		}
		files, err := top.Join(folder.Name).Entries(ctx)
		if storage.UnlessMissing(err) != nil {
			return nil, err
		}
		for _, file := range files {
			names = append(names, folder.Name+"/"+file.Name)
		}
	}
	return names, err
}

// after returns the rows that some jobs leave, as read gives them.
func after(jobs ...job) string {
	var rows []string
	for _, j := range jobs {
		if j.overwrite {
			rows = nil
		}
		for _, partition := range j.partitions {
			rows = append(rows, j.line+"|"+strings.TrimPrefix(partition, "k="))
		}
	}
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

// site is a remote folder that has had firstJob.
type site struct {
	*testing.T
	kind remote
	dir  string
}

func newSite(t *testing.T, kind remote) site {
	s := site{t, kind, t.TempDir()}
	require.NoError(t, firstJob.run(t.Context(), s.path(nil)))
	return s
}

// path returns the folder as a new process with a hook sees it.
func (s site) path(hook storagetest.Hook) storage.Path {
	process := s.kind(s, s.dir)
	process.SetHook(hook)
	return process.Path("t")
}

func (s site) rows() string {
	top := s.path(nil)
	return read(s.T, top, top)
}

// checkTidy requires a folder that holds nothing but the marker and some rows, which all kinds of reader see.
func (s site) checkTidy(rows string, step int) {
	s.Helper()
	names := storagetest.Tree(s, filepath.Join(s.dir, "t"))
	require.Len(s, dataFiles(slices.Clone(names)), len(strings.Fields(rows)), "step %d: %v", step, names)
	require.Equal(s, []string{commit.Marker}, slices.DeleteFunc(names, func(n string) bool { return n[0] != '_' }), "step %d", step)
	require.Equal(s, rows, s.rows(), "step %d", step)
	if store, ok := s.path(nil).Storage.(storage.Uploader); ok {
		for pending := range store.Uploads(s.Context(), "/t") {
			require.Fail(s, "an upload is left", "step %d: %s", step, pending.Name)
		}
	}
}

func (s site) tidy() {
	held, err := commit.Hold(s.Context(), s.path(nil), commit.Options{})
	require.NoError(s, err)
	held.Release(s.Context())
}

// silencer returns the hook of a writer to whom those before it seem to have been silent for an hour.
func (s site) silencer() storagetest.Hook {
	find := func(pattern string) []string {
		names, err := filepath.Glob(filepath.Join(s.dir, "t", pattern))
		assert.NoError(s, err)
		return names
	}
	claims := find("_gosql_claim_*")
	return func(storagetest.Call) error {
		for _, claim := range claims {
			token := strings.Split(filepath.Base(claim), "-")[1]
			for _, name := range find("_gosql_*" + token + "*") {
				_ = os.Chtimes(name, time.Time{}, time.Now().Add(-time.Hour)) // A step that overlaps may have deleted it.
			}
		}
		return nil
	}
}

// atStep returns a hook that calls do at one step, and tells whether it came so far.
func atStep(step int, do func() error) (storagetest.Hook, *atomic.Bool) {
	came := new(atomic.Bool)
	return func(c storagetest.Call) error {
		if c.Number != step {
			return nil
		}
		came.Store(true)
		return do()
	}, came
}

func TestARemoteWriteThatIsStoppedLeavesTheOldDataOrTheNew(t *testing.T) {
	faults := []error{storagetest.ErrDied, storagetest.ErrInjected, storagetest.ErrAnswerLost, context.Canceled}
	for _, j := range []job{appendJob, replacing} {
		for _, fault := range faults {
			t.Run(j.line+"/"+fault.Error(), func(t *testing.T) {
				t.Parallel()
				onEachRemote(t, func(t *testing.T, kind remote) { stopAtEachStep(t, kind, j, fault) })
			})
		}
	}
}

func stopAtEachStep(t *testing.T, kind remote, j job, fault error) {
	old, fresh := after(firstJob), after(firstJob, j)
	outcomes := map[string]bool{}
	for step := 1; ; step++ {
		s := newSite(t, kind)
		ctx, cancel := context.WithCancel(t.Context())
		hook, came := atStep(step, func() error {
			if errors.Is(fault, context.Canceled) {
				cancel()
			}
			return fault
		})
		err := j.run(ctx, s.path(hook))
		cancel()
		if !came.Load() {
			require.NoError(t, err)
			break
		}
		rows := s.rows()
		switch {
		case err == nil || errors.Is(err, commit.ErrCommitted):
			require.Equal(t, fresh, rows, "step %d", step)
		case errors.Is(err, commit.ErrUnknown):
			require.Equal(t, storagetest.ErrDied, fault, "a writer that can still ask finds out")
		default:
			require.Equal(t, old, rows, "step %d", step)
		}
		outcomes[rows] = true
		top := s.path(nil)
		require.Equal(t, rows, read(t, top.Join("*/*"), top), "step %d", step)
		require.Equal(t, strings.Fields(rows)[slices.IndexFunc(strings.Fields(rows), inFirst)], read(t, top.Join("k=1"), top.Join("k=1"))+"|1")
		if names := storagetest.Tree(t, filepath.Join(s.dir, "t")); slices.Contains(names, commit.Marker) {
			require.Len(t, dataFiles(names), len(strings.Fields(rows)), "beside the marker, at step %d", step)
		}
		s.tidy()
		s.checkTidy(rows, step)
	}
	assert.Equal(t, map[string]bool{old: true, fresh: true}, outcomes)
}

func inFirst(row string) bool { return strings.HasSuffix(row, "|1") }

// A writer stalls, is given up on, and comes back when the rival has finished.
func TestAWriterThatComesBackDoesNoHarm(t *testing.T) {
	for _, j := range []job{appendJob, replacing} {
		for _, rival := range []job{rivalJob, rivalOver} {
			t.Run(fmt.Sprint(j.line, rival.overwrite), func(t *testing.T) {
				t.Parallel()
				onEachRemote(t, func(t *testing.T, kind remote) { stallAtEachStep(t, kind, j, rival) })
			})
		}
	}
}

func stallAtEachStep(t *testing.T, kind remote, j, rival job) {
	conflicts, unknown := 0, 0
	for step := 1; ; step++ {
		s := newSite(t, kind)
		var rivalErr error
		hook, came := atStep(step, func() error {
			rivalErr = rival.run(t.Context(), s.path(s.silencer()))
			return nil
		})
		err := j.run(t.Context(), s.path(hook))
		if !came.Load() {
			break
		}
		require.NoError(t, rivalErr, "step %d", step)
		rows := s.rows()
		if err == nil {
			require.Contains(t, []string{after(firstJob, j, rival), after(firstJob, rival, j)}, rows, "step %d", step)
		} else {
			conflicts++
			if errors.Is(err, commit.ErrUnknown) {
				unknown++
			}
			require.True(t, errors.Is(err, commit.ErrUnknown) || types.HasClass(err, "CONCURRENT_WRITE"), "step %d: %v", step, err)
			require.Equal(t, after(firstJob, rival), rows, "step %d", step)
		}
		s.checkTidy(rows, step)
	}
	assert.Greater(t, conflicts, 5)
	assert.LessOrEqual(t, unknown, 1, "only a stall at the very commit can leave no file that tells")
}

// The one who tidies up after a dead writer may stall too, and must not then undo what a third has finished.
func TestATidierThatComesBackDoesNoHarm(t *testing.T) {
	onEachRemote(t, func(t *testing.T, kind remote) {
		for _, diesAfter := range []string{"part-", "_gosql_done_"} {
			for step := 1; ; step++ {
				s := newSite(t, kind)
				require.Error(t, replacing.run(t.Context(), s.path(dieAfterPublishing(diesAfter))))
				before := s.rows()
				hook, came := atStep(step, func() error {
					assert.NoError(t, rivalJob.run(t.Context(), s.path(s.silencer())))
					return nil
				})
				if held, err := commit.Hold(t.Context(), s.path(hook), commit.Options{}); err == nil {
					held.Release(t.Context())
				}
				if !came.Load() {
					break
				}
				if diesAfter == "part-" {
					require.Equal(t, after(firstJob), before)
					s.checkTidy(after(firstJob, rivalJob), step)
				} else {
					s.checkTidy(after(replacing, rivalJob), step)
				}
			}
		}
	})
}

func isPublishing(c storagetest.Call, prefix string) bool {
	return (c.Method == "Publish" || c.Method == "Rename") && strings.HasPrefix(filepath.Base(c.Name), prefix)
}

// dieAfterPublishing kills a writer at the first call after those that publish names with a prefix.
func dieAfterPublishing(prefix string) storagetest.Hook {
	var has atomic.Bool
	return func(c storagetest.Call) error {
		if isPublishing(c, prefix) {
			has.Store(true)
		} else if has.Load() {
			return storagetest.ErrDied
		}
		return nil
	}
}

func TestACommitWhoseAnswerComesAfterATakeOverIsReported(t *testing.T) {
	onEachRemote(t, func(t *testing.T, kind remote) {
		s := newSite(t, kind)
		var isLost atomic.Bool
		err := appendJob.run(t.Context(), s.path(func(c storagetest.Call) error {
			if isPublishing(c, "_gosql_done_") {
				isLost.Store(true)
				return storagetest.ErrAnswerLost
			}
			if isLost.Swap(false) {
				assert.NoError(t, rivalJob.run(t.Context(), s.path(s.silencer())))
			}
			return nil
		}))
		require.NoError(t, err)
		s.checkTidy(after(firstJob, appendJob, rivalJob), 0)
	})
}

func TestRemoteWritersTakeTurns(t *testing.T) {
	onEachRemote(t, func(t *testing.T, kind remote) {
		s := site{t, kind, t.TempDir()}
		var writers sync.WaitGroup
		var all []job
		for n := range 5 {
			j, to := job{fmt.Sprint("w", n), []string{"k=1", "k=2"}, false}, s.path(nil)
			all = append(all, j, j, j)
			writers.Go(func() {
				for range 3 {
					assert.NoError(t, j.run(t.Context(), to))
				}
			})
		}
		writers.Wait()
		s.checkTidy(after(all...), 0)
	})
}

// stepper runs some jobs in the background, and lets their calls through only as it is told.
type stepper struct {
	permits chan struct{}
	done    chan struct{}
}

func (s site) step(jobs ...job) *stepper {
	st := &stepper{make(chan struct{}), make(chan struct{})}
	to := s.path(func(storagetest.Call) error { <-st.permits; return nil })
	go func() {
		defer close(st.done)
		for _, j := range jobs {
			assert.NoError(s, j.run(context.WithoutCancel(s.Context()), to))
		}
	}()
	return st
}

// advance reports whether the jobs had that many calls left.
func (st *stepper) advance(calls int) bool {
	for range calls {
		select {
		case st.permits <- struct{}{}:
		case <-st.done:
			return false
		}
	}
	return true
}

// listedPartitions opens a folder and returns the partition of each file in its snapshot. It reads none of them.
func listedPartitions(ctx context.Context, top storage.Path) (string, error) {
	opened, err := open(ctx, top, top)
	if err != nil {
		return "", err
	}
	var scope table.Scope
	defer scope.End()
	snapshot, err := opened.Snapshot(ctx, &scope)
	if err != nil {
		return "", err
	}
	var partitions []string
	for _, n := range snapshot.(*folder.Snapshot).Spec().Numbers {
		file, err := snapshot.(*folder.Snapshot).Spec().File(ctx, n)
		if err != nil {
			return "", err
		}
		partitions = append(partitions, file.At.Parent().Base())
	}
	return strings.Join(partitions, " "), nil
}

// Writers make some calls ahead of each of a reader's, from each start and at several speeds.
func TestARemoteReaderGetsOneWholeCommit(t *testing.T) {
	wholes := []string{"k=1 k=2", "k=1 k=2 k=2 k=3", "k=1 k=4"}
	for name, kind := range map[string]remote{"store": objectStore(storagetest.StoreOptions{PageSize: 4}), "file system": remotes["file system"]} {
		for _, speed := range []int{1, 3, 11} {
			t.Run(fmt.Sprint(name, speed), func(t *testing.T) {
				t.Parallel()
				seen := map[string]bool{}
				for start, more := 0, true; more; start++ {
					s := newSite(t, kind)
					writers := s.step(appendJob, replacing)
					more = writers.advance(start)
					got, err := listedPartitions(t.Context(), s.path(func(c storagetest.Call) error {
						if c.Method == "Create" || c.Method == "Finish" { // The reader may not write.
							return os.ErrPermission
						}
						writers.advance(speed)
						return nil
					}))
					writers.advance(1000)
					require.NoError(t, err)
					require.Contains(t, wholes, got, "from step %d", start)
					seen[got] = true
				}
				assert.NotEmpty(t, seen)
			})
		}
	}
}

func TestAReaderThatIsOvertakenEachTimeGetsItsTurn(t *testing.T) {
	onEachRemote(t, func(t *testing.T, kind remote) {
		s := newSite(t, kind)
		var mu sync.Mutex
		got, err := listedPartitions(t.Context(), s.path(func(storagetest.Call) error {
			mu.Lock()
			defer mu.Unlock()
			if claims, _ := filepath.Glob(filepath.Join(s.dir, "t", "_gosql_claim_*")); claims != nil {
				return nil // A writer would wait.
			}
			return replacing.run(t.Context(), s.path(nil))
		}))
		require.NoError(t, err)
		assert.Equal(t, "k=1 k=4", got)
		s.checkTidy(after(replacing), 0)
	})
}

func TestTheRemainsOfAFirstWriteAreNoFolder(t *testing.T) {
	onEachRemote(t, func(t *testing.T, kind remote) {
		s := site{t, kind, t.TempDir()}
		require.Error(t, firstJob.run(t.Context(), s.path(dieAfterPublishing("part-"))))
		held, err := commit.Hold(t.Context(), s.path(nil), commit.Options{})
		require.NoError(t, err)
		assert.False(t, held.Existed)
		held.Release(t.Context())
		assert.Empty(t, storagetest.Tree(t, s.dir))
	})
}

func TestARecordThatWasCopiedFromADiskStillCounts(t *testing.T) {
	onEachRemote(t, func(t *testing.T, kind remote) {
		s := site{t, kind, tabletest.Folder(t, map[string]string{
			"t/k=1/a": "old", "t/k=2/a": "old", "t/k=1/b": "torn",
			"t/_gosql_commit": `{"version": 1, "committed": false, "hidden": ["k=1/b"]}`,
		})}
		assert.Equal(t, after(firstJob), s.rows())
		require.NoError(t, appendJob.run(t.Context(), s.path(nil)))
		s.checkTidy(after(firstJob, appendJob), 0)
	})
}

func TestAPlanThatCannotBeFollowedIsRefused(t *testing.T) {
	for text, message := range map[string]string{
		`{"version": 3}`: "has version 3",
		`{"version": 2, "before": {"hidden": ["../other"]}}`: "is not in its folder",
		`{"version": 2, "staged": [{"name": "../x"}]}`:       "is not in its folder",
		`{"vers`: "is damaged",
	} {
		s := site{t, remotes["store"], tabletest.Folder(t, map[string]string{"t/k=1/a": "old", "t/_gosql_plan_x": text})}
		top := s.path(nil)
		_, err := open(t.Context(), top, top)
		assert.ErrorContains(t, err, message)
		assert.ErrorContains(t, appendJob.run(t.Context(), s.path(nil)), message)
	}
}
