package command

import (
	"errors"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/edit"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// This file has what an edit says of itself: to its caller, to a table's history, and in its errors. All names are Delta Lake's.

func countsResult(s syntax.Statement, counts edit.Counts) Result {
	batch := &vector.Batch{Len: 1}
	values := &logical.Values{Batches: []*vector.Batch{batch}}
	add := func(name string, rows int64) {
		values.Columns = append(values.Columns, expr.NewColumn(name, types.LongType, true))
		batch.Cols = append(batch.Cols, vector.Of(types.LongType, rows))
	}
	add("num_affected_rows", counts.Affected())
	if _, ok := s.(*syntax.Merge); ok {
		add("num_updated_rows", counts.Updated)
		add("num_deleted_rows", counts.Deleted)
		add("num_inserted_rows", counts.Inserted)
	}
	return Result{Plan: values, Affected: counts.Affected()}
}

func describeDelete(changes *analyzer.Changes, counts edit.Counts) table.Operation {
	return table.Operation{
		Name: "DELETE", Parameters: predicateOf(changes),
		Metrics: map[string]int64{"numDeletedRows": counts.Deleted, "numCopiedRows": counts.Copied},
	}
}

func describeUpdate(changes *analyzer.Changes, counts edit.Counts) table.Operation {
	return table.Operation{
		Name: "UPDATE", Parameters: predicateOf(changes),
		Metrics: map[string]int64{"numUpdatedRows": counts.Updated, "numCopiedRows": counts.Copied},
	}
}

func describeMerge(changes *analyzer.Changes, counts edit.Counts) table.Operation {
	type entry struct {
		Predicate  string `json:"predicate,omitempty"`
		ActionType string `json:"actionType"`
	}
	actionTypes := [...]string{edit.Delete: "delete", edit.Update: "update", edit.Insert: "insert"}
	entries := [...][]entry{analyzer.Matched: {}, analyzer.NotMatched: {}, analyzer.NotMatchedBySource: {}}
	var rows [len(entries)][len(actionTypes)]int64
	for i, clause := range changes.Clauses {
		if clause.Action != edit.Spare {
			entries[clause.When] = append(entries[clause.When], entry{clause.Condition, actionTypes[clause.Action]})
			rows[clause.When][clause.Action] += counts.ByClause[i]
		}
	}
	parameters := predicateOf(changes)
	parameters["matchedPredicates"] = table.Parameter(entries[analyzer.Matched])
	parameters["notMatchedPredicates"] = table.Parameter(entries[analyzer.NotMatched])
	parameters["notMatchedBySourcePredicates"] = table.Parameter(entries[analyzer.NotMatchedBySource])
	return table.Operation{Name: "MERGE", Parameters: parameters, Metrics: map[string]int64{
		"numTargetRowsInserted":                  counts.Inserted,
		"numTargetRowsUpdated":                   counts.Updated,
		"numTargetRowsDeleted":                   counts.Deleted,
		"numTargetRowsCopied":                    counts.Copied,
		"numTargetRowsMatchedUpdated":            rows[analyzer.Matched][edit.Update],
		"numTargetRowsMatchedDeleted":            rows[analyzer.Matched][edit.Delete],
		"numTargetRowsNotMatchedBySourceUpdated": rows[analyzer.NotMatchedBySource][edit.Update],
		"numTargetRowsNotMatchedBySourceDeleted": rows[analyzer.NotMatchedBySource][edit.Delete],
	}}
}

func predicateOf(changes *analyzer.Changes) map[string]string {
	conditions := []string{}
	if changes.Condition != "" {
		conditions = append(conditions, changes.Condition)
	}
	return map[string]string{"predicate": table.Parameter(conditions)}
}

// deltaClasses has Delta Lake's own class for each error of an edit that has one.
var deltaClasses = map[string]string{
	"MERGE_CARDINALITY_VIOLATION":                               "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE",
	"INVALID_MERGE_CONDITION.NON_DETERMINISTIC":                 "DELTA_NON_DETERMINISTIC_FUNCTION_NOT_SUPPORTED",
	"INVALID_MERGE_CONDITION.AGGREGATE":                         "DELTA_AGGREGATION_NOT_SUPPORTED",
	"DATATYPE_MISMATCH.INVALID_ROW_LEVEL_OPERATION_ASSIGNMENTS": "DELTA_CONFLICT_SET_COLUMN",
	"COLUMN_ALREADY_EXISTS":                                     "DELTA_DUPLICATE_COLUMNS_ON_INSERT",
	"UNSUPPORTED_FEATURE.NESTED_FIELD_IN_INSERT":                "DELTA_UNSUPPORTED_NESTED_FIELD_IN_OPERATION",
	"UNSUPPORTED_FEATURE.NESTED_FIELD_IN_UPDATE":                "DELTA_UNSUPPORTED_NESTED_FIELD_IN_UPDATE",
	"INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_STRUCT_FIELDS":           "DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION",
	"INCOMPATIBLE_DATA_FOR_TABLE.STRUCT_MISSING_FIELDS":         "DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION",
	"CAST_OVERFLOW_IN_TABLE_INSERT":                             "DELTA_CAST_OVERFLOW_IN_TABLE_WRITE",
	"EXCEED_LIMIT_LENGTH":                                       "DELTA_EXCEED_CHAR_VARCHAR_LIMIT",
}

// named gives an error the class that it has on the edit's kind of table.
func (r rowEdit) named(err error) error {
	e, ok := errors.AsType[*types.Error](err)
	if !ok || !r.table.IsDelta() || deltaClasses[e.Class] == "" {
		return err
	}
	renamed := *e
	renamed.Class = deltaClasses[e.Class]
	return &renamed
}
