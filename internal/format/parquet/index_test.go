package parquet_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/engine/enginetest"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

type indexedRow struct {
	ID    int64    `parquet:"id"`
	Even  int32    `parquet:"even"`
	Word  string   `parquet:"word,dict"`
	Late  *int64   `parquet:"late"`
	Words []string `parquet:"words,list"`
}

// indexedFile has 2,000 rows in small pages, and Bloom filters for even and word, whose values are in no order.
func indexedFile(t *testing.T) []byte {
	rows := make([]indexedRow, 2000)
	for i := range rows {
		n := i * 7919 % len(rows)
		rows[i] = indexedRow{ID: int64(i), Even: int32(2*n - 100), Word: fmt.Sprint("w", n), Words: slices.Repeat([]string{fmt.Sprint(i)}, i%4)}
		if i >= 1500 {
			rows[i].Late = &rows[i].ID
		}
	}
	return encode(t, rows, pq.PageBufferSize(512), pq.BloomFilters(pq.SplitBlockFilter(24, "even"), pq.SplitBlockFilter(24, "word")))
}

func oneOf(column int, values ...*vector.Vector) format.Range {
	return format.Range{Column: column, Min: values[0], Max: values[len(values)-1], Values: values}
}

func long(n int64) *vector.Vector { return vector.Of(types.LongType, n) }

// rowsIn returns what a scan of a file gives when it is offered the ranges.
func rowsIn(t *testing.T, path string, ranges ...format.Range) ([]string, error) {
	opened, err := open(t, table.Spec{Paths: []string{path}})
	require.NoError(t, err)
	request := tabletest.Everything(opened)
	request.Ranges = ranges
	return tabletest.Rows(t.Context(), opened, request)
}

func TestPagesOutsideARangeAreLeftOut(t *testing.T) {
	path := save(t, indexedFile(t))
	all, err := rowsIn(t, path)
	require.NoError(t, err)
	for _, c := range []struct {
		ranges []format.Range
		rows   []int
	}{
		{[]format.Range{oneOf(0, long(0), long(777), long(1999))}, []int{0, 777, 1999}},
		{[]format.Range{{Column: 0, Min: long(1234), Max: long(1236)}}, []int{1234, 1235, 1236}},
		{[]format.Range{{Column: 3, Max: long(1501)}}, []int{1500, 1501}},
		{[]format.Range{{Column: 0, Min: long(1600)}, {Column: 3, Max: long(1601)}}, []int{1600, 1601}},
	} {
		rows, err := rowsIn(t, path, c.ranges...)
		require.NoError(t, err)
		assert.Less(t, len(rows), 500)
		assert.Subset(t, all, rows)
		for _, row := range c.rows {
			assert.Contains(t, rows, all[row])
		}
	}
	enginetest.Start(t).Want("SELECT _metadata.row_index FROM parquet.`"+filepath.ToSlash(path)+"` WHERE id IN (777, 1999)", "777", "1999")
}

func TestBloomFilters(t *testing.T) {
	path := save(t, indexedFile(t))
	holds := func(r format.Range) bool {
		rows, err := rowsIn(t, path, r)
		require.NoError(t, err)
		return len(rows) > 0
	}
	for n := int32(0); n < 2000; n += 199 {
		there, absent := vector.Of(types.IntegerType, 2*n-100), vector.Of(types.IntegerType, 2*n-101)
		assert.True(t, holds(oneOf(1, there)))
		assert.True(t, holds(oneOf(1, absent, there)))
		assert.False(t, holds(oneOf(1, absent)))
		assert.True(t, holds(oneOf(2, vector.OfStrings(types.StringType, fmt.Sprint("w", n)))))
		assert.False(t, holds(oneOf(2, vector.OfStrings(types.StringType, fmt.Sprint("w", n, "x")))))
	}
}

func TestDamagedIndexes(t *testing.T) {
	content := indexedFile(t)
	columns := openWithParquetGo(t, content).Metadata().RowGroups[0].Columns
	ranges := []format.Range{oneOf(0, long(1234)), oneOf(2, vector.OfStrings(types.StringType, "w46"))}
	r := rand.New(rand.NewPCG(1, 1))
	for what, at := range map[string]int64{
		"column id, its page index":     columns[0].ColumnIndexOffset,
		"id, its page index":            columns[0].OffsetIndexOffset,
		"column word, its Bloom filter": columns[2].MetaData.BloomFilterOffset,
		"its page index":                columns[4].OffsetIndexOffset,
	} {
		damaged := slices.Clone(content)
		copy(damaged[at+1:], "\xfe\xff\xff\xff\x07\xff\xff")
		_, err := rowsIn(t, save(t, damaged), ranges...)
		assert.ErrorContains(t, err, what)
		for range 25 { // Damage that stays well-formed cannot be noticed, but must do no harm.
			damaged = slices.Clone(content)
			damaged[at+r.Int64N(40)] = byte(r.Uint32())
			if _, err := rowsIn(t, save(t, damaged), ranges...); err != nil {
				assert.True(t, strings.HasPrefix(err.Error(), "[FAILED_READ_FILE"), err)
			}
		}
	}
}
