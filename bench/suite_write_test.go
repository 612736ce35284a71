package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhatIsWrittenReadsBack(t *testing.T) {
	c := config{suite: writeSuite, scale: 0.002, data: t.TempDir(), repeats: 1, threads: 2, timeout: time.Minute}
	var out strings.Builder
	require.NoError(t, runWrite(t.Context(), c, &out), "%s", &out)
	assert.Equal(t, len(writes), strings.Count(out.String(), "| 4000 rows agree"), "%s", &out)
}

func TestReadingBackNoticesADifference(t *testing.T) {
	ctx := t.Context()
	duck, err := openDuckDB(ctx, nil, 1)
	require.NoError(t, err)
	defer func() { assert.NoError(t, duck.Close()) }()
	_, err = duck.db.ExecContext(ctx, "CREATE TABLE sales AS FROM (VALUES (1, 'a'), (2, NULL)) t(id, note)")
	require.NoError(t, err)
	for rows, want := range map[string]string{
		"FROM sales WHERE id = 1":                          "1 rows are missing",
		"FROM sales UNION ALL FROM sales":                  "2 rows are missing",
		"SELECT id, coalesce(note, '') AS note FROM sales": "2 rows are missing",
		"SELECT id FROM sales":                             "2 rows are missing",
	} {
		folder := t.TempDir()
		require.NoError(t, export(ctx, duck.db, rows, folder, "FORMAT parquet, PER_THREAD_OUTPUT"))
		_, err := writes[0].readBack(ctx, duck.db, folder)
		assert.ErrorContains(t, err, want, rows)
	}
}
