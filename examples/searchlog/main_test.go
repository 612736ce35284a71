package main

import (
	"context"
	"fmt"
)

func Example() {
	if err := run(context.Background(), "testdata/searches.tsv", "testdata/words.txt"); err != nil {
		fmt.Println(err)
	}
	// Output:
	// keywords [{天气 4} {北京 3} {上海 1} {地铁 1}]
	// clicks [{u1 北京天气 2} {u2 上海天气 1} {u2 天气 1} {u3 北京地铁 1}]
	// hours [{08 3} {21 2}]
}
