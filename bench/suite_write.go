package main

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/session"
)

// writeSuite times writing a table from memory to files. It has 2 million rows at scale 1.
var writeSuite = suite{
	name: "write", alone: runWrite,
	generate: func(ctx context.Context, db *sql.DB, folder string, scale float64) error {
		rows := fmt.Sprintf(`SELECT i AS id, 'region-' || evenly(i, 1, 20) AS region,
			'sku-' || lpad(evenly(i, 2, 50000)::VARCHAR, 7, '0') AS product, md5(i::VARCHAR) AS receipt,
			DATE '2022-01-01' + evenly(i, 3, 1000)::INT AS sold, TIMESTAMP '2022-01-01' + to_seconds(i) AS seen,
			(1 + evenly(i, 4, 20))::INT AS quantity, (evenly(i, 5, 100000) / 100)::DECIMAL(12, 2) AS price,
			evenly(i, 6, 1000000) / 7 AS weight, evenly(i, 7, 3) = 0 AS paid,
			CASE evenly(i, 8, 10) WHEN 0 THEN word(skewed(i, 9, 5000)) || ', "' || word(skewed(i, 10, 5000)) || '"'
				WHEN 1 THEN word(skewed(i, 9, 5000)) END AS note
			FROM range(%d) t(i)`, int(2e6*scale))
		if err := invent(ctx, db); err != nil {
			return err
		}
		return export(ctx, db, rows, filepath.Join(folder, "sales.parquet"), "FORMAT parquet")
	},
}

// writtenColumns is the table's schema, for DuckDB to read text files back with.
const writtenColumns = `columns = {id: 'BIGINT', region: 'STRING', product: 'STRING', receipt: 'STRING', sold: 'DATE',
	seen: 'TIMESTAMP', quantity: 'INT', price: 'DECIMAL(12, 2)', weight: 'DOUBLE', paid: 'BOOLEAN', note: 'STRING'}`

// write is one way to write the table. Each engine makes a folder, with as many files as suits it.
type write struct {
	format      string
	options     map[string]string // gosql's
	partitionBy []string          // gosql's
	copyOptions string            // DuckDB's
	files       string            // a glob for the data files in the folder
	read        string            // DuckDB's call that reads them, with %s for their path
}

// writes are numbered from 1, as queries are.
var writes = []write{
	{format: "parquet", copyOptions: "PER_THREAD_OUTPUT", files: "*.parquet", read: "read_parquet(%s)"},
	{
		format: "csv", options: map[string]string{"header": "true", "escape": `"`}, copyOptions: "PER_THREAD_OUTPUT",
		files: "*.csv", read: "read_csv(%s, auto_detect = false, header = true, " + writtenColumns + ")",
	},
	{
		format: "json", copyOptions: "PER_THREAD_OUTPUT",
		files: "*.json", read: "read_json(%s, format = 'newline_delimited', " + writtenColumns + ")",
	},
	{
		format: "parquet", partitionBy: []string{"region"}, copyOptions: "PARTITION_BY (region)",
		files: "region=*/*.parquet", read: "read_parquet(%s, hive_partitioning = true)",
	},
}

func runWrite(ctx context.Context, c config, out io.Writer) (err error) {
	numbers := c.queries
	if numbers == nil {
		for i := range writes {
			numbers = append(numbers, i+1)
		}
	}
	if slices.Min(numbers) < 1 || slices.Max(numbers) > len(writes) {
		return fmt.Errorf("the suite's writes are numbered from 1 to %d", len(writes))
	}
	tables, err := c.suite.tables(ctx, c.data, c.scale)
	if err != nil {
		return err
	}
	sales := tables[0]
	sales.inMemory = true
	duck, err := openDuckDB(ctx, []table{sales}, c.threads)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, duck.Close()) }()
	spark, err := openSession(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spark.Stop()) }()
	for _, statement := range sales.forGosql() {
		if _, err := spark.SQL(ctx, statement); err != nil {
			return err
		}
	}

	r := report{out: out}
	r.start(c)
	for _, number := range numbers {
		r.add(number, writes[number-1].measure(ctx, c, spark, duck.db))
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return r.finish()
}

// measure writes with the engines in turn, and checks the files of every run.
func (w write) measure(ctx context.Context, c config, spark *session.Session, db *sql.DB) (o outcome) {
	save := func(ctx context.Context, folder string) error {
		writer := spark.Table("sales").Write().Format(w.format).Options(w.options)
		return writer.PartitionBy(w.partitionBy...).Save(ctx, folder)
	}
	copyTo := func(ctx context.Context, folder string) error {
		return export(ctx, db, "FROM sales", folder, "FORMAT "+w.format+", "+w.copyOptions)
	}
	var ourCosts, duckCosts []cost
	for range c.repeats {
		duckCost, _, err := w.once(ctx, c, db, copyTo)
		if err != nil {
			return outcome{err: fmt.Errorf("DuckDB: %w", err)}
		}
		ourCost, rows, err := w.once(ctx, c, db, save)
		if err != nil {
			return outcome{err: err}
		}
		ourCosts, duckCosts, o.rows = append(ourCosts, ourCost), append(duckCosts, duckCost), rows
	}
	o.ours, o.duck = c.pick(ourCosts), c.pick(duckCosts)
	return o
}

// once times a write to a new folder beside the suite's data. Checking and deleting the files is not timed.
func (w write) once(
	ctx context.Context, c config, db *sql.DB, to func(ctx context.Context, folder string) error,
) (took cost, rows int, err error) {
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	err = inScratch(c.data, func(folder string) error {
		cpu, start := cpuTime(), time.Now()
		if err := to(limited, folder); err != nil {
			return err
		}
		took = cost{wall: time.Since(start), cpu: cpuTime() - cpu}
		rows, err = w.readBack(ctx, db, folder)
		return err
	})
	return took, rows, err
}

// readBack counts the rows in a folder. It fails unless they are exactly the table's, in any order.
func (w write) readBack(ctx context.Context, db *sql.DB, folder string) (rows int, err error) {
	// Grouping sets NULL beside NULL, and BY NAME copes with a partition column, which comes last.
	text := `SELECT count(*), count(*) FILTER (surplus != 0) FROM (
		SELECT sum(side) AS surplus, * EXCLUDE (side)
		FROM (SELECT 1 AS side, * FROM ` + fmt.Sprintf(w.read, duckString(filepath.Join(folder, w.files))) + `
			UNION ALL BY NAME SELECT -1 AS side, * FROM sales)
		GROUP BY ALL)`
	var different int
	if err := db.QueryRowContext(ctx, text).Scan(&rows, &different); err != nil {
		return 0, fmt.Errorf("reading the files back: %w", err)
	}
	if different > 0 {
		return 0, fmt.Errorf("%d rows are missing from the files, or should not be in them", different)
	}
	return rows, nil
}
