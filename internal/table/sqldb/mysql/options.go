// Package mysql is the kind of database for MySQL and MariaDB. docs/mysql.md describes it.
// It is not offered to users and may change.
package mysql

import (
	"cmp"
	"math"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/sql/parser"
)

var dialect = sqldb.Dialect{Name: "MySQL", Port: "3306", Quote: quote}

func init() {
	count := mysqltype.Column{Name: "count", Kind: "BIGINT"}
	kind := &sqldb.Kind[mysqltype.Column]{Dialect: dialect, Count: count, New: readOptions}
	sqldb.Register("mysql", kind)
	sqldb.Register("mariadb", kind)
}

// options name a table or a query on a server.
type options struct {
	*sqldb.Options
	server
	mapping mysqltype.Mapping
	name    tableName // zero for a query
}

// tableName is a table's name, and that of its database unless it is the URL's.
type tableName struct{ database, table string }

func (n tableName) String() string {
	if n.database == "" {
		return quote(n.table)
	}
	return quote(n.database) + "." + quote(n.table)
}

// fullName returns the table's name with its database.
func (s *options) fullName() tableName {
	return tableName{cmp.Or(s.name.database, s.config.DBName), s.name.table}
}

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

func readOptions(
	shared *sqldb.Options, given *format.Options, settings conf.Settings,
) (sqldb.Database[mysqltype.Column], error) {
	s := &options{Options: shared, server: newServer(shared, given, settings), mapping: mysqltype.NewMapping(given, settings)}
	// These tune Java's driver, or choose what is always so here.
	given.Allow("rewriteBatchedStatements", "useCursorFetch", "useServerPrepStmts", "cachePrepStmts",
		"useUnicode", "characterEncoding", "allowPublicKeyRetrieval", "autoReconnect")
	switch {
	case strings.HasPrefix(s.DBTable, "("):
		s.From = s.DBTable
	case s.DBTable != "":
		s.name = readName(s.DBTable, given)
		s.From, s.IsNamed, s.OtherDatabase = s.name.String(), true, s.name.database
	}
	return s, nil
}

func readName(text string, given *format.Options) tableName {
	parts := strings.Split(text, ".")
	var err error
	if strings.Contains(text, "`") {
		parts, err = parser.Name(text, parser.Options{})
	}
	switch {
	case err == nil && len(parts) == 1:
		return tableName{table: parts[0]}
	case err == nil && len(parts) == 2:
		return tableName{parts[0], parts[1]}
	}
	given.Invalid("dbtable", "it takes table, database.table or (query) alias")
	return tableName{}
}

var sslOptions = &sqldb.SSLOptions{
	Switch: "useSSL", Mode: "sslMode", Authority: "serverSslCert",
	Modes: []string{"DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY"},
}

func newServer(o *sqldb.Options, given *format.Options, settings conf.Settings) server {
	c := mysql.NewConfig()
	c.Net, c.Addr, c.DBName = "tcp", o.Address, o.Database
	c.User, c.Passwd = o.User, o.Password
	c.Timeout = time.Duration(sqldb.Number(given, "connectTimeout", 30_000, 0, math.MaxInt32)) * time.Millisecond
	c.ReadTimeout = time.Duration(sqldb.Number(given, "socketTimeout", 0, 0, math.MaxInt32)) * time.Millisecond
	c.Logger = &mysql.NopLogger{}
	if zone := given.String("serverTimezone", "UTC"); zone != "UTC" {
		given.Invalid("serverTimezone", "DATETIME values are in the zone that spark.sql.session.timeZone names")
	}
	return server{config: c, security: sslOptions.Read(o.Host, given, settings), setUp: o.SetUp, patience: o.Patience}
}
