package kafka

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/types"
)

const serversOption = "kafka.bootstrap.servers"

// The isolation levels, as the protocol numbers them.
const (
	readUncommitted int8 = iota
	readCommitted
)

// cluster is the options that start with "kafka.". Reads and writes take them all, so that they can share one set.
type cluster struct {
	servers  []string
	clientID string
	security security

	allowed storage.Allowed
	topics  []string // that must be allowed at each broker; nil for any

	timeout  time.Duration // of one request
	patience time.Duration // with a cluster that has answered before, and fails now

	isolation  int8
	fetchBytes int64
	producing  []kgo.Opt
}

func readCluster(o *format.Options, settings conf.Settings, topics []string) (_ *cluster, err error) {
	const timeoutsInAnOutage = 6 // By default that is Spark's two minutes, in which a broker can restart.
	c := &cluster{
		clientID: o.String("kafka.client.id", "gosql"),
		allowed:  storage.AllowedBy(settings),
		topics:   topics,
		timeout:  conf.NetworkTimeout.Get(settings),
	}
	c.patience = times(timeoutsInAnOutage, c.timeout)
	if readChoice(o, "kafka.isolation.level", "read_uncommitted", "read_committed") == "read_committed" {
		c.isolation = readCommitted
	}
	c.fetchBytes = o.Int("kafka.max.partition.fetch.bytes", 4<<20, 1)
	c.producing = readProducing(o)
	for _, name := range tuning {
		o.Allow("kafka." + name)
	}
	if c.servers, err = readServers(o); err != nil {
		return nil, err
	}
	for _, server := range c.servers {
		if err := c.checkAllowed(server); err != nil {
			return nil, err
		}
	}
	c.security, err = readSecurity(o, settings)
	return c, err
}

// readServers does not quote a bad value, in which somebody may have put a login.
func readServers(o *format.Options) ([]string, error) {
	servers := splitList(o.String(serversOption, ""))
	for i, server := range servers {
		if _, address, hasListener := strings.Cut(server, "://"); hasListener {
			servers[i] = address // Java's client ignores the listener's name too.
		}
	}
	if len(servers) == 0 || slices.ContainsFunc(servers, isNoAddress) {
		return nil, invalid("Kafka needs the option %s, with hosts and ports as in broker1:9092,broker2:9092", serversOption)
	}
	return servers, nil
}

func isNoAddress(text string) bool {
	host, port, err := net.SplitHostPort(text)
	number, errOfPort := strconv.ParseUint(port, 10, 16)
	return cmp.Or(err, errOfPort) != nil || number == 0 || host == "" || strings.ContainsAny(host, "/@ ")
}

func readProducing(o *format.Options) []kgo.Opt {
	codecs := map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(),
		"lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}
	const brokersDefault, most = 1_000_012, 100 << 20
	opts := []kgo.Opt{
		kgo.ProducerBatchCompression(codecs[readChoice(o, "kafka.compression.type", "none", "gzip", "snappy", "lz4", "zstd")]),
		kgo.ProducerBatchMaxBytes(int32(min(o.Int("kafka.max.request.size", brokersDefault, 512), most))),
	}
	isIdempotent := o.Bool("kafka.enable.idempotence", true)
	if readChoice(o, "kafka.acks", "all", "-1", "1") == "1" { // With 0, a batch would commit with rows unstored.
		opts, isIdempotent = append(opts, kgo.RequiredAcks(kgo.LeaderAck())), false
	}
	if !isIdempotent {
		opts = append(opts, kgo.DisableIdempotentWrite())
	}
	return opts
}

// tuning lists the settings of Java's client that change no result, and that are ignored.
var tuning = []string{
	"allow.auto.create.topics", "batch.size", "buffer.memory", "check.crcs", "client.dns.lookup", "client.rack",
	"compression.gzip.level", "compression.lz4.level", "compression.zstd.level", "connections.max.idle.ms",
	"default.api.timeout.ms", "delivery.timeout.ms", "enable.metrics.push", "fetch.max.bytes", "fetch.max.wait.ms",
	"fetch.min.bytes", "group.id", "heartbeat.interval.ms", "linger.ms", "max.block.ms",
	"max.in.flight.requests.per.connection", "max.poll.interval.ms", "max.poll.records", "metadata.max.age.ms",
	"metadata.max.idle.ms", "partition.assignment.strategy", "receive.buffer.bytes", "reconnect.backoff.max.ms",
	"reconnect.backoff.ms", "request.timeout.ms", "retries", "retry.backoff.max.ms", "retry.backoff.ms",
	"send.buffer.bytes", "session.timeout.ms", "socket.connection.setup.timeout.max.ms",
	"socket.connection.setup.timeout.ms", "ssl.protocol",
}

// finish returns the first bad value, or refuses an option that nobody has asked for.
func finish(o *format.Options, purpose string) error {
	unknown := o.Unknown()
	if o.Err() != nil || len(unknown) == 0 {
		return o.Err()
	}
	advice := "see docs/kafka.md for those that are"
	switch name := unknown[0]; {
	case name == "kafka.auto.offset.reset":
		advice = "set startingOffsets"
	case name == "kafka.enable.auto.commit":
		advice = "the offsets are kept in the query's checkpoint"
	case strings.HasSuffix(name, "serializer"):
		advice = "keys and values are bytes, which CAST, from_json and to_json convert"
	case strings.HasPrefix(name, "ending"):
		advice = "only a read that is no stream has an end"
	case strings.Contains(", "+o.Known()+",", ", kafka."+name+","):
		advice = "it is spelled kafka." + name
	}
	return types.Errorf("UNSUPPORTED_FEATURE", "the option %s is not supported for %s; %s", unknown[0], purpose, advice)
}

func (c *cluster) String() string { return formatName + " " + strings.Join(c.servers, ",") }

// checkAllowed holds for the brokers that the cluster names, as for those of the options.
func (c *cluster) checkAllowed(address string) error {
	if c.topics == nil {
		return c.allowed.Check(formatName, address, "/")
	}
	for _, name := range c.topics {
		if err := c.allowed.Check(formatName, address, "/"+name); err != nil {
			return err
		}
	}
	return nil
}
