package shell

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFormats(t *testing.T) {
	for format, want := range map[string]string{
		"tsv":      "a_b\tn\tz\n\"<|\t*\"\t1.50\t\n",
		"json":     `{"a_b":"<|\t*","n":1.50,"z":null}` + "\n",
		"markdown": "| a_b | n | z |\n| --- | ---: | --- |\n" + `| \<\|\\t\* | 1.50 | NULL |` + "\n",
		"vertical": "-- row 1 --\n" + `a_b | <|\t*` + "\nn   | 1.50\nz   | NULL\n",
	} {
		_, stdout, stderr := call(t, "", "--format", format, "-e", `SELECT '<|\t*' AS a_b, 1.50 AS n, NULL AS z`)
		assert.Equal(t, want, stdout, stderr)
	}
}

func TestDotCommands(t *testing.T) {
	out, script := saved(t, "my out.csv", ""), saved(t, "s.sql", "CREATE TEMP VIEW v AS SELECT 1 AS a")
	status, stdout, stderr := call(t, ".format csv\n.read "+script+"\n.output '"+out+"'\nSELECT v\n.a FROM v;\n.output\n.schema\n.tables\n.quit\nSELECT 2")
	require.Equal(t, succeeded, status, stderr)
	assert.Equal(t, "v (a int)\nnamespace,tableName,isTemporary\n\"\",v,true\n", stdout)
	written, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Equal(t, "a\n1\n", string(written))

	loop := saved(t, "loop.sql", "")
	require.NoError(t, os.WriteFile(loop, []byte(".read "+loop), 0o600))
	for script, says := range map[string]string{
		".tabels": "did you mean .tables?", ".chart": "run a query first", "SELECT 'a';\n.chart": "no column of numbers", ".ui nope": "is no address",
		".read " + loop: "read itself", ".read " + saved(t, "t.sql", "-- a\n.help\n\n.nope"): "t.sql:4: .nope",
	} {
		status, _, stderr := call(t, script)
		assert.Equal(t, failed, status, script)
		assert.Contains(t, stderr, says)
	}
}

func TestCharts(t *testing.T) {
	_, stdout, _ := call(t, "SELECT * FROM VALUES ('a', 10), ('世', 5), ('c', NULL) AS t(k, v);\n.chart")
	assert.Contains(t, stdout, "v\na     10 │"+strings.Repeat("█", 69)+"\n世     5 │"+strings.Repeat("█", 34)+"▌\nc   NULL │\n")
	_, stdout, _ = call(t, "SELECT id, id * 2 AS v FROM range(100);\n.chart")
	assert.Regexp(t, `\n198 │\x{2800}{60,}[\x{2801}-\x{28ff}]+\n(    │.*\n){10}  0 │[\x{2801}-\x{28ff}]+\n    └─+\n     0 +99\n$`, stdout)
}
