package physical

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/event"
	"github.com/gosql-engine/gosql/internal/expr"
)

// Explain draws stages that have not run, each as a tree with its last operator on top.
func Explain(stages []*Stage) string {
	described := make([]event.Stage, len(stages))
	for i, s := range stages {
		described[i] = s.Describe(func(*Node) (int64, time.Duration) { return 0, 0 })
	}
	return Draw(described)
}

// Draw is Explain for stages as their events give them. One with no status has not run.
func Draw(stages []event.Stage) string {
	var d drawing
	for _, s := range stages {
		kind, ran := "result", s.Status != ""
		if s.Write != nil {
			kind = "shuffle map"
		}
		fmt.Fprintf(&d.Builder, "Stage %d (%s)", s.ID, kind)
		if ran {
			fmt.Fprintf(&d.Builder, ": tasks=%d time=%s", s.Tasks, s.Elapsed.Round(time.Microsecond))
		}
		if s.SpilledBytes > 0 {
			fmt.Fprintf(&d.Builder, " spilled bytes=%d", s.SpilledBytes)
		}
		d.WriteByte('\n')
		indent := "  "
		if s.Write != nil {
			d.WriteString(indent + "Exchange " + s.Write.Detail)
			if ran {
				fmt.Fprintf(&d.Builder, "  (rows=%d shuffle bytes=%d)", s.Write.Rows, s.Write.Bytes)
			}
			d.WriteByte('\n')
			indent += "  "
		}
		d.operator(s.Plan, indent, ran)
	}
	return d.String()
}

type drawing struct{ strings.Builder }

func (d *drawing) operator(op event.Operator, indent string, ran bool) {
	d.WriteString(indent + strings.TrimSpace(op.Name+" "+op.Detail))
	if ran && op.Rows >= 0 {
		fmt.Fprintf(&d.Builder, "  (rows=%d", op.Rows)
		if op.Time > 0 {
			fmt.Fprintf(&d.Builder, " time=%s", op.Time.Round(time.Microsecond))
		}
		d.WriteByte(')')
	}
	d.WriteByte('\n')
	for _, input := range op.Inputs {
		d.operator(input, indent+"  ", ran)
	}
}

func list[S fmt.Stringer](items []S) string { return "[" + expr.Join(items, ", ") + "]" }

func (f *Filter) String() string { return "Filter " + f.Condition.String() }
func (p *Project) String() string {
	if len(p.Steps) > 0 {
		return "Project " + list(p.Items) + " after " + list(p.Steps)
	}
	return "Project " + list(p.Items)
}

func (e *Expand) String() string   { return fmt.Sprintf("Expand x%d", len(e.Rows)) }
func (g *Generate) String() string { return "Generate " + g.Generator.String() }
func (*Union) String() string      { return "Union" }
func (w *Write) String() string    { return "Write " + w.To.Location }
func (m *Merge) String() string    { return fmt.Sprintf("Coalesce to %d partitions", m.Partitions) }
func (r *Range) String() string {
	return fmt.Sprintf("Range of %d from %d by %d", r.Count, r.Start, r.Step)
}

func (v *Values) String() string {
	if len(v.Batches) == 0 {
		return "Empty"
	}
	return "Values"
}

func (r *Recursion) String() string {
	if r.LastRound {
		return "Last round"
	}
	return "Recursive union"
}

func (s *Scan) String() string {
	text := fmt.Sprintf("Scan %s %s", s.Table, list(s.Columns))
	if s.Condition != nil {
		text += " where " + s.Condition.String()
	}
	var filtered []*expr.Column
	for _, f := range s.Filters {
		if !f.Source.TopN {
			filtered = append(filtered, s.Columns[f.Column])
		} else {
			text += " top-N threshold on " + list(s.Columns[f.Column:][:1])
		}
	}
	if filtered != nil {
		text += " join filters on " + list(filtered)
	}
	return text
}

func (a *Aggregate) String() string {
	return fmt.Sprintf("Aggregate%s by %s %s",
		[...]string{"", " partial", " final"}[a.Phase], list(a.Keys), list(a.Aggregates))
}

func (s *Sort) String() string {
	if s.Top > 0 {
		return fmt.Sprintf("Top %d by %s", s.Top, list(s.Keys))
	}
	return "Sort " + list(s.Keys)
}

func (l *Limit) String() string {
	switch {
	case l.Count < 0:
		return fmt.Sprintf("Offset %d", l.Offset)
	case l.Offset > 0:
		return fmt.Sprintf("Limit %d offset %d", l.Count, l.Offset)
	}
	return fmt.Sprintf("Limit %d", l.Count)
}

func (w *Window) String() string {
	text := fmt.Sprintf("Window %s by %s order %s", list(w.Functions), list(w.PartitionBy), list(w.OrderBy))
	if w.InPieces {
		text += ", in pieces"
	}
	return text
}

func (j *Join) String() string {
	keys := list(j.Sides[Probe].Keys) + " = " + list(j.Sides[Build].Keys)
	text := "Shuffled hash join " + j.Name + " " + keys
	switch {
	case len(j.NullSafe) == 0 && j.Search != nil:
		text = "Index join " + j.Name
	case len(j.NullSafe) == 0:
		text = "Nested loop join " + j.Name
	case j.Broadcast:
		text = "Broadcast hash join " + j.Name + " " + keys
	}
	residual := j.Residual
	if j.Search != nil {
		text, residual = text+" by "+expr.Join(j.Search.Paths, " or "), j.Search.Rest
	}
	if extra := expr.AllOf(residual, j.Test); extra != nil {
		text += " and " + extra.String()
	}
	return text
}

func (r *Read) String() string {
	text := fmt.Sprintf("Read stage %d", r.Stage)
	switch to := r.Exchange.To; {
	case to.Scheme == Broadcast:
		return text + ", broadcast"
	case to.Scheme == AsIs || r.Partitions == 0:
		return text
	default:
		return text + fmt.Sprintf(", partitions planned=%d run=%d", to.Count, cmp.Or(len(r.Spans), r.Partitions))
	}
}

func (x *Exchange) String() string {
	switch to := x.To; to.Scheme {
	case Hash:
		return fmt.Sprintf("Exchange hash %s into %d partitions", list(to.Keys), to.Count)
	case Ranges:
		return fmt.Sprintf("Exchange range %s into %d partitions", list(to.Order), to.Count)
	case RoundRobin:
		return fmt.Sprintf("Exchange round-robin into %d partitions", to.Count)
	case AsIs:
		return fmt.Sprintf("Exchange shared by %d readers", len(x.Shared.Readers))
	case Single:
		return "Exchange single"
	default:
		return "Exchange broadcast"
	}
}
