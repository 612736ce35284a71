package physical

import (
	"strings"
	"time"
	"unicode"

	"github.com/gosql-engine/gosql/event"
)

// Describe returns the stage's plan as its events give it. Figures gives each operator's rows and time.
func (s *Stage) Describe(figures func(*Node) (rows int64, spent time.Duration)) event.Stage {
	d := event.Stage{ID: s.ID, Plan: s.Body.describe(figures)}
	if s.Exchange != nil {
		d.Write = &event.Write{Detail: strings.TrimPrefix(s.Exchange.String(), "Exchange ")}
	}
	return d
}

func (n *Node) describe(figures func(*Node) (int64, time.Duration)) event.Operator {
	var op event.Operator
	op.Rows, op.Time = figures(n)
	op.Name, op.Detail = cutName(n.Op.String())
	for _, input := range n.Inputs {
		op.Inputs = append(op.Inputs, input.describe(figures))
	}
	if r, ok := n.Op.(*Read); ok {
		op.Read = &event.Read{Stage: r.Stage, Broadcast: r.Exchange.To.Scheme == Broadcast}
		if op.Read.Broadcast {
			op.Rows = -1
		}
		for _, span := range r.Spans {
			op.Read.Spans = append(op.Read.Spans, event.Span{From: span.From, To: span.To, Split: span.EndTask > 0})
		}
	}
	return op
}

// cutName cuts an operator's text after its first word, or the few that make up its name.
func cutName(text string) (name, detail string) {
	for _, name := range []string{"Aggregate partial", "Aggregate final", "Shuffled hash join", "Broadcast hash join", "Nested loop join"} {
		if detail, ok := strings.CutPrefix(text, name+" "); ok {
			return name, detail
		}
	}
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		return text[:end], text[end+1:]
	}
	return text, ""
}
