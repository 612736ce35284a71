package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/bloom/xxhash"

	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// A Bloom filter is a header and then blocks of eight words. A value's hash picks a block, and a bit in each of its
// words. We read only the blocks that we ask about, so a filter takes no memory whatever size it claims.

const (
	bloomBlock  = 32  // bytes
	bloomHeader = 256 // at most
	// maxProbes is the most values that are looked up. Each costs a read, and of many, one is soon found by chance.
	maxProbes = 64
)

// bloomSalts are the format's multipliers, one for each word.
var bloomSalts = [8]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

// canProbe reports whether a chunk has a Bloom filter that is worth asking about some values.
func (f *footer) canProbe(b *binding, c *chunk, values []*vector.Vector) bool {
	return c.bloomFilter != 0 && len(values) > 0 && len(values) <= maxProbes && isStoredOneWay(b, f.calendars())
}

// mayHold reports whether a chunk may hold any of the values. With none to ask about, it may.
func (g *groupReader) mayHold(b *binding, c *chunk, values []*vector.Vector) (bool, error) {
	if !g.footer.canProbe(b, c, values) {
		return true, nil
	}
	filter, err := g.bloomBlocks(c.bloomFilter)
	if err != nil || filter.size == 0 {
		return true, err
	}
	locate := func(value *vector.Vector) (offset int64, key uint32) {
		hash := xxhash.Sum64(hashedBytes(b.node.leaf, value))
		return filter.start + int64((hash>>32)*uint64(filter.size/bloomBlock)>>32)*bloomBlock, uint32(hash)
	}
	if g.request != nil {
		blocks := make([]fetch.Range, len(values))
		for i, value := range values {
			offset, _ := locate(value)
			blocks[i] = fetch.Range{Start: offset, End: offset + bloomBlock}
		}
		g.file.Expect(blocks...)
	}
	for _, value := range values {
		offset, key := locate(value)
		var block [bloomBlock]byte
		if _, err := g.file.Peeking().ReadAt(block[:], offset); err != nil {
			return true, err
		}
		if blockHolds(&block, key) {
			return true, nil
		}
	}
	return false, nil
}

func blockHolds(block *[bloomBlock]byte, hash uint32) bool {
	for i, salt := range bloomSalts {
		if binary.LittleEndian.Uint32(block[4*i:])>>(hash*salt>>27)&1 == 0 {
			return false
		}
	}
	return true
}

// bloomBlocks returns where the blocks of a filter lie, or nothing if it is of a kind that we do not know.
func (g *groupReader) bloomBlocks(start int64) (blocks section, err error) {
	if start < int64(len(magic)) || start >= g.footer.start {
		return blocks, errOutside
	}
	if err := g.open(); err != nil {
		return blocks, err
	}
	header := make([]byte, min(bloomHeader, g.footer.start-start))
	if _, err := g.file.Peeking().ReadAt(header, start); err != nil {
		return blocks, err
	}
	t := newThrift(header)
	var usual [3]bool // the algorithm, the hash and the compression are each the first of their kind
	for id := range t.fields() {
		switch id {
		case 1:
			blocks.size = t.int()
		case 2, 3, 4:
			for kind := range t.fields() {
				usual[id-2] = kind == 1
			}
		}
	}
	blocks.start = start + int64(len(header)-len(t.data))
	switch {
	case t.err != nil:
		return blocks, t.err
	case blocks.size <= 0:
		return blocks, errGarbled
	case int64(blocks.size) > g.footer.start-blocks.start:
		return blocks, errOutside
	case slices.Contains(usual[:], false):
		return section{}, nil
	case blocks.size%bloomBlock != 0:
		return blocks, errGarbled
	}
	return blocks, nil
}

// isStoredOneWay reports whether each value of the table's type has one stored form, which [hashedBytes] gives.
// That is not so of a float, whose zeros and NaNs differ, nor where reading rounds or rebases.
func isStoredOneWay(b *binding, calendar calendars) bool {
	l, t := b.node.leaf, b.typ
	isInteger := l.physical == physInt32 || l.physical == physInt64
	switch {
	case t.Kind() == types.KindDecimal:
		return isInteger && l.annotation == asDecimal && l.scale == t.Scale() && vector.LayoutOf(t) == vector.Int64
	case t.IsIntegral():
		return isInteger && (l.annotation == asPlain || l.annotation == asInteger)
	case t == types.DateType:
		return l.physical == physInt32 && !calendar.hybrid
	case isTimestamp(t):
		return l.physical == physInt64 && l.annotation == asTimestamp && l.unit == micros
	}
	return l.physical == physBytes && (t.IsString() || t == types.BinaryType) &&
		slices.Contains([]annotation{asPlain, asString, asEnum, asJSON}, l.annotation)
}

// hashedBytes returns a value in the PLAIN encoding, without a length. A number that the leaf is too narrow for is
// cut, which can only find a value that is not there.
func hashedBytes(l *leaf, value *vector.Vector) []byte {
	if l.physical == physBytes {
		return value.BytesAt(0)
	}
	return binary.LittleEndian.AppendUint64(nil, uint64(value.Int(0)))[:l.width()]
}
