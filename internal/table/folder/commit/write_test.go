package commit_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/formattest"
	"github.com/gosql-engine/gosql/internal/format/text"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

var oldFiles = map[string]string{"k=1/a": "old", "k=1/b": "old", "k=2/a": "old"}

// write adds a file with one line, the label, to the partitions 1 and 3.
func write(ctx context.Context, folder, label string, replaced []string, before func(string) error) (err error) {
	w, err := commit.BeginWithHook(ctx, sandbox.Anywhere, folder, before)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()
	for _, partition := range []string{"k=1/", "k=3/"} {
		file, err := w.Create(partition + label)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(file, label); err != nil {
			return err
		}
	}
	return w.Commit(ctx, replaced)
}

func proceed(string) error { return nil }

// at returns the hook that calls do ahead of step n, counted from 0.
func at(n int, do func() error) func(string) error {
	return func(string) error {
		if n--; n == -1 {
			return do()
		}
		return nil
	}
}

func read(t *testing.T, path, base string) string {
	spec := format.Spec{Format: "text", Paths: []string{path}, Options: map[string]string{"basePath": base}}
	table, err := files.Open(t.Context(), spec, conf.Settings{}, text.New)
	require.NoError(t, err)
	rows, err := formattest.Rows(t.Context(), table, formattest.Everything(table))
	require.NoError(t, err)
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

// onDisk lists what another program sees, with a / after each folder.
func onDisk(t *testing.T, folder string) string {
	var names []string
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
		return err
	}))
	return strings.Join(names[1:], " ")
}

const (
	oldRows = "old|1 old|1 old|2"
	oldDisk = "k=1/ k=1/a k=1/b k=2/ k=2/a"
)

var scenarios = map[string]struct {
	replaced   []string
	rows, disk string
}{
	"overwrite": {[]string{"."}, "new|1 new|3", "_SUCCESS k=1/ k=1/new k=3/ k=3/new"},
	"dynamic":   {[]string{"k=1", "k=3"}, "new|1 new|3 old|2", "_SUCCESS k=1/ k=1/new k=2/ k=2/a k=3/ k=3/new"},
	"append":    {nil, "new|1 new|3 old|1 old|1 old|2", "_SUCCESS k=1/ k=1/a k=1/b k=1/new k=2/ k=2/a k=3/ k=3/new"},
}

// atEachStep stops a write at its first step, then another at its second, and so on until one is not stopped.
func atEachStep(t *testing.T, stop func(folder, scenario string, step int) (stopped bool)) {
	for name, s := range scenarios {
		outcomes := map[string]int{}
		for step, stopped := 0, true; stopped; step++ {
			folder := formattest.Folder(t, oldFiles)
			stopped = stop(folder, name, step)
			rows, disk := oldRows, oldDisk
			if read(t, folder, folder) != oldRows {
				rows, disk = s.rows, s.disk
			}
			outcomes[rows]++
			require.Equal(t, rows, read(t, folder, folder), "%s, step %d", name, step)
			require.Equal(t, rows, read(t, folder+"/*/*", folder), "%s, step %d, through a glob", name, step)
			inFirst := slices.DeleteFunc(strings.Fields(rows), func(row string) bool { return !strings.HasSuffix(row, "|1") })
			require.Equal(t, strings.ReplaceAll(strings.Join(inFirst, " "), "|1", ""), read(t, folder+"/k=1", folder+"/k=1"))

			next, err := commit.Begin(t.Context(), sandbox.Anywhere, folder)
			require.NoError(t, err)
			require.NoError(t, next.Close())
			require.Equal(t, disk, onDisk(t, folder), "%s, step %d, after the next writer", name, step)
		}
		assert.Greater(t, outcomes[oldRows], 10, name)
		assert.Greater(t, outcomes[s.rows], 3, name)
	}
}

func TestAFailedWriteLeavesTheOldDataOrTheNew(t *testing.T) {
	atEachStep(t, func(folder, scenario string, step int) bool {
		full, reached := errors.New("the disk is full"), false
		err := write(t.Context(), folder, "new", scenarios[scenario].replaced, at(step, func() error {
			reached = true
			return full
		}))
		if reached {
			require.ErrorIs(t, err, full)
		}
		return reached
	})
}

func TestACancelledWriteLeavesTheOldDataOrTheNew(t *testing.T) {
	atEachStep(t, func(folder, scenario string, step int) bool {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		err := write(ctx, folder, "new", scenarios[scenario].replaced, at(step, func() error {
			cancel()
			return nil
		}))
		require.Equal(t, err != nil, read(t, folder, folder) == oldRows)
		return ctx.Err() != nil
	})
}

const victim = "GOSQL_TEST_KILLED_WRITE"

// TestMain lets the test's program serve as a writer that is killed ahead of one step.
func TestMain(m *testing.M) {
	if os.Getenv(victim) == "" {
		os.Exit(m.Run())
	}
	step, err := strconv.Atoi(os.Args[3])
	if err == nil {
		err = write(context.Background(), os.Args[1], "new", scenarios[os.Args[2]].replaced, at(step, func() error {
			self, err := os.FindProcess(os.Getpid())
			if err == nil && self.Kill() == nil {
				time.Sleep(time.Minute)
			}
			return errors.New("still alive")
		}))
	}
	if err != nil {
		fmt.Println(err)
	}
}

func kill(t *testing.T, folder, scenario string, step int) bool {
	child := exec.CommandContext(t.Context(), os.Args[0], folder, scenario, strconv.Itoa(step))
	child.Env = append(os.Environ(), victim+"=1", "GORACE=atexit_sleep_ms=0")
	output, err := child.Output()
	require.Empty(t, string(output))
	return err != nil
}

func TestAKilledWriteLeavesTheOldDataOrTheNew(t *testing.T) {
	atEachStep(t, func(folder, scenario string, step int) bool { return kill(t, folder, scenario, step) })
}

func TestTheRemainsOfAKilledFirstWriteDoNotCountAsData(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "out")
	require.True(t, kill(t, folder, "append", 14))
	require.FileExists(t, filepath.Join(folder, "k=1", "new"))
	w, err := commit.Begin(t.Context(), sandbox.Anywhere, folder)
	require.NoError(t, err)
	assert.False(t, w.Existed)
	require.NoError(t, w.Close())
	assert.NoDirExists(t, folder)
}

func TestReadersSeeNoMixWhileWritersTakeTurns(t *testing.T) {
	folder := t.TempDir()
	require.NoError(t, write(t.Context(), folder, "first", nil, proceed))
	table, err := files.Open(t.Context(), format.Spec{Format: "text", Paths: []string{folder}}, conf.Settings{}, text.New)
	require.NoError(t, err)
	var writers sync.WaitGroup
	for id := range 2 {
		writers.Go(func() {
			for round := range 20 {
				assert.NoError(t, write(t.Context(), folder, fmt.Sprintf("%d-%d", id, round), []string{"."}, proceed))
			}
		})
	}
	done, finish := context.WithCancel(t.Context())
	go func() {
		writers.Wait()
		finish()
	}()
	for last := false; !last; {
		last = done.Err() != nil
		rows, err := formattest.Rows(t.Context(), table, formattest.Everything(table))
		if err != nil && !last {
			assert.ErrorIs(t, err, fs.ErrNotExist, "only a file that was deleted under the scan may fail it")
		} else if assert.Len(t, rows, 2) {
			assert.Equal(t, strings.TrimSuffix(rows[0], "|1"), strings.TrimSuffix(rows[1], "|3"))
		}
	}
}

func TestARecordCannotReachOutOfItsFolder(t *testing.T) {
	root := formattest.Folder(t, map[string]string{"keep": "x", "out/_gosql_commit": `{"version": 1, "hidden": ["../keep"]}`})
	_, err := commit.Begin(t.Context(), sandbox.Anywhere, filepath.Join(root, "out"))
	assert.Error(t, err)
	assert.FileExists(t, filepath.Join(root, "keep"))
}

func TestANewerRecordIsRefused(t *testing.T) {
	folder := formattest.Folder(t, map[string]string{"a": "x", "_gosql_commit": `{"version": 2}`})
	_, err := files.Open(t.Context(), format.Spec{Format: "text", Paths: []string{folder}}, conf.Settings{}, text.New)
	assert.ErrorContains(t, err, "has version 2")
}
