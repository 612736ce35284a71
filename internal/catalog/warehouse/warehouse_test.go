package warehouse_test

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

func open(t *testing.T, folder string, settings ...string) *enginetest.Session {
	return enginetest.Start(t, append(settings, conf.WarehouseDir.Name+"="+folder)...)
}

func newEngine(folder string) (*engine.Engine, error) {
	settings, err := conf.Settings{}.With(conf.WarehouseDir.Name, folder)
	if err != nil {
		return nil, err
	}
	return engine.New(engine.Options{Master: "local", Settings: settings})
}

func count(t *testing.T, pattern ...string) int {
	found, err := filepath.Glob(filepath.Join(pattern...))
	require.NoError(t, err)
	return len(found)
}

func TestACatalogThatCannotBeReadIsLeftAlone(t *testing.T) {
	for catalog, want := range map[string]string{
		`{"version": 3, "databases": []}`:                                                           "format version 3, and this release of gosql reads up to version 2",
		`{"version": 1, "databases": {`:                                                             "damaged",
		`{"version": 1, "indexes": {}}`:                                                             "indexes",
		`{"version": 1, "databases": {"d": {"tables": {"t": {"folder": "../x"}}}}}`:                 "not the name of a folder",
		`{"version": 1, "databases": {"d": {"tables": {"t": {"columns": [{"type": "NO TYPE"}]}}}}}`: "`t`",
	} {
		folder := tabletest.Folder(t, map[string]string{"catalog.json": catalog})
		_, err := newEngine(folder)
		require.ErrorContains(t, err, want)
		require.ErrorContains(t, err, folder)
		require.Equal(t, 1, count(t, folder, "*"))
	}
	_, err := newEngine(tabletest.Folder(t, map[string]string{"tables/t/part": ""}))
	require.ErrorContains(t, err, "no catalog.json")
}

func TestSessionsSeeEachOthersChanges(t *testing.T) {
	folder := t.TempDir()
	a, b := open(t, folder), open(t, folder)
	a.Do("CREATE TABLE t (n INT, p STRING) PARTITIONED BY (p)", "INSERT INTO t VALUES (1, 'a'), (2, 'b')", "CREATE TEMP VIEW mine AS SELECT 1", "CREATE GLOBAL TEMP VIEW ours AS SELECT 1")
	b.Want("SHOW TABLES IN global_temp")
	b.Do("CREATE VIEW total AS SELECT sum(n) AS n FROM t", "CACHE TABLE total")
	a.Do("ALTER TABLE t DROP PARTITION (p = 'a')", "ALTER TABLE t ADD PARTITION (p = 'c')", "ALTER TABLE t ADD COLUMNS (m INT)")
	b.Want("SHOW PARTITIONS t", "p=b", "p=c")
	b.Want("TABLE t", "2|NULL|b")
	b.Do("TABLE total", "INSERT OVERWRITE t SELECT n + 5, 0, p FROM t")
	b.Want("TABLE total", "7")
	b.Refuse("CREATE TABLE u AS SELECT 1 / (id - 5000) AS x FROM range(9999)", "DIVIDE_BY_ZERO")
	a.Do("ALTER TABLE t RENAME TO u", "TRUNCATE TABLE u")
	b.Want("SHOW TABLES", "default|total|false", "default|u|false")
	b.Want("TABLE u")
	require.Equal(t, 1, count(t, folder, "tables", "*"))
	b.Do("DROP TABLE u")
	require.Zero(t, count(t, folder, "*", "*"))
}

func TestAVariantIsKept(t *testing.T) {
	folder := t.TempDir()
	open(t, folder).Do(`CREATE TABLE t AS SELECT parse_json('{"a": [1, "x"]}') AS v`)
	open(t, folder).Want("SELECT to_json(v) FROM t", `{"a":[1,"x"]}`)
}

func TestWhatCannotBeStoredChangesNothing(t *testing.T) {
	s := open(t, t.TempDir())
	s.Refuse("EXECUTE IMMEDIATE 'CREATE VIEW v AS SELECT ? AS n' USING 1", "parameters")
	s.Want("SHOW TABLES")
}

func TestAStoredViewStaysBelowTheRoot(t *testing.T) {
	folder, outside := t.TempDir(), filepath.ToSlash(tabletest.Folder(t, map[string]string{"a.csv": "n\n1"}))
	open(t, folder).Do("CREATE VIEW v AS SELECT * FROM '"+outside+"'", "CREATE TABLE e USING csv LOCATION '"+outside+"'",
		"CREATE FUNCTION f() RETURN SELECT max(n) FROM '"+outside+"'")
	s := open(t, folder, conf.FilesRoot.Name+"="+t.TempDir())
	for _, statement := range []string{"TABLE v", "TABLE e", "SELECT f()", "INSERT INTO e VALUES ('x')", "CREATE TABLE c AS TABLE v"} {
		s.Refuse(statement, "INSUFFICIENT_PERMISSIONS")
	}
	s.Do("CREATE TABLE t AS SELECT 1 AS n", "INSERT INTO t VALUES (2)")
	s.Want("SELECT sum(n) FROM t", "3")
}

const workerFolder = "GOSQL_TEST_WAREHOUSE"

// TestMain lets this program be a worker, which prints the number of each round of changes that it has finished.
func TestMain(m *testing.M) {
	if os.Getenv(workerFolder) == "" {
		os.Exit(m.Run())
	}
	e, err := newEngine(os.Getenv(workerFolder))
	for round := 0; err == nil && round < 500; round++ {
		const script = "CREATE TABLE @_draft AS FROM range(100) SELECT *; ALTER TABLE @_draft RENAME TO @; CREATE TABLE @_gone AS TABLE @; DROP TABLE @_gone;" +
			"INSERT INTO log SELECT '@', id % 3 FROM range(30)"
		for statement := range strings.SplitSeq(script, ";") {
			name := fmt.Sprintf("%s_%d", os.Args[1], round)
			if _, err = e.SQL(context.Background(), strings.ReplaceAll(statement, "@", name), engine.Args{}); err != nil {
				break
			}
		}
		fmt.Println(round, err)
	}
}

func TestProcessesThatRaceAndAreKilledLeaveWholeTables(t *testing.T) {
	folder := t.TempDir()
	s := open(t, folder)
	s.Do("CREATE TABLE log (name STRING, p INT) PARTITIONED BY (p)")
	var finished []string
	for trial := range 6 {
		var workers []*exec.Cmd
		var outputs []*bufio.Scanner
		for _, name := range []string{"a", "b"} {
			worker := exec.CommandContext(t.Context(), os.Args[0], name+strconv.Itoa(trial))
			worker.Env = append(os.Environ(), workerFolder+"="+folder)
			output, err := worker.StdoutPipe()
			require.NoError(t, err)
			require.NoError(t, worker.Start())
			workers, outputs = append(workers, worker), append(outputs, bufio.NewScanner(output))
		}
		for i, worker := range workers {
			require.True(t, outputs[i].Scan())
			require.Equal(t, "0 <nil>", outputs[i].Text())
			finished = append(finished, worker.Args[1]+"_0")
		}
		time.Sleep(time.Duration(trial*7) * time.Millisecond) // only to vary the step at which they die
		for i, worker := range workers {
			require.NoError(t, worker.Process.Kill())
			for outputs[i].Scan() {
				round, failure, _ := strings.Cut(outputs[i].Text(), " ")
				require.Equal(t, "<nil>", failure)
				finished = append(finished, worker.Args[1]+"_"+round)
			}
			require.Error(t, worker.Wait())
		}
	}
	s.Want("SELECT name FROM log GROUP BY name HAVING count(*) <> 30")
	require.Subset(t, s.Do("SELECT DISTINCT name FROM log"), finished)
	s.Do("DROP TABLE log")
	var tables []string
	for _, row := range s.Do("SHOW TABLES") {
		tables = append(tables, strings.Split(row, "|")[1])
		s.Want("SELECT count(*), sum(id) FROM "+tables[len(tables)-1], "100|4950")
	}
	require.Subset(t, tables, finished)
	require.Equal(t, len(tables), count(t, folder, "tables", "*"), "what the killed left is swept up")
	require.Zero(t, count(t, folder, "_gosql_marks", "*"))
}
