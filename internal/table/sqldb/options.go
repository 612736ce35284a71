package sqldb

import (
	"cmp"
	"context"
	"errors"
	"math"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

// MaxConnections bounds numPartitions.
const MaxConnections = 1024

// Options are those of reading and of writing, since one table serves both.
type Options struct {
	Dialect
	Host, Address, Database string // The address is the host with its port.
	User, Password          string
	SetUp                   string        // a statement to start each connection with
	Patience                time.Duration // with a server that is silent and is not at work

	// DBTable is the option of that name. From it, the kind sets the next three.
	DBTable string
	From    string // what follows FROM
	IsNamed bool   // From is the name of a table or a view
	// OtherDatabase is the database that such a name leads to, if that is not the URL's.
	OtherDatabase string

	Partitions         int
	BatchSize          int
	Upsert, Truncate   bool
	PrimaryKey         []string
	ColumnTypes        types.Schema
	CreateTableOptions string

	scheme                string
	query                 string
	splitBy, lower, upper string
	pushDown              bool
	customSchema          types.Schema
	explain               func(error) error
}

// Invalid returns the error for bad options.
func Invalid(format string, args ...any) error {
	return types.Errorf("INVALID_OPTIONS", format, args...)
}

func readOptions(dialect Dialect, u *location, given *format.Options, settings conf.Settings) *Options {
	o := &Options{
		Dialect:  dialect,
		Host:     u.Hostname(),
		Address:  net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), dialect.Port)),
		Database: strings.TrimPrefix(u.Path, "/"),
		User:     given.String("user", ""),
		Password: given.String("password", ""),
		SetUp:    given.String("sessionInitStatement", ""),
		Patience: conf.NetworkTimeout.Get(settings),
		DBTable:  strings.TrimSpace(given.String("dbtable", "")),

		Partitions:         Number(given, "numPartitions", 1, 1, MaxConnections),
		BatchSize:          Number(given, "batchsize", 1000, 1, math.MaxInt32),
		Upsert:             given.Bool("upsert", false),
		Truncate:           given.Bool("truncate", false),
		ColumnTypes:        schemaOption(given, "createTableColumnTypes"),
		CreateTableOptions: given.String("createTableOptions", ""),

		scheme:       "jdbc:" + u.Scheme,
		query:        strings.TrimRight(given.String("query", ""), "; \t\r\n"),
		splitBy:      given.String("partitionColumn", ""),
		lower:        given.String("lowerBound", ""),
		upper:        given.String("upperBound", ""),
		pushDown:     given.Bool("pushDownPredicate", true),
		customSchema: schemaOption(given, "customSchema"),
	}
	if key, ok := given.Lookup("primaryKey"); ok {
		for name := range strings.SplitSeq(key, ",") {
			o.PrimaryKey = append(o.PrimaryKey, strings.TrimSpace(name))
		}
	}
	if o.query != "" {
		o.From = Subquery(o.query)
	}
	given.Allow("url", "driver", "fetchsize")
	return o
}

// Subquery returns a query as it can follow FROM. The query may end in a comment.
func Subquery(query string) string { return "(" + query + "\n) AS gosql_query" }

// check comes after the kind has read its options.
func (o *Options) check(given *format.Options, settings conf.Settings) error {
	allowed := storage.AllowedBy(settings)
	for _, database := range []string{o.Database, cmp.Or(o.OtherDatabase, o.Database)} {
		if strings.Contains(database, "/") { // It is no folder, so only a URL that allows the whole server covers it.
			database = ""
		}
		if err := allowed.Check(o.scheme, o.Address, "/"+database); err != nil {
			return err
		}
	}
	_, counted := given.Lookup("numPartitions")
	some, all := o.splitBy+o.lower+o.upper != "", o.splitBy != "" && o.lower != "" && o.upper != "" && counted
	if some && !all {
		return Invalid("reading in ranges takes all of the options partitionColumn, lowerBound, upperBound and numPartitions")
	}
	if (o.DBTable == "") == (o.query == "") {
		return Invalid("give one of the options dbtable and query")
	}
	return nil
}

// Number returns an option that is a whole number within bounds.
func Number(given *format.Options, name string, fallback, least, most int) int {
	n, err := strconv.Atoi(given.String(name, strconv.Itoa(fallback)))
	if err != nil || n < least || n > most {
		given.Invalid(name, "it takes a whole number from "+strconv.Itoa(least)+" to "+strconv.Itoa(most))
	}
	return n
}

func schemaOption(given *format.Options, name string) types.Schema {
	text, ok := given.Lookup(name)
	if !ok {
		return nil
	}
	schema, err := parser.Schema(text, parser.Options{})
	if err != nil {
		given.Invalid(name, "it takes columns with Spark's types, such as id BIGINT, name VARCHAR(80)")
	}
	return schema
}

// What names the table or the query in errors.
func (o *Options) What() string {
	if o.IsNamed {
		return o.From
	}
	return "the query"
}

// Failed says what could not be done where. An error that has a class keeps it.
func (o *Options) Failed(ctx context.Context, doing string, err error) error {
	if _, classed := errors.AsType[*types.Error](err); err == nil || classed {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return types.Errorf("FAILED_JDBC.UNCLASSIFIED", "cannot %s on %s at %s/%s: %w",
		doing, o.Name, o.Address, o.Database, o.explain(err))
}
