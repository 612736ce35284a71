package rdd_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/gosql-engine/gosql/rdd"
	"github.com/gosql-engine/gosql/session"
)

func Example() {
	spark, err := session.Builder().Master("local[2]").Create()
	if err != nil {
		log.Fatal(err)
	}
	words := rdd.FlatMap(rdd.Parallelize(spark, []string{"to be or", "not to be"}), strings.Fields)
	ones := rdd.MapToPair(words, func(word string) (string, int) { return word, 1 })
	counts, err := rdd.SortByKey(rdd.ReduceByKey(ones, func(a, b int) int { return a + b })).Collect(context.Background())
	if err := errors.Join(err, spark.Stop()); err != nil {
		log.Fatal(err)
	}
	fmt.Println(counts)
	// Output: [{be 2} {not 1} {or 1} {to 2}]
}
