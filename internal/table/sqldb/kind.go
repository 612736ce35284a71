// Package sqldb reads and writes the tables of SQL databases, under the format name and the options that Spark has
// for JDBC. It holds what all kinds of database share, and each [Kind] adds its own SQL, types and transactions.
// docs/databases.md describes the options. It is not offered to users and may change.
package sqldb

import (
	"cmp"
	"context"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// Dialect is what the shared code needs to speak of a kind of database, and to it.
type Dialect struct {
	Name  string // as in MySQL
	Port  string // for a URL that has none
	Quote func(name string) string
}

// Kind is a kind of database, which declares its columns as C.
type Kind[C any] struct {
	Dialect
	// Count is a column of 64-bit integers, such as count(*) gives.
	Count C
	// New reads the options that are the kind's own from given, and sets From in o. It does not connect.
	New func(o *Options, given *format.Options, settings conf.Settings) (Database[C], error)
}

// Database is the table or query that some options name, on their server.
type Database[C any] interface {
	// Describe connects, and returns the columns.
	Describe(ctx context.Context) ([]C, error)
	// Column tells the shared code about a column.
	Column(c C) Column
	// Constant returns the SQL for a place on a column's axis: an int64, or the text of a date or a time in UTC.
	Constant(c C, value any) Condition
	// Snapshot adds a table to the state that a statement reads.
	Snapshot(ctx context.Context, scope *table.Scope, t *Table[C]) (table.Snapshot, error)
	// Sink returns where rows go. It does not connect.
	Sink(settings conf.Settings) *table.Sink
	// Explain words an error of the driver for users.
	Explain(err error) error
}

// Column is a column of any kind of database.
type Column struct {
	Name     string
	Declared string         // the database's name for its type
	Type     types.DataType // that it is read as, unless the user asks for another
	Axis     Axis
	// IsInteger means that the server holds whole numbers in it, and so finds the same least and greatest as we do.
	IsInteger bool
}

// opener is a [Kind] without its type of column.
type opener interface {
	open(ctx context.Context, u *location, spec table.Spec, settings conf.Settings) (table.Table, error)
	newSink(u *location, target table.Target, settings conf.Settings) (*table.Sink, error)
}

var kinds = map[string]opener{}

// Register gives the URLs that start with jdbc: and a scheme their kind. It is for the init function of that kind.
func Register[C any](scheme string, kind *Kind[C]) { kinds[scheme] = kind }

func kindOf(options map[string]string) (opener, *location, error) {
	u, err := readLocation(options)
	switch {
	case err != nil:
		return nil, nil, err
	case kinds[u.Scheme] != nil:
		return kinds[u.Scheme], u, nil
	case u.Scheme == "postgresql":
		return nil, nil, storage.NotImported("PostgreSQL tables", "postgres")
	}
	return nil, nil, badURL()
}

// Open asks the server for the columns of the table or query that the options name.
func Open(ctx context.Context, spec table.Spec, settings conf.Settings) (table.Table, error) {
	if len(spec.Paths) > 0 {
		return nil, Invalid("a table in a database has no path; give the options url and dbtable")
	}
	kind, u, err := kindOf(spec.Options)
	if err != nil {
		return nil, err
	}
	return kind.open(ctx, u, spec, settings)
}

// NewSink returns the sink of the table that the target's options name.
func NewSink(target table.Target, settings conf.Settings) (*table.Sink, error) {
	kind, u, err := kindOf(target.Options)
	if err != nil {
		return nil, err
	}
	return kind.newSink(u, target, settings)
}

// configure reads and checks all options.
func (k *Kind[C]) configure(u *location, settings conf.Settings) (*Options, Database[C], error) {
	given := format.NewOptions(u.options)
	o := readOptions(k.Dialect, u, given, settings)
	database, err := k.New(o, given, settings)
	if err != nil {
		return nil, nil, err
	}
	o.explain = database.Explain
	if err := cmp.Or(u.checkParameters(given), given.Finish(k.Name)); err != nil {
		return nil, nil, err
	}
	return o, database, o.check(given, settings)
}
