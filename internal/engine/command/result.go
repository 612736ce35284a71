package command

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// Result is what a statement gives: a query that has not run, or the rows of a command that has.
type Result struct {
	Plan   logical.Plan
	Draft  *Draft // in place of Plan, for a query that rests on guesses
	Layout Layout
	// Affected counts the rows that a command has inserted, updated or deleted.
	Affected int64
}

// Layout marks the results that a shell prints in a way of their own.
type Layout uint8

// The layouts.
const (
	Rows        Layout = iota
	Description        // DESCRIBE of a table or a query, whose cells spark-sql pads
	Listing            // SHOW TABLES or SHOW VIEWS, of which spark-sql prints only the second column
	Document           // one cell that has many lines, such as a plan
	Echo               // the setting that SET has just changed, which a person need not be shown
)

// nothing is the result of a command that has none: no columns and no rows.
func nothing() Result { return Result{Plan: &logical.Values{}} }

// report collects the rows that a command gives.
type report struct {
	names []string
	batch vector.Batch
}

// flagColumn is the one column of a report that is boolean rather than text.
const flagColumn = "isTemporary"

// absent stands for NULL among a report's cells. It is not UTF-8, so no name or comment equals it.
const absent = "\xff"

func newReport(names ...string) *report {
	r := &report{names: names}
	for _, name := range names {
		t := types.StringType
		if name == flagColumn {
			t = types.BooleanType
		}
		r.batch.Cols = append(r.batch.Cols, vector.New(t))
	}
	return r
}

// add appends a row. Cells that are left out are empty.
func (r *report) add(cells ...string) *report {
	for i, column := range r.batch.Cols {
		switch {
		case i >= len(cells):
			column.AppendStr("")
		case cells[i] == absent:
			column.AppendNull()
		case column.Type == types.BooleanType:
			vector.Append(column, cells[i] == "true")
		default:
			column.AppendStr(cells[i])
		}
	}
	r.batch.Len++
	return r
}

func (r *report) result(layout Layout) Result {
	values := &logical.Values{}
	for i, column := range r.batch.Cols {
		values.Columns = append(values.Columns, expr.NewColumn(r.names[i], column.Type, column.Nulls != nil))
	}
	if r.batch.Len > 0 {
		values.Batches = []*vector.Batch{&r.batch}
	}
	return Result{Plan: values, Layout: layout}
}

// list returns one column of text.
func list(column string, items []string) Result {
	r := newReport(column)
	for _, item := range items {
		r.add(item)
	}
	return r.result(Rows)
}

func orAbsent(text string) string {
	if text == "" {
		return absent
	}
	return text
}
