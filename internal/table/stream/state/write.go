package state

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/gosql-engine/gosql/internal/vector"
)

// What this file writes is a STORED FORMAT. It sees a store as a list of rows in the order in which they were added,
// and knows nothing of chunks, hashes or IDs. A write removes rows from that list, and appends others:
//
//	write   = nothing, or: uvarint(rows before) uvarint(rows removed) uvarint(rows added) stretch... rows...
//	stretch = uvarint(2 * rows that stay), and then one is removed;
//	          or uvarint(2 * rows that stay + 1) uvarint(rows that are removed after those)
//	rows    = uvarint(bytes) run, as in columns.go

// mostRunBytes is the format's bound on a run.
const mostRunBytes = 1 << 30

// WriteChanges writes what has changed since the last write, Apply or ForgetChanges. That may be no bytes.
// The bytes are a stored format.
func (s *Store) WriteChanges(ctx context.Context, w io.Writer) error {
	slices.SortFunc(s.changes.touched, func(a, b *chunk) int { return cmp.Compare(a.place, b.place) })
	out := newWriter(w, s.rows-s.changes.added+s.changes.removed, s.changes.removed, s.changes.added)
	added := s.changes.touched
	for ; len(added) > 0 && added[0].written.count() > 0; added = added[1:] {
		c := added[0]
		first := s.chunks.before(int(c.place))
		s.picked = c.written.list(s.picked)
		for nth, row := range s.picked {
			if !c.live.has(int(row)) {
				out.remove(first + int64(nth))
			}
		}
	}
	out.endStretch()
	return s.finishWrite(ctx, out, added)
}

// WriteAll is WriteChanges for all the changes since the store was empty.
func (s *Store) WriteAll(ctx context.Context, w io.Writer) error {
	return s.finishWrite(ctx, newWriter(w, 0, 0, s.rows), s.chunks.ordered)
}

func (s *Store) finishWrite(ctx context.Context, out *writer, added []*chunk) error {
	for _, c := range added {
		if c == nil || c.live.count() == 0 {
			continue
		}
		run, err := s.liveRun(c)
		if err != nil {
			return err
		}
		out.number(int64(len(run)))
		if _, err := out.Write(run); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return s.ForgetChanges(ctx)
}

func (s *Store) liveRun(c *chunk) ([]byte, error) {
	if c.live.count() == int(c.rows) {
		return s.pages.read(&c.page)
	}
	s.out.reset()
	if err := s.collectLive(c); err != nil {
		return nil, err
	}
	return s.encode(s.out.Batch, vector.Sequence(s.out.Len), s.out.Times), nil
}

// writer writes the parts of a write. Its first error comes back from every later Write, and from Flush.
type writer struct {
	*bufio.Writer
	// The stretches before the position done have been written, and that from one position to another is under way.
	done, from, to int64
}

func newWriter(to io.Writer, before, removed, added int64) *writer {
	w := &writer{Writer: bufio.NewWriter(to)}
	if removed > 0 || added > 0 {
		w.number(before)
		w.number(removed)
		w.number(added)
	}
	return w
}

func (w *writer) number(n int64) {
	_, _ = w.Write(binary.AppendUvarint(w.AvailableBuffer(), uint64(n)))
}

// remove takes positions in ascending order.
func (w *writer) remove(position int64) {
	if position != w.to {
		w.endStretch()
		w.from = position
	}
	w.to = position + 1
}

func (w *writer) endStretch() {
	switch n := w.to - w.from; {
	case n == 1:
		w.number(2 * (w.from - w.done))
	case n > 1:
		w.number(2*(w.from-w.done) + 1)
		w.number(n)
	}
	w.done = w.to
}

// Apply makes the changes of one write, which it reads to the end. Applied in order to an empty store, a WriteAll
// and the writes after it give the store that made them, whose later writes follow on from those.
//
// It leaves the index to [Store.Index], so that it removes a row without reading it.
func (s *Store) Apply(ctx context.Context, r io.Reader) error {
	if len(s.changes.touched) > 0 {
		return errors.New("stored changes were applied to a stream's state that has others")
	}
	in := &reader{Reader: bufio.NewReader(r)}
	if in.isAtEnd() {
		return in.err
	}
	before, removed, added := in.number(), in.number(), in.number()
	if in.err != nil {
		return in.err
	}
	if before != s.rows {
		return fmt.Errorf("%w: a change to %d rows follows %d rows", errDamaged, before, s.rows)
	}
	if !s.isUnindexed {
		s.index.close()
		s.index, s.isUnindexed = s.emptyIndex(), true
	}
	if err := s.applyRemovals(ctx, in, removed); err != nil {
		return err
	}
	if err := s.applyAdditions(ctx, in, added); err != nil {
		return err
	}
	if !in.isAtEnd() || in.err != nil {
		return cmp.Or(in.err, errDamaged)
	}
	return s.ForgetChanges(ctx)
}

func (s *Store) applyRemovals(ctx context.Context, in *reader, count int64) error {
	var (
		c          *chunk
		first, end int64 // the positions of its written rows
	)
	for position, before := int64(0), s.rows; count > 0 && ctx.Err() == nil; {
		stay, n := in.stretch()
		if in.err != nil || n == 0 || n > count || stay > before-position || n > before-position-stay {
			return cmp.Or(in.err, errDamaged)
		}
		count -= n
		for position += stay; n > 0; position, n = position+1, n-1 {
			if position >= end {
				var nth int
				c, nth = s.chunks.holding(position)
				first = position - int64(nth)
				end = first + int64(c.written.count())
				s.touch(c)
			}
			s.removeRow(c, c.written.nth(int(position-first)))
		}
	}
	return ctx.Err()
}

func (s *Store) applyAdditions(ctx context.Context, in *reader, count int64) error {
	for ; count > 0 && ctx.Err() == nil; count -= int64(s.out.Len) {
		run, err := in.run()
		if err != nil || int64(run.n) > count {
			return cmp.Or(err, errDamaged)
		}
		s.out.reset()
		if err := run.appendTo(&s.out, vector.Sequence(run.n)); err != nil {
			return err
		}
		if err := s.addChunks(s.out.Batch, s.out.Times); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// reader reads the parts of a write, and keeps its first error.
type reader struct {
	*bufio.Reader
	err    error
	buffer bytes.Buffer
}

func (r *reader) isAtEnd() bool {
	_, err := r.Peek(1)
	if !errors.Is(err, io.EOF) {
		r.err = cmp.Or(r.err, err)
	}
	return err != nil
}

// fail notes an error of reading, unless it is nil.
func (r *reader) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = errDamaged
	}
	r.err = cmp.Or(r.err, err)
}

// number is never negative.
func (r *reader) number() (n int64) {
	for shift := 0; shift < 63; shift += 7 {
		b, err := r.ReadByte()
		r.fail(err)
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			return n
		}
	}
	r.fail(errDamaged)
	return 0
}

func (r *reader) stretch() (stay, removed int64) {
	first := r.number()
	if first%2 == 0 {
		return first / 2, 1
	}
	return first / 2, r.number()
}

// run takes memory only for the bytes that are really there.
func (r *reader) run() (decoder, error) {
	size := r.number()
	if r.err != nil || size > mostRunBytes {
		return decoder{}, cmp.Or(r.err, errDamaged)
	}
	r.buffer.Reset()
	if _, err := io.CopyN(&r.buffer, r.Reader, size); err != nil {
		r.fail(err)
		return decoder{}, r.err
	}
	return openRun(r.buffer.Bytes())
}
