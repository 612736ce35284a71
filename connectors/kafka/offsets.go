package kafka

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

type partition struct {
	topic  string
	number int32
}

func (p partition) String() string { return fmt.Sprintf("%s-%d", p.topic, p.number) }

func comparePartitions(a, b partition) int {
	return cmp.Or(cmp.Compare(a.topic, b.topic), cmp.Compare(a.number, b.number))
}

// offsets has an offset, or a time, for each of some partitions.
type offsets map[partition]int64

// These stand for the two ends of a partition, in options as in the protocol.
const (
	latest   = -1
	earliest = -2
)

// allAt returns the same offset for each partition.
func allAt(partitions []partition, offset int64) offsets {
	o := make(offsets, len(partitions))
	for _, p := range partitions {
		o[p] = offset
	}
	return o
}

func (o offsets) partitions() []partition { return slices.SortedFunc(maps.Keys(o), comparePartitions) }

// encode returns Spark's JSON, such as {"events":{"0":23,"1":5}}, with sorted keys. Checkpoints store it.
func (o offsets) encode() json.RawMessage {
	byTopic := map[string]map[int32]int64{}
	for p, offset := range o {
		if byTopic[p.topic] == nil {
			byTopic[p.topic] = map[int32]int64{}
		}
		byTopic[p.topic][p.number] = offset
	}
	text, _ := json.Marshal(byTopic) // Such a map does not fail.
	return text
}

func decodeOffsets(text []byte) (offsets, error) {
	var byTopic map[string]map[int32]*int64
	if err := json.Unmarshal(text, &byTopic); err != nil {
		return nil, err
	}
	o := offsets{}
	for topic, byNumber := range byTopic {
		for number, offset := range byNumber {
			if offset == nil {
				return nil, errors.New("an offset is null")
			}
			o[partition{topic, number}] = *offset
		}
	}
	return o, nil
}

// backlog counts the offsets from one place to another.
func backlog(from, until offsets) (total int64) {
	for p, end := range until {
		total += max(end-from[p], 0)
	}
	return total
}

// share returns the end of a batch of about so many offsets. As in Spark, each partition gets a part in
// proportion to its backlog, rounded down, but at least one.
func share(limit int64, from, until offsets) offsets {
	total, ends := float64(backlog(from, until)), maps.Clone(until)
	for p, end := range until {
		waiting := float64(end - from[p])
		if part := max(math.Floor(float64(limit)*(waiting/total)), 1); waiting > 0 && part < waiting {
			ends[p] = from[p] + int64(part)
		}
	}
	return ends
}
