package kafka

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/gosql-engine/gosql/internal/storage/network"
)

// piece is the start of a span: its record batches as the broker has them, or the news that it has none.
type piece struct {
	span    // what it covers, which is never empty
	batches []byte
	aborted []kmsg.FetchResponseTopicPartitionAbortedTransaction
	loss    error // why the records of the span cannot be had
}

var errNoRecords = errors.New("the broker sends no record")

// fetch returns a piece of about so many bytes. It is larger if its first record batch is.
func (s *snapshot) fetch(ctx context.Context, wanted span, bytes int64) (p piece, err error) {
	var hasFailed bool
	var empties int
	err = s.client.retry(ctx, func() (err error) {
		if hasFailed {
			if p, err = s.findGap(ctx, wanted, empties); err != nil || p.size() > 0 {
				return err
			}
		}
		p, err = s.client.fetchOnce(ctx, wanted, bytes)
		if hasFailed = err != nil; !hasFailed {
			return nil
		}
		if errors.Is(err, errNoRecords) {
			empties++
		}
		return fmt.Errorf("the offset %d of the partition %s: %w", wanted.from, wanted.partition, err)
	})
	return p, err
}

// findGap looks into a failed fetch, and learns the leader anew. It returns the piece that
// has no records and never will, or an empty one if it is worth fetching again.
func (s *snapshot) findGap(ctx context.Context, wanted span, empties int) (piece, error) {
	p := piece{span: wanted}
	var t topic
	var isGone bool
	err := s.confirm(ctx, func() (bool, error) {
		found, err := s.client.describe(ctx, []string{wanted.topic})
		t = found[wanted.topic]
		isGone = t.err == nil && (int(wanted.number) >= len(t.leaders) || !isSameTopic(t.id, wanted.id))
		return isGone, err
	})
	switch {
	case err != nil:
		return piece{}, err
	case t.err != nil:
		return piece{}, fmt.Errorf("the topic %s: %w", t.name, t.err)
	case isGone:
		p.loss = p.lost("the topic has been deleted")
		return p, nil
	}
	beginning, end, err := s.client.extent(ctx, wanted.partition)
	switch {
	case err != nil:
		return piece{}, err
	case wanted.from < beginning:
		p.until = min(wanted.until, beginning)
		p.loss = p.lost("Kafka has deleted them")
		return p, nil
	case wanted.from >= end:
		p.loss = p.lost("the partition ends before them")
		return p, nil
	case empties < 2:
		return piece{}, nil
	}
	// Compaction may have removed the last records. Elsewhere an empty answer may come from slow storage.
	if isCompacted, err := s.client.isCompacted(ctx, wanted.topic); !isCompacted {
		return piece{}, err
	}
	p.until = min(wanted.until, end)
	return p, nil
}

// extent returns where a partition begins and ends, with its open transactions.
func (c *client) extent(ctx context.Context, p partition) (beginning, end int64, err error) {
	beginnings, err := c.listOffsets(ctx, offsets{p: earliest}, readUncommitted)
	if err != nil {
		return 0, 0, err
	}
	ends, err := c.listOffsets(ctx, offsets{p: latest}, readUncommitted)
	return beginnings[p], ends[p], err
}

func (c *client) fetchOnce(ctx context.Context, wanted span, bytes int64) (piece, error) {
	broker, id, err := c.leader(wanted.partition)
	if err != nil {
		return piece{}, err
	}
	if !isSameTopic(id, wanted.id) {
		return piece{}, kerr.UnknownTopicID
	}
	const longestWait = 500 * time.Millisecond // The records are there, so only slow storage takes any of it.
	place := kmsg.NewFetchRequestTopicPartition()
	place.Partition, place.FetchOffset, place.PartitionMaxBytes = wanted.number, wanted.from, int32(bytes)
	request := kmsg.NewPtrFetchRequest()
	request.ReplicaID, request.IsolationLevel = -1, c.isolation
	request.MinBytes, request.MaxWaitMillis = 1, int32(longestWait.Milliseconds())
	request.Topics = []kmsg.FetchRequestTopic{
		{Topic: wanted.topic, TopicID: id, Partitions: []kmsg.FetchRequestTopicPartition{place}},
	}
	answer, err := request.RequestWith(ctx, c.kafka.Broker(broker))
	switch {
	case err != nil:
		return piece{}, err
	case answer.ErrorCode != 0:
		return piece{}, kerr.ErrorForCode(answer.ErrorCode)
	case len(answer.Topics) == 0 || len(answer.Topics[0].Partitions) == 0:
		return piece{}, kerr.ThrottlingQuotaExceeded
	}
	return c.pieceOf(wanted, &answer.Topics[0].Partitions[0])
}

func (c *client) pieceOf(wanted span, answer *kmsg.FetchResponseTopicPartition) (piece, error) {
	if err := kerr.ErrorForCode(answer.ErrorCode); errors.Is(err, kerr.OffsetOutOfRange) {
		return piece{}, network.Transient(err) // The next try finds which records are lost.
	} else if err != nil {
		return piece{}, err
	}
	p := piece{span: wanted, aborted: answer.AbortedTransactions}
	next, rest := wanted.from, answer.RecordBatches
	for next < wanted.until {
		batch, after, err := cutBatch(rest)
		if err != nil {
			return piece{}, p.damaged(err)
		}
		if batch == nil {
			break // The broker cuts the last batch short.
		}
		next, rest = max(next, batch.nextOffset()), after
	}
	if next == wanted.from {
		return piece{}, whyEmpty(wanted, answer, c.isolation)
	}
	p.until, p.batches = min(next, wanted.until), answer.RecordBatches[:len(answer.RecordBatches)-len(rest)]
	c.bytesPerOffset.Store(int64(len(p.batches))/max(next-recordBatch(p.batches).baseOffset(), 1) + 1)
	return p, nil
}

// whyEmpty returns errNoRecords only if the broker would have sent any record of the span.
func whyEmpty(wanted span, answer *kmsg.FetchResponseTopicPartition, isolation int8) error {
	visible := answer.HighWatermark
	if isolation == readCommitted {
		visible = answer.LastStableOffset
	}
	if visible < wanted.until && (visible < answer.HighWatermark || visible <= wanted.from) {
		return kerr.OffsetNotAvailable
	}
	return errNoRecords
}
