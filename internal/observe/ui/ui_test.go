package ui_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/session"
)

func start(t *testing.T, port string) *session.Session {
	spark, err := session.Builder().Master("local[2]").Config("spark.ui.enabled", "true").Config("spark.ui.port", port).Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, spark.Stop()) })
	return spark
}

func run(t *testing.T, spark *session.Session, statements ...string) {
	for _, sql := range statements {
		df, err := spark.SQL(t.Context(), sql)
		require.NoError(t, err)
		_, err = df.Collect(t.Context())
		require.NoError(t, err)
	}
}

func request(t *testing.T, method, url, host string) (int, string) {
	r, err := http.NewRequestWithContext(t.Context(), method, url, nil)
	require.NoError(t, err)
	r.Host = host
	response, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode, string(body)
}

func get(t *testing.T, spark *session.Session, route string) string {
	status, body := request(t, http.MethodGet, spark.UIWebURL()+"api/v1/"+route, "")
	require.Equal(t, http.StatusOK, status, body)
	return body
}

func TestEventsAndRoutes(t *testing.T) {
	spark := start(t, "0")
	var events []event.Event
	stop := spark.Listen(func(e event.Event) { events = append(events, e) })
	const sql = "SELECT id % 3, count(*) FROM range(0, 1000, 1, 4) GROUP BY 1"
	run(t, spark, sql)
	stop()
	run(t, spark, "SELECT 1")
	require.Len(t, events, 11, "a job, two stages, and four tasks and one")
	assert.Equal(t, event.Succeeded, events[10].Job.Status)
	assert.Equal(t, sql, events[0].Job.SQL)
	assert.Regexp(t, `^Collect at ui_test.go:\d+$`, events[0].Job.CallSite)
	assert.Regexp(t, `^\{"id":0,"sql":"SELECT.*","callSite":".*","status":"succeeded","start":".*","elapsedNanos":\d+,"error":"","stagesEnded":2,"tasks":5,"tasksEnded":5,"stages":\[`, get(t, spark, "jobs/0"))
	assert.Regexp(t, `"rows":1000,"timeNanos":[1-9].*"write":\{"detail":"hash .*"sizes":\[.*"taskRuns":\[\{"stage":0,"partition":\d,"worker":\d,`, get(t, spark, "jobs/0/stages/0"))
	assert.Contains(t, get(t, spark, "jobs/0/stages/1"), `"read":{"stage":0,"broadcast":false,"spans":[{"from":0,"to":200,"split":false}]}`)

	run(t, spark, "CACHE TABLE kept AS SELECT * FROM range(7)")
	assert.Regexp(t, `^\[\{"name":"kept","rows":7,"bytes":[1-9]\d*\}\]`, get(t, spark, "caches"))
	assert.Contains(t, get(t, spark, "application"), `"workers":2`)
}

func TestSecretsAreHidden(t *testing.T) {
	spark := start(t, "0")
	run(t, spark, "SELECT * FROM (SELECT string(id) AS password FROM range(9)) WHERE password = 'hunter2'", "SET my.token=hunter2")
	for _, route := range []string{"jobs", "jobs/0", "settings"} {
		assert.NotContains(t, get(t, spark, route), "hunter2")
		assert.Contains(t, get(t, spark, route), "(redacted)")
	}
}

func TestHistoryIsBounded(t *testing.T) {
	spark := start(t, "0")
	for i := range 210 {
		run(t, spark, fmt.Sprint("SELECT ", i))
	}
	var jobs []event.Job
	require.NoError(t, json.Unmarshal([]byte(get(t, spark, "jobs")), &jobs))
	require.Len(t, jobs, 200)
	assert.Equal(t, "SELECT 209", jobs[0].SQL)
}

func TestServing(t *testing.T) {
	spark := start(t, "0")
	own := spark.UIWebURL()
	host := httptest.NewServer(http.StripPrefix("/gosql/", spark.UIHandler()))
	defer host.Close()
	for _, c := range []struct {
		method, url, host string
		status            int
	}{
		{"GET", own, "localhost:1", 200}, {"GET", own + "api/v1/jobs", "example.test", 403}, {"GET", own, "localhost.example.test", 403},
		{"POST", own + "api/v1/jobs", "", 405}, {"GET", own + "api/v1/jobs/9", "", 404},
		{"GET", host.URL + "/gosql/", "example.test", 200}, {"GET", host.URL + "/gosql/api/v1/jobs", "", 200},
	} {
		status, _ := request(t, c.method, c.url, c.host)
		assert.Equal(t, c.status, status, c)
	}
	taken, err := url.Parse(own)
	require.NoError(t, err)
	assert.NotEqual(t, own, start(t, taken.Port()).UIWebURL(), "the next free port")
}
