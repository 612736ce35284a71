package session_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"strings"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/session"
)

func Example() {
	ctx := context.Background()
	spark, err := session.Builder().AppName("example").Master("local[2]").Create()
	if err != nil {
		log.Fatal(err)
	}
	type Person struct {
		Name string
		Age  *int // nil is NULL
	}
	if err := spark.CreateDataFrame([]Person{{"Ada", new(36)}, {"Bo", nil}}).CreateTempView(ctx, "people"); err != nil {
		log.Fatal(err)
	}
	adults, err := spark.SQL(ctx, "SELECT name FROM people WHERE age >= :least", sql.Named("least", 18))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dataframe.Collect[string](ctx, adults))
	fmt.Println(spark.Stop())
	// Output:
	// [Ada] <nil>
	// <nil>
}

func ExampleSession_Register() {
	ctx := context.Background()
	spark, err := session.Builder().Create()
	if err != nil {
		log.Fatal(err)
	}
	if err := spark.Register("words", udf.Table(udf.Func1(strings.Fields))); err != nil {
		log.Fatal(err)
	}
	df, err := spark.SQL(ctx, "SELECT * FROM words('to be or not')")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(dataframe.Collect[string](ctx, df))
	// Output: [to be or not] <nil>
}
