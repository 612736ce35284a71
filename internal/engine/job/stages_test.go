package job_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/physical"
)

const (
	noBroadcast = "spark.sql.autoBroadcastJoinThreshold=-1"
	notAdaptive = "spark.sql.adaptive.enabled=false"
	words       = "SELECT explode(split(upper(value), ' ')) AS word FROM text.`../../../testdata/wordcount.txt` WHERE value <> ''"
)

func TestNarrowOperatorsShareOneStage(t *testing.T) {
	o := run(t, plan(t, "SELECT lower(word) FROM ("+words+") WHERE word <> 'SQL'"), 2)
	require.Len(t, o.Stages, 1)
	assert.NotEmpty(t, ops[*physical.Filter](o.Stages[0]))
	assert.NotEmpty(t, ops[*physical.Project](o.Stages[0]))
	assert.NotEmpty(t, ops[*physical.Generate](o.Stages[0]))
	assert.Len(t, o.rows, 26)
	assert.Equal(t, []string{"hadoop", "spark", "hadoop"}, o.rows[:3], "rows keep their order")
}

func TestGroupByMakesTwoStagesAndCombinesOnTheMapSide(t *testing.T) {
	o := run(t, plan(t, "SELECT word, count(*) FROM ("+words+") GROUP BY word"), 2)
	assert.Equal(t, []string{"HADOOP 3", "HDFS 2", "HIVE 6", "MAPREDUCE 4", "SPARK 11", "SQL 2"}, o.sorted())
	require.Len(t, o.Stages, 2)
	mapSide := o.Stages[0]
	assert.EqualValues(t, 28, mapSide.Describe().Plan.Inputs[0].Rows, "rows read")
	assert.EqualValues(t, 6, mapSide.Written.Rows, "rows sent")
	assert.Contains(t, o.String(), "partitions planned=200 run=1")
}

func TestPartitionCountFollowsTheData(t *testing.T) {
	count := func(keys string, settings ...string) int {
		o := run(t, plan(t, "SELECT sum(n) FROM (SELECT count(*) AS n FROM range(400000) GROUP BY id % "+keys+" HAVING count(*) > 0)"), 2, settings...)
		assert.Equal(t, []string{"400000"}, o.rows)
		assert.Len(t, o.Stages[0].Written.Sizes, 200)
		return o.Stages[1].Tasks
	}
	assert.Equal(t, 1, count("10"))
	assert.InDelta(t, 7, count("300000"), 2, "6.4 MB in tasks of about 1 MB")
	assert.Equal(t, 200, count("10", notAdaptive))
}

func TestRepartitionKeepsItsCount(t *testing.T) {
	o := run(t, plan(t, "SELECT /*+ REPARTITION(7) */ id FROM range(70)"), 2)
	assert.Equal(t, 7, last(o.Stages).Tasks)
	assert.Equal(t, []int64{80, 80, 80, 80, 80, 80, 80}, o.Stages[0].Written.Sizes)
}

func TestExchangeIsSkippedOnPartitionedInput(t *testing.T) {
	const joined = "SELECT a.id, count(*) FROM range(9000) a JOIN range(9000) b ON a.id = b.id GROUP BY "
	assert.Len(t, run(t, plan(t, joined+"a.id"), 2, noBroadcast).Stages, 3)
	assert.Len(t, run(t, plan(t, "SELECT a.id % 5, max(b.id) FROM range(9000) a JOIN range(9000) b ON a.id = b.id GROUP BY 1"), 2, noBroadcast).Stages, 4)
}

func TestJoinSwitchesToBroadcast(t *testing.T) {
	const threshold = "spark.sql.autoBroadcastJoinThreshold=1k"
	broadcast := func(o outcome) bool {
		assert.Equal(t, []string{"0", "10000", "20000", "30000", "40000"}, o.sorted())
		return ops[*physical.Join](last(o.Stages))[0].Broadcast
	}
	// No statistics tell how few rows pass this filter.
	p := plan(t, "SELECT a.id FROM range(90000) a JOIN (SELECT id FROM range(50000) WHERE id % 10000 + rand(1) < 1) b ON a.id = b.id")
	assert.False(t, broadcast(run(t, p, 2, threshold, notAdaptive)))
	assert.True(t, broadcast(run(t, p, 2, threshold)))
}

func TestAFilteredAggregationIsMeasuredBeforeTheOtherSideIsShuffled(t *testing.T) {
	p := plan(t, "SELECT a.id FROM range(900000) a JOIN (SELECT id % 20000 AS k FROM range(20002) GROUP BY k HAVING count(*) > 1) b ON a.id = b.k")
	o := run(t, p, 2, "spark.sql.autoBroadcastJoinThreshold=1k")
	assert.Equal(t, []string{"0", "1"}, o.sorted())
	assert.True(t, ops[*physical.Join](last(o.Stages))[0].Broadcast)
}

func TestEmptySidePrunesThePlan(t *testing.T) {
	o := run(t, plan(t, "SELECT a.id FROM range(900000) a JOIN (SELECT id FROM range(5000) WHERE rand(1) > 2) b ON a.id = b.id"), 2)
	assert.Empty(t, o.rows)
	assert.Empty(t, ops[*physical.Range](last(o.Stages)), "the other side is never read")
}

func TestSkewedPartitionIsCut(t *testing.T) {
	const query = "SELECT count(*), count(b.id) FROM (SELECT if(id % 2 = 0, 0, id) AS k FROM range(200000)) a LEFT JOIN range(1000) b ON k = b.id"
	settings := []string{noBroadcast, "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes=100k", "spark.sql.adaptive.advisoryPartitionSizeInBytes=200k"}
	pieces := func(o outcome) (n int) {
		assert.Equal(t, []string{"200000 100500"}, o.rows)
		for _, s := range o.Stages {
			for _, x := range ops[*physical.Read](s) {
				for _, read := range x.Spans {
					n += min(read.EndTask, 1)
				}
			}
		}
		return n
	}
	p := plan(t, query)
	assert.GreaterOrEqual(t, pieces(run(t, p, 2, settings...)), 4)
	assert.Zero(t, pieces(run(t, p, 2, append(settings, "spark.sql.adaptive.skewJoin.enabled=false")...)))
}

func TestLimitStopsAHugeInput(t *testing.T) {
	assert.Equal(t, []string{"3", "6"}, run(t, plan(t, "SELECT id FROM range(9000000000000) WHERE id % 3 = 0 LIMIT 2 OFFSET 1"), 3).rows)
}

func TestRepeatedAggregationRunsOnce(t *testing.T) {
	const with = "WITH t AS (SELECT id % 100 AS k, sum(id) AS total FROM range(90000) GROUP BY 1) "
	scans := func(query, want string) (n int) {
		o := run(t, plan(t, with+query), 2)
		assert.Equal(t, []string{want}, o.rows)
		for _, s := range o.Stages {
			n += len(ops[*physical.Range](s))
		}
		return n
	}
	assert.Equal(t, 1, scans("SELECT k FROM t WHERE total = (SELECT max(total) FROM t)", "99"))
	assert.Equal(t, 2, scans("SELECT k FROM t WHERE total = (SELECT max(total) FROM (SELECT sum(id) AS total FROM range(90000) GROUP BY id % 100 % 200 HAVING min(id) = 3))", "3"))
}

func TestTopOfAWideTableReadsOnlyTheWinners(t *testing.T) {
	const table = "CREATE TABLE wide USING parquet AS SELECT id, nullif(CAST(id % 100000 AS INT), 5) AS k, lpad(id, 40, '.') AS s FROM range(270000)"
	for order, want := range map[string]string{"k DESC, id DESC": "199999", "k, id DESC": "200005"} {
		o := run(t, plan(t, table, "SELECT trim(LEADING '.' FROM s) FROM (SELECT * FROM wide ORDER BY "+order+" LIMIT 1)"), 2)
		assert.Equal(t, []string{want}, o.rows)
		assert.Contains(t, o.String(), "join filters on [k#")
	}
}
