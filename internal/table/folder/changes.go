package folder

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table"
)

// watched counts this process's commits at each path that a cache has asked about.
var watched = struct {
	sync.Mutex
	commits map[storage.Path]*atomic.Int64
}{commits: map[storage.Path]*atomic.Int64{}}

type versionKey finderKey

// Version implements [table.Versioned]. As in Spark, a cache does not notice what other programs do to its files.
func (t *Table) Version(_ context.Context, scope *table.Scope) (string, error) {
	return table.Share(scope, versionKey(t.key), func() (string, error) {
		var commits int64
		for _, count := range t.commits() {
			commits += count.Load()
		}
		return strconv.FormatInt(commits, 10), nil
	})
}

// watch returns the count of commits for each of the finder's paths.
func (f *finder) watch() (counts []*atomic.Int64) {
	for _, path := range f.paths {
		for IsGlob(path) {
			path = path.Parent()
		}
		counts = append(counts, commitsAt(local.Real(path)))
	}
	return counts
}

func commitsAt(path storage.Path) *atomic.Int64 {
	watched.Lock()
	defer watched.Unlock()
	if watched.commits[path] == nil {
		watched.commits[path] = new(atomic.Int64)
	}
	return watched.commits[path]
}

// noteCommit tells the caches of every table that a folder may be part of, or hold.
func noteCommit(folder storage.Path) {
	watched.Lock()
	defer watched.Unlock()
	for path, count := range watched.commits {
		if path.Contains(folder) || folder.Contains(path) {
			count.Add(1)
		}
	}
}
