package logical

import (
	"fmt"
	"time"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// The nodes of this file stand only above a stream. A streaming query replaces them before a job gets the plan.

// IsStream reports whether the rows of a table keep arriving.
func IsStream(t table.Table) bool {
	_, ok := t.(interface{ HasNoLastRow() })
	return ok
}

// IsStreaming reports whether p reads a stream, in a subquery or otherwise.
func IsStreaming(p Plan) (found bool) {
	MapScans(p, func(s *Scan) *Scan {
		found = found || IsStream(s.Table)
		return s
	})
	return found
}

// RefuseStream returns an error if p reads a stream, for what must not even begin to run such a plan.
func RefuseStream(p Plan) error {
	if !IsStreaming(p) {
		return nil
	}
	return types.Errorf("_LEGACY_ERROR_TEMP_3102",
		"this query reads a stream, so it has no last row; start it with WriteStream().Start")
}

// Watermark passes its input on, and says that the times in Column come at most Delay behind the latest so far.
type Watermark struct {
	Input  Plan
	Column *expr.Column
	Delay  time.Duration
	// Origin is what defined it. The nodes that share one are one watermark, which the rows of each move.
	Origin syntax.Relation
}

// Deduplicate keeps the first row for each value of Keys.
type Deduplicate struct {
	Input Plan
	Keys  []*expr.Column
	// WithinWatermark means that a key is forgotten once the watermark has passed its row by the delay.
	WithinWatermark bool
	// Times are the columns of event time that it needs for that. The plan of a streaming query finds them.
	Times []*expr.Column
}

// BatchOnly marks its input as the plan of something that a streaming query refuses, and that the nodes do not show.
type BatchOnly struct {
	Input Plan
	What  string // such as "INTERSECT"
}

func (n *Watermark) Output() []*expr.Column   { return n.Input.Output() }
func (n *Deduplicate) Output() []*expr.Column { return n.Input.Output() }
func (n *BatchOnly) Output() []*expr.Column   { return n.Input.Output() }

func (n *Watermark) Children() []Plan   { return []Plan{n.Input} }
func (n *Deduplicate) Children() []Plan { return []Plan{n.Input} }
func (n *BatchOnly) Children() []Plan   { return []Plan{n.Input} }

func (n *Watermark) String() string { return fmt.Sprintf("Watermark %s delay=%s", n.Column, n.Delay) }
func (n *BatchOnly) String() string { return "BatchOnly " + n.What }

func (n *Deduplicate) String() string {
	if n.WithinWatermark {
		return "Deduplicate within the watermark by " + list(n.Keys)
	}
	return "Deduplicate by " + list(n.Keys)
}

func (n Watermark) remake(m *mapper) Plan {
	n.Input, n.Column = m.plan(n.Input), m.read(n.Column)
	return remade(m, n)
}

func (n Deduplicate) remake(m *mapper) Plan {
	n.Input, n.Keys, n.Times = m.plan(n.Input), each(n.Keys, m.read), each(n.Times, m.read)
	return remade(m, n)
}

func (n BatchOnly) remake(m *mapper) Plan {
	n.Input = m.plan(n.Input)
	return remade(m, n)
}

// read maps a column of the input as an expression, which must stay a column.
func (m *mapper) read(c *expr.Column) *expr.Column { return m.expr(c).(*expr.Column) }
