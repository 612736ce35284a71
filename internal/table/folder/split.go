package files

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// scan is what the splits of one request share.
type scan struct {
	table    *table
	snapshot *snapshot
	columns  []int // as requested
	inner    []int // for each, its place in the format's request, or -1
}

type split struct {
	*scan
	piece Split
	file  int
}

func (s *split) path() string { return s.snapshot.files[s.file].Path }

func (s *split) Open(ctx context.Context) (format.Reader, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	inner, err := s.piece.Open()
	if err != nil {
		return nil, Failed(s.path(), err)
	}
	return &reader{split: s, content: inner, constants: make([]*vector.Vector, len(s.columns)), firstRow: s.piece.FirstRow}, nil
}

// reader adds to a format's reader the columns that the file's path gives.
type reader struct {
	*split
	content   format.Reader
	constants []*vector.Vector
	firstRow  int64 // of the batch, in the file
	rows      int
}

func (r *reader) Next() (int, error) {
	r.firstRow += int64(r.rows)
	var err error
	if r.rows, err = r.content.Next(); err != nil {
		return 0, Failed(r.path(), err)
	}
	return r.rows, nil
}

func (r *reader) Column(i int, sel []int32) (*vector.Vector, error) {
	if r.inner[i] >= 0 {
		v, err := r.content.Column(r.inner[i], sel)
		if err != nil {
			return nil, Failed(r.path(), err)
		}
		return v, nil
	}
	if r.columns[i] == len(r.table.schema) {
		return r.metadata(), nil
	}
	values := r.snapshot.values[r.columns[i]]
	if r.constants[i] == nil {
		r.constants[i] = vector.New(values.Type)
	}
	if r.constants[i].Len != r.rows {
		r.constants[i].Repeat(values, r.file, r.rows)
	}
	return r.constants[i], nil
}

func (r *reader) BufferedBytes() int64 { return format.BufferedBytes(r.content) }

func (r *reader) Close() error { return Failed(r.path(), r.content.Close()) }
