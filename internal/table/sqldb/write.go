package sqldb

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// write is the transaction of rows on their way into one table.
type write struct {
	*options
	control  connection
	schema   types.Schema
	settings conf.Settings
	into     tableName // the target, or a new table that takes its name at the commit
	replaces bool      // the target is there, and gives way to the new table
	loader   *loader
}

// NewSink returns the sink of the table that the target's options name.
func NewSink(target table.Target, settings conf.Settings) (*table.Sink, error) {
	o, err := readOptions(target.Options, settings)
	switch {
	case err != nil:
		return nil, err
	case o.name == tableName{}:
		return nil, invalid("rows can be written only to a table that the option dbtable names, not to a query")
	case target.Path != "" || len(target.PartitionBy) > 0:
		return nil, invalid("a MySQL table has no path and no partition folders")
	}
	begin := func(ctx context.Context, scope *table.Scope, intent table.Intent) (table.Transaction, error) {
		w := &write{options: o, schema: intent.Schema, settings: settings}
		return w, w.begin(ctx, scope, intent.Mode)
	}
	return &table.Sink{Location: fmt.Sprintf("jdbc %s %s", o.server, o.from), Settings: settings, Ordered: true, Begin: begin}, nil
}

func (w *write) begin(ctx context.Context, scope *table.Scope, mode table.SaveMode) error {
	if len(w.schema) == 0 {
		return types.Errorf("EMPTY_SCHEMA_NOT_SUPPORTED_FOR_DATASOURCE", "the data to write has no columns")
	}
	definition, err := w.definition()
	if err != nil {
		return err
	}
	if w.control, err = w.connect(ctx); err != nil {
		return w.failed(ctx, "connect", err)
	}
	scope.OnEnd(w.control.close)
	if err = w.prepare(ctx, scope, mode, definition); errors.Is(err, table.ErrSkipped) {
		return err
	}
	if err == nil {
		w.loader, err = w.load(ctx, scope, w.into)
	}
	return w.failed(ctx, "write "+w.from, err)
}

func (w *write) NewWriter(context.Context, int64) (table.Writer, error) { return w.loader, nil }

// Parts returns none: an overwrite replaces the table whole.
func (w *write) Parts(context.Context, [][]string) ([]table.Part, error) { return nil, nil }

func (w *write) Commit(ctx context.Context, _ table.Change) error {
	err := w.loader.commit()
	if err == nil && w.into != w.name {
		rename := fmt.Sprintf("%s TO %s", w.into, w.name)
		if w.replaces {
			rename = fmt.Sprintf("%s TO %s, %s", w.name, w.beside("old"), rename)
		}
		err = w.control.run(ctx, "RENAME TABLE "+rename)
	}
	return w.failed(ctx, "write "+w.from, err)
}

func (w *write) prepare(ctx context.Context, scope *table.Scope, mode table.SaveMode, definition string) error {
	exists, err := w.exists(ctx)
	if err == nil && (!exists || mode == table.Overwrite) {
		if err = w.lock(ctx); err == nil {
			exists, err = w.exists(ctx) // another write may have made it meanwhile
		}
	}
	switch {
	case err != nil:
		return err
	case !exists:
		return w.stage(ctx, scope, definition)
	case mode == table.Append:
		w.into = w.name
		return nil
	case mode == table.Ignore:
		return table.ErrSkipped
	case mode == table.ErrorIfExists:
		return types.Errorf("TABLE_OR_VIEW_ALREADY_EXISTS", "the MySQL table %s exists; use the mode overwrite or append", w.name)
	case w.truncate:
		definition = "LIKE " + w.from
	}
	if err := w.checkReplaceable(ctx); err != nil {
		return err
	}
	w.replaces = true
	return w.stage(ctx, scope, definition)
}

func (w *write) exists(ctx context.Context) (bool, error) {
	_, err := w.control.describe(ctx, w.from)
	if hasNumber(err, errNoSuchTable) {
		return false, nil
	}
	return true, err
}

// beside names a table that belongs to writes of the target, so that the next one can drop what a killed one left.
func (w *write) beside(role string) tableName {
	hash := sha256.Sum256([]byte(cmp.Or(w.name.database, w.config.DBName) + "\x00" + w.name.table))
	return tableName{w.name.database, fmt.Sprintf("_gosql_%s_%x", role, hash[:10])}
}

// lock waits for other writes that use the tables beside the target. The server releases it with the connection.
func (w *write) lock(ctx context.Context) error {
	for {
		got, err := w.control.column(ctx, "got", "SELECT GET_LOCK(?, 1) AS got", w.beside("lock").table)
		if err != nil || slices.Equal(got, []string{"1"}) {
			return err
		}
	}
}

// checkReplaceable refuses a target that has what RENAME TABLE would carry off with the old rows.
func (w *write) checkReplaceable(ctx context.Context) error {
	const (
		database = "COALESCE(NULLIF(?, ''), DATABASE())"
		query    = "SELECT 'is a view' AS reason FROM information_schema.VIEWS WHERE TABLE_SCHEMA = " + database + " AND TABLE_NAME = ?" +
			" UNION SELECT 'has a trigger' FROM information_schema.TRIGGERS WHERE EVENT_OBJECT_SCHEMA = " + database + " AND EVENT_OBJECT_TABLE = ?" +
			" UNION SELECT 'has a foreign key' FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = " + database + " AND TABLE_NAME = ?" +
			" UNION SELECT 'is named by a foreign key' FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE UNIQUE_CONSTRAINT_SCHEMA = " + database + " AND REFERENCED_TABLE_NAME = ?"
	)
	reasons, err := w.control.column(ctx, "reason", query, slices.Repeat([]any{w.name.database, w.name.table}, 4)...)
	if len(reasons) > 0 {
		return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "%s %s, so another table cannot take its place; append or upsert instead", w.name, reasons[0])
	}
	return err
}

// stage makes the new table that is loaded, and that takes the target's name in one step.
func (w *write) stage(ctx context.Context, scope *table.Scope, definition string) error {
	w.into = w.beside("new")
	tidy := fmt.Sprintf("DROP TABLE IF EXISTS %s, %s", w.into, w.beside("old"))
	scope.OnEnd(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
		defer cancel()
		_ = w.control.run(ctx, tidy) // or else the next write does it
	})
	return w.control.run(ctx, tidy, fmt.Sprintf("CREATE TABLE %s %s", w.into, definition))
}

// definition returns what follows the name in CREATE TABLE. It refuses the types that MySQL lacks.
func (w *write) definition() (string, error) {
	for _, name := range slices.Concat(w.primaryKey, w.columnTypes.Names()) {
		if _, ok := fieldOf(w.schema, name); !ok {
			return "", invalid("an option names the column %s, which is not in %s", quote(name), w.schema)
		}
	}
	var parts []string
	for _, f := range w.schema {
		isKey := slices.ContainsFunc(w.primaryKey, func(name string) bool { return strings.EqualFold(name, f.Name) })
		declared, err := columnType(f, isKey)
		if custom, ok := fieldOf(w.columnTypes, f.Name); ok && err == nil {
			declared, err = columnType(custom, isKey)
		}
		if err != nil {
			return "", err
		}
		if isKey || !f.Nullable {
			declared += " NOT"
		}
		parts = append(parts, quote(f.Name)+" "+declared+" NULL")
	}
	if w.primaryKey != nil {
		parts = append(parts, "PRIMARY KEY ("+quoteAll(w.primaryKey)+")")
	}
	return "(" + strings.Join(parts, ", ") + ") " + w.createTableOptions, nil
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return strings.Join(quoted, ", ")
}

var columnTypes = map[types.Kind]string{
	types.KindBoolean: "BIT(1)", types.KindByte: "TINYINT", types.KindShort: "SMALLINT", types.KindInteger: "INT", types.KindLong: "BIGINT",
	types.KindFloat: "FLOAT", types.KindDouble: "DOUBLE", types.KindBinary: "LONGBLOB", types.KindDate: "DATE",
	types.KindTimestamp: "TIMESTAMP(6)", types.KindTimestampNTZ: "DATETIME(6)", types.KindTime: "TIME(6)",
}

func columnType(f types.Field, isKey bool) (string, error) {
	t := f.Type
	switch {
	case t == types.StringType && !isKey:
		return "LONGTEXT CHARACTER SET utf8mb4", nil
	case t == types.StringType:
		t = types.VarcharType(255)
	case t == types.BinaryType && isKey:
		return "VARBINARY(255)", nil
	}
	switch {
	case t.IsString() && isKey: // the usual collation would make one key of a and A
		return t.SQL() + " CHARACTER SET utf8mb4 COLLATE utf8mb4_bin", nil
	case t.IsString():
		return t.SQL() + " CHARACTER SET utf8mb4", nil
	case t.Kind() == types.KindDecimal:
		return t.SQL(), nil
	case columnTypes[t.Kind()] != "":
		return columnTypes[t.Kind()], nil
	}
	return "", types.Errorf("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE", "MySQL cannot hold the column %s, which is %s; cast it, or use to_json", quote(f.Name), t.SQL())
}

// onDuplicate returns the clause that makes an INSERT into the table an upsert by its primary key.
func (w *write) onDuplicate(ctx context.Context, into tableName) (string, error) {
	key, err := w.control.column(ctx, "Column_name", "SHOW KEYS FROM "+into.String()+" WHERE Key_name = 'PRIMARY'")
	if err != nil {
		return "", err
	}
	if len(key) == 0 {
		return "", errors.New("an upsert needs a primary key; for a new table, give the option primaryKey")
	}
	var sets []string
	for _, name := range key {
		if _, ok := fieldOf(w.schema, name); !ok {
			return "", fmt.Errorf("an upsert needs the primary key's column %s", quote(name))
		}
		// The clause also fires on a row that only shares some other unique key. An overflow then fails the statement.
		sets = append(sets, fmt.Sprintf("%[1]s = IF(%[2]d + (%[1]s <> VALUES(%[1]s)), %[1]s, %[1]s)", quote(name), int64(math.MaxInt64)))
	}
	for _, f := range w.schema {
		if !slices.ContainsFunc(key, func(name string) bool { return strings.EqualFold(name, f.Name) }) {
			sets = append(sets, fmt.Sprintf("%[1]s = VALUES(%[1]s)", quote(f.Name)))
		}
	}
	return " ON DUPLICATE KEY UPDATE " + strings.Join(sets, ", "), nil
}
