package commit_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// at returns a local folder as a new process sees it.
func at(t *testing.T, dir string) storage.Path { return storagetest.New(t, dir).Path("") }

// hooked is at for a process with a hook.
func hooked(t *testing.T, dir string, hook storagetest.Hook) storage.Path {
	disk := storagetest.New(t, dir)
	disk.SetHook(hook)
	return disk.Path("")
}

// write commits a change, with new files that each hold the line "new".
func write(ctx context.Context, to storage.Path, change commit.Change, names ...string) error {
	held, err := commit.Hold(ctx, to, commit.Options{})
	if err != nil {
		return err
	}
	defer held.Release(ctx)
	return commitTo(ctx, held, change, names...)
}

func commitTo(ctx context.Context, held *commit.Folder, change commit.Change, names ...string) error {
	for _, name := range names {
		file, err := held.Stage(ctx, name)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, "new"); err != nil {
			return err
		}
		if err := file.Finish(ctx); err != nil {
			return err
		}
		change.Add = append(change.Add, commit.Addition{File: file, Name: name})
	}
	return held.Commit(ctx, change)
}

func open(ctx context.Context, path, base storage.Path) (*folder.Table, error) {
	options := map[string]string{"basepath": base.String()}
	return folder.Open(ctx, table.Spec{Format: "text", Paths: []string{path.String()}, Options: options}, conf.Settings{})
}

// read returns the rows below a path, with the partition values from base on.
func read(t *testing.T, path, base storage.Path) string {
	t.Helper()
	opened, err := open(t.Context(), path, base)
	require.NoError(t, err)
	rows, err := tabletest.Rows(t.Context(), opened, tabletest.Everything(opened))
	require.NoError(t, err)
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

func onDisk(t *testing.T, dir string) string { return strings.Join(storagetest.Tree(t, dir), " ") }

// tidy does what the next write does first.
func tidy(t *testing.T, dir string) {
	t.Helper()
	held, err := commit.Hold(t.Context(), at(t, dir), commit.Options{})
	require.NoError(t, err)
	held.Release(t.Context())
}

var oldFiles = map[string]string{"_SUCCESS": "", "k=1/a": "old", "k=1/b": "old", "k=2/a": "old"}

const (
	oldRows = "old|1 old|1 old|2"
	oldDisk = "_SUCCESS k=1/ k=1/a k=1/b k=2/ k=2/a k=9/"
)

// oldFolder has oldFiles and the empty partition k=9.
func oldFolder(t *testing.T) string {
	dir := tabletest.Folder(t, oldFiles)
	require.NoError(t, os.Mkdir(filepath.Join(dir, "k=9"), 0o750))
	return dir
}

type scenario struct {
	change     commit.Change
	added      []string
	rows, disk string
}

var scenarios = map[string]scenario{
	"overwrite": {
		commit.Change{Remove: []string{"k=1/a", "k=1/b", "k=2/a"}, DropFolders: []string{"k=9"}}, []string{"k=1/n", "k=3/n"},
		"new|1 new|3", "_SUCCESS k=1/ k=1/n k=3/ k=3/n",
	},
	"append": {
		commit.Change{}, []string{"k=3/n", "k=9/n"},
		"new|3 new|9 " + oldRows, "_SUCCESS k=1/ k=1/a k=1/b k=2/ k=2/a k=3/ k=3/n k=9/ k=9/n",
	},
	"one file": {
		commit.Change{}, []string{"k=2/n"},
		"new|2 " + oldRows, "_SUCCESS k=1/ k=1/a k=1/b k=2/ k=2/a k=2/n k=9/",
	},
	"keep folders": {
		commit.Change{Remove: []string{"k=2/a"}, KeepFolders: []string{"k=2", "k=4"}}, nil,
		"old|1 old|1", "_SUCCESS k=1/ k=1/a k=1/b k=2/ k=4/ k=9/",
	},
}

// dataFiles returns the files that another program would read.
func dataFiles(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool { return name[0] == '_' || strings.HasSuffix(name, "/") })
}

func TestAWriteThatIsStoppedLeavesTheOldDataOrTheNew(t *testing.T) {
	for name, s := range scenarios {
		for _, fault := range []error{storagetest.ErrDied, context.Canceled} {
			t.Run(name+"/"+fault.Error(), func(t *testing.T) {
				t.Parallel()
				outcomes := map[string]bool{}
				for step, stopped := 1, true; stopped; step++ {
					dir := oldFolder(t)
					var err error
					stopped, err = writeUntil(t, dir, s, step, fault)
					want := scenario{rows: oldRows, disk: oldDisk}
					if err == nil || errors.Is(err, commit.ErrCommitted) {
						want = s
					}
					outcomes[want.rows] = stopped || outcomes[want.rows]
					checkReads(t, dir, want.rows)
					if names := storagetest.Tree(t, dir); slices.Contains(names, commit.Marker) {
						require.Equal(t, dataFiles(strings.Fields(want.disk)), dataFiles(names), "beside the marker, at step %d", step)
					}
					tidy(t, dir)
					require.Equal(t, want.disk, onDisk(t, dir), "step %d", step)
				}
				assert.Equal(t, map[string]bool{oldRows: true, s.rows: true}, outcomes)
			})
		}
	}
}

// writeUntil kills or cancels a write at a step, and reports whether it came so far.
func writeUntil(t *testing.T, dir string, s scenario, step int, fault error) (stopped bool, err error) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	disk := storagetest.New(t, dir)
	disk.SetHook(storagetest.FailAt(step, fault))
	if errors.Is(fault, context.Canceled) {
		disk.SetHook(storagetest.RunAt(step, cancel))
	}
	if err = write(ctx, disk.Path(""), s.change, s.added...); err != nil {
		require.ErrorIs(t, err, fault)
	}
	return disk.Calls() >= step, err
}

// checkReads reads a folder whole, through a glob, and by the folder of one partition.
func checkReads(t *testing.T, dir, rows string) {
	t.Helper()
	top := at(t, dir)
	require.Equal(t, rows, read(t, top, top))
	require.Equal(t, rows, read(t, top.Join("*/*"), top))
	inFirst := slices.DeleteFunc(strings.Fields(rows), func(row string) bool { return !strings.HasSuffix(row, "|1") })
	require.Equal(t, strings.ReplaceAll(strings.Join(inFirst, " "), "|1", ""), read(t, top.Join("k=1"), top.Join("k=1")))
}

func TestEachCommitMakesANewMarker(t *testing.T) {
	for name, s := range scenarios {
		dir := oldFolder(t)
		marker, longAgo := filepath.Join(dir, commit.Marker), time.Unix(1e9, 0)
		require.NoError(t, os.Chtimes(marker, longAgo, longAgo))
		require.NoError(t, write(t.Context(), at(t, dir), s.change, s.added...))
		info, err := os.Stat(marker)
		require.NoError(t, err)
		assert.True(t, info.ModTime().After(longAgo), name)
	}
}

// Each step must be sure to outlast a power cut before the one that depends on it begins.
func TestStepsAreSyncedInOrder(t *testing.T) {
	dir := t.TempDir()
	var steps []string
	top := hooked(t, dir, func(c storagetest.Call) error {
		isStep := slices.Contains([]string{"MakeFolder", "SyncFolder", "Rename", "Delete"}, c.Method)
		if isStep && !strings.Contains(c.Name, "_gosql_staging") && path.Base(c.Name) != commit.Marker {
			steps = append(steps, c.Method+" "+c.Name)
		}
		return nil
	}).Join("a/b")
	require.NoError(t, write(t.Context(), top, commit.Change{}, "k=1/old"))
	assert.Equal(t, []string{"MakeFolder /a", "SyncFolder /", "MakeFolder /a/b", "SyncFolder /a"}, steps[:4])

	steps = nil
	require.NoError(t, write(t.Context(), top, commit.Change{Remove: []string{"k=1/old"}}, "k=2/new"))
	assert.Equal(t, []string{
		"Rename /_gosql_commit", "SyncFolder ",
		"MakeFolder /k=2", "Rename /k=2/new", "SyncFolder /k=2", "SyncFolder ",
		"Rename /_gosql_commit", "SyncFolder ",
		"Delete /k=1/old", "Delete /k=1", "SyncFolder /k=1", "SyncFolder ",
		"Delete /_gosql_commit",
	}, strings.Split(strings.ReplaceAll(strings.Join(steps, "\n"), "/a/b", ""), "\n"))
}

func TestNoCommitFollowsOneThatLeftItsRecord(t *testing.T) {
	dir, s := oldFolder(t), scenarios["overwrite"]
	held, err := commit.Hold(t.Context(), hooked(t, dir, failOn("Delete", "a", storagetest.ErrInjected)), commit.Options{})
	require.NoError(t, err)
	require.ErrorIs(t, commitTo(t.Context(), held, s.change, s.added...), commit.ErrCommitted)
	require.Error(t, commitTo(t.Context(), held, commit.Change{}, "k=5/n", "k=6/n"))
	held.Release(t.Context())
	checkReads(t, dir, s.rows)
}

// failOn returns a hook that fails each call of a method on a name, in whichever folder.
func failOn(method, name string, err error) storagetest.Hook {
	return func(c storagetest.Call) error {
		if c.Method == method && path.Base(c.Name) == name {
			return err
		}
		return nil
	}
}

func TestANameThatNoRecordCanHoldIsRefused(t *testing.T) {
	dir := oldFolder(t)
	err := write(t.Context(), at(t, dir), commit.Change{Remove: []string{"k=1/caf\xe9"}}, "k=1/n")
	require.ErrorContains(t, err, "not UTF-8")
	assert.Equal(t, oldDisk, onDisk(t, dir))
}
