package peers

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

var raceTime = flag.Duration("race-time", time.Minute, "how long the writers of one table race")

// The table of the race has three kinds of row, each in a partition of its own. An append adds five 'event' rows with
// its id. A merge adds a 'receipt' with its id, and adds 1 to each of two 'counter' rows.
const (
	createLedger = `CREATE TABLE $t USING delta PARTITIONED BY (kind) AS
		SELECT * FROM VALUES ('counter', 0L, 0L), ('counter', 1L, 0L) AS v(kind, id, n)`

	// wholeness counts the faults of each kind that a version has.
	wholeness = `WITH ids AS (SELECT kind, id, count(*) AS copies, sum(n) AS n FROM $t%s GROUP BY kind, id)
		SELECT count_if(copies != if(kind = 'event', 5, 1)), count_if(kind = 'counter') - 2,
			count_if(kind = 'counter' AND n != (SELECT count(*) FROM ids WHERE kind = 'receipt')) FROM ids`
)

// racer is a program that writes to the table.
type racer struct {
	language      string
	command       func() *exec.Cmd
	append, merge string // with %[1]d for the id
}

func gosqlRacer(t *testing.T, f folder) racer {
	shell := filepath.Join(t.TempDir(), "gosql-shell")
	output, err := exec.Command("go", "build", "-o", shell, "../../../../cmd/gosql-shell").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return racer{
		language: "sql", command: func() *exec.Cmd { return exec.Command(shell, "--pipe") },
		append: f.sql("INSERT INTO $t SELECT 'event', %[1]d, id FROM range(5)"),
		merge: f.sql(`MERGE INTO $t t USING (VALUES ('counter', 0, 1), ('counter', 1, 1), ('receipt', %[1]d, 1) v(kind, id, n)) s
			ON t.kind = 'counter' AND t.kind = s.kind AND t.id = s.id
			WHEN MATCHED THEN UPDATE SET n = t.n + 1 WHEN NOT MATCHED THEN INSERT *`),
	}
}

func deltalakeRacer(t *testing.T, f folder) racer {
	return racer{
		language: "python", command: func() *exec.Cmd { return deltalakeCommand(t) },
		append: f.sql(`write_deltalake("$path", pa.table({"kind": ["event"] * 5, "id": [%[1]d] * 5, "n": range(5)}), mode="append")`),
		merge: f.sql(`DeltaTable("$path").merge(
			pa.table({"kind": ["counter", "counter", "receipt"], "id": [0, 1, %[1]d], "n": [1, 1, 1]}),
			"t.kind = 'counter' AND t.kind = s.kind AND t.id = s.id", "s", "t",
			).when_matched_update({"n": "t.n + 1"}).when_not_matched_insert_all().execute()`),
	}
}

// outcomes is what one racer was told of its writes. Of one that was under way at a kill, it knows nothing.
type outcomes struct {
	committed, refused []string // ids
	merges, kills      int
}

// run writes until the end, in one process after another. Each is killed at a random moment.
func (r racer) run(t *testing.T, number int, end time.Time) (o outcomes) {
	random := rand.New(rand.NewPCG(uint64(number), 15))
	for id := int64(number+1) * 1e9; time.Now().Before(end); o.kills++ {
		p, err := startProcess(r.command())
		if !assert.NoError(t, err) {
			return o
		}
		life := time.Second + time.Duration(random.Int64N(int64(7*time.Second)))
		time.AfterFunc(min(life, time.Until(end)), func() { _ = p.command.Process.Kill() })
		for ; !errors.Is(err, errGone); id++ {
			statement := []string{r.append, r.merge}[random.IntN(2)]
			switch _, err = p.ask(r.language, fmt.Sprintf(statement, id)); {
			case err == nil:
				o.committed = append(o.committed, fmt.Sprint(id))
				if statement == r.merge {
					o.merges++
				}
			case !errors.Is(err, errGone):
				o.refused = append(o.refused, fmt.Sprint(id))
				r.checkRefusal(t, statement, err)
			}
			time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond) // Without a pause, the slowest would win no merge.
		}
		p.stop()
	}
	return o
}

// checkRefusal lets only a merge fail, and only because another came first.
func (r racer) checkRefusal(t *testing.T, statement string, err error) {
	if r.language == "python" {
		assert.ErrorContains(t, err, "CommitFailedError")
		return
	}
	assert.Equal(t, r.merge, statement, "%v", err)
	assert.ErrorContains(t, err, "DELTA_CONCURRENT_")
}

func TestFourProcessesWriteOneTableWhileTheyAreKilled(t *testing.T) {
	deltalake, reader, f := startDeltalake(t), enginetest.Start(t), newFolder(t)
	f.run(reader, createLedger)
	ours := gosqlRacer(t, f)
	racers := []racer{ours, ours, ours, deltalakeRacer(t, f)}
	told, end := make([]outcomes, len(racers)), time.Now().Add(*raceTime)
	var running sync.WaitGroup
	defer running.Wait()
	for n, r := range racers {
		running.Go(func() { told[n] = r.run(t, n, end) })
	}
	isWhole := func(asOf string) {
		require.Equal(t, []string{"0|0|0"}, f.run(reader, fmt.Sprintf(wholeness, asOf)), asOf)
	}
	reads := 0
	for ; time.Now().Before(end); reads++ {
		isWhole("")
		time.Sleep(100 * time.Millisecond)
	}
	running.Wait()

	isWhole("")
	const everyID = "SELECT DISTINCT id FROM t WHERE kind != 'counter'"
	reader.Do(f.sql("CREATE TEMPORARY VIEW t AS SELECT * FROM $t"))
	stored := f.run(reader, everyID)
	assert.Equal(t, f.run(reader, "SELECT * FROM t"), f.throughDeltalake(t, deltalake, reader, "SELECT * FROM t"))
	for n, o := range told {
		t.Logf("writer %d (%s): %d commits, %d of them merges; %d conflicts; %d kills",
			n, racers[n].language, len(o.committed), o.merges, len(o.refused), o.kills)
		assert.NotEmpty(t, o.committed)
		assert.Subset(t, stored, o.committed, "a commit is lost")
		for _, id := range o.refused {
			assert.NotContains(t, stored, id, "a write that failed is there")
		}
	}
	versions := len(f.run(reader, "DESCRIBE HISTORY $t"))
	assert.Equal(t, len(stored)+1, versions, "each write is one version")
	for version := 0; version < versions; version += 1 + versions/40 {
		isWhole(fmt.Sprint(" VERSION AS OF ", version))
	}
	t.Logf("%d versions, and %d reads during the race", versions, reads)
}
