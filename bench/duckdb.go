package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"
)

type duckDB struct{ db *sql.DB }

// forDuckDB returns the statement that defines the table.
func (t table) forDuckDB() string {
	var columns []string
	for column := range strings.SplitSeq(t.columns, ", ") {
		name, dataType, _ := strings.Cut(column, " ")
		columns = append(columns, duckString(name)+": "+duckString(dataType))
	}
	path, schema := duckString(t.path), "columns = {"+strings.Join(columns, ", ")+"}"
	source := map[string]string{
		".parquet": fmt.Sprintf("read_parquet(%s)", path),
		".csv":     fmt.Sprintf("read_csv(%s, auto_detect = false, header = true, %s)", path, schema),
		".jsonl":   fmt.Sprintf("read_json(%s, format = 'newline_delimited', %s)", path, schema),
		".txt": fmt.Sprintf("read_csv(%s, auto_detect = false, header = false, quote = '', columns = {value: 'STRING'})",
			path),
	}[t.ending]
	if t.inMemory {
		return fmt.Sprintf("CREATE TABLE %s AS FROM %s", t.name, source)
	}
	return fmt.Sprintf("CREATE VIEW %s AS FROM %s", t.name, source)
}

// openDuckDB defines the tables. Like gosql, DuckDB keeps the files'
// footers between queries and sorts NULL as the least value.
func openDuckDB(ctx context.Context, tables []table, threads int) (*duckDB, error) {
	db, err := sql.Open("duckdb", "")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	statements := []string{
		fmt.Sprintf("SET threads = %d", threads),
		"SET parquet_metadata_cache = true",
		"SET default_null_order = 'nulls_first_on_asc_last_on_desc'",
	}
	for _, t := range tables {
		statements = append(statements, t.forDuckDB())
	}
	for _, statement := range statements {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return nil, errors.Join(err, db.Close())
		}
	}
	return &duckDB{db}, nil
}

func (d *duckDB) Close() error { return d.db.Close() }

func (d *duckDB) run(ctx context.Context, text string) (func() (result, error), error) {
	rows, err := d.db.QueryContext(ctx, text)
	if err != nil {
		return nil, err
	}
	columns, err := rows.Columns()
	var values [][]any
	for err == nil && rows.Next() {
		row, places := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			places[i] = &row[i]
		}
		err = rows.Scan(places...)
		values = append(values, row)
	}
	return func() (result, error) { return newResult(columns, values, duckCell) }, errors.Join(err, rows.Err(), rows.Close())
}

func duckCell(value any) (cell, error) {
	switch v := value.(type) {
	case duckdb.Decimal:
		return cell{decimal, new(big.Rat).SetFrac(v.Value, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(v.Scale)), nil)).FloatString(int(v.Scale))}, nil
	case *big.Int:
		return cell{integer, v.String()}, nil
	case time.Time: // A date, or a timestamp at midnight, has no time of day.
		return cell{verbatim, strings.TrimSuffix(v.Format("2006-01-02 15:04:05.999999"), midnight)}, nil
	}
	return plainCell(value)
}

// plainCell makes a cell of one of Go's own types.
func plainCell(value any) (cell, error) {
	switch v := value.(type) {
	case nil:
		return cell{}, nil
	case string, bool:
		return cell{verbatim, fmt.Sprint(v)}, nil
	case int8, int16, int32, int64, uint8, uint16, uint32, uint64:
		return cell{integer, fmt.Sprint(v)}, nil
	case float32:
		return plainCell(float64(v))
	case float64:
		return cell{double, strconv.FormatFloat(v, 'g', -1, 64)}, nil
	}
	return cell{}, fmt.Errorf("cannot compare a value of type %T", value)
}

func newResult(columns []string, values [][]any, toCell func(any) (cell, error)) (result, error) {
	r := result{columns: columns, rows: make([][]cell, len(values))}
	for i, row := range values {
		for _, value := range row {
			c, err := toCell(value)
			if err != nil {
				return r, err
			}
			r.rows[i] = append(r.rows[i], c)
		}
	}
	return r, nil
}

const midnight = " 00:00:00"
