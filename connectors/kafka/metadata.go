package kafka

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/gosql-engine/gosql/internal/parallel"
)

// The requests here are each tried once. Their callers go through [client.retry].

// layout has the topics that exist, by name.
type layout map[string]topic

type topic struct {
	name       string
	id         uuid.UUID // differs once the topic is deleted and made again; zero before Kafka 2.8
	leaders    []int32   // the broker of each partition, or noLeader
	isInternal bool
	err        error // why it cannot be used
}

const noLeader = -1

// isSameTopic reports whether two IDs may be those of one topic.
func isSameTopic(a, b uuid.UUID) bool { return a == b || a == uuid.Nil || b == uuid.Nil }

// describe asks for some topics, or for all if names is nil. It creates none.
func (c *client) describe(ctx context.Context, names []string) (layout, error) {
	request := kmsg.NewPtrMetadataRequest()
	for _, name := range names {
		request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
	}
	answer, err := request.RequestWith(ctx, c.kafka)
	if err != nil {
		return nil, err
	}
	c.hasAnswered.Store(true)
	found := layout{}
	for _, t := range answer.Topics {
		if t.Topic != nil && t.ErrorCode != kerr.UnknownTopicOrPartition.Code {
			found[*t.Topic] = topicOf(t)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if names == nil {
		clear(c.known)
	}
	maps.Copy(c.known, found)
	return found, nil
}

func topicOf(answer kmsg.MetadataResponseTopic) topic {
	t := topic{name: *answer.Topic, id: answer.TopicID, isInternal: answer.IsInternal}
	t.err = kerr.ErrorForCode(answer.ErrorCode)
	t.leaders = slices.Repeat([]int32{noLeader}, len(answer.Partitions))
	for _, p := range answer.Partitions {
		if p.Partition >= 0 && int(p.Partition) < len(t.leaders) {
			t.leaders[p.Partition] = p.Leader
		}
	}
	return t
}

// leader returns the broker that had a partition when its topic was last described, and the ID of that topic.
func (c *client) leader(p partition) (int, uuid.UUID, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	t := c.known[p.topic]
	if int(p.number) >= len(t.leaders) || t.leaders[p.number] == noLeader {
		return 0, t.id, fmt.Errorf("the partition %s: %w", p, kerr.LeaderNotAvailable)
	}
	return int(t.leaders[p.number]), t.id, nil
}

// listOffsets returns, for each partition, its latest or earliest offset, or that of its first record from a time on.
// It gives -1 where there is no such record.
func (c *client) listOffsets(ctx context.Context, asked offsets, isolation int8) (offsets, error) {
	requests := map[int]*kmsg.ListOffsetsRequest{}
	for _, p := range asked.partitions() {
		broker, _, err := c.leader(p)
		if err != nil {
			return nil, err
		}
		if requests[broker] == nil {
			requests[broker] = kmsg.NewPtrListOffsetsRequest()
			requests[broker].IsolationLevel = isolation
			requests[broker].TimeoutMillis = int32(min(c.timeout.Milliseconds(), 1<<30))
		}
		addQuestion(requests[broker], p, asked[p])
	}
	brokers := slices.Collect(maps.Keys(requests))
	answers := make([]*kmsg.ListOffsetsResponse, len(brokers))
	err := parallel.Overlap(ctx, len(brokers), func(ctx context.Context, i int) (err error) {
		answers[i], err = requests[brokers[i]].RequestWith(ctx, c.kafka.Broker(brokers[i]))
		return err
	})
	if err != nil {
		return nil, err
	}
	found, err := offsetsIn(answers)
	if err == nil && len(found) != len(asked) {
		err = errors.New("a broker has left a partition out of its answer")
	}
	return found, err
}

// addQuestion takes the partitions of one topic in a row.
func addQuestion(request *kmsg.ListOffsetsRequest, p partition, time int64) {
	if n := len(request.Topics); n == 0 || request.Topics[n-1].Topic != p.topic {
		request.Topics = append(request.Topics, kmsg.ListOffsetsRequestTopic{Topic: p.topic})
	}
	question := kmsg.NewListOffsetsRequestTopicPartition()
	question.Partition, question.Timestamp = p.number, time
	last := &request.Topics[len(request.Topics)-1]
	last.Partitions = append(last.Partitions, question)
}

func offsetsIn(answers []*kmsg.ListOffsetsResponse) (offsets, error) {
	found := offsets{}
	for _, answer := range answers {
		for _, t := range answer.Topics {
			for _, place := range t.Partitions {
				p := partition{t.Topic, place.Partition}
				if err := kerr.ErrorForCode(place.ErrorCode); err != nil {
					return nil, fmt.Errorf("the partition %s: %w", p, err)
				}
				found[p] = place.Offset
			}
		}
	}
	return found, nil
}

// isCompacted is false, too, for a client that may not see the topic's configuration.
func (c *client) isCompacted(ctx context.Context, name string) (bool, error) {
	request := kmsg.NewPtrDescribeConfigsRequest()
	request.Resources = []kmsg.DescribeConfigsRequestResource{
		{ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: name, ConfigNames: []string{"cleanup.policy"}},
	}
	answer, err := request.RequestWith(ctx, c.kafka)
	if err != nil || len(answer.Resources) == 0 {
		return false, err
	}
	return slices.ContainsFunc(answer.Resources[0].Configs, func(config kmsg.DescribeConfigsResponseResourceConfig) bool {
		return config.Name == "cleanup.policy" && config.Value != nil && slices.Contains(splitList(*config.Value), "compact")
	}), nil
}

// topicIDs has the ID of each topic that is read, by its name.
type topicIDs map[string]uuid.UUID

// inspect calls ask with the partitions of a subscription that exist, and does both again after a passing failure.
func (c *client) inspect(ctx context.Context, s subscription, ask func([]partition, topicIDs) error) error {
	return c.retry(ctx, func() error {
		found, err := c.describe(ctx, s.topics)
		if err != nil {
			return err
		}
		partitions, err := s.partitionsIn(found)
		if err != nil {
			return err
		}
		ids := topicIDs{}
		for _, p := range partitions {
			ids[p.topic] = found[p.topic].id
		}
		return ask(partitions, ids)
	})
}
