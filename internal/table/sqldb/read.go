package sqldb

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// split is one query on a snapshot.
type split[C any] struct {
	*snapshot[C]
	query Query[C]
}

func (s *split[C]) Open(ctx context.Context) (format.Reader, error) {
	failed := func(err error) error { return s.failed(ctx, err) }
	decoder, err := s.source.NewDecoder(s.query)
	if err != nil {
		return nil, failed(err)
	}
	fetch := func(link int, emit func(Page) error) (Page, error) {
		return s.source.Fetch(s.Turns.Context, link, s.query, emit)
	}
	return &reader{ctx: ctx, failed: failed, decoder: decoder, cursor: startCursor(s.Relation, s.query.Request, fetch)}, nil
}

// reader decodes the pages of a cursor.
type reader struct {
	ctx     context.Context
	failed  func(error) error
	decoder Decoder
	cursor  *cursor
	size    int // of the last page
}

func (r *reader) Next() (int, error) {
	p, err := r.cursor.next(r.ctx)
	if err == nil {
		err = r.decoder.Load(p)
	}
	if err != nil {
		return 0, r.failed(err)
	}
	r.size = len(p.Data)
	return p.Rows, nil
}

func (r *reader) Column(i int, _ []int32) (*vector.Vector, error) {
	v, err := r.decoder.Column(i)
	if err != nil {
		return nil, r.failed(err)
	}
	return v, nil
}

// BufferedBytes counts the page that the cursor fetches meanwhile, too.
func (r *reader) BufferedBytes() int64 { return r.decoder.BufferedBytes() + int64(r.size) }

func (r *reader) Close() error {
	close(r.cursor.closed)
	return nil
}
