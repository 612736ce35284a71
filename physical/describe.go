package physical

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"github.com/gosql-engine/gosql/event"
)

// Describe returns a stage whose inputs have been written, with its figures so far.
func (s *Stage) Describe() event.Stage {
	return s.describe(func(x *Exchange) *Stage { return x.Done })
}

func (s *Stage) describe(writer func(*Exchange) *Stage) event.Stage {
	d := event.Stage{ID: s.ID, Tasks: s.Tasks, Plan: s.Body().describe(writer), Elapsed: s.Elapsed, SpilledBytes: s.Spilled.Load()}
	if !s.Result {
		d.Write = &event.Write{Detail: strings.TrimPrefix(s.Root.Op.String(), "Exchange "), Rows: s.Rows, Bytes: s.Bytes(), Sizes: s.Sizes}
	}
	return d
}

func (n *Node) describe(writer func(*Exchange) *Stage) event.Operator {
	op := event.Operator{Rows: n.Rows.Load(), Time: time.Duration(n.Nanos.Load())}
	x, ok := n.Op.(*Exchange)
	if !ok {
		op.Name, op.Detail = cutName(n.Op.String())
		for _, input := range n.Inputs {
			op.Inputs = append(op.Inputs, input.describe(writer))
		}
		return op
	}
	from := writer(x)
	op.Name, op.Detail, op.Read = "Read", fmt.Sprintf("stage %d", from.ID), &event.Read{Stage: from.ID}
	switch {
	case x.To.Scheme == Broadcast:
		op.Detail, op.Read.Broadcast, op.Rows = op.Detail+", broadcast", true, -1
	case x.To.Scheme == AsIs:
	case x.Reads != nil:
		op.Detail += fmt.Sprintf(", partitions planned=%d run=%d", x.To.Count, len(x.Reads))
		for _, span := range x.Reads {
			op.Read.Spans = append(op.Read.Spans, event.Span{From: span.From, To: span.To, Split: span.EndTask > 0})
		}
	case from.Ran:
		op.Detail += fmt.Sprintf(", partitions planned=%d run=%d", x.To.Count, len(from.Sizes))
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
