package logical

import (
	"fmt"

	"github.com/gosql-engine/gosql/internal/expr"
)

// MapPartitions replaces each partition by what a Go function makes of its Args.
type MapPartitions struct {
	Input   Plan
	Name    string
	Fn      expr.PartitionFunc
	Args    []expr.Expr
	Columns []*expr.Column // all defined here
}

func (n *MapPartitions) Output() []*expr.Column { return n.Columns }
func (n *MapPartitions) Children() []Plan       { return []Plan{n.Input} }
func (n *MapPartitions) String() string         { return fmt.Sprintf("%s %s", n.Name, list(n.Args)) }

func (n MapPartitions) remake(m *mapper) Plan {
	n.Input, n.Args, n.Columns = m.plan(n.Input), each(n.Args, m.expr), each(n.Columns, m.column)
	return remade(m, n)
}
