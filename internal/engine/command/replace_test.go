package command_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// place is where a kind of table lies.
type place struct {
	settings []string
	using    string // the clauses that put a table there
}

// eachPlace runs a test for a table in memory, in a warehouse, and in a folder.
func eachPlace(t *testing.T, test func(t *testing.T, s *enginetest.Session, at place)) {
	for _, name := range []string{"memory", "warehouse", "folder"} {
		t.Run(name, func(t *testing.T) {
			at, dir := place{using: " USING parquet "}, filepath.ToSlash(t.TempDir())
			switch name {
			case "warehouse":
				at.settings = []string{conf.WarehouseDir.Name + "=" + dir}
			case "folder":
				at.using += "LOCATION '" + dir + "' "
			}
			test(t, enginetest.Start(t, at.settings...), at)
		})
	}
}

func TestReplaceTable(t *testing.T) {
	eachPlace(t, func(t *testing.T, s *enginetest.Session, at place) {
		s.Refuse("REPLACE TABLE t"+at.using+"AS SELECT 1 n", "TABLE_OR_VIEW_NOT_FOUND")
		s.Do("SET spark.sql.sources.partitionOverwriteMode = dynamic")
		s.Do("CREATE OR REPLACE TABLE t" + at.using + "PARTITIONED BY (p) COMMENT 'old' AS SELECT id n, int(id) p FROM range(3)")
		s.Do("REPLACE TABLE t" + at.using + "PARTITIONED BY (p) AS SELECT n * 10 m, p FROM t WHERE n > 0")
		s.Want("SELECT m, p FROM t ORDER BY m", "10|1", "20|2")
		assert.NotContains(t, strings.Join(s.Do("SHOW CREATE TABLE t"), ""), "'old'")

		s.Refuse("REPLACE TABLE t"+at.using+"AS SELECT 1 / (m - 20) q FROM t", "DIVIDE_BY_ZERO")
		s.Want("FROM t ORDER BY m", "10|1", "20|2")
		s.Do("CREATE OR REPLACE TABLE t" + at.using + "AS SELECT sum(m) total FROM t")
		s.Want("FROM t", "30")

		s.Do("REPLACE TABLE t (total BIGINT, more INT)" + at.using)
		if strings.Contains(at.using, "LOCATION") {
			s.Want("FROM t", "30|NULL") // Only a query takes the place of the user's files.
		} else {
			s.Want("FROM t")
		}
		s.Do("CREATE VIEW v AS SELECT 1 n")
		s.Refuse("CREATE OR REPLACE TABLE v"+at.using+"AS SELECT 2 n", "EXPECT_TABLE_NOT_VIEW")
	})
}

func TestATableThatIsReplacedFromItselfLosesNoWrite(t *testing.T) {
	eachPlace(t, func(t *testing.T, s *enginetest.Session, at place) {
		s.Do("CREATE TABLE t" + at.using + "AS SELECT 0 n")
		var all sync.WaitGroup
		var taken [3]int
		for i, text := range []string{
			"CREATE OR REPLACE TABLE t" + at.using + "AS FROM t", "INSERT INTO t VALUES (-1)", "UPDATE t SET n = n + 1 WHERE n >= 0",
		} {
			all.Go(func() {
				for range 20 {
					if _, err := s.Try(text); err == nil {
						taken[i]++
					} else {
						assert.ErrorContains(t, err, "CONCURRENT_WRITE")
					}
				}
			})
		}
		all.Wait()
		assert.Equal(t, 20, taken[0])
		s.Want("SELECT count_if(n < 0), max(n) FROM t", fmt.Sprint(taken[1], "|", taken[2]))
	})
}
