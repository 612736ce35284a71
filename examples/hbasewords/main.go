// Command hbasewords counts the words of a text file into an HBase table, and reads them back. It does so twice:
// with DataFrame calls, and with an RDD. First make the table in HBase's shell, with create 'words', 'info'.
//
//	go run ./examples/hbasewords hdfs://namenode:8020/books/moby.txt zookeeper:2181 words
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"strings"

	_ "github.com/gosql-engine/gosql/connectors/hbase"
	_ "github.com/gosql-engine/gosql/connectors/hdfs"
	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/rdd"
	"github.com/gosql-engine/gosql/session"
)

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: hbasewords FILE QUORUM TABLE")
	}
	if err := run(context.Background(), os.Stdout, os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

type wordCount struct {
	Word  string
	Count int64
}

func run(ctx context.Context, out io.Writer, path, quorum, table string) (err error) {
	spark, err := session.Builder().AppName("hbasewords").GetOrCreate()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, spark.Stop()) }()

	// The word is the row key, and each way of counting has a cell of its own.
	storedIn := func(cell string) map[string]string {
		return map[string]string{
			"hbase.zookeeper.quorum": quorum,
			"hbase.table":            table,
			"hbase.columns.mapping":  "word STRING :key, count BIGINT " + cell,
		}
	}
	top, err := byDataFrame(ctx, spark, path, storedIn("info:frame"))
	if err != nil {
		return err
	}
	frequent, err := byRDD(ctx, spark, path, storedIn("info:rdd"))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "the most frequent: %v\nmore than twice: %v\n", top, frequent)
	return err
}

// byDataFrame stores the counts, and returns the three greatest.
func byDataFrame(ctx context.Context, spark *session.Session, path string, hbase map[string]string) ([]wordCount, error) {
	words := dataframe.FlatMap(spark.Read().TextFile(path), strings.Fields)
	counts := words.WithColumnRenamed("value", "word").GroupBy("word").Count()
	if err := counts.Write().Format("hbase").Options(hbase).Mode(dataframe.Append).Save(ctx, ""); err != nil {
		return nil, err
	}

	stored := spark.Read().Format("hbase").Options(hbase).Load()
	return dataframe.Collect[wordCount](ctx, stored.OrderBy(f.Desc("count"), "word").Limit(3))
}

// byRDD stores the counts, and returns those over two, in the order of their words.
func byRDD(ctx context.Context, spark *session.Session, path string, hbase map[string]string) ([]wordCount, error) {
	words := rdd.FlatMap(rdd.TextFile(spark, path), strings.Fields)
	ones := rdd.MapToPair(words, func(word string) (string, int64) { return word, 1 })
	sums := rdd.ReduceByKey(ones, func(a, b int64) int64 { return a + b })
	counts := rdd.Map(sums, func(sum rdd.Pair[string, int64]) wordCount { return wordCount{sum.Key, sum.Value} })
	if err := counts.ToDataFrame().Write().Format("hbase").Options(hbase).Mode(dataframe.Append).Save(ctx, ""); err != nil {
		return nil, err
	}

	stored := rdd.FromDataFrame[wordCount](spark.Read().Format("hbase").Options(hbase).Load())
	return stored.Filter(func(w wordCount) bool { return w.Count > 2 }).Collect(ctx)
}
