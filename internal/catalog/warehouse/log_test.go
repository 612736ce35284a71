package warehouse_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/catalog/warehouse"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
)

// large is a size of catalog that has a log.
const large = 20 << 10

// client is a process that has a warehouse open.
type client struct {
	*warehouse.Warehouse
	*storagetest.Storage
	t *testing.T
	// comments are those of the databases, going by the edits that it has made or adopted.
	comments map[string]string
}

func tryConnect(t *testing.T, folder string, hook storagetest.Hook) (c *client, err error) {
	c = &client{Storage: storagetest.New(t, folder), t: t, comments: map[string]string{"default": ""}}
	c.SetHook(hook)
	c.Warehouse, err = warehouse.Open(t.Context(), c.Path("").String(), []warehouse.Edit{database("default", "")}, c.adopt)
	return c, err
}

func connect(t *testing.T, folder string) *client {
	c, err := tryConnect(t, folder, nil)
	require.NoError(t, err)
	return c
}

func (c *client) adopt(e warehouse.Edit) error {
	switch {
	case e.Kind != warehouse.DatabaseEdit:
	case e.Description == nil:
		delete(c.comments, e.Database)
	default:
		c.comments[e.Database] = e.Description.Comment
	}
	return nil
}

func (c *client) try(edits ...warehouse.Edit) error {
	err := c.Change(c.t.Context(), func() ([]warehouse.Edit, error) { return slices.Clone(edits), nil })
	for _, e := range edits {
		if err == nil {
			err = c.adopt(e)
		}
	}
	return err
}

func (c *client) do(edits ...warehouse.Edit) { require.NoError(c.t, c.try(edits...)) }

// want refreshes, and then requires some databases.
func (c *client) want(comments map[string]string, note ...any) {
	c.t.Helper()
	require.NoError(c.t, c.Refresh(c.t.Context()), note...)
	require.True(c.t, maps.Equal(comments, c.comments), note...)
}

func database(name, comment string) warehouse.Edit {
	return warehouse.Edit{Kind: warehouse.DatabaseEdit, Database: name, Description: &warehouse.Database{Comment: comment}}
}

func took(err error) bool { return err == nil || errors.Is(err, commit.ErrCommitted) }

// withLog returns a warehouse whose log has the entries 3, 4 and 5, and the process that wrote them.
func withLog(t *testing.T) (folder string, c *client) {
	folder = t.TempDir()
	c = connect(t, folder)
	c.do(database("padding", strings.Repeat(".", large)))
	for _, name := range []string{"a", "b", "c"} {
		c.do(database(name, ""))
	}
	require.Equal(t, 3, count(t, folder, "catalog-log", "*"))
	return folder, c
}

// folding is an edit that outweighs the checkpoint of withLog, and so has the log folded into it.
var folding = database("heavy", strings.Repeat("#", 2*large))

func TestProcessesSeeEachOthersChangesAcrossCompactions(t *testing.T) {
	t.Parallel()
	folder, first := withLog(t)
	model := maps.Clone(first.comments)
	clients := []*client{first, connect(t, folder), connect(t, folder), connect(t, folder)}
	random := rand.New(rand.NewPCG(1, 2))
	compactions := 0
	for round := range 300 {
		name := fmt.Sprint("d", random.IntN(6))
		e := database(name, fmt.Sprint(round, strings.Repeat(".", random.IntN(4000))))
		model[name] = e.Description.Comment
		if random.IntN(4) == 0 {
			e.Description = nil
			delete(model, name)
		}
		clients[random.IntN(2)].do(e)
		if count(t, folder, "catalog-log", "*") == 0 {
			compactions++
		}
		clients[random.IntN(3)].want(model, "round %d", round)
		if round%70 == 0 { // It lags by several compactions.
			clients[3].want(model, "round %d", round)
		}
	}
	connect(t, folder).want(model)
	assert.Greater(t, compactions, 5)
	assert.Less(t, compactions, 50)
}

func TestACompactionAtEachStepOfAReadHidesNothing(t *testing.T) {
	t.Parallel()
	for _, isNew := range []bool{false, true} {
		for step, reached := 1, true; reached; step++ {
			folder, writer := withLog(t)
			reader := connect(t, folder)
			writer.do(database("d", ""))
			writer.do(database("e", ""))
			hook := storagetest.RunAt(step, func() {
				writer.do(folding)
				writer.do(database("f", ""))
			})
			var err error
			if isNew {
				reader, err = tryConnect(t, folder, hook)
				require.NoError(t, err, "step %d", step)
			} else {
				reader.SetHook(hook)
			}
			require.NoError(t, reader.Refresh(t.Context()), "step %d", step)
			require.Contains(t, reader.comments, "e", "step %d", step)
			reached = reader.Calls() >= step
			reader.SetHook(nil)
			reader.want(writer.comments, "step %d", step)
		}
	}
}

func TestAChangeThatIsStoppedIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	for _, edits := range [][]warehouse.Edit{{database("x", ""), database("y", "")}, {database("x", ""), folding}} {
		for _, fault := range []error{storagetest.ErrInjected, storagetest.ErrDied} {
			outcomes := map[bool]bool{}
			for step, reached := 1, true; reached; step++ {
				folder, writer := withLog(t)
				reader, want := connect(t, folder), maps.Clone(writer.comments)
				writer.SetHook(storagetest.FailAt(step, fault))
				err := writer.try(edits...)
				reached, outcomes[took(err)] = writer.Calls() >= step, true
				for _, e := range edits {
					if took(err) {
						want[e.Database] = e.Description.Comment
					}
				}
				reader.want(want, "step %d: %v", step, err)
				writer.SetHook(nil)
				if errors.Is(fault, storagetest.ErrDied) {
					writer = connect(t, folder)
				}
				writer.do(database("next", ""))
				want["next"] = ""
				for _, c := range []*client{writer, reader, connect(t, folder)} {
					c.want(want, "step %d: %v", step, err)
				}
				require.Zero(t, count(t, folder, "_gosql_*"), "step %d", step)
			}
			assert.Len(t, outcomes, 2)
		}
	}
}

func TestAnEntryThatIsThereThoughItsWriteFailedIsCalledCommitted(t *testing.T) {
	folder, c := withLog(t)
	c.SetHook(func(call storagetest.Call) error {
		if call.Method != "PutIfAbsent" {
			return nil
		}
		connect(t, folder).want(c.comments)
		entry := `{"version": 2, "edits": [{"kind": "database", "database": "x", "description": {}}]}`
		return errors.Join(storagetest.ErrInjected, os.WriteFile(filepath.Join(folder, call.Name), []byte(entry), 0o600))
	})
	require.ErrorIs(t, c.try(database("x", "")), commit.ErrCommitted)
	require.NoError(t, c.Refresh(t.Context()))
	require.Contains(t, c.comments, "x")
}

func TestADamagedLogIsRefusedAndLeftAlone(t *testing.T) {
	const entry, missing = "catalog-log/0000000004.json", "(missing)"
	edit := func(fields string) string { return `{"version": 2, "edits": [{` + fields + `}]}` }
	for content, want := range map[string]string{
		missing:                     entry + " is missing",
		``:                          entry + " is damaged",
		`{"version": 2, "edits": [`: entry + " is damaged",
		`{"version": 3}`:            "format version 3",
		edit(`"kind": "index"`):     `"index" is no kind of edit`,
		edit(`"kind": "database", "owner": "me"`):                                 `unknown field "owner"`,
		edit(`"kind": "table", "database": "gone"`):                               `no database named "gone"`,
		edit(`"kind": "table", "database": "default", "table": {"folder": ".."}`): "not the name of a folder",
	} {
		folder := t.TempDir()
		behind := connect(t, folder)
		behind.do(database("padding", strings.Repeat(".", large)))
		for _, name := range []string{"a", "b", "c"} {
			connect(t, folder).do(database(name, ""))
		}
		require.NoError(t, os.WriteFile(filepath.Join(folder, entry), []byte(content), 0o600))
		if content == missing {
			require.NoError(t, os.Remove(filepath.Join(folder, entry)))
		}
		before := contents(t, folder)
		_, err := newEngine(folder)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, folder)
		require.ErrorContains(t, behind.try(database("x", "")), want)
		require.Equal(t, before, contents(t, folder))
	}
}

func TestALogWithoutItsCheckpointIsNoNewWarehouse(t *testing.T) {
	folder, _ := withLog(t)
	require.NoError(t, os.Remove(filepath.Join(folder, "catalog.json")))
	_, err := newEngine(folder)
	require.ErrorContains(t, err, "no catalog.json")
	require.Equal(t, 3, count(t, folder, "catalog-log", "*"))
}

func TestOneMoreChangeCostsNoMoreInALargeWarehouse(t *testing.T) {
	for _, statement := range []string{"CREATE TABLE t%d (n INT)", "INSERT INTO t VALUES (%d, 0)", "INSERT INTO t VALUES (0, %d)"} {
		t.Run(statement, func(t *testing.T) {
			t.Parallel()
			disk := storagetest.New(t, t.TempDir())
			s := open(t, disk.Path("").String())
			s.Do("CREATE TABLE t (n INT, p INT) PARTITIONED BY (p)")
			done := 0
			meanUntil := func(total int) (calls, bytes float64) {
				disk.SetHook(nil)
				statements := float64(total - done)
				for ; done < total; done++ {
					s.Do(fmt.Sprintf(statement, done))
				}
				return float64(disk.Calls()) / statements, float64(disk.Bulk()) / statements
			}
			meanUntil(15)
			callsAt30, bytesAt30 := meanUntil(45)
			meanUntil(200)
			callsAt300, bytesAt300 := meanUntil(400)
			t.Log("calls", callsAt30, callsAt300, "bytes", bytesAt30, bytesAt300)
			assert.LessOrEqual(t, callsAt300, callsAt30)
			assert.Less(t, bytesAt300, 1.1*bytesAt30, "only the numbers in its names are longer")
		})
	}
}
