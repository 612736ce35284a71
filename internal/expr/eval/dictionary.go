package eval

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// dictionary is an expression of one string column. When that column has a
// dictionary, it computes each entry once and looks rows up by their codes.
type dictionary struct {
	index    int
	compiler *compiler
	source   expr.Expr
	node     node // compiled when first needed, as is test
	test     test

	dict *vector.Vector
	seen int // rows that came with dict
	// results has a row for each entry of dict and one more for NULL. It stays
	// nil if an entry fails, since no live row need have that entry.
	results *vector.Vector
	tried   bool
	passes  []bool         // the results that are true
	entries *vector.Vector // the results as a dictionary, if they can be one

	codes, rows []int32
	out         *vector.Vector
}

// onDictionary returns e's dictionary node, or nil if e is not of that form.
func (c *compiler) onDictionary(e expr.Expr) *dictionary {
	if c.plain {
		return nil
	}
	var only *expr.Column
	// Each node of a deep chain would search all the way down for its first column.
	const patience = 64
	passed := 0
	other := expr.Any(e, func(n expr.Expr) bool {
		if passed++; only == nil && passed > patience {
			return true
		}
		switch n := n.(type) {
		case *expr.Column:
			if only == nil {
				only = n
			}
			return n.ID != only.ID || vector.LayoutOf(n.T) != vector.Bytes
		case *expr.Call:
			return n.Fn.Volatile
		}
		return false
	})
	if other || only == nil || e == expr.Expr(only) {
		return nil
	}
	index, ok := c.place(only.ID)
	if !ok {
		return nil
	}
	c.swells = true // Its nodes are compiled only later.
	inner := &compiler{unit: c.unit, input: c.input, places: c.places, isUsed: c.isUsed, plain: true}
	return &dictionary{index: index, compiler: inner, source: e, out: c.output(e)}
}

func (d *dictionary) plain() node {
	if d.node == nil {
		d.node = d.compiler.compile(d.source)
	}
	return d.node
}

// ready reports whether d.results are those of the batch's dictionary. It
// computes them once enough rows have come to make that the cheaper way.
func (d *dictionary) ready(in *vector.Batch, rows int) bool {
	dict := in.Cols[d.index].Dict
	if dict == nil {
		return false
	}
	if dict != d.dict {
		d.dict, d.seen, d.results, d.entries, d.tried = dict, 0, nil, nil, false
	}
	if d.seen += rows; !d.tried && 2*d.seen >= dict.Len {
		d.tried = true
		d.compute(len(in.Cols))
	}
	return d.results != nil
}

func (d *dictionary) compute(columns int) {
	d.out.Expect(int64(len(d.dict.Data)))
	entries := vector.New(d.dict.Type)
	entries.Gather(d.dict, nil)
	entries.AppendNull()
	batch := &vector.Batch{Cols: make([]*vector.Vector, columns), Len: entries.Len}
	batch.Cols[d.index] = entries
	v, err := d.plain().eval(batch, nil)
	if err != nil {
		return
	}
	d.out.Expect(int64(len(v.Data)) + v.Reach(0, v.Len))
	d.results = vector.New(v.Type)
	d.results.AppendRows(v, nil)
	switch last := d.dict.Len; {
	case v.Layout == vector.Bool:
		d.passes = vector.Resize(d.passes, v.Len)
		for i, flag := range vector.Values[bool](v) {
			d.passes[i] = flag && !v.IsNull(i)
		}
	case v.Layout == vector.Bytes && (v.Nulls == nil || !slices.Contains(v.Nulls[:last], true)):
		d.entries = vector.New(v.Type)
		d.entries.Gather(d.results, nil)
		d.entries.Nulls = nil
	}
}

// indexes returns each row's place in d.results.
func (d *dictionary) indexes(v *vector.Vector) []int32 {
	if v.Nulls == nil {
		return v.Codes()
	}
	d.codes = append(d.codes[:0], v.Codes()...)
	for i, null := range v.Nulls {
		if null {
			d.codes[i] = int32(d.dict.Len)
		}
	}
	return d.codes
}

func (d *dictionary) eval(in *vector.Batch, sel []int32) (*vector.Vector, error) {
	if !d.ready(in, count(in, sel)) {
		return d.plain().eval(in, sel)
	}
	d.rows = vector.Resize(d.rows, count(in, sel))
	copy(d.rows, live(in, sel))
	d.out.Gather(d.results, through(d.indexes(in.Cols[d.index]), d.rows))
	if !slices.Contains(d.out.Nulls, true) {
		d.out.Nulls = nil
	}
	return d.out, nil
}

func (d *dictionary) encoded(in *vector.Batch) *vector.Vector {
	if d.out.Layout == vector.Bytes && in.Cols[d.index].Dict == nil {
		if l, ok := d.plain().(*labels); ok {
			return l.encoded(in)
		}
	}
	if d.out.Layout != vector.Bytes || !d.ready(in, in.Len) || d.entries == nil {
		return nil
	}
	v := in.Cols[d.index]
	copy(d.out.ResetCodes(d.entries, in.Len), d.indexes(v))
	if d.results.IsNull(d.dict.Len) {
		addNulls(d.out, v.Nulls)
	}
	return d.out
}

func (d *dictionary) filter(in *vector.Batch, sel []int32) ([]int32, error) {
	if d.ready(in, count(in, sel)) {
		d.rows = vector.Resize(d.rows, count(in, sel))
		return kernel.SelectCodes(d.indexes(in.Cols[d.index]), d.passes, sel, d.rows), nil
	}
	if d.test == nil {
		d.test = d.compiler.test(d.source)
	}
	return d.test.filter(in, sel)
}
