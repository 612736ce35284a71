package parquet

import (
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// A row group is what one task reads, so it is kept small enough for all workers to get some.
const (
	groupRows  = 8 * pageRows
	groupBytes = 128 << 20
)

// layout is what the files of one write share.
type layout struct {
	columns    []types.DataType
	elements   []element
	root       *node
	leaves     []*leaf
	summarized []*leaf
	note       string
	compressor compressor
	rebasing   rebasing
	maxFooter  int64 // the bytes that the memory limit allows it
}

// NewEncoding is the [format.NewEncoding] for Parquet.
func NewEncoding(source format.Source, schema types.Schema) (format.Encoding, error) {
	return newEncoding(source, schema, nil)
}

func newEncoding(source format.Source, schema types.Schema, logged *Logged) (format.Encoding, error) {
	err := format.CheckTypes("Parquet", schema, func(t types.DataType) bool {
		return t != types.CalendarIntervalType && t != types.StructType()
	})
	if err != nil {
		return format.Encoding{}, err
	}
	row := types.StructType(schema...)
	l := &layout{elements: appendElements(nil, "spark_schema", row, required), maxFooter: source.MostHeld()}
	if logged == nil {
		readOptions(source) // A table's options serve its reads too.
		storeTimestamps(l.elements, conf.ParquetTimestampType.Get(source.Settings))
	}
	l.rebasing = newRebasing(source.Settings)
	var ok bool
	if l.compressor, ok = compressors[strings.ToLower(source.Options.String("compression", conf.ParquetCodec.Get(source.Settings)))]; !ok {
		source.Options.Invalid("compression", "Parquet takes snappy, zstd, gzip, lz4_raw, brotli or none")
	}
	for _, f := range schema {
		l.columns = append(l.columns, f.Type)
	}
	if l.root, l.leaves, err = buildTree(l.elements); err != nil {
		return format.Encoding{}, unsupported(fmt.Sprintf("writing types that are nested over %d deep to Parquet",
			maxDepth))
	}
	if logged != nil {
		l.follow(logged)
	}
	l.note, err = newSparkNote(row)
	return format.Encoding{Ending: l.compressor.ending + ".parquet", New: func(ctx context.Context, out io.Writer) format.Encoder {
		return &writer{ctx: ctx, layout: l, out: out, pending: vector.NewRecycled(l.columns)}
	}}, err
}

// writer gathers the rows of a row group, and then encodes its columns in parallel.
type writer struct {
	ctx context.Context
	*layout
	out     io.Writer
	offset  int64
	pending *vector.Batch
	rows    int64
	groups  int
	footer  thriftWriter // the RowGroup structs so far
	index   pageIndex
	slots   []indexSlot

	summaries []Summary
}

func (w *writer) Write(b *vector.Batch) error {
	for part, live := *b, b.Live(); len(live) > 0; {
		n := min(len(live), groupRows-w.pending.Len)
		if n < b.Len {
			part.Sel = live[:n]
		}
		w.pending.Append(&part)
		if live = live[n:]; w.pending.Len == groupRows || w.pending.Used() > groupBytes {
			if err := w.writeGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

// Buffered counts the levels that the elements of lists will need too, which may be many times their values.
func (w *writer) Buffered() int64 {
	const elementBytes = 32
	return format.Gathered(w.pending) + elementBytes*countElements(w.pending.Cols)
}

func countElements(vectors []*vector.Vector) (n int64) {
	for _, v := range vectors {
		if n += countElements(v.Kids); v.Layout == vector.List {
			n += int64(v.Kids[0].Len)
		}
	}
	return n
}

func (w *writer) Flush() error {
	err := w.writeGroup()
	w.pending.Recycle()
	w.pending = vector.NewRecycled(w.columns)
	return err
}

func (w *writer) emit(data []byte) error {
	if w.offset == 0 {
		data = append([]byte(magic), data...)
	}
	w.offset += int64(len(data))
	_, err := w.out.Write(data)
	return err
}

func (w *writer) writeGroup() error {
	rows := w.pending.Len
	if rows == 0 {
		return nil
	}
	chunks := make([]chunkWriter, len(w.leaves))
	all := entries{count: rows, present: rows}
	if err := parallel.Each(w.ctx, len(w.root.kids), func(_ context.Context, i int) error {
		return shred(w.root.kids[i], w.pending.Cols[i], all, func(l *leaf, v *vector.Vector, in entries) error {
			chunks[l.index] = chunkWriter{leaf: l}
			if err := chunks[l.index].encode(w.layout, v, in); err != nil {
				return fmt.Errorf("column %s: %w", l.path, err)
			}
			return nil
		})
	}); err != nil {
		return err
	}
	w.summarize(chunks)
	var uncompressed int64
	for i := range chunks {
		c := &chunks[i]
		if err := w.emit(c.data); err != nil {
			return err
		}
		recycle.Put(&c.data)
		c.start, uncompressed = w.offset-c.size, uncompressed+c.uncompressed
	}
	w.footer.bareGroup(func() {
		w.footer.list(1, wireStruct, len(chunks))
		for i := range chunks {
			w.footer.bareGroup(func() { w.describe(&chunks[i]) })
		}
		w.footer.int64(2, uncompressed)
		w.footer.int64(3, int64(rows))
		w.footer.int64(5, chunks[0].start)
		w.footer.int64(6, w.offset-chunks[0].start)
	})
	w.rows, w.groups = w.rows+int64(rows), w.groups+1
	w.pending.Reset()
	if int64(len(w.footer.data)) > w.maxFooter {
		return types.Errorf("UNABLE_TO_ACQUIRE_MEMORY", "the footer of a file with %d columns and %d row groups "+
			"outgrows gosql.memory.limit; set the option maxRecordsPerFile", len(w.leaves), w.groups)
	}
	return nil
}

// describe adds a chunk to the footer, and to the page index while that is small beside the footer's limit.
func (w *writer) describe(c *chunkWriter) {
	const share, slotBytes = 8, 64
	c.writeMetadata(&w.footer)
	if w.index.size()+slotBytes*int64(len(w.slots)) < min(w.maxFooter, maxFooter)/share {
		w.index.add(c)
		w.slots = append(w.slots, indexSlot{len(w.footer.data), c.offsetIndex, c.columnIndex})
	}
}

func (w *writer) Close() error {
	if err := w.writeGroup(); err != nil {
		return err
	}
	w.pending.Recycle()
	var t thriftWriter
	t.bareGroup(func() {
		t.int(1, 1)
		t.list(2, wireStruct, len(w.elements))
		for i := range w.elements {
			t.bareGroup(func() { w.elements[i].write(&t, i == 0) })
		}
		t.int64(3, w.rows)
		t.list(4, wireStruct, w.groups)
		t.data = w.index.appendWithSlots(t.data, w.footer.data, w.slots, w.offset)
		notes := [][2]string{{sparkVersionKey, sparkVersion}}
		if w.note != "" {
			notes = append(notes, [2]string{sparkSchemaKey, w.note})
		}
		t.list(5, wireStruct, len(notes))
		for _, note := range notes {
			t.bareGroup(func() {
				t.string(1, note[0])
				t.string(2, note[1])
			})
		}
		t.string(6, writerName)
		t.list(7, wireStruct, len(w.leaves))
		for range w.leaves {
			t.bareGroup(func() { t.group(1, nil) })
		}
	})
	if len(t.data) > maxFooter {
		return fmt.Errorf("the footer would pass the limit of %d MiB; set the option maxRecordsPerFile", maxFooter>>20)
	}
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(t.data)))
	return w.emit(slices.Concat(w.index.columns, w.index.offsets, t.data, length, []byte(magic)))
}
