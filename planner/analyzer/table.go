package analyzer

import (
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (e *env) table(n *syntax.Table) *relation {
	name, options := e.objectName(n.Name), e.optionsOf(n)
	switch {
	case e.findCTE(name) != nil: // It is what its definition reads, with STREAM or without.
		return e.named(name, options)
	case n.Stream:
		return e.noteStreams(e.use(must(e.findRelation(name).Stream(options))), n)
	}
	return e.noteStreams(e.named(name, options), n)
}

// named reads the CTE, the view or the table that has a name.
func (e *env) named(name []string, options []syntax.Option) *relation {
	if c := e.findCTE(name); c != nil {
		refusePast(name, options)
		return e.markBroadcast(e.useCTE(c).qualified(name...), name...)
	}
	found := e.findRelation(name)
	if found.With == nil {
		refusePast(name, options)
	} else if len(options) > 0 {
		found = must(found.With(options))
	}
	return e.use(found)
}

func (e *env) findRelation(name []string) *Relation {
	found := must(e.Catalog.Relation(e.q, name))
	if found == nil {
		known := e.Catalog.RelationNames(e.q)
		for c := e.ctes; c != nil; c = c.previous {
			known = append(known, c.name)
		}
		fail("TABLE_OR_VIEW_NOT_FOUND", "there is no table or view named %s%s", syntax.Quote(name...),
			suggest.Phrase(suggest.Near(name[len(name)-1], known)))
	}
	return found
}

// use reads a table or a view that the catalog has found.
func (e *env) use(found *Relation) *relation {
	var r *relation
	switch {
	case found.Table != nil:
		r = scan(found.Table)
	case found.Cost != nil:
		e.grow(found.Cost.size)
		e.spend(found.Cost.bytes)
		r = relationOf(found.Plan)
	default:
		logical.Walk(found.Plan, func(logical.Plan) bool { e.grow(1); return true })
		e.spend(logical.Bytes(found.Plan))
		r = relationOf(logical.Reuse(found.Plan))
	}
	e.declare(r, found.Declared, found.Table != nil)
	return e.markBroadcast(r.qualified(found.Name...), found.Name...)
}

// read scans files or another source. One that has a definition of its own may declare CHAR columns.
func (e *env) read(n *syntax.Read) *relation {
	t := must(e.Catalog.Read(e.q, n))
	r := scan(t)
	if defined, ok := t.(interface{ Declared() types.Schema }); ok {
		e.declare(r, defined.Declared(), true)
	}
	return r
}

// declare gives the columns of a table or a view their comments, and CHAR and VARCHAR.
func (e *env) declare(r *relation, declared types.Schema, isTable bool) {
	for i, f := range declared {
		r.columns[i].comment = f.Comment
		if holds(f.Type, types.KindChar, types.KindVarchar) {
			r.columns[i].declared = f.Type
		}
	}
	if isTable && conf.ReadSideCharPadding.Get(e.q.Settings) {
		e.padChars(r)
	}
}

// scan reads a table. Files have the hidden column _metadata, which the optimizer drops if it is not used.
func scan(t table.Table) *relation {
	files, ok := t.(table.Described)
	if !ok {
		return relationOf(logical.NewScan(t))
	}
	r, visible := relationOf(logical.NewScan(t, files.MetadataColumn())), len(t.Schema())
	r.columns, r.hidden = r.columns[:visible:visible], r.columns[visible:]
	return r
}

// values evaluates an inline table.
func (e *env) values(n *syntax.Values) *relation {
	const class = "INVALID_INLINE_TABLE."
	s := e.scope(oneRow(), loneClause)
	rows := syntax.MapList(n.Rows, func(row []syntax.Expr) []value { return syntax.MapList(row, s.expr) })
	names := n.Columns
	if names == nil {
		for i := range rows[0] {
			names = append(names, "col"+strconv.Itoa(i+1))
		}
	}
	for i, row := range rows {
		if len(row) != len(names) {
			fail(class+"NUM_COLUMNS_MISMATCH", "row %d of VALUES has %d values for %d columns", i+1, len(row), len(names))
		}
		for j, v := range row {
			switch {
			case expr.Contains[*logical.Subquery](v.Expr):
				failAt(n.Rows[i][j], unsupportedSubquery+"SCALAR_SUBQUERY_IN_VALUES", "VALUES cannot hold a subquery")
			case !expr.IsConstant(v.Expr):
				failAt(n.Rows[i][j], class+"CANNOT_EVALUATE_EXPRESSION_IN_INLINE_TABLE",
					"VALUES takes constants, and %s is none", v.text)
			}
		}
	}
	node := &logical.Values{}
	for j, name := range names {
		cells := syntax.MapList(rows, func(row []value) expr.Expr { return row[j].Expr })
		t, ok := cast.CommonWithoutStrings(expr.Types(cells), e.q.Settings)
		if !ok {
			fail(class+"INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
				"the values of column %s have no common type", syntax.Quote(name))
		}
		node.Columns = append(node.Columns, expr.NewColumn(name, t, expr.AnyNullable(cells...)))
	}
	for first, size := 0, conf.BatchSize.Get(e.q.Settings); first < len(rows); first += size {
		batch := vector.NewBatch(expr.Types(node.Columns))
		batch.Len = min(size, len(rows)-first)
		for i := first; i < first+batch.Len; i++ {
			for j, v := range rows[i] {
				cell, err := eval.Constant(e.q.Context, e.cast(v.Expr, node.Columns[j].T))
				check(e.q.Context.Err())
				if err != nil {
					failAt(n.Rows[i][j], class+"FAILED_SQL_EXPRESSION_EVALUATION",
						"VALUES cannot evaluate %s: %w", v.text, err)
				}
				e.spend(2 * int(cell.Reach(0, 1))) // The column is copied as it grows.
				batch.Cols[j].AppendRow(cell, 0)
			}
		}
		node.Batches = append(node.Batches, batch)
	}
	readsClock := func(v value) bool { return expr.ReadsClock(v.Expr) }
	if slices.ContainsFunc(rows, func(row []value) bool { return slices.ContainsFunc(row, readsClock) }) {
		return relationOf(e.deferredValues(node.Columns, rows))
	}
	return relationOf(node)
}

// deferredValues returns the plan of an inline table whose cells each action computes anew.
func (e *env) deferredValues(columns []*expr.Column, rows [][]value) logical.Plan {
	node := &logical.Expand{Input: logical.OneRow(), Columns: columns}
	for _, row := range rows {
		cells := make([]expr.Expr, len(row))
		for j, v := range row {
			cells[j] = e.cast(v.Expr, columns[j].T)
		}
		node.Rows = append(node.Rows, cells)
	}
	return node
}
