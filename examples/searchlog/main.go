// Command searchlog finds a Chinese search log's top keywords, clicks for each user and query, and searches for each hour.
// A line is one click: a time, a user and a query, between tabs. It is a module of its own, to keep the segmenter out of the library's.
//
//	go run -C examples/searchlog .
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"

	"github.com/go-ego/gse"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/session"
)

func main() {
	path := flag.String("log", "testdata/searches.tsv", "the search log")
	dictionary := flag.String("words", "testdata/words.txt", "the segmenter's dictionary")
	flag.Parse()
	if err := run(context.Background(), *path, *dictionary); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path, dictionary string) (err error) {
	segmenter := gse.Segmenter{SkipLog: true}
	if err := segmenter.LoadDict(dictionary); err != nil {
		return err
	}
	spark, err := session.Builder().AppName("searchlog").Master("local[2]").GetOrCreate()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spark.Stop()) }()

	if err := spark.Register("segment", udf.Func1(func(query string) []string { return segmenter.Cut(query) })); err != nil {
		return err
	}
	searches := spark.Read().Option("sep", "\t").CSV(path).SelectExpr("_c0 AS clock", "_c1 AS user_id", "_c2 AS query")
	if err := searches.CreateOrReplaceTempView(ctx, "searches"); err != nil {
		return err
	}
	for _, report := range []struct{ title, query string }{
		{"keywords", "SELECT key, count(*) AS n FROM (SELECT explode(segment(query)) AS key FROM searches) GROUP BY key"},
		{"clicks", "SELECT concat(user_id, ' ', query) AS key, count(*) AS n FROM searches GROUP BY user_id, query"},
		{"hours", "SELECT substring(clock, 1, 2) AS key, count(*) AS n FROM searches GROUP BY key"},
	} {
		df, err := spark.SQL(ctx, report.query+" ORDER BY n DESC, key LIMIT 24")
		if err != nil {
			return err
		}
		rows, err := dataframe.Collect[struct {
			Key string
			N   int64
		}](ctx, df)
		if err != nil {
			return err
		}
		fmt.Println(report.title, rows)
	}
	return nil
}
