package local_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// onBoth runs a test in a folder with the files a and sub/b, without gosql.files.root and with it.
func onBoth(t *testing.T, test func(t *testing.T, ctx context.Context, top storage.Path)) {
	for _, name := range []string{"anywhere", "below a root"} {
		t.Run(name, func(t *testing.T) {
			dir := tabletest.Folder(t, map[string]string{"a": "12345", "sub/b": "b"})
			var settings conf.Settings
			var err error
			if name != "anywhere" {
				settings, err = settings.With(conf.FilesRoot.Name, dir)
				require.NoError(t, err)
			}
			top, err := storage.Resolve(dir, settings)
			require.NoError(t, err)
			test(t, t.Context(), top)
		})
	}
}

func second[T any](_ T, err error) error { return err }

func content(t *testing.T, path storage.Path) string {
	data, err := path.ReadAll(t.Context())
	require.NoError(t, err)
	return string(data)
}

func TestLocationsAreResolved(t *testing.T) {
	t.Chdir(t.TempDir())
	want, err := filepath.Abs("a b")
	require.NoError(t, err)
	url := "/" + strings.TrimPrefix(filepath.ToSlash(want), "/")
	for _, location := range []string{"a b", "./x/../a b/", want, "file:" + url, "FILE://" + url, "file://localhost" + url} {
		path, err := storage.Resolve(location, conf.Settings{})
		require.NoError(t, err)
		assert.Equal(t, want, path.String(), location)
	}
	assert.ErrorContains(t, second(storage.Resolve("file://host/a", conf.Settings{})), "another host")
}

func TestErrorsHaveTheirClass(t *testing.T) {
	onBoth(t, func(t *testing.T, ctx context.Context, top storage.Path) {
		for _, name := range []string{"missing", "missing/x", "a/x"} {
			p := top.Join(name)
			for i, err := range []error{
				second(p.Stat(ctx)), second(p.Lstat(ctx)), second(p.Open(ctx)), second(p.Entries(ctx)), p.Delete(ctx),
				p.Rename(ctx, top.Join("c")), p.Join("y").MakeFolder(ctx), second(p.Join("y").TryLock(ctx)),
				second(p.Join("y").Create(ctx, storage.Usual)), p.Join("y").PutIfAbsent(ctx, nil, storage.Usual),
			} {
				assert.ErrorIs(t, err, fs.ErrNotExist, "%s, call %d", name, i)
			}
		}
		a, sub := top.Join("a"), top.Join("sub")
		for i, err := range []error{
			second(a.Create(ctx, storage.Usual)), a.PutIfAbsent(ctx, nil, storage.Usual), sub.MakeFolder(ctx), sub.Delete(ctx),
		} {
			assert.ErrorIs(t, err, fs.ErrExist, "call %d", i)
		}
		assert.Equal(t, []string{"a", "sub/", "sub/b"}, storagetest.Tree(t, top.String()))
		assert.Equal(t, "12345", content(t, a))
	})
}

func TestAListingDescribesEveryEntry(t *testing.T) {
	onBoth(t, func(t *testing.T, ctx context.Context, top storage.Path) {
		for i := range 40 { // That is several pages.
			require.NoError(t, top.Join(fmt.Sprint("n", i)).WriteAll(ctx, nil, storage.Usual))
		}
		entries, err := top.Entries(ctx)
		require.NoError(t, err)
		require.Len(t, entries, 42)
		a, err := top.Join("a").Stat(ctx)
		require.NoError(t, err)
		assert.Equal(t, a, entries[0])
		assert.Equal(t, []any{"a", storage.File, int64(5), storage.Folder}, []any{a.Name, a.Kind, a.Size, entries[41].Kind})

		cancelled, cancel := context.WithCancel(ctx)
		cancel()
		assert.ErrorIs(t, second(top.Entries(cancelled)), context.Canceled)
	})
}

func TestOnlyStatFollowsALink(t *testing.T) {
	onBoth(t, func(t *testing.T, ctx context.Context, top storage.Path) {
		link := top.Join("link")
		if err := os.Symlink("sub", link.String()); err != nil {
			t.Skip("symbolic links cannot be made here:", err)
		}
		followed, err1 := link.Stat(ctx)
		itself, err2 := link.Lstat(ctx)
		entries, err3 := top.Entries(ctx)
		require.NoError(t, errors.Join(err1, err2, err3, link.Delete(ctx)))
		assert.Equal(t, storage.Folder, followed.Kind)
		assert.Equal(t, []storage.Kind{storage.Link, storage.Link}, []storage.Kind{itself.Kind, entries[1].Kind})
		assert.Equal(t, "b", content(t, top.Join("sub/b")))
	})
}

func TestAnObjectIsWrittenRenamedAndRead(t *testing.T) {
	onBoth(t, func(t *testing.T, ctx context.Context, top storage.Path) {
		w, err := top.Join("new").Create(ctx, storage.Private)
		require.NoError(t, err)
		require.NoError(t, errors.Join(second(io.WriteString(w, "ab")), second(io.WriteString(w, "c")), w.Finish(ctx)))
		require.NoError(t, errors.Join(top.Join("new").Rename(ctx, top.Join("a")), top.SyncFolder(ctx)))
		object, err := top.Join("a").Open(ctx)
		require.NoError(t, err)
		tail := make([]byte, 5)
		n, err := object.ReadAt(ctx, tail, 1)
		assert.Equal(t, []any{"bc", io.EOF, int64(3)}, []any{string(tail[:n]), err, object.Info().Size})
		require.NoError(t, object.Close())
		if info, err := os.Stat(top.Join("a").String()); assert.NoError(t, err) && runtime.GOOS != "windows" {
			assert.Equal(t, fs.FileMode(0o600), info.Mode())
		}

		w, err = top.Join("aborted").Create(ctx, storage.Usual)
		require.NoError(t, err)
		require.NoError(t, w.Abort())
		assert.NoFileExists(t, top.Join("aborted").String())
	})
}

func TestOneOfManyPutsWins(t *testing.T) {
	onBoth(t, func(t *testing.T, ctx context.Context, top storage.Path) {
		target, winners := top.Join("sub/c"), make(chan string, 8)
		var all sync.WaitGroup
		for i := range cap(winners) {
			all.Go(func() {
				if err := target.PutIfAbsent(ctx, fmt.Append(nil, i), storage.Usual); err != nil {
					assert.ErrorIs(t, err, fs.ErrExist)
				} else {
					winners <- fmt.Sprint(i)
				}
			})
		}
		all.Wait()
		require.Len(t, winners, 1)
		assert.Equal(t, <-winners, content(t, target))
		assert.Equal(t, []string{"b", "c"}, storagetest.Tree(t, target.Parent().String()))
	})
}

func TestALockHasOneHolderAndLeavesNoFile(t *testing.T) {
	onBoth(t, func(t *testing.T, ctx context.Context, top storage.Path) {
		isLocked := func(name string) bool {
			locked, err := top.Join(name).IsLocked(ctx)
			require.NoError(t, err)
			return locked
		}
		lock, err := top.Join("lock").TryLock(ctx)
		require.NoError(t, err)
		assert.ErrorIs(t, second(top.Join("lock").TryLock(ctx)), storage.ErrLocked)
		assert.Equal(t, []bool{true, false, false}, []bool{isLocked("lock"), isLocked("a"), isLocked("missing")})
		require.NoError(t, lock.Release())
		assert.NoFileExists(t, top.Join("lock").String())

		// Each release deletes the file, which others may have open already.
		var holders atomic.Int32
		var all sync.WaitGroup
		for range 4 {
			all.Go(func() {
				for range 2000 {
					if lock, err := top.Join("lock").TryLock(ctx); err == nil {
						assert.EqualValues(t, 1, holders.Add(1))
						runtime.Gosched()
						holders.Add(-1)
						assert.NoError(t, lock.Release())
					}
				}
			})
		}
		all.Wait()
	})
}

func TestAFolderIsLockedByManyOrByOne(t *testing.T) {
	onBoth(t, func(t *testing.T, ctx context.Context, top storage.Path) {
		first, err := top.TryLockFolder(ctx, storage.Shared)
		if errors.Is(err, errors.ErrUnsupported) {
			t.Skip("this system cannot lock a folder")
		}
		require.NoError(t, err)
		other, err := top.TryLockFolder(ctx, storage.Shared)
		require.NoError(t, err)
		require.NoError(t, first.Release())
		assert.ErrorIs(t, second(top.TryLockFolder(ctx, storage.Exclusive)), storage.ErrLocked)
		require.NoError(t, other.Release())
		alone, err := top.TryLockFolder(ctx, storage.Exclusive)
		require.NoError(t, err)
		assert.ErrorIs(t, second(top.TryLockFolder(ctx, storage.Shared)), storage.ErrLocked)
		assert.NoError(t, alone.Release())
	})
}
