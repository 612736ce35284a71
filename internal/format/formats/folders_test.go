package formats_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

func TestTheLargestCSVFileGivesTheHeader(t *testing.T) {
	t.Chdir(tabletest.Folder(t, options{"t/a.csv": "a,v\n1,2\n", "t/b.csv": "b,v,w\n3,4,5\n", "t/c.csv": strings.Repeat("\n", 99)}))
	s := enginetest.Start(t)
	s.Do("CREATE TEMP VIEW v USING csv OPTIONS (path 't', header true)")
	s.Want("SELECT b, w FROM v ORDER BY b", "1|NULL", "3|5")
}

func TestParquetFilesWithoutRowsArePassedOver(t *testing.T) {
	t.Chdir(tabletest.Folder(t, options{"t/a.parquet": "", "t/z.parquet": ""}))
	s := enginetest.Start(t)
	for name, query := range (options{"b": "SELECT 1 id, 1 s WHERE false", "c": "SELECT 2L id, 'y' s", "d": "SELECT 'x' id WHERE false"}) {
		s.Do("INSERT OVERWRITE DIRECTORY '" + name + "' USING parquet " + query)
		written, err := filepath.Glob(name + "/*.parquet")
		require.NoError(t, err)
		require.NoError(t, os.Rename(written[0], "t/"+name+".parquet"))
	}
	s.Want("SELECT * FROM parquet.`t`", "2|y")
	s.Want("SELECT count(*) FROM parquet.`t`", "1")
}

func TestTheFirstBadRecordIsTheOneReported(t *testing.T) {
	const good = 3000 // The first fault lies at the end of a range, and the other ranges start with one.
	t.Chdir(tabletest.Folder(t, options{
		"t.json": strings.Repeat("{\"a\":1}\n", good) + strings.Repeat("{\"a\":x}\n", 4*good),
		"t.csv":  strings.Repeat("1234567\n", good) + strings.Repeat("not one\n", 4*good),
	}))
	s := enginetest.Start(t, "spark.sql.files.maxPartitionBytes=24k")
	for range 5 {
		s.Refuse("SELECT * FROM 't.json'", fmt.Sprintf("line %d:", good+1), "option mode")
		for _, format := range []string{"json", "csv"} {
			view := "CREATE OR REPLACE TEMP VIEW v (a INT) USING " + format + " OPTIONS (path 't." + format + "', mode '%s')"
			s.Do(fmt.Sprintf(view, "FAILFAST"))
			require.NotContains(t, s.Refuse("SELECT sum(a) FROM v", fmt.Sprintf("line %d:", good+1)), "multiLine")
			s.Do(fmt.Sprintf(view, "PERMISSIVE"), "SELECT sum(a) FROM v")
		}
	}
	require.Equal(t, 10, strings.Count(s.Log.String(), fmt.Sprintf("line=%d ", good+1)), s.Log.String())
}

func TestAnArrayOfManyRowsIsReadInBatches(t *testing.T) {
	many := strings.Repeat(`{"a":1},`, 10)
	t.Chdir(tabletest.Folder(t, options{"t.json": "[" + many + `{"a":2}]` + "\n[" + many + `{"a":"x"}]` + "\n[" + many + "\n{\"a\":100}"}))
	s := enginetest.Start(t, "gosql.exec.batchSize=3")
	for mode, want := range (options{"PERMISSIVE": "24|122|12", "DROPMALFORMED": "12|112|0"}) {
		s.Do("CREATE OR REPLACE TEMP VIEW v (a INT, _corrupt_record STRING) USING json OPTIONS (path 't.json', mode '" + mode + "')")
		s.Want("SELECT count(*), sum(a), count(_corrupt_record) FROM v", want)
	}
}
