package edit_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

const upsert = "MERGE INTO t USING (%s) s ON t.k = s.k WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"

func deltaAt(t *testing.T) string {
	return "USING delta LOCATION '" + filepath.ToSlash(t.TempDir()) + "'"
}

func TestRepeatedMergesKeepTheNumberOfFiles(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t " + deltaAt(t) + " PARTITIONED BY (p) AS SELECT id AS k, 0 AS v, id % 3 AS p FROM range(300)")
	const files = "SELECT DISTINCT _metadata.file_name FROM t"
	untouched := s.Do(files + " WHERE p = 2")
	for round := 1; round <= 5; round++ {
		// Two rows are updated, of which one moves to the other partition, and each of the two partitions gets a new row.
		rows := fmt.Sprintf("VALUES (%d, 1, 0), (%d, 1, 0), (%d, 1, 0), (%d, 1, 1) AS v(k, v, p)", 3*round, 3*round+1, 1000+round, 2000+round)
		s.Want(fmt.Sprintf(upsert, rows), "4|2|0|2")
		assert.Len(t, s.Do(files), 3)
	}
	s.Want(files+" WHERE p = 2", untouched...)
	s.Want("SELECT p, count(*), sum(v) FROM t GROUP BY p ORDER BY p", "0|110|15", "1|100|5", "2|100|0")
}

func TestUpdatedRowsStayWithTheirFilesAndOnlyALargeFileIsCut(t *testing.T) {
	s := enginetest.Start(t)
	s.Do("CREATE TABLE t " + deltaAt(t) + " AS SELECT /*+ COALESCE(1) */ id AS k, 0 AS v FROM range(1200000)")
	for range 2 {
		s.Do("UPDATE t SET v = v + 1 WHERE k = 1199999")
		assert.Len(t, s.Do("SELECT DISTINCT _metadata.file_name FROM t"), 2)
	}
	const bounds = "SELECT min(k), max(k) FROM t GROUP BY _metadata.file_name ORDER BY 1"
	before := s.Do(bounds)
	s.Want(fmt.Sprintf(upsert, "SELECT id AS k, 1 AS v FROM range(0, 1200000, 1000)"), "1200|1200|0|0")
	s.Want(bounds, before...)
	s.Want("SELECT count(*), sum(v), sum(k) FROM t", "1200000|1202|719999400000")
}
