package lineage

import (
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/gosql-engine/gosql/event"
)

// detail says where the step was made, and what is special about it.
func (s *Step) detail() string {
	text := fmt.Sprintf("at %s:%d", path.Base(s.at.File), s.at.Line)
	if s.cached.Load() {
		text += " [cached]"
	}
	return text
}

// describe returns the steps of a stage. One that is used twice has its inputs once.
func (j *job) describe(s *Step, seen map[*Step]bool) event.Operator {
	op := event.Operator{Name: s.name, Detail: s.detail(), Rows: -1}
	if seen[s] {
		return op
	}
	seen[s] = true
	for _, parent := range s.narrow {
		op.Inputs = append(op.Inputs, j.describe(parent, seen))
	}
	for _, x := range s.wide {
		op.Inputs = append(op.Inputs, event.Operator{Name: "Exchange", Detail: x.detail, Rows: -1, Read: &event.Read{Stage: j.stages[x]}})
	}
	return op
}

// DebugString draws the lineage, last step first. Each stage is indented under the step that reads it.
func (s *Step) DebugString(ctx context.Context) (string, error) {
	var text strings.Builder
	seen := map[*Step]bool{}
	var draw func(s *Step, first, rest string)
	draw = func(s *Step, first, rest string) {
		if seen[s] {
			fmt.Fprintf(&text, "%s%s %s, as above\n", first, s.name, s.detail())
			return
		}
		seen[s] = true
		fmt.Fprintf(&text, "%s%s %s\n", first, s.name, s.detail())
		for _, x := range s.wide {
			draw(x.from, fmt.Sprintf("%s+-(%d) ", rest, x.from.partitions), rest+"   |  ")
		}
		for _, parent := range s.narrow {
			if len(s.narrow)+len(s.wide) == 1 {
				draw(parent, rest, rest)
			} else {
				draw(parent, rest+"- ", rest+"  ")
			}
		}
	}
	err := s.act(ctx, func(context.Context) error {
		draw(s, fmt.Sprintf("(%d) ", s.partitions), " |  ")
		return nil
	})
	return text.String(), err
}
