package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// withColumns adds or replaces columns.
func (e *env) withColumns(n *syntax.WithColumns, in *relation) *relation {
	list := e.newSelection(in)
	replacements, replaced := map[string]syntax.Expr{}, map[syntax.Expr]bool{}
	for _, x := range n.Exprs {
		if _, isStar := x.(*syntax.Star); isStar {
			failAt(x, "INVALID_USAGE_OF_STAR_OR_REGEX", "a star cannot stand here")
		}
		if named, ok := x.(*syntax.Named); ok && n.Mode != syntax.PipeExtend {
			name := named.Names[0]
			if replacements[e.fold(name)] != nil {
				failAt(x, "COLUMN_ALREADY_EXISTS", "the column %s is given twice", syntax.Quote(name))
			}
			if replacements[e.fold(name)] = x; n.Mode == syntax.PipeSet {
				e.requireColumn(in, name)
			}
		}
	}
	for _, a := range in.columns {
		x := replacements[e.fold(a.Name)]
		if x == nil {
			list.uses = nil
			list.append(n, columnValue(a))
			continue
		}
		list.add(x)
		replaced[x] = true
	}
	for _, x := range n.Exprs {
		if !replaced[x] {
			list.add(x)
		}
	}
	if n.Mode != syntax.ReplaceOrAppend {
		list.refuseAggregates(map[syntax.ColumnMode]string{syntax.PipeExtend: "EXTEND", syntax.PipeSet: "SET"}[n.Mode])
	}
	r := list.finish()
	if r.groups == nil {
		r.plan, r.hidden = e.expose(r.plan, columnsOf(in.hidden)), in.hidden
	}
	if n.Mode != syntax.ReplaceOrAppend {
		return r.closed()
	}
	return r
}

func (e *env) requireColumn(in *relation, name string) {
	if _, _, ok := e.match(&relation{columns: in.columns}, reference{parts: []string{name}}); !ok {
		unresolvedColumn([]string{name}, in)
	}
}

// dropped returns the columns that n names.
func (e *env) dropped(n *syntax.DropColumns, in *relation) (columns []attribute) {
	named := expr.Set{}
	for _, name := range n.Names {
		if n.Pipe {
			e.requireColumn(in, name)
		}
		for _, a := range e.called(in, name) {
			if n.Pipe && named.Has(a.ID) {
				fail("EXCEPT_OVERLAPPING_COLUMNS", "%s is dropped more than once", syntax.Quote(name))
			}
			named.Add(a.ID)
			columns = append(columns, a)
		}
	}
	for _, x := range n.Columns {
		var v value
		switch err := e.attempt(func() { v = e.scope(in, loneClause).expr(x) }); {
		case err == nil && v.column != nil:
			columns = append(columns, *v.column)
		case !types.HasClass(err, "UNRESOLVED_COLUMN", "CANNOT_RESOLVE_DATAFRAME_COLUMN"):
			check(err)
		}
	}
	return columns
}

func (e *env) dropColumns(n *syntax.DropColumns, in *relation) *relation {
	dropped := expr.SetOf(columnsOf(e.dropped(n, in)))
	r := &relation{plan: in.plan, hidden: in.hidden, below: in, broadcast: in.broadcast}
	r.columns = slices.DeleteFunc(slices.Clone(in.columns), func(a attribute) bool { return dropped.Has(a.ID) })
	if n.Pipe {
		return r.closed()
	}
	return r
}

func (e *env) renameColumns(n *syntax.RenameColumns, in *relation) *relation {
	r := &relation{columns: slices.Clone(in.columns), hidden: in.hidden, below: in, broadcast: in.broadcast}
	var renamed []expr.Named
	for i, a := range in.columns {
		if name := e.newName(n, a.Name); name != a.Name {
			r.columns[i] = a.renamed(name)
			renamed = append(renamed, expr.Named{Column: r.columns[i].Column, Expr: a.Column})
		}
	}
	r.plan = extend(in.plan, renamed...)
	return r
}

// newName returns what n makes of a column's name.
func (e *env) newName(n *syntax.RenameColumns, name string) string {
	for k, from := range n.From {
		if e.same(name, from) {
			name = n.To[k]
		}
	}
	return name
}
