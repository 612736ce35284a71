package arrow

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/arrow/header"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/arrowconv"
	"github.com/gosql-engine/gosql/types"
)

// reader holds one record batch at a time, and of that only the columns that the scan wants.
type reader struct {
	handle    *format.Handle
	index     index
	entries   []entry // those not yet read
	nanos     format.Nanos
	budget    *format.Budget
	batchSize int
	codecs    codecs

	columns      []*column
	inFile       []*column // those that the file has, in its order
	dictionaries map[int64]*dictionary

	record   entry
	taken    int64 // the bytes charged for it
	from, to int64 // its rows that are the batch
}

// column is one that the scan wants.
type column struct {
	place  int // among the file's fields, or -1
	values arrow.Array
	out    *vector.Vector
	// size is the bytes that the batch takes in out, and charged the most that it has.
	size, charged int64
}

// newReader takes the file's fields, or nil to read them.
func (a arrowFormat) newReader(
	ctx context.Context, file format.File, fields []header.Field,
	entries []entry, columns types.Schema, request format.Request,
) (format.Reader, error) {
	handle, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	r := &reader{
		handle: handle, entries: entries, nanos: a.nanos, budget: request.NewBudget(), batchSize: request.BatchSize,
		dictionaries: map[int64]*dictionary{},
	}
	if fields == nil {
		r.index, err = readIndex(handle, file)
	} else {
		r.index = index{file: io.NewSectionReader(handle, 0, file.Size), fields: fields}
		handle.ExpectInOrder(needsOf(file, entries).Ranges...)
	}
	if err == nil {
		err = r.bind(columns, a.same)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *reader) bind(columns types.Schema, same func(a, b string) bool) error {
	fields := r.index.fields
	places := make(map[string]int, len(fields))
	for i, f := range slices.Backward(fields) {
		places[f.Name] = i
	}
	for _, want := range columns {
		place, ok := places[want.Name]
		if !ok {
			place = slices.IndexFunc(fields, func(f header.Field) bool { return same(f.Name, want.Name) })
		}
		c := &column{place: place, out: vector.New(want.Type)}
		r.columns = append(r.columns, c)
		if place < 0 {
			continue
		}
		f := &fields[place]
		switch t, err := sqlType(f); {
		case err != nil:
			return fmt.Errorf("its column %s: %w", f.Name, err)
		case t == types.NullType:
			continue
		case t.String() != want.Type.String():
			return fmt.Errorf("its column %s is %s, which cannot be read as %s", f.Name, t.SQL(), want.Type.SQL())
		}
		r.inFile = append(r.inFile, c)
		r.wantDictionaries(f)
	}
	slices.SortFunc(r.inFile, func(a, b *column) int { return a.place - b.place })
	return nil
}

// guard adds the place in the file to the error of some work, or to its panic.
func (r *reader) guard(work func() error) error {
	if err := header.Guard(work); err != nil {
		return fmt.Errorf("the batch at byte %d: %w", r.record.offset, err)
	}
	return nil
}

func (r *reader) Next() (int, error) {
	// Measuring rows takes time, so a batch starts from twice the rows of one that had to be short.
	rows := int64(r.batchSize)
	if r.to < r.record.rows {
		rows = min(rows, 2*(r.to-r.from))
	}
	for r.to == r.record.rows {
		if !slices.ContainsFunc(r.entries, func(e entry) bool { return !e.dictionary }) {
			return 0, nil
		}
		r.record, r.entries, r.to = r.entries[0], r.entries[1:], 0
		if err := r.guard(r.load); err != nil {
			return 0, err
		}
	}
	r.from, rows = r.to, min(rows, r.record.rows-r.to)
	err := r.guard(func() error {
		for r.measure(rows) > vector.BatchBytes && rows > 1 {
			rows /= 2
		}
		return nil
	})
	if err != nil {
		return 0, err
	}
	r.to = r.from + rows
	return int(rows), nil
}

// measure returns the bytes that a batch of so many rows takes.
func (r *reader) measure(rows int64) (total int64) {
	for _, c := range r.inFile {
		c.size = arrowconv.Reach(c.values, int(r.from), int(r.from+rows))
		total += c.size
	}
	return total
}

// load lets go of the last record batch, and reads the current message.
func (r *reader) load() error {
	for _, c := range r.inFile {
		c.values = nil
	}
	r.budget.Give(r.taken)
	if r.taken = 0; len(r.inFile) == 0 {
		return nil
	}
	m, err := readMessage(r.index.file, r.record.offset)
	if err != nil {
		return err
	}
	b := &body{reader: r, message: m}
	if m.Kind == header.Dictionary {
		if d := r.dictionaries[m.ID]; d != nil {
			return d.update(b, r.budget)
		}
		return nil
	}
	fields, passed := r.index.fields, 0
	for _, c := range r.inFile {
		for ; passed < c.place; passed++ {
			if err := b.skip(&fields[passed]); err != nil {
				return err
			}
		}
		start := b.at
		data, err := b.read(&fields[c.place])
		if err != nil {
			return fmt.Errorf("column %s: %w", fields[c.place].Name, err)
		}
		if int64(data.Len()) != m.Rows {
			return fmt.Errorf("column %s has %d of its %d rows", fields[c.place].Name, data.Len(), m.Rows)
		}
		c.values, b.at = array.MakeFromData(data), start
	}
	r.taken = b.taken
	return nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) {
	c := r.columns[i]
	if c.values == nil {
		c.out.Repeat(vector.Null(c.out.Type), 0, int(r.to-r.from))
		return c.out, nil
	}
	return c.out, r.guard(func() error {
		if err := r.budget.Reach(&c.charged, c.size+c.size/2); err != nil { // A vector grows by doubling.
			return err
		}
		c.out.Reset(0)
		if err := arrowconv.Append(c.out, c.values, int(r.from), int(r.to)); err != nil {
			return fmt.Errorf("column %s: %w", r.index.fields[c.place].Name, err)
		}
		return nil
	})
}

func (r *reader) Close() error {
	r.budget.Release()
	r.columns, r.inFile, r.dictionaries = nil, nil, nil
	return r.handle.Close()
}
