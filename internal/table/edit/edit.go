// Package edit changes single rows of any [table.Editable], in two passes and one commit.
//
// The first pass is an ordinary plan over a [Target], whose rows are changes. It notes the positions of the rows that
// go, and takes the rows that come. The second copies what is left of the parts that lost a row. The commit puts all
// that in place of those parts. It is not offered to users and may change.
package edit

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/reshape"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Action is what a clause of a statement does to a row.
type Action uint8

// The actions.
const (
	Spare Action = iota // leaves the row as it is, but counts as a match of it
	Delete
	Update
	Insert
)

// Writes reports whether the action gives a new row.
func (a Action) Writes() bool { return a == Update || a == Insert }

// A change is a row that starts with these columns. The row as it was follows, if the edit keeps a feed and a clause
// may remove one. Last comes the new row, if a clause may write one.
const (
	ClauseColumn   = iota // INT: an index into [Spec.Clauses]
	PartColumn            // as in the target, or NULL for an insert
	PositionColumn        // likewise
	RowColumns
)

// Spec says what an edit is going to do.
type Spec struct {
	// Schema is that of new rows: the editor's, with any columns and fields that the edit adds or widens.
	Schema  types.Schema
	Clauses []Action
	// MayRepeat lets several changes name one row, of which only the first counts. Otherwise that is an error.
	MayRepeat bool
	// Reads lists the other tables that the changes come from.
	Reads []table.Table
}

// Edit is one change to the rows of a table, from its start to its commit.
type Edit struct {
	target      *Target
	spec        Spec
	sink        *table.Sink
	transaction table.Transaction
	feed        table.FeedTransaction // nil unless the table keeps one
	account     *memory.Account
	ledger      *ledger

	added []table.Part
	held  []*vector.Batch // new rows that wait for the second pass, each followed by the part that it was in
}

// Begin starts an edit in the scope of its target, or returns [table.ErrSkipped].
// The account is charged for what the edit keeps from one pass to the next.
func Begin(ctx context.Context, scope *table.Scope, target *Target, spec Spec, account *memory.Account) (*Edit, error) {
	e := &Edit{target: target, spec: spec, sink: target.editor.Sink(), account: account}
	var err error
	e.transaction, err = e.sink.Begin(ctx, scope, table.Intent{Schema: spec.Schema, Mode: table.Append, Reads: spec.Reads})
	if err != nil {
		return nil, err
	}
	if feed, ok := e.transaction.(table.FeedTransaction); ok && feed.KeepsFeed() {
		e.feed = feed
	}
	if shape := e.Shape(); shape != nil {
		e.spec.Schema = cast.StoredColumns(shape.Columns)
	}
	e.ledger = newLedger(target, spec, account.Reserve("the positions of changed rows"))
	return e, nil
}

// Shape returns what the table asks of new rows, or nil.
func (e *Edit) Shape() *table.Shape { return table.ShapeOf(e.transaction) }

// Schema returns the columns of new rows.
func (e *Edit) Schema() types.Schema { return e.spec.Schema }

// KeepsFeed reports whether a change must hold the row as it was.
func (e *Edit) KeepsFeed() bool { return e.feed != nil }

// Changes returns a write that takes changes. There may be several. Each is committed before [Edit.Rest] is called,
// which only hands its outcome to the edit.
func (e *Edit) Changes(ctx context.Context) (*table.Write, error) {
	return e.pass(ctx, func(ctx context.Context, budget int64) (table.Writer, error) {
		return newChangeWriter(ctx, e, budget), nil
	})
}

// Copies returns the write that takes the rows of [Edit.Rest]. It is committed before the edit is.
func (e *Edit) Copies(ctx context.Context) (*table.Write, error) {
	return e.pass(ctx, e.transaction.NewWriter)
}

type newWriter = func(ctx context.Context, budget int64) (table.Writer, error)

func (e *Edit) pass(ctx context.Context, open newWriter) (*table.Write, error) {
	begin := func(context.Context, *table.Scope, table.Intent) (table.Transaction, error) {
		return &pass{Transaction: e.transaction, edit: e, open: open}, nil
	}
	return table.BeginWrite(ctx, nil, &table.Sink{Location: e.sink.Location, Begin: begin}, table.Intent{Mode: table.Append})
}

// pass is the transaction of one plan of an edit.
type pass struct {
	table.Transaction
	edit *Edit
	open newWriter
}

func (p *pass) NewWriter(ctx context.Context, budget int64) (table.Writer, error) {
	return p.open(ctx, budget)
}

func (p *pass) Commit(_ context.Context, change table.Change) error {
	for _, part := range change.Add {
		switch part := part.(type) {
		case table.EmptyPartition:
		case heldRows:
			p.edit.held = append(p.edit.held, part...)
		default:
			p.edit.added = append(p.edit.added, part)
		}
	}
	return nil
}

// Counts says how many rows an edit has dealt with.
type Counts struct {
	ByClause                   []int64
	Deleted, Updated, Inserted int64
	// Copied counts the rows that were written again because their parts lost others.
	Copied int64
}

// Affected returns how many rows were deleted, updated or inserted.
func (c Counts) Affected() int64 { return c.Deleted + c.Updated + c.Inserted }

// Counts is for the time after the first pass.
func (e *Edit) Counts() Counts {
	counts := Counts{ByClause: slices.Clone(e.ledger.byClause)}
	var byAction [Insert + 1]int64
	for clause, rows := range counts.ByClause {
		byAction[e.spec.Clauses[clause]] += rows
	}
	counts.Deleted, counts.Updated, counts.Inserted = byAction[Delete], byAction[Update], byAction[Insert]
	for _, part := range e.ledger.touched() {
		counts.Copied += e.ledger.parts[part].left()
	}
	return counts
}

// Grows reports whether the edit gives the table more columns or fields.
func (e *Edit) Grows() bool {
	return reshape.Exact.Beyond(types.StructType(e.spec.Schema...), types.StructType(e.target.Stored()...)) != nil
}

// Commit makes the change, all or nothing. A table that keeps a history is asked even if nothing changes,
// since it may refuse the operation or have to record it.
func (e *Edit) Commit(ctx context.Context, operation table.Operation) error {
	change := table.Change{Add: e.added, Operation: operation}
	for _, part := range e.ledger.touched() {
		change.Remove = append(change.Remove, e.target.editor.Part(part))
	}
	if change.Add == nil && change.Remove == nil && !e.Grows() && e.Shape() == nil {
		return nil
	}
	return e.transaction.Commit(ctx, change)
}
