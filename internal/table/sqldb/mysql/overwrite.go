package mysql

import (
	"context"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

// overwrite makes ready to replace the rows of a table that exists.
//
// If it can, it keeps the table, and with it all that hangs on the table: one transaction deletes the old rows and
// inserts the new. Otherwise a copy of the table's definition is loaded, and takes its place.
func (d *destination) overwrite(ctx context.Context, w *write) error {
	l, err := d.control.layoutOf(ctx, d.name)
	if err != nil {
		return err
	}
	if l.kind == "VIEW" {
		return refusal(l, "it is a view; overwrite the table behind it, or append")
	}
	keys, err := d.control.foreignKeysOf(ctx, l)
	if err != nil {
		return err
	}
	if len(keys.children) > 0 {
		return refusal(l, "it is named by a foreign key of %s, whose rows depend on its own; append or upsert instead",
			keys.children[0])
	}
	alterations, err := w.alterations(l)
	if err != nil {
		return err
	}
	if d.inPlace || l.transactional && len(alterations) == 0 {
		return d.emptyInPlace(ctx, l, keys)
	}
	cause, advice := "its engine "+l.engine+" has no transactions", "move the table to InnoDB, or append"
	if l.transactional {
		cause, advice = "the rows do not fit it without "+strings.Join(alterations, ", "), sqldb.FitAdvice
	}
	loss, err := d.lossInCopy(ctx, l, keys)
	if err != nil {
		return err
	}
	if loss != "" {
		return refusal(l, "%s, and a new table in its place would lose %s; %s", cause, loss, advice)
	}
	d.staging = &staging{destination: d, replaces: true}
	if err := d.staging.copyDefinition(ctx, alterations, w.CreateTableOptions); err != nil {
		return err
	}
	if w.readsServer {
		d.staging.checksum, err = d.control.checksum(ctx, d.name)
	}
	return err
}

// emptyInPlace deletes the rows in the transaction that will insert the new ones. Readers see the old rows until it
// commits. Writers wait from now on, which is before the statement reads, so that none of their rows is lost.
func (d *destination) emptyInPlace(ctx context.Context, l *layout, keys foreignKeys) error {
	if d.inPlace {
		return nil
	}
	d.inPlace, d.staging = true, nil
	left, err := d.control.records(ctx, "SELECT 1 FROM information_schema.TABLES WHERE TABLE_SCHEMA = "+namedOrCurrent+
		" AND TABLE_NAME IN (?, ?)", d.name.database, d.beside("new").table, d.beside("old").table)
	if err == nil && len(left) > 0 {
		err = d.dropBeside(ctx, d.control)
	}
	if err != nil {
		return err
	}
	steps := []string{"SET sql_safe_updates = 0", "DELETE FROM " + d.From}
	if keys.cyclic {
		// A row would hold back its parent in the same table, unless the checks are off. No trigger may run without them.
		triggers, all, err := d.control.triggersOf(ctx, l.name)
		if err != nil {
			return err
		}
		if all && len(triggers) == 0 {
			steps[0] += ", @gosql_checks = @@foreign_key_checks, foreign_key_checks = 0"
			steps = append(steps, "SET foreign_key_checks = @gosql_checks")
		}
	}
	return d.inserters.beginWith(steps...)
}

// ownRows lists the engines whose tables hold their rows themselves. A copy of a FEDERATED table would share them.
var ownRows = []string{"InnoDB", "MyISAM", "Aria", "MEMORY", "CSV", "ARCHIVE"}

// lossInCopy names what a table has and CREATE TABLE ... LIKE does not copy. Grants and views go by name, and stay.
func (d *destination) lossInCopy(ctx context.Context, l *layout, keys foreignKeys) (string, error) {
	switch {
	case l.kind == "SYSTEM VERSIONED":
		return "its history", nil
	case keys.own:
		return "its foreign key", nil
	case l.kind != "BASE TABLE" || !slices.Contains(ownRows, l.engine):
		return "its ties to where the engine " + l.engine + " keeps its rows", nil
	}
	triggers, all, err := d.control.triggersOf(ctx, l.name)
	switch {
	case len(triggers) > 0:
		return "its trigger " + quote(triggers[0]), err
	case !all:
		return "any triggers that it has, which only a user with the right TRIGGER can see", err
	}
	return "", err
}

func refusal(l *layout, format string, args ...any) error {
	return dialect.NotOverwritten(l.name.String(), format, args...)
}
