package parquet_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// write returns the file that we make of one column, c, under settings that are given as keys and values.
func write(t *testing.T, v *vector.Vector, settings ...string) ([]byte, error) {
	var all conf.Settings
	for i := 0; i < len(settings); i += 2 {
		var err error
		all, err = all.With(settings[i], settings[i+1])
		require.NoError(t, err)
	}
	source, err := format.NewSource(nil, all, nil)
	require.NoError(t, err)
	encoding, err := parquet.NewEncoding(source, types.Schema{field("c", v.Type)})
	require.NoError(t, err)
	var file bytes.Buffer
	w := encoding.New(t.Context(), &file)
	require.NoError(t, w.Write(&vector.Batch{Cols: []*vector.Vector{v}, Len: v.Len}))
	err = w.Close()
	return file.Bytes(), err
}

func openWithParquetGo(t *testing.T, content []byte) *pq.File {
	file, err := pq.OpenFile(bytes.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	return file
}

const yearOne = -62135596800_000000

func TestTimestampsAreStoredAsTheSettingSays(t *testing.T) {
	for _, c := range []struct {
		form, last string
		typ        types.DataType
		stored     pq.Value
	}{
		{"TIMESTAMP_MICROS", "999999", types.TimestampType, pq.Int64Value(-1)},
		{"TIMESTAMP_MILLIS", "999", types.TimestampType, pq.Int64Value(-1)},
		{"TIMESTAMP_MILLIS", "999999", types.TimestampNTZType, pq.Int64Value(-1)},
		{"INT96", "999999", types.TimestampType, pq.Int96Value(deprecated.Int96{0x914efc18, 0x4e94, 2440587})},
		{"INT96", "999999", types.TimestampNTZType, pq.Int64Value(-1)},
	} {
		content, err := write(t, vector.Of[int64](c.typ, -1, yearOne), conf.ParquetTimestampType.Name, c.form)
		require.NoError(t, err)
		rows, err := readAll(t, table.Spec{Paths: []string{save(t, content)}})
		require.NoError(t, err)
		assert.Equal(t, []string{"1969-12-31 23:59:59." + c.last, "0001-01-01 00:00:00"}, rows, c)

		reader, first := openWithParquetGo(t, content).RowGroups()[0].Rows(), make([]pq.Row, 1)
		_, err = reader.ReadRows(first)
		require.NoError(t, err)
		assert.Equal(t, c.stored.Bytes(), first[0][0].Bytes(), c)
		require.NoError(t, reader.Close())
	}
}

func TestFootersTellTheCalendarAndTheLegacyTypes(t *testing.T) {
	for typ, want := range map[types.DataType]deprecated.ConvertedType{
		types.TimestampNTZType: deprecated.TimestampMicros, types.TimeType(6): deprecated.TimeMicros,
	} {
		content, err := write(t, vector.Of[int64](typ, 0))
		require.NoError(t, err)
		file := openWithParquetGo(t, content)
		version, _ := file.Lookup("org.apache.spark.version")
		assert.Equal(t, "4.1.2", version)
		assert.Equal(t, want, file.Metadata().Schema[1].ConvertedType.V)
	}
}

func TestOldValuesAreNotWrittenInTheWrongCalendar(t *testing.T) {
	legacy := []string{conf.ParquetRebaseInWrite.Name, "LEGACY"}
	_, err := write(t, vector.Of[int32](types.DateType, 0, -141427), legacy...)
	assert.NoError(t, err)
	for _, old := range []*vector.Vector{
		vector.Of[int32](types.DateType, 0, -141428), vector.Of[int64](types.TimestampType, yearOne),
	} {
		_, err = write(t, old, legacy...)
		assert.ErrorContains(t, err, "datetimeRebaseModeInWrite is CORRECTED, not LEGACY")
	}
}

// TestPageIndexIsWritten has parquet-go compare the index with the pages.
func TestPageIndexIsWritten(t *testing.T) {
	const rows = 40_000
	prefix := strings.Repeat("aé", 30)
	words, lists := vector.New(types.StringType), vector.New(types.ArrayType(types.LongType, true))
	for i := range rows {
		if words.AppendStr(fmt.Sprintf("%d%s%d", i/10_000, prefix, i%100)); i >= 16384 && i < 32768 {
			words.SetNull(i)
		}
		start := lists.Kids[0].Len
		for k := range i % 3 {
			vector.Append(lists.Kids[0], int64(k-i))
		}
		lists.EndList(lists.Grow(1), start)
	}
	for _, v := range []*vector.Vector{words, lists} {
		content, err := write(t, v)
		require.NoError(t, err)
		chunk := openWithParquetGo(t, content).RowGroups()[0].ColumnChunks()[0]
		bounds, err := chunk.ColumnIndex()
		require.NoError(t, err)
		places, err := chunk.OffsetIndex()
		require.NoError(t, err)
		require.Equal(t, []int{3, 3}, []int{bounds.NumPages(), places.NumPages()})
		for _, i := range []int{2, 0, 1} {
			pages := chunk.Pages()
			require.EqualValues(t, i*16384, places.FirstRowIndex(i))
			require.NoError(t, pages.SeekToRow(places.FirstRowIndex(i)))
			page, err := pages.ReadPage()
			require.NoError(t, err)
			assert.EqualValues(t, min(16384, rows-i*16384), page.NumRows())
			assert.Equal(t, page.NumNulls(), bounds.NullCount(i))
			least, most, ok := page.Bounds()
			if assert.Equal(t, !ok, bounds.NullPage(i)); ok {
				assert.LessOrEqual(t, chunk.Type().Compare(bounds.MinValue(i), least), 0)
				assert.GreaterOrEqual(t, chunk.Type().Compare(bounds.MaxValue(i), most), 0)
				assert.LessOrEqual(t, len(bounds.MaxValue(i).Bytes()), 64)
				assert.True(t, v == lists || utf8.Valid(bounds.MinValue(i).Bytes()) && utf8.Valid(bounds.MaxValue(i).Bytes()))
			}
			require.NoError(t, pages.Close())
		}
		if v == lists {
			assert.EqualValues(t, -16384+2, bounds.MinValue(0).Int64())
		}
	}
}
