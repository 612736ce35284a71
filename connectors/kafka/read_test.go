package kafka

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"
)

func TestColumns(t *testing.T) {
	f := setUp(t).create(2)
	headers := []kgo.RecordHeader{{Key: "h", Value: []byte("1")}, {Key: "h"}}
	f.produce(f.peer,
		&kgo.Record{Key: []byte("k"), Value: []byte("v"), Headers: headers, Timestamp: time.UnixMilli(1500)},
		&kgo.Record{Key: []byte{}, Timestamp: time.UnixMilli(1000)},
		&kgo.Record{Value: []byte{}, Partition: 1, Timestamp: time.UnixMilli(2000)})
	df := f.read("includeHeaders=true")
	assert.Equal(t, "k|v|0|0|1500|0|[{h, 1}, {h, null}] |NULL|0|1|1000|0|NULL NULL||1|0|2000|0|NULL",
		f.text(df, "key", "value", "partition", "offset", "unix_millis(timestamp)", "timestampType", "headers"))
	assert.Equal(t, f.topic+"|3", f.text(df.GroupBy("topic").Count(), "topic", "count"))
	assert.Equal(t, "struct<key:binary,value:binary,topic:string,partition:int,offset:bigint,timestamp:timestamp,timestampType:int>",
		f.text(f.read().Limit(1), "typeof(struct(*))"))
}

func TestTheBrokersOwnTimes(t *testing.T) {
	f := setUp(t).create(1, "message.timestamp.type=LogAppendTime")
	if f.fake != nil {
		t.Skip("the fake cluster stamps no record; run .ci/kafka")
	}
	f.produce(f.peer, &kgo.Record{Timestamp: time.UnixMilli(1000)}, &kgo.Record{Timestamp: time.UnixMilli(2000)})
	assert.Equal(t, "1|true 1|true", f.text(f.read(), "timestampType", "year(timestamp) > 2000"))
}

func TestSubscriptions(t *testing.T) {
	f := setUp(t).create(2)
	f.put(0, "a")
	f.put(1, "b")
	f.sibling("-x").create(1).put(0, "x")
	f.sibling("-yy").create(1).put(0, "y")
	assert.Equal(t, "a b y", f.values("subscribe=$t-yy, $t,,$t"))
	assert.Equal(t, "x", f.values("subscribe", "subscribePattern=$t-."), "a pattern matches whole names")
	assert.Equal(t, "a b y", f.values("subscribe", "subscribePattern=$t(?!-x).*"))
	assert.Empty(t, f.values("subscribe", "subscribePattern=$t-none"))
	assert.Equal(t, "b x", f.values("subscribe", `assign={"$t":[1],"$t-x":[0]}`))
	assertFails(t, f.readError("subscribe=$t,$t-none"), "TABLE_OR_VIEW_NOT_FOUND", f.topic+"-none")
	assertFails(t, f.readError("subscribe", `assign={"$t":[1,2]}`), "TABLE_OR_VIEW_NOT_FOUND", "no partition 2")
}

func TestBounds(t *testing.T) {
	f := setUp(t).create(2)
	for i, word := range strings.Fields("a b c d x y") { // at 1, 2, 3 and 4 s in partition 0, and at 1 and 2 s in the other
		f.produce(f.peer, &kgo.Record{Partition: int32(i / 4), Value: []byte(word), Timestamp: time.Unix(int64(i%4+1), 0)})
	}
	for options, want := range map[string]string{
		`startingOffsets={"$t":{"0":1,"1":-2}} endingOffsets={"$t":{"0":3,"1":-1}}`: "b c x y",
		`startingOffsets={"$t":{"0":4,"1":2}}`:                                      "",
		`startingTimestamp=2000 startingOffsets=earliest`:                           "b c d y",
		`startingTimestamp=1001 endingTimestamp=4000`:                               "b c y",
		`startingTimestamp=3000 startingOffsetsByTimestampStrategy=latest`:          "c d",
		`startingOffsetsByTimestamp={"$t":{"0":4000,"1":0}}`:                        "d x y",
		`endingOffsetsByTimestamp={"$t":{"0":2000,"1":9000}}`:                       "a x y",
		`endingOffsets={"$t":{"0":9223372036854775807,"1":1}} failOnDataLoss=false`: "a b c d x",
	} {
		assert.Equal(t, want, f.values(strings.Fields(options)...), options)
	}
	assertFails(t, f.readError("startingTimestamp=3000"), "INVALID_OPTIONS", f.topic+"-1 has no record as late")
	assertFails(t, f.readError(`startingOffsets={"$t":{"0":1}}`), "KAFKA_START_OFFSET_DOES_NOT_MATCH_ASSIGNED", f.topic+"-1")
	assertFails(t, f.readError(`startingOffsets={"$t":{"0":5,"1":0}}`), "RESOLVED_START_OFFSET_GREATER_THAN_END_OFFSET", "5")
	assertFails(t, f.readError(`endingOffsets={"$t":{"0":6,"1":0}}`), "KAFKA_DATA_LOSS", "offsets 4 to 5")
}

func TestSQL(t *testing.T) {
	f := setUp(t).create(1)
	f.put(0, "a b")
	for _, statement := range []string{"CREATE TABLE t ", "CREATE TEMPORARY VIEW v "} {
		_, err := f.spark.SQL(t.Context(), statement+sqlOptions(f.readOptions()))
		require.NoError(t, err)
	}
	assert.Equal(t, "a b", f.text(f.spark.Table("t"), "value"))
	f.put(0, "c")
	joined, err := f.spark.SQL(t.Context(), "SELECT t.value FROM t JOIN v ON t.offset = v.offset + 1 ORDER BY 1")
	require.NoError(t, err)
	assert.Equal(t, "b c", f.text(joined, "value"), "each statement reads up to the latest offsets")
}

// Every record comes once and in order, wherever fetches, splits and batches are cut.
func TestEveryCodecHoweverTheReadIsCut(t *testing.T) {
	const records = 6000
	f := setUp(t).create(3)
	codecs := []kgo.CompressionCodec{
		kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression(),
	}
	var all []*kgo.Record
	var want []string
	for i := range records {
		value := strings.Repeat(fmt.Sprint(i), 1+i%40)
		if i == 4321 {
			value = strings.Repeat("long", 40_000)
		}
		all, want = append(all, &kgo.Record{Partition: int32(i / 2500), Value: []byte(value)}), append(want, value)
	}
	for i, codec := range codecs {
		peer := f.newPeer(kgo.ProducerBatchCompression(codec), kgo.ManualFlushing())
		for first := i * 1200; first < (i+1)*1200; first += 300 {
			f.produce(peer, all[first:first+300]...)
		}
	}
	for _, option := range []string{
		"minPartitions=1", "minPartitions=7", "maxRecordsPerPartition=333", "kafka.max.partition.fetch.bytes=100",
	} {
		assert.True(t, strings.Join(want, " ") == f.values(option), option)
	}
	count, err := f.read().Count(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, records, count)
	assert.Equal(t, "0 11", f.text(f.read().Limit(2), "value"))
}

func TestTransactions(t *testing.T) {
	f := setUp(t).create(1)
	first, second := f.newPeer(kgo.TransactionalID(f.topic+"1")), f.newPeer(kgo.TransactionalID(f.topic+"2"))
	begin := func(peer *kgo.Client, words string) {
		require.NoError(t, peer.BeginTransaction())
		f.produce(peer, recordsOf(0, words)...)
	}
	end := func(peer *kgo.Client, how kgo.TransactionEndTry) {
		require.NoError(t, peer.EndTransaction(t.Context(), how))
	}
	begin(first, "A B")
	begin(second, "c")
	f.put(0, "d")
	f.produce(first, recordsOf(0, "E")...)
	end(first, kgo.TryAbort)
	end(second, kgo.TryCommit)
	begin(first, "f")
	end(first, kgo.TryCommit)
	begin(first, "G")
	end(first, kgo.TryAbort)
	begin(second, "open")
	const committed = "kafka.isolation.level=read_committed"
	f.eventually(func() bool { return strings.HasSuffix(f.values(committed), "f") })
	for _, option := range []string{"minPartitions=1", "maxRecordsPerPartition=1", "kafka.max.partition.fetch.bytes=1"} {
		assert.Equal(t, "c d f", f.values(committed, option), option)
		assert.Equal(t, "A B c d E f G open", f.values(option), option)
	}
	assert.Equal(t, []string{"c", "d", "f"}, f.follower().drained(committed, "maxOffsetsPerTrigger=1"))
}

func TestCompaction(t *testing.T) {
	f := setUp(t).create(1, "cleanup.policy=compact", "retention.ms=-1", "segment.ms=1", "min.cleanable.dirty.ratio=0")
	put := func(pairs string, second int64) {
		records := recordsOf(0, pairs)
		for _, r := range records {
			r.Key, r.Timestamp = r.Value[:1], time.Unix(second, 0)
		}
		f.produce(f.newPeer(kgo.ManualFlushing()), records...)
	}
	put("a1 b1 c1 a2", 1)
	put("d1 b2", 2)
	put("d2 a3 b3", 3)
	put("z1", 4) // It starts a segment, so that the others may be cleaned.
	if f.fake != nil {
		f.fake.Compact()
	}
	const want = "2|c1 6|d2 7|a3 8|b3 9|z1"
	f.eventually(func() bool { return f.text(f.read(), "offset", "value") == want })
	assert.Equal(t, want, f.text(f.read("maxRecordsPerPartition=1"), "offset", "value"))
	assert.Equal(t, "c1", f.values(`endingOffsets={"$t":{"0":5}}`))
	assert.Equal(t, []string{"c1", "d2 a3", "b3 z1"}, f.follower().drained("maxOffsetsPerTrigger=2"))
}

func TestOptionsThatAreRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "127.0.0.1:1", nil)
	for options, words := range map[string]string{
		"subscribe":                      "exactly one of the options",
		"assign={}":                      "exactly one of the options",
		"subscribe=a/b":                  "names of topics",
		"subscribe subscribePattern=(":   "regular expression",
		"subscribe assign=[0]":           "partitions by topic",
		serversOption:                    "needs the option " + serversOption,
		serversOption + "=broker":        "hosts and ports",
		"path=/tmp":                      "has no path",
		"startingOffsets=latest":         "only a stream",
		"endingOffsets=earliest":         "cannot end",
		`startingOffsets={"t":{"0":-3}}`: "it takes earliest",
		`endingOffsets={"t":{"0":null}}`: "it takes earliest",
		"maxOffsetsPerTrigger=0":         "whole number",
		"maxTriggerDelay=soon":           "a time such as",
		"kafka.isolation.level=some":     "read_committed",
		"kafka.acks=0":                   "all, -1, 1",
		"kafka.sasl.mechanism=PLAIN":     "only with the option " + protocolOption,

		"minOffsetsPerTrigger=2 maxOffsetsPerTrigger=1":               "more than maxOffsetsPerTrigger",
		"kafka.security.protocol=SASL_SSL kafka.sasl.mechanism=PLAIN": loginOption,
	} {
		assertFails(t, f.readError(strings.Fields(options)...), "INVALID_OPTIONS", words)
	}
	for option, words := range map[string]string{
		"kafka.auto.offset.reset=earliest": "set startingOffsets",
		"kafka.value.deserializer=x":       "from_json",
		"kafka.interceptor.classes=x":      "kafka.interceptor.classes is not supported",
		"group.id=g":                       "spelled kafka.group.id",
		protocolOption + "=SASL_SSL":       "GSSAPI is not supported",
	} {
		assertFails(t, f.readError(option), "UNSUPPORTED_FEATURE", words)
	}
	assertFails(t, f.follower().drain("endingOffsets=latest"), "UNSUPPORTED_FEATURE", "no stream")
	_, err := f.spark.Read().Format("kafka").Options(f.readOptions()).Schema("n INT").Load().Schema(t.Context())
	assertFails(t, err, "DATA_SOURCE_TABLE_SCHEMA_MISMATCH", "fixed")
}
