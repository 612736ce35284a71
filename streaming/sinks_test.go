package streaming_test

import (
	"context"
	"fmt"
	"log"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/rdd"
	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/source"
	"github.com/gosql-engine/gosql/streaming"
)

func Example() {
	ctx := context.Background()
	spark, err := session.Builder().Create()
	if err != nil {
		log.Fatal(err)
	}
	words := make(chan string, 4)
	for _, word := range []string{"to", "be", "or", "to"} {
		words <- word
	}
	close(words)

	counts := source.Channel(spark, words).GroupBy("value").Count().OrderBy("value")
	query, err := counts.WriteStream().OutputMode(streaming.Complete).Format("console").Start(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(query.AwaitTermination(ctx), spark.Stop())
	// Output:
	// -------------------------------------------
	// Batch: 0
	// -------------------------------------------
	// +-----+-----+
	// |value|count|
	// +-----+-----+
	// |   be|    1|
	// |   or|    1|
	// |   to|    2|
	// +-----+-----+
	//
	// <nil> <nil>
}

func TestTheSinkMemoryIsAView(t *testing.T) {
	spark := start(t)
	words, stream := wordsOf(spark, []string{"a"}, []string{"a", "b"})
	require.NoError(t, stream.CreateTempView(t.Context(), "words"))
	counts, err := spark.SQL(t.Context(), "SELECT value, count(*) FROM words GROUP BY value")
	require.NoError(t, err)
	into := func(mode streaming.OutputMode) dataframe.StreamWriter {
		return counts.WriteStream().Format("memory").QueryName(string(mode) + "s").OutputMode(mode)
	}
	complete := into(streaming.Complete).Option("checkpointLocation", t.TempDir())
	update := into(streaming.Update).Option("checkpointLocation", t.TempDir())
	require.NoError(t, runAvailable(t, complete))
	require.NoError(t, runAvailable(t, update))
	assert.Equal(t, []string{"a|2", "b|1"}, rowsOf(t, spark.Table("completes")))
	assert.Equal(t, []string{"a|1", "a|2", "b|1"}, rowsOf(t, spark.Table("updates")))

	words.put("b")
	require.NoError(t, runAvailable(t, complete))
	assert.Equal(t, []string{"a|2", "b|2"}, rowsOf(t, spark.Table("completes")))
	require.ErrorContains(t, runAvailable(t, update), "only in the mode Complete")
}

func TestABatchGoesToAMergeAndToAnRDD(t *testing.T) {
	spark, totals := start(t), "delta.`"+filepath.Join(t.TempDir(), "totals")+"`"
	_, err := spark.SQL(t.Context(), "CREATE TABLE "+totals+" (value STRING, count BIGINT) USING delta")
	require.NoError(t, err)
	_, stream := wordsOf(spark, []string{"a", "b"}, []string{"a"})
	var sizes []int64
	var kept dataframe.DataFrame
	require.NoError(t, runAvailable(t, stream.GroupBy("value").Count().WriteStream().OutputMode(streaming.Update).ForeachBatch(
		func(ctx context.Context, batch dataframe.DataFrame, _ int64) error {
			size, err := rdd.FromDataFrame[dataframe.Row](batch).Count(ctx)
			sizes, kept = append(sizes, size), batch
			if err != nil {
				return err
			}
			if err := batch.CreateOrReplaceTempView(ctx, "changed"); err != nil {
				return err
			}
			_, err = spark.SQL(ctx, "MERGE INTO "+totals+" t USING changed c ON t.value = c.value "+
				"WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *")
			return err
		})))
	assert.Equal(t, []int64{2, 1}, sizes)
	assert.Equal(t, []string{"a|2", "b|1"}, rowsOf(t, spark.Table(totals)))
	_, err = kept.Count(t.Context())
	require.Error(t, err, "a batch is good only until the function returns")
}
