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

// batchBytes ends a batch of large values early.
const batchBytes = 16 << 20

type reader struct {
	*dump
	*script
	request format.Request
	fields  types.Schema // those asked for

	table    name
	columns  []mysqltype.Column // nil until CREATE TABLE
	decoders []*mysqltype.Decoder
	declared []mysqltype.Column // for each field

	rows   [][]mysql.Cell // what is left of the current INSERT
	places []int          // of each field in those rows
	text   []byte
}

func (r *reader) Next() (n int, err error) {
	for _, d := range r.decoders {
		d.Reset()
	}
	for size := 0; n < r.request.BatchSize && size < batchBytes; n++ {
		if err := r.fill(); err != nil {
			return 0, err
		}
		if len(r.rows) == 0 {
			break
		}
		for i, place := range r.places {
			size += len(r.rows[0][place].Text)
			if err := r.add(i, r.rows[0][place]); err != nil {
				return 0, r.here(err)
			}
		}
		r.rows = r.rows[1:]
	}
	return n, nil
}

func (r *reader) add(field int, cell mysql.Cell) error {
	if cell.Null {
		r.decoders[field].AppendNull()
		return nil
	}
	r.text = append(r.text[:0], cell.Text...)
	if c := r.declared[field]; c.Kind == "BIT" { // as the server gives it: whole bytes, for all of its width
		if n, err := strconv.ParseUint(cell.Text, 10, 64); cell.Number && err == nil {
			r.text = binary.BigEndian.AppendUint64(r.text[:0], n)
		}
		r.text = append(make([]byte, 8), r.text...)
		r.text = r.text[len(r.text)-min(max((c.Length+7)/8, 1), 8):]
	}
	return r.decoders[field].Append(r.text)
}

// fill reads on to the table's next INSERT, or to the end, unless rows are left.
func (r *reader) fill() error {
	for len(r.rows) == 0 {
		found, err := r.next(context.Background())
		switch {
		case err != nil:
			return err
		case found == nil && r.columns == nil:
			return fmt.Errorf("it has no CREATE TABLE for %q", r.wanted)
		case found == nil:
			return nil
		case !r.wants(found.table):
		case found.changes != "":
			err = fmt.Errorf("only a server can run %s on %s", found.changes, found.table)
		case r.columns != nil && (found.table != r.table || found.columns != nil):
			err = fmt.Errorf("%s is a second table after %s; set the option dbtable to database.table",
				found.table, r.table)
		case found.columns != nil:
			err = r.define(found)
		case r.columns == nil:
			err = fmt.Errorf("rows for %s come before its CREATE TABLE", found.table)
		default:
			err = r.parse(strings.Clone(found.insert))
		}
		if err != nil {
			return r.here(err)
		}
	}
	return nil
}

func (r *reader) define(s *statement) error {
	r.table, r.columns = s.table, s.columns
	for _, f := range r.fields {
		at := slices.IndexFunc(r.columns, func(c mysqltype.Column) bool { return strings.EqualFold(c.Name, f.Name) })
		if at < 0 {
			return fmt.Errorf("%s has no column `%s`", r.table, f.Name)
		}
		d, err := r.mapping.Decoder(r.columns[at], f.Type, r.inUTC, r.request.Settings)
		if err != nil {
			return err
		}
		r.decoders, r.declared = append(r.decoders, d), append(r.declared, r.columns[at])
	}
	return nil
}

func (r *reader) parse(insert string) error {
	names, rows, err := mysql.Literals(insert)
	if err != nil {
		return err
	}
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
	for i, row := range rows {
		if len(row) != len(names) {
			return fmt.Errorf("row %d of the INSERT has %d values for %d columns", i+1, len(row), len(names))
		}
	}
	r.rows = rows
	return nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) { return r.decoders[i].Vector() }

func (r *reader) Close() error { return r.source.Close() }
