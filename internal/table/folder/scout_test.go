package folder_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/types"
)

func objectStore(t *testing.T, root string) *storagetest.Storage {
	return storagetest.NewObjectStore(t, root, storagetest.StoreOptions{})
}

func remoteFileSystem(t *testing.T, root string) *storagetest.Storage {
	return storagetest.NewRemoteFileSystem(t, root)
}

var remotes = map[string]func(*testing.T, string) *storagetest.Storage{"flat": objectStore, "folders": remoteFileSystem}

// cost is what some work asks of a storage, apart from the content of files.
type cost struct{ rounds, requests int }

// costOf runs in a bubble of synctest, whose clock moves only when all are waiting. So its seconds count round trips.
func costOf(s *storagetest.Storage, work func()) (c cost) {
	var mu sync.Mutex
	s.SetHook(func(call storagetest.Call) error {
		if call.Method == "Open" || call.Method == "ReadAt" {
			return nil
		}
		mu.Lock()
		c.requests++
		mu.Unlock()
		time.Sleep(time.Second)
		return nil
	})
	defer s.SetHook(nil)
	start := time.Now()
	work()
	c.rounds = int(time.Since(start) / time.Second)
	return c
}

func textSpec(s *storagetest.Storage, paths ...string) table.Spec {
	spec := table.Spec{Format: "text"}
	for _, path := range paths {
		spec.Paths = append(spec.Paths, s.Path(path).String())
	}
	return spec
}

func TestRoundTripsOfAListing(t *testing.T) {
	files := options{"one.txt": "a", "t/a": "a", "t/b": "a", "t/_SUCCESS": "", "u/a": "a", "w/data/a": "a"}
	for k := range 6 {
		for m := range 5 {
			files[fmt.Sprintf("p/k=%d/m=%d/a", k, m)] = "a"
		}
	}
	root := tabletest.Folder(t, files)
	for _, test := range []struct {
		format, paths string
		// The cost of opening a table, and then of each snapshot.
		flat, folders [2]cost
	}{
		{"text", "one.txt", [2]cost{{1, 2}, {1, 1}}, [2]cost{{1, 2}, {1, 1}}},
		{"text", "t", [2]cost{{1, 2}, {1, 1}}, [2]cost{{1, 2}, {1, 1}}},
		{"auto", "t", [2]cost{{1, 3}, {1, 1}}, [2]cost{{1, 3}, {1, 1}}},
		{"text", "t u one.txt", [2]cost{{1, 6}, {1, 3}}, [2]cost{{1, 6}, {1, 3}}},
		{"text", "w/data", [2]cost{{1, 3}, {1, 2}}, [2]cost{{1, 3}, {1, 2}}},
		{"text", "t/*", [2]cost{{1, 2}, {1, 2}}, [2]cost{{1, 2}, {1, 2}}},
		{"text", "p", [2]cost{{1, 2}, {1, 1}}, [2]cost{{3, 38}, {3, 37}}},
		// A folder that is not listed in full is asked for four signs of a log, and afterwards for its commits.
		{"text", "t/a*", [2]cost{{2, 7}, {2, 7}}, [2]cost{{1, 6}, {1, 6}}},
		{"text", "p/k=1", [2]cost{{2, 7}, {2, 6}}, [2]cost{{3, 12}, {3, 11}}},
		{"text", "p/k=*/m=1", [2]cost{{4, 25}, {4, 25}}, [2]cost{{4, 24}, {4, 24}}},
		{"text", "p/k=[12]/*/*", [2]cost{{4, 19}, {4, 19}}, [2]cost{{3, 18}, {3, 18}}},
	} {
		for name, want := range map[string][2]cost{"flat": test.flat, "folders": test.folders} {
			synctest.Test(t, func(t *testing.T) {
				ctx := parallel.WithScheduler(t.Context(), parallel.NewScheduler(2)) // The process's lies outside the bubble.
				s := remotes[name](t, root)
				spec := textSpec(s, strings.Fields(test.paths)...)
				spec.Format = test.format
				var opened table.Table
				var err error
				opening := costOf(s, func() { opened, err = tables.Open(ctx, spec, conf.Settings{}) })
				require.NoError(t, err)
				var scope table.Scope
				defer scope.End()
				again := costOf(s, func() { _, err = scope.Snapshot(ctx, opened) })
				require.NoError(t, err)
				assert.Equal(t, want, [2]cost{opening, again}, "%s %s on %s", test.format, test.paths, name)
			})
		}
	}
}

func TestRemoteStoragesFindWhatTheDiskFinds(t *testing.T) {
	root := tabletest.Folder(t, options{
		"a.txt": "a", "a/b.txt": "ab", "a-b/c.txt": "abc", "a/c/d.log": "acd", "[x].txt": "x", "_SUCCESS": "no", ".a.crc": "no",
		"_temporary/0/e.txt": "e", "a/.staging/f.txt": "no", "_k=1/g.txt": "g", "数 据+%/h.txt": "h",
		"p/k=1/m=a/i.txt": "i", "p/k=1/m=b/j.txt": "j", "p/k=10/m=a/k.txt": "k",
	})
	require.NoError(t, os.Mkdir(filepath.Join(root, "empty"), 0o750))
	deep := options{"recursiveFileLookup": "true"}
	for _, test := range []struct {
		path    string
		options options
		want    string
	}{
		{"", deep, "x g ab acd abc a i j k h"},
		{"a", nil, "ab"},
		{"empty", nil, ""},
		{"p", nil, "i|1|a j|1|b k|10|a"},
		{"p/k=1", nil, "i|a j|b"},
		{"a*", deep, "ab acd abc a"},
		{"*/*.txt", nil, "g abc ab h"},
		{"p/k=1*/m=a/*", nil, "i k"},
		{"{a/c,a-?,none}/*", nil, "abc acd"},
		{"_temporary/*/*", nil, "e"},
		{"[x].txt", nil, "x"},
		{`\[x*`, nil, "x"},
		{"数 *", nil, "h"},
	} {
		assert.Equal(t, test.want, read(t, filepath.Join(root, test.path), test.options), test.path)
		for name, remote := range remotes {
			assert.Equal(t, test.want, read(t, remote(t, root).Path(test.path).String(), test.options), "%s on %s", test.path, name)
		}
	}
	for _, remote := range remotes {
		for _, missing := range []string{"z", "z*", "a.txt/*", "*/z"} {
			_, err := open(t, remote(t, root).Path(missing).String(), nil)
			assert.True(t, types.HasClass(err, "PATH_NOT_FOUND"), "%s: %v", missing, err)
		}
	}
}

func TestARemotePathMayBecomeAFileAFolderOrNothing(t *testing.T) {
	for name, remote := range remotes {
		root := tabletest.Folder(t, options{"t/a": "a"})
		at := filepath.Join(root, "t")
		opened, err := open(t, remote(t, root).Path("t").String(), nil)
		require.NoError(t, err)

		require.NoError(t, os.RemoveAll(at))
		_, err = tabletest.Rows(t.Context(), opened, tabletest.Everything(opened))
		require.ErrorIs(t, err, fs.ErrNotExist, name)
		require.NoError(t, os.WriteFile(at, []byte("b"), 0o600))
		assert.Equal(t, "b", rows(t, opened), name)
		require.NoError(t, os.Remove(at))
		require.NoError(t, os.Mkdir(at, 0o750))
		require.NoError(t, os.WriteFile(filepath.Join(at, "c"), []byte("c"), 0o600))
		assert.Equal(t, "c", rows(t, opened), name)
	}
}

func TestAFailedRequestIsNeverTakenForNoFiles(t *testing.T) {
	root := tabletest.Folder(t, options{"p/k=1/a": "a", "p/k=2/b": "b"})
	for name, remote := range remotes {
		for _, path := range []string{"p", "p/*", "p/k=*/*"} {
			s := remote(t, root)
			want := read(t, s.Path(path).String(), nil)
			for number, calls := 1, s.Calls(); number <= calls; number++ {
				s.SetHook(storagetest.FailAt(number, storagetest.ErrInjected))
				opened, err := open(t, s.Path(path).String(), nil)
				var got []string
				if err == nil {
					got, err = tabletest.Rows(t.Context(), opened, tabletest.Everything(opened))
				}
				if err != nil {
					require.ErrorIs(t, err, storagetest.ErrInjected, "%s on %s", path, name)
				} else {
					require.Equal(t, want, strings.Join(got, " "), "%s on %s", path, name)
				}
			}
		}
	}
}

func TestNothingAboveAPathHasToBeReadable(t *testing.T) {
	root := tabletest.Folder(t, options{"w/data/k=1/a": "a"})
	for name, remote := range remotes {
		for path, allowed := range map[string]string{
			"w/data": "/w/data", "w/data/k=1": "/w/data/k=1", "w/data/k=1/a": "/w/data/k=1/a", "w/data/{k=1,k=1}/*": "/w/data/k=1",
		} {
			s := remote(t, root)
			s.SetHook(func(c storagetest.Call) error {
				if !strings.HasPrefix(c.Name, allowed) {
					return fs.ErrPermission
				}
				return nil
			})
			assert.Contains(t, read(t, s.Path(path).String(), nil), "a", "%s on %s", path, name)
		}
	}
}

func TestAListingOfATreeIsGivenUpForItsFolders(t *testing.T) {
	for _, test := range []struct {
		crowded string
		files   int
		want    string
	}{
		{"k=1", 1100, "/t /t"},
		{"_temporary", 1100, "/t /t/k=1 /t/k=2"},
		{"k=1", 3000, "/t /t /t /t/k=1 /t/k=1 /t/k=1 /t/k=1 /t/k=2"},
	} {
		files := options{"t/k=1/a.txt": "a", "t/k=2/b.txt": "b"}
		for i := range test.files {
			files[fmt.Sprint("t/", test.crowded, "/", i)] = ""
		}
		s := objectStore(t, tabletest.Folder(t, files))
		var pages []string
		var mu sync.Mutex
		s.SetHook(func(c storagetest.Call) error {
			mu.Lock()
			defer mu.Unlock()
			if c.Method == "ListTree" {
				pages = append(pages, c.Name)
			}
			return nil
		})
		opened, err := open(t, s.Path("t").String(), options{"pathGlobFilter": "*.txt"})
		require.NoError(t, err)
		slices.Sort(pages)
		assert.Equal(t, test.want, strings.Join(pages, " "))
		assert.Equal(t, "a|1 b|2", rows(t, opened))
	}
}

func TestAGlobListsOnlyItsPrefix(t *testing.T) {
	files := options{"logs/2024-01/a1": "a"}
	for i := range 100 {
		files[fmt.Sprintf("logs/2023-%02d/a", i)], files[fmt.Sprint("logs/2024-01/b", i)] = "no", "no"
	}
	s := objectStore(t, tabletest.Folder(t, files))
	opened, err := folder.Open(t.Context(), textSpec(s, "logs/2024-*/a*"), conf.Settings{})
	require.NoError(t, err)
	assert.Less(t, s.Bulk(), 50, "the bytes of the names that were listed")
	assert.Equal(t, "a", rows(t, opened))
}

func TestLogsAreFoundOnRemoteStorages(t *testing.T) {
	root := tabletest.Folder(t, options{
		"delta/_delta_log/0.json": "", "delta/k=1/a": "a",
		"iceberg/metadata/v1.metadata.json": "", "iceberg/data/a": "a",
		"stream/k=a b/x": "x", "stream/k=c/y": "y", "stream/k=c/unfinished": "no",
		"stream/_spark_metadata/0": "v1\n" + `{"path":"s3a://bucket/out/k=a%20b/x","action":"add"}`,
		"stream/_spark_metadata/1": "v1\n" + `{"path":"hdfs://name:8020/out/k=c/y","action":"add"}`,
	})
	for name, remote := range remotes {
		s := remote(t, root)
		for path, kind := range map[string]string{
			"delta": "Delta", "delta/k=1": "Delta", "delta/*/*": "Delta", "delta/k*": "Delta", "d*": "Delta",
			"iceberg": "Iceberg", "iceberg/data": "Iceberg", "iceberg/data/*": "Iceberg",
		} {
			_, err := open(t, s.Path(path).String(), nil)
			require.ErrorContains(t, err, kind, "%s on %s", path, name)
		}
		assert.Equal(t, "x|a b y|c", read(t, s.Path("stream").String(), nil), name)
	}
}

func TestAStreamsFilesAreListedAfterItsLog(t *testing.T) {
	for name, remote := range remotes {
		root := tabletest.Folder(t, options{"t/k=1/x": "x", "t/_spark_metadata/0": "v1\n" + `{"path":"s3a://b/t/k=1/x"}`})
		s := remote(t, root)
		s.SetHook(func(c storagetest.Call) error {
			if c.Name != "/t/_spark_metadata" {
				return nil
			}
			s.SetHook(nil)
			if err := os.WriteFile(filepath.Join(root, "t/k=1/y"), []byte("y"), 0o600); err != nil {
				return err
			}
			return os.WriteFile(filepath.Join(root, "t/_spark_metadata/1"), []byte("v1\n"+`{"path":"s3a://b/t/k=1/y"}`), 0o600)
		})
		assert.Equal(t, "x|1 y|1", read(t, s.Path("t").String(), nil), name)
	}
}

func TestAStreamsLogIsReadWhileItIsCompacted(t *testing.T) {
	const x, y = "\n" + `{"path":"s3a://b/t/x"}`, "\n" + `{"path":"s3a://b/t/y"}`
	root := tabletest.Folder(t, options{"t/x": "x", "t/y": "y", "t/_spark_metadata/0": "v1" + x})
	s, log := storagetest.New(t, root), filepath.Join(root, "t", "_spark_metadata")
	s.SetHook(func(c storagetest.Call) error {
		if c.Name != "/t/_spark_metadata/0" {
			return nil
		}
		s.SetHook(nil)
		if err := os.WriteFile(filepath.Join(log, "1.compact"), []byte("v1"+x+y), 0o600); err != nil {
			return err
		}
		return os.Remove(filepath.Join(log, "0"))
	})
	assert.Equal(t, "x y", read(t, s.Path("t").String(), nil))
}
