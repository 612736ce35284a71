package formats_test

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func roundTrip(t *testing.T, check require.TestingT, name, codec string, schema types.Schema, batches ...*vector.Batch) {
	target := table.Target{Format: name, Path: filepath.Join(t.TempDir(), "out"), Options: map[string]string{"compression": codec}}
	require.NoError(check, write(t, target, schema, batches...))
	table, err := tables.Open(t.Context(), table.Spec{Format: name, Paths: []string{target.Path}}, conf.Settings{})
	require.NoError(check, err)
	require.Equal(check, schema, table.Schema())
	request := tabletest.Everything(table)
	var want []string
	for _, b := range batches {
		want = append(want, tabletest.Print(b, request.Settings)...)
	}
	got, err := tabletest.Rows(t.Context(), table, request)
	require.NoError(check, err)
	require.Equal(check, want, got)
}

var binaryFormats = map[string][]string{
	"arrow":   {"none", "lz4", "zstd"},
	"parquet": {"none", "snappy", "zstd", "gzip", "lz4_raw", "brotli"},
}

func TestEveryTypeSurvivesARoundTrip(t *testing.T) {
	for name, codecs := range binaryFormats {
		t.Run(name, func(t *testing.T) {
			tabletest.Check(t, func(rt *rapid.T) {
				r := rand.New(rand.NewPCG(rapid.Uint64().Draw(rt, "seed"), 0))
				schema := tabletest.RandomSchema(r, rapid.IntRange(0, 3).Draw(rt, "depth"))
				whole, part := tabletest.RandomBatch(r, schema, rapid.IntRange(0, 700).Draw(rt, "rows")), tabletest.RandomBatch(r, schema, 9)
				part.Sel = []int32{1, 2, 7}[:rapid.IntRange(0, 3).Draw(rt, "selected")]
				roundTrip(t, rt, name, rapid.SampledFrom(codecs).Draw(rt, "codec"), schema, whole, part)
			})
		})
	}
}

func TestManyPagesAndRowGroups(t *testing.T) {
	schema := types.Schema{
		{Name: "n", Type: types.LongType, Nullable: true},
		{Name: "list", Type: types.ArrayType(types.StringType, true), Nullable: true},
	}
	r := rand.New(rand.NewPCG(1, 2))
	var batches []*vector.Batch
	for range 14 {
		batches = append(batches, tabletest.RandomBatch(r, schema, 10_000))
	}
	for name, codecs := range binaryFormats {
		roundTrip(t, t, name, codecs[1], schema, batches...)
	}
}

func TestTextSurvivesARoundTrip(t *testing.T) {
	tabletest.Check(t, func(rt *rapid.T) {
		lines := rapid.SliceOf(rapid.StringMatching(`[a-zé数 ,"]*`)).Draw(rt, "lines")
		batch := &vector.Batch{Cols: []*vector.Vector{vector.OfStrings(types.StringType, lines...)}, Len: len(lines)}
		codec := rapid.SampledFrom([]string{"none", "gzip", "zstd"}).Draw(rt, "codec")
		roundTrip(t, rt, "text", codec, types.Schema{{Name: "value", Type: types.StringType, Nullable: true}}, batch)
	})
}

func write(t *testing.T, target table.Target, schema types.Schema, batches ...*vector.Batch) error {
	sink, err := tables.NewSink(target, conf.Settings{})
	if err != nil {
		return err
	}
	return tabletest.Write(t.Context(), sink, table.Intent{Schema: schema}, batches...)
}
