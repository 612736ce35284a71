package main

import (
	"cmp"
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	core "github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/types"
)

// operandRows makes the arguments of the calls. Few values repeat, so that no engine computes a result only once.
const operandRows = `SELECT i AS id, evenly(i, 1, 1000000)::INT AS n, (1 + evenly(i, 2, 20))::INT AS k,
	evenly(i, 3, 4000000000000) AS big, evenly(i, 4, 2) = 0 AS flag,
	CASE WHEN evenly(i, 5, 3) > 0 THEN (1 + evenly(i, 6, 1000))::INT END AS maybe,
	(1 + evenly(i, 7, 1000000006)) / 1000003 AS x, evenly(i, 8, 2000000011) / 1000000007 - 1 AS y,
	(evenly(i, 9, 10000000) / 100)::DECIMAL(12, 2) AS price, ((1 + evenly(i, 10, 999999)) / 10000)::DECIMAL(9, 4) AS rate,
	(price * rate)::DECIMAL(38, 10) AS wide, DATE '2000-01-01' + evenly(i, 11, 12000)::INT AS day,
	TIMESTAMP '2015-01-01' + to_seconds(evenly(i, 12, 400000000)) AS seen,
	word(evenly(i, 13, 1000000)) AS word, CASE WHEN evenly(i, 14, 2) = 0 THEN word(evenly(i, 15, 1000000)) END AS note,
	[word(skewed(i, 20 + j, 200000)) FOR j IN range(3 + evenly(i, 16, 6))] AS words,
	[evenly(i, 30 + j, 100)::INT FOR j IN range(1 + evenly(i, 17, 9))] AS ints,
	MAP {'size': n, CASE WHEN flag THEN 'rank' ELSE 'age' END: k, 'count': maybe} AS tags
	FROM range(%d) t(i)`

const operandTexts = `SELECT *, array_to_string(words, ' ') AS phrase, replace(phrase, 'e', 'é') AS accented,
	repeat(' ', k % 3) || word || repeat(' ', k % 4) AS padded,
	'https://' || ['www.', '', 'm.'][1 + k % 3] || words[1] || '.example/' || word || '/' || words[2] || '?item=' || n AS url,
	n::STRING AS n_text, price::STRING AS price_text, day::STRING AS day_text, seen::STRING AS seen_text,
	to_json({'id': id, 'url': url, 'user': {'name': word, 'age': k}, 'ints': ints, 'flag': flag})::STRING AS doc
	FROM `

// functionsSuite times one call after the other on a table in memory, which has a million rows at scale 1.
var functionsSuite = suite{
	name: "functions", alone: runFunctions,
	generate: func(ctx context.Context, db *sql.DB, folder string, scale float64) error {
		if err := invent(ctx, db); err != nil {
			return err
		}
		rows := operandTexts + "(" + fmt.Sprintf(operandRows, int(1e6*scale)) + ")"
		return export(ctx, db, rows, filepath.Join(folder, "operands.parquet"), "FORMAT parquet")
	},
}

//go:embed functions.txt
var functionList string

// call is a line of functions.txt.
type call struct {
	number      int
	spark, duck string
	aggregate   bool
}

// listedCalls returns the calls on the lines with the given numbers, or all if there are none.
func listedCalls(numbers []int) (calls []call) {
	var heading string
	for i, text := range strings.Split(functionList, "\n") {
		switch text = strings.TrimSpace(text); {
		case strings.HasPrefix(text, "#"):
			heading = text
		case text != "" && (numbers == nil || slices.Contains(numbers, i+1)):
			spark, duck, _ := strings.Cut(text, " -- ")
			calls = append(calls, call{i + 1, spark, cmp.Or(duck, spark), heading == "## Aggregates"})
		}
	}
	return calls
}

// queries returns the query that is timed, which reduces the call's results as cheaply as their type allows,
// and one that lists the results of the first rows.
func (c call) queries(ctx context.Context, ours *gosql) (whole, sample query, err error) {
	form := func(spark, duck string) query {
		return query{number: c.number, spark: fmt.Sprintf(spark, c.spark), duck: fmt.Sprintf(duck, c.duck)}
	}
	if c.aggregate {
		const grouped = "SELECT k, %s AS v FROM operands GROUP BY k ORDER BY k"
		return form(grouped, grouped), query{}, nil
	}
	frame, err := ours.engine.SQL(ctx, "SELECT "+c.spark+" FROM operands", core.Args{})
	if err != nil {
		return whole, sample, err
	}
	schema, err := frame.Schema(ctx)
	if err != nil {
		return whole, sample, err
	}
	const all, first = " FROM operands", " AS v FROM operands WHERE id < 300 ORDER BY id"
	sample = form("SELECT id, %s"+first, "SELECT id, %s"+first)
	switch t := schema[0].Type; {
	case t.IsString():
		whole = form("SELECT sum(octet_length(%s))"+all, "SELECT sum(strlen(%s))"+all)
	case t.Kind() == types.KindArray:
		whole = form("SELECT sum(size(%s))"+all, "SELECT sum(len(%s))"+all)
		sample = form("SELECT id, to_json(%s)"+first, "SELECT id, to_json(%s)::STRING"+first)
	case t == types.BooleanType:
		whole = form("SELECT sum(CAST(%s AS INT))"+all, "SELECT sum(CAST(%s AS INT))"+all)
	case t.IsIntegral() || t.IsFloating():
		whole = form("SELECT sum(%s)"+all, "SELECT sum(%s)"+all)
	default: // DuckDB divides decimals as doubles, so sums of quotients would differ.
		whole = form("SELECT max(%s)"+all, "SELECT max(%s)"+all)
	}
	return whole, sample, nil
}

// measure times the call and checks its answers. It also returns the query that it timed.
func (c call) measure(ctx context.Context, settings config, ours *gosql, duck engine) (query, outcome) {
	whole, sample, err := c.queries(ctx, ours)
	if err != nil {
		return whole, outcome{err: err}
	}
	o := measure(ctx, settings, whole, ours, duck)
	if o.err == nil && !c.aggregate {
		settings.repeats = 1
		o.err = measure(ctx, settings, sample, ours, duck).err
	}
	return whole, o
}

func runFunctions(ctx context.Context, c config, out io.Writer) (err error) {
	calls := listedCalls(c.queries)
	if calls == nil {
		return errors.New("functions.txt has no call on those lines")
	}
	tables, err := c.suite.tables(ctx, c.data, c.scale)
	if err != nil {
		return err
	}
	tables[0].inMemory = true
	duck, err := openDuckDB(ctx, tables, c.threads)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, duck.Close()) }()
	settings := map[string]string{"spark.sql.session.timeZone": "UTC"}
	maps.Copy(settings, c.settings)
	ours, err := openGosql(ctx, tables, c.threads, settings)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, ours.Close()) }()

	var lines []line
	var queries []query
	var failures error
	for _, one := range calls {
		name := fmt.Sprintf("%4d | `%s`", one.number, strings.ReplaceAll(one.spark, "|", `\|`))
		q, o := one.measure(ctx, c, ours, duck)
		if err := ctx.Err(); err != nil {
			return err
		}
		if o.err != nil {
			failures = errors.Join(failures, fmt.Errorf("line %d, %s: %w", one.number, one.spark, o.err))
			continue
		}
		lines, queries = append(lines, line{name, o.ours, o.duck}), append(queries, q)
	}
	if c.profile != "" {
		failures = errors.Join(failures, profile(ctx, c, queries, ours))
	}
	_, err = io.WriteString(out, sweepTable(c, lines, len(calls)))
	return errors.Join(failures, err)
}

// sweepTable returns the calls whose answers agree as a Markdown table, from the worst ratio to the best.
func sweepTable(c config, lines []line, calls int) string {
	slices.SortFunc(lines, func(a, b line) int { return cmp.Compare(b.ratio(), a.ratio()) })
	var text strings.Builder
	fmt.Fprintf(&text, "functions at scale %g, %d threads, fastest of %d runs\n\n", c.scale, c.threads, c.repeats)
	text.WriteString("| ratio | gosql ms | DuckDB ms | line | call |\n|------:|---------:|----------:|-----:|------|\n")
	var logs float64
	for _, l := range lines {
		logs += math.Log(l.ratio())
		fmt.Fprintf(&text, "| %5.2f | %8s | %9s | %s |\n", l.ratio(), milliseconds(l.ours.wall), milliseconds(l.duck.wall), l.name)
	}
	fmt.Fprintf(&text, "\n%d of %d calls agree, and the geometric mean of their ratios is %.2f\n\n",
		len(lines), calls, math.Exp(logs/float64(len(lines))))
	return text.String()
}
