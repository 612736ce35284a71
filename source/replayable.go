package source

import (
	"bytes"
	"context"
	"encoding"
	"encoding/json"
	"iter"
	"reflect"
	"time"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

// Replayable is a stream whose rows can be read again, such as a log or a table with a rising ID. So a query on it
// loses no row in a crash. T is as for a [Source], and it may be [Described], [Limited] or a [Committer].
//
// An O is an offset: a place between rows, whose zero value lies before them all. Checkpoints store it with
// encoding/json, and two offsets are the same if their JSON is. One that is a number or a time rises.
// A query makes one call at a time.
type Replayable[T, O any] interface {
	// Latest returns the offset after the rows that have arrived. It does not wait for any, and never goes back.
	// It is called about every 10 ms while there are none, unless the query has an interval.
	Latest(ctx context.Context) (O, error)
	// Rows gives those from start up to end, which must be the same each time. An error ends the query.
	Rows(ctx context.Context, start, end O) iter.Seq2[T, error]
}

// Limited is a [Replayable] that cuts a backlog into several batches.
type Limited[O any] interface {
	// Limit returns the end of the next batch, which lies after start and no further than latest.
	Limit(start, latest O) O
}

// Committer is a [Replayable] that wants to know which rows it may forget.
type Committer[O any] interface {
	// Commit says that the query will never ask for the rows up to end again. It may say so twice.
	Commit(ctx context.Context, end O) error
}

// ReadReplayable returns a source's rows as a stream.
func ReadReplayable[T, O any](spark *session.Session, s Replayable[T, O]) dataframe.DataFrame {
	t, err := replayedOf(s)
	return frameOf(spark, t, err)
}

// RegisterReplayable is [Register] for ReadStream().Format(name). One name may be registered with both.
func RegisterReplayable[T, O any](
	spark *session.Session, name string, open func(ctx context.Context, spec Spec) (Replayable[T, O], error),
) error {
	e := (*engine.Engine)(spark)
	if err := e.CheckGoCode("source.RegisterReplayable of " + name); err != nil {
		return err
	}
	return e.Catalog().RegisterStream(name, opener(name, open, replayedOf[T, O]))
}

// replayed is the [stream.Table] of a Replayable.
type replayed[T, O any] struct {
	stream.Unbounded
	rows   Replayable[T, O]
	name   string
	writer gotype.RowWriter
}

func replayedOf[T, O any](s Replayable[T, O]) (*replayed[T, O], error) {
	name, writer, err := describe[T](s)
	if field := unstoredField(reflect.TypeFor[O]()); field != "" {
		err = types.Errorf("INVALID_PARAMETER_VALUE",
			"the offsets of %s have the field %s, which is not exported, so a checkpoint would lose it", name, field)
	}
	return &replayed[T, O]{rows: s, name: name, writer: writer}, err
}

// unstoredField returns the name of a field of a struct that encoding/json leaves out, or "".
func unstoredField(t reflect.Type) string {
	pointer := reflect.PointerTo(t)
	if t.Kind() != reflect.Struct || pointer.Implements(reflect.TypeFor[json.Unmarshaler]()) ||
		pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return ""
	}
	for field := range t.Fields() {
		if !field.IsExported() && !field.Anonymous {
			return field.Name
		}
	}
	return ""
}

func (t *replayed[T, O]) String() string       { return t.name }
func (t *replayed[T, O]) Schema() types.Schema { return t.writer.Schema }
func (*replayed[T, O]) Kind() string           { return "go replayable" }

func (t *replayed[T, O]) NewSource(host stream.Host) (stream.Source, error) {
	return &replay[T, O]{replayed: t, host: host}, nil
}

// encode gives nil for the zero offset, so that a source without rows starts no batch.
func (t *replayed[T, O]) encode(offset O) (stream.Offset, error) {
	encoded, err := json.Marshal(offset)
	if err != nil {
		return nil, dsl.SourceFailed(t.name, err)
	}
	var zero O
	if first, _ := json.Marshal(zero); string(first) != string(encoded) {
		return encoded, nil
	}
	return nil, nil
}

func (t *replayed[T, O]) decode(encoded stream.Offset) (offset O, err error) {
	if encoded == nil {
		return offset, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields() // After a field is renamed, the query would read all rows again.
	if err := decoder.Decode(&offset); err != nil {
		return offset, types.Errorf("FAILED_READ_SOURCE", "the offset %s does not fit %s: %w", string(encoded), t.name, err)
	}
	return offset, nil
}

// isBefore reports whether a is known to lie before b, as it can be for numbers and times.
func isBefore[O any](a, b O) bool {
	switch x, y := reflect.ValueOf(&a).Elem(), reflect.ValueOf(&b).Elem(); {
	case x.CanInt():
		return x.Int() < y.Int()
	case x.CanUint():
		return x.Uint() < y.Uint()
	case x.CanFloat():
		return x.Float() < y.Float()
	case x.Type() == reflect.TypeFor[time.Time]():
		return any(a).(time.Time).Before(any(b).(time.Time))
	}
	return false
}

// replay is one query's reader of a Replayable.
type replay[T, O any] struct {
	*replayed[T, O]
	host     stream.Host
	latest   stream.Offset
	isFrozen bool
}

func (*replay[T, O]) Begin(context.Context) (stream.Offset, error) { return nil, nil }
func (*replay[T, O]) Close() error                                 { return nil }

func (s *replay[T, O]) Freeze(ctx context.Context, _ stream.Offset) error {
	err := s.look(ctx)
	s.isFrozen = true
	return err
}

// look brings latest up to date.
func (s *replay[T, O]) look(ctx context.Context) (err error) {
	if s.isFrozen {
		return nil
	}
	defer dsl.Recover(s.name, &err)
	latest, err := s.rows.Latest(ctx)
	if err != nil {
		return dsl.SourceFailed(s.name, err)
	}
	s.latest, err = s.encode(latest)
	return err
}

func (s *replay[T, O]) Next(ctx context.Context, start stream.Offset) (r stream.Range, err error) {
	if err := s.look(ctx); err != nil {
		return r, err
	}
	r = stream.Range{Start: start, End: s.latest}
	if r.IsEmpty() {
		return r, nil
	}
	from, latest, err := s.bounds(r)
	if err != nil {
		return r, err
	}
	if s.latest == nil || start != nil && isBefore(latest, from) {
		return r, types.Errorf("FAILED_READ_SOURCE",
			"the query has read %s up to %s, but its Latest has gone back to %v", s.name, string(start), latest)
	}
	if limited, ok := s.rows.(Limited[O]); ok {
		r.End, err = s.limit(limited, r, from, latest)
	}
	return r, err
}

// limit refuses an end that would have rows passed over, or read twice.
func (s *replay[T, O]) limit(by Limited[O], r stream.Range, from, latest O) (_ stream.Offset, err error) {
	defer dsl.Recover(s.name, &err)
	end := by.Limit(from, latest)
	encoded, err := s.encode(end)
	if err != nil {
		return nil, err
	}
	if isBefore(latest, end) || r.Start != nil && (encoded == nil || isBefore(end, from)) {
		return nil, types.Errorf("FAILED_READ_SOURCE",
			"the Limit of %s is %v, which does not lie between %v and %v", s.name, end, from, latest)
	}
	return encoded, nil
}

func (s *replay[T, O]) bounds(r stream.Range) (start, end O, err error) {
	if start, err = s.decode(r.Start); err == nil {
		end, err = s.decode(r.End)
	}
	return start, end, err
}

// Read keeps the rows for the length of the batch, which may look at them more than once.
func (s *replay[T, O]) Read(ctx context.Context, scope *table.Scope, r stream.Range) (table.Snapshot, error) {
	start, end, err := s.bounds(r)
	if err != nil {
		return nil, err
	}
	kept := memtable.NewBuilder(s.host.Pool, s.name, s.writer.Schema, s.host.Settings)
	scope.OnEnd(kept.Discard)
	rows := func() iter.Seq2[T, error] { return s.rows.Rows(ctx, start, end) }
	if err := dsl.Pump(ctx, s.name, s.writer, rows, kept.Add); err != nil {
		return nil, err
	}
	return kept.Table().Snapshot(ctx, scope)
}

func (s *replay[T, O]) Commit(ctx context.Context, r stream.Range) (err error) {
	committer, ok := s.rows.(Committer[O])
	if !ok {
		return nil
	}
	end, err := s.decode(r.End)
	if err != nil {
		return err
	}
	defer dsl.Recover(s.name, &err)
	return dsl.SourceFailed(s.name, committer.Commit(ctx, end))
}
