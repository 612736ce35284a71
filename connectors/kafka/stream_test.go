package kafka

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/streaming"
)

func TestAStreamStartsAtTheLatestOffsetsOnlyOnce(t *testing.T) {
	f := setUp(t).create(2).follower()
	f.put(0, "old")
	assert.Empty(t, f.drained("startingOffsets"))
	f.put(0, "a")
	f.put(1, "b c")
	assert.Equal(t, []string{"a b c"}, f.drained("startingOffsets"))
	assert.Empty(t, f.drained("startingOffsets=earliest"))
}

// The ends are those of Spark 4.1.2 on the same partitions.
func TestBatchesAreCutAsInSpark(t *testing.T) {
	f := setUp(t).create(3)
	for partition, count := range []int{20, 7, 1} {
		f.put(int32(partition), strings.Repeat("x ", count))
	}
	query := f.start(f.follow("maxOffsetsPerTrigger=6").WriteStream().Format("noop").Trigger(streaming.AvailableNow()))
	require.NoError(t, query.AwaitTermination(t.Context()))
	var got, want []string
	for _, p := range query.RecentProgress() {
		got = append(got, fmt.Sprintf("%d %s", p.NumInputRows, p.Sources[0].EndOffset))
	}
	for _, cut := range [][3]int{{6, 4, 1}, {5, 8, 2}, {5, 12, 3}, {6, 16, 5}, {6, 20, 7}} {
		want = append(want, fmt.Sprintf(`%d {"%s":{"0":%d,"1":%d,"2":1}}`, cut[0], f.topic, cut[1], cut[2]))
	}
	assert.Equal(t, want, got)
}

func TestAvailableNowLeavesWhatComesLater(t *testing.T) {
	f := setUp(t).create(1).follower()
	f.put(0, "a b c")
	f.before = func() error { return f.peer.ProduceSync(t.Context(), recordsOf(0, "later")...).FirstErr() }
	assert.Equal(t, []string{"a b", "c"}, f.drained("maxOffsetsPerTrigger=2", "minOffsetsPerTrigger=2"))
}

func TestFewOffsetsWaitForMore(t *testing.T) {
	f := setUp(t).create(1).follower()
	f.put(0, "a")
	query := f.start(f.stream("minOffsetsPerTrigger=3", "maxTriggerDelay=1h"))
	assert.Equal(t, "a", f.caughtUp(query))
	f.put(0, "b c")
	assert.Empty(t, f.caughtUp(query))
	f.put(0, "d")
	assert.Equal(t, "b c d", f.caughtUp(query))
	require.NoError(t, query.Stop())

	query = f.start(f.stream("minOffsetsPerTrigger=3", "maxTriggerDelay=20ms"))
	assert.Empty(t, f.caughtUp(query))
	f.put(0, "e")
	f.eventually(func() bool { return f.caughtUp(query) == "e" })
}

func TestNewPartitionsAndTopicsAreReadFromTheirBeginning(t *testing.T) {
	f := setUp(t).follower()
	query := f.start(f.stream("subscribe", "subscribePattern=$t.*", "startingOffsets=latest"))
	assert.Empty(t, f.caughtUp(query))
	f.create(1).put(0, "a")
	assert.Equal(t, "a", f.caughtUp(query))
	f.grow(2)
	f.put(1, "b")
	f.sibling("-x").create(1).put(0, "c")
	assert.Equal(t, "b c", f.caughtUp(query))
}

var errSink = errors.New("the sink is down")

// leavePending runs the query up to a batch that is planned, and not read.
func (f *follower) leavePending() {
	f.before = func() error { return errSink }
	require.ErrorIs(f.t, f.drain(), errSink)
	f.before = nil
}

func TestABatchThatFailedIsReadAgain(t *testing.T) {
	f := setUp(t).create(1).follower()
	f.put(0, "a b")
	f.leavePending()
	f.put(0, "c")
	assert.Equal(t, []string{"a b", "c"}, f.drained())
}

func TestDataLoss(t *testing.T) {
	remake := func(words string) func(*follower) {
		return func(f *follower) {
			f.drop()
			f.create(1).put(0, words)
		}
	}
	for name, c := range map[string]struct {
		lose               func(*follower) // after the query has read a and b
		subclass, goesOnTo string
	}{
		"retention": {func(f *follower) {
			f.put(0, "c d e")
			f.expire(4)
		}, "COULD_NOT_READ_OFFSET_RANGE", "e"},
		"a deleted topic":            {(*follower).drop, "PARTITIONS_DELETED", ""},
		"a topic made again shorter": {remake("x"), "PARTITION_OFFSET_CHANGED", "x"},
		"a topic made again as long": {remake("x y"), "PARTITION_OFFSET_CHANGED", "x y"},
		"a topic made again longer":  {remake("x y z"), "PARTITION_OFFSET_CHANGED", "x y z"},
		"a topic made again under a batch": {func(f *follower) {
			f.put(0, "c")
			f.leavePending()
			remake("x y z")(f)
		}, "COULD_NOT_READ_OFFSET_RANGE", "x y z"},
		"a new topic without its beginning": {func(f *follower) {
			other := f.sibling("-x").create(1)
			other.put(0, "x y")
			other.expire(1)
		}, "ADDED_PARTITION_DOES_NOT_START_FROM_OFFSET_ZERO", "y"},
	} {
		t.Run(name, func(t *testing.T) {
			f := setUp(t).create(1).follower()
			byPattern := []string{"subscribe", "subscribePattern=$t.*"}
			f.put(0, "a b")
			assert.Equal(t, []string{"a b"}, f.drained(byPattern...))
			c.lose(f)
			err := f.drain(byPattern...)
			assert.ErrorContains(t, err, "KAFKA_DATA_LOSS."+c.subclass)
			assert.ErrorContains(t, err, "failOnDataLoss")
			assert.Empty(t, f.take())
			assert.NotContains(t, f.log.String(), "missed")
			assert.Equal(t, c.goesOnTo, strings.Join(f.drained(append(byPattern, "failOnDataLoss=false")...), " "))
			assert.Contains(t, f.log.String(), "may have been missed")
			assert.Empty(t, f.drained(byPattern...), "the loss is behind it")
		})
	}
}

func TestATopicIsRecognizedAfterABatchWithoutRecords(t *testing.T) {
	f := setUp(t).create(1).follower()
	f.put(0, "old")
	assert.Empty(t, f.drained("startingOffsets=latest"))
	f.drop()
	f.create(1).put(0, "x y")
	assert.ErrorContains(t, f.drain(), "made again")
}

func TestAStartBeyondTheEnd(t *testing.T) {
	f := setUp(t).create(1).follower()
	f.put(0, "a")
	const start = `startingOffsets={"$t":{"0":5}}`
	assert.ErrorContains(t, f.drain(start), "KAFKA_DATA_LOSS.PARTITION_OFFSET_CHANGED")
	assert.Empty(t, f.drained(start, "failOnDataLoss=false"))
	f.put(0, "b")
	assert.Equal(t, []string{"b"}, f.drained(start))
}

func TestALimitIsNotSpentOnDeletedOffsets(t *testing.T) {
	f := setUp(t).create(1).follower()
	assert.Empty(t, f.drained())
	f.put(0, "a b c d e f")
	f.expire(3)
	assert.Equal(t, []string{"d e", "f"}, f.drained("maxOffsetsPerTrigger=2", "failOnDataLoss=false"))
}

func TestAStreamRefusesATopicThatNeverWas(t *testing.T) {
	f := setUp(t).create(1).follower()
	assertFails(t, f.drain("subscribe=$t-none"), "TABLE_OR_VIEW_NOT_FOUND", f.topic+"-none")
	assert.Empty(t, f.drained())
	assert.ErrorContains(t, f.drain("subscribe=$t,$t-none", "failOnDataLoss=false"), "no topic "+f.topic+"-none")
}
