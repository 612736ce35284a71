package hbase

import (
	"github.com/gosql-engine/gosql/connectors/hbase/internal/client"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// encoder turns the rows of one task into puts, and keeps those in the spool.
type encoder struct {
	*write
	budget int64
	parts  []table.Part

	puts client.Puts // not in the spool yet
	rows int64       // in puts

	flat, scratch []*vector.Vector
	key, value    []byte
}

func (e *encoder) Write(b *vector.Batch) error {
	if e.flat == nil {
		e.flat, e.scratch = make([]*vector.Vector, len(b.Cols)), make([]*vector.Vector, len(b.Cols))
	}
	for i, v := range b.Cols {
		e.flat[i] = v.Flat(&e.scratch[i])
	}
	keys := e.flat[e.columns.key()]
	for _, row := range b.Live() {
		if err := e.encodeKey(keys, int(row)); err != nil {
			return err
		}
		if err := e.encodeCells(int(row)); err != nil {
			return err
		}
		e.rows++
		if isFull(e.puts, e.rows, chunkBytes, e.budget) {
			if err := e.flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *encoder) encodeKey(keys *vector.Vector, row int) (err error) {
	if keys.IsNull(row) {
		return e.refuse("a row key is NULL")
	}
	e.key, err = encode(e.key[:0], keys, row, e.zone)
	switch {
	case err != nil:
		return e.refuse("in a row key, " + err.Error())
	case len(e.key) == 0:
		return e.refuse("a row key is empty")
	case len(e.key) > client.LongestKey:
		return e.refuse("the row key " + quoteKey(e.key) + " is longer than HBase's limit of 32,767 bytes")
	case keys.Type == types.TimestampType && keys.Int(row)%calendar.MicrosPerMilli != 0:
		return e.refuse("a row key is finer than a millisecond, so rows could replace each other; use date_trunc")
	}
	return nil
}

func (e *encoder) encodeCells(row int) (err error) {
	hasValue := false
	for i, c := range e.columns {
		switch {
		case c.isKey():
		case e.flat[i].IsNull(row):
			e.puts = e.puts.Delete(e.key, c.cell) // Otherwise an older value would pass for this row's.
		default:
			if e.value, err = encode(e.value[:0], e.flat[i], row, e.zone); err != nil {
				return e.refuse("in the column `" + c.Name + "` of the row " + quoteKey(e.key) + ", " + err.Error())
			}
			e.puts, hasValue = e.puts.Set(e.key, c.cell, e.value), true
		}
	}
	if !hasValue {
		return e.refuse("the row " + quoteKey(e.key) + " has only NULL beside its key, and HBase has no rows without cells")
	}
	return nil
}

func (e *encoder) refuse(problem string) error {
	return types.Errorf("FAILED_HBASE.BAD_VALUE", "nothing was written to the HBase table %s: %s", e.Table, problem)
}

func (e *encoder) flush() error {
	if e.rows == 0 {
		return nil
	}
	c, err := e.spool.add(e.puts, e.rows)
	e.parts = append(e.parts, c)
	e.puts, e.rows = e.puts[:0], 0
	return err
}

func (e *encoder) Buffered() int64 { return int64(cap(e.puts) + cap(e.value)) }

func (e *encoder) Finish() ([]table.Part, error) {
	err := e.flush()
	return e.parts, err
}
