package parquet

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

const (
	magic     = "PAR1"
	maxFooter = 256 << 20
)

// footer is what we use of a file's metadata. The numbers in the parsers are the field ids of parquet.thrift.
type footer struct {
	file      format.File
	start     int64 // where the pages end
	root      *node
	leaves    []*leaf
	groups    []rowGroup
	keyValues map[string]string
	writer    string // the program, as it names itself
	size      int64  // about the bytes of memory that it takes
}

// The bytes of memory that the parts of a footer take once they are parsed.
const (
	elementBytes  = 512
	chunkBytes    = int64(unsafe.Sizeof(chunk{}))
	rowGroupBytes = int64(unsafe.Sizeof(rowGroup{}))
)

// errFooterMemory is the error for a footer that takes more than its share of the memory limit.
var errFooterMemory = types.Errorf("UNABLE_TO_ACQUIRE_MEMORY",
	"its footer describes more columns and row groups than fit in gosql.memory.limit")

type rowGroup struct {
	rows   int64
	chunks []chunk // one for each leaf
}

// chunk is one leaf's pages in one row group.
type chunk struct {
	values               int64 // NULLs and empty lists included
	start, size          int64
	uncompressed         int64
	codec                int32
	dictionary           bool // some page is dictionary-encoded
	elsewhere, encrypted bool

	signedOrder     bool   // min and max are the old fields, which were compared so whatever the type
	min, max        []byte // nil if unknown
	nulls, distinct int64  // 0 if unknown
	stringBytes     int64

	bloomBytes int32 // the size of the Bloom filter with its header, or 0

	countsNulls        bool // nulls is stated
	exactMin, exactMax bool // the writer says that it has not shortened the bound
	shortened          bool // it says that it has shortened one

	offsetIndex, columnIndex section
	bloomFilter              int64 // where it starts, or 0
}

// section is a place in the file. Its size is 0 if there is none.
type section struct {
	start int64
	size  int
}

// refusal returns why the chunk's pages cannot be read, or nil.
func (c *chunk) refusal() error {
	switch {
	case c.encrypted:
		return unsupported("an encrypted column")
	case c.elsewhere:
		return unsupported("a column in another file")
	}
	return nil
}

// readFooter reads a footer that takes no more than so many bytes of memory.
func readFooter(r io.ReaderAt, file format.File, most int64) (*footer, error) {
	const frame = 12 // the magic at each end, and the footer's length
	if file.Size < frame {
		return nil, fmt.Errorf("with %d bytes it is too short to be Parquet", file.Size)
	}
	var tail [8]byte
	if _, err := r.ReadAt(tail[:], file.Size-8); err != nil {
		return nil, err
	}
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	switch {
	case string(tail[4:]) == "PARE":
		return nil, unsupported("encrypted Parquet")
	case string(tail[4:]) != magic:
		return nil, fmt.Errorf("it is not Parquet, or it is cut short: it ends in %q, not %s", tail[4:], magic)
	case size > file.Size-frame || size > maxFooter:
		return nil, fmt.Errorf("its footer claims %d bytes, more than the file has or than the limit of %d MiB",
			size, maxFooter>>20)
	case size > most:
		return nil, errFooterMemory
	}
	f := &footer{file: file, start: file.Size - 8 - size, keyValues: map[string]string{}}
	data := make([]byte, size)
	if _, err := r.ReadAt(data, f.start); err != nil {
		return nil, err
	}
	if err := f.parse(data, most); err != nil {
		return nil, fmt.Errorf("the footer at byte %d: %w", f.start, err)
	}
	return f, nil
}

func unsupported(what string) error {
	return types.Errorf("UNSUPPORTED_FEATURE", "%s is not supported", what)
}

func (f *footer) parse(data []byte, most int64) (err error) {
	t := newThrift(data)
	grow := func(bytes int64) {
		if f.size += bytes; f.size > most {
			t.fail(errFooterMemory)
		}
	}
	grow(int64(len(data)))
	var elements []element
	var foreignOrders []int
	rows := int64(-1)
	for id := range t.fields() {
		switch id {
		case 2:
			for range t.list() {
				elements = append(elements, parseElement(&t))
				grow(elementBytes)
			}
		case 3:
			rows = t.int64()
		case 4:
			f.groups = []rowGroup{}
			for range t.list() {
				group := parseRowGroup(&t, len(elements))
				f.groups = append(f.groups, group)
				grow(rowGroupBytes + chunkBytes*int64(cap(group.chunks)))
			}
		case 5:
			for range t.list() {
				f.parseKeyValue(&t)
			}
		case 6:
			f.writer = string(t.bytes())
		case 7:
			for i := range t.list() {
				for order := range t.fields() {
					if order != 1 {
						foreignOrders = append(foreignOrders, i)
					}
				}
			}
		}
	}
	if t.err != nil {
		return t.err
	}
	if f.groups == nil || rows < 0 {
		return errGarbled
	}
	if f.root, f.leaves, err = buildTree(elements); err != nil {
		return err
	}
	for _, i := range foreignOrders {
		if i < len(f.leaves) {
			f.leaves[i].foreignOrder = true
		}
	}
	f.markCollations()
	return f.check(rows)
}

// check compares the counts that the footer states twice. Some writers leave the file's rows at 0.
func (f *footer) check(rows int64) error {
	for g, group := range f.groups {
		if group.rows < 0 || len(group.chunks) != len(f.leaves) {
			return fmt.Errorf("row group %d has %d rows and %d of the %d columns",
				g, group.rows, len(group.chunks), len(f.leaves))
		}
		rows -= group.rows
		for i, c := range group.chunks {
			if c.refusal() == nil && (c.values < group.rows || c.values > group.rows && f.leaves[i].maxRep == 0) {
				return fmt.Errorf("row group %d has %d rows, but %d values of column %s",
					g, group.rows, c.values, f.leaves[i].path)
			}
		}
	}
	if rows > 0 {
		return fmt.Errorf("%d of the file's rows are in no row group", rows)
	}
	return nil
}

func (f *footer) parseKeyValue(t *thrift) {
	var key, value []byte
	for id := range t.fields() {
		switch id {
		case 1:
			key = t.bytes()
		case 2:
			value = t.bytes()
		}
	}
	f.keyValues[string(key)] = string(value)
}

func parseRowGroup(t *thrift, columns int) (g rowGroup) {
	const smallestChunk = 16 // bytes; what is smaller is damage, which must not cost memory
	for id := range t.fields() {
		switch id {
		case 1:
			for i := range t.list() {
				if i == 0 {
					g.chunks = slices.Grow(g.chunks, min(columns, len(t.data)/smallestChunk))
				}
				before := len(t.data)
				if g.chunks = append(g.chunks, parseChunk(t)); before-len(t.data) < smallestChunk {
					t.fail(errGarbled)
				}
			}
		case 3:
			g.rows = t.int64()
		}
	}
	if g.chunks == nil && columns > 1 {
		t.fail(errGarbled)
	}
	return g
}

func parseChunk(t *thrift) (c chunk) {
	for id := range t.fields() {
		switch id {
		case 1:
			c.elsewhere = len(t.bytes()) > 0
		case 3:
			c.parseMetadata(t)
		case 4:
			c.offsetIndex.start = t.int64()
		case 5:
			c.offsetIndex.size = t.int()
		case 6:
			c.columnIndex.start = t.int64()
		case 7:
			c.columnIndex.size = t.int()
		case 8, 9:
			c.encrypted = true
		}
	}
	return c
}

func (c *chunk) parseMetadata(t *thrift) {
	var dictionaryStart int64
	for id := range t.fields() {
		switch id {
		case 2:
			for range t.list() {
				c.dictionary = isDictionary(t.int()) || c.dictionary
			}
		case 4:
			c.codec = int32(t.int())
		case 5:
			c.values = t.int64()
		case 6:
			c.uncompressed = t.int64()
		case 7:
			c.size = t.int64()
		case 9:
			c.start = t.int64()
		case 11:
			dictionaryStart = t.int64()
		case 12:
			c.parseStatistics(t)
		case 14:
			c.bloomFilter = t.int64()
		case 15:
			if t.wire == wireI32 { // Some writers had put a field of their own here before the format did.
				c.bloomBytes = int32(t.int())
			}
		case 16:
			for id := range t.fields() {
				if id == 1 {
					c.stringBytes = t.int64()
				}
			}
		}
	}
	if 0 < dictionaryStart && dictionaryStart < c.start {
		c.start = dictionaryStart
	}
}

func (c *chunk) parseStatistics(t *thrift) {
	var oldMin, oldMax []byte
	for id := range t.fields() {
		switch id {
		case 1:
			oldMax = t.bytes()
		case 2:
			oldMin = t.bytes()
		case 3:
			c.nulls, c.countsNulls = t.int64(), true
		case 4:
			c.distinct = t.int64()
		case 5:
			c.max = t.bytes()
		case 6:
			c.min = t.bytes()
		case 7:
			c.exactMax = t.bool()
			c.shortened = c.shortened || !c.exactMax
		case 8:
			c.exactMin = t.bool()
			c.shortened = c.shortened || !c.exactMin
		}
	}
	if c.signedOrder = c.min == nil || c.max == nil; c.signedOrder {
		c.min, c.max = oldMin, oldMax
	}
}
