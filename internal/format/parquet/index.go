package parquet

import (
	"errors"
	"fmt"
)

// A chunk's page index has two halves: the offset index says where each page lies and which rows it holds, and the
// column index gives the pages' bounds.

// maxIndex is the size of the largest half that is read. One that is larger is not used.
const maxIndex = 16 << 20

// rowRange is the rows of a row group from first up to end.
type rowRange struct{ first, end int64 }

// intersect returns the rows that are in both lists, each of which is in order.
func intersect(a, b []rowRange) (both []rowRange) {
	for len(a) > 0 && len(b) > 0 {
		if r := (rowRange{max(a[0].first, b[0].first), min(a[0].end, b[0].end)}); r.first < r.end {
			both = append(both, r)
		}
		if a[0].end < b[0].end {
			a = a[1:]
		} else {
			b = b[1:]
		}
	}
	return both
}

// pageLocation is a data page's entry in the offset index. Its start is that of its header.
type pageLocation struct{ start, firstRow int64 }

var errOutside = errors.New("it lies outside the file's data")

// readIndex returns a half of a page index, charged with what is made of it, or nil if there is none to use.
func (g *groupReader) readIndex(at section) ([]byte, error) {
	const swell = 12 // A page's entry takes three bytes or more, and is parsed into a slice that grows.
	switch {
	case at.size == 0 || at.start == 0:
		return nil, nil
	case at.size < 0 || at.start < int64(len(magic)) || int64(at.size) > g.footer.start-at.start:
		return nil, errOutside
	case at.size > maxIndex || g.budget.IsTight(swell*int64(at.size)):
		return nil, nil
	}
	if err := g.open(); err != nil {
		return nil, err
	}
	if err := g.budget.Take(swell * int64(at.size)); err != nil {
		return nil, err
	}
	data := make([]byte, at.size)
	_, err := g.file.Peeking().ReadAt(data, at.start)
	return data, err
}

// pageLocations returns a chunk's offset index, or nil.
func (g *groupReader) pageLocations(c *chunk) ([]pageLocation, error) {
	data, err := g.readIndex(c.offsetIndex)
	if data == nil || err != nil {
		return nil, err
	}
	return parseOffsetIndex(data, g.footer.start, g.group().rows)
}

// parseOffsetIndex checks that the pages are in order, start before a limit, and share so many rows.
func parseOffsetIndex(data []byte, limit, rows int64) (pages []pageLocation, err error) {
	t := newThrift(data)
	for id := range t.fields() {
		if id != 1 {
			continue
		}
		for range t.list() {
			page, last := parsePageLocation(&t), pageLocation{}
			if len(pages) > 0 {
				last = pages[len(pages)-1]
			}
			if page.start <= last.start || page.start >= limit || page.firstRow < last.firstRow || page.firstRow > rows {
				t.fail(errGarbled)
			}
			pages = append(pages, page)
		}
	}
	if len(pages) == 0 || pages[0].firstRow != 0 {
		t.fail(errGarbled)
	}
	return pages, t.err
}

func parsePageLocation(t *thrift) pageLocation {
	page := pageLocation{-1, -1}
	for id := range t.fields() {
		switch id {
		case 1:
			page.start = t.int64()
		case 3:
			page.firstRow = t.int64()
		}
	}
	return page
}

// pageStats is a page's entry in the column index.
type pageStats struct {
	min, max  []byte
	onlyNulls bool
	nulls     int64
}

// parseColumnIndex reads the entries of so many pages.
func parseColumnIndex(data []byte, pages int) ([]pageStats, error) {
	const required = 1<<1 | 1<<2 | 1<<3
	t, stats, seen := newThrift(data), make([]pageStats, pages), 0
	for id := range t.fields() {
		if id < 1 || id == 4 || id > 5 {
			continue
		}
		entries := 0
		for i := range t.list() {
			switch entries++; {
			case i >= pages:
			case id == 1:
				stats[i].onlyNulls = t.int64() == wireTrue
			case id == 2:
				stats[i].min = t.bytes()
			case id == 3:
				stats[i].max = t.bytes()
			default:
				stats[i].nulls = t.int64()
			}
		}
		if t.err == nil && entries != pages {
			return nil, fmt.Errorf("it describes %d pages, and locates %d", entries, pages)
		}
		seen |= 1 << id
	}
	if seen&required != required {
		t.fail(errGarbled)
	}
	return stats, t.err
}

// rowsInRange returns the rows of the pages that may hold a value which a filter wants.
func (g *groupReader) rowsInRange(f rangeFilter, c *chunk) (rows []rowRange, err error) {
	all := []rowRange{{0, g.group().rows}}
	data, err := g.readIndex(c.columnIndex)
	if data == nil || err != nil {
		return all, err
	}
	pages, err := g.pageLocations(c)
	if pages == nil || err != nil {
		return all, err
	}
	stats, err := parseColumnIndex(data, len(pages))
	if err != nil {
		return nil, err
	}
	for i, page := range stats {
		r := rowRange{pages[i].firstRow, g.group().rows}
		if i+1 < len(pages) {
			r.end = pages[i+1].firstRow
		}
		// Writers that kept no statistics have called every page NULL, so the count has to agree.
		if page.onlyNulls && page.nulls == r.end-r.first ||
			!page.onlyNulls && f.load(&chunk{min: page.min, max: page.max}) && f.misses() {
			continue
		}
		if last := len(rows) - 1; last >= 0 && rows[last].end == r.first {
			rows[last].end = r.end
		} else {
			rows = append(rows, r)
		}
	}
	return rows, nil
}
