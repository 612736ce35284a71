package lower

import (
	"github.com/gosql-engine/gosql/physical"
	"github.com/gosql-engine/gosql/planner/logical"
)

// smallWrite is the size in memory up to which more writers would save little time, and only make more files.
const smallWrite = 16 << 20

// write chooses how many writers a write has, and so how many files a folder gets for each partition.
func (l *lowering) write(p *logical.Write) *physical.Node {
	op := &physical.Write{To: p.To}
	switch {
	case p.To.Ordered:
		op.Writers = 1
	case hasChosenPartitions(p.Input):
	case l.estimates.Bytes(p.Input) <= smallWrite:
		op.Writers = 1
	default:
		op.Writers = 2 * l.workers // A worker that ends early finds more to do.
	}
	return physical.NewNode(op, nil, l.exactly(p.Input, p.Input.Output()))
}

// hasChosenPartitions reports whether the query itself says what partitions p has.
func hasChosenPartitions(p logical.Plan) bool {
	switch n := p.(type) {
	case *logical.Repartition:
		return true
	case *logical.Range:
		return n.Partitions > 0
	case *logical.Sort:
		return n.Local && hasChosenPartitions(n.Input)
	case *logical.Project, *logical.Extend, *logical.Filter, *logical.Generate, *logical.MapPartitions:
		return hasChosenPartitions(p.Children()[0])
	}
	return false
}
