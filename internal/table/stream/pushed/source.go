package pushed

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/types"
)

// Once so much is waiting for its batch, no more is received, which holds up the sender.
const (
	mostRows  = 1 << 20
	mostBytes = 64 << 20
)

// feed is where the rows of one query come from.
type feed[T any] struct {
	values <-chan T
	// start, if set, sends the values. It runs on a goroutine of its own, from the first batch on.
	start func()
	// copied, if set, is told once a value is no longer needed.
	copied chan<- struct{}
	// failure is set before values is closed.
	failure error
	close   func()
}

// inbox has the rows that have been received and not committed.
type inbox struct {
	batch   *memtable.Builder // those of the batch under way, or nil
	end     stream.Offset     // of that batch
	waiting *memtable.Builder // those after it, or nil
}

func (in *inbox) discard() {
	for _, rows := range []*memtable.Builder{in.batch, in.waiting} {
		if rows != nil {
			rows.Discard()
		}
	}
}

// source receives rows while a batch runs, and between batches. Its offset counts them.
type source[T any] struct {
	is    Description
	host  stream.Host
	feed  feed[T]
	inbox *inbox

	// While rows are being received, due is open, and what follows belongs to that goroutine, as inbox.waiting does.
	due     chan struct{}
	stopped chan error
	sink    *gotype.Sink[T]
	isFull  bool
	isEnded bool // or frozen
}

func (*source[T]) Begin(context.Context) (stream.Offset, error) { return nil, nil }

// Freeze takes what a channel holds.
func (s *source[T]) Freeze(context.Context, stream.Offset) error {
	if s.feed.start != nil {
		return types.Errorf("UNSUPPORTED_FEATURE",
			"%s cannot tell which rows are available now; with another trigger, the query ends when the rows do", s.is.Name)
	}
	s.receive()
	err := s.pause()
	s.isEnded = true
	return err
}

func (s *source[T]) Next(_ context.Context, start stream.Offset) (stream.Range, error) {
	if s.feed.start != nil {
		go s.feed.start()
		s.feed.start = nil
	}
	s.receive()
	if err := s.pause(); err != nil {
		return stream.Range{}, err
	}
	in := s.inbox
	if in.batch == nil {
		in.batch, in.waiting, s.isFull = in.waiting, nil, false
	}
	r := stream.Range{Start: start, End: start}
	if in.batch == nil && s.isEnded {
		r.Final = true
		return r, s.feed.failure
	}
	s.receive()
	if in.batch == nil {
		return r, nil
	}
	var before int64
	if start != nil {
		if err := json.Unmarshal(start, &before); err != nil {
			return r, fmt.Errorf("the offset of %s: %w", s.is.Name, err)
		}
	}
	rows, _ := in.batch.Size()
	in.end = strconv.AppendInt(nil, before+rows, 10)
	r.End = in.end
	return r, nil
}

// holds reports whether the inbox has the rows of a range.
func (s *source[T]) holds(r stream.Range) bool {
	return s.inbox.batch != nil && string(s.inbox.end) == string(r.End)
}

func (s *source[T]) Read(ctx context.Context, scope *table.Scope, r stream.Range) (table.Snapshot, error) {
	if s.holds(r) {
		return s.inbox.batch.Table().Snapshot(ctx, scope)
	}
	s.host.Logger.Warn("the rows of a batch that an earlier run did not commit are lost, since their source cannot be read again",
		"source", s.is.Name, "fix", "use a source that is replayable")
	return s.newBuilder().Table().Snapshot(ctx, scope)
}

func (s *source[T]) Commit(_ context.Context, r stream.Range) error {
	if s.holds(r) {
		s.inbox.batch.Discard()
		s.inbox.batch = nil
	}
	return nil
}

func (s *source[T]) Close() error {
	defer s.feed.close()
	return s.pause()
}

func (s *source[T]) newBuilder() *memtable.Builder {
	return memtable.NewBuilder(s.host.Pool, s.is.Name, s.is.Writer.Schema, s.host.Settings)
}

// receive starts the goroutine that takes values, unless it runs or there will be none.
func (s *source[T]) receive() {
	if s.due != nil || s.isEnded {
		return
	}
	if s.sink == nil {
		s.sink, s.stopped = gotype.NewSink[T](s.is.Writer, s.keep), make(chan error, 1)
	}
	s.due = make(chan struct{})
	go func() {
		var err error
		defer func() {
			if r := recover(); r != nil {
				err = types.Errorf("FAILED_READ_SOURCE", "a row of %s cannot be copied: %v", s.is.Name, r)
			}
			s.stopped <- err
		}()
		err = cmp.Or(s.takeUntilDue(), s.sink.Flush())
	}()
}

// pause ends that goroutine. Every value whose sending has ended by now is then in the inbox, unless that is full.
func (s *source[T]) pause() error {
	if s.due == nil {
		return nil
	}
	close(s.due)
	err := <-s.stopped
	s.due = nil
	return err
}

func (s *source[T]) takeUntilDue() error {
	for !s.isFull && !s.isEnded {
		select {
		case value, ok := <-s.feed.values:
			if err := s.take(value, ok); err != nil {
				return err
			}
		case <-s.due:
			return s.takeBuffered()
		}
	}
	return nil
}

// takeBuffered takes one value more than the channel holds, which tells whether it is closed.
func (s *source[T]) takeBuffered() error {
	for left := len(s.feed.values); left >= 0 && !s.isEnded; left-- {
		select {
		case value, ok := <-s.feed.values:
			if err := s.take(value, ok); err != nil {
				return err
			}
		default:
			return nil
		}
	}
	return nil
}

func (s *source[T]) take(value T, ok bool) error {
	if !ok {
		s.isEnded = true
		return nil
	}
	if s.feed.copied != nil {
		defer func() { s.feed.copied <- struct{}{} }()
	}
	return s.sink.Add(value)
}

func (s *source[T]) keep(b *vector.Batch) error {
	if s.inbox.waiting == nil {
		s.inbox.waiting = s.newBuilder()
	}
	err := s.inbox.waiting.Add(b)
	rows, bytes := s.inbox.waiting.Size()
	s.isFull = rows >= mostRows || bytes >= mostBytes
	return err
}
