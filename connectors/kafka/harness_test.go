package kafka

import (
	"bytes"
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/streaming"
	"github.com/gosql-engine/gosql/types"
)

// TestMain runs more tests at once than there are cores, since they mostly wait.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", "8"); err != nil {
		panic(err)
	}
	m.Run()
}

// fixture is a cluster, the name of a topic of the test's own, and a session.
type fixture struct {
	t       *testing.T
	address string
	fake    *kfake.Cluster // nil with a real broker
	peer    *kgo.Client
	topic   string
	spark   *session.Session
	log     *logBuffer
}

// setUp runs the test beside others, on the broker of .ci/kafka or else on a fake cluster. Settings are key=value.
func setUp(t *testing.T, settings ...string) *fixture {
	t.Parallel()
	return setUpAlone(t, settings...)
}

func setUpAlone(t *testing.T, settings ...string) *fixture {
	if address := os.Getenv("GOSQL_TEST_KAFKA"); address != "" {
		return newFixture(t, address, nil, settings...)
	}
	return setUpFake(t, nil, settings...)
}

// setUpFake is for what only a fake cluster can be made to do.
func setUpFake(t *testing.T, opts []kfake.Opt, settings ...string) *fixture {
	fake, err := kfake.NewCluster(opts...)
	require.NoError(t, err)
	t.Cleanup(fake.Close)
	return newFixture(t, fake.ListenAddrs()[0], fake, settings...)
}

func newFixture(t *testing.T, address string, fake *kfake.Cluster, settings ...string) *fixture {
	f := &fixture{t: t, address: address, fake: fake, topic: "t" + rand.Text()[:10], log: &logBuffer{}}
	f.peer = f.newPeer()
	f.startSession(settings...)
	return f
}

func (f *fixture) startSession(settings ...string) {
	builder := session.Builder().Master("local[2]").Logger(slog.New(slog.NewTextHandler(f.log, nil)))
	for _, pair := range append(settings, "spark.sql.session.timeZone=UTC") {
		key, value, _ := strings.Cut(pair, "=")
		builder = builder.Config(key, value)
	}
	spark, err := builder.Create()
	require.NoError(f.t, err)
	f.t.Cleanup(func() { require.NoError(f.t, spark.Stop()) })
	f.spark = spark
}

func (f *fixture) newPeer(opts ...kgo.Opt) *kgo.Client {
	const soon = 10 * time.Millisecond
	peer, err := kgo.NewClient(append([]kgo.Opt{
		kgo.SeedBrokers(f.address), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.DefaultProduceTopic(f.topic),
		kgo.MetadataMinAge(soon), kgo.RetryBackoffFn(func(int) time.Duration { return soon }),
		kgo.RequestRetries(3000), kgo.UnknownTopicRetries(-1), kgo.ProducerLinger(0),
	}, opts...)...)
	require.NoError(f.t, err)
	f.t.Cleanup(peer.Close)
	return peer
}

// eventually waits for something that the cluster does in its own time.
func (f *fixture) eventually(isDone func() bool) {
	f.t.Helper()
	for deadline := time.Now().Add(time.Minute); !isDone(); time.Sleep(2 * time.Millisecond) {
		require.True(f.t, time.Now().Before(deadline), "it did not happen within a minute")
	}
}

// sibling returns the fixture for another topic, whose name starts with that of this one.
func (f *fixture) sibling(suffix string) *fixture {
	other := *f
	other.topic += suffix
	return &other
}

// create makes the topic. Its configuration is key=value.
func (f *fixture) create(partitions int32, configs ...string) *fixture {
	wanted := kmsg.CreateTopicsRequestTopic{Topic: f.topic, NumPartitions: partitions, ReplicationFactor: 1}
	for _, pair := range configs {
		key, value, _ := strings.Cut(pair, "=")
		wanted.Configs = append(wanted.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: key, Value: &value})
	}
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = append(request.Topics, wanted)
	answer, err := request.RequestWith(f.t.Context(), f.peer)
	require.NoError(f.t, err)
	require.NoError(f.t, kerr.ErrorForCode(answer.Topics[0].ErrorCode))
	f.awaitPartitions(partitions)
	return f
}

func (f *fixture) grow(partitions int32) {
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = append(request.Topics, kmsg.CreatePartitionsRequestTopic{Topic: f.topic, Count: partitions})
	_, err := request.RequestWith(f.t.Context(), f.peer)
	require.NoError(f.t, err)
	f.awaitPartitions(partitions)
}

func (f *fixture) drop() {
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.Topics = append(request.Topics, kmsg.DeleteTopicsRequestTopic{Topic: &f.topic})
	_, err := request.RequestWith(f.t.Context(), f.peer)
	require.NoError(f.t, err)
	f.awaitPartitions(0)
}

func (f *fixture) awaitPartitions(count int32) {
	f.eventually(func() bool {
		request := kmsg.NewPtrMetadataRequest()
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &f.topic})
		answer, err := request.RequestWith(f.t.Context(), f.peer)
		return err == nil && len(answer.Topics[0].Partitions) == int(count)
	})
	f.peer.PurgeTopicsFromClient(f.topic)
}

// expire deletes the records of partition 0 before an offset, as retention does.
func (f *fixture) expire(offset int64) {
	request := kmsg.NewPtrDeleteRecordsRequest()
	request.Topics = append(request.Topics, kmsg.DeleteRecordsRequestTopic{
		Topic: f.topic, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: offset}},
	})
	answer, err := request.RequestWith(f.t.Context(), f.peer)
	require.NoError(f.t, err)
	require.Equal(f.t, offset, answer.Topics[0].Partitions[0].LowWatermark)
}

func (f *fixture) produce(peer *kgo.Client, records ...*kgo.Record) {
	f.t.Helper()
	outcome := kgo.AbortingFirstErrPromise(peer)
	for _, r := range records {
		r.Topic = f.topic
		peer.Produce(f.t.Context(), r, outcome.Promise())
	}
	require.NoError(f.t, peer.Flush(f.t.Context()))
	require.NoError(f.t, outcome.Err())
}

// put adds a record for each word.
func (f *fixture) put(partition int32, words string) {
	f.t.Helper()
	f.produce(f.peer, recordsOf(partition, words)...)
}

func recordsOf(partition int32, words string) (records []*kgo.Record) {
	for word := range strings.FieldsSeq(words) {
		records = append(records, &kgo.Record{Partition: partition, Value: []byte(word)})
	}
	return records
}

// options returns those of the cluster, and more as key=value, in which $t is the topic. A bare key removes one.
func (f *fixture) options(more ...string) map[string]string {
	options := map[string]string{serversOption: f.address}
	for _, pair := range more {
		key, value, hasValue := strings.Cut(pair, "=")
		if options[key] = strings.ReplaceAll(value, "$t", f.topic); !hasValue {
			delete(options, key)
		}
	}
	return options
}

func (f *fixture) readOptions(more ...string) map[string]string {
	return f.options(append([]string{"subscribe=$t", "fetchOffset.retryIntervalMs=1"}, more...)...)
}

func (f *fixture) read(options ...string) dataframe.DataFrame {
	return f.spark.Read().Format("kafka").Options(f.readOptions(options...)).Load()
}

// follow starts at the earliest offsets, unless the options say otherwise.
func (f *fixture) follow(options ...string) dataframe.DataFrame {
	options = append([]string{"startingOffsets=earliest"}, options...)
	return f.spark.ReadStream().Format("kafka").Options(f.readOptions(options...)).Load()
}

func (f *fixture) writer(query string, options ...string) dataframe.Writer {
	rows, err := f.spark.SQL(f.t.Context(), strings.ReplaceAll(query, "$t", f.topic))
	require.NoError(f.t, err)
	return rows.Write().Format("kafka").Options(f.options(append([]string{"topic=$t"}, options...)...))
}

func (f *fixture) write(query string, options ...string) error {
	return f.writer(query, options...).Save(f.t.Context(), "")
}

// textOf returns the rows in their order with spaces between, each as some expressions with | between.
func textOf(ctx context.Context, df dataframe.DataFrame, exprs ...string) (string, error) {
	var cells []string
	for _, e := range exprs {
		cells = append(cells, fmt.Sprintf("coalesce(CAST(%s AS STRING), 'NULL')", e))
	}
	rows, err := dataframe.Collect[string](ctx, df.SelectExpr("concat_ws('|', "+strings.Join(cells, ", ")+")"))
	return strings.Join(rows, " "), err
}

func (f *fixture) text(df dataframe.DataFrame, exprs ...string) string {
	f.t.Helper()
	text, err := textOf(f.t.Context(), df, exprs...)
	require.NoError(f.t, err)
	return text
}

func (f *fixture) values(options ...string) string {
	f.t.Helper()
	return f.text(f.read(options...), "value")
}

func (f *fixture) readError(options ...string) error {
	_, err := textOf(f.t.Context(), f.read(options...), "value")
	return err
}

func assertFails(t *testing.T, err error, class, words string) {
	t.Helper()
	if assert.ErrorContains(t, err, words) {
		assert.True(t, types.HasClass(err, class), "%s is not the class of: %v", class, err)
	}
}

// follower runs one streaming query on one checkpoint, any number of times, and keeps the values of each batch.
type follower struct {
	*fixture
	checkpoint string
	// before, if set, is called ahead of reading each batch.
	before func() error

	mu      sync.Mutex
	batches []string
}

func (f *fixture) follower() *follower { return &follower{fixture: f, checkpoint: f.t.TempDir()} }

func (f *follower) stream(options ...string) dataframe.StreamWriter {
	keep := func(ctx context.Context, batch dataframe.DataFrame, _ int64) error {
		if f.before != nil {
			if err := f.before(); err != nil {
				return err
			}
		}
		text, err := textOf(ctx, batch, "value")
		f.mu.Lock()
		defer f.mu.Unlock()
		if text != "" {
			f.batches = append(f.batches, text)
		}
		return err
	}
	return f.follow(options...).WriteStream().Option("checkpointLocation", f.checkpoint).ForeachBatch(keep)
}

func (f *fixture) start(w dataframe.StreamWriter) *streaming.Query {
	f.t.Helper()
	query, err := w.Start(f.t.Context())
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = query.Stop() })
	return query
}

// drain runs the query over what is there.
func (f *follower) drain(options ...string) error {
	query, err := f.stream(options...).Trigger(streaming.AvailableNow()).Start(f.t.Context())
	if err != nil {
		return err
	}
	return query.AwaitTermination(f.t.Context())
}

// drained returns the batches of a drain that must succeed.
func (f *follower) drained(options ...string) []string {
	f.t.Helper()
	require.NoError(f.t, f.drain(options...))
	return f.take()
}

// caughtUp returns the values that a running query has read since the last call, sorted.
func (f *follower) caughtUp(query *streaming.Query) string {
	f.t.Helper()
	require.NoError(f.t, query.ProcessAllAvailable(f.t.Context()))
	return strings.Join(slices.Sorted(strings.FieldsSeq(strings.Join(f.take(), " "))), " ")
}

func (f *follower) take() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken := f.batches
	f.batches = nil
	return taken
}

type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *logBuffer) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(line)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

// brokerFile returns the path of one of the files that .ci/kafka-server describes.
func brokerFile(name string) string { return filepath.Join(os.Getenv("GOSQL_TEST_KAFKA_HOME"), name) }

func (f *fixture) runScript(name string) {
	output, err := exec.CommandContext(f.t.Context(), brokerFile(name)).CombinedOutput()
	require.NoError(f.t, err, "%s", output)
}

// sqlOptions spells options as the clause of a statement.
func sqlOptions(options map[string]string) string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(options)) {
		pairs = append(pairs, fmt.Sprintf("'%s' '%s'", key, options[key]))
	}
	return "USING kafka OPTIONS (" + strings.Join(pairs, ", ") + ")"
}
