package parquet

import (
	"errors"
	"fmt"
	"math/bits"
	"sync"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// scratch is the memory of a leaf reader, which the next row group's reader takes over.
type scratch struct {
	vectors  [slots]*vector.Vector
	unpacked []int32
	spans    []vector.Span
	nulls    []bool

	repLevels, defLevels []uint8
}

// The uses of a scratch's vectors.
const (
	pieceSlot      = iota // rows from one page
	joinedSlot            // rows from several
	codesSlot             // the same, as long as all are codes; in a nested column, the strings of codes
	dictionarySlot        // a dictionary of numbers
	slots
)

var scratches [vector.Struct]sync.Pool // by layout

func (s *scratch) vector(slot int, t types.DataType) *vector.Vector {
	if s.vectors[slot] == nil {
		s.vectors[slot] = vector.New(t)
	}
	s.vectors[slot].Type = t
	return s.vectors[slot]
}

// leafReader reads one leaf's chunk a page at a time.
type leafReader struct {
	typ   types.DataType
	pages pager
	values
	dictionary pageHeader // of the dictionary page, once passed
	unread     int64      // entries in the pages not yet reached

	left       int // entries in the current page
	defs, reps hybrid

	joinedBytes int64 // charged for the copies that a batch is put together in
}

// newLeafReader returns a reader of l as t. Without a converter it reads only levels.
func newLeafReader(g *groupReader, l *leaf, t types.DataType, convert converter) *leafReader {
	s, _ := scratches[vector.LayoutOf(t)].Get().(*scratch)
	if s == nil {
		s = new(scratch)
	}
	c := &g.footer.groups[g.index].chunks[l.index]
	r := &leafReader{typ: t, pages: newPager(g.file, g.footer, c, g.budget), unread: c.values}
	empty := buffer{budget: g.budget}
	r.values = values{leaf: l, convert: convert, budget: g.budget, decoded: empty, decodedLengths: empty, scratch: s}
	g.leaves = append(g.leaves, r)
	return r
}

// release lets the next reader have the memory, though the scratch only if asked to.
func (r *leafReader) release(keepScratch bool) {
	for _, v := range r.vectors {
		if v != nil {
			v.Reset(0) // lets go of pages and dictionaries
		}
	}
	if keepScratch {
		scratches[vector.LayoutOf(r.typ)].Put(r.scratch)
	}
	r.pages.release()
	r.decoded.release()
	r.decodedLengths.release()
}

// appendTo adds rows of a piece to the vector that a batch is put together in. Other such copies take so many bytes.
func (r *leafReader) appendTo(joined, piece *vector.Vector, rows int, others int64) error {
	size := others + int64(len(joined.Data)+len(joined.Bytes)+rows*joined.Layout.Width()) + piece.Reach(0, rows)
	if err := r.expect(size); err != nil {
		return err
	}
	joined.AppendRange(piece, 0, rows)
	return nil
}

// expect charges the copies of a batch, with the room that they may have once they have grown to a size.
func (r *leafReader) expect(size int64) error { return r.budget.Reach(&r.joinedBytes, size+size/2) }

// locate adds the column and the page to an error.
func (r *leafReader) locate(err error) error {
	return fmt.Errorf("column %s, the page at byte %d: %w", r.leaf.path, r.pages.at, err)
}

// nextHeader moves to the next data page that has entries.
func (r *leafReader) nextHeader() (pageHeader, error) {
	if err := r.pages.chunk.refusal(); err != nil {
		return pageHeader{}, err
	}
	for r.unread > 0 {
		h, err := r.pages.header()
		switch {
		case err != nil:
			return h, err
		case h.kind == dictionaryPage && r.dictionary.start != 0:
			return h, errors.New("it is a second dictionary, so pages are missing before it")
		case h.kind == dictionaryPage:
			r.dictionary = h
		case h.kind != dataPage && h.kind != dataPageV2:
		case h.values == 0 && h.uncompressed > padding || int64(h.values) > r.unread:
			return h, fmt.Errorf("it claims %d values, where the column has %d left", h.values, r.unread)
		case h.values > 0:
			r.unread -= int64(h.values)
			return h, nil
		}
	}
	return pageHeader{}, errors.New("the column ends before its row group does")
}

// load makes the page with header h the current one.
func (r *leafReader) load(h pageHeader) error {
	r.stream.left = 0
	if r.convert != nil && isDictionary(h.encoding) && r.dict == nil {
		if err := r.loadDictionary(); err != nil {
			return fmt.Errorf("its dictionary: %w", err)
		}
	}
	isPlain := h.encoding == encPlain && r.leaf.physical != physBoolean
	if (isPlain || r.convert == nil) && canStream(r.pages.chunk, r.leaf, h) {
		return r.loadStream(h)
	}
	levels, data, err := r.pages.body(h)
	if err != nil {
		return err
	}
	if h.kind == dataPageV2 {
		r.reps = hybrid{data: levels[:h.repBytes], width: uint(bits.Len32(uint32(r.leaf.maxRep)))}
		r.defs = hybrid{data: levels[h.repBytes:], width: uint(bits.Len32(uint32(r.leaf.maxDef)))}
	} else if data, err = r.startLevels(h, data); err != nil {
		return err
	}
	if r.left = h.values; r.convert == nil {
		return nil
	}
	return r.start(h.encoding, data, h.values)
}

// loadStream is load for a page that is decompressed as it is read.
func (r *leafReader) loadStream(h pageHeader) error {
	levels, data, err := r.stream.start(&r.pages, r.leaf, h)
	if err != nil {
		return err
	}
	if _, err := r.startLevels(h, levels); err != nil {
		return err
	}
	r.left = h.values
	return r.start(encPlain, data, h.values)
}

// startLevels begins the levels of a version 1 page, and returns what follows them.
func (r *leafReader) startLevels(h pageHeader, data []byte) (_ []byte, err error) {
	if r.reps, data, err = cutLevels(data, r.leaf.maxRep, h.repEncoding, h.values); err != nil {
		return nil, err
	}
	r.defs, data, err = cutLevels(data, r.leaf.maxDef, h.defEncoding, h.values)
	return data, err
}

func (r *leafReader) loadDictionary() error {
	if r.dictionary.start == 0 {
		r.dict = vector.New(r.typ) // A chunk of NULLs needs none, and any code will be out of range.
		return nil
	}
	_, data, err := r.pages.body(r.dictionary)
	if err != nil {
		return err
	}
	return r.setDictionary(r.dictionary, data, r.typ)
}

// nextPage loads the next page if the current one is used up.
func (r *leafReader) nextPage() error {
	if r.left > 0 {
		return nil
	}
	h, err := r.nextHeader()
	if err != nil {
		return err
	}
	return r.load(h)
}
