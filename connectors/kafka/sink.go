package kafka

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/types"
)

// writing is the options of a write.
type writing struct {
	*cluster
	topic    string // empty if each row has its own
	settings conf.Settings
}

func readWriting(target table.Target, settings conf.Settings) (_ *writing, err error) {
	o := format.NewOptions(target.Options)
	if _, hasPath := o.All()["path"]; hasPath || target.Path != "" {
		return nil, invalid("a Kafka topic has no path; name it in the option topic")
	}
	if len(target.PartitionBy) > 0 {
		return nil, invalid("a Kafka topic has no partition columns; give the rows a column key, or partition")
	}
	w := &writing{topic: strings.TrimSpace(o.String("topic", "")), settings: settings}
	var topics []string
	if has(o, "topic") {
		if topics = []string{w.topic}; !isTopic(w.topic) {
			return nil, invalid("the option topic takes the name of one topic, not %q", w.topic)
		}
	}
	if w.cluster, err = readCluster(o, settings, topics); err != nil {
		return nil, err
	}
	w.patience = readMillis(o, "kafka.delivery.timeout.ms", w.patience)
	return w, finish(o, "writing to Kafka")
}

func (w *writing) String() string { return w.cluster.String() + "/" + w.topic }

// newProducer returns a client that has reached the cluster, and may reach all its brokers.
func (w *writing) newProducer(ctx context.Context) (*client, error) {
	const shortestPause = 100 * time.Millisecond
	opts := []kgo.Opt{
		kgo.RecordPartitioner(partitioner{}),
		kgo.AllowAutoTopicCreation(), // As with Java's producer, the broker decides.
		kgo.ProducerLinger(0),
		kgo.MaxBufferedRecords(math.MaxInt32), // Each writer keeps to its budget.
		kgo.MetadataMinAge(shortestPause),
		kgo.MetadataMaxAge(time.Minute), // So soon are new partitions used.
		kgo.UnknownTopicRetries(15),     // They take some seconds, in which the broker may make the topic.
		kgo.RetryBackoffFn(func(tries int) time.Duration { return time.Duration(min(tries+1, 10)) * shortestPause }),
		kgo.ProduceRequestTimeout(min(max(w.timeout, shortestPause), time.Hour)),
	}
	c, err := w.connect(ctx, nil, append(opts, w.producing...)...)
	if err != nil {
		return nil, err
	}
	err = c.retry(ctx, func() error {
		_, err := c.describe(ctx, append([]string{}, w.topics...))
		return err
	})
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

// sink returns one whose writes go through the producer that a function gives.
func (w *writing) sink(producer func(context.Context, *table.Scope) (*client, error)) *table.Sink {
	begin := func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		if intent.Mode == table.Overwrite || intent.Mode == table.Ignore {
			return nil, errAppendOnly
		}
		columns, err := findColumns(intent.Schema, w.topic != "")
		if err != nil {
			return nil, err
		}
		c, err := producer(ctx, scope)
		if err != nil {
			return nil, err
		}
		return &transaction{c, w.topic, columns}, nil
	}
	return &table.Sink{Location: w.String(), Settings: w.settings, Begin: begin}
}

var errAppendOnly = types.Errorf("_LEGACY_ERROR_TEMP_3081",
	"a Kafka topic can only be appended to, so the save mode must be append or the default")

func newSink(target table.Target, settings conf.Settings) (*table.Sink, error) {
	w, err := readWriting(target, settings)
	if err != nil {
		return nil, err
	}
	return w.sink(func(ctx context.Context, scope *table.Scope) (*client, error) {
		c, err := w.newProducer(ctx)
		if err == nil {
			scope.OnEnd(c.close)
		}
		return c, err
	}), nil
}

// streamSink appends each batch as often as it is given, in any output mode, over connections that last.
type streamSink struct {
	stream.Sink
	producer *client
}

func newStreamSink(
	ctx context.Context, target table.Target, output stream.Output, settings conf.Settings,
) (stream.Sink, error) {
	w, err := readWriting(target, settings)
	if err != nil {
		return nil, err
	}
	if _, err := findColumns(output.Schema, w.topic != ""); err != nil {
		return nil, err
	}
	c, err := w.newProducer(ctx)
	if err != nil {
		return nil, err
	}
	sink := w.sink(func(context.Context, *table.Scope) (*client, error) { return c, nil })
	return streamSink{stream.Repeating(sink, table.Append), c}, nil
}

func (s streamSink) Close() error {
	s.producer.close()
	return nil
}

// transaction is one write. Unlike others, its rows are seen as soon as they are sent, and stay if it fails.
type transaction struct {
	client  *client
	topic   string
	columns columns
}

func (t *transaction) NewWriter(ctx context.Context, budget int64) (table.Writer, error) {
	const enoughInFlight = 16 << 20
	return &writer{transaction: t, ctx: ctx, mostBytes: min(budget/2, enoughInFlight)}, nil
}

func (*transaction) Parts(context.Context, [][]string) ([]table.Part, error) {
	return nil, errAppendOnly
}

// Commit has nothing to do, since a writer finishes only when all its records are acknowledged.
func (*transaction) Commit(context.Context, table.Change) error { return nil }

// anyPartition is the partition of a record that leaves the choice to the partitioner.
const anyPartition = -1

// partitioner sends a record to the partition that it names. It places any other as Java's does: by
// the murmur2 hash of its key or, without a key, where the last one went until that record batch is sent.
type partitioner struct{ kgo.TopicPartitioner }

func (partitioner) ForTopic(topic string) kgo.TopicPartitioner {
	return partitioner{kgo.StickyKeyPartitioner(nil).ForTopic(topic)}
}

func (p partitioner) RequiresConsistency(r *kgo.Record) bool {
	return r.Partition != anyPartition || p.TopicPartitioner.RequiresConsistency(r)
}

func (p partitioner) Partition(r *kgo.Record, partitions int) int {
	if r.Partition != anyPartition {
		return int(r.Partition)
	}
	return p.TopicPartitioner.Partition(r, partitions)
}

func (p partitioner) OnNewBatch() { p.TopicPartitioner.(kgo.TopicPartitionerOnNewBatch).OnNewBatch() }
