package table

import (
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// InTurn returns a reader of the rows of several splits, one after another. It has one of them open at a time.
func InTurn[S Split](splits []S, open func(S) (format.Reader, error)) format.Reader {
	return &turns[S]{splits: splits, open: open}
}

type turns[S Split] struct {
	splits  []S // those that are not yet opened
	open    func(S) (format.Reader, error)
	current format.Reader // nil between splits
}

func (t *turns[S]) Next() (int, error) {
	for t.current != nil || len(t.splits) > 0 {
		if t.current == nil {
			next, err := t.open(t.splits[0])
			if err != nil {
				return 0, err
			}
			t.current, t.splits = next, t.splits[1:]
		}
		if rows, err := t.current.Next(); rows > 0 || err != nil {
			return rows, err
		}
		if err := t.Close(); err != nil {
			return 0, err
		}
	}
	return 0, nil
}

func (t *turns[S]) Column(i int, sel []int32) (*vector.Vector, error) {
	return t.current.Column(i, sel)
}

func (t *turns[S]) BufferedBytes() int64 { return format.BufferedBytes(t.current) }

// Close closes the split that is open.
func (t *turns[S]) Close() error {
	current := t.current
	if current == nil {
		return nil
	}
	t.current = nil
	return current.Close()
}
