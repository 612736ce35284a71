package main

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryCallAgreesWithDuckDB(t *testing.T) {
	c := config{suite: functionsSuite, scale: 0.003, data: t.TempDir(), repeats: 1, threads: 2, timeout: time.Minute}
	var out strings.Builder
	require.NoError(t, runFunctions(t.Context(), c, &out))
	assert.Contains(t, out.String(), fmt.Sprintf("%[1]d of %[1]d calls agree", len(listedCalls(nil))))
}

func TestTheSweepNoticesADifferenceThatItsSumHides(t *testing.T) {
	ctx := t.Context()
	c := config{suite: functionsSuite, repeats: 1, timeout: time.Minute}
	tables, err := c.suite.tables(ctx, t.TempDir(), 0.0001)
	require.NoError(t, err)
	duck, err := openDuckDB(ctx, tables, 1)
	require.NoError(t, err)
	defer func() { assert.NoError(t, duck.Close()) }()
	ours, err := openGosql(ctx, tables, 1, nil)
	require.NoError(t, err)
	defer func() { assert.NoError(t, ours.Close()) }()

	_, o := call{spark: "upper(word)", duck: "lower(word)"}.measure(ctx, c, ours, duck)
	assert.ErrorContains(t, o.err, "where the other engine has")
}
