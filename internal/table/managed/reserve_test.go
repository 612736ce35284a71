package managed_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

const block = 4096

// used returns the space that a folder takes on a disk that gives out whole blocks, one of them to each folder.
func used(dir string) (bytes int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		switch {
		case err != nil: // It has just been deleted.
		case info.IsDir():
			bytes += block
		default:
			bytes += (info.Size() + block - 1) / block * block
		}
		return nil
	})
	return bytes
}

// fullFrom returns a hook under which another program takes all free space at a step. From then on there is room only
// as far as something has been deleted. Restocking the reserve needs all of its size.
func fullFrom(step int, dir string) storagetest.Hook {
	var capacity atomic.Int64
	return func(c storagetest.Call) error {
		if c.Number == step {
			capacity.Store(used(dir))
		}
		need := int64(block)
		switch {
		case capacity.Load() == 0:
			return nil
		case c.Method == "Write" && c.Name == "/"+reserve:
			need = 256 << 10
		case !slices.Contains([]string{"Create", "Write", "PutIfAbsent", "MakeFolder", "TryLock"}, c.Method):
			return nil
		}
		if used(dir)+need > capacity.Load() {
			return storage.ErrFull
		}
		return nil
	}
}

const reserve = "_gosql_reserve"

func TestAFullDiskCanBeFreed(t *testing.T) {
	for statement, left := range map[string]int{
		"DROP TABLE d.t": 0, "DROP DATABASE d CASCADE": 0, "TRUNCATE TABLE d.t": 0, "ALTER TABLE d.t DROP PARTITION (p = 0)": 1,
	} {
		t.Run(statement, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			p := start(t, dir)
			for step, reached := 1, true; reached; step++ {
				p.SetHook(nil)
				p.Do("DROP DATABASE IF EXISTS d CASCADE", "CREATE DATABASE d",
					"CREATE TABLE d.t USING parquet PARTITIONED BY (p) AS SELECT id AS n, id AS p FROM range(2)")
				p.SetHook(fullFrom(step, dir))
				if step == 1 {
					p.Refuse("INSERT INTO d.t VALUES (2, 2)", "full")
					p.Want("TABLE d.t", "0|0", "1|1")
				}
				_, err := p.Try(statement)
				reached = p.Calls() >= step
				if step == 1 || !errors.Is(err, commit.ErrCommitted) { // The space that it freed may be taken at once.
					require.NoError(t, err, "step %d", step)
				}
				require.Len(t, below(t, dir, "tables", ".parquet"), left, "step %d", step)
				require.Empty(t, below(t, dir, readers, ""), "step %d", step)
			}
		})
	}
}

func TestAFullDiskCanBeFreedUnderAQuery(t *testing.T) {
	for _, name := range []string{"truncate", "drop partition", "drop"} {
		dir, writer := filled(t)
		finish := start(t, dir).begin(nil)
		writer.SetHook(fullFrom(1, dir))
		removals[name].run(writer)
		wantRows(t, finish, oldRows...)
		assert.Len(t, below(t, dir, "tables", ".parquet"), removals[name].left, name)
		assert.Empty(t, below(t, dir, readers, ""), name)
	}
}

func TestMoreTablesThanTheReserveHasBlocksCanBeDropped(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	p := start(t, dir)
	p.Do("CREATE DATABASE d")
	for i := range 70 {
		p.Do(fmt.Sprintf("CREATE TABLE d.t%d (n INT)", i))
	}
	p.SetHook(fullFrom(1, dir))
	p.Do("DROP DATABASE d CASCADE")
	assert.Empty(t, below(t, dir, "tables", ""))
	info, err := os.Stat(filepath.Join(dir, reserve))
	require.NoError(t, err)
	assert.EqualValues(t, 256<<10, info.Size(), "the reserve is there for the next time")
}
