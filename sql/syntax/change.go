package syntax

import (
	"cmp"

	"github.com/gosql-engine/gosql/types"
)

// ChangeTarget is the table of a DELETE, an UPDATE or a MERGE.
type ChangeTarget struct {
	Table ObjectName
	Alias string
	// With has the CTEs that stand before the statement, and no Input. It may be nil.
	With *With
}

// Delete is DELETE FROM table [WHERE condition].
type Delete struct {
	At
	ChangeTarget
	Where Expr // may be nil
}

// Update is UPDATE table SET assignments [WHERE condition].
type Update struct {
	At
	ChangeTarget
	Set   []Assignment
	Where Expr // may be nil
	// CastValues is as in [Insert].
	CastValues bool
}

// Assignment gives a value to a column, or to a field of one. The name may start with the table's.
type Assignment struct {
	At
	Column []string
	Value  Expr // DEFAULT arrives as it does in an INSERT
}

// Merge is MERGE [WITH SCHEMA EVOLUTION] INTO table USING source ON condition, and its WHEN clauses.
type Merge struct {
	At
	ChangeTarget
	Evolve bool
	Source Relation // with its alias
	On     Expr
	// In each list, a row takes the first clause whose condition it meets.
	Matched, NotMatched, NotMatchedBySource []MergeClause
}

// Check returns an error unless there is a clause, and each can be reached.
func (m *Merge) Check() error {
	if len(m.Matched)+len(m.NotMatched)+len(m.NotMatchedBySource) == 0 {
		return m.Position.Locate(types.Errorf("MERGE_WITHOUT_WHEN", "a MERGE needs at least one WHEN clause"))
	}
	return cmp.Or(
		checkReachable(m.Matched, "MATCHED", "NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION"),
		checkReachable(m.NotMatched, "NOT MATCHED", "NON_LAST_NOT_MATCHED_BY_TARGET_CLAUSE_OMIT_CONDITION"),
		checkReachable(m.NotMatchedBySource, "NOT MATCHED BY SOURCE", "NON_LAST_NOT_MATCHED_BY_SOURCE_CLAUSE_OMIT_CONDITION"),
	)
}

func checkReachable(clauses []MergeClause, kind, class string) error {
	for i, clause := range clauses {
		if clause.Condition == nil && i < len(clauses)-1 {
			return clause.Position.Locate(types.Errorf(class, "only the last WHEN %s clause may have no condition", kind))
		}
	}
	return nil
}

// MergeClause is WHEN ... [AND condition] THEN action.
type MergeClause struct {
	At
	Condition Expr // may be nil
	Action    MergeAction
	Star      bool         // UPDATE SET * or INSERT *
	Set       []Assignment // INSERT (a, b) VALUES (1, 2) pairs its lists up
}

// MergeAction is what a [MergeClause] does to a row.
type MergeAction uint8

// The actions.
const (
	MergeDelete MergeAction = iota
	MergeUpdate
	MergeInsert
)

func (*Delete) statement() {}
func (*Update) statement() {}
func (*Merge) statement()  {}
