package sqldb

import (
	"context"
	"encoding/binary"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// split is one query in a read view.
type split struct {
	*snapshot
	request format.Request
	query   query
	columns []mysqltype.Column // of its answer
	types   []types.DataType   // that those are read as
}

func (s *split) Open(ctx context.Context) (format.Reader, error) {
	r := &reader{split: s, ctx: ctx}
	for i, column := range s.columns {
		d, err := s.mapping.Decoder(column, s.types[i], "UTC", s.request.Settings)
		if err != nil {
			return nil, r.failed(err)
		}
		r.decoders = append(r.decoders, d)
	}
	r.cursor = s.startCursor()
	return r, nil
}

// reader decodes the pages of a cursor.
type reader struct {
	split    *split
	ctx      context.Context
	cursor   *cursor
	decoders []*mysqltype.Decoder
	size     int // of the last page
}

func (r *reader) failed(err error) error { return r.split.failed(r.ctx, "read "+r.split.what(), err) }

func (r *reader) Next() (int, error) {
	p, err := r.cursor.next(r.ctx)
	if err != nil {
		return 0, r.failed(err)
	}
	r.size = len(p.data)
	for _, d := range r.decoders {
		d.Reset()
	}
	for data := p.data; len(data) > 0; {
		for _, d := range r.decoders {
			mark, width := binary.Uvarint(data)
			data = data[width:]
			if mark == 0 {
				d.AppendNull()
				continue
			}
			if err := d.Append(data[:mark-1]); err != nil {
				return 0, r.failed(err)
			}
			data = data[mark-1:]
		}
	}
	return p.rows, nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) { return r.decoders[i].Vector() }

// BufferedBytes counts the page, the batch that is made of it, and the page that the cursor fetches meanwhile.
func (r *reader) BufferedBytes() int64 { return 3 * int64(r.size) }

func (r *reader) Close() error {
	close(r.cursor.closed)
	return nil
}
