package folder

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// projection is what the splits of one scan share.
type projection struct {
	*Snapshot
	columns []int // as requested
	inner   []int // for each, its place in the format's request, or -1
}

type split struct {
	*projection
	piece format.Split
	file  int
	// origin is the first row of the format's split that the piece was cut from.
	origin int64
}

func (s *split) Rows() int64          { return s.piece.Rows }
func (s *split) Origin() table.Origin { return table.Origin{File: s.file, Row: s.origin} }

// Facts implements [table.KnownSplit].
func (s *split) Facts(i int) format.Facts {
	switch {
	case s.isConstant(s.columns[i]):
		return format.ConstantFacts(s.constants[s.columns[i]].Row(s.file), s.piece.Rows)
	case s.inner[i] >= 0 && s.piece.Facts != nil:
		return s.piece.Facts(s.inner[i])
	}
	return format.Facts{}
}

func (s *split) path() string { return s.files[s.file].Path }

func (s *split) Open(ctx context.Context) (format.Reader, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	inner, err := s.piece.Open(ctx)
	if err != nil {
		return nil, format.Failed(s.path(), err)
	}
	repeated := make([]*vector.Vector, len(s.columns))
	return &reader{split: s, content: inner, repeated: repeated, firstRow: s.piece.FirstRow}, nil
}

// reader adds to a format's reader the columns that the file's path gives.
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
		return 0, format.Failed(r.path(), err)
	}
	return r.rows, nil
}

func (r *reader) Column(i int, sel []int32) (*vector.Vector, error) {
	if r.inner[i] >= 0 {
		v, err := r.content.Column(r.inner[i], sel)
		if err != nil {
			return nil, format.Failed(r.path(), err)
		}
		return v, nil
	}
	if r.columns[i] == len(r.table.schema) {
		return r.metadata(), nil
	}
	values := r.constants[r.columns[i]]
	if r.repeated[i] == nil {
		r.repeated[i] = vector.New(values.Type)
	}
	switch v := r.repeated[i]; {
	case v.Len == r.rows:
	case v.Layout != vector.Bytes || values.IsNull(r.file):
		v.Repeat(values, r.file, r.rows)
	default: // As the code of a dictionary, a string is hashed or compared once for all the rows.
		if v.Dict == nil {
			v.Dict = values.Row(r.file)
		}
		clear(v.ResetCodes(v.Dict, r.rows))
		v.Const = true
	}
	return r.repeated[i], nil
}

func (r *reader) BufferedBytes() int64 { return format.BufferedBytes(r.content) }

func (r *reader) Close() error { return format.Failed(r.path(), r.content.Close()) }
