package table

import (
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
)

// Without returns a reader of the rows whose positions are not in a set, which may be nil.
// The source must leave out no row, and start at the position firstRow.
func Without(source format.Reader, firstRow int64, gone *roaring64.Bitmap) format.Reader {
	if gone == nil || gone.IsEmpty() {
		return source
	}
	positions := gone.Iterator()
	positions.AdvanceIfNeeded(uint64(firstRow))
	return &sieve{Reader: source, gone: positions, next: uint64(firstRow)}
}

// sieve is the reader of [Without].
type sieve struct {
	format.Reader
	gone roaring64.IntPeekable64 // stands at the first position from next on
	next uint64                  // the position of the source's next row

	isWhole bool    // the batch has lost no row
	kept    []int32 // otherwise, the rows that are left
	wanted  []int32
	picked  []*vector.Vector
}

func (s *sieve) Next() (int, error) {
	for {
		rows, err := s.Reader.Next()
		if rows == 0 || err != nil {
			return 0, err
		}
		if left := s.sift(rows); left > 0 {
			return left, nil
		}
	}
}

// sift moves past a batch of the source, and returns how many of its rows are left.
func (s *sieve) sift(rows int) int {
	first := s.next
	s.next += uint64(rows)
	all, from := vector.Sequence(rows), 0
	s.kept = s.kept[:0]
	for s.gone.HasNext() && s.gone.PeekNext() < s.next {
		row := int(s.gone.Next() - first)
		s.kept = append(s.kept, all[from:row]...)
		from = row + 1
	}
	s.isWhole = from == 0
	if s.isWhole {
		return rows
	}
	s.kept = append(s.kept, all[from:]...)
	return len(s.kept)
}

func (s *sieve) Column(i int, sel []int32) (*vector.Vector, error) {
	if s.isWhole {
		return s.Reader.Column(i, sel)
	}
	wanted := s.kept
	if sel != nil {
		s.wanted = vector.Resize(s.wanted, len(sel))
		for k, row := range sel {
			s.wanted[k] = s.kept[row]
		}
		wanted = s.wanted
	}
	all, err := s.Reader.Column(i, wanted)
	if err != nil {
		return nil, err
	}
	for len(s.picked) <= i {
		s.picked = append(s.picked, nil)
	}
	if s.picked[i] == nil {
		s.picked[i] = vector.New(all.Type)
	}
	s.picked[i].Pick(all, s.kept)
	return s.picked[i], nil
}

func (s *sieve) BufferedBytes() int64 { return format.BufferedBytes(s.Reader) }
