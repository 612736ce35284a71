package mysql

import (
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/internal/vector"
)

// fill fetches a page, which is likely to be of some size, and reports whether rows may follow it.
func fill(rows *sql.Rows, q query, size int) (_ sqldb.Page, more bool, err error) {
	p := &pageWriter{Page: sqldb.Page{Data: make([]byte, 0, size+size/8)}}
	cells := slices.Repeat([]any{p}, len(q.Columns))
	for most := q.PageBytes(); p.Rows < q.Request.BatchSize && len(p.Data) < most; p.Rows++ {
		if !rows.Next() {
			return p.Page, false, rows.Err()
		}
		if len(cells) == 0 {
			continue
		}
		if err := rows.Scan(cells...); err != nil {
			return sqldb.Page{}, false, err
		}
	}
	return p.Page, true, nil
}

// pageWriter takes values from the driver. Each becomes its length plus one, or 0 for NULL, and then MySQL's text for it.
type pageWriter struct {
	sqldb.Page
	scratch [32]byte
}

func (p *pageWriter) Scan(value any) error {
	var text []byte
	switch v := value.(type) {
	case nil:
		p.Data = append(p.Data, 0)
		return nil
	case []byte:
		text = v
	case int64:
		text = strconv.AppendInt(p.scratch[:0], v, 10)
	case float32:
		text = strconv.AppendFloat(p.scratch[:0], float64(v), 'g', -1, 32)
	case float64:
		text = strconv.AppendFloat(p.scratch[:0], v, 'g', -1, 64)
	default:
		return fmt.Errorf("the driver gave a value of the unexpected type %T", value)
	}
	p.Data = binary.AppendUvarint(p.Data, uint64(len(text))+1)
	p.Data = append(p.Data, text...)
	return nil
}

// pageDecoder reads what a pageWriter wrote.
type pageDecoder struct {
	columns []*mysqltype.Decoder
	size    int // of the last page
}

func (r *reading) NewDecoder(q query) (sqldb.Decoder, error) {
	d := &pageDecoder{}
	for i, c := range q.Columns {
		column, err := r.mapping.Decoder(c, q.Types[i], "UTC", q.Request.Settings)
		if err != nil {
			return nil, err
		}
		d.columns = append(d.columns, column)
	}
	return d, nil
}

func (d *pageDecoder) Load(p sqldb.Page) error {
	d.size = len(p.Data)
	for _, column := range d.columns {
		column.Reset()
	}
	for data := p.Data; len(data) > 0; {
		for _, column := range d.columns {
			mark, width := binary.Uvarint(data)
			data = data[width:]
			if mark == 0 {
				column.AppendNull()
				continue
			}
			if err := column.Append(data[:mark-1]); err != nil {
				return err
			}
			data = data[mark-1:]
		}
	}
	return nil
}

func (d *pageDecoder) Column(i int) (*vector.Vector, error) { return d.columns[i].Vector() }

func (d *pageDecoder) BufferedBytes() int64 { return 2 * int64(d.size) }
