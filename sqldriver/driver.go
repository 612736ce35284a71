// Package sqldriver is a database/sql driver, named "gosql".
//
//	db, err := sql.Open("gosql", "spark.master=local[2]&gosql.memory.limit=1g")
//
// The data source name lists settings as a URL's query does, and may be empty.
// [OpenDB] works on a Session that you already have.
//
// Each connection has its own settings, current database and variables; use a
// [sql.Conn] to keep a SET or USE for later statements. Tables, temporary views
// and functions are shared. Arguments bind to ? or, with [sql.Named], to :name.
// Rows stream, and a cancelled context stops the job. There are no transactions.
// RowsAffected counts the rows that a statement has inserted, updated or deleted.
//
// Values scan as in [types.Row], except that every integer is an int64, a float a
// float64, a date or timestamp_ntz a time.Time in UTC, and a decimal, time or
// variant is text. A [types.Decimal] scans a decimal exactly.
package sqldriver

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net/url"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/types"
)

func init() { sql.Register("gosql", gosqlDriver{}) }

// OpenDB returns a database on a Session, whose tables, views and functions it
// shares. A connection starts with the settings that the Session has then. Closing the database leaves the Session running.
func OpenDB(spark *session.Session) *sql.DB { return sql.OpenDB(NewConnector(spark)) }

// NewConnector returns the connector behind [OpenDB], for libraries that wrap one.
func NewConnector(spark *session.Session) driver.Connector { return connector{shared: spark} }

type gosqlDriver struct{}

// Open returns a connection that has a Session to itself. Package sql calls OpenConnector instead.
func (gosqlDriver) Open(name string) (driver.Conn, error) {
	spark, err := create(name)
	if err != nil {
		return nil, err
	}
	return conn{spark}, nil
}

func (gosqlDriver) OpenConnector(name string) (driver.Connector, error) {
	spark, err := create(name)
	if err != nil {
		return nil, err
	}
	return connector{shared: spark, owned: true}, nil
}

func create(name string) (*session.Session, error) {
	settings, err := url.ParseQuery(name)
	if err != nil {
		return nil, types.Errorf("INVALID_CONF_VALUE", "a data source name lists settings as key=value&key=value: %w", err)
	}
	builder := session.Builder()
	for key, values := range settings {
		if len(values) > 1 || values[0] == "" {
			return nil, types.Errorf("INVALID_CONF_VALUE",
				"a data source name gives each setting one value, as key=value, but not %q", key)
		}
		builder = builder.Config(key, values[0])
	}
	return builder.Create()
}

type connector struct {
	shared *session.Session
	owned  bool
}

func (connector) Driver() driver.Driver { return gosqlDriver{} }

func (c connector) Connect(context.Context) (driver.Conn, error) {
	return conn{(*session.Session)((*engine.Engine)(c.shared).Connection())}, nil
}

func (c connector) Close() error {
	if c.owned {
		return c.shared.Stop()
	}
	return nil
}

type conn struct{ spark *session.Session }

func (c conn) Close() error { return c.spark.Stop() }

func (c conn) Begin() (driver.Tx, error) {
	return nil, types.Errorf("UNSUPPORTED_FEATURE",
		"transactions are not supported, but each statement is all or nothing: %w", errors.ErrUnsupported)
}

func (c conn) Ping(ctx context.Context) error {
	_, err := c.spark.SQL(ctx, "SELECT 1")
	return err
}

// CheckNamedValue lets every value through that a Session takes, where package sql would refuse a slice or make a Decimal text.
func (c conn) CheckNamedValue(arg *driver.NamedValue) error {
	switch arg.Value.(type) {
	case types.Decimal, *types.Decimal:
	case driver.Valuer:
		return driver.ErrSkip
	}
	return nil
}

func (c conn) sql(ctx context.Context, text string, args []driver.NamedValue) (dataframe.DataFrame, error) {
	values := make([]any, len(args))
	for i, arg := range args {
		if values[i] = arg.Value; arg.Name != "" {
			values[i] = sql.Named(arg.Name, arg.Value)
		}
	}
	return c.spark.SQL(ctx, text, values...)
}

func (c conn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	df, err := c.sql(ctx, text, args)
	if err != nil {
		return nil, err
	}
	return newRows(ctx, df)
}

// ExecContext runs a query to its end too, for its errors.
func (c conn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	df, err := c.sql(ctx, text, args)
	if err != nil {
		return nil, err
	}
	return drain(ctx, engine.Frame(df))
}

// Prepare keeps the text, which is parsed at each use, since the arguments decide its types.
func (c conn) Prepare(text string) (driver.Stmt, error) { return statement{c, text}, nil }

type statement struct {
	conn conn
	text string
}

func (statement) Close() error  { return nil }
func (statement) NumInput() int { return -1 }

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.text, args)
}

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.text, args)
}

func (s statement) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), positional(args))
}

func (s statement) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), positional(args))
}

func positional(args []driver.Value) []driver.NamedValue {
	named := make([]driver.NamedValue, len(args))
	for i, arg := range args {
		named[i] = driver.NamedValue{Ordinal: i + 1, Value: arg}
	}
	return named
}
