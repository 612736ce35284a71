package command

import (
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/job"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/edit"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// rowEdit is a statement that changes single rows of a table, in one commit.
type rowEdit struct {
	table     *catalog.Table // which may stand for a path
	options   map[string]string
	statement syntax.Statement // a Delete, an Update or a Merge
	// inserts, if set, has further rows to add. They have the table's columns or, if it has a shape, are fitted to that.
	inserts logical.Plan
	// admit is set with inserts. It is given those as they will be stored, and returns a plan that may refuse some.
	admit func(*analyzer.Changes, logical.Plan) (logical.Plan, error)
	// describe is called once the rows are written. A table may record what it returns.
	describe func(*analyzer.Changes, edit.Counts) table.Operation
}

// changeRows carries out a DELETE, an UPDATE or a MERGE.
func (x *execution) changeRows(s syntax.Statement) (result Result, err error) {
	r, err := x.rowEditOf(s)
	if err != nil {
		return result, err
	}
	err = x.guessing(func(x *execution) error {
		counts, err := x.editRows(r)
		result = countsResult(s, counts)
		return err
	})
	return result, err
}

func (x *execution) rowEditOf(statement syntax.Statement) (r rowEdit, err error) {
	r.statement = statement
	switch s := statement.(type) {
	case *syntax.Delete:
		r.table, err = x.editTarget(s.Table, "DELETE")
		r.describe = describeDelete
	case *syntax.Update:
		r.table, err = x.editTarget(s.Table, "UPDATE")
		r.describe = describeUpdate
	case *syntax.Merge:
		r.table, err = x.editTarget(s.Table, "MERGE")
		r.describe = describeMerge
	}
	return r, err
}

// editRows runs an edit as one job. Every mention of its table sees the state that it starts from.
func (x *execution) editRows(r rowEdit) (counts edit.Counts, err error) {
	var scope table.Scope
	defer scope.End()
	account := x.Runtime.Memory.Open(x.Runtime.Workers())
	defer account.Close()
	defer func() { err = r.named(err) }()

	target, changes, err := x.analyzeEdit(&scope, r)
	if err != nil {
		return counts, err
	}
	spec, err := x.specOf(r, target, changes)
	if err != nil {
		return counts, err
	}
	e, err := edit.Begin(x.q.Context, &scope, target, spec, account)
	if errors.Is(err, table.ErrSkipped) {
		return counts, nil
	}
	if err != nil {
		return counts, err
	}
	plans, err := x.plansOf(&scope, r, e, changes)
	if err != nil {
		return counts, err
	}
	err = x.Runtime.Edit(x.q, e, plans, func() error {
		if err := x.guesses.confirm(x.q.Context); err != nil {
			return err
		}
		counts = e.Counts()
		return x.commitEdit(r, target, e, r.describe(changes, counts))
	})
	return counts, err
}

// analyzeEdit takes the state that an edit starts from, and analyzes the statement on that.
func (x *execution) analyzeEdit(scope *table.Scope, r rowEdit) (*edit.Target, *analyzer.Changes, error) {
	t := r.table
	editable, err := x.editable(t)
	if err != nil {
		return nil, nil, err
	}
	insert := table.Insert{PartitionBy: t.PartitionBy, Options: r.options, Settings: x.q.Settings}
	target, err := edit.Open(x.q.Context, scope, editable, insert)
	if err != nil {
		return nil, nil, err
	}
	described := analyzer.Target{
		Table: target, Name: t.Name.Parts(), Declared: t.Schema(),
		Default: func(column int) (*vector.Vector, error) { return x.defaultValue(t.Columns[column]) },
	}
	if logged, ok := editable.(*delta.Table); ok {
		described.Evolves = conf.DeltaAutoMerge.Get(x.q.Settings)
		if logged.Definition().WidensTypes() {
			described.Widens = widensUnasked
		}
	}
	changes, err := x.analyzer().Changes(r.statement, described)
	if err != nil {
		return nil, nil, err
	}
	// A table's history keeps the conditions for good.
	secrets := job.Secrets(x.q, changePlan(changes, nil))
	changes.Condition = secrets.HideReport(changes.Condition)
	for i, clause := range changes.Clauses {
		changes.Clauses[i].Condition = secrets.HideReport(clause.Condition)
	}
	return target, changes, nil
}

// widensUnasked reports whether a MERGE makes a change of type. As in Delta Lake, an integer stays one.
func widensUnasked(from, to types.DataType) bool {
	return meta.Widens(from, to) && from.IsIntegral() == to.IsIntegral()
}

// specOf ends the analysis. Rows that are inserted beside the statement's have a clause after all of its own.
func (x *execution) specOf(r rowEdit, target *edit.Target, changes *analyzer.Changes) (edit.Spec, error) {
	spec := edit.Spec{Schema: changes.Schema, MayRepeat: changes.MayRepeat}
	for _, clause := range changes.Clauses {
		spec.Clauses = append(spec.Clauses, clause.Action)
	}
	plans := []logical.Plan{changePlan(changes, changes.Old)}
	if r.inserts != nil {
		spec.Clauses, plans = append(spec.Clauses, edit.Insert), append(plans, r.inserts)
		if r.table.IsDelta() { // It merges the columns with its own, or refuses them.
			spec.Schema = logical.Schema(r.inserts)
		}
	}
	for _, p := range plans {
		spec.Reads = append(spec.Reads, withInputs(logical.Tables(p))...)
	}
	spec.Reads = slices.DeleteFunc(spec.Reads, func(t table.Table) bool { return t == target })
	return spec, x.guesses.admit(plans...)
}

// commitEdit commits, and has the catalog follow.
func (x *execution) commitEdit(r rowEdit, target *edit.Target, e *edit.Edit, operation table.Operation) (err error) {
	commit := func() error { return e.Commit(x.q.Context, operation) }
	if e.Grows() {
		err = x.widen(r.table, slices.Concat(e.Schema()[:len(target.Visible())], e.Schema()[len(target.Stored()):]), commit)
	} else {
		err = commit()
	}
	if err != nil || !r.table.IsManaged() {
		return err
	}
	return x.forgetStatistics(r.table)
}

// explainEdit shows the plan that finds the changes.
func (x *execution) explainEdit(s *syntax.Explain) (Result, error) {
	r, err := x.rowEditOf(s.Statement)
	if err != nil {
		return Result{}, err
	}
	var scope table.Scope
	defer scope.End()
	_, changes, err := x.analyzeEdit(&scope, r)
	if err != nil {
		return Result{}, r.named(err)
	}
	plan, err := logical.Bind(x.q.Context, &scope, changePlan(changes, nil))
	if err != nil {
		return Result{}, err
	}
	return x.explained(plan, s.Mode)
}
