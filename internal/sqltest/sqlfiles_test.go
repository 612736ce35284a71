package sqltest

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/shell"
)

const root = "testdata"

// TestSQLFiles runs each file in a session of its own, and again under settings that must not change an answer.
// For one file:
//
//	go test ./internal/sqltest -run TestSQLFiles/command/insert
func TestSQLFiles(t *testing.T) {
	modes := map[string]map[string]string{
		"default": nil,
		"spilled": {conf.MemoryLimit.Name: "1", conf.BatchSize.Name: "2", "spark.local.dir": t.TempDir()},
		"scattered": {
			"spark.master": "local[3]", conf.BatchSize.Name: "3", conf.BroadcastThreshold.Name: "-1",
			conf.ShufflePartitions.Name: "5", conf.Coalesce.Name: "false",
		},
	}
	for _, name := range recordedFiles(t) {
		for mode, settings := range modes {
			t.Run(name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				runFile(t, filepath.Join(root, name+".jsonl"), settings)
			})
		}
	}
}

// recordedFiles returns the paths below root that have answers, without their extension.
func recordedFiles(t *testing.T) []string {
	var names []string
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, _ fs.DirEntry, err error) error {
		if name, ok := strings.CutSuffix(path, ".jsonl"); ok {
			names = append(names, name)
		} else if name, ok := strings.CutSuffix(path, ".sql"); ok {
			assert.FileExists(t, filepath.Join(root, name+".jsonl"), "Spark's answers have not been recorded")
		}
		return err
	})
	require.NoError(t, err)
	require.NotEmpty(t, names)
	return names
}

// runFile feeds a .jsonl file to the shell as it is, since the pipe protocol reads only the "sql" of each line.
func runFile(t *testing.T, path string, settings map[string]string) {
	requests, err := os.ReadFile(path)
	require.NoError(t, err)
	args := []string{"--pipe"}
	for key, value := range settings {
		args = append(args, "--conf", key+"="+value)
	}
	var replies, messages bytes.Buffer
	status := shell.Main(t.Context(), args, bytes.NewReader(requests), &replies, &messages)
	require.Zero(t, status, messages.String())

	cases, answers := decodeLines[sqlCase](t, requests), decodeLines[reply](t, replies.Bytes())
	require.Len(t, answers, len(cases))
	for i, c := range cases {
		if difference := c.judge(answers[i]); difference != "" {
			t.Errorf("%s:%d\n%s\n%s", path, i+1, c.SQL, difference)
		}
	}
}

func decodeLines[T any](t *testing.T, text []byte) []T {
	var values []T
	for line := range bytes.Lines(text) {
		var value T
		require.NoError(t, json.Unmarshal(line, &value))
		values = append(values, value)
	}
	return values
}
