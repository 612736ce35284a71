package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/types"
)

const (
	// pageRows is a multiple of usual batch sizes, so that a batch lies in one page, and keeps a page of numbers in the cache.
	pageRows      = 16 << 10
	pageBytes     = 8 << 20 // the most of a page, unless it has only one row
	maxDictionary = 1 << 20 // bytes
)

// chunkWriter is one leaf of a row group, encoded in memory. Its offsets count from the start of data.
type chunkWriter struct {
	chunk
	leaf      *leaf
	data      []byte // recycled
	firstPage int64  // of data, after any dictionary
	pages     []writtenPage

	least, most *vector.Vector // for the file's summaries, if it has any
}

// chunkEncoder is the memory in which a chunk is made, which the next one takes over.
type chunkEncoder struct {
	*chunkWriter
	*layout
	in    entries
	dense *vector.Vector // the values of the entries that are present
	dict  *vector.Vector // or nil
	codes []int32        // for each row of dense

	gathered     [vector.Struct]*vector.Vector // by layout
	body, packed []byte
	numbers      []int32
	used         []bool // for each code
}

var chunkEncoders = sync.Pool{New: func() any { return new(chunkEncoder) }}

// encode writes the entries, whose rows are those of v. It may change v's values.
func (c *chunkWriter) encode(l *layout, v *vector.Vector, in entries) error {
	const mostKept = 2 * pageBytes
	e := chunkEncoders.Get().(*chunkEncoder)
	e.chunkWriter, e.layout, e.in = c, l, in
	err := e.encodeChunk(v)
	if e.dense != v {
		e.dense.Reset(0) // lets go of the strings
	}
	e.chunkWriter, e.layout, e.in, e.dense, e.dict = nil, nil, entries{}, nil, nil
	if cap(e.body) <= mostKept && in.count <= mostKept/16 {
		chunkEncoders.Put(e)
	}
	return err
}

func (c *chunkEncoder) encodeChunk(v *vector.Vector) error {
	c.gather(v)
	if err := c.rebasing.check(&c.leaf.element, c.dense); err != nil {
		return err
	}
	if c.leaf.annotation == asTimestamp && c.leaf.unit == millis {
		values := vector.Values[int64](c.dense)
		for i, value := range values {
			values[i] = calendar.FloorDiv(value, 1000)
		}
	}
	c.codec, c.values, c.nulls = c.compressor.id, int64(c.in.count), int64(c.in.count-c.in.present)
	c.codes = vector.Resize(c.codes, c.dense.Len)
	c.dict = makeDictionary(c.dense, c.codes)
	if c.dictionary = c.dict != nil; c.dictionary {
		c.distinct = int64(c.dict.Len)
		c.body = appendPlain(c.body[:0], &c.leaf.element, c.dict, 0, c.dict.Len)
		if err := c.page(dictionaryPage, c.dict.Len, encPlain); err != nil {
			return err
		}
	}
	c.firstPage = int64(len(c.data))
	return c.dataPages()
}

// gather sets dense, which is v itself if the entries are all its rows.
func (c *chunkEncoder) gather(v *vector.Vector) {
	if c.dense = v; c.in.rows == nil && c.in.present == v.Len {
		return
	}
	if c.gathered[v.Layout] == nil {
		c.gathered[v.Layout] = vector.New(v.Type)
	}
	c.dense = c.gathered[v.Layout]
	c.dense.Type = v.Type
	if c.dense.Reset(0); c.in.present > 0 {
		c.dense.Gather(v, c.in.presentRows())
	}
}

// position counts the entries, the values and the rows of a chunk that lie before a page.
type position struct{ entry, value, row int }

func (c *chunkEncoder) dataPages() error {
	var whole extremes
	bounded := c.dense // the vector that the extremes are rows of
	if c.dictionary && c.dense.Layout == vector.Bytes {
		bounded = c.dict
	}
	for from := (position{}); from.entry < c.in.count; {
		to := c.pageEnd(from)
		page := writtenPage{pageLocation: pageLocation{int64(len(c.data)), int64(from.row)}}
		if err := c.dataPage(from, to); err != nil {
			return err
		}
		page.size, page.nulls = len(c.data)-int(page.start), int64(to.entry-from.entry-(to.value-from.value))
		if page.onlyNulls = from.value == to.value; !page.onlyNulls {
			own := c.extremes(bounded, from.value, to.value)
			page.min, page.max = shortBounds(limits(&c.leaf.element, bounded, own))
			whole = whole.with(bounded, own) // The first row is among the chunk's values too.
		}
		c.pages, from = append(c.pages, page), to
	}
	if c.size = int64(len(c.data)); bounded.Len > 0 {
		if c.summarized != nil {
			c.least, c.most = shortRow(bounded, whole.least), shortRow(bounded, whole.most)
		}
		if least, most := limits(&c.leaf.element, bounded, whole); max(len(least), len(most)) <= longestBound {
			c.min, c.max = slices.Clone(least), slices.Clone(most)
		}
	}
	return nil
}

// extremes returns those of some values, as rows of dense or of the dictionary. Each word of that is compared only once.
func (c *chunkEncoder) extremes(bounded *vector.Vector, from, to int) extremes {
	if bounded == c.dense {
		return findExtremes(c.dense, from, to)
	}
	c.used = vector.Resize(c.used, c.dict.Len)
	clear(c.used)
	for _, code := range c.codes[from:to] {
		c.used[code] = true
	}
	words, n := vector.Resize(c.numbers, c.dict.Len+1), 0
	for code, used := range c.used {
		words[n] = int32(code)
		n += count(used)
	}
	c.numbers = words
	return extremeStrings(c.dict, 0, words[:n])
}

// pageEnd returns where a page ends: after its share of rows, or fewer if their values are large.
func (c *chunkEncoder) pageEnd(from position) position {
	for rows := pageRows; ; rows /= 2 {
		entries := min(rows, c.in.count-from.entry)
		if c.in.reps == nil {
			rows = entries
		} else {
			entries, rows = recordEntries(c.in.reps[from.entry:], rows)
		}
		values := entries
		if c.in.defs != nil {
			values -= countBelow(c.in.defs[from.entry:][:entries], present)
		}
		size := 8 * values
		if c.dense.Layout == vector.Bytes {
			size += totalLength(vector.Values[vector.Span](c.dense)[from.value:][:values])
		}
		if size <= pageBytes || rows == 1 {
			return position{from.entry + entries, from.value + values, from.row + rows}
		}
	}
}

func (c *chunkEncoder) dataPage(from, to position) error {
	c.body = c.body[:0]
	if c.leaf.maxRep > 0 {
		c.appendLevels(c.in.reps, from.entry, to.entry, c.leaf.maxRep)
	}
	c.appendLevels(c.in.defs, from.entry, to.entry, c.leaf.maxDef)
	if !c.dictionary {
		c.body = appendPlain(c.body, &c.leaf.element, c.dense, from.value, to.value)
		return c.page(dataPage, to.entry-from.entry, encPlain)
	}
	width := max(bits.Len(uint(c.dict.Len-1)), 1)
	c.body = appendHybrid(append(c.body, byte(width)), c.codes[from.value:to.value], uint(width))
	return c.page(dataPage, to.entry-from.entry, encDictionary)
}

// appendLevels adds some levels after their length. Those of present entries, and all if there are none, become most.
func (c *chunkEncoder) appendLevels(levels []uint8, from, to int, most int32) {
	start, width := len(c.body), uint(bits.Len32(uint32(most)))
	c.body = append(c.body, 0, 0, 0, 0)
	if levels == nil {
		c.body = appendRun(c.body, most, to-from, width)
	} else {
		numbers := vector.Resize(c.numbers, to-from)
		for i, level := range levels[from:to][:len(numbers)] {
			numbers[i] = min(int32(level), most)
		}
		c.body, c.numbers = appendHybrid(c.body, numbers, width), numbers
	}
	binary.LittleEndian.PutUint32(c.body[start:], uint32(len(c.body)-start-4))
}

// page adds body to data as a page.
func (c *chunkEncoder) page(kind, values, encoding int) (err error) {
	const longestHeader = 64
	if len(c.body) > maxPage {
		return errTooLarge
	}
	if c.packed, err = c.compressor.encode(c.packed, c.body); err != nil {
		return err
	}
	recycle.Grow(&c.data, len(c.data)+longestHeader+len(c.packed))
	w := thriftWriter{data: c.data}
	w.bareGroup(func() {
		w.int(1, kind)
		w.int(2, len(c.body))
		w.int(3, len(c.packed))
		w.int(4, int(int32(crc32.ChecksumIEEE(c.packed))))
		w.group(5+kind, func() {
			w.int(1, values)
			if w.int(2, encoding); kind == dataPage {
				w.int(3, encRLE)
				w.int(4, encRLE)
			}
		})
	})
	c.uncompressed += int64(len(w.data) - len(c.data) + len(c.body))
	w.data = append(w.data, c.packed...)
	c.data = w.data
	return nil
}

// makeDictionary returns the distinct values of v and sets the code of each row, or returns nil if that would not pay.
func makeDictionary(v *vector.Vector, codes []int32) *vector.Vector {
	if v.Layout == vector.Bool || v.Len == 0 {
		return nil
	}
	// Floats are told apart by their bits, since a grouper takes -0.0 for 0.0.
	keyType, ok := map[vector.Layout]types.DataType{vector.Float32: types.IntegerType, vector.Float64: types.LongType}[v.Layout]
	if !ok {
		keyType = v.Type
	}
	const step, trial = 2048, 8192 // rows; values that are nearly all distinct in the trial are given up on
	grouper, part := hashtable.NewGrouper([]types.DataType{keyType}), vector.New(keyType)
	defer grouper.Recycle()
	for from := 0; from < v.Len; {
		// The grouper copies what is new to it, so long values go in a few at a time.
		to := min(from+step, v.Len)
		for to > from+1 && v.Reach(from, to) > 2*maxDictionary {
			to = from + (to-from)/2
		}
		part.Slice(v, from, to)
		grouper.Insert([]*vector.Vector{part}, codes[from:to])
		keys := grouper.Keys[0]
		failsTrial := from < trial && to >= trial && keys.Len > trial*95/100
		if keys.Len > v.Len/3 || len(keys.Data)+len(keys.Bytes) > maxDictionary || failsTrial {
			return nil
		}
		from = to
	}
	dict := vector.New(v.Type)
	dict.AppendRange(grouper.Keys[0], 0, grouper.Len())
	return dict
}

// writeMetadata writes the chunk's ColumnChunk, once start is set.
func (c *chunkWriter) writeMetadata(w *thriftWriter) {
	w.int64(2, 0)
	w.group(3, func() {
		w.int(1, int(c.leaf.physical))
		encodings := []int{encPlain, encRLE}
		if c.dictionary {
			encodings = append(encodings, encDictionary)
		}
		w.list(2, wireI32, len(encodings))
		for _, encoding := range encodings {
			w.bareInt(encoding)
		}
		w.list(3, wireBinary, c.leaf.path.depth)
		for _, name := range c.leaf.path.names() {
			w.bareString(name)
		}
		w.int(4, int(c.codec))
		w.int64(5, c.values)
		w.int64(6, c.uncompressed)
		w.int64(7, c.size)
		if w.int64(9, c.start+c.firstPage); c.dictionary {
			w.int64(11, c.start)
		}
		w.group(12, func() {
			if w.int64(3, c.nulls); c.distinct > 0 {
				w.int64(4, c.distinct)
			}
			if c.min != nil {
				w.string(5, string(c.max))
				w.string(6, string(c.min))
				w.bool(7, true) // Both are exact.
				w.bool(8, true)
			}
		})
	})
}
