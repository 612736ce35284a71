package parquet

import "slices"

// writtenPage is what the page index says of a data page. Its start counts from the start of its chunk.
type writtenPage struct {
	pageLocation
	pageStats
	size int // with its header
}

// encodeOffsetIndex returns the OffsetIndex of a chunk that starts at a place in the file.
func encodeOffsetIndex(pages []writtenPage, start int64) []byte {
	var w thriftWriter
	w.bareGroup(func() {
		w.list(1, wireStruct, len(pages))
		for _, page := range pages {
			w.bareGroup(func() {
				w.int64(1, start+page.start)
				w.int(2, page.size)
				w.int64(3, page.firstRow)
			})
		}
	})
	return w.data
}

// encodeColumnIndex returns the ColumnIndex of a chunk, or nil if some page has values and no bounds.
func encodeColumnIndex(pages []writtenPage) []byte {
	const unordered = 0 // Readers then look at every page's bounds, and a chunk has few.
	if slices.ContainsFunc(pages, func(p writtenPage) bool { return !p.onlyNulls && p.max == nil }) {
		return nil
	}
	var w thriftWriter
	list := func(id int, wire byte, write func(writtenPage)) {
		w.list(id, wire, len(pages))
		for _, page := range pages {
			write(page)
		}
	}
	w.bareGroup(func() {
		list(1, wireFalse, func(p writtenPage) { w.bareBool(p.onlyNulls) })
		list(2, wireBinary, func(p writtenPage) { w.bareString(string(p.min)) })
		list(3, wireBinary, func(p writtenPage) { w.bareString(string(p.max)) })
		w.int(4, unordered)
		list(5, wireI64, func(p writtenPage) { w.bareInt(int(p.nulls)) })
	})
	return w.data
}

// pageIndex gathers the two halves of a file's page index, which go before its footer.
type pageIndex struct{ columns, offsets []byte }

// add notes a chunk's index, and where in each half it lies.
func (x *pageIndex) add(c *chunkWriter) {
	// Some readers take the place of all column indexes from the file's first chunk, so that one must have it or none.
	if len(x.columns) > 0 || len(x.offsets) == 0 {
		index := encodeColumnIndex(c.pages)
		c.columnIndex, x.columns = section{int64(len(x.columns)), len(index)}, append(x.columns, index...)
	}
	index := encodeOffsetIndex(c.pages, c.start)
	c.offsetIndex, x.offsets = section{int64(len(x.offsets)), len(index)}, append(x.offsets, index...)
}

func (x *pageIndex) size() int64 { return int64(len(x.columns) + len(x.offsets)) }

// indexSlot is the place in a footer's bytes where a chunk's fields for its page index go, once that has a place.
type indexSlot struct {
	at               int
	offsets, columns section
}

// appendWithSlots adds the RowGroup structs to a footer, given where in the file the page index starts.
func (x *pageIndex) appendWithSlots(dst, groups []byte, slots []indexSlot, start int64) []byte {
	const metadataField = 3
	done := 0
	for _, slot := range slots {
		w := thriftWriter{data: append(dst, groups[done:slot.at]...), last: metadataField}
		w.int64(4, start+int64(len(x.columns))+slot.offsets.start)
		w.int(5, slot.offsets.size)
		if slot.columns.size > 0 {
			w.int64(6, start+slot.columns.start)
			w.int(7, slot.columns.size)
		}
		dst, done = w.data, slot.at
	}
	return append(dst, groups[done:]...)
}
