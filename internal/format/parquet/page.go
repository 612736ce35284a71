package parquet

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/gosql-engine/gosql/internal/format"
)

// The kinds of page.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3
)

// The encodings.
const (
	encPlain           = 0
	encPlainDictionary = 2
	encRLE             = 3
	encBitPacked       = 4
	encDelta           = 5
	encDeltaLength     = 6
	encDeltaBytes      = 7
	encDictionary      = 8
	encStreamSplit     = 9
)

func isDictionary(encoding int) bool {
	return encoding == encPlainDictionary || encoding == encDictionary
}

const (
	maxPage   = 1 << 30 // bytes, once decoded
	maxHeader = 16 << 20
	// readAhead is the least that we ask the system for: many tiny pages, and little waste before a large one that is skipped.
	readAhead = 8<<10 - padding
)

type pageHeader struct {
	kind                     int
	start                    int64 // of the body
	size, uncompressed       int
	crc                      uint32
	hasCRC                   bool
	values, encoding         int
	defEncoding, repEncoding int  // of a version 1 page
	defBytes, repBytes       int  // of a version 2 page, whose levels are never compressed
	stored                   bool // a version 2 page whose values are not compressed either
}

func (h *pageHeader) parse(t *thrift) {
	h.kind = -1
	for id := range t.fields() {
		switch id {
		case 1:
			h.kind = t.int()
		case 2:
			h.uncompressed = t.int()
		case 3:
			h.size = t.int()
		case 4:
			h.crc, h.hasCRC = uint32(t.int()), true
		case 5, 7, 8:
			h.parseDetails(t, id == 8)
		}
	}
	if h.kind < 0 || h.kind > dataPageV2 || min(h.size, h.values, h.defBytes, h.repBytes) < 0 || h.defBytes > min(h.size, h.uncompressed)-h.repBytes {
		t.fail(errGarbled)
	}
}

func (h *pageHeader) parseDetails(t *thrift, v2 bool) {
	for id := range t.fields() {
		switch {
		case id == 1:
			h.values = t.int()
		case id == 2 && !v2, id == 4 && v2:
			h.encoding = t.int()
		case id == 3 && h.kind == dataPage:
			h.defEncoding = t.int()
		case id == 4 && h.kind == dataPage:
			h.repEncoding = t.int()
		case id == 5 && v2:
			h.defBytes = t.int()
		case id == 6 && v2:
			h.repBytes = t.int()
		case id == 7 && v2:
			h.stored = !t.bool()
		}
	}
}

// pager walks the pages of a chunk, and fetches a body only when asked.
type pager struct {
	file  io.ReaderAt
	chunk *chunk
	// limit is where the file's pages end. The chunk's own size is only a hint, as old writers got it wrong.
	limit int64
	at    int64 // the header last read, for messages
	next  int64

	window   []byte // the file's bytes from windowAt on
	windowAt int64
	raw      buffer
	plain    buffer
	levels   buffer
	streamed buffer // the levels of a page that is read as a stream
}

func newPager(file io.ReaderAt, f *footer, c *chunk, budget *format.Budget) pager {
	empty := buffer{budget: budget}
	return pager{
		file: file, chunk: c, limit: f.start, at: c.start, next: c.start,
		raw: empty, plain: empty, levels: empty, streamed: empty,
	}
}

// holds reports whether n bytes from an offset are at hand.
func (p *pager) holds(offset int64, n int) bool {
	return offset >= p.windowAt && offset+int64(n) <= p.windowAt+int64(len(p.window))
}

// fetch returns at least n bytes from an offset, with padding.
func (p *pager) fetch(offset int64, n int) ([]byte, error) {
	if offset < int64(len(magic)) || int64(n) > p.limit-offset {
		return nil, errOutside
	}
	if !p.holds(offset, n) {
		const nextHeader = 256
		size := max(int64(n+nextHeader), readAhead)
		if rest := p.chunk.start + p.chunk.size - offset; rest >= int64(n) {
			size = min(size, rest) // What follows the chunk may not have been fetched.
		}
		p.window = nil
		window, err := p.raw.resize(int(min(size, p.limit-offset)))
		if err != nil {
			return nil, err
		}
		if _, err := p.file.ReadAt(window, offset); err != nil {
			return nil, err
		}
		p.window, p.windowAt = window, offset
	}
	return p.window[offset-p.windowAt:], nil
}

// header reads the next page's header and moves past its body.
func (p *pager) header() (pageHeader, error) {
	p.at = p.next
	for want := 1; ; {
		data, err := p.fetch(p.at, want)
		if err != nil {
			return pageHeader{}, err
		}
		var h pageHeader
		t := newThrift(data)
		h.parse(&t)
		if rest := min(p.limit-p.at, maxHeader); errors.Is(t.err, errShort) && int64(len(data)) < rest {
			want = int(min(4*int64(len(data)), rest))
			continue
		}
		switch {
		case t.err != nil:
			return h, fmt.Errorf("its header: %w", t.err)
		case h.uncompressed > maxPage || h.size > maxPage:
			return h, fmt.Errorf("it claims %d bytes, and the limit is %d MiB", max(h.uncompressed, h.size), maxPage>>20)
		case int64(h.uncompressed) > max(p.chunk.uncompressed, 8*int64(h.size)):
			return h, fmt.Errorf("it claims %d bytes, more than its whole column", h.uncompressed)
		}
		h.start = p.at + int64(len(data)-len(t.data))
		p.next = h.start + int64(h.size)
		return h, nil
	}
}

// body returns a version 2 page's levels, and the rest of any page decompressed. Both last until the next call.
func (p *pager) body(h pageHeader) (levels, rest []byte, err error) {
	data, err := p.fetch(h.start, h.size)
	if err != nil {
		return nil, nil, err
	}
	if data = data[:h.size]; h.hasCRC && crc32.ChecksumIEEE(data) != h.crc {
		return nil, nil, errors.New("its checksum does not match")
	}
	n, codec := h.repBytes+h.defBytes, p.chunk.codec
	if h.stored {
		codec = uncompressed
	}
	rest, err = decompress(codec, data[n:], h.uncompressed-n, &p.plain)
	if err != nil || !p.raw.budget.IsTight(0) {
		return data[:n], rest, err
	}
	// With many columns, or large pages, only the buffer that holds the values is kept.
	if codec == uncompressed {
		p.plain.release()
		return data[:n], rest, nil
	}
	if levels, err = p.levels.resize(n); err != nil {
		return nil, nil, err
	}
	copy(levels, data)
	p.window = nil
	p.raw.release()
	return levels, rest, nil
}

func (p *pager) release() {
	p.raw.release()
	p.plain.release()
	p.levels.release()
	p.streamed.release()
}

// firstPages returns the headers of a chunk's dictionary, which is zero if it has none, and of the page that follows.
func firstPages(ctx context.Context, f *footer, c *chunk) (dictionary, page pageHeader, err error) {
	if err := c.refusal(); err != nil {
		return dictionary, page, err
	}
	file, err := f.file.Open(ctx)
	if err != nil {
		return dictionary, page, err
	}
	pages := newPager(file, f, c, nil)
	defer pages.release()
	if page, err = pages.header(); err == nil && page.kind == dictionaryPage {
		dictionary = page
		page, err = pages.header()
	}
	return dictionary, page, errors.Join(err, file.Close())
}
