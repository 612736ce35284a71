package folder

import (
	"context"
	"fmt"
	"sync"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table"
)

// watched counts this process's commits at each path that a cache has asked about.
var watched = struct {
	sync.Mutex
	commits map[storage.Path]int
}{commits: map[storage.Path]int{}}

type versionKey string

// Version implements [table.Versioned]. As in Spark, a cache does not notice what other programs do to its files.
func (t *Table) Version(_ context.Context, scope *table.Scope) (string, error) {
	return table.Share(scope, versionKey(t.finder.key()), func() (string, error) {
		counts := make([]int, len(t.finder.paths))
		for i, path := range t.finder.paths {
			for IsGlob(path) {
				path = path.Parent()
			}
			counts[i] = commitsAt(local.Real(path))
		}
		return fmt.Sprint(counts), nil
	})
}

func commitsAt(path storage.Path) int {
	watched.Lock()
	defer watched.Unlock()
	count := watched.commits[path]
	watched.commits[path] = count // From now on it is watched.
	return count
}

// noteCommit tells the caches of every table that a folder may be part of, or hold.
func noteCommit(folder storage.Path) {
	watched.Lock()
	defer watched.Unlock()
	for path := range watched.commits {
		if path.Contains(folder) || folder.Contains(path) {
			watched.commits[path]++
		}
	}
}
