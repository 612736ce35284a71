package peers

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// The variables that say how the peers are started. A test is skipped if it lacks one that it needs.
const (
	sparkVariable  = "GOSQL_TEST_DELTA_SPARK" // a command that speaks the shell's pipe protocol
	pythonVariable = "GOSQL_TEST_DELTALAKE"   // a Python that has deltalake and pyarrow
)

// process is a program that answers each line of JSON with another. It ends when its input does.
type process struct {
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader
}

func startProcess(command *exec.Cmd) (*process, error) {
	command.Stderr = os.Stderr
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &process{command, in, bufio.NewReader(out)}, command.Start()
}

// errGone means that a process did not answer, as opposed to one that refused.
var errGone = errors.New("the process has ended")

// ask returns the rows of the answer, each as its cells joined by "|".
func (p *process) ask(key, text string) (rows []string, _ error) {
	if err := json.NewEncoder(p.in).Encode(map[string]string{key: text}); err != nil {
		return nil, errors.Join(errGone, err)
	}
	line, err := p.out.ReadBytes('\n')
	if err != nil {
		return nil, errors.Join(errGone, err)
	}
	var answer struct {
		Result [][]string
		Err    *string
	}
	if err := json.Unmarshal(line, &answer); err != nil {
		return nil, errors.Join(errGone, err)
	}
	if answer.Err != nil {
		return nil, errors.New(*answer.Err)
	}
	for _, cells := range answer.Result {
		rows = append(rows, strings.Join(cells, "|"))
	}
	return rows, nil
}

func (p *process) stop() {
	_ = p.in.Close()
	_ = p.command.Wait() // The tests have judged its answers.
}

// peer is another engine, with the methods of an enginetest.Session.
type peer struct {
	*process
	t        *testing.T
	language string
}

func (p peer) Try(text string) ([]string, error) {
	rows, err := p.ask(p.language, text)
	require.NotErrorIs(p.t, err, errGone)
	return rows, err
}

func (p peer) Do(statements ...string) (rows []string) {
	p.t.Helper()
	for _, text := range statements {
		var err error
		rows, err = p.Try(text)
		require.NoError(p.t, err, text)
	}
	return rows
}

func required(t *testing.T, variable string) string {
	value := os.Getenv(variable)
	if value == "" {
		t.Skipf("%s is not set; run .ci/delta", variable)
	}
	return value
}

// sharedSpark is started only once, since that takes long.
var sharedSpark *process

func TestMain(m *testing.M) {
	m.Run()
	if sharedSpark != nil {
		sharedSpark.stop()
	}
}

// startSpark returns a peer that takes SQL, in UTC.
func startSpark(t *testing.T) peer {
	if words := strings.Fields(required(t, sparkVariable)); sharedSpark == nil {
		p, err := startProcess(exec.Command(words[0], words[1:]...))
		require.NoError(t, err)
		sharedSpark = p
	}
	spark := peer{sharedSpark, t, "sql"}
	spark.Do("SET spark.sql.session.timeZone=UTC")
	return spark
}

func deltalakeCommand(t *testing.T) *exec.Cmd {
	return exec.Command(required(t, pythonVariable), "testdata/deltalake_peer.py")
}

// startDeltalake returns a peer that takes Python. See its script for the names that it knows.
func startDeltalake(t *testing.T) peer {
	p, err := startProcess(deltalakeCommand(t))
	require.NoError(t, err)
	t.Cleanup(p.stop)
	return peer{p, t, "python"}
}
