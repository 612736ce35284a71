package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	_ "github.com/gosql-engine/gosql/connectors/postgres"
)

// postgresSuite reads and writes a table beside Spark's JDBC source. The table has 5 million rows at scale 1.
var postgresSuite = suite{name: "postgres", alone: runPostgres, generate: generatePostgres}

const (
	postgresColumns = "id bigint, customer integer, quantity smallint, price numeric(12,2), weight double precision," +
		" paid boolean, due date, placed timestamptz, status text, note text"
	// postgresTuning is the options that make Spark's driver stream rows and send many in a statement.
	postgresTuning = "fetchsize 10000, batchsize 10000, reWriteBatchedInserts true"
	// postgresDigest needs every value, and leaves no work to the server.
	postgresDigest = "SELECT count(*) AS n, sum(hash(*)) AS digest FROM "
)

func postgresRows(scale float64) int { return max(int(5_000_000*scale), 1) }

func generatePostgres(ctx context.Context, db *sql.DB, folder string, scale float64) error {
	rows := fmt.Sprintf(`SELECT i AS id, (hash(i, 1) %% 500000)::INTEGER AS customer,
		(1 + hash(i, 2) %% 20)::SMALLINT AS quantity, (hash(i, 3) %% 1000000 / 100)::DECIMAL(12,2) AS price,
		hash(i, 4) %% 1000000 / 997 AS weight, hash(i, 5) %% 4 > 0 AS paid,
		DATE '2020-01-01' + (hash(i, 6) %% 2000)::INTEGER AS due,
		make_timestamptz(1600000000000000 + i * 20000003) AS placed,
		['new', 'packed', 'shipped', 'returned'][(1 + hash(i, 7) %% 4)::INTEGER] AS status,
		CASE WHEN hash(i, 8) %% 10 > 0 THEN 'order ' || md5(i::VARCHAR)[:(8 + hash(i, 9) %% 24)::INTEGER] END AS note
		FROM range(%d) t(i)`, postgresRows(scale))
	return export(ctx, db, rows, filepath.Join(folder, "orders.parquet"), "FORMAT parquet")
}

// postgresCase is a read of the table stored, or an append of the file's rows to the empty table written.
type postgresCase struct {
	title           string
	write, parallel bool
}

// postgresCases are numbered from 1, as queries are.
var postgresCases = []postgresCase{
	{title: "read on one connection"},
	{title: "read in a range for each thread", parallel: true},
	{title: "write on one connection", write: true},
	{title: "write on a connection for each thread", write: true, parallel: true},
}

// postgresRun is the two engines, and a database of their own.
type postgresRun struct {
	config
	server *pgconn.PgConn
	login  string
	ours   *gosql
	spark  *peer
}

func runPostgres(ctx context.Context, c config, out io.Writer) (err error) {
	url := os.Getenv("GOSQL_TEST_POSTGRES")
	if c.python == "" || url == "" {
		return errors.New("the suite postgres needs a server's URL in GOSQL_TEST_POSTGRES, and -peers with a Python" +
			" that has the packages pyspark and pyarrow")
	}
	server, err := pgconn.ParseConfig(url)
	if err != nil {
		return err
	}
	admin, err := pgconn.ConnectConfig(ctx, server.Copy())
	if err != nil {
		return err
	}
	always := context.WithoutCancel(ctx)
	defer func() { err = errors.Join(err, admin.Close(always)) }()
	server.Database = "gosql_bench_" + strings.ToLower(rand.Text()[:10])
	if err := admin.Exec(ctx, "CREATE DATABASE "+server.Database).Close(); err != nil {
		return err
	}
	defer func() {
		err = errors.Join(err, admin.Exec(always, "DROP DATABASE "+server.Database+" WITH (FORCE)").Close())
	}()

	run := postgresRun{config: c, login: fmt.Sprintf(
		"url 'jdbc:postgresql://%s:%d/%s?sslmode=disable', user '%s', password '%s'",
		server.Host, server.Port, server.Database, server.User, server.Password)}
	if run.server, err = pgconn.ConnectConfig(ctx, server); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, run.server.Close(always)) }()
	return run.onBothEngines(ctx, out)
}

func (r *postgresRun) onBothEngines(ctx context.Context, out io.Writer) (err error) {
	if r.data, err = filepath.Abs(r.data); err != nil {
		return err
	}
	tables, err := r.suite.tables(ctx, r.data, r.scale)
	if err != nil {
		return err
	}
	if r.ours, err = openGosql(ctx, tables, r.threads, r.settings); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.ours.Close()) }()
	r.spark = &peer{name: "PySpark", config: r.config, tables: tables}
	defer r.spark.stop()
	if err := r.spark.start(ctx); err != nil {
		return err
	}
	if err := r.prepare(ctx); err != nil {
		return err
	}
	return r.report(ctx, out)
}

// prepare fills the table that is read. Freezing it leaves the first reader no pages to mend.
func (r *postgresRun) prepare(ctx context.Context) error {
	for _, name := range []string{"stored", "written"} {
		create := "CREATE TABLE " + name + " (" + postgresColumns + ") WITH (autovacuum_enabled = off)"
		if err := r.server.Exec(ctx, create).Close(); err != nil {
			return err
		}
	}
	for _, statement := range []string{r.view("stored", ""), "INSERT INTO t SELECT * FROM orders"} {
		if _, _, err := r.onGosql(ctx, statement); err != nil {
			return err
		}
	}
	if err := r.server.Exec(ctx, "ALTER TABLE stored ADD PRIMARY KEY (id)").Close(); err != nil {
		return err
	}
	return r.server.Exec(ctx, "VACUUM (FREEZE, ANALYZE) stored").Close()
}

func (r *postgresRun) report(ctx context.Context, out io.Writer) (err error) {
	queries := make([]query, len(postgresCases))
	for i := range queries {
		queries[i].number = i + 1
	}
	if queries, err = choose(queries, r.queries); err != nil {
		return err
	}
	table := report{out: out, rival: "Spark"}
	table.printf("Spark %s, PostgreSQL %s\n", r.spark.version, r.server.ParameterStatus("server_version"))
	table.start(r.config)
	for _, q := range queries {
		table.add(q.number, r.measure(ctx, postgresCases[q.number-1]))
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if err = table.finish(); r.profile == "" {
		return err
	}
	return errors.Join(err, profileRuns(r.config, queries, func(q query) error {
		_, _, err := r.once(ctx, postgresCases[q.number-1], r.onGosql)
		return err
	}))
}

// measure runs a case on the engines in turn, and compares the answers of every run. The first only warms them.
func (r *postgresRun) measure(ctx context.Context, c postgresCase) outcome {
	var ourCosts, sparkCosts []cost
	for range 1 + r.repeats {
		got, ourCost, err := r.once(ctx, c, r.onGosql)
		if err != nil {
			return outcome{err: err}
		}
		want, sparkCost, err := r.once(ctx, c, r.onSpark)
		if err == nil {
			err = compare(got, want, len(want.rows), nil)
		}
		if err != nil {
			return outcome{err: err}
		}
		ourCosts, sparkCosts = append(ourCosts, ourCost), append(sparkCosts, sparkCost)
	}
	return outcome{title: c.title, rows: postgresRows(r.scale), ours: r.pick(ourCosts[1:]), duck: r.pick(sparkCosts[1:])}
}

// postgresEngine times a statement.
type postgresEngine func(ctx context.Context, statement string) (result, cost, error)

func (r *postgresRun) onGosql(ctx context.Context, statement string) (result, cost, error) {
	return timed(ctx, r.timeout, r.ours, statement)
}

func (r *postgresRun) onSpark(_ context.Context, statement string) (result, cost, error) {
	if r.spark.process == nil {
		return result{}, cost{}, errors.New("the process of Spark has ended")
	}
	reply, err := r.spark.ask(peerRequest{SQL: statement}, r.timeout)
	if err != nil {
		err = fmt.Errorf("on Spark: %w", err)
	}
	return reply.result(), cost{wall: reply.Wall, cpu: reply.CPU}, err
}

func (r *postgresRun) view(table, options string) string {
	return fmt.Sprintf("CREATE OR REPLACE TEMPORARY VIEW t USING jdbc OPTIONS (%s, %s, dbtable '%s'%s)",
		r.login, postgresTuning, table, options)
}

func (r *postgresRun) once(ctx context.Context, c postgresCase, run postgresEngine) (result, cost, error) {
	connections := 1
	if c.parallel {
		connections = r.threads
	}
	options := fmt.Sprintf(", numPartitions %d", connections)
	if c.write {
		return r.write(ctx, options, run)
	}
	if c.parallel {
		options += fmt.Sprintf(", partitionColumn 'id', lowerBound 0, upperBound %d", postgresRows(r.scale))
	}
	if _, _, err := run(ctx, r.view("stored", options)); err != nil {
		return result{}, cost{}, err
	}
	return run(ctx, postgresDigest+"t")
}

// write returns the server's own digest of what an engine has written.
func (r *postgresRun) write(ctx context.Context, options string, run postgresEngine) (result, cost, error) {
	if err := r.server.Exec(ctx, "TRUNCATE written; CHECKPOINT").Close(); err != nil {
		return result{}, cost{}, err
	}
	if _, _, err := run(ctx, r.view("written", options)); err != nil {
		return result{}, cost{}, err
	}
	_, took, err := run(ctx, "INSERT INTO t SELECT * FROM orders")
	if err != nil {
		return result{}, cost{}, err
	}
	results, err := r.server.Exec(ctx, "SELECT count(*) || ' ' || sum(hash_record(written)) FROM written").ReadAll()
	if err != nil {
		return result{}, cost{}, err
	}
	return result{columns: []string{"digest"}, rows: [][]cell{{{verbatim, string(results[0].Rows[0][0])}}}}, took, nil
}
