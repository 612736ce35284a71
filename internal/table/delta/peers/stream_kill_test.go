package peers

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/streaming"
)

const (
	killsVariable  = "GOSQL_TEST_STREAM_KILLS" // how many kills must hit a batch; without it, one for each query
	victimVariable = "GOSQL_TEST_VICTIM"       // the folder of a process that is to be killed, named after its query

	eventColumns = "id BIGINT, ts TIMESTAMP, key INT, text STRING"
	// logInterval is after how many batches the file sink compacts its log.
	logInterval = 10
)

// killedQuery is SQL over the view events, after the duplicates in some columns are dropped.
type killedQuery struct {
	distinct    []string
	sql         string
	partitionBy []string
	isStateless bool
}

var (
	killedQueries = map[string]killedQuery{
		"stateless": {
			sql:         "SELECT id, key, upper(text) AS text, key % 2 AS odd FROM events WHERE key != 3",
			partitionBy: []string{"odd"},
			isStateless: true,
		},
		"windows": {
			sql: "SELECT window.start, key, count(*) AS n, max(text) AS text FROM events GROUP BY window(ts, '20 seconds'), key",
		},
		"recent duplicates": {distinct: []string{"ts", "text"}, sql: "SELECT * FROM events"},
		"all duplicates":    {distinct: []string{"text"}, sql: "SELECT id, key FROM events"},
		"join": {sql: `SELECT a.id, a.key, b.id AS other, left(a.text, 8) || right(b.text, 8) AS text
			FROM events a LEFT JOIN events b ON a.key = b.key AND b.ts > a.ts AND b.ts < a.ts + INTERVAL 8 SECONDS`},
	}
	killedSinks = []string{"parquet", "delta"}
)

func (q killedQuery) over(t *testing.T, spark *session.Session, events dataframe.DataFrame) dataframe.DataFrame {
	if events = events.WithWatermark("ts", 30*time.Second); q.distinct != nil {
		events = events.DropDuplicates(q.distinct...)
	}
	require.NoError(t, events.CreateOrReplaceTempView(t.Context(), "events"))
	df, err := spark.SQL(t.Context(), q.sql)
	require.NoError(t, err)
	return df
}

// arena is the folder of one query: its input, and a sink and a checkpoint for each format.
type arena struct {
	*testing.T
	folder string
	random *rand.Rand
	files  int
	recent []string // the lines of the last file
	// inherited has the names in _spark_metadata, and before the steps of the checkpoints, as the last process found them.
	inherited map[string]bool
	before    map[string]int
}

func (a *arena) path(names ...string) string { return filepath.Join(a.folder, filepath.Join(names...)) }

func (a *arena) query() killedQuery { return killedQueries[filepath.Base(a.folder)] }

// stream runs the query into both sinks, over the files that are there.
func (a *arena) stream(ready func()) {
	spark := (*session.Session)(enginetest.Start(a.T).Engine)
	q := a.query()
	events := spark.ReadStream().Schema(eventColumns).Option("maxFilesPerTrigger", 1).JSON(a.path("in"))
	writer := q.over(a.T, spark, events).WriteStream().Trigger(streaming.AvailableNow())
	if q.partitionBy != nil {
		writer = writer.PartitionBy(q.partitionBy...)
	}
	ready()
	var started []*streaming.Query
	for _, i := range rand.Perm(len(killedSinks)) {
		sink := killedSinks[i]
		query, err := writer.Format(sink).Option("path", a.path(sink)).Option("checkpointLocation", a.path("checkpoints", sink)).
			Start(a.Context())
		require.NoError(a, err)
		started = append(started, query)
	}
	for _, query := range started {
		require.NoError(a, query.AwaitTermination(a.Context()))
	}
}

func eventLine(id, second, key int, text string) string {
	return fmt.Sprintf(`{"id": %d, "ts": %q, "key": %d, "text": %q}`,
		id, time.Unix(1_700_000_000+int64(second), 0).UTC().Format(time.RFC3339), key, text)
}

// addEvents adds a file whose rows are out of order, but never late. Some are copies from the file before.
// Their texts make enough state for the checkpoint to need files for it.
func (a *arena) addEvents() {
	const rows, copies = 40, 8
	var fresh []string
	for i := range rows {
		text := make([]byte, 500)
		for k := range text {
			text[k] = byte('a' + a.random.IntN(26))
		}
		fresh = append(fresh, eventLine(a.files*rows+i, 10*a.files+a.random.IntN(15), a.random.IntN(rows), string(text)))
	}
	a.addFile(slices.Concat(fresh, a.recent[:min(copies, len(a.recent))]))
	a.recent = fresh
}

func (a *arena) addFile(lines []string) {
	file := a.path("in", fmt.Sprintf("%05d.json", a.files))
	require.NoError(a, os.MkdirAll(filepath.Dir(file), 0o750))
	require.NoError(a, os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	a.files++
}

// step is what the test reads of a checkpoint's last record.
type step struct {
	Step               int
	Committed, Pending *struct{ ID int }
	Segments           []struct{ Step int }
	// unused has the numbers of the segments that are there, and that the record does not name.
	unused []int
}

// lastStep is the zero value if there is no record, or if the query has just replaced it.
func (a *arena) lastStep(sink string) (s step) {
	var record string
	entries, _ := os.ReadDir(a.path("checkpoints", sink))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "step-") {
			record = entry.Name()
		} else if number, err := strconv.Atoi(strings.TrimPrefix(entry.Name(), "state-")); err == nil {
			s.unused = append(s.unused, number)
		}
	}
	content, err := os.ReadFile(a.path("checkpoints", sink, record))
	if err != nil {
		return step{}
	}
	require.NoError(a, json.Unmarshal(bytes.SplitN(content, []byte("\n"), 3)[1], &s))
	for _, used := range s.Segments {
		s.unused = slices.DeleteFunc(s.unused, func(number int) bool { return number == used.Step })
	}
	return s
}

// moment is a kind of work that shows in the files, both while it lasts and after a kill has cut it short.
type moment string

const (
	inABatch         moment = "in a batch"
	writingASegment  moment = "writing a segment of the checkpoint"
	deletingSegments moment = "deleting the segments that a compaction has replaced"
	writingALog      moment = "writing a compaction of _spark_metadata"
	afterALog        moment = "between a compaction of _spark_metadata and the batch's commit"
)

var (
	checkpointMoments = []moment{writingASegment, deletingSegments}
	logMoments        = []moment{writingALog, afterALog}
)

// momentsOf returns what the query into a sink is in the middle of.
func (a *arena) momentsOf(sink string, s step) (at []moment) {
	if slices.Contains(s.unused, s.Step+1) {
		at = append(at, writingASegment)
	}
	if len(s.unused) > 0 && s.unused[0] < s.Step && s.Step > a.before[sink]+2 { // The first step finds what others have left.
		at = append(at, deletingSegments)
	}
	if s.Pending == nil {
		return at
	}
	entries, _ := os.ReadDir(a.path(sink, "_spark_metadata")) // Only the file sink has that.
	for _, entry := range entries {
		if entry.Name() == fmt.Sprint(s.Pending.ID, ".compact") && !a.inherited[entry.Name()] {
			at = append(at, afterALog)
		} else if strings.HasPrefix(entry.Name(), ".draft") && !a.inherited[entry.Name()] && (s.Pending.ID+1)%logInterval == 0 {
			at = append(at, writingALog)
		}
	}
	return append(at, inABatch)
}

// kill starts a process on the arena, and kills it when await returns. It reports whether that was still running.
func (a *arena) kill(await func(ended <-chan struct{})) bool {
	victim := exec.Command(os.Args[0], "-test.run=^TestStreamsAreKilled$")
	victim.Env = append(os.Environ(), victimVariable+"="+a.folder)
	pipe, err := victim.StdoutPipe()
	require.NoError(a, err)
	victim.Stderr = victim.Stdout
	require.NoError(a, victim.Start())
	output := bufio.NewReader(pipe)
	first, _ := output.ReadString('\n') // What is wrong with it shows below.
	var rest []byte
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		rest, _ = io.ReadAll(output)
	}()
	await(ended)
	_ = victim.Process.Kill() // It may have ended.
	<-ended
	_ = victim.Wait() // Its output tells more.
	said := first + string(rest)
	require.Regexp(a, `^ready\n(PASS\n|$)`, said)
	return said == "ready\n"
}

// survive kills the query until so many kills have cut its work short, and counts the moments that they have hit.
// Most come after a random time. Some wait for a moment of a compaction, which is too short to be left to chance.
func (a *arena) survive(kills int, hits map[moment]int) {
	span := 20 * time.Millisecond
	for runs := 0; kills > 0; runs++ {
		require.Less(a, runs, 10_000, "too few kills hit any work")
		batches := a.prepare()
		await := func(<-chan struct{}) { time.Sleep(time.Duration(a.random.Int64N(int64(span)))) }
		isAimed := a.random.IntN(4) == 0 && !a.query().isStateless
		if isAimed {
			await = a.awaitOneOf(checkpointMoments)
		}
		if batches%logInterval >= logInterval-2 && a.random.IntN(4) > 0 {
			await, isAimed = a.awaitOneOf(logMoments), true
		}
		if a.kill(await) {
			hit := a.momentsNow()
			for m := range hit {
				hits[m]++
			}
			if hit[inABatch] {
				kills--
			}
		}
		switch { // On any machine, the span comes to be that in which half of the runs commit a batch.
		case isAimed:
		case a.committed() == batches:
			span += span / 4
		default:
			span -= span / 5
		}
	}
}

// prepare notes what the next process will find, gives it work, and returns how many batches are committed.
func (a *arena) prepare() (batches int) {
	a.inherited, a.before = map[string]bool{}, map[string]int{}
	for _, sink := range killedSinks {
		a.before[sink] = a.lastStep(sink).Step
		entries, _ := os.ReadDir(a.path(sink, "_spark_metadata")) // Only the file sink has that.
		for _, entry := range entries {
			a.inherited[entry.Name()] = true
		}
	}
	for batches = a.committed(); a.files < batches+2; {
		a.addEvents()
	}
	return batches
}

// committed returns how many batches both sinks have.
func (a *arena) committed() int {
	var counts []int
	for _, sink := range killedSinks {
		last := a.lastStep(sink).Committed
		if last == nil {
			return 0
		}
		counts = append(counts, last.ID+1)
	}
	return slices.Min(counts)
}

// momentsNow leaves out a query that the last process has not started, whose files show the work of an earlier one.
func (a *arena) momentsNow() map[moment]bool {
	now := map[moment]bool{}
	for _, sink := range killedSinks {
		if s := a.lastStep(sink); s.Step > a.before[sink] {
			for _, m := range a.momentsOf(sink, s) {
				now[m] = true
			}
		}
	}
	return now
}

func (a *arena) awaitOneOf(choices []moment) func(ended <-chan struct{}) {
	wanted := choices[a.random.IntN(len(choices))]
	return func(ended <-chan struct{}) {
		for !a.momentsNow()[wanted] {
			select {
			case <-ended:
				return
			case <-time.After(50 * time.Microsecond):
			}
		}
	}
}

// check lets the query end, and compares its sinks with the same query as a batch.
func (a *arena) check(readers ...engine) {
	ours := enginetest.Start(a.T)
	spark := (*session.Session)(ours.Engine)
	batch := a.query().over(a.T, spark, spark.Read().Schema(eventColumns).JSON(a.path("in")))
	require.NoError(a, batch.CreateTempView(a.Context(), "batch"))
	const digest = "SELECT count(*), sha2(array_join(array_sort(collect_list(to_json(struct(*)))), ' '), 256) " +
		"FROM %s WHERE key >= 0"
	want := ours.Do(fmt.Sprintf(digest, "batch"))
	require.NotRegexp(a, `^0\|`, want[0])

	a.addFile([]string{eventLine(-1, 10*a.files+1000, -1, "This moves the watermark past all other rows.")})
	a.stream(func() {})
	for _, sink := range killedSinks {
		for _, reader := range append(readers, ours) {
			table := fmt.Sprintf("%s.`%s`", sink, filepath.ToSlash(a.path(sink)))
			assert.Equal(a, want, reader.Do(fmt.Sprintf(digest, table)), "%T reads %s", reader, sink)
		}
		assert.Empty(a, a.lastStep(sink).unused)
	}
	a.Logf("%d files gave %s rows", a.files, strings.Split(want[0], "|")[0])
}

func TestStreamsAreKilled(t *testing.T) {
	if folder := os.Getenv(victimVariable); folder != "" {
		(&arena{T: t, folder: folder}).stream(func() { fmt.Println("ready") })
		return
	}
	kills, readers := len(killedQueries), []engine(nil)
	if text := os.Getenv(killsVariable); text != "" {
		var err error
		kills, err = strconv.Atoi(text)
		require.NoError(t, err)
	}
	if os.Getenv(sparkVariable) != "" {
		readers = append(readers, startSpark(t))
	}
	hits := map[moment]int{}
	for name := range killedQueries {
		t.Run(name, func(t *testing.T) {
			a := &arena{T: t, folder: filepath.Join(t.TempDir(), name), random: rand.New(rand.NewPCG(1, 2))}
			a.survive((kills+len(killedQueries)-1)/len(killedQueries), hits)
			a.check(readers...)
		})
	}
	t.Log(hits)
	assert.GreaterOrEqual(t, hits[writingASegment]+hits[deletingSegments], kills/50)
	assert.GreaterOrEqual(t, hits[writingALog]+hits[afterALog], kills/100)
}
