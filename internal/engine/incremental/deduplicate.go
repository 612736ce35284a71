package incremental

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// deduplication outputs the first row that has each key.
//
// Its store, which checkpoints hold, has the keys alone. A row's time is the timestamp at which the watermark drops it.
type deduplication struct {
	node *logical.Deduplicate
	seen *state.Store
	keys []int // the places of the keys among the input's columns
	// time is the input's column of event time, or nil. Rows that are late by it are dropped, even if it is no key.
	time *expr.Column
	// expiry is the place of the column by which keys are forgotten, so many microseconds later, or -1 if they never are.
	expiry int
	delay  int64
}

func newDeduplication(s *site, n *logical.Deduplicate) (operator, error) {
	columns := n.Input.Output()
	time, err := s.times.only(columns)
	if err != nil {
		return nil, err
	}
	d := &deduplication{node: n, time: time, expiry: -1}
	for _, key := range n.Keys {
		d.keys = append(d.keys, expr.Index(columns, key))
	}
	meaning := "the values so far of " + s.describe(expr.List(n.Keys)...)
	if n.WithinWatermark {
		meaning += " within a delay"
		d.delay = s.times[time.ID].Microseconds()
	}
	if time != nil && (n.WithinWatermark || expr.Index(n.Keys, time) >= 0) {
		d.expiry = expr.Index(columns, time)
		meaning += ", until the watermark passes " + s.describe(time)
	}
	d.seen = s.newStore(state.Layout{Meaning: meaning, Columns: expr.Types(n.Keys), Keys: len(n.Keys)})
	return d, nil
}

func (d *deduplication) name() string {
	if d.node.WithinWatermark {
		return "dedupeWithinWatermark"
	}
	return "dedupe"
}

// evicts is true even if no key ever goes, since Spark runs a batch then too.
func (*deduplication) evicts() bool { return true }

func (d *deduplication) advance(s *step, inputs []logical.Plan) (logical.Plan, error) {
	input := inputs[0]
	if d.time != nil {
		input = s.dropLate(input, d.time)
	}
	firsts, err := s.collect(input.Output(), func(add func(*vector.Batch) error) error {
		distinct := hashtable.NewGrouper(expr.Types(d.node.Keys))
		defer distinct.Recycle()
		return s.each(input, func(rows *vector.Batch) error {
			fresh, err := d.admit(s, rows, distinct)
			if err != nil {
				return err
			}
			return add(&vector.Batch{Cols: rows.Cols, Len: rows.Len, Sel: fresh})
		})
	})
	if err != nil || d.expiry < 0 {
		return firsts, err
	}
	before := d.seen.Size().Rows
	err = d.seen.Expire(s.query.Context, micros(s.evict), nil)
	s.figures.NumRowsRemoved = before - d.seen.Size().Rows
	return firsts, err
}

// admit stores the keys that are new among some rows, and returns the first row of each. Distinct is scratch space.
func (d *deduplication) admit(s *step, rows *vector.Batch, distinct *hashtable.Grouper) ([]int32, error) {
	keys := &vector.Batch{Len: rows.Len}
	for _, place := range d.keys {
		keys.Cols = append(keys.Cols, rows.Cols[place])
	}
	groups := make([]int32, rows.Len)
	distinct.Reset()
	distinct.Insert(keys.Cols, groups)

	isKnown := make([]bool, distinct.Len())
	unique := &vector.Batch{Cols: distinct.Keys, Len: distinct.Len()}
	err := d.seen.Find(s.query.Context, unique, func(_ state.Rows, asked []int32) error {
		for _, group := range asked {
			isKnown[group] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	keys.Sel = make([]int32, 0, distinct.Len())
	for i, group := range groups {
		if !isKnown[group] {
			isKnown[group] = true
			keys.Sel = append(keys.Sel, int32(i))
		}
	}
	s.figures.NumRowsUpdated += int64(len(keys.Sel))
	return keys.Sel, d.seen.Add(s.query.Context, keys, d.expiries(rows, keys.Sel))
}

// expiries returns when the keys of some rows are forgotten.
func (d *deduplication) expiries(rows *vector.Batch, picked []int32) []int64 {
	if d.expiry < 0 {
		return nil
	}
	column := rows.Cols[d.expiry]
	times := column
	if column.Type.Kind() == types.KindStruct {
		times = column.Kids[1]
	}
	expiries := slices.Repeat([]int64{state.Never}, len(picked))
	for k, i := range picked {
		switch {
		case !column.IsNull(int(i)) && !times.IsNull(int(i)):
			expiries[k] = min(times.Int(int(i)), state.Never-d.delay) + d.delay
		case d.node.WithinWatermark: // Spark takes a row without a time to be from 1970.
			expiries[k] = d.delay
		}
	}
	return expiries
}
