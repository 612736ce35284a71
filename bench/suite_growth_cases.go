package main

import (
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
)

type growthQuery = func(w *workshop, n int) dataframe.DataFrame

// expand writes out a template for size n. In it, # is n, and {text|separator} is n copies of the text, in which @
// counts from 1 and $ from 0.
func expand(template string, n int) string {
	var out strings.Builder
	for rest := strings.ReplaceAll(template, "#", strconv.Itoa(n)); rest != ""; {
		var plain, series string
		plain, rest, _ = strings.Cut(rest, "{")
		series, rest, _ = strings.Cut(rest, "}")
		out.WriteString(plain)
		text, separator, _ := strings.Cut(series, "|")
		for i := 0; i < n && text != ""; i++ {
			if i > 0 {
				out.WriteString(separator)
			}
			out.WriteString(strings.ReplaceAll(strings.ReplaceAll(text, "@", strconv.Itoa(i+1)), "$", strconv.Itoa(i)))
		}
	}
	return out.String()
}

// inSQL returns the query that a template for [expand] stands for.
func inSQL(template string) growthQuery {
	return func(w *workshop, n int) dataframe.DataFrame { return w.sql(expand(template, n)) }
}

// inCTEs returns the last of n CTEs. The first reads the three rows, as c0, and each other the one before it.
func inCTEs(step string) growthQuery {
	return inSQL("WITH c0 AS (" + threeRows + "), {c@ AS (" + step + ")|, } FROM c#")
}

// inSteps returns the query of a template, followed by n calls of the Go API that count from 1.
func inSteps(start string, step func(w *workshop, df dataframe.DataFrame, i int) dataframe.DataFrame) growthQuery {
	return func(w *workshop, n int) dataframe.DataFrame {
		df := w.sql(expand(start, n))
		for i := range n {
			df = step(w, df, i+1)
		}
		return df
	}
}

func columnName(i int) string { return "c" + strconv.Itoa(i) }

// triangle returns 1 + 2 + ... + n.
func triangle(n float64) float64 { return n * (n + 1) / 2 }

func always(sum float64) func(float64) float64 { return func(float64) float64 { return sum } }

// sumOfWide is what the numbers of wideRows add up to.
func sumOfWide(n float64) float64 { return 3*n + 3*triangle(n) }

const (
	threeRows = "SELECT id AS x FROM range(3)"
	wideRows  = "SELECT {id + @ AS c@|, } FROM range(3)"
)

type frame = dataframe.DataFrame

var growthCases = []growthCase{
	// Chains of calls of the Go API.
	{
		name: "WithColumn, each on the one before", size: 100,
		query: inSteps("SELECT id AS c0 FROM range(3)", func(_ *workshop, df frame, i int) frame {
			return df.WithColumn(columnName(i), f.Col(columnName(i-1)).Add(1))
		}),
		sum: func(n float64) float64 { return 3 + sumOfWide(n) },
	},
	{
		name: "WithColumn, each on the first", size: 100,
		query: inSteps(threeRows, func(_ *workshop, df frame, i int) frame {
			return df.WithColumn(columnName(i), f.Col("x").Add(i))
		}),
		sum: func(n float64) float64 { return 3 + sumOfWide(n) },
	},
	{
		name: "WithColumn that replaces one column", size: 500,
		query: inSteps(threeRows, func(_ *workshop, df frame, _ int) frame { return df.WithColumn("x", f.Col("x").Add(1)) }),
		sum:   func(n float64) float64 { return 3 + 3*n },
	},
	{
		name: "WithColumn that replaces each column", size: 100,
		query: inSteps(wideRows, func(_ *workshop, df frame, i int) frame {
			return df.WithColumn(columnName(i), f.Col(columnName(i)).Add(1))
		}),
		sum: func(n float64) float64 { return sumOfWide(n) + 3*n },
	},
	{
		name: "Filter", size: 500,
		query: inSteps(threeRows, func(_ *workshop, df frame, i int) frame { return df.Filter(f.Col("x").Gt(1 - i)) }),
		sum:   always(3),
	},
	{
		name: "WithColumn and Filter in turn", size: 200,
		query: inSteps(threeRows, func(_ *workshop, df frame, i int) frame {
			return df.WithColumn("x", f.Col("x").Add(1)).Filter(f.Col("x").Gt(i))
		}),
		sum: func(n float64) float64 { return 3 + 2*n },
	},
	{
		name: "WithColumnRenamed", size: 100,
		query: inSteps(wideRows, func(_ *workshop, df frame, i int) frame {
			return df.WithColumnRenamed(columnName(i), "d"+strconv.Itoa(i))
		}),
		sum: sumOfWide,
	},
	{
		name: "Drop", size: 100,
		query: inSteps("SELECT id, {id + @ AS c@|, } FROM range(3)", func(_ *workshop, df frame, i int) frame {
			return df.Drop(columnName(i))
		}),
		sum: always(3),
	},
	{
		name: "Union", size: 300,
		query: inSteps(threeRows, func(w *workshop, df frame, _ int) frame { return df.Union(w.sql(threeRows)) }),
		sum:   func(n float64) float64 { return 3 + 3*n },
	},
	{
		name: "UnionByName", size: 300,
		query: inSteps(threeRows, func(w *workshop, df frame, _ int) frame { return df.UnionByName(w.sql(threeRows)) }),
		sum:   func(n float64) float64 { return 3 + 3*n },
	},
	{
		name: "Join on a name, each adding a column", size: 30,
		query: inSteps(threeRows, func(w *workshop, df frame, i int) frame {
			return df.Join(w.sql(threeRows).WithColumn(columnName(i), f.Col("x").Add(i)), "x", dataframe.Left)
		}),
		sum: func(n float64) float64 { return 3 + sumOfWide(n) },
	},
	{
		name: "Select of a star and one more column", size: 100,
		query: inSteps(threeRows, func(_ *workshop, df frame, i int) frame {
			return df.Select("*", f.Col("x").Add(i).As(columnName(i)))
		}),
		sum: func(n float64) float64 { return 3 + sumOfWide(n) },
	},
	{
		name: "WithColumn that adds, and Filter", size: 100,
		query: inSteps(threeRows, func(_ *workshop, df frame, i int) frame {
			return df.WithColumn(columnName(i), f.Col("x").Add(i)).Filter(f.Col(columnName(i)).IsNotNull())
		}),
		sum: func(n float64) float64 { return 3 + sumOfWide(n) },
	},
	{
		name: "OrderBy, Limit and Distinct", size: 100,
		query: inSteps(threeRows, func(_ *workshop, df frame, i int) frame { return df.OrderBy("x").Limit(2 + i).Distinct() }),
		sum:   always(3),
	},
	{
		name: "And of Columns", size: 500,
		query: func(w *workshop, n int) frame {
			condition := f.Lit(true)
			for i := range n {
				condition = condition.And(f.Col("x").Gt(-1 - i))
			}
			return w.sql(threeRows).Filter(condition)
		},
		sum: always(3),
	},
	{
		name: "When of Columns", size: 500,
		query: func(w *workshop, n int) frame {
			value := f.When(f.Col("x").Lt(0), -1)
			for i := range n {
				value = value.When(f.Col("x").Lt(i+2), i+1)
			}
			return w.sql(threeRows).Select(value)
		},
		sum: always(1 + 1 + 2),
	},
	{
		name: "columns of Na().Fill and ToDF", size: 300,
		query: func(w *workshop, n int) frame {
			return w.sql(expand(wideRows, n)).Na().Fill(0).ToDF(strings.Fields(expand("{d@| }", n))...)
		},
		sum: sumOfWide,
	},

	// Wide statements.
	{name: "columns of a select list", size: 500, query: inSQL(wideRows), sum: sumOfWide},
	{name: "aggregate columns", size: 500, query: inSQL("SELECT {sum(id + @)|, } FROM range(3)"), sum: sumOfWide},
	{
		name: "aggregate columns, with groups", size: 500,
		query: inSQL("SELECT {max(c@)|, } FROM (" + wideRows + ") GROUP BY c1"), sum: sumOfWide,
	},
	{
		name: "count(DISTINCT) columns", size: 30,
		query: inSQL("SELECT {count(DISTINCT id + @)|, } FROM range(3)"), sum: func(n float64) float64 { return 3 * n },
	},
	{
		name: "aliases, each on the one before", size: 100,
		query: inSQL("SELECT id AS c0, {c$ + 1 AS c@|, } FROM range(3)"),
		sum:   func(n float64) float64 { return 3 + sumOfWide(n) },
	},
	{name: "keys of GROUP BY", size: 300, query: inSQL(wideRows + " GROUP BY {c@|, }"), sum: sumOfWide},
	{name: "keys of ORDER BY", size: 300, query: inSQL(wideRows + " ORDER BY {c@|, }"), sum: sumOfWide},
	{name: "columns of DISTINCT", size: 300, query: inSQL("SELECT DISTINCT * FROM (" + wideRows + ")"), sum: sumOfWide},
	{
		name: "keys of a join", size: 100,
		query: inSQL("FROM (" + wideRows + ") a JOIN (" + wideRows + ") b USING ({c@|, })"), sum: sumOfWide,
	},
	{
		name: "functions over one window", size: 200,
		query: inSQL("SELECT {max(id + @) OVER (ORDER BY id)|, } FROM range(3)"), sum: sumOfWide,
	},
	{
		name: "different windows", size: 30,
		query: inSQL("SELECT {max(id + @) OVER (ORDER BY id + @)|, } FROM range(3)"), sum: sumOfWide,
	},
	{
		name: "values of PIVOT", size: 300,
		query: inSQL("FROM (SELECT id + 1 AS k, id + 1 AS v FROM range(#)) PIVOT (sum(v) FOR k IN ({@|, }))"), sum: triangle,
	},
	{
		name: "columns of UNPIVOT", size: 300,
		query: inSQL("SELECT v FROM (" + wideRows + ") UNPIVOT (v FOR name IN ({c@|, }))"), sum: sumOfWide,
	},
	{
		name: "fields of a struct", size: 300,
		query: inSQL("SELECT {s.c@|, } FROM (SELECT struct(*) AS s FROM (" + wideRows + "))"), sum: sumOfWide,
	},

	// Long expressions and lists.
	{name: "items of IN", size: 5000, query: inSQL(threeRows + " WHERE id IN ({@|, })"), sum: always(3)},
	{
		name: "branches of CASE", size: 500,
		query: inSQL("SELECT CASE {WHEN id = $ THEN @| } END FROM range(2)"), sum: always(3),
	},
	{name: "terms of AND", size: 500, query: inSQL(threeRows + " WHERE {id <> -@| AND }"), sum: always(3)},
	{name: "terms of OR", size: 500, query: inSQL(threeRows + " WHERE {(id = @ AND id + @ > 0)| OR }"), sum: always(3)},
	{name: "terms of a sum", size: 500, query: inSQL("SELECT {id| + } FROM range(3)"), sum: func(n float64) float64 { return 3 * n }},
	{name: "arguments of coalesce", size: 500, query: inSQL("SELECT coalesce({nullif(id, 0 * @)|, }, 0) FROM range(3)"), sum: always(3)},
	{name: "entries of a map", size: 500, query: inSQL("SELECT map({$, @|, })[id] FROM range(2)"), sum: always(3)},
	{name: "patterns of LIKE ANY", size: 300, query: inSQL(threeRows + " WHERE string(id) LIKE ANY ({'%@'|, })"), sum: always(3)},
	{name: "pairs in IN", size: 300, query: inSQL(threeRows + " WHERE (id, id) IN ({(@L, @L)|, })"), sum: always(3)},
	{name: "rows of VALUES", size: 2000, query: inSQL("SELECT sum(a) FROM VALUES {(@, 'row @')|, } t(a, b)"), sum: triangle},

	// Long statements.
	{name: "UNION ALL", size: 300, query: inSQL("{SELECT id + @ FROM range(3)| UNION ALL }"), sum: sumOfWide},
	{name: "UNION", size: 300, query: inSQL("{SELECT id + @ FROM range(1)| UNION }"), sum: triangle},
	{
		name: "EXCEPT", size: 300,
		query: inSQL("SELECT id FROM range(# + 2) EXCEPT {SELECT $| EXCEPT }"), sum: func(n float64) float64 { return 2*n + 1 },
	},
	{name: "INTERSECT", size: 300, query: inSQL("{SELECT id FROM range(3 + $ % 5)| INTERSECT }"), sum: always(3)},
	{
		name: "EXCEPT ALL", size: 100,
		query: inSQL("SELECT id FROM range(3) EXCEPT ALL {SELECT -@| EXCEPT ALL }"), sum: always(3),
	},
	{name: "CTEs that compute", size: 300, query: inCTEs("SELECT x + 1 AS x FROM c$"), sum: func(n float64) float64 { return 3 + 3*n }},
	{name: "CTEs that filter", size: 300, query: inCTEs("SELECT x FROM c$ WHERE x > -@"), sum: always(3)},
	{name: "CTEs that group", size: 100, query: inCTEs("SELECT max(x) AS x FROM c$ GROUP BY x + @"), sum: always(3)},
	{
		name: "CTEs side by side", size: 300,
		query: inSQL("WITH {c@ AS (SELECT id + @ FROM range(3))|, } {FROM c@| UNION ALL }"), sum: sumOfWide,
	},
	{
		name: "nested subqueries", size: 30,
		query: inSQL("{SELECT x + 1 AS x FROM (|}" + threeRows + "{)|}"), sum: func(n float64) float64 { return 3 + 3*n },
	},
	{
		name: "nested IN subqueries", size: 20,
		query: inSQL("{SELECT id FROM range(3) WHERE id IN (|}" + threeRows + "{)|}"), sum: always(3),
	},
	{
		name: "correlated scalar subqueries", size: 30,
		query: inSQL("SELECT {(SELECT max(id + @) FROM range(3) WHERE id = x)|, } FROM (" + threeRows + ")"), sum: sumOfWide,
	},
	{
		name: "subqueries correlated by an inequality", size: 30,
		query: inSQL("SELECT {(SELECT max(id + @) FROM range(3) WHERE id <= x)|, } FROM (" + threeRows + ")"), sum: sumOfWide,
	},
	{
		name: "correlated EXISTS", size: 30,
		query: inSQL("SELECT x FROM (" + threeRows + ") WHERE {EXISTS (SELECT 1 FROM range(2 + @) WHERE id = x)| AND }"), sum: always(3),
	},
	{
		name: "scalar subqueries", size: 30,
		query: inSQL("SELECT {id + (SELECT max(id) FROM range(@ + 1))|, } FROM range(3)"), sum: sumOfWide,
	},
	{
		name: "inner joins in a chain", size: 30,
		query: inSQL("SELECT t0.id FROM range(3) t0 {JOIN range(3) t@ ON t@.id = t$.id| }"), sum: always(3),
	},
	{
		name: "left joins in a star", size: 30,
		query: inSQL("SELECT {t@.id + @|, } FROM range(3) t0 {LEFT JOIN range(3) t@ ON t@.id = t0.id| }"), sum: sumOfWide,
	},
	{
		name: "views below a query", size: 9,
		prepare: func(w *workshop, n int) {
			w.sql("CREATE OR REPLACE TEMPORARY VIEW c0 AS ", threeRows)
			for i := range n {
				w.sql("CREATE OR REPLACE TEMPORARY VIEW ", columnName(i+1), " AS SELECT x + 1 AS x FROM ", columnName(i))
			}
		},
		query: inSQL("FROM c#"),
		sum:   func(n float64) float64 { return 3 + 3*n },
	},
	{
		name: "rounds of a recursion", size: 200,
		query: inSQL("WITH RECURSIVE r(i) MAX RECURSION LEVEL 100000 AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < #) FROM r"),
		sum:   triangle,
	},

	// Data.
	{
		// The standard deviation of k numbers in a row is the root of k(k + 1) / 12.
		name: "rows of stddev up to the window's end", size: 5000,
		query: inSQL(`SELECT sum(s) FROM (
			SELECT stddev(id) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING) AS s FROM range(#))`),
		sum: func(n float64) (sum float64) {
			for k := 2.0; k <= n; k++ {
				sum += math.Sqrt(k * (k + 1) / 12)
			}
			return sum
		},
	},
	{
		name: "INSERTs of one row", size: 200,
		query: func(w *workshop, n int) frame {
			w.sql("DROP TABLE IF EXISTS t")
			w.sql("CREATE TABLE t (x INT)")
			for i := range n {
				w.sql("INSERT INTO t VALUES (", strconv.Itoa(i+1), ")")
			}
			return w.sql("SELECT sum(x) FROM t")
		},
		sum: triangle,
	},
	{
		name: "partitions of a folder", size: 100,
		prepare: func(w *workshop, n int) {
			rows := w.sql(expand("SELECT id + 1 AS x, id AS p FROM range(#)", n))
			w.check(rows.Write().PartitionBy("p").Parquet(w.ctx, filepath.Join(w.folder, "t")))
		},
		query: func(w *workshop, _ int) frame { return w.Read().Parquet(filepath.Join(w.folder, "t")).Agg(f.Sum("x")) },
		sum:   triangle,
	},
	{
		name: "columns of a Parquet file", size: 300,
		prepare: func(w *workshop, n int) {
			w.check(w.sql(expand(wideRows, n)).Write().Parquet(w.ctx, filepath.Join(w.folder, "t")))
		},
		query: func(w *workshop, _ int) frame { return w.Read().Parquet(filepath.Join(w.folder, "t")) },
		sum:   sumOfWide,
	},
	{
		name: "columns of CSV and JSON files", size: 300,
		prepare: func(w *workshop, n int) {
			rows := w.sql(expand(wideRows, n)).Write()
			w.check(rows.Option("header", true).CSV(w.ctx, filepath.Join(w.folder, "csv")))
			w.check(rows.JSON(w.ctx, filepath.Join(w.folder, "json")))
		},
		query: func(w *workshop, _ int) frame {
			csv := w.Read().Option("header", true).Option("inferSchema", true).CSV(filepath.Join(w.folder, "csv"))
			return csv.UnionByName(w.Read().JSON(filepath.Join(w.folder, "json")))
		},
		sum: func(n float64) float64 { return 2 * sumOfWide(n) },
	},
	{
		name: "columns of CREATE TABLE and INSERT", size: 300,
		query: func(w *workshop, n int) frame {
			w.sql("DROP TABLE IF EXISTS t")
			w.sql(expand("CREATE TABLE t ({c@ BIGINT|, })", n))
			w.sql(expand("INSERT INTO t ({c@|, }) "+wideRows, n))
			return w.sql("FROM t")
		},
		sum: sumOfWide,
	},
	{
		name: "temporary views in a session", size: 200,
		query: func(w *workshop, n int) frame {
			for i := range n {
				w.sql("CREATE OR REPLACE TEMPORARY VIEW ", columnName(i+1), " AS SELECT ", strconv.Itoa(i+1), " AS x")
			}
			return w.sql("FROM ", columnName(n))
		},
		sum: func(n float64) float64 { return n },
	},
	{
		name: "words of a string", size: 50_000,
		query: inSQL("SELECT size(split(regexp_replace(upper(repeat('word ', # + id)), 'O', 'oo'), ' ')) FROM range(1)"),
		sum:   func(n float64) float64 { return n + 1 },
	},
	{
		name: "elements of an array", size: 20_000,
		query: inSQL(`SELECT size(array_distinct(a)), size(array_intersect(a, reverse(a))), size(array_union(a, a)),
			size(array_except(a, array(0))), size(map_from_arrays(a, a)) FROM (SELECT sequence(1, # + id) AS a FROM range(1))`),
		sum: func(n float64) float64 { return 5 * n },
	},
}
