package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"math/bits"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
)

// The targets here start behind the footer's frame, the checksums and the codecs, where a whole file seldom gets.

// footerOf returns the Thrift of a file's footer.
func footerOf(content []byte) []byte {
	end := len(content) - 8
	return content[end-int(binary.LittleEndian.Uint32(content[end:])) : end]
}

func written(t testing.TB, seed uint64) []byte {
	r := rand.New(rand.NewPCG(seed, 0))
	schema := tabletest.RandomSchema(r, int(seed%3))
	source, err := format.NewSource(nil, conf.Settings{}, nil)
	require.NoError(t, err)
	e, err := NewEncoding(source, schema)
	require.NoError(t, err)
	var file bytes.Buffer
	w := e.New(t.Context(), &file)
	for range 2 {
		require.NoError(t, w.Write(tabletest.RandomBatch(r, schema, 9)))
		require.NoError(t, w.Flush())
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

// FuzzMetadata reads Thrift as a page's header and as a footer, and does with the footer all that planning does.
func FuzzMetadata(f *testing.F) {
	for seed := range uint64(9) {
		content := written(f, seed)
		f.Add(footerOf(content))
		f.Add(content[len(magic):][:40])
	}
	others, err := filepath.Glob("testdata/*.parquet")
	require.NoError(f, err)
	for _, path := range others {
		content, err := os.ReadFile(path)
		require.NoError(f, err)
		f.Add(footerOf(content))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var h pageHeader
		reader := newThrift(data)
		if h.parse(&reader); reader.err == nil {
			require.LessOrEqual(t, h.repBytes+h.defBytes, min(h.size, h.uncompressed))
		}
		file := &footer{keyValues: map[string]string{}}
		if file.parse(data, maxFooter) != nil {
			return
		}
		plan(t, file, reading{})
		file.annotate()
		plan(t, file, reading{extended: true})
	})
}

func plan(t *testing.T, file *footer, how reading) {
	b := newBinder(file, how)
	for _, field := range file.schema(how) {
		column, err := b.field(file.root, field)
		if err != nil {
			continue
		}
		var s summary
		if s.addFile(file, column); s.min == nil || s.unbounded {
			continue
		}
		require.LessOrEqual(t, vector.Compare(s.min, 0, s.max, 0), 0)
		filter := newRangeFilter(column, format.Range{Min: s.min, Max: s.max})
		require.True(t, slices.ContainsFunc(file.groups, func(g rowGroup) bool { return !filter.excludes(&g) }))
	}
}

// fuzzedLeaves has an element for each converter.
var fuzzedLeaves = []element{
	{physical: physBoolean},
	{physical: physInt32},
	{physical: physInt32, annotation: asInteger, bits: 8},
	{physical: physInt32, annotation: asInteger, bits: 32, unsigned: true},
	{physical: physInt32, annotation: asDecimal, precision: 9, scale: 2},
	{physical: physInt32, annotation: asTime, unit: millis},
	{physical: physInt64},
	{physical: physInt64, annotation: asInteger, bits: 64, unsigned: true},
	{physical: physInt64, annotation: asTimestamp, unit: millis},
	{physical: physInt64, annotation: asTimestamp, unit: nanos},
	{physical: physInt96},
	{physical: physDouble},
	{physical: physBytes, annotation: asString},
	{physical: physBytes, annotation: asDecimal, precision: 30},
	{physical: physFixed, length: 3},
	{physical: physFixed, length: 5, annotation: asDecimal, precision: 11},
	{physical: physFixed, length: 16, annotation: asUUID},
	{physical: physFixed, length: 2, annotation: asFloat16},
	{physical: physFixed, length: 12, annotation: asInterval},
}

// fuzzedShapes are the repetitions of the groups above a leaf, and then its own.
var fuzzedShapes = [][]int{{required}, {optional}, {optional, optional}, {repeated, optional}, {repeated, repeated}}

// fuzzedColumn returns the footer, without row groups, of one of the leaves in one of the shapes.
func fuzzedColumn(t testing.TB, choice uint8) *footer {
	elements := []element{{physical: physGroup, children: 1}}
	for _, repetition := range fuzzedShapes[int(choice)%len(fuzzedShapes)] {
		elements = append(elements, element{name: "c", physical: physGroup, repetition: repetition, children: 1})
	}
	last := &elements[len(elements)-1]
	e := fuzzedLeaves[int(choice)/len(fuzzedShapes)%len(fuzzedLeaves)]
	e.name, e.repetition = last.name, last.repetition
	*last = e
	root, leaves, err := buildTree(elements)
	require.NoError(t, err)
	return &footer{root: root, leaves: leaves}
}

// fuzzedPage is a data page and a dictionary, without their headers.
type fuzzedPage struct {
	column, encoding, version uint8
	values, words             uint16
	reps, defs, data, dict    []byte
}

// appendTo adds a header that has no checksum, and a body that is not compressed.
func (p fuzzedPage) appendTo(file []byte, l *leaf) []byte {
	kind, levelEncoding := dataPage, encRLE
	var body []byte
	switch p.version % 3 {
	case 0:
		if l.maxRep > 0 {
			body = append(binary.LittleEndian.AppendUint32(body, uint32(len(p.reps))), p.reps...)
		}
		if l.maxDef > 0 {
			body = append(binary.LittleEndian.AppendUint32(body, uint32(len(p.defs))), p.defs...)
		}
	case 1:
		kind, body = dataPageV2, slices.Concat(p.reps, p.defs)
	default:
		levelEncoding, body = encBitPacked, slices.Concat(p.reps, p.defs)
	}
	return appendBarePage(file, kind, append(body, p.data...), func(w *thriftWriter) {
		w.int(1, int(p.values))
		if kind == dataPage {
			w.int(2, int(p.encoding))
			w.int(3, levelEncoding)
			w.int(4, levelEncoding)
			return
		}
		w.int(4, int(p.encoding))
		w.int(5, len(p.defs))
		w.int(6, len(p.reps))
	})
}

func appendBarePage(file []byte, kind int, body []byte, details func(*thriftWriter)) []byte {
	w := thriftWriter{data: file}
	w.bareGroup(func() {
		w.int(1, kind)
		w.int(2, len(body))
		w.int(3, len(body))
		w.group(5+kind, func() { details(&w) })
	})
	return append(w.data, body...)
}

type memoryFile struct {
	io.ReaderAt
	io.Closer
}

func (memoryFile) Expect(...fetch.Range)  {}
func (f memoryFile) Peeking() io.ReaderAt { return f }

// read returns the rows of a chunk that holds the page twice. With a stride of 2 it skips every other batch,
// and has a tight budget.
func (p fuzzedPage) read(t testing.TB, batchSize, stride int) (*vector.Vector, error) {
	f := fuzzedColumn(t, p.column)
	content := appendBarePage([]byte(magic), dictionaryPage, p.dict, func(w *thriftWriter) {
		w.int(1, int(p.words))
		w.int(2, encPlain)
	})
	content = p.appendTo(p.appendTo(content, f.leaves[0]), f.leaves[0])
	f.start = int64(len(content))
	c := chunk{values: 2 * int64(p.values), start: int64(len(magic)), uncompressed: f.start}
	f.groups = []rowGroup{{rows: c.values, chunks: []chunk{c}}}
	if f.leaves[0].maxRep > 0 {
		f.groups[0].rows /= 2
	}
	how := reading{extended: true, nanos: format.Nanos{Truncate: true}}
	column, err := newBinder(f, how).field(f.root, f.schema(how)[0])
	require.NoError(t, err)
	g := newGroupReader(context.Background(), f, 0, []*binding{column}, format.Request{BatchSize: batchSize})
	if stride > 1 {
		const tight = 64 << 20
		g.budget = format.Request{Memory: memory.NewPool(4 * tight).Open(1)}.NewBudget()
		require.NoError(t, g.budget.Take(tight))
	}
	g.file = memoryFile{bytes.NewReader(content), io.NopCloser(nil)}
	defer func() { require.NoError(t, g.Close()) }()
	rows := vector.New(column.typ)
	for batch := 0; ; batch++ {
		n, err := g.Next()
		if n == 0 || err != nil {
			return rows, err
		}
		if batch%stride != 0 {
			for range n {
				rows.AppendNull()
			}
			continue
		}
		v, err := g.Column(0, nil)
		if err != nil {
			return nil, err
		}
		require.Equal(t, n, v.Len)
		rows.AppendRange(v, 0, n)
	}
}

// encodeValues returns n small values of a leaf as parquet-go encodes them, if it has that encoding for the type.
func encodeValues(l *leaf, e encoding.Encoding, n int) ([]byte, error) {
	raw, offsets := make([]byte, n*max(l.width(), 3)), []uint32{0}
	for i := range n {
		raw[i*len(raw)/n] = byte(i % 3)
		offsets = append(offsets, uint32(3*i+3))
	}
	switch l.physical {
	case physBoolean:
		return e.EncodeBoolean(nil, raw[:(n+7)/8])
	case physInt32:
		return e.EncodeInt32(nil, view[int32](raw))
	case physInt64:
		return e.EncodeInt64(nil, view[int64](raw))
	case physBytes:
		return e.EncodeByteArray(nil, raw, offsets)
	default:
		return e.EncodeFixedLenByteArray(nil, raw[:n*l.width()], l.width())
	}
}

// soundPages returns pages of every column in several encodings, all of which can be read.
func soundPages(t testing.TB) (pages []fuzzedPage) {
	const entries = 20
	encodings := []encoding.Encoding{
		&pq.Plain, &pq.DeltaBinaryPacked, &pq.DeltaLengthByteArray, &pq.DeltaByteArray, &pq.ByteStreamSplit,
	}
	for column := range uint8(len(fuzzedLeaves) * len(fuzzedShapes)) {
		l := fuzzedColumn(t, column).leaves[0]
		page := fuzzedPage{column: column, version: column % 2, values: entries}
		reps, defs, codes := make([]int32, entries), make([]int32, entries), make([]int32, entries)
		for i := range int32(entries) {
			reps[i], defs[i], codes[i] = i%2*l.maxRep, l.maxDef, i%3
		}
		if l.maxRep > 0 {
			page.reps = appendHybrid(nil, reps, uint(bits.Len32(uint32(l.maxRep))))
		} else {
			defs[3] = 0
		}
		if l.maxDef > 0 {
			page.defs = appendHybrid(nil, defs, uint(bits.Len32(uint32(l.maxDef))))
		}
		for _, e := range encodings {
			data, err := encodeValues(l, e, entries)
			if err != nil || e != &pq.Plain && (l.physical == physInt96 || l.physical == physDouble) {
				continue
			}
			page.encoding, page.data = uint8(e.Encoding()), data
			pages = append(pages, page)
			if e == &pq.Plain && l.physical != physBoolean {
				coded := page
				coded.encoding, coded.data = encDictionary, appendHybrid([]byte{2}, codes, 2)
				coded.words, coded.dict = 3, data
				pages = append(pages, coded)
			}
		}
	}
	return pages
}

// FuzzPages checks that a page that can be read gives the same rows in any batches, whichever of them are skipped.
func FuzzPages(f *testing.F) {
	for _, p := range soundPages(f) {
		_, err := p.read(f, 7, 1)
		require.NoError(f, err, "column %d in encoding %d", p.column, p.encoding)
		f.Add(p.column, p.encoding, p.version, p.values, p.words, p.reps, p.defs, p.data, p.dict)
	}
	f.Fuzz(func(t *testing.T, column, encoding, version uint8, values, words uint16, reps, defs, data, dict []byte) {
		const small, mostValues = 7, 5000
		p := fuzzedPage{column, encoding, version, values % mostValues, words, reps, defs, data, dict}
		whole, wholeErr := p.read(t, 2*mostValues, 1)
		some, err := p.read(t, small, 2)
		if wholeErr != nil {
			return
		}
		require.NoError(t, err)
		require.Equal(t, whole.Len, some.Len)
		for i := range whole.Len {
			if i/small%2 == 0 && vector.Compare(whole, i, some, i) != 0 {
				t.Fatalf("row %d of %s differs", i, whole.Type.SQL())
			}
		}
	})
}
