package logical

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
)

// Write hands its input's rows to a write that has begun, and outputs none. It is only ever the root of a plan.
type Write struct {
	Input Plan
	To    *table.Write
}

func (n *Write) Output() []*expr.Column { return nil }
func (n *Write) Children() []Plan       { return []Plan{n.Input} }
func (n *Write) String() string         { return "Write " + n.To.Location }

func (n Write) remake(m *mapper) Plan {
	n.Input = m.plan(n.Input)
	return remade(m, n)
}
