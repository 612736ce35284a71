package kafka

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/streaming"
)

func TestWritingEachColumn(t *testing.T) {
	f := setUp(t).create(3)
	f.sibling("-x").create(1)
	require.NoError(t, f.write(`FROM VALUES
		('$t',   2,    'k',  X'76', array(named_struct('key', 'h', 'value', X'31'), named_struct('key', '', 'value', NULL)), 1),
		('$t-x', NULL, '',   NULL,  array(), 2),
		('$t',   1,    NULL, X'',   NULL, 3) t(topic, partition, key, value, headers, other) SELECT *`, "topic"))
	assert.Equal(t, "|1|NULL||NULL |2|k|v|[{h, 1}, {, null}] -x|0||NULL|NULL",
		f.text(f.read("subscribe=$t,$t-x", "includeHeaders=true"), "substr(topic, 12)", "partition", "key", "value", "headers"))
	require.NoError(t, f.write("SELECT 5 AS topic, 0 AS partition, 'w' AS value"), "the option wins over the column")
	assert.Equal(t, "w", f.values("subscribe", `assign={"$t":[0]}`))
}

// The partitions are those that Spark 4.1.2 gives the same keys.
func TestKeysGoWhereJavaSendsThem(t *testing.T) {
	f := setUp(t).create(7)
	require.NoError(t, f.write(
		"SELECT explode(array('', '21', 'a', 'a longer key', 'alice', 'b', 'bob', 'größe')) AS key, 'v' AS value"))
	assert.Equal(t, "2 3 5 5 1 6 5 4", f.text(f.read().OrderBy("key"), "partition"))
}

func TestWritingManyRows(t *testing.T) {
	f := setUp(t, "gosql.memory.limit=16m").create(2)
	options := []string{
		"kafka.acks=1", "kafka.compression.type=gzip", "kafka.compression.type=snappy",
		"kafka.compression.type=lz4", "kafka.compression.type=zstd",
	}
	for _, option := range options {
		require.NoError(t, f.write("SELECT string(id) AS value FROM range(0, 10000, 1, 3) WHERE id % 2 = 1", option), option)
	}
	sums := f.read().SelectExpr("count(*) AS n", "sum(bigint(string(value))) AS total")
	assert.Equal(t, "25000|125000000", f.text(sums, "n", "total"))
}

func TestWritesThatAreRefused(t *testing.T) {
	f := setUp(t).create(1)
	const unfit = "_LEGACY_ERROR_TEMP_3080"
	for _, c := range []struct{ columns, option, class, words string }{
		{"'k' AS key", "", unfit, "needs a column `value`"},
		{"1 AS value", "", unfit, "`value` must be STRING or BINARY"},
		{"'v' AS value, 1 AS key", "", unfit, "`key` must be"},
		{"'v' AS value, 1L AS partition", "", unfit, "`partition` must be INT"},
		{"'v' AS value, map('a', 'b') AS headers", "", unfit, "`headers` must be"},
		{"'v' AS value", "topic", unfit, "needs the option topic"},
		{"'v' AS value", "topic=a,b", "INVALID_OPTIONS", "one topic"},
		{"'v' AS value", "subscribe=a", "UNSUPPORTED_FEATURE", "subscribe"},
		{"'v' AS value, string(NULL) AS topic", "topic", "KAFKA_NULL_TOPIC_IN_DATA", "NULL"},
		{"'v' AS value, '' AS topic", "topic", "FAILED_KAFKA", "no name of a topic"},
		{"'v' AS value, -1 AS partition", "", "FAILED_KAFKA", "-1"},
		{"'v' AS value, 1 AS partition", "", "FAILED_KAFKA", "no partition 1"},
		{"'v' AS value, array(named_struct('key', string(NULL), 'value', X'')) AS headers", "", "FAILED_KAFKA", "without a key"},
		{"repeat('v', 2000) AS value", "kafka.max.request.size=1000", "FAILED_KAFKA", "kafka.max.request.size"},
	} {
		assertFails(t, f.write("SELECT "+c.columns, strings.Fields(c.option)...), c.class, c.words)
	}
	for _, mode := range []dataframe.SaveMode{dataframe.Overwrite, dataframe.Ignore} {
		assertFails(t, f.writer("SELECT 'v' AS value").Mode(mode).Save(t.Context(), ""), "_LEGACY_ERROR_TEMP_3081", "append")
	}
	assert.Empty(t, f.values())
}

func TestWritingToNoTopic(t *testing.T) {
	f := setUp(t)
	assertFails(t, f.write("SELECT 'v' AS value"), "TABLE_OR_VIEW_NOT_FOUND", f.topic)
}

// copyTo returns a query that writes the records of the topic to another, in upper case.
func (f *fixture) copyTo(out *fixture, options ...string) dataframe.StreamWriter {
	return f.follow(options...).SelectExpr("upper(string(value)) AS value").WriteStream().
		Format("kafka").Options(out.options("topic=$t")).Option("checkpointLocation", f.t.TempDir())
}

func TestAStreamFromTopicToTopic(t *testing.T) {
	f := setUp(t).create(1)
	out := f.sibling("-out").create(1)
	f.put(0, "a b c")
	query := f.start(f.copyTo(out, "maxOffsetsPerTrigger=2").OutputMode(streaming.Update))
	require.NoError(t, query.ProcessAllAvailable(t.Context()))
	assert.Equal(t, "A B C", out.values())
	assert.EqualValues(t, 1, query.LastProgress().Sink.NumOutputRows)

	_, err := f.follow().Select("key").WriteStream().Format("kafka").Options(out.options("topic=$t")).
		Option("checkpointLocation", t.TempDir()).Start(t.Context())
	assertFails(t, err, "_LEGACY_ERROR_TEMP_3080", "value")
}
