package eval

import (
	"errors"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// merger assembles one result from branches that each computed some of its rows.
type merger struct {
	out    *vector.Vector
	place  []int32 // for a row of the input, its row in out; unused when there is no selection
	places []int32
	open   []int32
	direct bool
}

// start returns the rows that no branch has taken yet: all of them.
func (m *merger) start(in *vector.Batch, sel []int32) []int32 {
	m.out.Reset(count(in, sel))
	if m.direct = sel == nil; !m.direct {
		m.place = vector.Resize(m.place, in.Len)
		for k, i := range sel {
			m.place[i] = int32(k)
		}
	}
	m.open = vector.Resize(m.open, m.out.Len)
	return live(in, sel)
}

// put stores v as the result for the given rows of the input.
func (m *merger) put(rows []int32, v *vector.Vector) {
	if !m.direct {
		m.places = through(m.place, append(m.places[:0], rows...))
		rows = m.places
	}
	m.out.Scatter(rows, v)
}

type caseWhen struct {
	when      []test
	then      []node
	otherwise node
	merger
}

func (c *caseWhen) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	open := c.start(in, sel)
	for b := 0; len(open) > 0; b++ {
		rows, branch := open, c.otherwise
		if b < len(c.when) {
			var err error
			if rows, err = c.when[b].filter(in, open); err != nil {
				return nil, err
			}
			branch = c.then[b]
		}
		if len(rows) == c.out.Len {
			return branch.eval(in, sel)
		}
		if len(rows) > 0 {
			v, err := branch.eval(in, rows)
			if err != nil {
				return nil, err
			}
			c.put(rows, v)
			if len(rows) == len(open) {
				break
			}
			open = kernel.Except(open, rows, c.open)
		}
	}
	return c.out, nil
}

type coalesce struct {
	args []node
	merger
	nulls []int32
}

func (c *coalesce) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	v, err := c.args[0].eval(in, sel)
	if err != nil || v.Nulls == nil {
		return v, err
	}
	open := c.start(in, sel)
	for a := 1; ; a++ {
		c.put(open, v)
		if a == len(c.args) || v.Nulls == nil {
			return c.out, nil
		}
		c.nulls = through(open, kernel.SelectFlags(v.Nulls, true, nil, vector.Resize(c.nulls, v.Len)))
		if open = c.open[:copy(c.open, c.nulls)]; len(open) == 0 {
			return c.out, nil
		}
		if v, err = c.args[a].eval(in, open); err != nil {
			return nil, err
		}
	}
}

type try struct {
	arg node
	out *vector.Vector
}

func (t *try) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	v, err := t.arg.eval(in, sel)
	if !caught(err) {
		return v, err
	}
	t.out.Reset(0)
	return t.out, t.bisect(in, live(in, sel))
}

// bisect appends the results of rows, some of which are known to fail.
func (t *try) bisect(in *vector.Batch, rows []int32) error {
	if len(rows) <= 1 {
		for range rows {
			t.out.AppendNull()
		}
		return nil
	}
	for _, half := range [...][]int32{rows[:len(rows)/2], rows[len(rows)/2:]} {
		v, err := t.arg.eval(in, half)
		if err == nil {
			t.out.AppendRows(v, nil)
		} else if caught(err) {
			err = t.bisect(in, half)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// caught reports whether err comes from a value, rather than from cancellation or a fault of ours.
func caught(err error) bool {
	e, ok := errors.AsType[*types.Error](err)
	return ok && e.Class != "INTERNAL_ERROR"
}
