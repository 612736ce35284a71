package delta

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// chain is a whole scan as one split, which reads the scan's own splits in turn.
type chain struct {
	snapshot table.Snapshot
	request  table.Request
}

func (c *chain) Open(ctx context.Context) (format.Reader, error) {
	scan, err := c.snapshot.Scan(ctx, c.request)
	return &chainReader{ctx: ctx, splits: scan.Splits}, err
}

type chainReader struct {
	ctx     context.Context
	splits  []table.Split // those that are not yet opened
	current format.Reader // nil between splits
}

func (r *chainReader) Next() (int, error) {
	for r.current != nil || len(r.splits) > 0 {
		if r.current == nil {
			next, err := r.splits[0].Open(r.ctx)
			if err != nil {
				return 0, err
			}
			r.current, r.splits = next, r.splits[1:]
		}
		if rows, err := r.current.Next(); rows > 0 || err != nil {
			return rows, err
		}
		if err := r.Close(); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

func (r *chainReader) Column(i int, sel []int32) (*vector.Vector, error) {
	return r.current.Column(i, sel)
}

func (r *chainReader) BufferedBytes() int64 { return format.BufferedBytes(r.current) }

func (r *chainReader) Close() error {
	current := r.current
	if r.current = nil; current == nil {
		return nil
	}
	return current.Close()
}
