package shell

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func contentOf(t *testing.T, path string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func TestOutputFollowsTheFilesEnding(t *testing.T) {
	t.Chdir(t.TempDir())
	const query = "\nSELECT 1 AS a, 'x' AS b;\n"
	const table = "+---+---+\n|a  |b  |\n+---+---+\n|1  |x  |\n+---+---+\n"
	status, stdout, stderr := call(t, ".output o.csv"+query+".output o.TSV"+query+".output o.jsonl"+query+".output o.txt"+query+
		".output"+query+".output told.csv\n.format tsv"+query)
	require.Equal(t, succeeded, status, stderr)
	assert.Equal(t, table, stdout, "standard output keeps its own format")
	for name, want := range map[string]string{
		"o.csv": "a,b\n1,x\n", "o.TSV": "a\tb\n1\tx\n", "o.jsonl": `{"a":1,"b":"x"}` + "\n", "o.txt": table, "told.csv": "a\tb\n1\tx\n",
	} {
		assert.Equal(t, want, contentOf(t, name), name)
	}

	workbook := saved(t, "o.xlsx", "kept")
	status, _, stderr = call(t, ".output "+workbook+query)
	assert.Equal(t, failed, status)
	assert.Contains(t, stderr, "writes no .xlsx files")
	assert.Equal(t, "kept", contentOf(t, workbook))
}

func TestOutputWritesOneParquetFile(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, c := range []struct{ statements, says string }{
		{"SET a=1; SELECT id, array('=' || id) AS l FROM range(5000)", ""},
		{"SELECT id * 2 AS id, l FROM parquet.`o.parquet`", ""},
		{"SELECT 1 / (4000 - id) AS id FROM range(5000)", "DIVIDE_BY_ZERO"},
		{"SELECT 1 AS id, 2 AS ID", "two columns named ID"},
		{"TABLE parquet.`o.parquet`; SELECT 1", "has its one result"},
	} {
		status, stdout, stderr := call(t, ".output o.parquet\n"+c.statements)
		assert.Equal(t, c.says == "", status == succeeded, stderr)
		assert.Contains(t, stderr, c.says)
		assert.Empty(t, stdout)
	}
	_, stdout, stderr := call(t, "SELECT sum(id) AS n, max(l[0]) AS l FROM parquet.`o.parquet`", "--format=csv", "--keep-formulas")
	assert.Equal(t, "n,l\n24995000,=999\n", stdout, stderr)
	left, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"o.parquet"}, left)
}

func TestFormulasAreEscaped(t *testing.T) {
	const query = "SELECT * FROM VALUES ('=1+1', -1), ('+A1', -2), ('-2+3', NULL), ('@SUM(1,2)', 0), (' =1', 0), ('＝1', 0), " +
		"('-1.5', 0), ('-', 0), ('a=b', 0) AS t(`=h`, n)"
	_, stdout, _ := call(t, query, "--format=csv")
	assert.Equal(t, "'=h,n\n'=1+1,-1\n'+A1,-2\n'-2+3,\n\"'@SUM(1,2)\",0\n' =1,0\n'＝1,0\n-1.5,0\n-,0\na=b,0\n", stdout)
	_, stdout, _ = call(t, `SELECT '\t=1' AS a, binary('=1') AS b, double('-inf') AS c, -0.5 AS d`, "--format=tsv")
	assert.Equal(t, "a\tb\tc\td\n\"'\t=1\"\t'=1\t-Infinity\t-0.5\n", stdout)
	_, stdout, _ = call(t, "SELECT '=1+1' AS `=h`", "--format=csv", "--keep-formulas")
	assert.Equal(t, "=h\n=1+1\n", stdout)

	folder := filepath.Join(t.TempDir(), "out")
	_, stdout, stderr := call(t, "INSERT OVERWRITE DIRECTORY '"+filepath.ToSlash(folder)+"' USING csv SELECT '=1+1'; "+
		"FROM text.`"+folder+"`", "--format=json")
	assert.JSONEq(t, `{"value":"=1+1"}`, stdout, "Spark's writer escapes nothing: %s", stderr)
}

func TestOutputKeepsAnOldFileUntilAResultIsWhole(t *testing.T) {
	path := saved(t, "o.csv", "a\n1\n2\n")
	for _, c := range []struct{ statements, want string }{
		{"SELECT nope", "a\n1\n2\n"},
		{"SELECT 1 / (4000 - id) FROM range(5000)", "a\n1\n2\n"},
		{"SELECT sum(a) AS a FROM '" + filepath.ToSlash(path) + "'; SELECT 4 AS b", "a\n3\nb\n4\n"},
		{"SET a=1", ""},
	} {
		_, _, stderr := call(t, ".output "+path+"\n"+c.statements)
		assert.Equal(t, c.want, contentOf(t, path), stderr)
		left, err := os.ReadDir(filepath.Dir(path))
		require.NoError(t, err)
		assert.Len(t, left, 1)
	}
}
