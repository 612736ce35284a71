package sqldb

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

func (k *Kind[C]) newSink(u *location, target table.Target, settings conf.Settings) (*table.Sink, error) {
	o, database, err := k.configure(u, settings)
	switch {
	case err != nil:
		return nil, err
	case !o.IsNamed:
		return nil, Invalid("rows can be written only to a table that the option dbtable names, not to a query; "+
			"quote an unusual name, as in %s", o.Quote("my table"))
	case target.Path != "" || len(target.PartitionBy) > 0:
		return nil, Invalid("a %s table has no path and no partition folders", o.Name)
	}
	return database.Sink(settings), nil
}

// CheckRows refuses rows that have no columns, or lack one that an option names.
func (o *Options) CheckRows(schema types.Schema) error {
	if len(schema) == 0 {
		return types.Errorf("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "the data to write has no columns")
	}
	for _, name := range slices.Concat(o.PrimaryKey, o.ColumnTypes.Names()) {
		if !HasName(schema.Names(), name) {
			return Invalid("an option names the column %s, which is not in %s", o.Quote(name), schema)
		}
	}
	return nil
}

// CheckMode returns [table.ErrSkipped] or a refusal, if a mode does not write to a table that exists.
func (o *Options) CheckMode(mode table.SaveMode) error {
	switch mode {
	case table.Ignore:
		return table.ErrSkipped
	case table.ErrorIfExists:
		return types.Errorf("TABLE_OR_VIEW_ALREADY_EXISTS",
			"the %s table %s exists; use the mode overwrite or append", o.Name, o.From)
	}
	return nil
}

// KeyIn returns the option primaryKey, with its names as some rows spell them.
func (o *Options) KeyIn(schema types.Schema) (key []string) {
	for _, name := range o.PrimaryKey {
		f, _ := FieldOf(schema, name)
		key = append(key, f.Name)
	}
	return key
}

// Definition returns what follows the name in CREATE TABLE. column defines each column, with its name.
func (o *Options) Definition(schema types.Schema, column func(f types.Field, isKey bool) (string, error)) (string, error) {
	key := o.KeyIn(schema)
	var parts []string
	for _, f := range schema {
		part, err := column(f, slices.Contains(key, f.Name))
		if err != nil {
			return "", err
		}
		parts = append(parts, part)
	}
	if key != nil {
		parts = append(parts, "PRIMARY KEY ("+o.QuoteAll(key)+")")
	}
	return "(" + strings.Join(parts, ", ") + ") " + o.CreateTableOptions, nil
}

// CheckUpsert refuses an upsert of some columns, unless they hold the table's primary key.
func (d Dialect) CheckUpsert(key, columns []string) error {
	if len(key) == 0 {
		return errors.New("an upsert needs a primary key; for a new table, give the option primaryKey")
	}
	for _, name := range key {
		if !HasName(columns, name) {
			return fmt.Errorf("an upsert needs the primary key's column %s", d.Quote(name))
		}
	}
	return nil
}

// ErrOnlyGenerated refuses rows of which nothing would be sent.
var ErrOnlyGenerated = errors.New("the rows have only columns that the server generates")

// Generated returns the error for a value that the server would put its own in the place of.
func (d Dialect) Generated(column string) error {
	return fmt.Errorf("the server computes the generated column %s; leave it out, or write NULL", d.Quote(column))
}

// FitAdvice ends the refusal of an overwrite whose rows do not fit the table.
const FitAdvice = "alter or drop the table on the server, or set the option truncate to keep its columns as they are"

// NotOverwritten returns the refusal to overwrite a table.
func (d Dialect) NotOverwritten(name, format string, args ...any) error {
	return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "the %s table %s cannot be overwritten: %s",
		d.Name, name, fmt.Sprintf(format, args...))
}

// TwoLogins returns the refusal of a statement whose writes to the table would wait for each other.
func (o *Options) TwoLogins() error {
	return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION",
		"the statement writes the %s table %s through two logins, which cannot share a transaction", o.Name, o.From)
}
