package main

import (
	"context"
	"fmt"
)

func Example() {
	if err := run(context.Background(), "../../testdata/wordcount.txt"); err != nil {
		fmt.Println(err)
	}
	// Output:
	// +---------+-----+
	// |    value|count|
	// +---------+-----+
	// |    spark|   11|
	// |     hive|    6|
	// |mapreduce|    4|
	// |   hadoop|    3|
	// |     hdfs|    2|
	// |      sql|    2|
	// +---------+-----+
	//
	// spark 11
	// hive 6
	// mapreduce 4
	// hadoop 3
	// hdfs 2
	// sql 2
	// [{hadoop 3} {hdfs 2} {hive 6} {mapreduce 4} {spark 11} {sql 2}]
}
