package window

import (
	"sort"

	"github.com/gosql-engine/gosql/internal/vector"
)

// noEntry is the entry of a row whose value is NULL.
const noEntry = -1

// result is one function's values. They may be far larger than the rows that they come from, as
// those of a running collect_list are, so rows share entries, and the entries come a few at a time.
type result struct {
	entries *vector.Vector
	which   []int32 // each row's entry; nil if there is one for each row
	// more replaces the entries by those that follow. It is nil if all are there; otherwise which never goes back.
	more  func() error
	first int32 // the number of the first entry at hand

	picks []int32
	out   *vector.Vector
}

// ready computes the value of row from, and returns how far the values are then at hand, up to row to.
func (r *result) ready(from, to int) (int, error) {
	if r.more == nil {
		return to, nil
	}
	for r.which[from] >= r.first+int32(r.entries.Len) {
		r.first += int32(r.entries.Len)
		if err := r.more(); err != nil {
			return 0, err
		}
	}
	end := r.first + int32(r.entries.Len)
	return from + sort.Search(to-from, func(i int) bool { return r.which[from+i] >= end }), nil
}

// values returns the values of rows that are ready. They are good until the next call of either method.
func (r *result) values(from, to int) *vector.Vector {
	if r.out == nil {
		r.out = vector.New(r.entries.Type)
	}
	if r.which == nil {
		r.out.Slice(r.entries, from, to)
		return r.out
	}
	r.picks = vector.Resize(r.picks, to-from)
	var signs int32
	for i, entry := range r.which[from:to] {
		r.picks[i] = max(entry-r.first, 0)
		signs |= entry
	}
	r.out.Gather(r.entries, r.picks)
	if signs < 0 {
		r.out.Const = false
		nulls := r.out.NullMask()
		for i, entry := range r.which[from:to] {
			nulls[i] = nulls[i] || entry == noEntry
		}
	}
	return r.out
}

// emit gives yield the rows from up to to, a batch at a time, with the results after their columns.
func (r *Rows) emit(results []*result, from, to int, yield func(*vector.Batch) error) (err error) {
	var view, out vector.Batch
	for ; from < to; from += out.Len {
		end := min(from+r.BatchSize, to)
		for _, result := range results {
			if end, err = result.ready(from, end); err != nil {
				return err
			}
		}
		view.View(r.batch, from, end)
		out.Cols, out.Len = append(out.Cols[:0], view.Cols...), view.Len
		for _, result := range results {
			out.Cols = append(out.Cols, result.values(from, end))
		}
		if err := yield(&out); err != nil {
			return err
		}
	}
	return nil
}
