// Package rate has Spark's two streams of numbered rows, for tests and benchmarks: so many rows a second,
// or so many a batch. It is not offered to users and may change.
package rate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/types"
)

// The names of the formats.
const (
	Name           = "rate"
	MicroBatchName = "rate-micro-batch"
)

// place is an offset, as checkpoints store it: the value of the next row, and its time in milliseconds.
type place struct {
	Value int64 `json:"offset"`
	Time  int64 `json:"timestamp"`
	// Seconds counts those since the first run began. It stays 0 for rate-micro-batch.
	Seconds int64 `json:"seconds,omitempty"`
}

// numbers is a [stream.Table].
type numbers struct {
	stream.Unbounded
	kind       string
	partitions int64 // or 0 for as many as workers
	first      func() place
	// after returns where a batch ends that starts at a place, at some time.
	after func(start place, now time.Time) place
}

// Open returns the stream rate.
func Open(spec table.Spec) (stream.Table, error) {
	options := format.NewOptions(spec.Options)
	perSecond := options.Int("rowsPerSecond", 1, 1)
	rampUp := rampUpSeconds(options)
	t := &numbers{kind: Name, partitions: options.Int("numPartitions", 0, 1)}
	t.first = func() place { return place{Time: time.Now().UnixMilli()} }
	t.after = func(start place, now time.Time) place {
		passed := max(0, (now.UnixMilli()-start.Time)/1000)
		end := place{Time: start.Time + 1000*passed, Seconds: start.Seconds + passed}
		rows := rowsUntil(end.Seconds, perSecond, rampUp) - rowsUntil(start.Seconds, perSecond, rampUp)
		end.Value = start.Value + rows
		if float64(perSecond)*float64(end.Seconds) >= math.MaxInt64 {
			end.Value = -1
		}
		return end
	}
	return t, stream.FinishOptions(spec, options)
}

func rampUpSeconds(options *format.Options) int64 {
	text := strings.Replace(options.String("rampUpTime", "0"), "min", "m", 1)
	if strings.Trim(text, "0123456789") == "" {
		text += "s"
	}
	rampUp, err := time.ParseDuration(text)
	if err != nil || rampUp < 0 {
		options.Invalid("rampUpTime", "it takes a time such as 30s or 5m")
	}
	return int64(rampUp / time.Second)
}

// rowsUntil counts the rows of the first seconds. While it ramps up, the rate grows by the same step each second.
func rowsUntil(seconds, perSecond, rampUp int64) int64 {
	ramping := min(seconds, rampUp)
	return ramping*(ramping+1)/2*(perSecond/(rampUp+1)) + (seconds-ramping)*perSecond
}

// OpenMicroBatch returns the stream rate-micro-batch.
func OpenMicroBatch(spec table.Spec) (stream.Table, error) {
	options := format.NewOptions(spec.Options)
	perBatch := options.Int("rowsPerBatch", 0, 1)
	began, advance := options.Int("startTimestamp", 0, 0), options.Int("advanceMillisPerBatch", 1000, 0)
	t := &numbers{kind: MicroBatchName, partitions: options.Int("numPartitions", 0, 1)}
	t.first = func() place { return place{Time: began} }
	t.after = func(start place, _ time.Time) place {
		return place{Value: start.Value + perBatch, Time: start.Time + advance}
	}
	if err := stream.FinishOptions(spec, options); err != nil || perBatch > 0 {
		return t, err
	}
	return nil, types.Errorf("INVALID_PARAMETER_VALUE", "%s needs the option rowsPerBatch", MicroBatchName)
}

func (t *numbers) String() string { return t.kind }
func (t *numbers) Kind() string   { return t.kind }

func (*numbers) Schema() types.Schema {
	return types.Schema{
		{Name: "timestamp", Type: types.TimestampType, Nullable: true}, {Name: "value", Type: types.LongType, Nullable: true},
	}
}

func (t *numbers) NewSource(stream.Host) (stream.Source, error) { return &source{numbers: t}, nil }

type source struct {
	*numbers
	frozen stream.Offset // the end of the last range, after Freeze
}

func (s *source) Begin(context.Context) (stream.Offset, error) { return json.Marshal(s.first()) }

// Freeze allows one more batch.
func (s *source) Freeze(ctx context.Context, start stream.Offset) error {
	r, err := s.Next(ctx, start)
	s.frozen = r.End
	return err
}

func (s *source) Next(_ context.Context, start stream.Offset) (r stream.Range, err error) {
	r = stream.Range{Start: start, End: s.frozen}
	if s.frozen != nil {
		return r, nil
	}
	var from place
	if err := json.Unmarshal(start, &from); err != nil {
		return r, fmt.Errorf("the offset of %s: %w", s.kind, err)
	}
	to := s.after(from, time.Now())
	if to.Value < from.Value || to.Time < from.Time || to.Time > math.MaxInt64/1000 {
		return r, types.Errorf("ARITHMETIC_OVERFLOW", "%s has run out of values or times", s.kind)
	}
	r.End, err = json.Marshal(to)
	return r, err
}

func (s *source) Read(_ context.Context, _ *table.Scope, r stream.Range) (table.Snapshot, error) {
	var from, to place
	if err := errors.Join(json.Unmarshal(r.Start, &from), json.Unmarshal(r.End, &to)); err != nil {
		return nil, fmt.Errorf("the offset of %s: %w", s.kind, err)
	}
	rows := &snapshot{first: from.Value, count: to.Value - from.Value, began: from.Time, partitions: s.partitions}
	if s.kind == Name && rows.count > 0 {
		rows.step = float64(to.Time-from.Time) / float64(rows.count)
	}
	return rows, nil
}

func (*source) Commit(context.Context, stream.Range) error { return nil }
func (*source) Close() error                               { return nil }
