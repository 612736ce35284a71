package engine

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAWindowPartitionMayBeLargerThanMemory(t *testing.T) {
	e, _ := limited(t, "8m")
	// Partition 0 has the ids 0 to 9, partition 1 the next 300,000, and partition 2 the last 10. Ids tie in pairs.
	const ranked = `(SELECT id, p, sum(id) OVER (PARTITION BY p) AS total, ntile(3) OVER w AS third, cume_dist() OVER w AS share,
		percent_rank() OVER w AS place, lag(id DIV 2) OVER w AS before
		FROM (SELECT id, (id + 299990) DIV 300000 AS p FROM range(300020)) WINDOW w AS (PARTITION BY p ORDER BY id DIV 2))`
	assert.Equal(t, "300000", ask(t, e, "SELECT count_if(total = 45002850000 AND third = (id - 10) DIV 100000 + 1 AND "+
		"share = (id DIV 2 * 2 - 8) / 300000 AND place = (id DIV 2 * 2 - 10) / 299999 AND (before IS NULL OR id DIV 2 - before < 2)) FROM "+ranked+" WHERE p = 1"))
	assert.Equal(t, "45 3000145 45002850000", ask(t, e, "SELECT DISTINCT total FROM "+ranked+" ORDER BY total"))
	assert.Equal(t, "500000", ask(t, e, "SELECT count_if(n = 500000 AND id >= 0) FROM (SELECT id, count(*) OVER () AS n FROM range(500000))"))
}

func TestAnAggregationSpillsInAPoolThatOthersHaveFilled(t *testing.T) {
	e, _ := limited(t, "128m")
	others := e.session.Runtime.Memory.Open(1)
	defer others.Close()
	require.NoError(t, others.Reserve("others").Need(50<<20))
	ask(t, e, "SET spark.sql.shuffle.partitions = 1")
	assert.Equal(t, "1000000", ask(t, e, "SELECT count(*) FROM (SELECT id FROM range(1000000) GROUP BY id, id * 7919 % 1000003)"))
}

func TestALineThatCannotFitIsRefused(t *testing.T) {
	e, _ := limited(t, "64m")
	path := filepath.Join(t.TempDir(), "line.txt")
	require.NoError(t, os.WriteFile(path, []byte(strings.Repeat("x", 70<<20)), 0o600))
	err := refusal(t, e, "SELECT length(value) FROM text.`"+path+"`")
	assert.ErrorContains(t, err, "longer than the limit of 16 MiB")
	assert.ErrorContains(t, err, "gosql.memory.limit")
}

func TestAGroupThatCannotFitIsRefusedBeforeItIsGathered(t *testing.T) {
	e, _ := limited(t, "32m")
	err := refusal(t, e, "SELECT size(collect_list(id)) FROM range(12000000)")
	require.ErrorContains(t, err, "an aggregation")
	needed, _ := strconv.Atoi(regexp.MustCompile(`needs (\d+) bytes`).FindStringSubmatch(err.Error())[1])
	assert.Less(t, needed, 96<<20, "all 96 MB of values were taken in at once")
}
