package mysql

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/mysqltype"
)

// layout is how a table is defined on the server.
type layout struct {
	name          tableName // as the server spells it
	kind          string    // BASE TABLE, VIEW, or MariaDB's SYSTEM VERSIONED
	engine        string
	transactional bool
	columns       []definedColumn
	indexes       map[string][]string // the columns of each, by its name
}

// definedColumn is a visible column of a table.
type definedColumn struct {
	mysqltype.Column
	declared  string // its type, as in varchar(80)
	generated bool
	automatic bool // The server has a value for it when an INSERT gives none.
}

func (c connection) layoutOf(ctx context.Context, name tableName) (*layout, error) {
	found, err := c.records(ctx, "SELECT TABLE_SCHEMA, TABLE_NAME, TABLE_TYPE, ENGINE,"+
		" (SELECT TRANSACTIONS FROM information_schema.ENGINES e WHERE e.ENGINE = t.ENGINE) AS TRANSACTIONS"+
		" FROM information_schema.TABLES t WHERE TABLE_SCHEMA = "+namedOrCurrent+" AND TABLE_NAME = ?",
		name.database, name.table)
	if err != nil {
		return nil, err
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("the server lists %d tables of that name", len(found))
	}
	l := &layout{
		name: tableName{found[0]["TABLE_SCHEMA"], found[0]["TABLE_NAME"]}, kind: found[0]["TABLE_TYPE"],
		engine: found[0]["ENGINE"], transactional: found[0]["TRANSACTIONS"] == "YES", indexes: map[string][]string{},
	}
	if l.columns, err = c.definedColumns(ctx, name); err != nil {
		return nil, err
	}
	parts, err := c.records(ctx, "SHOW KEYS FROM "+name.String())
	for _, part := range parts {
		l.indexes[part["Key_name"]] = append(l.indexes[part["Key_name"]], part["Column_name"])
	}
	return l, err
}

func (c connection) definedColumns(ctx context.Context, name tableName) ([]definedColumn, error) {
	described, err := c.describe(ctx, name.String())
	if err != nil {
		return nil, err
	}
	shown, err := c.records(ctx, "SHOW COLUMNS FROM "+name.String())
	if err != nil {
		return nil, err
	}
	withDefault, err := c.column(ctx, "Field", "SHOW COLUMNS FROM "+name.String()+" WHERE `Default` IS NOT NULL")
	if err != nil {
		return nil, err
	}
	var columns []definedColumn
	for _, row := range shown {
		at := slices.IndexFunc(described, func(c mysqltype.Column) bool { return strings.EqualFold(c.Name, row["Field"]) })
		if at < 0 {
			continue
		}
		extra := strings.FieldsFunc(row["Extra"], func(r rune) bool { return r == ' ' || r == ',' })
		column := definedColumn{Column: described[at], declared: row["Type"], generated: slices.Contains(extra, "GENERATED")}
		column.automatic = column.generated || slices.Contains(extra, "auto_increment") ||
			slices.Contains(withDefault, column.Name)
		columns = append(columns, column)
	}
	return columns, nil
}

func columnNamed(columns []definedColumn, name string) (definedColumn, bool) {
	for _, c := range columns {
		if strings.EqualFold(c.Name, name) {
			return c, true
		}
	}
	return definedColumn{}, false
}

func namesOf(columns []definedColumn) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}
