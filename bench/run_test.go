package main

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) {
	if os.Getenv(aloneVariable) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func TestSuitesAgreeAtASmallScale(t *testing.T) {
	c := config{scale: 0.01, data: t.TempDir(), repeats: 1, threads: 2, timeout: time.Minute}
	configs, err := c.forSuites("tpch,text:0.002,web:0.002,small:1,everyday:0.002")
	require.NoError(t, err)
	configs[3].memory = runtime.GOOS == "linux"
	var out strings.Builder
	chartFile := filepath.Join(t.TempDir(), "chart.svg")
	require.NoError(t, runAll(t.Context(), configs, chartFile, &out), "%s", &out)
	for _, total := range []string{"22 of 22", "9 of 9", "16 of 16", "1 of 1", "105 of 105"} {
		assert.Contains(t, out.String(), "| "+total+" queries")
	}
	if configs[3].memory {
		assert.Regexp(t, `\| +\d+ \| +\d+ \| 1 of 1`, out.String())
	}
	content, err := os.ReadFile(chartFile)
	require.NoError(t, err)
	var svg struct {
		Texts []string `xml:"text"`
	}
	require.NoError(t, xml.Unmarshal(content, &svg))
	assert.Contains(t, svg.Texts, "web at scale 0.002")
}
