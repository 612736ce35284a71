package dataframe_test

import (
	"context"
	"fmt"
	"iter"
	"log"
	"strings"

	"github.com/gosql-engine/gosql/dataframe"
	f "github.com/gosql-engine/gosql/dataframe/functions"
	"github.com/gosql-engine/gosql/dataframe/udf"
	"github.com/gosql-engine/gosql/dataframe/window"
	"github.com/gosql-engine/gosql/session"
)

type Sale struct {
	Shop   string
	Day    int
	Amount float64
}

var ctx = context.Background()

func sales() dataframe.DataFrame {
	spark, err := session.Builder().GetOrCreate()
	if err != nil {
		log.Fatal(err)
	}
	return spark.CreateDataFrame([]Sale{{"north", 1, 10}, {"north", 2, 30}, {"south", 1, 5}})
}

func Example() {
	totals := sales().Filter(f.Col("amount").Gt(0)).
		GroupBy("shop").Agg(f.Sum("amount").As("total")).
		OrderBy(f.Desc("total"))
	if err := totals.Show(ctx); err != nil {
		log.Fatal(err)
	}
	// Output:
	// +-----+-----+
	// | shop|total|
	// +-----+-----+
	// |north| 40.0|
	// |south|  5.0|
	// +-----+-----+
}

func Example_goFunction() {
	shout := udf.Func1(strings.ToUpper)
	fmt.Println(dataframe.Collect[string](ctx, sales().Select(shout.Call("shop"))))
	// Output: [NORTH NORTH SOUTH] <nil>
}

func ExampleCollect() {
	rows, err := dataframe.Collect[Sale](ctx, sales().Filter("day = 1"))
	fmt.Println(rows, err)
	// Output: [{north 1 10} {south 1 5}] <nil>
}

func ExampleRows() {
	for shop, err := range dataframe.Rows[string](ctx, sales().Select("shop").Distinct().OrderBy("shop")) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(shop)
	}
	// Output:
	// north
	// south
}

func ExampleMap() {
	labels := dataframe.Map(sales(), func(s Sale) string { return fmt.Sprint(s.Shop, "/", s.Day) })
	fmt.Println(dataframe.Collect[string](ctx, labels))
	// Output: [north/1 north/2 south/1] <nil>
}

func ExampleMapPartitions() {
	balances := dataframe.MapPartitions(sales().Coalesce(1), func(_ context.Context, rows iter.Seq2[Sale, error], yield func(float64) bool) error {
		balance := 0.0
		for sale, err := range rows {
			if balance += sale.Amount; err != nil || !yield(balance) {
				return err
			}
		}
		return nil
	})
	fmt.Println(dataframe.Collect[float64](ctx, balances))
	// Output: [10 40 45] <nil>
}

func ExampleDataFrame_Join() {
	today, yesterday := sales(), sales()
	on := today.Col("shop").Eq(yesterday.Col("shop")).And(today.Col("day").Eq(yesterday.Col("day").Add(1)))
	growth := today.Join(yesterday, on).Select(today.Col("shop"), today.Col("amount").Sub(yesterday.Col("amount")))
	fmt.Println(growth.Collect(ctx))
	// Output: [[north,20]] <nil>
}

func ExampleGroupedData_Pivot() {
	if err := sales().GroupBy("shop").Pivot("day", 1, 2).Sum("amount").Na().Fill(0).OrderBy("shop").Show(ctx); err != nil {
		log.Fatal(err)
	}
	// Output:
	// +-----+----+----+
	// | shop|   1|   2|
	// +-----+----+----+
	// |north|10.0|30.0|
	// |south| 5.0| 0.0|
	// +-----+----+----+
}

func ExampleColumn_Over() {
	soFar := f.Sum("amount").Over(window.PartitionBy("shop").OrderBy("day"))
	fmt.Println(sales().Select("shop", "day", soFar).OrderBy("shop", "day").Collect(ctx))
	// Output: [[north,1,10] [north,2,40] [south,1,5]] <nil>
}

func ExampleColumn_Otherwise() {
	size := f.When(f.Col("amount").Ge(30), "large").When(f.Col("amount").Ge(10), "medium").Otherwise("small")
	fmt.Println(dataframe.Collect[string](ctx, sales().Select(size)))
	// Output: [medium large small] <nil>
}

func ExampleDataFrame_WriteTo() {
	if err := sales().WriteTo("daily").PartitionedBy("day").CreateOrReplace(ctx); err != nil {
		log.Fatal(err)
	}
	// The first day is loaded again, without the shop in the south.
	corrected := sales().Filter("day = 1 AND shop = 'north'")
	if err := corrected.WriteTo("daily").Overwrite(ctx, f.Col("day").Eq(1)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(session.Of(corrected).Table("daily").Select("shop", "day").OrderBy("day").Collect(ctx))
	// Output: [[north,1] [north,2]] <nil>
}

func ExampleDataFrame_MergeInto() {
	if err := sales().WriteTo("ledger").CreateOrReplace(ctx); err != nil {
		log.Fatal(err)
	}
	changes := session.Of(sales()).CreateDataFrame([]Sale{{"north", 1, 0}, {"north", 2, 35}, {"south", 2, 8}})
	counts, err := changes.As("c").MergeInto("ledger", "ledger.shop = c.shop AND ledger.day = c.day").
		WhenMatched(f.Col("c.amount").Eq(0)).Delete().
		WhenMatched().UpdateAll().
		WhenNotMatched().InsertAll().
		Merge(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", counts)
	// Output: {Affected:3 Updated:1 Deleted:1 Inserted:1}
}
