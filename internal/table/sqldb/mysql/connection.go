package mysql

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

// The server's error numbers.
const (
	errKeyTooLong            = 1071
	errUnknownTable          = 1109
	errNoSuchTable           = 1146
	errNoPartitioning        = 1178
	errLockTimeout           = 1205
	errRowIsReferenced       = 1217
	errNeedsPrivilege        = 1227
	errOverflow              = 1690
	errAlgorithm             = 1845
	errAlgorithmWithReason   = 1846
	errForeignKeyKeepsEngine = 3776
)

// connection is one session on the server. Unlike a pool, it never reconnects and repeats a statement.
type connection struct {
	*sql.Conn
	pool    *sql.DB
	line    *sqldb.Line
	session string // its name among those of all servers
}

// close ends the session, which makes the server roll back what was not committed.
func (c connection) close() {
	if c.Conn != nil {
		_ = c.Close() // whatever mattered has been confirmed or has failed by now
	}
	_ = c.pool.Close()
}

// run executes statements in turn, up to the first that fails.
func (c connection) run(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := c.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

// record is a row of a small answer, by the names of its columns. NULL is empty.
type record map[string]string

// records returns a statement's answer.
func (c connection) records(ctx context.Context, statement string, args ...any) (all []record, err error) {
	rows, err := c.QueryContext(ctx, statement, args...)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	cells := make([]any, len(names))
	for i := range cells {
		cells[i] = new(sql.NullString)
	}
	for rows.Next() {
		if err := rows.Scan(cells...); err != nil {
			return nil, err
		}
		row := record{}
		for i, name := range names {
			row[name] = cells[i].(*sql.NullString).String
		}
		all = append(all, row)
	}
	return all, nil
}

// column returns the values in the named column of a statement's answer.
func (c connection) column(ctx context.Context, name, statement string, args ...any) (values []string, err error) {
	rows, err := c.records(ctx, statement, args...)
	for _, row := range rows {
		value, ok := row[name]
		if !ok {
			return nil, fmt.Errorf("the server's answer has no column %s", name)
		}
		values = append(values, value)
	}
	return values, err
}

// describe returns the columns of a table or a subquery.
func (c connection) describe(ctx context.Context, from string) (columns []mysqltype.Column, err error) {
	rows, err := c.QueryContext(ctx, "SELECT * FROM "+from+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	found, err := rows.ColumnTypes()
	if err := errors.Join(err, rows.Close()); err != nil {
		return nil, err
	}
	for _, f := range found {
		column := mysqltype.Column{Name: f.Name()}
		column.Kind, column.Unsigned = strings.CutPrefix(f.DatabaseTypeName(), "UNSIGNED ")
		switch column.Kind {
		case "BOOLEAN":
			column.Kind, column.Length = "TINYINT", 1
		case "DECIMAL":
			precision, scale, _ := f.DecimalSize()
			column.Length, column.Scale = int(precision), int(scale)
		case "BIT":
			if column.Length, err = c.bits(ctx, from, column.Name); err != nil {
				return nil, err
			}
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// bits returns 1 for a table's BIT(1) column, and otherwise 64.
// The driver does not tell widths, so in a subquery all are 64.
func (c connection) bits(ctx context.Context, from, column string) (int, error) {
	if strings.HasPrefix(from, "(") {
		return 64, nil
	}
	names, err := c.column(ctx, "Field", "SHOW COLUMNS FROM "+from+" WHERE Type = 'bit(1)'")
	if slices.Contains(names, column) {
		return 1, err
	}
	return 64, err
}

// hasNumber reports whether the server answered with one of some errors.
func hasNumber(err error, numbers ...uint16) bool {
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, e.Number)
}

// isFromServer tells an error that the server answered with from a failure to reach it.
func isFromServer(err error) bool {
	_, ok := errors.AsType[*mysql.MySQLError](err)
	return ok
}
