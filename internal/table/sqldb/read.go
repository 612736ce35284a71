package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/vector"
)

// batchBytes ends a batch of large values early.
const batchBytes = 16 << 20

// split is one query, on a connection of its own.
type split struct {
	table   *remote
	request format.Request
	query   string
	args    []any
}

func (s *split) Open(ctx context.Context) (format.Reader, error) {
	r := &reader{split: s, ctx: ctx}
	for _, i := range s.request.Columns {
		d, err := s.table.mapping.Decoder(s.table.columns[i], s.table.schema[i].Type, true, s.request.Settings)
		if err != nil {
			return nil, r.failed(err)
		}
		r.decoders, r.cells = append(r.decoders, d), append(r.cells, &cell{d, r})
	}
	var err error
	if r.connection, err = s.table.connect(ctx); err != nil {
		return nil, r.failed(err)
	}
	ctx, r.cancel = context.WithCancel(ctx)
	// A prepared statement answers in binary. As text, a FLOAT would be cut to six digits.
	statement, err := r.connection.PrepareContext(ctx, s.query)
	if err == nil {
		r.rows, err = statement.QueryContext(ctx, s.args...)
	}
	if err != nil {
		return nil, errors.Join(r.failed(err), r.Close())
	}
	return r, nil
}

type reader struct {
	*split
	ctx        context.Context
	cancel     context.CancelFunc
	connection connection
	rows       *sql.Rows
	decoders   []*mysqltype.Decoder
	cells      []any
	scratch    []byte
	size       int // of the batch so far
}

func (r *reader) failed(err error) error { return r.table.failed(r.ctx, "read "+r.table.what(), err) }

func (r *reader) Next() (n int, err error) {
	for _, d := range r.decoders {
		d.Reset()
	}
	for r.size = 0; n < r.request.BatchSize && r.size < batchBytes && r.rows.Next(); n++ {
		if len(r.cells) == 0 {
			continue
		}
		if err := r.rows.Scan(r.cells...); err != nil {
			if cause := errors.Unwrap(err); cause != nil {
				err = cause
			}
			return 0, r.failed(err)
		}
	}
	if err := r.rows.Err(); err != nil {
		return 0, r.failed(err)
	}
	return n, nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) { return r.decoders[i].Vector() }

// Close cancels first, or the driver would fetch the rows that a LIMIT has left.
func (r *reader) Close() error {
	r.cancel()
	r.connection.close()
	return nil
}

// cell takes a column's values from the driver.
type cell struct {
	*mysqltype.Decoder
	r *reader
}

func (c *cell) Scan(value any) error {
	text := c.r.scratch[:0]
	switch v := value.(type) {
	case nil:
		c.AppendNull()
		return nil
	case []byte:
		c.r.size += len(v)
		return c.Append(v)
	case int64:
		text = strconv.AppendInt(text, v, 10)
	case float32:
		text = strconv.AppendFloat(text, float64(v), 'g', -1, 32)
	case float64:
		text = strconv.AppendFloat(text, v, 'g', -1, 64)
	default:
		return fmt.Errorf("the driver gave a value of the unexpected type %T", value)
	}
	c.r.scratch = text
	return c.Append(text)
}
