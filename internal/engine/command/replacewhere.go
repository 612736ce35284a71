package command

import (
	"errors"
	"maps"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/table/edit"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// This file is about writes that replace the rows which meet a condition: INSERT ... REPLACE WHERE, and an overwrite
// with the option replaceWhere. Each is an edit that deletes those rows and inserts the new ones.

func hasReplaceWhere(options map[string]string) bool {
	_, ok := format.NewOptions(options).Lookup(delta.ReplaceWhere)
	return ok
}

// replacesWhere reports whether an INSERT is such a write. As in Delta Lake, an append takes no notice of the option.
func replacesWhere(s *syntax.Insert) bool {
	return s.ReplaceWhere != nil || s.Overwrite && hasReplaceWhere(catalog.OptionMap(s.Options))
}

func (x *execution) insertReplacing(s *syntax.Insert) error {
	options := catalog.OptionMap(s.Options)
	switch {
	case s.Partition != nil:
		return unsupported("replaceWhere together with PARTITION")
	case s.ReplaceWhere != nil && hasReplaceWhere(options):
		return types.Errorf("DELTA_REPLACE_WHERE_IN_OVERWRITE", "the option replaceWhere does not go with REPLACE WHERE")
	}
	w, err := x.prepareInsert(s)
	if err != nil {
		return err
	}
	return x.replaceWhere(rowEdit{table: w.table, options: options, inserts: w.plan}, s.ReplaceWhere)
}

// saveReplacing carries out a save to a Delta table's folder if it is such a write, and otherwise reports false.
// Where there is no table yet, there is nothing to replace.
func (x *execution) saveReplacing(root storage.Path, target table.Target, rows logical.Plan) (isDone bool, _ error) {
	if target.Mode != table.Overwrite || !hasReplaceWhere(target.Options) {
		return false, nil
	}
	logged, err := delta.OpenAt(x.q.Context, root, x.q.Settings, x.Logger)
	if errors.Is(err, txlog.ErrNoTable) {
		return false, nil
	}
	if err != nil {
		return true, err
	}
	t := &catalog.Table{
		Name: catalog.Name{Database: delta.Name, Object: root.String(), IsPath: true}, Format: delta.Name,
		Columns: catalog.ColumnsOf(logged.Declared()), PartitionBy: target.PartitionBy, Data: logged,
	}
	options := format.NewOptions(target.Options).All()
	delete(options, "path")
	return true, x.replaceWhere(rowEdit{table: t, options: options, inserts: rows}, nil)
}

// replaceWhere completes an edit that has its table, options and new rows, and runs it.
// Without a condition it takes that of the options.
func (x *execution) replaceWhere(r rowEdit, condition syntax.Expr) (err error) {
	if condition == nil {
		if condition, err = x.conditionOf(r.options); err != nil {
			return err
		}
	}
	if hasSubquery(condition) {
		return types.Errorf("UNSUPPORTED_FEATURE.OVERWRITE_BY_SUBQUERY",
			"the condition of the rows to replace cannot have a subquery; use MERGE")
	}
	if !r.table.IsDelta() {
		r.options = maps.Clone(r.options)
		delete(r.options, strings.ToLower(delta.ReplaceWhere))
	}
	r.statement, r.describe = &syntax.Delete{Where: condition}, describeReplacement
	r.admit = func(changes *analyzer.Changes, rows logical.Plan) (logical.Plan, error) {
		return x.demandMatch(r.table, condition, changes, rows)
	}
	counts, err := x.editRows(r)
	if err == nil {
		*x.inserted += counts.Inserted
	}
	return err
}

func (x *execution) conditionOf(options map[string]string) (syntax.Expr, error) {
	o := format.NewOptions(options)
	if strings.EqualFold(o.String("partitionOverwriteMode", ""), "dynamic") {
		return nil, types.Errorf("DELTA_REPLACE_WHERE_WITH_DYNAMIC_PARTITION_OVERWRITE",
			"the option replaceWhere does not go with the partitionOverwriteMode dynamic")
	}
	return parser.Expression(o.String(delta.ReplaceWhere, ""), ParserOptions(x.q.Settings))
}

// demandMatch returns the new rows of a table as a plan that fails on one which does not meet the condition of a DELETE.
// Such a row would be there twice after the write was repeated.
func (x *execution) demandMatch(
	t *catalog.Table, where syntax.Expr, changes *analyzer.Changes, rows logical.Plan,
) (logical.Plan, error) {
	if !expr.Free(changes.Input.(*logical.Filter).Condition).Within(expr.Free(changes.Old...)) {
		return nil, types.Errorf("UNSUPPORTED_FEATURE",
			"the condition of the rows to replace cannot be about their files, as new rows have no file yet; use DELETE")
	}
	condition, err := x.analyzer().OnNewRows(where, rows, t.Name.Parts(), t.Schema())
	if err != nil {
		return nil, err
	}
	values := expr.List(rows.Output())
	mismatch := func(row string) error {
		return types.Errorf("DELTA_REPLACE_WHERE_MISMATCH",
			"a new row is not among those to replace, %s: %s", changes.Condition, row)
	}
	return &logical.Filter{Input: rows, Condition: x.demandOf("replace", condition, changes.Schema, values, mismatch)}, nil
}

func describeReplacement(changes *analyzer.Changes, counts edit.Counts) table.Operation {
	return table.Operation{
		Name:       "WRITE",
		Parameters: map[string]string{"mode": "Overwrite", "partitionBy": "[]", "predicate": changes.Condition},
		Metrics: map[string]int64{
			"numOutputRows": counts.Inserted, "numDeletedRows": counts.Deleted, "numCopiedRows": counts.Copied,
		},
	}
}
