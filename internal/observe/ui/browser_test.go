package ui_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/observe/trace"
)

// open returns a page as Chromium has drawn it, and the lines of its console.
func open(t *testing.T, url string) (page string, console []string) {
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + t.TempDir(), "--enable-logging=stderr", "--virtual-time-budget=1500", "--dump-dom", url,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var log strings.Builder
	browser := exec.CommandContext(ctx, os.Getenv("GOSQL_TEST_BROWSER"), args...)
	browser.Stderr = &log
	out, err := browser.Output()
	require.NoError(t, err, log.String())
	for line := range strings.Lines(log.String()) {
		if strings.Contains(line, ":CONSOLE") {
			console = append(console, line)
		}
	}
	return string(out), console
}

func needBrowser(t *testing.T) {
	if os.Getenv("GOSQL_TEST_BROWSER") == "" {
		t.Skip("set GOSQL_TEST_BROWSER to Chromium's program, or run .ci/browser")
	}
}

// checkPages opens each route, and counts texts in what is drawn.
func checkPages(t *testing.T, address string, routes map[string]map[string]int) {
	for route, counts := range routes {
		page, console := open(t, address+"#/"+route)
		assert.Empty(t, console, route)
		assert.Contains(t, page, `role="status" hidden=""`, route)
		assert.Equal(t, 1, strings.Count(page, "</script>"), "%s has only its own script", route)
		for text, count := range counts {
			assert.Equal(t, count, strings.Count(page, text), "%s in %s", text, route)
		}
	}
}

func TestBrowser(t *testing.T) {
	needBrowser(t)
	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "<script>nope()</script>") }))
	defer broken.Close()
	_, console := open(t, broken.URL)
	require.NotEmpty(t, console, "this test must be able to see a page's errors")

	spark := start(t, "0")
	require.NoError(t, spark.Conf().Set("spark.sql.autoBroadcastJoinThreshold", "-1"))
	run(t, spark,
		"SELECT word, count(*) FROM (SELECT explode(split('to be or not to be ' || id % 9, ' ')) AS word FROM range(0, 5000, 1, 4)) GROUP BY word",
		"SELECT a.id + b.id AS `<script>` FROM range(9000) a JOIN range(9000) b ON a.id = b.id")
	checkPages(t, spark.UIWebURL(), map[string]map[string]int{
		"jobs":            {`<span class="succeeded">`: 2, "&lt;script&gt;": 1},
		"jobs/0":          {`class="stage succeeded"`: 2, `class="edge"`: 1, "operator costliest": 1, `<p class="dim">200 partitions`: 1, `<g class="even">`: 1},
		"jobs/1":          {`class="stage succeeded"`: 3, `class="edge"`: 2, "panel partitions": 2, "<b>Shuffled join</b>": 1, "`&lt;script&gt;` FROM": 1},
		"jobs/0/stages/0": {`class="task `: 4, "panel partitions": 1},
		"memory":          {"Nothing is cached.": 1},
		"settings":        {"<code>spark.ui.enabled</code>": 1},
	})
}

func TestBrowserShowsStreams(t *testing.T) {
	needBrowser(t)
	const markup, text = "<script>nope()</script>", "&lt;script&gt;nope()"
	var bus trace.Bus
	address := serve(t, &bus)
	long := bus.StartStream(event.Stream{RunID: "long", Name: markup, Sources: []string{markup, "rate"}, Sink: markup})
	for id := range 400 {
		long.Progress(batch(id))
	}
	bus.StartJob(trace.WithBatch(t.Context(), "long", 400)).End(errors.New("broken"))
	long.End(errors.New(markup))
	bus.StartStream(event.Stream{RunID: "short"}).Progress(event.Progress{Timestamp: noon})
	checkPages(t, address, map[string]map[string]int{
		"streams":             {text: 4, `<span class="running">`: 1, `<span class="failed">`: 1, "100 rows/s": 1},
		"streams/long":        {text: 4, `class="trend"`: 5, "<title>Batches 398 to 399,": 5, `href="#/jobs/0"`: 2},
		"streams/long/recent": {"<circle": 500, "<title>Batch 300,": 5, "NaN": 0},
		"streams/short":       {"<circle": 1, "none yet": 1, "NaN": 0},
	})
}
