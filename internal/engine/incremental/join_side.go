package incremental

import (
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// joinSide is one input of a [join], and the rows that it keeps.
//
// The store's columns are a stored format: the keys, then the input's other columns, and last a flag that says
// whether a row of an outer side has had a match. A row's time is that of its expiry's column.
type joinSide struct {
	input     []*expr.Column
	eventTime *expr.Column // or nil
	keys      []joinKey
	// filter is what a row must pass to match at all, or nil.
	filter expr.Expr
	// isOuter means that a row is output even if nothing matches it.
	isOuter bool
	expiry  *expiry // nil if rows are kept for ever

	// items are the store's columns before the flag, and id is a found row's place in the store.
	items       []expr.Named
	matched, id *expr.Column
	store       *state.Store
}

func newJoinSide(input []*expr.Column, keys []joinKey, filters []expr.Expr) *joinSide {
	d := &joinSide{
		input: withoutRepeats(input), keys: keys, filter: expr.AllOf(filters...),
		matched: expr.NewColumn("matched", types.BooleanType, false), id: expr.NewColumn("id", types.LongType, false),
	}
	others := slices.Clone(d.input)
	for _, key := range keys {
		if i := expr.Index(others, key.Expr); i >= 0 {
			d.items = append(d.items, expr.Keep(others[i])...)
			others = slices.Delete(others, i, i+1)
		} else {
			d.items = append(d.items, expr.Named{Column: expr.NewColumn("key", key.Type(), true), Expr: key.Expr})
		}
	}
	d.items = append(d.items, expr.Keep(others...)...)
	return d
}

// openStore leaves the rest of the condition out of the Meaning, since rows mean the same under another range.
func (d *joinSide) openStore(s *site, role string) {
	values := expr.Exprs(d.items)
	keys, others := values[:len(d.keys)], values[len(d.keys):]
	meaning := fmt.Sprintf("%s by (%s) with (%s)", role, s.describe(keys...), s.describe(others...))
	if d.expiry != nil {
		meaning += " until " + s.describe(values[d.expiry.item])
	}
	d.store = s.newStore(state.Layout{Meaning: meaning, Columns: expr.Types(d.stored()), Keys: len(d.keys)})
}

func (d *joinSide) stored() []*expr.Column { return append(expr.Columns(d.items), d.matched) }

// read runs an input, and drops its late rows. It returns those that may match, with the columns of the items,
// and those that cannot.
func (d *joinSide) read(s *step, input logical.Plan) (rows, hopeless logical.Plan, err error) {
	if d.eventTime != nil {
		input = s.dropLate(input, d.eventTime)
	}
	filter := d.filter
	if d.isOuter && d.expiry != nil {
		// A row without a time matches nothing. It would never expire, and so never be output.
		filter = expr.AllOf(filter, expr.IsNotNull(d.items[d.expiry.item].Expr))
	}
	if filter == nil {
		rows, err = s.materialize(&logical.Project{Input: input, Items: d.items})
		return rows, &logical.Values{}, err
	}

	passes := expr.As(&expr.Coalesce{Args: []expr.Expr{filter, expr.Bool(false)}}, "passes")
	tested := &logical.Project{Input: input, Items: append(expr.Keep(d.input...), passes)}
	items := append(slices.Clone(d.items), expr.Keep(passes.Column)...)
	for i, item := range items {
		if !item.IsKept() { // The filter may be what keeps a key from failing.
			items[i].Expr = expr.If(passes.Column, item.Expr, expr.Null(item.Column.T))
		}
	}
	all, err := s.materialize(&logical.Project{Input: tested, Items: items})
	if err != nil {
		return nil, nil, err
	}
	rows = &logical.Filter{Input: all, Condition: passes.Column}
	return rows, &logical.Filter{Input: all, Condition: &expr.Not{Arg: passes.Column}}, nil
}

// keysOf returns each key once that some of the side's rows could match by.
func (d *joinSide) keysOf(rows logical.Plan) logical.Plan {
	columns := expr.Columns(d.items[:len(d.keys)])
	var hasValue expr.Expr
	for i, c := range columns {
		if !d.keys[i].isNullSafe {
			hasValue = expr.AllOf(hasValue, expr.IsNotNull(c))
		}
	}
	if hasValue != nil {
		rows = &logical.Filter{Input: rows, Condition: hasValue}
	}
	return &logical.Aggregate{Input: rows, Keys: expr.Keep(columns...)}
}

// find returns the rows that are kept under some keys, with their flags and IDs.
func (d *joinSide) find(s *step, keys logical.Plan) (logical.Plan, error) {
	if d.store.Size().Rows == 0 {
		return &logical.Values{}, nil
	}
	ids := vector.New(types.LongType)
	return s.collect(append(d.stored(), d.id), func(add func(*vector.Batch) error) error {
		return s.each(keys, func(keys *vector.Batch) error {
			return d.store.Find(s.query.Context, keys, func(found state.Rows, _ []int32) error {
				ids.Reset(0)
				for _, id := range found.IDs {
					vector.Append(ids, int64(id))
				}
				return add(&vector.Batch{Cols: append(slices.Clip(found.Cols), ids), Len: found.Len})
			})
		})
	})
}

func (d *joinSide) unmatchedOf(found logical.Plan) logical.Plan {
	return &logical.Filter{Input: found, Condition: &expr.Not{Arg: d.matched}}
}

// add stores new rows, which have the columns of the items.
func (d *joinSide) add(s *step, rows logical.Plan, matched expr.Expr) error {
	before := d.store.Size().Rows
	err := d.write(s, rows, matched)
	s.figures.NumRowsUpdated += d.store.Size().Rows - before
	return err
}

func (d *joinSide) write(s *step, rows logical.Plan, matched expr.Expr) error {
	items := append(expr.Keep(expr.Columns(d.items)...), expr.As(matched, "matched"))
	width := len(items)
	var time expr.Expr = expr.Value[int64](types.TimestampType, state.Never)
	if d.expiry != nil {
		time = &expr.Coalesce{Args: []expr.Expr{timeOf(d.items[d.expiry.item].Column), time}}
	}
	items = append(items, expr.As(time, "time"))
	return s.each(&logical.Project{Input: rows, Items: items}, func(b *vector.Batch) error {
		stored, times := &vector.Batch{Cols: b.Cols[:width], Len: b.Len}, vector.Values[int64](b.Cols[width])
		return d.store.Add(s.query.Context, stored, times)
	})
}

// remove takes some of the rows that were found out of the store, and returns them.
func (d *joinSide) remove(s *step, found logical.Plan) (logical.Plan, error) {
	before := d.store.Size().Rows
	removed, err := d.takeOut(s, found)
	s.figures.NumRowsRemoved += before - d.store.Size().Rows
	return removed, err
}

// markMatched sets the flag of some of the rows that were found.
func (d *joinSide) markMatched(s *step, found logical.Plan) error {
	removed, err := d.takeOut(s, found)
	if err != nil {
		return err
	}
	return d.write(s, removed, expr.Bool(true))
}

func (d *joinSide) takeOut(s *step, found logical.Plan) (logical.Plan, error) {
	columns := append(expr.Columns(d.items), d.id)
	var ids []state.RowID
	return s.collect(columns, func(add func(*vector.Batch) error) error {
		return s.each(withColumns(found, columns), func(b *vector.Batch) error {
			ids = ids[:0]
			for _, id := range vector.Values[int64](b.Cols[len(d.items)]) {
				ids = append(ids, state.RowID(id))
			}
			if err := d.store.Remove(s.query.Context, ids); err != nil {
				return err
			}
			return add(b)
		})
	})
}

// expire drops the rows that nothing can match any more. It returns those that an outer side has yet to output.
func (d *joinSide) expire(s *step) (logical.Plan, error) {
	if d.expiry == nil {
		return &logical.Values{}, nil
	}
	upTo, before := micros(d.expiry.upTo(s.evict)), d.store.Size().Rows
	defer func() { s.figures.NumRowsRemoved += before - d.store.Size().Rows }()
	if !d.isOuter {
		return &logical.Values{}, d.store.Expire(s.query.Context, upTo, nil)
	}
	var unmatched []int32
	return s.collect(d.stored(), func(add func(*vector.Batch) error) error {
		return d.store.Expire(s.query.Context, upTo, func(rows state.Rows) error {
			unmatched = unmatched[:0]
			for i, matched := range vector.Values[bool](rows.Cols[len(d.items)]) {
				if !matched {
					unmatched = append(unmatched, int32(i))
				}
			}
			if len(unmatched) == 0 {
				return nil
			}
			return add(&vector.Batch{Cols: rows.Cols, Len: rows.Len, Sel: unmatched})
		})
	})
}
