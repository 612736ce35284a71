package main

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// The rest of the suite needs the deltalake package.
func TestTheGeneratedLogsOpen(t *testing.T) {
	c := config{suite: deltaSuite, scale: 0.002, data: t.TempDir(), timeout: time.Minute}
	_, err := c.suite.tables(t.Context(), c.data, c.scale)
	require.NoError(t, err)
	ours, err := openGosql(t.Context(), nil, 2, nil)
	require.NoError(t, err)
	defer func() { assert.NoError(t, ours.Close()) }()
	run := deltaRun{config: c, folder: c.suite.folder(c.data, c.scale), ours: ours}
	for table, files := range map[string]string{"commits": "20", "files": "200"} {
		answer, _, err := run.onGosql(t.Context(), deltaCase{table: table})
		require.NoError(t, err)
		assert.Equal(t, cell{integer, files}, answer.rows[0][0])
	}
}
