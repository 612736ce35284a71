// Package sqldb reads and writes MySQL tables, under the format name and the
// options that Spark has for JDBC. docs/mysql.md describes them. It is not
// offered to users and may change.
package sqldb

import (
	"cmp"
	"math"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

// maxConnections bounds numPartitions.
const maxConnections = 1024

// options are those of reading and of writing, since one table serves both.
type options struct {
	server
	mapping mysqltype.Mapping
	from    string    // what follows FROM
	name    tableName // zero for a query

	partitions            int
	splitBy, lower, upper string
	pushDown              bool
	customSchema          types.Schema
	batchSize             int
	upsert, truncate      bool
	primaryKey            []string
	columnTypes           types.Schema
	createTableOptions    string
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

func invalid(format string, args ...any) error {
	return types.Errorf("INVALID_OPTIONS", format, args...)
}

func readOptions(given map[string]string, settings conf.Settings) (*options, error) {
	address, merged, err := splitURL(given)
	if err != nil {
		return nil, err
	}
	o := format.NewOptions(merged)
	s := &options{
		server:             newServer(address, o, settings),
		mapping:            mysqltype.NewMapping(o, settings),
		partitions:         number(o, "numPartitions", 1, 1, maxConnections),
		splitBy:            o.String("partitionColumn", ""),
		lower:              o.String("lowerBound", ""),
		upper:              o.String("upperBound", ""),
		pushDown:           o.Bool("pushDownPredicate", true),
		customSchema:       schemaOption(o, "customSchema"),
		batchSize:          number(o, "batchsize", 1000, 1, math.MaxInt32),
		upsert:             o.Bool("upsert", false),
		truncate:           o.Bool("truncate", false),
		columnTypes:        schemaOption(o, "createTableColumnTypes"),
		createTableOptions: o.String("createTableOptions", ""),
	}
	if key, ok := o.Lookup("primaryKey"); ok {
		for name := range strings.SplitSeq(key, ",") {
			s.primaryKey = append(s.primaryKey, strings.TrimSpace(name))
		}
	}
	// These tune Java's driver, or choose what is always so here.
	o.Allow("driver", "fetchsize", "rewriteBatchedStatements", "useCursorFetch", "useServerPrepStmts", "cachePrepStmts",
		"useUnicode", "characterEncoding", "allowPublicKeyRetrieval", "autoReconnect")
	table, query := strings.TrimSpace(o.String("dbtable", "")), strings.TrimRight(o.String("query", ""), "; \t\r\n")
	if err := o.Finish("MySQL"); err != nil {
		return nil, err
	}
	if err := storage.AllowedBy(settings).Check("jdbc:"+address.Scheme, s.config.Addr, "/"+s.config.DBName); err != nil {
		return nil, err
	}
	_, counted := o.Lookup("numPartitions")
	if some := s.splitBy+s.lower+s.upper != ""; some && (s.splitBy == "" || s.lower == "" || s.upper == "" || !counted) {
		return nil, invalid("reading in ranges takes all of the options partitionColumn, lowerBound, upperBound and numPartitions")
	}
	return s, s.readSource(table, query)
}

func (s *options) readSource(table, query string) (err error) {
	parts := strings.Split(table, ".")
	switch {
	case (table == "") == (query == ""):
		return invalid("give one of the options dbtable and query")
	case query != "":
		s.from = "(" + query + "\n) AS gosql_query" // the query may end in a comment
		return nil
	case strings.HasPrefix(table, "("):
		s.from = table
		return nil
	case strings.Contains(table, "`"):
		parts, err = parser.Name(table, parser.Options{})
	}
	if err != nil || len(parts) > 2 {
		return invalid("the option dbtable takes table, database.table or (query) alias, not %s", table)
	}
	if s.name.table = parts[len(parts)-1]; len(parts) == 2 {
		s.name.database = parts[0]
	}
	s.from = s.name.String()
	return nil
}

// splitURL returns the option url, and the other options together with the
// URL's parameters. Its errors quote nothing of the URL, which may hold a password.
func splitURL(given map[string]string) (*url.URL, map[string]string, error) {
	merged := map[string]string{}
	for key, value := range given {
		merged[strings.ToLower(key)] = value
	}
	u, err := url.Parse(strings.TrimPrefix(strings.TrimSpace(merged["url"]), "jdbc:"))
	var parameters url.Values
	if err == nil {
		parameters, err = url.ParseQuery(u.RawQuery)
	}
	if err != nil || u.Scheme != "mysql" && u.Scheme != "mariadb" ||
		u.Hostname() == "" || u.Fragment != "" || strings.ContainsAny(u.Path, "@:") {
		return nil, nil, invalid("the option url takes jdbc:mysql://host[:port]/database, " +
			"with special characters written as %%XX; no other kind of database is supported")
	}
	if u.User != nil {
		password, _ := u.User.Password()
		parameters.Add("user", u.User.Username())
		parameters.Add("password", password)
	}
	for key, values := range parameters {
		if _, ok := merged[strings.ToLower(key)]; !ok {
			merged[strings.ToLower(key)] = values[0]
		}
	}
	return u, merged, nil
}

func newServer(u *url.URL, o *format.Options, settings conf.Settings) server {
	o.Allow("url")
	c := mysql.NewConfig()
	c.Net, c.Addr, c.DBName = "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "3306")), strings.TrimPrefix(u.Path, "/")
	c.User, c.Passwd = o.String("user", ""), o.String("password", "")
	c.Timeout = time.Duration(number(o, "connectTimeout", 30_000, 0, math.MaxInt32)) * time.Millisecond
	c.ReadTimeout = time.Duration(number(o, "socketTimeout", 0, 0, math.MaxInt32)) * time.Millisecond
	c.Logger = &mysql.NopLogger{}
	if zone := o.String("serverTimezone", "UTC"); zone != "UTC" {
		o.Invalid("serverTimezone", "DATETIME values are in the zone that spark.sql.session.timeZone names")
	}
	return server{config: c, security: readSecurity(u.Hostname(), o, settings), setUp: o.String("sessionInitStatement", "")}
}

func number(o *format.Options, name string, fallback, least, most int) int {
	n, err := strconv.Atoi(o.String(name, strconv.Itoa(fallback)))
	if err != nil || n < least || n > most {
		o.Invalid(name, "it takes a whole number from "+strconv.Itoa(least)+" to "+strconv.Itoa(most))
	}
	return n
}

func schemaOption(o *format.Options, name string) types.Schema {
	text, ok := o.Lookup(name)
	if !ok {
		return nil
	}
	schema, err := parser.Schema(text, parser.Options{})
	if err != nil {
		o.Invalid(name, "it takes columns with Spark's types, such as id BIGINT, name VARCHAR(80)")
	}
	return schema
}
