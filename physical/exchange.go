package physical

import "github.com/gosql-engine/gosql/internal/expr"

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

// Exchange moves rows between partitions. It ends the stage below it, and a Read takes its place in the stage above.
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
}

// Shared is a set of exchanges that one stage writes.
type Shared struct{ Readers []*Exchange }

// Read outputs the rows that another stage wrote.
type Read struct {
	Stage    int       // that wrote them
	Exchange *Exchange // that ends that stage
	// Partitions is how many were written. It is 0 in a plan that has not run.
	Partitions int
	// Spans lists what each task reads. Nil means one partition each or, for AsIs, the rows of one map task each.
	Spans []Span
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
	// Body is its last operator. It has no Exchange below it.
	Body *Node
	// Exchange is where the rows of a shuffle-map stage go. It is nil for the result stage.
	Exchange *Exchange
}

// Reads returns the stage's inputs from other stages.
func (s *Stage) Reads() (reads []*Read) {
	s.Body.Walk(func(n *Node) {
		if r, ok := n.Op.(*Read); ok {
			reads = append(reads, r)
		}
	})
	return reads
}
