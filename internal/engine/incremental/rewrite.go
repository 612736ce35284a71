package incremental

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/planner/optimizer"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// Explain describes an analyzed query that reads a stream, as its batches would run it in any output mode.
func Explain(q *builtin.QueryContext, analyzed logical.Plan) (string, error) {
	rewritten, err := rewrite(q, analyzed)
	if err != nil {
		return "", err
	}
	return "== Streaming Plan ==\n" + logical.Format(rewritten), nil
}

// rewrite returns the plan that is cut at the operators with state.
func rewrite(q *builtin.QueryContext, analyzed logical.Plan) (logical.Plan, error) {
	times, defined := eventTimes{}, newDefinitions(q.Settings)
	timed := logical.Rewrite(analyzed, func(p logical.Plan) logical.Plan {
		defined.define(p)
		times.note(p, defined)
		if n, ok := p.(*logical.Deduplicate); ok && n.WithinWatermark {
			own := *n
			own.Times = times.among(n.Input.Output())
			return &own
		}
		return p
	})
	rewritten, err := optimizer.ForStream(q, timed)
	if err != nil {
		return nil, err
	}
	return withColumns(rewritten, analyzed.Output()), nil
}

// mergeStreams returns a plan in which the scans that one Read has led to scan one table.
func mergeStreams(p logical.Plan) logical.Plan {
	opened := map[syntax.Relation]table.Table{}
	return logical.MapScans(p, func(s *logical.Scan) *logical.Scan {
		if s.Origin == nil {
			return s
		}
		first := opened[s.Origin]
		// Between two analyses, the files may have got other columns, or a name another table.
		if first == nil || first.String() != s.Table.String() || !slices.Equal(first.Schema(), s.Table.Schema()) {
			opened[s.Origin] = s.Table
			return s
		}
		merged := *s
		merged.Table = first
		return &merged
	})
}
