package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/gosql-engine/gosql/internal/format/snappy"
)

const (
	// history is how far back the usual Snappy compressors look.
	history = 64 << 10
	// streamWindow is the memory that a stream starts with. A page that is no larger is decompressed whole.
	streamWindow = 256<<10 - padding
	// The least that a stream decompresses, and reads from the file, at a time. Both stay in the cache until they are used.
	streamStep, streamRead = 32 << 10, 63 << 10
)

// pageStream decompresses a page only as far as its values are asked for, and keeps only the latest. Some writers put a
// whole chunk into one page, which would otherwise have to fit in memory, and be decompressed whole for its first row.
type pageStream struct {
	pages   *pager
	header  pageHeader
	decoder snappy.Stream
	next    int64  // in the file, the input that is not decoded yet
	window  []byte // the latest output, in the pager's buffer
	left    int    // bytes of output to come
}

// canStream reports whether a page is worth a stream, and has nothing that must be seen whole.
func canStream(c *chunk, l *leaf, h pageHeader) bool {
	return snappy.Fast() && c.codec == snappyCodec && h.kind == dataPage && !h.hasCRC &&
		h.uncompressed > streamWindow && int64(h.uncompressed) <= int64(h.size)*codecs[snappyCodec].ratio &&
		(l.maxRep == 0 || h.repEncoding == encRLE) && (l.maxDef == 0 || h.defEncoding == encRLE)
}

// start begins a page. It returns the levels, which last as long as the page, and the first bytes after them.
func (s *pageStream) start(p *pager, l *leaf, h pageHeader) (levels, rest []byte, err error) {
	*s = pageStream{pages: p, header: h, next: h.start, left: h.uncompressed}
	src, err := s.input()
	if err != nil {
		return nil, nil, err
	}
	size, n := binary.Uvarint(src)
	if n <= 0 || size != uint64(h.uncompressed) {
		return nil, nil, errSize
	}
	if s.window, err = p.plain.resize(streamWindow); err != nil {
		return nil, nil, err
	}
	s.next, s.window = s.next+int64(n), s.window[:0]
	end := 0
	for range count(l.maxRep > 0) + count(l.maxDef > 0) {
		if rest, err = s.extend(rest, end+4); err != nil {
			return nil, nil, err
		}
		if len(rest) < end+4 || int64(binary.LittleEndian.Uint32(rest[end:])) > int64(h.uncompressed-end-4) {
			return nil, nil, errFewValues
		}
		end += 4 + int(binary.LittleEndian.Uint32(rest[end:]))
	}
	if rest, err = s.extend(rest, end+1); err != nil {
		return nil, nil, err
	}
	if levels, err = p.streamed.resize(end); err != nil {
		return nil, nil, err
	}
	copy(levels, rest)
	return levels, rest[end:], nil
}

// extend returns unread, which is the end of what it returned last, with more after it: n bytes in all, or the
// rest of the page. What it returned before is bad afterwards.
func (s *pageStream) extend(unread []byte, n int) ([]byte, error) {
	if len(unread) >= n || s.left == 0 {
		return unread, nil
	}
	more := min(max(n-len(unread), streamStep), s.left)
	room := min(more+snappy.Slack, s.left)
	if err := s.makeRoom(len(unread), room); err != nil {
		return nil, err
	}
	first, before := len(s.window)-len(unread), len(s.window)
	err := s.decode(before+more, before+room)
	if errors.Is(err, snappy.ErrTooFar) {
		return s.whole(len(unread))
	}
	s.left -= len(s.window) - before
	return s.window[first:], err
}

// makeRoom lets the window take more bytes, and keeps its last ones: those that are unread, and those that copies may need.
func (s *pageStream) makeRoom(unread, more int) error {
	if len(s.window)+more+padding <= cap(s.window) {
		return nil
	}
	kept := s.window[len(s.window)-max(unread, min(len(s.window), history)):]
	if need := len(kept) + more; need+padding > cap(s.window) {
		old := s.pages.plain
		defer old.release()
		s.pages.plain = buffer{budget: old.budget}
		var err error
		if s.window, err = s.pages.plain.resize(min(need+need/4, len(kept)+s.left)); err != nil {
			return err
		}
	}
	s.window = append(s.window[:0], kept...)
	return nil
}

// decode fills the window to at least one length, and at most another.
func (s *pageStream) decode(least, most int) error {
	for len(s.window) < least {
		src, err := s.input()
		if err != nil {
			return err
		}
		filled, used, err := s.decoder.Decode(s.window[:most], len(s.window), least, src)
		if err != nil {
			return fmt.Errorf("snappy: %w", err)
		}
		if used == 0 {
			return errSize
		}
		s.window, s.next = s.window[:filled], s.next+int64(used)
	}
	return nil
}

// input returns the page's next compressed bytes: those at hand, unless they are too few to be worth it.
func (s *pageStream) input() ([]byte, error) {
	const few = 512
	p, rest := s.pages, int(s.header.start+int64(s.header.size)-s.next)
	want := min(rest, few)
	if !p.holds(s.next, want) {
		want = min(rest, streamRead)
	}
	src, err := p.fetch(s.next, want)
	return src[:min(len(src), rest)], err
}

// whole is extend for a page whose compressor has looked further back than the window goes.
func (s *pageStream) whole(unread int) ([]byte, error) {
	_, page, err := s.pages.body(s.header)
	if err != nil {
		return nil, err
	}
	page, s.left, s.window = page[len(page)-s.left-unread:], 0, nil
	return page, nil
}
