package collection

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// comparatorSort orders arrays by a lambda, stably.
type comparatorSort struct {
	comparator expr.Closure
	params     []*vector.Vector

	rows                  []int32 // the elements of every array, in the order reached
	insertions            []insertion
	lefts, rights, owners []int32
}

// insertion is how far an insertion sort has come with the array in rows[from:to]: the element
// that was at next is now at moving, and may have to go further.
type insertion struct{ owner, from, to, next, moving int32 }

// shortArray is the length up to which an insertion sort compares no more often than others do.
const shortArray = 20

func (s *comparatorSort) run(out *vector.Vector, args []*vector.Vector) error {
	elements := args[0].Kids[0]
	s.rows, s.insertions = s.rows[:0], s.insertions[:0]
	for i := range out.Len {
		from, to := args[0].Range(i)
		start := int32(len(s.rows))
		s.rows = appendRange(s.rows, from, to)
		setRange(out, i, int(start), len(s.rows))
		switch {
		case to-from < 2 || elements.Type == types.NullType:
		case to-from <= shortArray:
			s.insertions = append(s.insertions, insertion{int32(i), start, int32(len(s.rows)), start + 1, start + 1})
		default:
			if err := s.sortLong(s.rows[start:], elements, int32(i)); err != nil {
				return err
			}
		}
	}
	for len(s.insertions) > 0 {
		if err := s.stepShort(elements); err != nil {
			return err
		}
	}
	gather(out.Kids[0], elements, s.rows)
	return nil
}

// compare calls the lambda on the pairs that are listed.
func (s *comparatorSort) compare(elements *vector.Vector) ([]int32, error) {
	s.params[0].Gather(elements, s.lefts)
	s.params[1].Gather(elements, s.rights)
	orders, err := s.comparator(s.params, s.owners)
	if err != nil {
		return nil, err
	}
	if slices.Contains(orders.Nulls, true) {
		return nil, types.Errorf("COMPARATOR_RETURNS_NULL",
			"the comparator of array_sort gave NULL, but must give a negative number, 0 or a positive one")
	}
	return vector.Values[int32](orders), nil
}

func (s *comparatorSort) sortLong(rows []int32, elements *vector.Vector, owner int32) (err error) {
	slices.SortStableFunc(rows, func(a, b int32) int {
		var orders []int32
		if err == nil {
			s.lefts, s.rights, s.owners = append(s.lefts[:0], a), append(s.rights[:0], b), append(s.owners[:0], owner)
			orders, err = s.compare(elements)
		}
		if err != nil {
			return 0
		}
		return int(orders[0])
	})
	return err
}

// stepShort makes the next comparison of every short array, all in one call of the lambda.
func (s *comparatorSort) stepShort(elements *vector.Vector) error {
	s.lefts, s.rights, s.owners = s.lefts[:0], s.rights[:0], s.owners[:0]
	for _, at := range s.insertions {
		s.lefts, s.rights = append(s.lefts, s.rows[at.moving]), append(s.rights, s.rows[at.moving-1])
		s.owners = append(s.owners, at.owner)
	}
	orders, err := s.compare(elements)
	if err != nil {
		return err
	}
	unfinished := s.insertions[:0]
	for k, at := range s.insertions {
		if orders[k] < 0 {
			s.rows[at.moving-1], s.rows[at.moving] = s.lefts[k], s.rights[k]
			at.moving--
		}
		if orders[k] >= 0 || at.moving == at.from {
			at.next, at.moving = at.next+1, at.next+1
		}
		if at.next < at.to {
			unfinished = append(unfinished, at)
		}
	}
	s.insertions = unfinished
	return nil
}
