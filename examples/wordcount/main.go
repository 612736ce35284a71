// Command wordcount counts the words of a text file three ways: with DataFrame calls, with SQL, and with an RDD.
//
//	go run ./examples/wordcount [FILE]
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/rdd"
	"github.com/gosql-engine/gosql/session"
)

func main() {
	path := "testdata/wordcount.txt"
	if len(os.Args) > 1 {
		path = os.Args[1]
	}
	if err := run(context.Background(), path); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string) (err error) {
	spark, err := session.Builder().AppName("wordcount").Master("local[2]").GetOrCreate()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spark.Stop()) }()

	words := dataframe.FlatMap(spark.Read().TextFile(path), strings.Fields)

	// With DataFrame calls. Nothing is read before Show.
	counts := words.GroupBy("value").Count().OrderBy(f.Desc("count"), "value")
	if err := counts.Show(ctx); err != nil {
		return err
	}

	// With SQL, into Go structs.
	if err := words.CreateOrReplaceTempView(ctx, "words"); err != nil {
		return err
	}
	counts, err = spark.SQL(ctx, "SELECT value AS word, count(*) AS count FROM words GROUP BY word ORDER BY count DESC, word LIMIT ?", 20)
	if err != nil {
		return err
	}
	type wordCount struct {
		Word  string
		Count int64
	}
	for row, err := range dataframe.Rows[wordCount](ctx, counts) {
		if err != nil {
			return err
		}
		fmt.Println(row.Word, row.Count)
	}

	// With an RDD.
	ones := rdd.MapToPair(rdd.FlatMap(rdd.TextFile(spark, path), strings.Fields), func(word string) (string, int) { return word, 1 })
	pairs, err := rdd.SortByKey(rdd.ReduceByKey(ones, func(a, b int) int { return a + b })).Collect(ctx)
	if err != nil {
		return err
	}
	fmt.Println(pairs)
	return nil
}
