package parquet_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gosql-engine/gosql/internal/table/tables"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// encode returns rows as a file that parquet-go wrote.
func encode[T any](t require.TestingT, rows []T, options ...pq.WriterOption) []byte {
	var file bytes.Buffer
	w := pq.NewGenericWriter[T](&file, options...)
	for i := range rows { // one at a time, so that pages end wherever they fill
		_, err := w.Write(rows[i : i+1])
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return file.Bytes()
}

func save(t testing.TB, content []byte) string {
	return filepath.Join(tabletest.Folder(t, map[string]string{"a.parquet": string(content)}), "a.parquet")
}

func open(t testing.TB, spec table.Spec) (table.Table, error) {
	spec.Format = "parquet"
	settings, err := conf.Settings{}.With(conf.TimeZone.Name, "UTC")
	require.NoError(t, err)
	spec.Format = "parquet"
	return tables.Open(t.Context(), spec, settings)
}

func readAll(t testing.TB, spec table.Spec) ([]string, error) {
	table, err := open(t, spec)
	if err != nil {
		return nil, err
	}
	return tabletest.Rows(t.Context(), table, tabletest.Everything(table))
}

type point struct {
	X    *int32   `parquet:"x"`
	Tags []string `parquet:"tags,list"`
}

type record struct {
	Flag   *bool            `parquet:"flag"`
	Small  int32            `parquet:"small"`
	Big    *int64           `parquet:"big"`
	Real   float64          `parquet:"real"`
	Word   *string          `parquet:"word"`
	Fixed  [3]byte          `parquet:"fixed"`
	Bare   []int64          `parquet:"bare"`
	Point  *point           `parquet:"point"`
	Points []point          `parquet:"points,list"`
	Map    map[string]int32 `parquet:"map"`
}

func orNull[T any](p *T, null string) string {
	if p == nil {
		return null
	}
	return fmt.Sprint(*p)
}

func list[T any](items []T, verb string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = fmt.Sprintf(verb, item)
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func (p point) String() string {
	return fmt.Sprintf(`{"x":%s,"tags":%s}`, orNull(p.X, "null"), list(p.Tags, "%q"))
}

func (r record) String() string {
	var entry string
	for k, v := range r.Map {
		entry = fmt.Sprintf("%q:%d", k, v)
	}
	return fmt.Sprintf("%s|%d|%s|%.1f|%s|%s|%s|%s|%s|{%s}", orNull(r.Flag, "NULL"), r.Small, orNull(r.Big, "NULL"), r.Real,
		orNull(r.Word, "NULL"), r.Fixed[:], list(r.Bare, "%d"), orNull(r.Point, "NULL"), list(r.Points, "%v"), entry)
}

// sample returns n records. One in every gap of the optional values is NULL, and none if gap is 0.
func sample(n, gap int, seed uint64) []record {
	next := func(limit int) int {
		seed = seed*6364136223846793005 + 1442695040888963407
		return int(seed >> 33 % uint64(limit))
	}
	present := func() bool { return gap == 0 || next(gap) > 0 }
	word := func() string { return strings.Repeat("ab", next(6)) + fmt.Sprint(next(30)) }
	newPoint := func() (p point) {
		if present() {
			p.X = new(int32(next(9)))
		}
		for range next(3) {
			p.Tags = append(p.Tags, word())
		}
		return p
	}
	rows := make([]record, n)
	for i := range rows {
		r := &rows[i]
		r.Small, r.Real, r.Fixed = int32(next(1<<next(31))-i), float64(next(200))/2, [3]byte{'x', 'y', byte('a' + next(26))}
		if present() {
			r.Flag = new(next(4) == 0)
		}
		if present() {
			r.Big = new([]int64{math.MinInt64, math.MaxInt64, int64(i), 7}[next(4)])
		}
		if present() {
			r.Word = new(word())
		}
		if present() {
			r.Point, r.Map = new(newPoint()), map[string]int32{word(): int32(i)}
		}
		for range next(4) {
			r.Bare, r.Points = append(r.Bare, int64(next(5))), append(r.Points, newPoint())
		}
	}
	return rows
}

var (
	codecs    = []compress.Codec{&pq.Uncompressed, &pq.Snappy, &pq.Gzip, &pq.Zstd, &pq.Lz4Raw, &pq.Brotli}
	encodings = map[pq.Kind][]encoding.Encoding{
		pq.Boolean:           {&pq.Plain, &pq.RLE},
		pq.Int32:             {&pq.Plain, &pq.RLEDictionary, &pq.DeltaBinaryPacked, &pq.ByteStreamSplit},
		pq.Int64:             {&pq.Plain, &pq.RLEDictionary, &pq.DeltaBinaryPacked, &pq.ByteStreamSplit},
		pq.Double:            {&pq.Plain, &pq.RLEDictionary, &pq.ByteStreamSplit},
		pq.ByteArray:         {&pq.Plain, &pq.RLEDictionary, &pq.DeltaLengthByteArray, &pq.DeltaByteArray},
		pq.FixedLenByteArray: {&pq.Plain, &pq.RLEDictionary, &pq.DeltaByteArray, &pq.ByteStreamSplit},
	}
)

// encodedAs returns the options that choose, for each type, one of its encodings.
func encodedAs(choose func(n int) int) (options []pq.WriterOption) {
	for kind := pq.Boolean; kind <= pq.FixedLenByteArray; kind++ {
		if choices := encodings[kind]; choices != nil {
			options = append(options, pq.DefaultEncodingFor(kind, choices[choose(len(choices))]))
		}
	}
	return options
}

func TestRowsDoNotDependOnLayoutBatchesOrSkipping(t *testing.T) {
	tabletest.Check(t, func(rt *rapid.T) {
		rows := sample(rapid.IntRange(1, 600).Draw(rt, "rows"), rapid.SampledFrom([]int{0, 1, 2, 50}).Draw(rt, "gap"), rapid.Uint64().Draw(rt, "seed"))
		options := append(encodedAs(func(n int) int { return rapid.IntRange(0, n-1).Draw(rt, "encoding") }),
			pq.Compression(rapid.SampledFrom(codecs[:5]).Draw(rt, "codec")),
			pq.DataPageVersion(rapid.IntRange(1, 2).Draw(rt, "version")),
			pq.PageBufferSize(rapid.SampledFrom([]int{200, 1000, 1 << 20}).Draw(rt, "page")),
			pq.DictionaryMaxBytes(rapid.SampledFrom([]int64{0, 300}).Draw(rt, "dictionary")),
			pq.MaxRowsPerRowGroup(rapid.SampledFrom([]int64{170, 1000}).Draw(rt, "group")))
		table, err := open(t, table.Spec{Paths: []string{save(t, encode(rt, rows, options...))}})
		require.NoError(rt, err)

		request := tabletest.Everything(table)
		request.BatchSize = rapid.SampledFrom([]int{1, 7, 64, 2048}).Draw(rt, "batch")
		period, run := rapid.IntRange(1, 300).Draw(rt, "period"), rapid.IntRange(1, 40).Draw(rt, "run")
		keep := func(row int) bool { return period-1-row%period < run }
		var want []string
		for i, row := range rows {
			if keep(i) {
				want = append(want, row.String())
			}
		}
		got, err := tabletest.SomeRows(t.Context(), table, request, keep)
		require.NoError(rt, err)
		require.Equal(rt, want, got)
	})
}

// seeds returns small files in each encoding, page version and codec.
func seeds(t testing.TB) (contents [][]byte) {
	for i, codec := range codecs {
		options := append(encodedAs(func(n int) int { return i % n }), pq.Compression(codec), pq.DataPageVersion(1+i%2))
		contents = append(contents, encode(t, sample(12, 3, 1), options...))
	}
	return contents
}

func TestDamageIsAnErrorThatNamesTheFile(t *testing.T) {
	for _, content := range seeds(t) {
		path := save(t, content)
		spec := table.Spec{Paths: []string{path}}
		want, err := readAll(t, spec)
		require.NoError(t, err)
		require.Equal(t, sample(12, 3, 1)[11].String(), want[11])
		var refused int
		for at := 0; at < len(content); at += 5 {
			damaged := bytes.Clone(content)
			damaged[at] ^= byte(1 << (at % 8))
			require.NoError(t, os.WriteFile(path, damaged, 0o600))
			got, err := readAll(t, spec)
			if err != nil {
				refused++
				require.ErrorContains(t, err, path)
			} else {
				require.Len(t, got, len(want), "byte %d", at)
			}
		}
		require.Greater(t, refused, 100)
		for _, size := range []int{0, 3, 11, len(content) / 2, len(content) - 1} {
			require.NoError(t, os.WriteFile(path, content[:size], 0o600))
			_, err := readAll(t, spec)
			require.ErrorContains(t, err, path)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, content := range seeds(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		path := save(t, content)
		table, err := open(t, table.Spec{Paths: []string{path}})
		if err != nil {
			require.ErrorContains(t, err, path)
			return
		}
		stats, err := tabletest.Stats(t, table)
		if stats.Rows > 1<<16 { // a few bytes can rightly stand for very many rows
			return
		}
		rows, readErr := tabletest.Rows(t.Context(), table, tabletest.Everything(table))
		if err = cmp.Or(err, readErr); err != nil {
			require.ErrorContains(t, err, path)
		} else {
			require.Len(t, rows, int(stats.Rows))
		}
	})
}
