//go:build unix

package shell

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// asShell makes the test binary the shell.
const asShell = "GOSQL_TEST_AS_SHELL"

func init() {
	if os.Getenv(asShell) != "" {
		os.Exit(Main(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
}

func process(t *testing.T, home string, args ...string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute) // ends a wait for output that never comes
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Dir, cmd.Env = home, []string{asShell + "=1", "HOME=" + home, "TERM=xterm", "NO_COLOR=1"}
	return cmd
}

// user sits at a terminal of 60 columns.
type user struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	unread string
}

func sit(t *testing.T, cmd *exec.Cmd) *user {
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 60})
	require.NoError(t, err)
	t.Cleanup(func() { _ = tty.Close() })
	return &user{t: t, cmd: cmd, tty: tty}
}

// see waits for text, and returns all that came up to its end.
func (u *user) see(text string) string {
	u.t.Helper()
	for buffer := make([]byte, 4096); !strings.Contains(u.unread, text); {
		n, err := u.tty.Read(buffer)
		require.NoError(u.t, err, "waiting for %q after %q", text, u.unread)
		u.unread += strings.ReplaceAll(string(buffer[:n]), "\r", "")
	}
	before, after, _ := strings.Cut(u.unread, text)
	u.unread = after
	return before + text
}

func (u *user) press(keys string) {
	_, err := u.tty.WriteString(keys)
	require.NoError(u.t, err)
}

// ask types at the next prompt, and returns the screen up to the end of the result's row count.
func (u *user) ask(keys string) string {
	u.t.Helper()
	u.see("gosql>")
	u.press(keys)
	return u.see(" s)")
}

func (u *user) leave() {
	u.see("gosql>")
	u.press("\x04")
	u.see("\x1b[?2004l")
	assert.NoError(u.t, u.cmd.Wait())
}

func TestStatementsAreKeptWholeAcrossRestarts(t *testing.T) {
	home := t.TempDir()
	u := sit(t, process(t, home))
	u.see("gosql>")
	u.press("SELECT 'a;b' AS s, -- one; two\r")
	u.see("...>")
	u.press("6 * 7 AS n;\r")
	assert.Contains(t, u.see(" s)"), "│ a;b    │  42 │")
	u.ask("SELECT 'hunter2' AS x WHERE 'password' = 'hunter2';\r")
	u.ask("SELECT 1 AS later;\r")
	u.leave()

	u = sit(t, process(t, home))
	assert.Contains(t, u.ask("\x1b[A\x1b[A\r"), "│ a;b    │  42 │")
	assert.Contains(t, u.ask("\x12later\r"), "│ later │")
	u.leave()
	history, err := os.ReadFile(filepath.Join(home, ".gosql_history"))
	require.NoError(t, err)
	assert.NotContains(t, string(history), "hunter2")
}

func TestCompletionAndPasting(t *testing.T) {
	path := saved(t, "harvest.csv", "orchard,kilos\nnorth,12\n")
	u := sit(t, process(t, filepath.Dir(path), path))
	assert.Contains(t, u.ask("SELE\t orch\t, char_len\t(orchard) AS n FROM har\t;\r"), "│ north   │   5 │")
	u.ask("CREATE TABLE crop USING delta AS SELECT 1 AS n; TABLE crop;\r")
	assert.Contains(t, u.ask("OPTIM\t cro\t;\r"), "OPTIMIZE crop;")
	assert.Contains(t, u.ask("SELECT * FROM text.`harv\t`;\r"), "│ north,12      │")
	assert.Contains(t, u.ask("\x1b[200~SELECT\r\tint(kilos) AS kil\t, 'a\tb' AS s\rFROM harvest;\r\x1b[201~"), `│  12 │ a\tb   │`)
	u.leave()
}

func TestCtrlCCancelsTheQueryAlone(t *testing.T) {
	u := sit(t, process(t, t.TempDir()))
	u.see("gosql>")
	u.press("SELECT max(hash(id)) FROM range(1000000000000000);\r")
	u.see(" tasks ")
	u.press("\x03")
	u.see("cancelled")
	u.see("gosql>")
	u.press("SELECT 'dropped\r")
	u.see("...>")
	u.press("\x03")
	u.see("^C\n")
	assert.Contains(t, u.ask("SELECT 40 + 2 AS n;\r"), "│  42 │")
	u.leave()
}

func TestTablesFitTheTerminal(t *testing.T) {
	show := func(sql string) string { return sit(t, process(t, t.TempDir(), "-e", sql)).see(" s)") }
	assert.Contains(t, show(`SELECT * FROM VALUES ('世界你好', 1), ('😀', 1000), ('\u001b', NULL) AS t(s, n)`), `┌──────────┬──────┐
│ s        │    n │
│ string   │  int │
├──────────┼──────┤
│ 世界你好 │    1 │
│ 😀       │ 1000 │
│ \x1b     │ NULL │
└──────────┴──────┘
3 rows (`)
	long := show("SELECT id FROM range(5000)")
	assert.Contains(t, long, "│     19 │\n│      ⋮ │\n│   4980 │")
	assert.Contains(t, long, "│   4999 │\n└────────┘\n5,000 rows, 40 rows shown")
	wide := show("SELECT 1234567890123456789 AS n" + strings.Repeat(", repeat('x', 99) AS s", 9))
	assert.Contains(t, wide, "\n│ 1234567890123456789 │ xxxxxxxxxxxxx… │ … │ xxxxxxxxxxxx… │\n")
	assert.Contains(t, wide, "7 columns hidden")
}

func TestColour(t *testing.T) {
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, wanted := range []bool{true, false} {
		cmd := process(t, t.TempDir())
		if wanted {
			cmd.Env = append(cmd.Env, "NO_COLOR=")
		}
		u := sit(t, cmd)
		screen := u.ask("SELECT 'x';\r")
		assert.Equal(t, wanted, strings.Contains(screen, "\x1b[35mSELECT\x1b[0m \x1b[32m'x'\x1b[0m"))
		assert.Equal(t, wanted, colour.MatchString(screen))
		u.leave()
	}
}

func TestExitStatusOnATerminal(t *testing.T) {
	for argument, status := range map[string]int{"-eSELECT 1": succeeded, "-eSELECT 1/0": failed, "--nope": wrongCall} {
		u := sit(t, process(t, t.TempDir(), argument))
		u.see("\n")
		_ = u.cmd.Wait()
		assert.Equal(t, status, u.cmd.ProcessState.ExitCode(), argument)
	}
}

func TestAClosedPipeEndsItQuietly(t *testing.T) {
	cmd := process(t, t.TempDir(), "--format=csv", "-e", "SELECT id FROM range(1000000000000000)")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	header, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, "id\n", header)
	require.NoError(t, out.Close())
	assert.NoError(t, cmd.Wait())
	assert.Empty(t, stderr.String())
}
