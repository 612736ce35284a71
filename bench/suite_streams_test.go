package main

import (
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The queries that run alone check their own answers. Comparing the others needs Spark.
func TestTheStreamsRunAtASmallScale(t *testing.T) {
	c := config{suite: streamsSuite, scale: 0.001, data: t.TempDir(), threads: 2, timeout: time.Minute}
	c.queries = []int{manyKeysQuery}
	require.NoError(t, runStreams(t.Context(), c, io.Discard))
	long := longRun{partLength: 20}
	require.NoError(t, inSession(t.Context(), c, long.run))
	for i, rows := range []int64{20_000, 4000} {
		run, err := folderJobs(c)[i].onGosql(t.Context(), c)
		require.NoError(t, err)
		// All rows lie in one window, whose count for a page is given again by each batch that has the page.
		assert.Equal(t, rows, run.Answer.Rows)
		assert.EqualValues(t, 5, run.Answer.Batches)
		assert.Greater(t, run.Answer.Total, rows)
	}
}
