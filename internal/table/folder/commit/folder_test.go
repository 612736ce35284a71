package commit_test

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

func TestWritesTakeTurns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := oldFolder(t)
		first := storagetest.New(t, dir)
		_, err := commit.Hold(t.Context(), first.Path(""), commit.Options{})
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		require.ErrorIs(t, write(ctx, at(t, dir), commit.Change{}, "k=1/n"), context.DeadlineExceeded)

		time.AfterFunc(50*time.Millisecond, first.Kill)
		require.NoError(t, write(t.Context(), at(t, dir), commit.Change{}, "k=2/n"))
		assert.Equal(t, scenarios["one file"].disk, onDisk(t, dir))
	})
}

func TestAWriteOutlastsTheFailureOfTheOneThatMadeItsFolder(t *testing.T) {
	dir := t.TempDir()
	first, err := commit.Hold(t.Context(), at(t, dir).Join("out"), commit.Options{})
	require.NoError(t, err)
	failFirst := sync.OnceFunc(func() { first.Release(t.Context()) })
	second := hooked(t, dir, func(c storagetest.Call) error {
		if c.Method == "TryLock" {
			failFirst()
		}
		return nil
	})
	require.NoError(t, write(t.Context(), second.Join("out"), commit.Change{}, "n"))
	assert.Equal(t, "out/ out/_SUCCESS out/n", onDisk(t, dir))
}

func TestAFolderThatTakesNoLockIsAnError(t *testing.T) {
	err := write(t.Context(), hooked(t, t.TempDir(), failOn("TryLock", "_gosql_lock", fs.ErrNotExist)), commit.Change{})
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestTheRemainsOfAKilledFirstWriteDoNotCountAsData(t *testing.T) {
	dir := t.TempDir()
	out := hooked(t, dir, failOn("Rename", "last", storagetest.ErrDied)).Join("out")
	require.Error(t, write(t.Context(), out, commit.Change{}, "k=1/n", "k=2/last"))
	require.FileExists(t, filepath.Join(dir, "out", "k=1", "n"))
	held, err := commit.Hold(t.Context(), at(t, dir).Join("out"), commit.Options{})
	require.NoError(t, err)
	assert.False(t, held.Existed)
	held.Release(t.Context())
	assert.Empty(t, onDisk(t, dir))
}

func TestAnEmptyFolderThatWasThereStays(t *testing.T) {
	dir := t.TempDir()
	tidy(t, dir)
	assert.DirExists(t, dir)
}

func TestMustExistMakesNoFolder(t *testing.T) {
	dir := t.TempDir()
	_, err := commit.Hold(t.Context(), at(t, dir).Join("out"), commit.Options{MustExist: true})
	assert.ErrorIs(t, err, fs.ErrNotExist)
	assert.Empty(t, onDisk(t, dir))
}

// linked returns a folder with out/a, other/_SUCCESS and other/keep, and a link to other under a name.
func linked(t *testing.T, name string, more map[string]string) string {
	files := map[string]string{"out/a": "old", "other/_SUCCESS": "", "other/keep": "kept"}
	maps.Copy(files, more)
	dir := tabletest.Folder(t, files)
	if err := os.Symlink(filepath.Join(dir, "other"), filepath.Join(dir, name)); err != nil {
		t.Skip("symbolic links cannot be made here:", err)
	}
	t.Cleanup(func() { assert.Equal(t, "_SUCCESS keep", onDisk(t, filepath.Join(dir, "other"))) })
	return dir
}

func TestNothingIsWrittenOrDeletedThroughALink(t *testing.T) {
	for _, change := range []commit.Change{
		{Remove: []string{"k=1/keep"}}, {DropFolders: []string{"k=1"}}, {KeepFolders: []string{"k=1/j=2"}},
	} {
		out := at(t, linked(t, "out/k=1", nil)).Join("out")
		assert.ErrorContains(t, write(t.Context(), out, change), "k=1 is a file or a link")
		assert.ErrorContains(t, write(t.Context(), out, commit.Change{}, "k=1/n"), "k=1 is a file or a link")
	}
	dir := linked(t, "out/k=1", map[string]string{"out/_gosql_commit": `{"version": 1, "hidden": ["k=1/keep"]}`})
	assert.ErrorContains(t, write(t.Context(), at(t, dir).Join("out"), commit.Change{}), "k=1 is a file or a link")

	out := filepath.Join(linked(t, "out/_gosql_staging", nil), "out")
	tidy(t, out)
	assert.Equal(t, "a", onDisk(t, out))
}

func TestALinkThatIsRemovedHidesWhatItLeadsTo(t *testing.T) {
	record := `{"version": 1, "committed": true, "hidden": ["k=1"]}`
	dir := linked(t, "out/k=1", map[string]string{"out/_gosql_commit": record})
	out := at(t, dir).Join("out")
	assert.Equal(t, "old", read(t, out, out))
	tidy(t, filepath.Join(dir, "out"))
	assert.Equal(t, "_SUCCESS a", onDisk(t, filepath.Join(dir, "out")))
}

func TestALinkToAnEmptyFolderOutlastsAWrite(t *testing.T) {
	dir := tabletest.Folder(t, map[string]string{"real/_gosql_lock": ""})
	if err := os.Symlink("real", filepath.Join(dir, "link")); err != nil {
		t.Skip("symbolic links cannot be made here:", err)
	}
	require.NoError(t, write(t.Context(), at(t, dir).Join("link"), commit.Change{}, "n"))
	assert.Equal(t, "link real/ real/_SUCCESS real/n", onDisk(t, dir))
}
