// Package pushed makes a stream of rows that Go code hands over once, as a channel or a socket does. They wait in
// memory for their batch, so those that are not committed when the process ends are lost.
// It is not offered to users and may change.
package pushed

import (
	"context"
	"sync"

	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/vector/gotype"
	"github.com/gosql-engine/gosql/types"
)

// Description says what a stream is called, and how its rows become columns.
type Description struct {
	Name   string // as plans show it
	Kind   string // as in [stream.Table]
	Writer gotype.RowWriter
}

type described struct {
	stream.Unbounded
	is Description
}

func (d *described) String() string       { return d.is.Name }
func (d *described) Kind() string         { return d.is.Kind }
func (d *described) Schema() types.Schema { return d.is.Writer.Schema }

// Channel returns the stream of a channel's values, which ends when that is closed. It feeds one query at a time,
// and keeps for the next the rows that one has received and not committed.
func Channel[T any](is Description, values <-chan T) stream.Table {
	return &channel[T]{described: described{is: is}, values: values}
}

type channel[T any] struct {
	described
	values <-chan T
	inUse  sync.Mutex
	inbox  inbox
}

func (c *channel[T]) NewSource(host stream.Host) (stream.Source, error) {
	if !c.inUse.TryLock() {
		return nil, types.Errorf("UNSUPPORTED_FEATURE",
			"another query is reading %s, and each would get only some of its rows; write to several sinks in ForeachBatch", c)
	}
	return &source[T]{is: c.is, host: host, inbox: &c.inbox, feed: feed[T]{values: c.values, close: c.inUse.Unlock}}, nil
}

// Iterator returns a stream whose rows each query gets from a call of its own. It ends when they do.
// A row is copied before yield returns. The context ends with the query, which does not wait for the iterator.
func Iterator[T any](is Description, rows func(ctx context.Context, yield func(T) bool) error) stream.Table {
	return &iterator[T]{described{is: is}, rows}
}

type iterator[T any] struct {
	described
	rows func(ctx context.Context, yield func(T) bool) error
}

func (t *iterator[T]) NewSource(host stream.Host) (stream.Source, error) {
	ctx, cancel := context.WithCancel(context.Background())
	values, copied := make(chan T), make(chan struct{}, 1)
	s := &source[T]{is: t.is, host: host, inbox: new(inbox)}
	s.feed = feed[T]{values: values, copied: copied}
	s.feed.close = func() {
		cancel()
		s.inbox.discard()
	}
	s.feed.start = func() {
		defer close(values)
		s.feed.failure = t.rows(ctx, func(row T) bool {
			select {
			case values <- row:
				<-copied
				return true
			case <-ctx.Done():
				return false
			}
		})
	}
	return s, nil
}
