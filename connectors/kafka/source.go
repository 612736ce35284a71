package kafka

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
)

// unbounded is the records of a subscription as they keep arriving.
type unbounded struct {
	stream.Unbounded
	*reading
}

func openStream(_ context.Context, spec table.Spec, settings conf.Settings) (stream.Table, error) {
	r, err := readOptions(spec, settings, true)
	if err != nil {
		return nil, err
	}
	return &unbounded{reading: r}, nil
}

func (*unbounded) Kind() string { return formatName }

func (t *unbounded) NewSource(host stream.Host) (stream.Source, error) {
	return &source{reading: t.reading, logger: host.Logger, busyAt: time.Now()}, nil
}

// source cuts a subscription into ranges. A partition that the start of a range lacks is read from its beginning.
type source struct {
	*reading
	logger *slog.Logger
	client *client // nil until it is needed

	ids       topicIDs // of the topics at the start of the next range
	frozen    *survey
	isChecked bool // The subscription is known to name nothing that never was.

	busyAt     time.Time // when the query last ran a batch
	releasedAt time.Time // when minOffsetsPerTrigger last let a range pass
}

// detail is the [stream.Range.Detail], which checkpoints store. With it a query notices a topic that has been deleted
// and made again, even if that has grown past the old offsets.
type detail struct {
	TopicIDs topicIDs `json:"topicIds"`
}

// survey is the state of the subscription at one moment.
type survey struct {
	ids  topicIDs
	ends offsets
	// beginnings is nil if no range would depend on them.
	beginnings offsets
}

func (s *source) open(ctx context.Context) (err error) {
	if s.client == nil {
		s.client, err = s.connect(ctx, s.logger)
	}
	return err
}

func (s *source) Begin(ctx context.Context) (stream.Offset, error) {
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	places, ids, err := s.resolve(ctx, s.client, s.start)
	if err != nil {
		return nil, err
	}
	s.ids = ids
	return places[0].encode(), nil
}

func (s *source) Freeze(ctx context.Context, start stream.Offset) error {
	from, err := decodeStored(start)
	if err == nil {
		s.frozen, err = s.look(ctx, from)
	}
	return err
}

// look surveys the subscription, and more than once if records seem to be lost.
func (s *source) look(ctx context.Context, from offsets) (*survey, error) {
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	var found survey
	ask := func(partitions []partition, ids topicIDs) (err error) {
		found = survey{ids: ids}
		found.ends, err = s.client.listOffsets(ctx, allAt(partitions, latest), s.isolation)
		isNew := func(p partition) bool { _, ok := from[p]; return !ok || s.isRemade(p, &found) }
		maySkip := !s.failOnDataLoss && s.mostPerBatch > 0 && backlog(from, found.ends) > s.mostPerBatch
		if err == nil && (maySkip || slices.ContainsFunc(partitions, isNew)) {
			found.beginnings, err = s.client.listOffsets(ctx, allAt(partitions, earliest), s.isolation)
		}
		return err
	}
	var missing error
	err := s.confirm(ctx, func() (bool, error) {
		err := s.client.inspect(ctx, s.subscription, ask)
		if !s.isChecked {
			missing = s.subscription.checkFound(found.ends, from)
		}
		return missing != nil || len(s.losses(from, &found)) > 0, err
	})
	s.isChecked = true
	return &found, cmp.Or(err, missing)
}

func (s *source) isRemade(p partition, found *survey) bool {
	return !isSameTopic(s.ids[p.topic], found.ids[p.topic])
}

// losses returns what has happened to the partitions that a range starts in. What retention has deleted
// from them is found when they are read.
func (s *source) losses(from offsets, found *survey) (losses []error) {
	var deleted, remade []partition
	for _, p := range from.partitions() {
		switch end, exists := found.ends[p]; {
		case !exists:
			deleted = append(deleted, p)
		case s.isRemade(p, found):
			remade = append(remade, p)
		case end < from[p]:
			losses = append(losses, dataLoss("PARTITION_OFFSET_CHANGED",
				"the partition %s is to be read from offset %d, but it ends at %d", p, from[p], end))
		}
	}
	if deleted != nil {
		losses = append(losses, dataLoss("PARTITIONS_DELETED",
			"the partitions %v have been deleted, or the options no longer name them", deleted))
	}
	if remade != nil {
		losses = append(losses, dataLoss("PARTITION_OFFSET_CHANGED",
			"the partitions %v have been deleted and made again, or are those of another cluster", remade))
	}
	return losses
}

func (s *source) Next(ctx context.Context, start stream.Offset) (stream.Range, error) {
	from, err := decodeStored(start)
	if err != nil {
		return stream.Range{}, err
	}
	found := s.frozen
	if found == nil {
		if found, err = s.look(ctx, from); err != nil {
			return stream.Range{}, err
		}
	}
	losses := s.losses(from, found)
	for _, loss := range losses {
		if err := s.report(s.client.logger, loss); err != nil {
			return stream.Range{}, err
		}
	}
	first, until, err := s.available(from, found)
	if err != nil {
		return stream.Range{}, err
	}
	if losses == nil && s.holdsBack(backlog(first, until)) {
		until = from
	} else if s.mostPerBatch > 0 {
		until = share(s.mostPerBatch, first, until)
	}
	ids := topicIDs{}
	for p := range until {
		ids[p.topic] = found.ids[p.topic]
	}
	stored, err := json.Marshal(detail{ids})
	return stream.Range{Start: start, End: until.encode(), Detail: stored}, err
}

// Rest implements [stream.Resting]. The longer a query has been idle, the less often it asks the cluster.
func (s *source) Rest() time.Duration {
	const longestRest = 200 * time.Millisecond
	return min(time.Since(s.busyAt)/4, longestRest)
}

// available returns the first offsets that a range could have records at, and the last end that it could have.
func (s *source) available(from offsets, found *survey) (first, until offsets, err error) {
	first, until = offsets{}, maps.Clone(found.ends)
	for _, p := range found.ends.partitions() {
		position, isOld := from[p]
		switch beginning := found.beginnings[p]; {
		case s.isRemade(p, found):
			delete(until, p) // The range after this one finds it as a new partition.
		case s.failOnDataLoss && isOld:
			first[p] = position
		case s.failOnDataLoss && beginning > 0:
			return nil, nil, s.report(s.client.logger, dataLoss("ADDED_PARTITION_DOES_NOT_START_FROM_OFFSET_ZERO",
				"the partition %s is new to the query, and its records before offset %d are already deleted", p, beginning))
		default:
			first[p] = max(position, beginning) // Read warns of what lies between.
		}
	}
	return first, until, nil
}

// holdsBack reports whether so many offsets are to wait for more. As in Spark, those of the first look never do.
func (s *source) holdsBack(waiting int64) bool {
	if s.frozen == nil && waiting < s.leastPerBatch && time.Since(s.releasedAt) < s.longestDelay {
		return true
	}
	s.releasedAt = time.Now()
	return false
}

func (s *source) Read(ctx context.Context, _ *table.Scope, r stream.Range) (table.Snapshot, error) {
	from, errOfStart := decodeStored(r.Start)
	until, errOfEnd := decodeStored(r.End)
	ids, errOfDetail := decodeDetail(r)
	if err := cmp.Or(errOfStart, errOfEnd, errOfDetail, s.open(ctx)); err != nil {
		return nil, err
	}
	return newSnapshot(s.reading, s.client, from, until, ids), nil
}

// Commit tells the cluster nothing, as in Spark.
func (s *source) Commit(_ context.Context, r stream.Range) (err error) {
	s.busyAt = time.Now()
	s.ids, err = decodeDetail(r)
	return err
}

func (s *source) Close() error {
	if s.client != nil {
		s.client.close()
	}
	return nil
}

func decodeStored(offset stream.Offset) (offsets, error) {
	o, err := decodeOffsets(offset)
	if err != nil {
		return nil, fmt.Errorf("the checkpoint has %s in the place of Kafka's offsets: %w", offset, err)
	}
	return o, nil
}

func decodeDetail(r stream.Range) (topicIDs, error) {
	var d detail
	if err := json.Unmarshal(r.Detail, &d); err != nil {
		return nil, fmt.Errorf("the checkpoint has %s in the place of Kafka's topic IDs: %w", r.Detail, err)
	}
	return d.TopicIDs, nil
}
