package storage_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

func TestPathsAreComparedByWholeNames(t *testing.T) {
	disk := storagetest.New(t, t.TempDir())
	top, a := disk.Path(""), disk.Path("a")
	assert.Equal(t, "/a/b/c", a.Join("b/", "./c").Name)
	assert.Equal(t, []storage.Path{top, top}, []storage.Path{a.Parent(), top.Parent()})
	for name, want := range map[string]bool{"a": true, "a/b": true, "ab": false, "": false} {
		assert.Equal(t, want, a.Contains(disk.Path(name)), name)
		assert.True(t, top.Contains(disk.Path(name)), name)
	}
	assert.False(t, a.Contains(storagetest.New(t, t.TempDir()).Path("a/b")), "it lies in another storage")
	assert.Equal(t, []string{".", "b/c", "a"}, []string{a.Relative(a), a.Relative(a.Join("b/c")), top.Relative(a)})
}

func TestWriteAllLeavesAWholeObjectOrNone(t *testing.T) {
	for step := 1; step <= 4; step++ {
		disk := storagetest.New(t, t.TempDir())
		disk.SetHook(storagetest.FailAt(step, storagetest.ErrInjected))
		failure := disk.Path("a").WriteAll(t.Context(), []byte("whole"), storage.Usual)
		disk.SetHook(nil)
		data, err := disk.Path("a").ReadAll(t.Context())
		if step == 4 { // It creates, writes and finishes.
			require.NoError(t, errors.Join(failure, err))
			assert.Equal(t, "whole", string(data))
		} else {
			assert.ErrorIs(t, failure, storagetest.ErrInjected)
			assert.ErrorIs(t, err, fs.ErrNotExist)
		}
	}
}

func TestMakeFoldersSyncsTheParentOfEachNewOne(t *testing.T) {
	disk := storagetest.New(t, tabletest.Folder(t, map[string]string{"a/file": ""}))
	var steps []string
	disk.SetHook(func(c storagetest.Call) error {
		if c.Method != "Stat" {
			steps = append(steps, c.Method+" "+c.Name)
		}
		return nil
	})
	for range 2 {
		require.NoError(t, disk.Path("a/b/c").MakeFolders(t.Context()))
	}
	assert.Equal(t, []string{"MakeFolder /a/b", "SyncFolder /a", "MakeFolder /a/b/c", "SyncFolder /a/b"}, steps)
	assert.Error(t, disk.Path("a/file/d").MakeFolders(t.Context()))
}

func TestDeleteAllFollowsNoLink(t *testing.T) {
	dir := tabletest.Folder(t, map[string]string{"a/b/c": "", "a/d": "", "other/keep": ""})
	for _, link := range []string{"a/b/link", "link"} {
		if err := os.Symlink(filepath.Join(dir, "other"), filepath.Join(dir, link)); err != nil {
			t.Skip("symbolic links cannot be made here:", err)
		}
	}
	disk := storagetest.New(t, dir)
	for _, name := range []string{"a", "link", "missing"} {
		require.NoError(t, disk.Path(name).DeleteAll(t.Context()))
	}
	assert.Equal(t, []string{"other/", "other/keep"}, storagetest.Tree(t, dir))
}

func TestAnAbilityThatAStorageLacksIsUnsupported(t *testing.T) {
	type plain struct{ storage.Storage }
	ctx, p := t.Context(), storage.Path{Storage: plain{storagetest.New(t, t.TempDir())}, Name: "/"}
	_, lock := p.Lock(ctx)
	_, lockFolder := p.TryLockFolder(ctx, storage.Shared)
	_, isLocked := p.IsLocked(ctx)
	for _, err := range []error{lock, lockFolder, isLocked, p.MakeFolder(ctx), p.Rename(ctx, p), p.SyncFolder(ctx)} {
		assert.ErrorIs(t, err, errors.ErrUnsupported)
	}
	exists, err := p.Exists(ctx)
	require.NoError(t, err)
	assert.True(t, exists)
}

func TestLockWaitsForTheHolderOrTheContext(t *testing.T) {
	dir := t.TempDir()
	holder, waiter := storagetest.New(t, dir), storagetest.New(t, dir)
	_, err := holder.Path("lock").Lock(t.Context())
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	waiter.SetHook(storagetest.RunAt(3, cancel))
	_, err = waiter.Path("lock").Lock(ctx)
	require.ErrorIs(t, err, context.Canceled)

	waiter.SetHook(storagetest.RunAt(3, holder.Kill))
	lock, err := waiter.Path("lock").Lock(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 3, waiter.Calls())
	assert.NoError(t, lock.Release())
}

func TestResolveRefusesWhatItCannotServe(t *testing.T) {
	_, err := storage.Resolve("", conf.Settings{})
	assert.ErrorContains(t, err, "INVALID_EMPTY_LOCATION")
	_, err = storage.Resolve("GOPHER://host/a", conf.Settings{})
	assert.ErrorContains(t, err, "gopher:// paths are not supported")

	elsewhere := storagetest.New(t, t.TempDir()).Path("a")
	found, err := storage.Resolve(elsewhere.String(), conf.Settings{})
	require.NoError(t, err)
	assert.Equal(t, elsewhere, found)
	confined, err := conf.Settings{}.With(conf.FilesRoot.Name, t.TempDir())
	require.NoError(t, err)
	_, err = storage.Resolve(elsewhere.String(), confined)
	assert.ErrorIs(t, err, fs.ErrPermission)
}
