package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// columns has the places of the columns that make a record, or absent. As in Spark, any other is left out.
type columns struct{ key, value, topic, partition, headers int }

const absent = -1

func findColumns(schema types.Schema, hasTopicOption bool) (c columns, err error) {
	const class = "_LEGACY_ERROR_TEMP_3080"
	find := func(name, wanted string, fits func(types.DataType) bool) int {
		at := slices.Index(schema.Names(), name)
		if at != absent && !fits(schema[at].Type) {
			err = types.Errorf(class, "the column `%s` must be %s for Kafka, not %s", name, wanted, schema[at].Type.SQL())
		}
		return at
	}
	isBytes := func(t types.DataType) bool { return t.IsString() || t == types.BinaryType }
	c = columns{
		key:       find("key", "STRING or BINARY", isBytes),
		value:     find("value", "STRING or BINARY", isBytes),
		topic:     absent,
		partition: find("partition", "INT", func(t types.DataType) bool { return t == types.IntegerType }),
		headers:   find("headers", "ARRAY<STRUCT<key: STRING, value: BINARY>>", isHeaders),
	}
	if !hasTopicOption {
		c.topic = find("topic", "STRING", types.DataType.IsString)
	}
	switch {
	case !hasTopicOption && c.topic == absent:
		return c, types.Errorf(class, "a write to Kafka needs the option topic, or a column of that name")
	case c.value == absent:
		return c, types.Errorf(class, "a write to Kafka needs a column `value`, such as to_json(struct(*)) AS value")
	}
	return c, err
}

func isHeaders(t types.DataType) bool {
	if t.Kind() != types.KindArray || t.Element().Kind() != types.KindStruct || t.Element().NumFields() != 2 {
		return false
	}
	key, value := t.Element().Field(0), t.Element().Field(1)
	return strings.EqualFold(key.Name, "key") && key.Type.IsString() &&
		strings.EqualFold(value.Name, "value") && value.Type == types.BinaryType
}

// writer sends the rows of one task in their order. It goes on while those before await their acknowledgement.
type writer struct {
	*transaction
	ctx              context.Context
	inFlight         []*delivery
	bytes, mostBytes int64 // of those
}

// delivery is the records of one batch on their way.
type delivery struct {
	bytes   int64
	waiting atomic.Int64 // the records that have no outcome yet
	// outcome gets the first failure, or nil once all are acknowledged.
	outcome chan error
}

func (w *writer) Write(b *vector.Batch) error {
	if b.Rows() == 0 {
		return nil
	}
	records, bytes, err := w.recordsOf(b)
	if err != nil {
		return err
	}
	d := &delivery{bytes: bytes, outcome: make(chan error, 1)}
	d.waiting.Store(int64(len(records)))
	w.inFlight, w.bytes = append(w.inFlight, d), w.bytes+bytes
	settle := d.settle
	for i := range records {
		w.client.kafka.Produce(w.ctx, &records[i], settle)
	}
	return w.await(w.mostBytes)
}

func (d *delivery) settle(r *kgo.Record, err error) {
	switch {
	case errors.Is(err, kerr.UnknownTopicOrPartition):
		err = noTopic(r.Topic)
	case err != nil && strings.HasPrefix(err.Error(), "invalid record partitioning"): // It has no type.
		err = fmt.Errorf("the topic %s has no partition %d", r.Topic, r.Partition)
	case err != nil:
		err = fmt.Errorf("the topic %s: %w", r.Topic, err)
	}
	if err != nil {
		d.tell(err) // It does so before it counts, so that no success can come first.
	}
	if d.waiting.Add(-1) == 0 {
		d.tell(nil)
	}
}

func (d *delivery) tell(outcome error) {
	select {
	case d.outcome <- outcome:
	default: // An earlier failure is there.
	}
}

// await waits until the records in flight take at most so many bytes.
func (w *writer) await(most int64) error {
	for w.bytes > most {
		oldest := w.inFlight[0]
		if err := parallel.Await(w.ctx, func() error { return w.awaitOutcome(oldest) }); err != nil {
			return err
		}
		w.inFlight, w.bytes = w.inFlight[1:], w.bytes-oldest.bytes
	}
	return nil
}

// awaitOutcome gives up when no record has been acknowledged for longer than an outage may last.
func (w *writer) awaitOutcome(d *delivery) error {
	ticker := time.NewTicker(100 * time.Millisecond)
	defer ticker.Stop()
	waiting, movedAt := d.waiting.Load(), time.Now()
	for time.Since(movedAt) <= w.client.longestOutage() {
		select {
		case <-w.ctx.Done():
			return context.Cause(w.ctx)
		case err := <-w.client.refusals:
			return err
		case err := <-d.outcome:
			if err == nil || w.ctx.Err() != nil {
				return context.Cause(w.ctx)
			}
			return w.client.explain(err)
		case <-ticker.C:
		}
		if left := d.waiting.Load(); left < waiting {
			waiting, movedAt = left, time.Now()
		}
	}
	err := fmt.Errorf("gave up after %s with records unacknowledged", time.Since(movedAt).Round(time.Millisecond))
	if cause := w.client.connectFailure.Load(); cause != nil {
		err = fmt.Errorf("%w: %w", err, *cause)
	}
	return w.client.explain(err)
}

func (w *writer) Buffered() int64               { return w.bytes }
func (w *writer) Finish() ([]table.Part, error) { return nil, w.await(0) }

// recordsOf returns the rows of a batch as records that borrow nothing from it, and the memory that they take.
func (w *writer) recordsOf(b *vector.Batch) (records []kgo.Record, bytes int64, err error) {
	const perRecord = int64(unsafe.Sizeof(kgo.Record{})) + 64 // The library keeps a promise beside each.
	records = make([]kgo.Record, b.Rows())
	bytes = perRecord * int64(len(records))
	copyOf := func(column int) *vector.Vector {
		if column == absent {
			return nil
		}
		v := vector.New(b.Cols[column].Type)
		v.AppendRows(b.Cols[column], b.Sel)
		bytes += v.Size()
		return v
	}
	keys, values, topics := copyOf(w.columns.key), copyOf(w.columns.value), copyOf(w.columns.topic)
	partitions, headers := copyOf(w.columns.partition), copyOf(w.columns.headers)
	topic := w.topic
	for i := range records {
		if topics != nil && (topics.IsNull(i) || topic == "" || topics.Str(i) != topic) {
			if topic, err = topicAt(topics, i); err != nil {
				return nil, 0, err
			}
		}
		r := &records[i]
		r.Topic, r.Key, r.Value = topic, bytesAt(keys, i), bytesAt(values, i)
		if r.Partition, err = partitionAt(partitions, i); err != nil {
			return nil, 0, err
		}
		if r.Headers, err = headersAt(headers, i); err != nil {
			return nil, 0, err
		}
		bytes += int64(cap(r.Headers)) * int64(unsafe.Sizeof(kgo.RecordHeader{}))
	}
	return records, bytes, nil
}

// bytesAt keeps an empty value apart from NULL, which deletes its key from a compacted topic.
func bytesAt(v *vector.Vector, row int) []byte {
	switch {
	case v == nil || v.IsNull(row):
		return nil
	case len(v.BytesAt(row)) == 0:
		return []byte{}
	}
	return v.BytesAt(row)
}

func topicAt(v *vector.Vector, row int) (string, error) {
	if v.IsNull(row) {
		return "", types.Errorf("KAFKA_NULL_TOPIC_IN_DATA", "a row for Kafka has NULL in the column `topic`")
	}
	if !isTopic(v.Str(row)) {
		return "", badRow("has %q in the column `topic`, which is no name of a topic", v.Str(row))
	}
	return strings.Clone(v.Str(row)), nil
}

func partitionAt(v *vector.Vector, row int) (int32, error) {
	if v == nil || v.IsNull(row) {
		return anyPartition, nil
	}
	number := vector.Values[int32](v)[row]
	if number < 0 {
		return 0, badRow("has %d in the column `partition`; NULL leaves the choice to its key", number)
	}
	return number, nil
}

func headersAt(list *vector.Vector, row int) ([]kgo.RecordHeader, error) {
	if list == nil || list.IsNull(row) {
		return nil, nil
	}
	from, to := list.Range(row)
	pairs, headers := list.Kids[0], make([]kgo.RecordHeader, 0, to-from)
	for i := from; i < to; i++ {
		if pairs.IsNull(i) || pairs.Kids[0].IsNull(i) {
			return nil, badRow("has a header without a key")
		}
		headers = append(headers, kgo.RecordHeader{Key: pairs.Kids[0].Str(i), Value: bytesAt(pairs.Kids[1], i)})
	}
	return headers, nil
}

func badRow(problem string, args ...any) error {
	return types.Errorf("FAILED_KAFKA.BAD_ROW", "a row for Kafka "+problem, args...)
}
