package kafka

import (
	"context"

	"github.com/google/uuid"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
)

// span is some offsets of one partition. Compaction and transactions leave offsets that have no record.
type span struct {
	partition
	id          uuid.UUID // of the topic
	from, until int64
}

func (s span) size() int64 { return s.until - s.from }

func (s span) lost(cause string) error {
	return dataLoss("COULD_NOT_READ_OFFSET_RANGE",
		"cannot read the offsets %d to %d of the partition %s, since %s", s.from, s.until-1, s.partition, cause)
}

// snapshot is the records of some spans, in the order of topic, partition and offset.
type snapshot struct {
	*reading
	client *client
	spans  []span
	size   int64
}

func newSnapshot(r *reading, c *client, from, until offsets, ids topicIDs) *snapshot {
	s := &snapshot{reading: r, client: c, size: backlog(from, until)}
	for _, p := range until.partitions() {
		if from[p] < until[p] {
			s.spans = append(s.spans, span{p, ids[p.topic], from[p], until[p]})
		}
	}
	return s
}

// Repeatable returns true, as records never change. Only compaction can take one away without an error or a warning.
func (*snapshot) Repeatable() bool { return true }

func (s *snapshot) Stats(context.Context) (format.Stats, error) {
	return format.Stats{Rows: s.size}, nil
}

// Scan gives each split the same number of offsets, so that one large partition keeps all workers busy.
func (s *snapshot) Scan(_ context.Context, request table.Request) (table.Scan, error) {
	var scan table.Scan
	var last *split
	var room int64
	for _, rest := range s.spans {
		for rest.size() > 0 {
			if room == 0 {
				last, room = &split{snapshot: s, request: request.Request}, s.splitSize(request.Workers)
				scan.Splits = append(scan.Splits, last)
			}
			head := rest
			head.until = rest.from + min(rest.size(), room)
			last.spans = append(last.spans, head)
			rest.from, room = head.until, room-head.size()
		}
	}
	return scan, nil
}

func (s *snapshot) splitSize(workers int) int64 {
	// A cut costs a round trip that nothing overlaps, and fetches a record batch twice.
	const perWorker, worthATask, mostSplits = 2, 5000, 1 << 16
	each := func(splits int64) int64 { return (s.size-1)/splits + 1 }
	size := max(each(int64(perWorker*max(workers, 1))), worthATask)
	if s.leastSplits > 0 {
		size = min(size, max(s.size/s.leastSplits, 1))
	}
	if s.mostPerSplit > 0 {
		size = min(size, s.mostPerSplit)
	}
	return max(size, each(mostSplits))
}

type split struct {
	*snapshot
	request format.Request
	spans   []span
}
