package parquet

import (
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/fetch"
)

// A remote file's bytes are fetched before they are read. A split names all that its row group may
// need, and its reader asks for them again when it knows: the indexes, the tested columns, and the rest.

// needs returns the [format.Split.Needs] of a row group.
func (s *fileScan) needs(bound *boundScan, g int) func() fetch.Needs {
	if s.kept != nil {
		return func() fetch.Needs { return s.file.Needs(s.groupRanges(s.kept, g)) }
	}
	ranges := append(s.groupRanges(bound, g), fetch.Range{Start: bound.footer.start, End: s.file.Size})
	return func() fetch.Needs { return s.file.Needs(ranges) }
}

func (s *fileScan) groupRanges(bound *boundScan, g int) []fetch.Range {
	var filters []rangeFilter
	if !s.request.Unbroken {
		filters = s.filters(bound)
	}
	group := &bound.footer.groups[g]
	ranges, probes := bound.footer.indexRanges(group, filters)
	for i, column := range bound.columns {
		ranges = appendColumn(ranges, group, column, doubtOf(probes, isLate(&s.request, i)))
	}
	return ranges
}

func isLate(request *format.Request, column int) bool {
	return request.Late != nil && request.Late[column]
}

func doubtOf(probes, late bool) fetch.Doubt {
	switch {
	case probes:
		return fetch.IfFound
	case late:
		return fetch.IfRowsPass
	}
	return fetch.Certain
}

// indexRanges returns what [groupReader.narrow] reads for some filters,
// and whether any asks a Bloom filter that is likely to rule the row group out.
func (f *footer) indexRanges(group *rowGroup, filters []rangeFilter) (ranges []fetch.Range, probes bool) {
	// A larger Bloom filter takes a second request, for the blocks that are asked about.
	const largestBloom = 256 << 10
	// One that is no larger than this stands for a few hundred values, of which most row groups have all.
	const smallBloom = 1 << 10
	for _, filter := range filters {
		if !filter.isLeaf() {
			continue
		}
		c := &group.chunks[filter.node.leaf.index]
		values, mayNarrow := filter.within(c)
		if !mayNarrow {
			continue
		}
		if f.canProbe(filter.binding, c, values) {
			size := int64(bloomHeader)
			if c.bloomBytes <= largestBloom {
				size = max(size, int64(c.bloomBytes))
			}
			ranges = append(ranges, inBlocks(c.bloomFilter, size))
			probes = probes || c.bloomBytes <= 0 || c.bloomBytes > smallBloom
		}
		if c.columnIndex.size > 0 {
			ranges = appendIndex(ranges, c.columnIndex)
			ranges = appendIndex(ranges, c.offsetIndex)
		}
	}
	return ranges, probes
}

func appendIndex(ranges []fetch.Range, index section) []fetch.Range {
	if index.start == 0 || index.size <= 0 || index.size > maxIndex {
		return ranges
	}
	return append(ranges, inBlocks(index.start, int64(index.size)))
}

// inBlocks widens a range to whole blocks. The indexes of many row groups lie side by side, and so share a request.
func inBlocks(start, size int64) fetch.Range {
	const block = 16 << 10
	return fetch.Range{Start: start / block * block, End: (start + size + block - 1) / block * block}
}

func appendColumn(ranges []fetch.Range, group *rowGroup, column *binding, doubt fetch.Doubt) []fetch.Range {
	for b := range leavesOf(column) {
		if c := &group.chunks[b.node.leaf.index]; c.refusal() == nil {
			ranges = append(ranges, fetch.Range{Start: c.start, End: c.start + c.size, Doubt: doubt})
		}
	}
	return ranges
}

// expectIndexes opens a remote file, and asks for the indexes that the filters use.
func (g *groupReader) expectIndexes() error {
	if g.request == nil {
		return nil
	}
	if err := g.open(); err != nil {
		return err
	}
	var ranges []fetch.Range
	if ranges, g.probes = g.footer.indexRanges(g.group(), g.filters); ranges != nil {
		g.file.Expect(ranges...)
	}
	return nil
}

// expectColumns asks for a remote file's late columns, or for the others.
func (g *groupReader) expectColumns(late bool) {
	if g.request == nil {
		return
	}
	var ranges []fetch.Range
	for i, column := range g.bindings {
		if isLate(g.request, i) == late {
			ranges = appendColumn(ranges, g.group(), column, doubtOf(g.probes, late))
		}
	}
	g.file.Expect(ranges...)
}
