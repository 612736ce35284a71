// Package postgres lets a program read and write PostgreSQL tables. Import it for its effect:
//
//	import _ "github.com/gosql-engine/gosql/connectors/postgres"
//
// The format jdbc then takes URLs such as jdbc:postgresql://host/database. docs/postgres.md describes the options.
package postgres

import (
	"cmp"
	"context"
	"strings"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

var dialect = sqldb.Dialect{Name: "PostgreSQL", Port: "5432", Quote: pgcopy.Quote}

// countColumn is no column of any table.
var countColumn = pgcopy.Column{Name: "count", Type: pgcopy.Type{Kind: "int8", Modifier: -1}}

func init() {
	sqldb.Register("postgresql", &sqldb.Kind[pgcopy.Column]{Dialect: dialect, Count: countColumn, New: readOptions})
}

// options name a table or a query on a server.
type options struct {
	*sqldb.Options
	server  server
	mapping pgcopy.Mapping
	name    string // the table's own, without its schema
}

func readOptions(
	shared *sqldb.Options, given *format.Options, settings conf.Settings,
) (sqldb.Database[pgcopy.Column], error) {
	for name, value := range given.All() {
		if strings.Contains(value, "\x00") { // The protocol would take what follows it for another field.
			return nil, sqldb.Invalid("the option %s has a NUL character, which PostgreSQL does not take", name)
		}
	}
	shared.Database = cmp.Or(shared.Database, shared.User) // as the server does
	o := &options{Options: shared, server: newServer(shared, given, settings), mapping: pgcopy.NewMapping(given, settings)}
	// These tune Java's driver, or choose what is always so here.
	given.Allow("stringtype", "reWriteBatchedInserts", "defaultRowFetchSize", "prepareThreshold", "tcpKeepAlive")
	if parts := splitName(o.DBTable); parts != nil {
		o.From, o.IsNamed, o.name = joinName(parts), true, parts[len(parts)-1]
	} else if o.DBTable != "" { // As in Spark, it is anything that may follow FROM.
		o.From = sqldb.Subquery("SELECT * FROM " + o.DBTable)
	}
	return o, nil
}

func (o *options) Describe(ctx context.Context) ([]pgcopy.Column, error) {
	c, err := o.server.connect(ctx)
	if err != nil {
		return nil, o.Failed(ctx, "connect", err)
	}
	defer c.close()
	return c.describe(ctx, o.From)
}

var axes = map[string]sqldb.Axis{
	"int2": sqldb.Numbers, "int4": sqldb.Numbers, "int8": sqldb.Numbers, "numeric": sqldb.Numbers,
	"float4": sqldb.Numbers, "float8": sqldb.Numbers,
	"date": sqldb.Dates, "timestamptz": sqldb.Instants, "timestamp": sqldb.WallClocks,
}

func (o *options) Column(c pgcopy.Column) sqldb.Column {
	t := o.mapping.Type(c)
	return sqldb.Column{Name: c.Name, Declared: c.Declared, Type: t, Axis: axes[c.Kind], IsInteger: t.IsIntegral()}
}
