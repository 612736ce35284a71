package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// suite is a set of files and the queries on them.
type suite struct {
	name string
	// generate has DuckDB write the files into a folder.
	generate func(ctx context.Context, db *sql.DB, folder string, scale float64) error
	queries  func(ctx context.Context, db *sql.DB) ([]query, error)
	// columns has the schema of each CSV or JSON table. Both engines are given it, so neither spends time guessing.
	columns map[string]string
	// inMemory loads the tables first, and times very many runs, of which the median counts.
	inMemory bool
	// alone, if set, runs a suite that is not a list of queries.
	alone func(ctx context.Context, c config, out io.Writer) error
}

var suites = map[string]suite{
	"tpch": tpc("tpch", "dbgen"), "tpcds": tpc("tpcds", "dsdgen"), "text": textSuite, "web": webSuite,
	"s3": s3Suite, "small": smallSuite, "cancel": cancelSuite, "api": apiSuite, "write": writeSuite, "everyday": everydaySuite,
	"functions": functionsSuite, "growth": growthSuite, "delta": deltaSuite,
	"postgres": postgresSuite, "streams": streamsSuite, "kafka": kafkaSuite,
}

// query is one statement of a suite.
type query struct {
	number      int
	title       string
	duck, spark string // the text for each engine
	// check, if set, is DuckDB's query on the files that the statement wrote.
	check string
	// reference, if set, gives DuckDB's answer in place of duck, which is still what is timed.
	reference string
}

// listed returns a suite's queries from their texts. One that has two spellings has DuckDB's second.
func listed(texts ...[]string) func(context.Context, *sql.DB) ([]query, error) {
	queries := make([]query, len(texts))
	for i, spellings := range texts {
		queries[i] = query{number: i + 1, spark: spellings[0], duck: spellings[len(spellings)-1]}
	}
	return func(context.Context, *sql.DB) ([]query, error) { return queries, nil }
}

// table is a file of a suite.
type table struct {
	name, path string
	ending     string // .parquet, .csv, .jsonl or .txt
	columns    string
	inMemory   bool
}

func (s suite) folder(root string, scale float64) string {
	return filepath.Join(root, fmt.Sprintf("%s-%g", s.name, scale))
}

// tables returns the suite's files under root, making them on first use. Those in subfolders are no tables.
func (s suite) tables(ctx context.Context, root string, scale float64) ([]table, error) {
	folder := s.folder(root, scale)
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		if err := s.make(ctx, folder, scale); err != nil {
			return nil, fmt.Errorf("generating %s: %w", folder, err)
		}
	}
	entries, err := os.ReadDir(folder)
	var tables []table
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		ending := filepath.Ext(entry.Name())
		name := strings.TrimSuffix(entry.Name(), ending)
		tables = append(tables, table{name, filepath.Join(folder, entry.Name()), ending, s.columns[name], s.inMemory})
	}
	return tables, err
}

// make generates the files, with DuckDB's default settings for each format. The folder appears only once it is whole.
func (s suite) make(ctx context.Context, folder string, scale float64) error {
	staging := folder + ".partial"
	if err := errors.Join(os.RemoveAll(staging), os.MkdirAll(staging, 0o750)); err != nil {
		return err
	}
	scratch := filepath.Join(staging, "scratch.duckdb") // on disk, as a large scale does not fit in memory
	db, err := sql.Open("duckdb", scratch)
	if err != nil {
		return err
	}
	if err := errors.Join(s.generate(ctx, db, staging, scale), db.Close(), os.Remove(scratch)); err != nil {
		return err
	}
	return os.Rename(staging, folder)
}

// export writes the rows of a query to a file, with the options of DuckDB's COPY.
func export(ctx context.Context, db *sql.DB, rows, path, options string) error {
	_, err := db.ExecContext(ctx, fmt.Sprintf("COPY (%s) TO %s (%s)", rows, duckString(path), options))
	return err
}

func duckString(s string) string { return "'" + strings.ReplaceAll(s, "'", "''") + "'" }
