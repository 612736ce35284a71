package fileset

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// source is one file of a scan.
type source struct {
	*projection
	format.File
	number  int
	deleted *roaring64.Bitmap // nil if no row is
}

func (s *source) failed(err error) error { return s.explain(format.Failed(s.Path, err)) }

// unopened returns the splits of a file that gives so many rows, and no column.
func (s *source) unopened(rows int64) []*split {
	if rows == 0 {
		return nil
	}
	open := func(context.Context) (format.Reader, error) {
		return &counter{left: rows, batchSize: int64(s.request.BatchSize)}, nil
	}
	return []*split{{source: s, piece: format.Split{Rows: rows, Open: open}}}
}

// counter reads rows that have no columns.
type counter struct {
	format.Reader   // nil, as Column is never called
	left, batchSize int64
}

func (c *counter) Next() (int, error) {
	rows := min(c.left, c.batchSize)
	c.left -= rows
	return int(rows), nil
}

func (c *counter) Close() error { return nil }

type split struct {
	*source
	piece format.Split
	// origin is the first row of the format's split that the piece was cut from.
	origin int64
}

func (s *split) Origin() table.Origin { return table.Origin{File: s.number, Row: s.origin} }

func (s *split) Rows() int64 {
	if s.deleted == nil {
		return s.piece.Rows
	}
	first, end := uint64(s.piece.FirstRow), uint64(s.piece.FirstRow+s.piece.Rows)
	deleted := s.deleted.Rank(end - 1)
	if first > 0 {
		deleted -= s.deleted.Rank(first - 1)
	}
	return s.piece.Rows - int64(deleted)
}

// Place implements [table.PlacedSplit].
func (s *split) Place() table.Place {
	return table.Place{Part: s.number, FirstRow: s.piece.FirstRow, Rows: s.piece.Rows, PartRows: s.piece.FileRows}
}

// Facts implements [table.KnownSplit]. What a format knows holds only while none of the rows is deleted.
func (s *split) Facts(i int) format.Facts {
	switch rows := s.Rows(); {
	case s.isConstant(s.columns[i]):
		return format.ConstantFacts(s.spec.Constants[s.columns[i]].Row(s.number), rows)
	case s.inner[i] >= 0 && s.piece.Facts != nil && rows == s.piece.Rows:
		return s.piece.Facts(s.inner[i])
	}
	return format.Facts{}
}

// Needs implements [table.FetchingSplit].
func (s *split) Needs() fetch.Needs {
	if s.piece.Needs == nil {
		return fetch.Needs{}
	}
	return s.piece.Needs()
}

func (s *split) Open(ctx context.Context) (format.Reader, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	inner, err := s.piece.Open(ctx)
	if err != nil {
		return nil, s.failed(err)
	}
	r := &reader{split: s, content: inner, repeated: make([]*vector.Vector, len(s.columns)), firstRow: s.piece.FirstRow}
	return table.Without(r, s.piece.FirstRow, s.deleted), nil
}

// reader adds to a format's reader the columns that do not lie in the file.
type reader struct {
	*split
	content  format.Reader
	repeated []*vector.Vector
	firstRow int64 // of the batch, in the file
	rows     int
}

func (r *reader) Next() (int, error) {
	r.firstRow += int64(r.rows)
	var err error
	if r.rows, err = r.content.Next(); err != nil {
		return 0, r.failed(err)
	}
	return r.rows, nil
}

func (r *reader) Column(i int, sel []int32) (*vector.Vector, error) {
	if r.inner[i] >= 0 {
		v, err := r.content.Column(r.inner[i], sel)
		if err != nil {
			return nil, r.failed(err)
		}
		return v, nil
	}
	if r.columns[i] == len(r.places) {
		return r.metadata(), nil
	}
	values := r.spec.Constants[r.columns[i]]
	if r.repeated[i] == nil {
		r.repeated[i] = vector.New(values.Type)
	}
	switch v := r.repeated[i]; {
	case v.Len == r.rows:
	case v.Layout != vector.Bytes || values.IsNull(r.number):
		v.Repeat(values, r.number, r.rows)
	default: // As the code of a dictionary, a string is hashed or compared once for all the rows.
		if v.Dict == nil {
			v.Dict = values.Row(r.number)
		}
		clear(v.ResetCodes(v.Dict, r.rows))
		v.Const = true
	}
	return r.repeated[i], nil
}

func (r *reader) BufferedBytes() int64 { return format.BufferedBytes(r.content) }

func (r *reader) Close() error { return r.failed(r.content.Close()) }
