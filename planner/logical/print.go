package logical

import (
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/types"
)

// Schema returns the names and types of p's output.
func Schema(p Plan) types.Schema {
	columns := p.Output()
	schema := make(types.Schema, len(columns))
	for i, c := range columns {
		schema[i] = types.Field{Name: c.Name, Type: c.T, Nullable: c.Null}
	}
	return schema
}

// Format draws p as an indented tree, subqueries included.
func Format(p Plan) string {
	var b strings.Builder
	draw(&b, p, "")
	return b.String()
}

func draw(b *strings.Builder, p Plan, indent string) {
	b.WriteString(indent + p.String() + "\n")
	for _, e := range Exprs(p) {
		expr.Walk(e, func(e expr.Expr) bool {
			if s, ok := e.(*Subquery); ok {
				fmt.Fprintf(b, "%s  : subquery %s\n", indent, list(s.Params))
				draw(b, s.Plan, indent+"  :   ")
			}
			return true
		})
	}
	for _, child := range p.Children() {
		draw(b, child, indent+"  ")
	}
}

func list[S fmt.Stringer](items []S) string { return "[" + expr.Join(items, ", ") + "]" }

func (n *Scan) String() string   { return fmt.Sprintf("Scan %s %s", n.Table, list(n.Columns)) }
func (n *Values) String() string { return fmt.Sprintf("Values %s rows=%d", list(n.Columns), n.Rows()) }
func (n *Range) String() string {
	return fmt.Sprintf("Range %s (%d, %d, %d)", n.Column, n.Start, n.End, n.Step)
}
func (n *Project) String() string   { return "Project " + list(n.Items) }
func (n *Extend) String() string    { return "Extend " + list(n.Items) }
func (n *Filter) String() string    { return "Filter " + n.Condition.String() }
func (n *Aggregate) String() string { return "Aggregate by " + list(n.Keys) + " " + list(n.Aggregates) }
func (n *Expand) String() string    { return fmt.Sprintf("Expand x%d %s", len(n.Rows), list(n.Columns)) }
func (n *Generate) String() string {
	return fmt.Sprintf("Generate %s %s", n.Generator, list(n.Columns))
}
func (n *Union) String() string     { return "Union " + list(n.Columns) }
func (n *Limit) String() string     { return fmt.Sprintf("Limit %d offset=%d", n.Count, n.Offset) }
func (n *Recursive) String() string { return "Recursive " + list(n.Columns) }
func (n *WorkTable) String() string { return "WorkTable " + list(n.Columns) }

func (n *Window) String() string {
	return fmt.Sprintf("Window %s by %s order %s", list(n.Functions), list(n.PartitionBy), list(n.OrderBy))
}

func (n *Sort) String() string {
	text := "Sort " + list(n.Keys)
	if n.Local {
		text += " local"
	}
	if n.Top > 0 {
		text += fmt.Sprintf(" top=%d", n.Top)
	}
	return text
}

func (n *Repartition) String() string {
	return fmt.Sprintf("Repartition %d hash=%s order=%s", n.Partitions, list(n.Hash), list(n.Order))
}

func (n *Join) String() string {
	text := "Join " + n.Type.String()
	if n.Lateral {
		text += " lateral"
	}
	if n.Condition != nil {
		text += " on " + n.Condition.String()
	}
	if n.Test != nil {
		text += " test " + n.Test.String()
	}
	if n.Mark != nil {
		text += " as " + n.Mark.String()
	}
	return text
}
