package folder_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
)

// partitioned returns a session with a table t of the numbers 0 to 9 by k, which is n div 2, or NULL for the last two.
func partitioned(t *testing.T) (s *enginetest.Session, root string) {
	s, root = enginetest.Start(t), filepath.ToSlash(t.TempDir())
	s.Do("CREATE TABLE t USING parquet PARTITIONED BY (k) LOCATION '" + root + "' AS " +
		"SELECT id AS n, nullif(id div 2, 4) AS k FROM range(10)")
	return s, root
}

func TestConditionsOnPartitionsKeepTheirMeaning(t *testing.T) {
	s, _ := partitioned(t)
	for condition, sum := range map[string]string{
		"k = 1": "5", "k <=> 1": "5", "k >= 2": "22", "k > 2": "13", "k < 1": "1", "1 >= k": "6", "k IN (0, 3)": "14",
		"k BETWEEN 1 AND 2 AND n <> 3": "11", "k = 1 OR n = 9": "14", "k IS NULL": "17", "k = 1 AND k = 2": "NULL",
	} {
		s.Want("SELECT sum(n) FROM t WHERE "+condition, sum)
	}
}

func TestAggregatesComeFromFootersAndFolders(t *testing.T) {
	s, root := partitioned(t)
	s.Do("INSERT OVERWRITE DIRECTORY '" + root + "/k=7' USING parquet SELECT 1L AS n WHERE false")
	const query = "SELECT count(*), min(k), max(k) FROM t"
	s.Want(query, "10|0|3")
	assert.Contains(t, strings.Join(s.Do("EXPLAIN "+query), "\n"), "summary of parquet")
	s.Want("SELECT count(*) FILTER (WHERE n > 6), count(k), max(n) FROM t", "3|8|9")
	s.Do("INSERT OVERWRITE t SELECT 1, NULL")
	s.Want(query, "1|NULL|NULL")
}

func TestALimitOpensNoMoreFilesThanItNeeds(t *testing.T) {
	s, root := partitioned(t)
	require.NoError(t, os.WriteFile(filepath.Join(root, "k=3", "part-damaged"), []byte("not Parquet"), 0o600))
	s.Want("SELECT n + 1 FROM t LIMIT 2 OFFSET 3", "4", "5")
	s.Refuse("SELECT n FROM t WHERE n % 2 = 0 LIMIT 5", "part-damaged")
}

func TestAScanOfMoreSplitsThanMemoryAllowsIsRefused(t *testing.T) {
	s, root := enginetest.Start(t, "gosql.memory.limit=256m"), filepath.ToSlash(t.TempDir())
	s.Do("CREATE TABLE t USING csv PARTITIONED BY (k) LOCATION '" + root + "' AS " +
		"SELECT id AS n, int(id < 10) AS k FROM range(40000)")
	s.Want("SELECT sum(n) FROM t", "799980000")

	s.Do("SET spark.sql.files.maxPartitionBytes=1") // Each of over 200,000 bytes is a split.
	s.Refuse("SELECT sum(n) FROM t", "UNABLE_TO_ACQUIRE_MEMORY", "131072 files", "gosql.memory.limit")
	s.Want("SELECT sum(n) FROM t WHERE k = 1", "45")
}
