package source_test

import (
	"context"
	"fmt"
	"io"
	"iter"
	"log"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/session"
	"github.com/gosql-engine/gosql/source"
	"github.com/gosql-engine/gosql/types"
)

type square struct{ N, Square int }

// squares is a source with a partition for each ten numbers.
type squares struct{ tens int }

func (s squares) Partitions(context.Context) (int, error) { return s.tens, nil }

func (s squares) Rows(_ context.Context, scan source.Scan) iter.Seq2[square, error] {
	return func(yield func(square, error) bool) {
		for i := range 10 {
			if n := 10*scan.Partition + i; !yield(square{n, n * n}, nil) {
				return
			}
		}
	}
}

func Example() {
	spark, err := session.Builder().Create()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(source.Read(spark, squares{tens: 3}).Filter("square BETWEEN 80 AND 125").Collect(context.Background()))
	// Output: [[9,81] [10,100] [11,121]] <nil>
}

func start(t *testing.T) *session.Session {
	spark, err := session.Builder().Master("local[2]").Create()
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, spark.Stop()) })
	return spark
}

// untyped has its columns at run time.
type untyped func(scan source.Scan, yield func([]any, error) bool)

func (untyped) Schema() types.Schema {
	return types.Schema{{Name: "k", Type: types.IntegerType}, {Name: "v", Type: types.StringType, Nullable: true}, {Name: "unused", Type: types.DateType, Nullable: true}}
}

func (u untyped) Rows(_ context.Context, scan source.Scan) iter.Seq2[[]any, error] {
	return func(yield func([]any, error) bool) { u(scan, yield) }
}

func TestScanSaysWhatIsNeeded(t *testing.T) {
	var got source.Scan
	df := source.Read(start(t), untyped(func(scan source.Scan, yield func([]any, error) bool) {
		got = scan
		_ = yield([]any{1, "outside", nil}, nil) && yield([]any{6, "inside", nil}, nil)
	}))
	rows, err := df.Filter("k >= 5").Select("v").Collect(t.Context())
	require.NoError(t, err)
	assert.Equal(t, "[[inside]]", fmt.Sprint(rows))
	assert.ElementsMatch(t, []string{"k", "v"}, got.Columns)
	assert.Equal(t, []source.Range{{Column: "k", Min: int32(5)}}, got.Ranges)
}

func TestFailuresEndTheQuery(t *testing.T) {
	spark := start(t)
	for want, s := range map[string]untyped{
		"failed: unexpected EOF":       func(_ source.Scan, yield func([]any, error) bool) { yield(nil, io.ErrUnexpectedEOF) },
		"cannot hold the Go string no": func(_ source.Scan, yield func([]any, error) bool) { yield([]any{"no", nil, nil}, nil) },
		"panicked: oops":               func(source.Scan, func([]any, error) bool) { panic("oops") },
	} {
		_, err := source.Read(spark, s).Count(t.Context())
		assert.ErrorContains(t, err, want)
	}
}

func TestRegisteredFormat(t *testing.T) {
	ctx, spark := t.Context(), start(t)
	open := func(_ context.Context, spec source.Spec) (source.Source[square], error) {
		tens, err := strconv.Atoi(spec.Options["tens"])
		return squares{tens}, err
	}
	require.NoError(t, source.Register(spark, "Squares", open))
	require.ErrorContains(t, source.Register(spark, "parquet", open), "built-in")

	_, err := spark.SQL(ctx, "CREATE TEMP VIEW v USING squares OPTIONS (TENS 2)")
	require.NoError(t, err)
	read := spark.Read().Format("squares")
	n, err := spark.Table("v").Union(read.Option("tens", 1).Load()).Count(ctx)
	require.NoError(t, err)
	assert.Equal(t, int64(30), n)
	_, err = read.Load().Count(ctx)
	require.ErrorIs(t, err, strconv.ErrSyntax)
	_, err = read.Option("tens", 1).Schema("other INT").Load().Count(ctx)
	assert.ErrorContains(t, err, "SCHEMA_MISMATCH")
}
