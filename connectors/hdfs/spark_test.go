package hdfs_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// startSpark returns a function that has real Spark run statements, and gives the last one's rows as enginetest does.
func startSpark(t *testing.T) func(statements ...string) []string {
	command := strings.Fields(os.Getenv("GOSQL_TEST_HDFS_SPARK"))
	if len(command) == 0 {
		t.Skip("set GOSQL_TEST_HDFS_SPARK, as .ci/hadoop does")
	}
	spark := exec.Command(command[0], command[1:]...)
	in, err := spark.StdinPipe()
	require.NoError(t, err)
	out, err := spark.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, spark.Start())
	t.Cleanup(func() { _, _ = in.Close(), spark.Wait() })
	answers := json.NewDecoder(out)
	return func(statements ...string) (rows []string) {
		var answer struct {
			Result [][]string
			Err    string
		}
		for _, sql := range statements {
			require.NoError(t, json.NewEncoder(in).Encode(map[string]string{"sql": sql}))
			require.NoError(t, answers.Decode(&answer))
			require.Empty(t, answer.Err, sql)
		}
		for _, row := range answer.Result {
			rows = append(rows, strings.Join(row, "|"))
		}
		return rows
	}
}

func TestSparkAndWeReadEachOthersTables(t *testing.T) {
	url := freshURL(nameNode(t))
	spark, gosql := startSpark(t), enginetest.Start(t).Do
	// The CSV files take more than one block.
	const rows = `SELECT /*+ COALESCE(1) */ id, md5(string(id)) AS digest,
		element_at(array('a b', 'a+b', '100%', '订单', '12:30/x=y'), int(id % 5) + 1) AS k FROM range(60000)`
	const totals = "SELECT k, count(*), sum(id), count_if(digest = md5(string(id))) FROM %s GROUP BY k ORDER BY 3"
	want := []string{
		"a b|12000|359970000|12000", "a+b|12000|359982000|12000", "100%|12000|359994000|12000",
		"订单|12000|360006000|12000", "12:30/x=y|12000|360018000|12000",
	}
	clauses := map[string]string{"parquet": "PARTITIONED BY (k)", "delta": "PARTITIONED BY (k)", "csv": ""}
	for i, turn := range []struct{ writer, reader func(...string) []string }{{gosql, spark}, {spark, gosql}} {
		for format, clause := range clauses {
			table := fmt.Sprint(format, i)
			location := url + "/" + table + " +%数"
			turn.writer(fmt.Sprintf("CREATE TABLE %s USING %s %s LOCATION '%s' AS ", table, format, clause, location) + rows)
			source := format + ".`" + location + "`"
			if format == "csv" {
				source = "(SELECT bigint(_c0) AS id, _c1 AS digest, _c2 AS k FROM " + source + ")"
			}
			assert.Equal(t, want, turn.reader(fmt.Sprintf(totals, source)), table)
			if format == "delta" {
				turn.reader("DELETE FROM " + source + " WHERE k = '100%'")
				assert.Equal(t, []string{"48000"}, turn.writer("SELECT count(*) FROM "+source), table)
			}
		}
	}
}
