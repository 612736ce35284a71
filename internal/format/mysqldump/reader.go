package mysqldump

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/mysql"
	"github.com/gosql-engine/gosql/types"
)

// cellBytes is what a value takes in a batch besides its text.
const cellBytes = 8

type reader struct {
	*dump
	*script
	request format.Request
	fields  types.Schema // those asked for

	table       name
	columns     []mysqltype.Column // nil until CREATE TABLE
	decoders    []*mysqltype.Decoder
	declared    []mysqltype.Column // for each field
	decodedZone string             // that the decoders take TIMESTAMP values in
	size        int                // of the batch

	values *mysql.Values // the current INSERT; nil before the first
	width  int           // of its rows
	places []int         // of each field in those rows
	text   []byte
}

func (r *reader) Next() (n int, err error) {
	for _, d := range r.decoders {
		d.Reset()
	}
	most := mysqltype.BatchBytes(r.request.Workers)
	for r.size = 0; n < r.request.BatchSize && r.size < most; n++ {
		row, err := r.nextRow()
		if err != nil {
			return 0, err
		}
		if row == nil {
			break
		}
		for i, place := range r.places {
			r.size += len(row[place].Text) + cellBytes
			if err := r.add(i, row[place]); err != nil {
				return 0, r.here(err)
			}
		}
	}
	return n, nil
}

// BufferedBytes implements [format.Buffered]. It counts the statement, and the batch as text and as values.
func (r *reader) BufferedBytes() int64 { return r.source.BufferedBytes() + 2*int64(r.size) }

func (r *reader) add(field int, cell mysql.Cell) error {
	if cell.Null {
		r.decoders[field].AppendNull()
		return nil
	}
	c := r.declared[field]
	if c.Kind != "BIT" {
		return r.decoders[field].Append(cell.Text)
	}
	// The server gives whole bytes, for all of the column's width.
	r.text = append(append(r.text[:0], make([]byte, 8)...), cell.Text...)
	if n, err := strconv.ParseUint(string(cell.Text), 10, 64); cell.Number && err == nil {
		r.text = binary.BigEndian.AppendUint64(r.text[:0], n)
	}
	return r.decoders[field].Append(r.text[len(r.text)-min(max((c.Length+7)/8, 1), 8):])
}

// nextRow returns the table's next row, or nil at the end.
func (r *reader) nextRow() ([]mysql.Cell, error) {
	for {
		if r.values != nil {
			row, err := r.values.Next()
			if row != nil && len(row) != r.width {
				err = fmt.Errorf("a row of the INSERT has %d values for %d columns", len(row), r.width)
			}
			if err != nil {
				return nil, r.here(err)
			}
			if row != nil {
				return row, nil
			}
		}
		found, err := r.next(context.Background())
		if err == nil && found == nil && r.columns == nil {
			err = fmt.Errorf("it has no CREATE TABLE for %q", r.wanted)
		}
		if err != nil || found == nil {
			return nil, err
		}
		if err := r.follow(found); err != nil {
			return nil, r.here(err)
		}
	}
}

// follow does what a statement means for the table.
func (r *reader) follow(s *statement) error {
	switch {
	case s.change != nil:
		if r.columns != nil && s.change.affects(r.table, r.columns) {
			return fmt.Errorf("only a server can run %s on %s", s.change.verb, r.table)
		}
		return nil
	case !r.wants(s.table):
		return nil
	case r.columns != nil && (s.table != r.table || s.insert == ""):
		return fmt.Errorf("%s is a second table after %s; set the option dbtable to database.table", s.table, r.table)
	case s.insert != "" && r.columns == nil:
		return fmt.Errorf("rows for %s come before its CREATE TABLE", s.table)
	case s.insert != "":
		return r.open(s.insert)
	case s.columns == nil || s.hasQuery:
		return fmt.Errorf("only a server can run CREATE TABLE with LIKE or SELECT for %s", s.table)
	}
	r.table, r.columns = s.table, s.columns
	return r.makeDecoders()
}

func (r *reader) makeDecoders() error {
	r.decoders, r.declared, r.decodedZone = nil, nil, r.zone
	for _, f := range r.fields {
		at := slices.IndexFunc(r.columns, func(c mysqltype.Column) bool { return strings.EqualFold(c.Name, f.Name) })
		if at < 0 {
			return fmt.Errorf("%s has no column `%s`", r.table, f.Name)
		}
		d, err := r.mapping.Decoder(r.columns[at], f.Type, r.zone, r.request.Settings)
		if err != nil {
			return err
		}
		r.decoders, r.declared = append(r.decoders, d), append(r.declared, r.columns[at])
	}
	return nil
}

// open starts on the rows of an INSERT.
func (r *reader) open(insert string) error {
	hasTimestamp := slices.ContainsFunc(r.declared, func(c mysqltype.Column) bool { return c.Kind == "TIMESTAMP" })
	if hasTimestamp && r.zone != r.decodedZone {
		if r.values != nil {
			return fmt.Errorf("the time zone changes between the rows of %s", r.table)
		}
		if err := r.makeDecoders(); err != nil {
			return err
		}
	}
	values, err := mysql.OpenValues(insert)
	if err != nil {
		return err
	}
	names := values.Columns
	if names == nil {
		for _, c := range r.columns {
			names = append(names, c.Name)
		}
	}
	r.places = r.places[:0]
	for _, f := range r.fields {
		at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, f.Name) })
		if at < 0 {
			return fmt.Errorf("the INSERT has no values for the column `%s`; a dump leaves out those of generated columns",
				f.Name)
		}
		r.places = append(r.places, at)
	}
	r.values, r.width = values, len(names)
	return nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) { return r.decoders[i].Vector() }

func (r *reader) Close() error { return r.source.Close() }
