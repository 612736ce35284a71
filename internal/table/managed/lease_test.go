package managed_test

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// process is a session with a storage of its own.
type process struct {
	*enginetest.Session
	*storagetest.Storage
	t *testing.T
}

func start(t *testing.T, dir string) *process {
	disk := storagetest.New(t, dir)
	return &process{enginetest.Start(t, conf.WarehouseDir.Name+"="+disk.Path("").String()), disk, t}
}

// filled returns a warehouse whose table t has three files, and the process that made it.
func filled(t *testing.T) (dir string, p *process) {
	dir = t.TempDir()
	p = start(t, dir)
	p.Do("CREATE TABLE t USING parquet PARTITIONED BY (p) AS SELECT id AS n, id AS p FROM range(3)")
	return dir, p
}

var oldRows = []string{"0|0", "1|1", "2|2"}

// replace has SaveAsTable put a query's rows in the place of t.
func (p *process) replace(query string) {
	create := syntax.CreateTable{Name: syntax.NameOf("t"), Format: "parquet", PartitionBy: []string{"p"}}
	require.NoError(p.t, p.frame(query).SaveAsTable(p.t.Context(), create, table.Overwrite))
}

// frame returns a query that has been analyzed, and has not run.
func (p *process) frame(query string) engine.Frame {
	frame, err := p.SQL(p.t.Context(), query, engine.Args{})
	require.NoError(p.t, err)
	return frame
}

func (p *process) run(frame engine.Frame) (rows []string, err error) {
	err = frame.Run(p.t.Context(), func(b *vector.Batch) error {
		rows = append(rows, tabletest.Print(b, p.Settings().Current())...)
		return nil
	})
	return rows, err
}

// begin starts a query of t, and stalls it where it first opens a data file, until finish is called.
// The hook, which may be nil, sees the query's calls too.
func (p *process) begin(hook storagetest.Hook) (finish func() ([]string, error)) {
	frame := p.frame("TABLE t")
	stalled, resume, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	announce := sync.OnceFunc(func() { close(stalled) })
	p.SetHook(func(c storagetest.Call) error {
		if c.Method == "Open" && path.Ext(c.Name) == ".parquet" {
			announce()
			<-resume
		}
		if hook == nil {
			return nil
		}
		return hook(c)
	})
	var rows []string
	var err error
	go func() {
		defer close(done)
		defer announce()
		rows, err = p.run(frame)
	}()
	<-stalled
	finish = sync.OnceValues(func() ([]string, error) {
		close(resume)
		<-done
		return rows, err
	})
	p.t.Cleanup(func() { _, _ = finish() })
	return finish
}

func wantRows(t *testing.T, finish func() ([]string, error), want ...string) {
	t.Helper()
	rows, err := finish()
	require.NoError(t, err)
	assert.Equal(t, want, rows)
}

// below returns what lies in a folder of a warehouse, by names that end with a suffix.
func below(t *testing.T, dir, folder, suffix string) []string {
	return slices.DeleteFunc(storagetest.Tree(t, dir), func(name string) bool {
		return !strings.HasPrefix(name, folder+"/") || name == folder+"/" || !strings.HasSuffix(name, suffix)
	})
}

const readers = "_gosql_readers"

// removals are the ways to take rows out of t, with how many data files each leaves.
var removals = map[string]struct {
	run  func(*process)
	left int
}{
	"overwrite":      {func(p *process) { p.Do("INSERT OVERWRITE t VALUES (7, 1)") }, 1},
	"truncate":       {func(p *process) { p.Do("TRUNCATE TABLE t") }, 0},
	"drop partition": {func(p *process) { p.Do("ALTER TABLE t DROP PARTITION (p = 1)") }, 2},
	"drop":           {func(p *process) { p.Do("DROP TABLE t") }, 0},
	"replace":        {func(p *process) { p.replace("SELECT 7L AS n, 1L AS p") }, 1},
	"one after another": {func(p *process) {
		p.Do("ALTER TABLE t DROP PARTITION (p = 0)", "INSERT OVERWRITE t PARTITION (p = 1) VALUES (7)",
			"ALTER TABLE t RENAME TO u", "DROP TABLE u")
	}, 0},
}

func TestAQueryFinishesOnItsSnapshot(t *testing.T) {
	for name, removal := range removals {
		for _, where := range []string{"this session", "another process"} {
			t.Run(name+" by "+where, func(t *testing.T) {
				dir, reader := filled(t)
				writer := reader
				if where == "another process" {
					writer = start(t, dir)
				}
				finish := reader.begin(nil)
				removal.run(writer)
				assert.Len(t, below(t, dir, "tables", ".parquet"), removal.left, "other programs see only the new files")
				assert.Len(t, below(t, dir, readers, ".lease"), 1)
				wantRows(t, finish, oldRows...)
				assert.Empty(t, below(t, dir, readers, ""), "the space has come back")
			})
		}
	}
}

func TestAnErasedRowIsGoneOnceItsReadersHaveEnded(t *testing.T) {
	dir, reader := filled(t)
	finish := reader.begin(nil)
	start(t, dir).Do("DELETE FROM t WHERE n = 1", "UPDATE t SET n = 7 WHERE n = 2")
	assert.Len(t, below(t, dir, "tables", ".parquet"), 2)
	assert.Empty(t, below(t, dir, "tables", "p=1/"))
	wantRows(t, finish, oldRows...)
	assert.Empty(t, below(t, dir, readers, ""))
	reader.Want("FROM t", "0|0", "7|2")
}

func TestTheSpaceComesBackAfterAReaderWasKilled(t *testing.T) {
	for name, removal := range removals {
		dir, writer := filled(t)
		writer.Do("CREATE TABLE other (n INT)")
		reader := start(t, dir)
		reader.begin(nil)
		removal.run(writer)
		reader.Kill()
		require.Greater(t, len(below(t, dir, readers, "")), 1, name)
		writer.Want("TABLE other")
		assert.Empty(t, below(t, dir, readers, ""), name)
	}
}

func TestReadersThatOverlapKeepOnlyWhatTheyNeed(t *testing.T) {
	dir, writer := filled(t)
	finish, want := start(t, dir).begin(nil), oldRows
	for n := range 5 {
		writer.Do(fmt.Sprintf("INSERT OVERWRITE t VALUES (%d, 0)", n))
		next := start(t, dir).begin(nil)
		require.Len(t, below(t, dir, readers, ".retired/"), 1)
		wantRows(t, finish, want...)
		require.Empty(t, below(t, dir, readers, ".retired/"), "though the next reader holds a lease")
		finish, want = next, []string{fmt.Sprintf("%d|0", n)}
	}
}

func TestAKeptQueryReadsTheTableThatHasItsNameNow(t *testing.T) {
	dir, p := filled(t)
	kept := p.frame("TABLE t")
	rerun := func() ([]string, error) { return p.run(kept) }
	writer := start(t, dir)
	writer.SetHook(func(c storagetest.Call) error {
		if c.Method == "Rename" && path.Ext(c.Name) == ".dropped" {
			return storagetest.ErrInjected // The old folder stays, as it does while it is being written.
		}
		return nil
	})
	writer.replace("SELECT 7L AS n, 1L AS p")
	wantRows(t, rerun, "7|1")

	writer.replace("SELECT 'a' AS other, 1L AS p")
	_, err := rerun()
	require.ErrorContains(t, err, "has other columns")
	writer.Do("DROP TABLE t")
	_, err = rerun()
	require.ErrorContains(t, err, "has been dropped")
}

// readOnly is the hook of a user who may not write to the warehouse.
func readOnly(c storagetest.Call) error {
	if slices.Contains([]string{"Create", "PutIfAbsent", "MakeFolder", "Rename", "Delete", "TryLock"}, c.Method) {
		return fs.ErrPermission
	}
	return nil
}

func TestAWarehouseThatCannotBeWrittenCanBeRead(t *testing.T) {
	dir, writer := filled(t)
	before := storagetest.Tree(t, dir)
	disk := storagetest.New(t, dir)
	disk.SetHook(readOnly)
	reader := &process{enginetest.Start(t, conf.WarehouseDir.Name+"="+disk.Path("").String()), disk, t}
	reader.Want("TABLE t", oldRows...)
	reader.Refuse("INSERT INTO t VALUES (3, 3)", "permission denied")
	reader.Refuse("DROP TABLE t", "permission denied")
	assert.Equal(t, before, storagetest.Tree(t, dir))

	finish := reader.begin(readOnly)
	writer.Do("INSERT OVERWRITE t VALUES (7, 1)")
	_, err := finish()
	assert.ErrorIs(t, err, fs.ErrNotExist, "without a lease it gets an error, and no other rows")
	reader.Want("TABLE t", "7|1")
}

func TestAnInsertThatRacesDropAndCreateLeavesNoFolder(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	inserter, dropper := start(t, dir), start(t, dir)
	const create = "CREATE TABLE t (n INT)"
	dropper.Do(create)
	outcomes := map[string]bool{}
	for step, reached := 1, true; reached; step++ {
		dropper.Do("TRUNCATE TABLE t")
		var dropped, created error
		inserter.SetHook(storagetest.RunAt(step, func() {
			if lock, err := dropper.Path("_gosql_lock").TryLock(t.Context()); err == nil && lock.Release() == nil {
				_, dropped = dropper.Try("DROP TABLE t")
				_, created = dropper.Try(create)
			}
		}))
		inserter.Do("INSERT INTO t VALUES (1)")
		reached = inserter.Calls() >= step
		require.NoError(t, errors.Join(dropped, created))
		require.Len(t, below(t, dir, "tables", "/"), 1, "step %d", step)
		require.Empty(t, slices.Concat(below(t, dir, "_gosql_marks", ""), below(t, dir, readers, "")), "step %d", step)
		outcomes[dropper.Do("SELECT count(*) FROM t")[0]] = true
	}
	assert.Equal(t, map[string]bool{"0": true, "1": true}, outcomes, "the row goes to the old table or to the new")
}
