package eval

import (
	"errors"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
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
	if v.Layout != vector.Bytes {
		m.out.Scatter(rows, v)
		return
	}
	m.putStrings(rows, v)
}

// putStrings is Scatter for strings. It copies a constant only once, and strings that lie together as one piece.
func (m *merger) putStrings(rows []int32, v *vector.Vector) {
	from, to := vector.Values[vector.Span](v), vector.Values[vector.Span](m.out)
	start, end, total := uint32(math.MaxUint32), uint32(0), int64(0)
	for _, span := range from {
		start, end, total = min(start, span.Off), max(end, span.Off+span.Len), total+int64(span.Len)
	}
	const worthCopying = 32 // bytes between rows, for what it costs to copy each by itself
	size := int64(end) - int64(start)
	if size < 0 || size > total+worthCopying*int64(len(rows)) || int64(len(m.out.Bytes))+size > math.MaxInt32 {
		m.out.Scatter(rows, v)
		return
	}
	m.out.Expect(size)
	moved := uint32(len(m.out.Bytes)) - start
	m.out.Bytes = append(m.out.Bytes, v.Bytes[start:end]...)
	for k, i := range rows {
		to[i] = vector.Span{Off: from[k].Off + moved, Len: from[k].Len}
	}
	if v.Nulls != nil || m.out.Nulls != nil {
		nulls := m.out.NullMask()
		for k, i := range rows {
			nulls[i] = v.IsNull(k)
		}
	}
}

type caseWhen struct {
	when      []test
	then      []node
	otherwise node
	merger
	taken []bool // for each row of the input
}

func (c *compiler) caseWhen(e *expr.Case) node {
	if l := c.labels(e); l != nil {
		return l
	}
	n := &caseWhen{otherwise: c.compile(e.Args[len(e.Args)-1]), merger: merger{out: c.output(e)}}
	for i := 0; i+1 < len(e.Args); i += 2 {
		n.when, n.then = append(n.when, c.test(e.Args[i])), append(n.then, c.compile(e.Args[i+1]))
	}
	return n
}

// without returns the open rows that are not among the given ones.
func (c *caseWhen) without(in *vector.Batch, open, rows []int32) []int32 {
	if len(open) < in.Len/8 {
		return kernel.Except(open, rows, c.open)
	}
	c.taken = vector.Resize(c.taken, in.Len)
	clear(c.taken)
	for _, i := range rows {
		c.taken[i] = true
	}
	return kernel.SelectFlags(c.taken, false, open, c.open)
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
			open = c.without(in, open, rows)
		}
	}
	return c.out, nil
}

// labels is a CASE whose results are all literal strings. It picks their numbers, and so can give a dictionary vector.
type labels struct {
	codes           node
	repeatable      bool
	dict, out, flat *vector.Vector
}

// labels returns nil if e is not of that form.
func (c *compiler) labels(e *expr.Case) *labels {
	if vector.LayoutOf(e.Type()) != vector.Bytes {
		return nil
	}
	numbered, last := slices.Clone(e.Args), len(e.Args)-1
	var values []*vector.Vector
	for i := 1; i <= last+1; i += 2 {
		switch literal, ok := e.Args[min(i, last)].(*expr.Literal); {
		case !ok:
			return nil
		case literal.Nullable():
			numbered[min(i, last)] = expr.Null(types.IntegerType)
		default:
			numbered[min(i, last)], values = expr.Int(int32(len(values))), append(values, literal.Value)
		}
	}
	if values == nil {
		return nil
	}
	l := &labels{codes: c.caseWhen(&expr.Case{Args: numbered}), repeatable: !expr.IsVolatile(e)}
	l.dict, l.out, l.flat = c.output(e), c.output(e), c.output(e)
	for _, value := range values {
		l.dict.AppendRow(value, 0)
	}
	return l
}

// pick makes l.out a dictionary vector.
func (l *labels) pick(in *vector.Batch, sel []int32) error {
	v, err := l.codes.eval(in, sel)
	if err != nil {
		return err
	}
	codes := l.out.ResetCodes(l.dict, v.Len)
	copy(codes, vector.Values[int32](v))
	addNulls(l.out, v.Nulls)
	for i, null := range v.Nulls {
		codes[i] &= int32(kernel.Bit(null)) - 1
	}
	return nil
}

func (l *labels) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	if err := l.pick(in, sel); err != nil {
		return nil, err
	}
	l.flat.Gather(l.out, nil)
	return l.flat, nil
}

// encoded leaves an error for eval to meet again.
func (l *labels) encoded(in *vector.Batch) *vector.Vector {
	if !l.repeatable || l.pick(in, nil) != nil {
		return nil
	}
	return l.out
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
