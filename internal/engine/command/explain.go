package command

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/engine/incremental"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// explain shows the plan of a query, or of the query inside a command, which it leaves undone.
func (x *execution) explain(s *syntax.Explain) (Result, error) {
	var query syntax.Relation
	switch statement := s.Statement.(type) {
	case *syntax.Query:
		query = statement.Relation
	case *syntax.Insert:
		query = statement.Query
	case *syntax.CreateTable:
		query = statement.Query
	case *syntax.CreateView:
		query = statement.Query
	case *syntax.Delete, *syntax.Update, *syntax.Merge:
		return x.explainEdit(s)
	}
	if query == nil {
		return Result{}, unsupported("EXPLAIN of a command that has no query")
	}
	plan, err := x.analyzer().Plan(query)
	if err != nil {
		return Result{}, err
	}
	return x.explained(plan, s.Mode)
}

func (x *execution) explained(plan logical.Plan, mode string) (Result, error) {
	text, err := x.Explain(x.q, plan, mode)
	return newReport("plan").add(text).result(Document), err
}

// Explain describes a plan in a mode of [syntax.Explain], without its secrets. With "analyze" it runs the plan.
func (s *Session) Explain(q *builtin.QueryContext, plan logical.Plan, mode string) (string, error) {
	text, err := s.describePlan(q, plan, mode)
	return job.Secrets(q, plan).HideReport(text), err
}

func (s *Session) describePlan(q *builtin.QueryContext, plan logical.Plan, mode string) (string, error) {
	if mode != "analyze" && logical.IsStreaming(plan) {
		return incremental.Explain(q, plan)
	}
	switch mode {
	case "analyze":
		report, err := s.Runtime.Analyze(q, plan)
		if err != nil {
			return "", err
		}
		return report.String(), nil
	case "extended", "cost":
		optimized, stages, err := s.Runtime.Explain(q, plan)
		if err != nil {
			return "", err
		}
		return "== Analyzed Logical Plan ==\n" + logical.Format(plan) +
			"\n== Optimized Logical Plan ==\n" + logical.Format(optimized) + "\n" + stages, nil
	case "", "simple", "formatted":
		_, stages, err := s.Runtime.Explain(q, plan)
		return stages, err
	}
	return "", unsupported("the EXPLAIN mode " + mode)
}
