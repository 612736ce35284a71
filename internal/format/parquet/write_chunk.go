package parquet

import (
	"encoding/binary"
	"hash/crc32"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/types"
)

const (
	// pageRows is a multiple of usual batch sizes, so that a batch lies in one page, and keeps a page of numbers in the cache.
	pageRows      = 16 << 10
	pageBytes     = 8 << 20 // of strings, after which a page ends at the next row
	maxDictionary = 1 << 20 // bytes
)

// chunkWriter encodes one leaf of a row group in memory. Its offsets count from the start of data.
type chunkWriter struct {
	chunk
	leaf       *leaf
	compressor compressor
	data       []byte
	firstPage  int64 // of data, after any dictionary

	body, packed []byte
}

// encode writes the entries, whose rows are those of v.
func (c *chunkWriter) encode(v *vector.Vector, in entries, r rebasing) error {
	rows := make([]int32, 0, len(in.rows))
	for _, row := range in.rows {
		if row >= 0 {
			rows = append(rows, row)
		}
	}
	dense := vector.New(v.Type)
	dense.Gather(v, rows)
	if err := r.check(&c.leaf.element, dense); err != nil {
		return err
	}
	if c.leaf.annotation == asTimestamp && c.leaf.unit == millis {
		values := vector.Values[int64](dense)
		for i, value := range values {
			values[i] = calendar.FloorDiv(value, 1000)
		}
	}
	c.codec, c.values, c.nulls = c.compressor.id, int64(len(in.rows)), int64(len(in.rows)-len(rows))
	dict, codes := makeDictionary(dense)
	if c.dictionary = dict != nil; c.dictionary {
		c.distinct = int64(dict.Len)
		c.min, c.max = limits(&c.leaf.element, dict)
		c.body = appendPlain(c.body[:0], &c.leaf.element, dict, 0, dict.Len)
		if err := c.page(dictionaryPage, dict.Len, encPlain); err != nil {
			return err
		}
	} else {
		c.min, c.max = limits(&c.leaf.element, dense)
	}
	c.firstPage = int64(len(c.data))
	for start, first := 0, 0; start < len(in.rows); {
		end, last := pageEnd(in, dense, start, first)
		c.body = c.body[:0]
		if c.leaf.maxRep > 0 {
			c.appendLevels(in.reps[start:end], c.leaf.maxRep)
		}
		c.appendLevels(in.defs[start:end], c.leaf.maxDef)
		encoding := encPlain
		if c.dictionary {
			width := max(bits.Len(uint(dict.Len-1)), 1)
			c.body, encoding = appendHybrid(append(c.body, byte(width)), codes[first:last], uint(width)), encDictionary
		} else {
			c.body = appendPlain(c.body, &c.leaf.element, dense, first, last)
		}
		if err := c.page(dataPage, end-start, encoding); err != nil {
			return err
		}
		start, first = end, last
	}
	c.size, c.body, c.packed = int64(len(c.data)), nil, nil
	return nil
}

// pageEnd returns the entry and the value at which the page that starts at the given ones ends.
func pageEnd(in entries, dense *vector.Vector, entry, value int) (int, int) {
	var spans []vector.Span
	if dense.Layout == vector.Bytes {
		spans = vector.Values[vector.Span](dense)
	}
	for rows, size := 0, 0; entry < len(in.rows); entry++ {
		if in.reps == nil || in.reps[entry] == 0 {
			if rows++; rows > pageRows || size > pageBytes {
				break
			}
		}
		if in.rows[entry] >= 0 {
			if size += 8; spans != nil {
				size += int(spans[value].Len)
			}
			value++
		}
	}
	return entry, value
}

func (c *chunkWriter) appendLevels(levels []int32, most int32) {
	start := len(c.body)
	c.body = appendHybrid(append(c.body, 0, 0, 0, 0), levels, uint(bits.Len32(uint32(most))))
	binary.LittleEndian.PutUint32(c.body[start:], uint32(len(c.body)-start-4))
}

// page adds body to data as a page.
func (c *chunkWriter) page(kind, values, encoding int) (err error) {
	if len(c.body) > maxPage {
		return errTooLarge
	}
	if c.packed, err = c.compressor.encode(c.packed, c.body); err != nil {
		return err
	}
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

// makeDictionary returns the distinct values of v and the code of each row, or nil if that would not pay.
func makeDictionary(v *vector.Vector) (dict *vector.Vector, codes []int32) {
	if v.Layout == vector.Bool || v.Len == 0 {
		return nil, nil
	}
	// Floats are told apart by their bits, since a grouper takes -0.0 for 0.0.
	keyType, ok := map[vector.Layout]types.DataType{vector.Float32: types.IntegerType, vector.Float64: types.LongType}[v.Layout]
	if !ok {
		keyType = v.Type
	}
	const step, trial = 2048, 8192 // rows; values that are nearly all distinct in the trial are given up on
	grouper, part := hashtable.NewGrouper([]types.DataType{keyType}), vector.New(keyType)
	defer grouper.Recycle()
	codes = make([]int32, v.Len)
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
			return nil, nil
		}
		from = to
	}
	dict = vector.New(v.Type)
	dict.AppendRange(grouper.Keys[0], 0, grouper.Len())
	return dict, codes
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
			}
		})
	})
}
