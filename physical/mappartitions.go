package physical

import "github.com/gosql-engine/gosql/internal/expr"

// MapPartitions outputs what a Go function makes of each partition's Args.
type MapPartitions struct {
	Name string
	Fn   expr.PartitionFunc
	Args []expr.Expr
}

func (m *MapPartitions) String() string { return m.Name + " [" + expr.Join(m.Args, ", ") + "]" }
