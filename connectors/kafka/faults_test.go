package kafka

import (
	"context"
	"fmt"
	"net"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	rows "github.com/gosql-engine/gosql/source"
)

// control has the fake cluster call handle for each request of a kind. It answers those itself that are not handled.
func (f *fixture) control(key kmsg.Key, handle func(kmsg.Request) (answer kmsg.Response, isHandled bool)) {
	f.fake.ControlKey(key.Int16(), func(request kmsg.Request) (kmsg.Response, error, bool) {
		f.fake.KeepControl()
		answer, isHandled := handle(request)
		return answer, nil, isHandled
	})
}

// intercept answers the requests of a kind, except where it gets nil.
func (f *fixture) intercept(key kmsg.Key, answerTo func(kmsg.Request) kmsg.Response) {
	f.control(key, func(request kmsg.Request) (kmsg.Response, bool) {
		answer := answerTo(request)
		return answer, answer != nil
	})
}

// ignore has the fake cluster answer no request of a kind, and counts them.
func (f *fixture) ignore(key kmsg.Key) *atomic.Int64 {
	var count atomic.Int64
	f.control(key, func(kmsg.Request) (kmsg.Response, bool) { return nil, count.Add(1) > 0 })
	return &count
}

func fetchAnswer(request kmsg.Request, content kmsg.FetchResponseTopicPartition) kmsg.Response {
	asked := request.(*kmsg.FetchRequest).Topics[0]
	answer := request.ResponseKind().(*kmsg.FetchResponse)
	answer.Topics = []kmsg.FetchResponseTopic{
		{Topic: asked.Topic, TopicID: asked.TopicID, Partitions: []kmsg.FetchResponseTopicPartition{content}},
	}
	return answer
}

// The broker goes down in the midst of a batch, under a reader and a writer.
func TestAQueryOutlivesARestart(t *testing.T) {
	f := setUpAlone(t)
	stop, start := func() { f.runScript("stop") }, func() { f.runScript("start") }
	if f.fake != nil {
		opts := []kfake.Opt{kfake.NumBrokers(1), kfake.DataDir(t.TempDir())}
		f = setUpFake(t, opts)
		port, err := strconv.Atoi(f.address[strings.LastIndexByte(f.address, ':')+1:])
		require.NoError(t, err)
		stop, start = f.fake.Close, func() { t.Cleanup(kfake.MustCluster(append(opts, kfake.Ports(port))...).Close) }
	}
	out := f.sibling("-out").create(1)
	f.create(1).put(0, "a b c d e f")
	midway, isDown := make(chan struct{}), make(chan struct{})
	reading := f.follower()
	reading.before = func() error {
		if len(reading.batches) == 1 {
			close(midway)
			<-isDown
		}
		return nil
	}
	values := make(chan string, 1)
	writes := f.start(rows.Channel(f.spark, values).ToDF("value").WriteStream().Format("kafka").Options(out.options("topic=$t")).
		Option("checkpointLocation", t.TempDir()))
	values <- "before"
	require.NoError(t, writes.ProcessAllAvailable(t.Context()))
	idle := f.start(f.copyTo(f.sibling("-copy").create(1)))
	require.NoError(t, idle.ProcessAllAvailable(t.Context()))
	reads := f.start(reading.stream("maxOffsetsPerTrigger=2"))
	<-midway
	stop()
	close(isDown)
	values <- "during"
	f.eventually(func() bool { return len(values) == 0 })
	start()

	assert.Equal(t, "a b c d e f", reading.caughtUp(reads))
	require.NoError(t, reads.Stop())
	require.NoError(t, writes.ProcessAllAvailable(t.Context()))
	assert.Equal(t, "before during", out.values())
	f.put(0, "g")
	require.NoError(t, idle.ProcessAllAvailable(t.Context()))
	assert.Equal(t, "A B C D E F G", f.sibling("-copy").values())
}

func TestLeadersMove(t *testing.T) {
	t.Parallel()
	f := setUpFake(t, nil).create(2).follower()
	f.put(0, "a b c")
	f.put(1, "x y z")
	f.before = func() error {
		for p := range int32(2) {
			if err := f.fake.MoveTopicPartition(f.topic, p, (f.fake.LeaderFor(f.topic, p)+1)%3); err != nil {
				return err
			}
		}
		return nil
	}
	assert.Equal(t, []string{"a x", "b y", "c z"}, f.drained("maxOffsetsPerTrigger=2"))
}

func TestABrokerThatLagsIsNoLoss(t *testing.T) {
	t.Parallel()
	f := setUpFake(t, nil).create(1).follower()
	f.put(0, "a")
	assert.Equal(t, []string{"a"}, f.drained())
	f.put(0, "b")
	var answers atomic.Int64
	f.intercept(kmsg.Metadata, func(request kmsg.Request) kmsg.Response {
		if answers.Add(1) > 2 {
			return nil
		}
		return request.ResponseKind()
	})
	assert.Equal(t, []string{"b"}, f.drained())
}

// A broker sends nothing where compaction has removed the last records, but also when its storage is slow.
func TestAnEmptyAnswerEndsOnlyACompactedTopic(t *testing.T) {
	t.Parallel()
	f := setUpFake(t, nil)
	compacted := f.sibling("-compacted").create(1, "cleanup.policy=compact")
	f.create(1).put(0, "a")
	compacted.put(0, "a")
	f.intercept(kmsg.Fetch, func(request kmsg.Request) kmsg.Response {
		return fetchAnswer(request, kmsg.FetchResponseTopicPartition{HighWatermark: 1})
	})
	assert.Empty(t, compacted.values())
	assertFails(t, f.readError("kafkaConsumer.pollTimeoutMs=100"), "FAILED_KAFKA", "gave up")
}

func TestDamagedRecords(t *testing.T) {
	t.Parallel()
	f := setUpFake(t, nil).create(1)
	f.put(0, "a")
	var answer atomic.Pointer[kmsg.FetchResponseTopicPartition]
	f.intercept(kmsg.Fetch, func(request kmsg.Request) kmsg.Response { return fetchAnswer(request, *answer.Load()) })
	flipped, old := batchOf(uncompressed, 1, oneRecord), batchOf(uncompressed, 1, oneRecord)
	flipped[len(flipped)-2]++
	old[magicAt] = 1
	for words, batch := range map[string][]byte{
		"checksum": flipped, "before 0.11": old, "unknown codec": batchOf(7, 1, oneRecord),
		"malformed": batchOf(uncompressed, 1, oneRecord[:5]), "EOF": batchOf(gzipCodec, 1, nil),
	} {
		answer.Store(&kmsg.FetchResponseTopicPartition{RecordBatches: batch})
		assertFails(t, f.readError("failOnDataLoss=false"), "FAILED_KAFKA.BAD_RECORDS", words)
	}
	answer.Store(&kmsg.FetchResponseTopicPartition{ErrorCode: kerr.TopicAuthorizationFailed.Code})
	assertFails(t, f.readError(), "FAILED_KAFKA", "TOPIC_AUTHORIZATION_FAILED")
}

func TestAWrongAddress(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0") // It never answers.
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	silent := newFixture(t, listener.Addr().String(), nil, "gosql.network.timeout=100ms")
	assertFails(t, silent.readError(), "FAILED_KAFKA", "timeout")
	other := hangingUp(t).String()
	assertFails(t, silent.write("SELECT 'v' AS value", serversOption+"="+other), "FAILED_KAFKA", other)
}

// misnamed is a listener that gives another address as its own.
type misnamed struct {
	net.Listener
	advertised net.Addr
}

func (m misnamed) Addr() net.Addr { return m.advertised }

func TestABrokerThatAdvertisesAWrongAddress(t *testing.T) {
	t.Parallel()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	listen := func(string, string) (net.Listener, error) { return misnamed{listener, hangingUp(t)}, nil }
	opts := []kfake.Opt{kfake.NumBrokers(1), kfake.SeedTopics(1, "t"), kfake.ListenFn(listen)}
	f := setUpFake(t, opts, "gosql.network.timeout=2s")
	f.address, f.topic = listener.Addr().String(), "t"
	assertFails(t, f.readError(), "FAILED_KAFKA", "advertised.listeners")
	assertFails(t, f.write("SELECT 'v' AS value"), "FAILED_KAFKA", "advertised.listeners")
}

// hangingUp returns an address that closes each connection. That of a closed listener could pass to another test.
func hangingUp(t *testing.T) net.Addr {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return listener.Addr()
}

func TestOneBootstrapServerIsEnough(t *testing.T) {
	f := setUp(t).create(1)
	f.put(0, "a")
	servers := fmt.Sprintf("%s, %s,PLAINTEXT://%s", hangingUp(t), hangingUp(t), f.address)
	assert.Equal(t, "a", f.values(serversOption+"="+servers))
}

func TestABatchCommitsOnlyWhenItIsAcknowledged(t *testing.T) {
	t.Parallel()
	f := setUpFake(t, nil).create(1)
	out := f.sibling("-out").create(1)
	f.put(0, "a")
	var isDeaf atomic.Bool
	isDeaf.Store(true)
	f.control(kmsg.Produce, func(kmsg.Request) (kmsg.Response, bool) { return nil, isDeaf.Load() })
	copying := f.copyTo(out)
	query := f.start(copying.Option("kafka.delivery.timeout.ms", 100))
	assert.ErrorContains(t, query.AwaitTermination(t.Context()), "unacknowledged")
	isDeaf.Store(false)
	require.NoError(t, f.start(copying).ProcessAllAvailable(t.Context()))
	assert.Contains(t, out.values(), "A")
}

// With a timeout of an hour, only a prompt cancellation lets the test end.
func TestCancellationLeavesNothingBehind(t *testing.T) {
	f := setUpFake(t, nil, "gosql.network.timeout=1h").create(1)
	f.put(0, "a")
	f.peer.Close()
	for key, run := range map[kmsg.Key]func(context.Context) error{
		kmsg.Fetch: func(ctx context.Context) error {
			_, err := f.read().Count(ctx)
			return err
		},
		kmsg.Produce: func(ctx context.Context) error { return f.writer("SELECT 'v' AS value").Save(ctx, "") },
	} {
		ctx, cancel := context.WithCancel(t.Context())
		requests, ended := f.ignore(key), make(chan error)
		go func() { ended <- run(ctx) }()
		f.eventually(func() bool { return requests.Load() > 0 })
		cancel()
		assert.ErrorIs(t, <-ended, context.Canceled)
	}
	query := f.start(f.copyTo(f, "startingOffsets=latest"))
	requests := f.ignore(kmsg.ListOffsets)
	f.eventually(func() bool { return requests.Load() > 0 })
	require.NoError(t, query.Stop())
	f.eventually(func() bool {
		stacks := make([]byte, 1<<22)
		text := string(stacks[:runtime.Stack(stacks, true)])
		return !strings.Contains(text, "/pkg/kgo.") && !strings.Contains(text, "kafka.(*pieces)")
	})
}

func TestConnectionsLastAcrossBatches(t *testing.T) {
	t.Parallel()
	f := setUpFake(t, []kfake.Opt{kfake.NumBrokers(1)}).create(1)
	out := f.sibling("-out").create(1)
	query := f.start(f.copyTo(out))
	var handshakes atomic.Int64
	for i := range 10 {
		if i == 2 {
			f.intercept(kmsg.ApiVersions, func(kmsg.Request) kmsg.Response {
				handshakes.Add(1)
				return nil
			})
		}
		f.put(0, fmt.Sprint(i))
		require.NoError(t, query.ProcessAllAvailable(t.Context()))
	}
	assert.Zero(t, handshakes.Load())
	assert.Equal(t, "0 1 2 3 4 5 6 7 8 9", out.values())
}

func TestAllowedURLs(t *testing.T) {
	t.Parallel()
	f := setUpFake(t, []kfake.Opt{kfake.NumBrokers(2)}).create(1)
	f.put(0, "a")
	require.NoError(t, f.fake.MoveTopicPartition(f.topic, 0, 1))
	brokers, root := f.fake.ListenAddrs(), t.TempDir()
	allow := func(path string, brokers ...string) {
		urls := slices.Clone(brokers)
		for i := range urls {
			urls[i] = "kafka://" + urls[i] + path
		}
		f.startSession("gosql.files.root="+root, "gosql.files.allowedUrls="+strings.Join(urls, ","))
	}
	const refused, query = "INSUFFICIENT_PERMISSIONS", "SELECT '$t' AS topic, 'v' AS value"
	allow("")
	assertFails(t, f.readError(), refused, "network source")
	allow("", brokers[1])
	assertFails(t, f.readError(), refused, brokers[0])
	allow("", brokers[0])
	assertFails(t, f.readError(), refused, brokers[1])
	assertFails(t, f.write(query), refused, brokers[1])
	allow("/"+f.topic, brokers...)
	assert.Equal(t, "a", f.values())
	assert.NoError(t, f.write(query))
	assertFails(t, f.readError("subscribe=$t,other"), refused, "/other")
	assertFails(t, f.readError("subscribe", "subscribePattern=$t"), refused, brokers[0])
	assertFails(t, f.write(query, "topic"), refused, brokers[0])
	outside := newIdentity(t).path("cert.pem")
	for _, store := range []string{"truststore", "keystore"} {
		assert.ErrorContains(t, f.readError(protocolOption+"=SSL", "kafka.ssl."+store+".location="+outside), "gosql.files.root")
	}
}
