package delta

import (
	"context"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
)

// Alteration is a change of a table's definition that leaves its files as they are.
type Alteration struct {
	*meta.Draft
	// Operation is for the history. Without a name, nothing is committed.
	Operation table.Operation
	// ReadsRows makes the commit conflict with any rows that others have added since the alteration began.
	ReadsRows bool

	table *Table
	base  *txlog.State
}

// Alter begins an alteration of the table's latest version, which must still have the columns that t has.
func (t *Table) Alter(ctx context.Context) (*Alteration, error) {
	base, err := t.Log().Latest(ctx)
	if err != nil {
		return nil, err
	}
	if err := checkSameColumns(t.Root(), t.Definition(), base.Definition); err != nil {
		return nil, err
	}
	return &Alteration{Draft: base.Draft(), table: t, base: base}, base.CheckWrite()
}

// Commit makes the draft the table's definition.
func (a *Alteration) Commit(ctx context.Context, userMetadata string) error {
	if a.Operation.Name == "" {
		return nil
	}
	next, err := a.Finish()
	if err != nil {
		return err
	}
	if err := checkClustering(a.base, next); err != nil {
		return err
	}
	actions := []txlog.Action{{Metadata: &next.Metadata}}
	if !next.Equal(a.base.Protocol) {
		actions = append(actions, txlog.Action{Protocol: &next.Protocol})
	}
	_, err = a.table.Log().Commit(ctx, txlog.Proposal{
		Base: a.base, Actions: actions, Operation: a.Operation, UserMetadata: userMetadata, Read: txlog.Reads{Any: a.ReadsRows},
	})
	return err
}
