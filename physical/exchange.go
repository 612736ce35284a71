package physical

import (
	"sync/atomic"
	"time"

	"github.com/gosql-engine/gosql/internal/expr"
)

// Scheme is how rows are spread over partitions.
type Scheme uint8

// The schemes.
const (
	RoundRobin Scheme = iota // evenly; nothing is known of which row is where
	Hash                     // by the hash of Keys
	Ranges                   // by ascending ranges of Order
	Single                   // all in one partition, in the order of the input's partitions
	Broadcast                // all in one table that every task sees
	AsIs                     // in the partitions that they came in
)

// Partitioning says where rows are.
type Partitioning struct {
	Scheme Scheme
	Keys   []expr.Expr
	Order  []expr.SortKey // on columns
	Count  int
}

// Exchange moves rows between partitions. It ends the stage below it, and is a source of the stage above.
type Exchange struct {
	To Partitioning
	// Asked means that the query asked for it, so the planner may not take it out.
	Asked bool
	// Fixed means that the query asked for the count too, so partitions are never merged.
	Fixed bool
	// Enough, if positive, ends the stage once its first partitions hold that many rows.
	Enough int64
	// Join is the join whose table a Broadcast builds.
	Join *Join

	// Shared links the exchanges, all AsIs, whose inputs give the same rows. Only the first to be reached runs its input.
	Shared *Shared

	// Done is the stage that wrote it, once that has run.
	Done *Stage
	// Reads lists the written partitions that each task above reads. Nil means one each.
	Reads []Span
}

// Shared is a set of exchanges that one stage writes.
type Shared struct{ Readers []*Exchange }

// Readers returns x and the exchanges that it is shared with.
func (x *Exchange) Readers() []*Exchange {
	if x.Shared != nil {
		return x.Shared.Readers
	}
	return []*Exchange{x}
}

// Span is the partitions from From up to To.
type Span struct {
	From, To int
	// A piece of a skewed partition has only what the map tasks from FirstTask up to EndTask wrote. Otherwise both are 0.
	FirstTask, EndTask int
}

// Stage is the operators between exchanges, which run as one pipeline in each task.
type Stage struct {
	ID int
	// Root is an Exchange's node for a shuffle-map stage, and the plan's root for the result stage.
	Root   *Node
	Result bool

	// The rest is set by running it.
	Ran     bool
	Tasks   int
	Elapsed time.Duration
	Rows    int64        // written
	Sizes   []int64      // the bytes written to each partition
	Spilled atomic.Int64 // the bytes that its exchange and its operators wrote to disk
}

// Bytes returns how much the stage wrote.
func (s *Stage) Bytes() int64 {
	var total int64
	for _, size := range s.Sizes {
		total += size
	}
	return total
}

// Body returns the stage's last operator before its exchange.
func (s *Stage) Body() *Node {
	if s.Result {
		return s.Root
	}
	return s.Root.Inputs[0]
}

// Walk calls visit on the nodes of the stage that has n as its last operator,
// the exchanges that it reads included. A join's build input comes before its probe input.
func (n *Node) Walk(visit func(*Node)) {
	visit(n)
	switch n.Op.(type) {
	case *Exchange:
	case *Join:
		n.Inputs[Build].Walk(visit)
		n.Inputs[Probe].Walk(visit)
	default:
		for _, input := range n.Inputs {
			input.Walk(visit)
		}
	}
}
