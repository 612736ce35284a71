package syntax

// ChangeTarget is the table of a DELETE, an UPDATE or a MERGE.
type ChangeTarget struct {
	Table   ObjectName
	Options []Option // WITH (key = value)
	Alias   string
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
