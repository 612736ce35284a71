package main

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/duckdb/duckdb-go/v2"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/rdd"
	"github.com/gosql-engine/gosql/session"
)

// apiSuite times the Go API, on data that it makes in memory.
var apiSuite = suite{name: "api", alone: runAPI}

type sale struct {
	ID    int64
	Name  string
	Price float64
	Units int32
	Paid  bool
}

// A trial does the timed work, and returns a test of its answer.
type trial func() (right func() bool, err error)

// openSession starts gosql as a user's program does.
func openSession(c config) (*session.Session, error) {
	builder := session.Builder().Master(fmt.Sprintf("local[%d]", c.threads))
	for key, value := range c.settings {
		builder = builder.Config(key, value)
	}
	return builder.Create()
}

func runAPI(ctx context.Context, c config, out io.Writer) (err error) {
	spark, err := openSession(c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spark.Stop()) }()
	duck, err := openDuckDB(ctx, nil, c.threads)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, duck.Close()) }()
	conn, err := duck.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	bigint, err := duckdb.NewTypeInfo(duckdb.TYPE_BIGINT)
	if err != nil {
		return err
	}
	if err := errors.Join(duckdb.RegisterScalarUDF(conn, "scramble", &duckScramble{bigint}), spark.Register("scramble", udf.Func1(scramble))); err != nil {
		return err
	}

	sales := make([]sale, max(1, int(1e6*c.scale)))
	var scrambled int64
	for i := range sales {
		sales[i] = sale{int64(i), "item " + strconv.Itoa(i), float64(i) / 4, int32(i % 100), i%3 == 0}
		scrambled += scramble(int64(i))
	}
	lines, counts := linesOfWords(len(sales))
	const call = "SELECT sum(scramble(id)) FROM sales"
	var frame dataframe.DataFrame

	// Each case reads what "structs in" has left in its engine.
	cases := []struct {
		name, rival  string
		ours, theirs trial
	}{
		{"structs in", "DuckDB", func() (func() bool, error) {
			frame = spark.CreateDataFrame(sales)
			n, err := frame.Count(ctx)
			return func() bool { return int(n) == len(sales) }, errors.Join(err, frame.CreateOrReplaceTempView(ctx, "sales"))
		}, func() (func() bool, error) {
			if err := appendSales(ctx, conn, sales); err != nil {
				return nil, err
			}
			var n int
			err := conn.QueryRowContext(ctx, "SELECT count(*) FROM sales").Scan(&n)
			return func() bool { return n == len(sales) }, err
		}},
		{"structs out", "DuckDB", func() (func() bool, error) {
			got, err := dataframe.Collect[sale](ctx, frame)
			return func() bool { return slices.Equal(got, sales) }, err
		}, func() (func() bool, error) {
			got, err := scanSales(ctx, conn, len(sales))
			return func() bool { return slices.Equal(got, sales) }, err
		}},
		{"scalar UDF", "DuckDB", func() (func() bool, error) {
			df, err := spark.SQL(ctx, call)
			if err != nil {
				return nil, err
			}
			got, err := dataframe.Collect[int64](ctx, df)
			return func() bool { return slices.Equal(got, []int64{scrambled}) }, err
		}, func() (func() bool, error) {
			var got int64
			err := conn.QueryRowContext(ctx, "SELECT ("+call+")::BIGINT").Scan(&got)
			return func() bool { return got == scrambled }, err
		}},
		{"RDD WordCount", "Go loop", func() (func() bool, error) {
			words := rdd.FlatMapSeq(rdd.Parallelize(spark, lines, c.threads), strings.FieldsSeq)
			ones := rdd.MapToPair(words, func(word string) (string, int) { return word, 1 })
			got, err := rdd.ReduceByKey(ones, func(a, b int) int { return a + b }).Collect(ctx)
			return func() bool {
				found := map[string]int{}
				for _, p := range got {
					found[p.Key] = p.Value
				}
				return len(got) == len(counts) && maps.Equal(found, counts)
			}, err
		}, func() (func() bool, error) {
			got := map[string]int{}
			for _, text := range lines {
				for word := range strings.FieldsSeq(text) {
					got[word]++
				}
			}
			return func() bool { return maps.Equal(got, counts) }, nil
		}},
	}
	text := fmt.Sprintf("api, scale %g, %d threads: in ms\n%-14s %10s %10s %6s\n",
		c.scale, c.threads, "", "gosql", "rival", "ratio")
	for _, q := range cases {
		ours, err := q.ours.fastest(c.repeats)
		if err != nil {
			return fmt.Errorf("%s on gosql: %w", q.name, err)
		}
		theirs, err := q.theirs.fastest(c.repeats)
		if err != nil {
			return fmt.Errorf("%s on %s: %w", q.name, q.rival, err)
		}
		text += fmt.Sprintf("%-14s %10s %10s %6.2f  %s\n",
			q.name, milliseconds(ours), milliseconds(theirs), ours.Seconds()/theirs.Seconds(), q.rival)
	}
	_, err = io.WriteString(out, text)
	return err
}

func (t trial) fastest(repeats int) (time.Duration, error) {
	best := time.Duration(math.MaxInt64)
	for range repeats {
		runtime.GC()
		start := time.Now()
		right, err := t()
		if best = min(best, time.Since(start)); err != nil {
			return 0, err
		}
		if !right() {
			return 0, errors.New("the answer is wrong")
		}
	}
	return best, nil
}

// linesOfWords makes n lines of ten words, skewed among 50,000, and counts each word.
func linesOfWords(n int) (lines []string, counts map[string]int) {
	counts = map[string]int{}
	var words [10]string
	for i := range n {
		for k := range words {
			_, u := math.Modf(float64(i*len(words)+k) * math.Phi)
			words[k] = "w" + strconv.Itoa(int(50000*u*u*u))
			counts[words[k]]++
		}
		lines = append(lines, strings.Join(words[:], " "))
	}
	return lines, counts
}

func appendSales(ctx context.Context, conn *sql.Conn, sales []sale) error {
	if _, err := conn.ExecContext(ctx, "CREATE OR REPLACE TABLE sales (id BIGINT, name VARCHAR, price DOUBLE, units INT, paid BOOLEAN)"); err != nil {
		return err
	}
	return conn.Raw(func(raw any) error {
		appender, err := duckdb.NewAppenderFromConn(raw.(driver.Conn), "", "sales")
		if err != nil {
			return err
		}
		for _, s := range sales {
			if err = appender.AppendRow(s.ID, s.Name, s.Price, s.Units, s.Paid); err != nil {
				break
			}
		}
		return errors.Join(err, appender.Close())
	})
}

func scanSales(ctx context.Context, conn *sql.Conn, n int) ([]sale, error) {
	rows, err := conn.QueryContext(ctx, "FROM sales")
	if err != nil {
		return nil, err
	}
	sales := make([]sale, 0, n)
	var s sale
	for err == nil && rows.Next() {
		err = rows.Scan(&s.ID, &s.Name, &s.Price, &s.Units, &s.Paid)
		sales = append(sales, s)
	}
	return sales, errors.Join(err, rows.Err(), rows.Close())
}

func scramble(n int64) int64 { return n * 7919 % 1009 }

// duckScramble is scramble as DuckDB's driver takes it.
type duckScramble struct{ bigint duckdb.TypeInfo }

func (d *duckScramble) Config() duckdb.ScalarFuncConfig {
	return duckdb.ScalarFuncConfig{InputTypeInfos: []duckdb.TypeInfo{d.bigint}, ResultTypeInfo: d.bigint}
}

func (*duckScramble) Executor() duckdb.ScalarFuncExecutor {
	return duckdb.ScalarFuncExecutor{RowExecutor: func(values []driver.Value) (any, error) { return scramble(values[0].(int64)), nil }}
}
