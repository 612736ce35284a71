package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// unpivot gives a row for each input row and group of columns.
func (e *env) unpivot(n *syntax.Unpivot) *relation {
	in := e.relation(n.Input)
	s := e.scope(in, spreadClause)
	ids, groups, labels := s.expandAll(n.IDs), [][]value{}, []string{}
	for _, g := range n.Groups {
		values := s.expandAll(g.Columns)
		if len(n.ValueColumns) == 1 && len(g.Columns) == 1 && g.Alias == "" { // A star gives a group for each column.
			for _, v := range values {
				groups, labels = append(groups, []value{v}), append(labels, v.title())
			}
			continue
		}
		label := g.Alias
		if label == "" {
			label = strings.Join(syntax.MapList(values, value.title), "_")
		}
		groups, labels = append(groups, values), append(labels, label)
	}
	if n.Groups == nil {
		for _, v := range otherColumns(in, ids) {
			groups, labels = append(groups, []value{v}), append(labels, v.name)
		}
	} else if !n.HasIDs {
		ids = otherColumns(in, slices.Concat(groups...))
	}
	if len(groups) == 0 {
		fail("UNPIVOT_REQUIRES_VALUE_COLUMNS", "there is no column to unpivot")
	}
	for _, v := range append(slices.Concat(groups...), ids...) {
		s.clause.admit(n, v.Expr)
	}

	e.spend(len(groups) * len(ids) * expandCellBytes)
	node := &logical.Expand{Input: in.plan, Columns: append(syntax.MapList(ids, newColumn), expr.NewColumn(n.NameColumn, types.StringType, false))}
	for i, g := range groups {
		if len(g) != len(n.ValueColumns) {
			fail("UNPIVOT_VALUE_SIZE_MISMATCH", "UNPIVOT has %d value columns, and the group %s has %d",
				len(n.ValueColumns), syntax.Quote(labels[i]), len(g))
		}
		node.Rows = append(node.Rows, append(exprsOf(ids), expr.Str(labels[i])))
	}
	var present []expr.Expr
	for k, name := range n.ValueColumns {
		cells := syntax.MapList(groups, func(g []value) expr.Expr { return g[k].Expr })
		t, ok := cast.CommonWithoutStrings(expr.Types(cells), e.q.Settings)
		if !ok {
			fail("UNPIVOT_VALUE_DATA_TYPE_MISMATCH", "the columns that go into %s have no common type", syntax.Quote(name))
		}
		for i, cell := range cells {
			node.Rows[i] = append(node.Rows[i], e.cast(cell, t))
		}
		c := expr.NewColumn(name, t, expr.AnyNullable(cells...))
		node.Columns, present = append(node.Columns, c), append(present, expr.IsNotNull(c))
	}
	r := relationOf(node)
	for i, id := range ids {
		if id.column != nil {
			r.columns[i] = *id.column
			r.columns[i].Column = node.Columns[i]
		}
	}
	if !n.IncludeNulls {
		r.plan = &logical.Filter{Input: node, Condition: expr.AnyOf(present...)}
	}
	return r
}

// otherColumns returns the columns of in that are not among the values, which must all be columns.
func otherColumns(in *relation, values []value) []value {
	named := expr.Set{}
	for _, v := range values {
		if v.column == nil {
			fail("UNPIVOT_REQUIRES_ATTRIBUTES", "UNPIVOT takes plain columns here, and %s is none", v.text)
		}
		named.Add(v.column.ID)
	}
	return syntax.MapList(slices.DeleteFunc(slices.Clone(in.columns), func(a attribute) bool { return named.Has(a.ID) }), columnValue)
}
