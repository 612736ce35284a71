package peers

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// sparkVariable names a command, with its arguments, that runs Spark with delta-spark and speaks the pipe protocol.
const sparkVariable = "GOSQL_TEST_DELTA_SPARK"

// spark is a session of real Spark. Its methods are like those of an enginetest.Session.
type spark struct {
	t        testing.TB
	requests *json.Encoder
	replies  *json.Decoder
}

// startSpark returns a session that lasts as long as the test, or skips the test.
func startSpark(t testing.TB) *spark {
	t.Helper()
	words := strings.Fields(os.Getenv(sparkVariable))
	if len(words) == 0 {
		t.Skip("set " + sparkVariable + " to a command that runs Spark with delta-spark")
	}
	command := exec.Command(words[0], words[1:]...) //nolint:gosec,noctx // It is the tester's own, and ends with its input.
	command.Stderr = os.Stderr
	in, err := command.StdinPipe()
	require.NoError(t, err)
	out, err := command.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, command.Start())
	t.Cleanup(func() { require.NoError(t, errors.Join(in.Close(), command.Wait())) })
	return &spark{t: t, requests: json.NewEncoder(in), replies: json.NewDecoder(out)}
}

// Try returns a statement's rows, each as its cells as spark-sql prints them, joined by "|".
func (s *spark) Try(text string) (rows []string, err error) {
	s.t.Helper()
	var reply struct {
		Result [][]string `json:"result"`
		Err    string     `json:"err"`
	}
	require.NoError(s.t, s.requests.Encode(map[string]string{"sql": text}))
	require.NoError(s.t, s.replies.Decode(&reply), "Spark has not answered %s", text)
	if reply.Err != "" {
		return nil, errors.New(reply.Err)
	}
	for _, cells := range reply.Result {
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows, nil
}

// Do runs statements that must succeed, and returns the rows of the last.
func (s *spark) Do(statements ...string) (rows []string) {
	s.t.Helper()
	for _, text := range statements {
		var err error
		rows, err = s.Try(text)
		require.NoError(s.t, err, text)
	}
	return rows
}
