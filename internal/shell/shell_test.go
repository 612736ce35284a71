package shell

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func call(t *testing.T, stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = Main(t.Context(), args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

func saved(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestOutput(t *testing.T) {
	for name, c := range map[string]struct {
		stdin string
		args  []string
		want  string
	}{
		"table": {"", []string{"-e", `SELECT '世界' AS s, NULL AS n, 'a\n\u001b[0m\u202e' AS c`}, "" +
			"+----+----+----------------+\n|s   |n   |c               |\n+----+----+----------------+\n" +
			`|世界|NULL|a\n\x1b[0m\u202e|` + "\n+----+----+----------------+\n"},
		"no rows": {"", []string{"-e", "SELECT 1 AS a WHERE false"}, "+---+\n|a  |\n+---+\n+---+\n"},
		"csv": {"", []string{"--format=csv", "-e", `SELECT NULL AS n, '' AS e, 'a,"b"\nc' AS ` + "`x,y`"},
			"n,e,\"x,y\"\n,\"\",\"a,\"\"b\"\"\nc\"\n"},
		"standard input": {"\uFEFFSET a=1;\r\nSELECT ';' -- ;\r\n AS a; /* ; */ SELECT\r\n2 AS b\r\n", []string{"--format=csv"}, "a\n;\nb\n2\n"},
		"flags in order": {"", []string{
			"--format=csv", "--define", "n=7", "--conf", "spark.sql.ansi.enabled=false", "--master", "local[2]",
			"-e", "CREATE TEMP VIEW v AS SELECT ${n} AS n", "-f", saved(t, "q.sql", "SELECT n, n / 0 AS q FROM v"),
		}, "n,q\n7,\n"},
		"file":     {"", []string{"--format=csv", saved(t, "My notes.TXT", "x\ny\n"), "-e", "SELECT count(*) AS n FROM my_notes"}, "n\n2\n"},
		"folder":   {"", []string{"--format=csv", filepath.Dir(saved(t, "a.log", "x\n")), "-e", "SHOW VIEWS LIKE 'none'"}, "namespace,viewName,isTemporary\n"},
		"document": {"CREATE TABLE t (a INT); SHOW CREATE TABLE t", nil, "CREATE TABLE spark_catalog.default.t (\n  a INT)\nUSING parquet\n"},
		"pipe": {`{"sql": "SELECT array(1.5D) AS b, '<' AS c"}` + "\n\n" + `{"sql": "USE default"}`, []string{"--pipe"},
			`{"schema":"struct<b:array<double>,c:string>","result":[["[1.5]","<"]]}` + "\n" + `{"schema":"struct<>","result":[]}` + "\n"},
		"help": {"", []string{"--help"}, usage},
	} {
		status, stdout, stderr := call(t, c.stdin, c.args...)
		assert.Equal(t, succeeded, status, name)
		assert.Equal(t, c.want, stdout, name)
		assert.Empty(t, stderr, name)
	}
}

func TestFailures(t *testing.T) {
	script := saved(t, "job.sql", "-- a job\nUSE default; USE\ndefault;\n\nSELECT\n  nope;\nSELECT 1;")
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"-e", "SELECT 1 / 0; SELECT 1"}, failed, "[DIVIDE_BY_ZERO]"},
		{[]string{"-e", `SELECT raise_error('\u001b[2J')`}, failed, `\x1b[2J`},
		{[]string{"-f", script}, failed, script + ":6: [UNRESOLVED_COLUMN"},
		{[]string{"-f", "missing.sql"}, failed, "missing.sql"},
		{[]string{"missing.parquet"}, failed, "[PATH_NOT_FOUND]"},
		{[]string{"sales.xlsx"}, failed, "PATH_NOT_FOUND"},
		{[]string{"--colour"}, wrongCall, "--colour"},
		{[]string{"--format", "xml"}, wrongCall, "is no format"},
		{[]string{"--master", "local[0]"}, wrongCall, "is no master"},
		{[]string{"--conf", "gosql.nope=1"}, wrongCall, "gosql.nope"},
		{[]string{"--pipe", "-e", "SELECT 1"}, wrongCall, "--pipe"},
	} {
		status, stdout, stderr := call(t, "", c.args...)
		assert.Equal(t, c.status, status, c.args)
		assert.Empty(t, stdout, c.args)
		assert.Contains(t, stderr, c.says)
	}
}

func TestPipeOutlivesBadRequests(t *testing.T) {
	status, stdout, _ := call(t, "nonsense\n{}\n"+`{"sql": "SELECT 1/0"}`+"\n"+`{"sql": "SELECT 1"}`, "--pipe")
	assert.Equal(t, succeeded, status)
	assert.Regexp(t, `^(\{"err":"\[INVALID_REQUEST\].*\n){2}\{"err":"\[DIVIDE_BY_ZERO\].*\n\{"schema".*\n$`, stdout)
}

// The query would never end, so rows can only have arrived by streaming.
func TestRowsStreamUntilCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r, w := io.Pipe()
	var stderr strings.Builder
	status := make(chan int, 1)
	go func() {
		status <- Main(ctx, []string{"-e", "SELECT id FROM range(1000000000000000)"}, nil, w, &stderr)
		_ = w.Close()
	}()
	first, err := bufio.NewReader(r).ReadString('\n')
	require.NoError(t, err)
	assert.True(t, strings.HasPrefix(first, "+---"), first)
	cancel()
	_, err = io.Copy(io.Discard, r)
	require.NoError(t, err)
	assert.Equal(t, failed, <-status)
	assert.Contains(t, stderr.String(), "cancelled")
}

func TestADeltaTableIsAFileArgument(t *testing.T) {
	path := filepath.ToSlash(t.TempDir()) + "/orders"
	name := "delta.`" + path + "`"
	status, _, stderr := call(t, "", "-e", "CREATE TABLE "+name+" USING delta AS SELECT 1 id; INSERT OVERWRITE "+name+" VALUES (2)")
	require.Zero(t, status, stderr)
	_, stdout, stderr := call(t, "", path, "--format", "csv", "-e", "FROM orders; FROM orders VERSION AS OF 0")
	assert.Equal(t, []string{"id", "2", "id", "1"}, strings.Fields(stdout), stderr)
}
