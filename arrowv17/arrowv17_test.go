package arrowv17_test

import (
	"context"
	"fmt"
	"io"
	"iter"
	"log"
	"os/exec"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/arrowv17"
	"github.com/gosql-engine/gosql/dataframe"
	"github.com/gosql-engine/gosql/session"
)

func ExampleRecords() {
	spark, err := session.Builder().Create()
	if err != nil {
		log.Fatal(err)
	}
	for record, err := range arrowv17.Records(context.Background(), spark.Range(3).SelectExpr("id * id")) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(record.Column(0).(*array.Int64).Int64Values())
	}
	// Output: [0 1 4]
}

func start(t *testing.T) *session.Session {
	spark, err := session.Builder().Master("local[2]").Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, spark.Stop()) })
	return spark
}

func rows(t *testing.T, df dataframe.DataFrame) string {
	all, err := df.Collect(t.Context())
	require.NoError(t, err)
	return fmt.Sprint(all)
}

func TestRecordsMakeTheRoundTrip(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	df := spark.Range(9000).SelectExpr("id", "nullif(string(id), '7') AS s", "id / 8BD AS d", "timestamp_seconds(id) AS t", "map('k', array(id, NULL)) AS m", "struct(id % 2 = 0 AS even) AS r")
	schema, err := arrowv17.Schema(ctx, df)
	require.NoError(t, err)
	var kept []arrow.Record
	for record, err := range arrowv17.Records(ctx, df) {
		require.NoError(t, err)
		kept = append(kept, record)
	}
	require.Greater(t, len(kept), 1)
	assert.True(t, strings.HasPrefix(kept[0].Column(1).String(), `["0" "1" "2" "3" "4" "5" "6" (null) "8"`))

	want := rows(t, df)
	assert.True(t, want == rows(t, arrowv17.FromRecords(spark, schema, kept...)))
	assert.True(t, want == rows(t, arrowv17.FromSeq(spark, schema, arrowv17.Records(ctx, start(t).CreateDataFrame(must(df.Collect(ctx)))))))
	assert.True(t, want == rows(t, arrowv17.MapPartitions(df, schema, func(_ context.Context, records iter.Seq2[arrow.Record, error], yield func(arrow.Record) bool) error {
		for record, err := range records {
			if err != nil || !yield(record) {
				return err
			}
		}
		return nil
	})))
	other := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int8}}, nil)
	assert.ErrorContains(t, arrowv17.FromRecords(spark, other, kept...).Err(), "ARROW_TYPE_MISMATCH")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestRecordsStreamAndFail(t *testing.T) {
	spark := start(t)
	for record, err := range arrowv17.Records(t.Context(), spark.Range(1<<60)) {
		require.NoError(t, err)
		require.Positive(t, record.NumRows())
		break
	}
	schema := must(arrowv17.Schema(t.Context(), spark.Range(0)))
	var last error
	for _, last = range arrowv17.Records(t.Context(), arrowv17.FromSeq(spark, schema, func(yield func(arrow.Record, error) bool) { yield(nil, io.ErrUnexpectedEOF) })) {
	}
	assert.ErrorIs(t, last, io.ErrUnexpectedEOF)
}

func TestFunc(t *testing.T) {
	pool := memory.NewCheckedAllocator(memory.DefaultAllocator)
	label := func(args []arrow.Array) (arrow.Array, error) {
		b := array.NewStringBuilder(pool)
		defer b.Release()
		for i := range args[0].Len() {
			b.Append(args[0].ValueStr(i) + args[1].ValueStr(i))
		}
		return b.NewArray(), nil
	}
	df := start(t).Range(2).SelectExpr("id", "if(id = 0, 'a', NULL) AS s")
	assert.Equal(t, "[[0a] [1(null)]]", rows(t, df.Select(arrowv17.Func(arrow.BinaryTypes.String, label).Call("id", "s"))))
	pool.AssertSize(t, 0)
	_, err := df.Select(arrowv17.Func(arrow.PrimitiveTypes.Int8, label).Call("id", "s")).Collect(t.Context())
	assert.ErrorContains(t, err, "must return an array of int8")
}

func TestLocalProgramsLinkNeitherComputeNorGRPC(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "../session").Output()
	require.NoError(t, err)
	require.Contains(t, string(out), "arrow/array")
	assert.NotRegexp(t, `arrow/compute|grpc`, string(out))
}
