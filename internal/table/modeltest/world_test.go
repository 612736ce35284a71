package modeltest_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// world is one table t on disk, its model, and the processes that use it.
type world struct {
	*author
	t              *testing.T
	folder         string
	now            state
	reader, writer *process
}

type process struct {
	*enginetest.Session
	*storagetest.Storage
}

func newWorld(t *testing.T, k kind, seed uint64) *world {
	w := &world{author: &author{kind: k, Rand: rand.New(rand.NewPCG(seed, 0))}, t: t, folder: t.TempDir()}
	w.reader, w.writer = w.start(), w.start()
	if !k.warehouse {
		w.now = state{}
	}
	return w
}

// start returns a new process. It writes a file for each row, so that small commits have several.
func (w *world) start() *process {
	disk := storagetest.New(w.t, w.folder)
	settings := []string{conf.MaxRecordsPerFile.Name + "=1"}
	if w.warehouse {
		settings = append(settings, conf.WarehouseDir.Name+"="+disk.Path("").String())
	}
	p := &process{enginetest.Start(w.t, settings...), disk}
	if !w.warehouse {
		p.Do(fmt.Sprintf("CREATE TABLE t (n INT, p INT) USING %s%s LOCATION '%s'", w.format(), w.layout(), disk.Path("t")))
	}
	return p
}

// try runs a write in the writer. It touches neither the model nor the test, so any goroutine may call it.
func (w *world) try(next write) error {
	mode := map[bool]string{false: "static", true: "dynamic"}[next.dynamic]
	if err := w.writer.Settings().Set(conf.PartitionOverwriteMode.Name, mode); err != nil {
		return err
	}
	frame, err := w.writer.SQL(w.t.Context(), next.sql, engine.Args{})
	if err != nil || !next.replace {
		return err
	}
	create := syntax.CreateTable{Name: syntax.NameOf("t"), Format: "parquet"}
	if w.partitioned {
		create.PartitionBy = []string{"p"}
	}
	return frame.SaveAsTable(w.t.Context(), create, table.Overwrite)
}

// took reports whether a write that ended with err must be there. Otherwise it must be absent.
func took(err error) bool { return err == nil || errors.Is(err, commit.ErrCommitted) }

// do runs a write that must succeed.
func (w *world) do(next write) {
	require.NoError(w.t, w.try(next), next.sql)
	w.now = next.after
}

// The rows of a write that is tried step by step go to a new partition, and to one that has rows.
const newPartition, usedPartition = 3, 1

// prepare puts the table in a known state, and returns the write with a name.
func (w *world) prepare(name string) write {
	if w.now == nil {
		w.do(w.writes(nil, 0, 0)["create"])
	}
	if name == "create" {
		w.do(w.writes(w.now, 0, 0)["drop"])
		return w.writes(nil, newPartition, usedPartition)[name]
	}
	w.do(w.writes(w.now, usedPartition, 2)["overwrite"])
	if w.warehouse && w.partitioned {
		w.do(write{sql: "ALTER TABLE t ADD PARTITION (p = 4)", after: w.now.plus(state{emptyPartition: nil})})
	}
	if name == "append" {
		return w.writes(w.now, newPartition, emptyPartition)[name]
	}
	return w.writes(w.now, newPartition, usedPartition)[name]
}

// ask returns the reader's answer.
func (w *world) ask(q question) (string, error) {
	lines, err := w.reader.Try(q.sql)
	if err != nil && strings.Contains(err.Error(), "TABLE_OR_VIEW_NOT_FOUND") {
		return noTable, nil
	}
	return join(lines), err
}

// check requires an answer to be that of one of some states, and returns the first such.
// Only a folder may fail instead, for a file that was deleted under it.
func (w *world) check(q question, answer string, err error, states []state, note string) int {
	if !w.warehouse && len(states) > 1 && errors.Is(err, fs.ErrNotExist) {
		return 0
	}
	require.NoError(w.t, err, note)
	var allowed []string
	for _, s := range states {
		allowed = append(allowed, q.of(s))
	}
	require.Contains(w.t, allowed, answer, "%s: %s", note, q.sql)
	return slices.Index(allowed, answer)
}

// checkNow requires the reader to see the model's state while nothing else runs.
func (w *world) checkNow(note string) {
	for _, q := range w.questions() {
		answer, err := w.ask(q)
		w.check(q, answer, err, []state{w.now}, note)
	}
}

// atRest matches all that may lie on disk while nothing runs.
var atRest = regexp.MustCompile(`^(catalog\.json|tables/|_gosql_(reserve|marks/|readers/)|` +
	`(t|tables/[\w-]+)/(_SUCCESS|(p=\d/)?((part|0-schema)-[\w.-]+)?))$`)

// checkRecovery makes the next write and the next change of the catalog, which must clear away all remains.
func (w *world) checkRecovery(note string) {
	if w.now != nil {
		w.do(w.writes(w.now, usedPartition, 0)["append one"])
	}
	if w.warehouse {
		w.writer.Do(fmt.Sprintf("ALTER DATABASE default SET DBPROPERTIES (n = %d)", w.Uint32()))
	}
	w.checkNow(note + ", and after the next write")
	markers, tables := 0, 0
	for _, name := range storagetest.Tree(w.t, w.folder) {
		require.Regexp(w.t, atRest, name, note)
		if path.Base(name) == commit.Marker {
			markers++
		}
		if name == "t/" || path.Dir(path.Clean(name)) == "tables" {
			tables++
		}
	}
	want := 1
	if w.now == nil {
		want = 0
	}
	require.Equal(w.t, []int{want, want}, []int{tables, markers}, "%s: the folders of tables, and their markers", note)
}

// unfenced returns a hook under which a process goes on at once without the
// fence between commits and listings, as it does when its patience runs out.
func unfenced(hook storagetest.Hook) storagetest.Hook {
	return func(c storagetest.Call) error {
		if c.Method == "TryLockFolder" || path.Base(c.Name) == "_gosql_committing" {
			return storagetest.ErrInjected
		}
		if hook == nil {
			return nil
		}
		return hook(c)
	}
}
