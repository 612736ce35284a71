package main

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryGrowthCaseGivesItsAnswer(t *testing.T) {
	c := config{suite: growthSuite, scale: 0.001, repeats: 1, threads: 2, timeout: time.Minute}
	var out strings.Builder
	require.NoError(t, runGrowth(t.Context(), c, &out), "%s", &out)
	assert.Equal(t, len(growthCases), strings.Count(out.String(), "| right |"), "%s", &out)
}

func TestAGrowthCaseNoticesAWrongAnswer(t *testing.T) {
	wrong := growthCase{query: inSQL("SELECT {@|, }"), sum: always(7)}
	_, err := wrong.measure(t.Context(), config{repeats: 1, threads: 1, timeout: time.Minute}, 3, 1)
	assert.ErrorContains(t, err, "add up to 6, and should to 7")
}
