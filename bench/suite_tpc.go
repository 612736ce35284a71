package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
)

// tpc returns TPC-H or TPC-DS, whose data and queries come from DuckDB's extension of that name.
func tpc(name, generator string) suite {
	return suite{
		name: name,
		generate: func(ctx context.Context, db *sql.DB, folder string, scale float64) error {
			if _, err := db.ExecContext(ctx, fmt.Sprintf("CALL %s(sf=%g)", generator, scale)); err != nil {
				return err
			}
			var tables string
			if err := db.QueryRowContext(ctx, "SELECT string_agg(table_name, ' ') FROM duckdb_tables()").Scan(&tables); err != nil {
				return err
			}
			for table := range strings.FieldsSeq(tables) {
				if err := export(ctx, db, "FROM "+table, filepath.Join(folder, table+".parquet"), "FORMAT parquet"); err != nil {
					return err
				}
			}
			return nil
		},
		queries: func(ctx context.Context, db *sql.DB) ([]query, error) { return tpcQueries(ctx, db, name) },
	}
}

// sparkRounding changes how DuckDB's answer to a query is worked out, not what is timed.
// DuckDB divides decimals in doubles, while Spark rounds each quotient to a decimal.
// For these queries that shows in the answer, and Spark 4.1.2 gives the rounded one.
var sparkRounding = map[string]struct{ quotient, rounded string }{
	"tpcds 58": {`\(\(\w+\+\w+\+\w+\)/3\)`, "round($0, 6)"},
	"tpcds 66": {`\w+/w_warehouse_sq_ft`, "round($0, 6)::DECIMAL(38, 6)"},
	"tpcds 78": {`\(ss_qty\*1\.00\)/\([^()]*\([^()]*\)[^()]*\([^()]*\)\)`, "($0)::DECIMAL(38, 12)"},
}

var quotedName = regexp.MustCompile(`'[^']*'|"[^"]*"`)

// withBackticks changes quoted names, since double quotes make a string in both of gosql's dialects.
func withBackticks(text string) string {
	return quotedName.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '\'' {
			return token
		}
		return "`" + token[1:len(token)-1] + "`"
	})
}

func tpcQueries(ctx context.Context, db *sql.DB, name string) ([]query, error) {
	rows, err := db.QueryContext(ctx, fmt.Sprintf("SELECT query_nr, query FROM %s_queries() ORDER BY 1", name))
	if err != nil {
		return nil, err
	}
	var queries []query
	for rows.Next() {
		var q query
		if err := rows.Scan(&q.number, &q.duck); err != nil {
			return nil, errors.Join(err, rows.Close())
		}
		q.duck = strings.TrimRight(q.duck, "; \n")
		q.spark = withBackticks(q.duck)
		if change, ok := sparkRounding[fmt.Sprint(name, " ", q.number)]; ok {
			q.reference = regexp.MustCompile(change.quotient).ReplaceAllString(q.duck, change.rounded)
		}
		queries = append(queries, q)
	}
	return queries, errors.Join(rows.Err(), rows.Close())
}

// The MySQL dialect's parser takes no list of column names after a subquery, which TPC-H 13 has.
var columnList = regexp.MustCompile(`(?s)(count\(o_orderkey\))(.*AS c_orders) \(c_custkey,\s*c_count\)`)

// forMySQL returns a query with those names given inside the subquery.
func forMySQL(text string) string { return columnList.ReplaceAllString(text, "$1 AS c_count$2") }
