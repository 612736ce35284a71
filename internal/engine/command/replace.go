package command

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/managed"
	"github.com/gosql-engine/gosql/planner/logical"
)

// replacing runs create, which puts a new table in the place of an old one. If the new one's query reads the old one,
// other writes to that wait meanwhile, and none of them then goes to the rows that were left behind.
func (x *execution) replacing(old *catalog.Table, query logical.Plan, create func() error) error {
	if old == nil || query == nil || !slices.ContainsFunc(withInputs(logical.Tables(query)), isDataOf(old)) {
		return create()
	}
	sink, err := x.sinkOf(old, nil)
	if err != nil {
		return err
	}
	var lock table.Scope
	defer lock.End()
	if _, err := sink.Begin(x.q.Context, &lock, table.Intent{Mode: table.Append, Exclusive: true}); err != nil {
		return err
	}
	if err := create(); err != nil {
		return err
	}
	if held := old.InMemory(); held != nil {
		held.Retire()
	}
	return nil
}

// isDataOf returns the test for a table that has the rows of a managed one.
func isDataOf(t *catalog.Table) func(table.Table) bool {
	return func(read table.Table) bool {
		if held := t.InMemory(); held != nil {
			return held.SharesRows(read)
		}
		stored, ok := read.(*managed.Table)
		return ok && stored.Folder == t.Folder
	}
}
