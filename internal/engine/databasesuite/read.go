package databasesuite

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/storage/network/networktest"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

func oddNames(f *fixture) {
	for _, name := range []string{"two words", "a+b", "100%", "it's", `say "so"`, "back`tick", `back\slash`, "订单", "a.b; --"} {
		column := "`" + strings.ReplaceAll(name, "`", "``") + "`"
		query := "SELECT id AS " + column + ", 'x' AS Other FROM range(5)"
		options := []string{"dbtable", f.Quote(name), "primaryKey", name, "upsert", "true"}
		for _, mode := range []table.SaveMode{table.ErrorIfExists, table.Overwrite, table.Append} {
			require.NoError(f.t, f.save(query, mode, options...), name)
		}
		require.Equal(f.t, "5:10", f.ask("SELECT count(*), sum("+f.Quote(name)+") FROM "+f.Quote(name)))
		f.view("v", slices.Concat(inRanges, []string{"dbtable", f.Quote(name), "partitionColumn", name, "upperBound", "5"})...)
		f.Want("SELECT * FROM v WHERE "+column+" > 2 ORDER BY 1", "3|x", "4|x")
		f.Want("SELECT max("+column+") FROM v", "4")
	}
}

func emptyTables(f *fixture) {
	f.ask("CREATE TABLE t (id INT, s TEXT)")
	for _, options := range [][]string{nil, inRanges, {"dbtable", "", "query", "SELECT * FROM t"}} {
		f.view("v", options...)
		require.Equal(f.t, "struct<id:int,s:string>", f.Schema("TABLE v"))
		f.Want("TABLE v")
		f.Want("SELECT count(*), min(id), max(s) FROM v", "0|NULL|NULL")
	}
}

func rangesHoldEveryRowOnce(f *fixture) {
	f.restart("spark.sql.session.timeZone=Europe/Berlin")
	columns := "id INT, score DOUBLE PRECISION, amount DECIMAL(9,2), day DATE, stamp %s NULL, wall %s"
	f.fill(fmt.Sprintf(columns, f.InstantType, f.WallClockType), 3000, func(i int) string {
		start := time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC)
		day, hour := start.AddDate(0, 0, i).Format(time.DateOnly), start.Add(time.Duration(i)*time.Hour).Format(time.DateTime)
		return fmt.Sprintf("%d, %v, %[2]v, '%s', '%s', '%[4]s'", i, float64(i)/4, day, hour)
	})
	f.ask("INSERT INTO t (id) VALUES (NULL)")
	for _, c := range [][3]string{
		{"id", "100", "2000"}, {"id", "5", "5"}, {"id", "-9223372036854775808", "9223372036854775807"},
		{"score", "0", "700"}, {"amount", "-9", "700"}, {"day", "2024-06-01", "2030-01-01"},
		{"stamp", "2024-03-02", "2024-06-01 12:00:00"}, {"WALL", "2024-03-02", "2024-06-01"},
	} {
		for _, source := range []string{"t", "(SELECT * FROM t) e"} {
			f.view("v", "dbtable", source, "partitionColumn", c[0], "lowerBound", c[1], "upperBound", c[2], "numPartitions", "100")
			f.Want("SELECT count(*), count(DISTINCT id) FROM v", "3001|3000")
		}
	}
	f.view("v", "partitionColumn", "id", "lowerBound", "1", "upperBound", "3001", "numPartitions", "3")
	f.Want("SELECT min(id), max(id) FROM v GROUP BY spark_partition_id() ORDER BY 1", "1|1000", "1001|2000", "2001|3000")
}

// TwoReads give 1000 if all reads of the views a and b see one state of a table of 1000 ids, with one value of v.
var TwoReads = []string{
	"SELECT count(*) FROM a WHERE v = (SELECT max(v) FROM a)",
	"SELECT count(*) FROM a WHERE v = (SELECT avg(v) FROM b)",
	"SELECT count(*) FROM a x JOIN a y USING (id, v)",
	"SELECT count(*) FROM a JOIN b USING (id, v)",
	"SELECT count(*) FROM (TABLE a UNION TABLE b)",
	"SELECT count(*) * count(DISTINCT v) FROM a",
	"WITH RECURSIVE r(n, v) AS (SELECT 1, min(v) FROM a UNION ALL" +
		" SELECT n + 1, v FROM r JOIN b USING (v) WHERE id = 1 AND n < 4) SELECT 250 * count(*) FROM r",
}

func oneStateWhileOthersCommit(f *fixture) {
	f.fillUniform()
	f.ask("CREATE VIEW w AS SELECT * FROM t")
	f.proxy.SetRule(func(c networktest.Chunk) networktest.Action {
		if c.ToServer && bytes.Contains(c.Data, []byte(f.Quote("v"))) {
			_, err := f.Ask("UPDATE t SET v = v + 1")
			assert.NoError(f.t, err)
		}
		return networktest.Pass
	})
	f.view("a", inRanges...)
	for _, b := range [][]string{nil, {"dbtable", "w"}, {"dbtable", "", "query", "SELECT * FROM t"}} {
		f.view("b", b...)
		for _, query := range TwoReads {
			before := f.ask("SELECT max(v) FROM t")
			f.Want(query, "1000")
			require.NotEqual(f.t, before, f.ask("SELECT max(v) FROM t"))
		}
	}
}

func readersAndOverwritesRunTogether(f *fixture) {
	f.fillUniform()
	f.view("a", inRanges...)
	f.view("b")
	var running sync.WaitGroup
	defer running.Wait()
	var writers atomic.Int32
	for range 2 { // Neither may lose the other's change.
		writer := enginetest.Start(f.t)
		writer.Do(f.createView("t"))
		writers.Add(1)
		running.Go(func() {
			defer writers.Add(-1)
			for range 10 {
				_, err := writer.Try("INSERT OVERWRITE t SELECT id, v + 1 FROM t")
				assert.NoError(f.t, err)
			}
		})
	}
	for i := 0; writers.Load() > 0; i++ {
		f.Want(TwoReads[i%len(TwoReads)], "1000")
	}
	f.Want("SELECT DISTINCT v FROM a", "20")
}

func overwriteWhileTheRowsAreTaken(f *fixture) {
	f.fillUniform()
	f.view("a")
	for _, query := range []string{"TABLE a", "SELECT sum(v) FROM a"} {
		frame, err := f.SQL(f.t.Context(), query, engine.Args{})
		require.NoError(f.t, err)
		require.NoError(f.t, frame.Run(f.t.Context(), func(*vector.Batch) error {
			_, err := f.Try("INSERT OVERWRITE a SELECT id, v + 1 FROM a")
			return err
		}))
	}
	f.Want("SELECT DISTINCT v FROM a", "2")
}

func cachesFollowWrites(f *fixture) {
	f.fillUniform()
	f.view("a")
	f.view("q", "dbtable", "", "query", "SELECT id FROM t")
	f.Do("CACHE TABLE a", "CACHE TABLE q")
	f.ask("DELETE FROM t WHERE id > 10")
	const counts = "SELECT (SELECT count(*) FROM a), (SELECT count(*) FROM q)"
	f.Want(counts, "1000|1000")
	f.Do("INSERT INTO a VALUES (11, 0)")
	f.Want(counts, "11|11")
	f.Do("INSERT OVERWRITE a SELECT * FROM a WHERE id < 3")
	f.Want(counts, "2|2")
}
