package streaming_test

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
)

// TestScenarios expects the batches that Spark has given for each scenario, however the query is run.
// See testdata/scenarios/README.md.
func TestScenarios(t *testing.T) {
	ways := []scenarioWay{
		{name: "default"},
		{name: "restarted", restarts: true},
		{name: "spilled", settings: []string{
			conf.MemoryLimit.Name + "=1", conf.BatchSize.Name + "=2", "spark.local.dir=" + t.TempDir(),
		}},
		{name: "scattered", settings: []string{
			"spark.master=local[3]", conf.BatchSize.Name + "=3", conf.BroadcastThreshold.Name + "=-1",
			conf.ShufflePartitions.Name + "=5", conf.Coalesce.Name + "=false",
		}},
	}
	folder := cmp.Or(os.Getenv("GOSQL_TEST_SCENARIOS"), filepath.Join("testdata", "scenarios"))
	paths, err := filepath.Glob(filepath.Join(folder, "*.txt"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		stem := strings.TrimSuffix(path, ".txt")
		records := readScenarios(t, stem+".out")
		for name, text := range readScenarios(t, path) {
			s := parseScenario(text)
			for _, way := range ways {
				t.Run(filepath.Base(stem)+"/"+name+"/"+way.name, func(t *testing.T) {
					t.Parallel()
					want, isCurrent := strings.CutPrefix(records[name], "digest "+s.digest()+"\n")
					require.True(t, isCurrent, "the scenario is new or has changed, and must be recorded")
					got, errs := s.transcript(t, way)
					if want, got := s.comparable(want), s.comparable(got); want != got {
						t.Errorf("%s\nerrors: %v", firstDifference(want, got), errs)
					}
				})
			}
		}
	}
}

// readScenarios returns the text below each line "scenario NAME", by name.
func readScenarios(t *testing.T, path string) map[string]string {
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	texts := map[string]string{}
	for _, part := range strings.Split("\n"+string(file), "\nscenario ")[1:] {
		name, text, _ := strings.Cut(part, "\n")
		require.NotContains(t, texts, name, path)
		texts[name] = strings.TrimRight(text, "\n")
	}
	return texts
}

// scenario is the lines that build a query and feed it.
type scenario []string

var (
	scenarioComment      = regexp.MustCompile(`(?m)^[ \t]*#.*\n`)
	scenarioContinuation = regexp.MustCompile(`\n[ \t]+`)
	scenarioState        = regexp.MustCompile(`(?m)^(batch .*), state .*`)
)

func parseScenario(text string) scenario {
	text = scenarioComment.ReplaceAllString(text+"\n", "")
	text = scenarioContinuation.ReplaceAllString(text, " ")
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

// arguments returns the rest of each line that starts with a keyword.
func (s scenario) arguments(keyword string) (rests []string) {
	for _, line := range s {
		if word, rest := cutTrimmed(line, " "); word == keyword {
			rests = append(rests, rest)
		}
	}
	return rests
}

// digest sums up the lines that Spark's answer depends on, as the recorder does.
func (s scenario) digest() string {
	lines := slices.DeleteFunc(slices.Clone(s), func(line string) bool { return strings.HasPrefix(line, "ignore ") })
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return fmt.Sprintf("%x", sum[:6])
}

// comparable returns a transcript without what the scenario ignores.
func (s scenario) comparable(transcript string) string {
	if slices.Contains(s, "ignore state") {
		return scenarioState.ReplaceAllString(transcript, "$1")
	}
	return transcript
}

// firstDifference shows the lines of two transcripts around the first that differs.
func firstDifference(spark, ours string) string {
	want, got := strings.Split(spark, "\n"), strings.Split(ours, "\n")
	var at int
	var mode string
	for ; at < min(len(want), len(got)) && want[at] == got[at]; at++ {
		if strings.HasPrefix(want[at], "mode ") {
			mode = want[at]
		}
	}
	around := func(lines []string) string { return strings.Join(lines[max(0, at-4):min(len(lines), at+5)], "\n\t") }
	return fmt.Sprintf("in %s, Spark has\n\t%s\nbut gosql has\n\t%s", mode, around(want), around(got))
}

func cutTrimmed(text, separator string) (before, after string) {
	before, after, _ = strings.Cut(strings.TrimSpace(text), separator)
	return strings.TrimSpace(before), strings.TrimSpace(after)
}
