package ui_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/observe/trace"
	"github.com/gosql-engine/gosql/internal/observe/ui"
	"github.com/gosql-engine/gosql/source"
)

// serve returns the address of a UI for events that the test makes up.
func serve(t *testing.T, bus *trace.Bus) string {
	shown := ui.Source{Events: bus, Workers: 2, Memory: memory.NewPool(1 << 20), Settings: conf.NewLive(conf.Settings{})}
	server := httptest.NewServer(ui.NewHandler(shown))
	t.Cleanup(server.Close)
	return server.URL + "/"
}

func decoded[T any](t *testing.T, address, route string) (value T) {
	status, body := request(t, http.MethodGet, address+"api/v1/"+route, "")
	require.Equal(t, http.StatusOK, status, body)
	require.NoError(t, json.Unmarshal([]byte(body), &value), body)
	return value
}

type period struct {
	BatchID, Batches, InputRows, LateRows, StateRows int
	ElapsedNanos, LongestNanos                       time.Duration
	InputRowsPerSecond                               *float64
	Watermark                                        time.Time
}

type stream struct {
	event.Stream
	LastBatch         *period
	Timeline, Batches []period
	Jobs              []event.Job
}

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// batch describes the batches of a query that gets 50 rows every half second, one of them late.
func batch(id int) event.Progress {
	began := noon.Add(time.Duration(id) * time.Second / 2)
	return event.Progress{
		BatchID: int64(id), Timestamp: began, BatchDuration: time.Duration(1+id%7) * time.Millisecond, NumInputRows: 50,
		EventTime: event.EventTime{Watermark: began.Add(-time.Minute)},
		StateOperators: []event.StateOperator{
			{NumRowsTotal: int64(id), MemoryUsedBytes: 100 * int64(id)}, {NumRowsTotal: 2, NumRowsDroppedByWatermark: 1},
		},
	}
}

func TestTimelineCoversALongRunInFewPeriods(t *testing.T) {
	var bus trace.Bus
	address := serve(t, &bus)
	query := bus.StartStream(event.Stream{RunID: "run"})
	for id := range 7001 {
		query.Progress(batch(id))
	}
	got := decoded[stream](t, address, "streams/run")
	require.Len(t, got.Batches, 100)
	assert.Equal(t, 6901, got.Batches[0].BatchID)
	require.Len(t, got.Timeline, 110, "109 periods of 64 batches, and one of 25")
	last := -1
	for _, p := range got.Timeline {
		last += p.Batches
		assert.Equal(t, last, p.BatchID)
		assert.Equal(t, []int{50 * p.Batches, p.Batches, last + 2}, []int{p.InputRows, p.LateRows, p.StateRows})
		assert.InDelta(t, 100, *p.InputRowsPerSecond, 1e-9)
		assert.Equal(t, 7*time.Millisecond, p.LongestNanos)
		assert.Equal(t, batch(last).EventTime.Watermark, p.Watermark)
	}
	assert.Equal(t, 7000, last)
	assert.Equal(t, (9*28+1)*time.Millisecond, got.Timeline[0].ElapsedNanos)
}

func TestBatchWithoutRowsLeavesTheInputRate(t *testing.T) {
	var bus trace.Bus
	address := serve(t, &bus)
	query := bus.StartStream(event.Stream{RunID: "run"})
	for id, rows := range []int64{9, 50, 0, 30} {
		progress := batch(id)
		progress.NumInputRows = rows
		query.Progress(progress)
	}
	var rates []float64
	for _, p := range decoded[stream](t, address, "streams/run").Batches[1:] {
		rates = append(rates, *p.InputRowsPerSecond)
	}
	assert.Equal(t, []float64{100, 100, 30}, rates)
}

func TestWatermarkBeyondTheYear9999(t *testing.T) {
	var bus trace.Bus
	address := serve(t, &bus)
	stray := batch(0)
	stray.EventTime.Watermark = noon.AddDate(50_000, 0, 0)
	bus.StartStream(event.Stream{RunID: "run"}).Progress(stray)
	assert.Equal(t, 9999, decoded[[]stream](t, address, "streams")[0].LastBatch.Watermark.Year())
}

func TestStreamThatIsOlderThanTheUI(t *testing.T) {
	var bus trace.Bus
	bus.StartStream(event.Stream{RunID: "gone"}).End(nil)
	bus.StartStream(event.Stream{RunID: "idle", Sources: []string{"rate"}})
	busy := bus.StartStream(event.Stream{RunID: "busy"})
	busy.Progress(batch(7))
	address := serve(t, &bus)
	busy.Progress(batch(8))

	streams := decoded[[]stream](t, address, "streams")
	require.Len(t, streams, 2)
	assert.Equal(t, []string{"rate"}, streams[1].Sources)
	assert.Nil(t, streams[1].LastBatch)
	batches := decoded[stream](t, address, "streams/busy").Batches
	require.Len(t, batches, 2)
	assert.Nil(t, batches[0].InputRowsPerSecond)
	assert.InDelta(t, 100, *batches[1].InputRowsPerSecond, 1e-9)
}

func TestOnlyTheLastStreamsToEndStay(t *testing.T) {
	var bus trace.Bus
	address := serve(t, &bus)
	bus.StartStream(event.Stream{RunID: "running"})
	long := bus.StartStream(event.Stream{RunID: "long"})
	for i := range 70 {
		bus.StartStream(event.Stream{RunID: fmt.Sprint(i)}).End(context.Canceled)
	}
	long.End(errors.New("broken"))
	bus.StartJob(trace.WithBatch(t.Context(), "0", 0)).End(nil)

	streams := decoded[[]stream](t, address, "streams")
	require.Len(t, streams, 51)
	assert.Equal(t, "21", streams[48].RunID)
	assert.Equal(t, "broken", streams[49].Error)
	assert.Equal(t, event.Running, streams[50].Status)
	status, _ := request(t, http.MethodGet, address+"api/v1/streams/0", "")
	assert.Equal(t, http.StatusNotFound, status)
}

func TestJobsOfBatchesStayWithTheirStream(t *testing.T) {
	var bus trace.Bus
	address := serve(t, &bus)
	bus.StartJob(t.Context()).End(nil)
	bus.StartStream(event.Stream{RunID: "run"})
	bus.StartJob(trace.WithBatch(t.Context(), "run", 0)).End(errors.New("broken"))
	for id := range int64(500) {
		bus.StartJob(trace.WithBatch(t.Context(), "run", 1+id)).End(nil)
	}
	assert.Len(t, decoded[[]event.Job](t, address, "jobs"), 1)
	jobs := decoded[stream](t, address, "streams/run").Jobs
	require.Len(t, jobs, 10)
	assert.EqualValues(t, 500, jobs[0].BatchID)
	assert.Equal(t, event.Failed, jobs[9].Status)
	assert.Equal(t, "broken", decoded[event.Job](t, address, "jobs/1").Error)

	for id := range int64(500) {
		bus.StartJob(trace.WithBatch(t.Context(), "run", 501+id)).End(nil)
	}
	assert.Equal(t, jobs[0], decoded[event.Job](t, address, "jobs/501"), "a job that was listed can still be opened")
	status, _ := request(t, http.MethodGet, address+"api/v1/jobs/502", "")
	assert.Equal(t, http.StatusNotFound, status)
}

func TestQueryThatFails(t *testing.T) {
	spark := start(t, "0")
	numbers := make(chan int, 1)
	numbers <- 0
	quotients := source.Channel(spark, numbers).SelectExpr("1 DIV value")
	query, err := quotients.WriteStream().Format("memory").QueryName("quotients").Start(t.Context())
	require.NoError(t, err)
	require.Error(t, query.AwaitTermination(t.Context()))

	got := decoded[stream](t, spark.UIWebURL(), "streams/"+query.RunID())
	assert.Equal(t, event.Failed, got.Status)
	assert.Contains(t, got.Error, "DIVIDE_BY_ZERO")
	assert.Len(t, got.Sources, 1)
	assert.Contains(t, got.Sink, "memory")
	require.NotEmpty(t, got.Jobs)
	assert.Contains(t, got.Jobs[0].Error, "DIVIDE_BY_ZERO")
	assert.Empty(t, decoded[[]event.Job](t, spark.UIWebURL(), "jobs"))
}
