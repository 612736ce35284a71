package parquet_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	pqformat "github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/tabletest"
)

// fragments is Snappy whose compressor looks back only within each piece of so many bytes.
type fragments int

func (fragments) String() string                              { return "SNAPPY" }
func (fragments) CompressionCodec() pqformat.CompressionCodec { return pqformat.Snappy }
func (fragments) Decode(dst, src []byte) ([]byte, error)      { return s2.Decode(dst, src) }

func (size fragments) Encode(dst, src []byte) ([]byte, error) {
	dst = binary.AppendUvarint(dst[:0], uint64(len(src)))
	for piece := range slices.Chunk(src, int(size)) {
		block := s2.EncodeSnappy(nil, piece)
		_, n := binary.Uvarint(block)
		dst = append(dst, block[n:]...)
	}
	return dst, nil
}

// withoutChecksums returns a file of one row group again, with no checksum in its pages.
func withoutChecksums(t *testing.T, content []byte) []byte {
	var file bytes.Buffer
	file.WriteString("PAR1")
	metadata := openWithParquetGo(t, content).Metadata()
	protocol := new(thrift.CompactProtocol)
	for i := range metadata.RowGroups[0].Columns {
		c := &metadata.RowGroups[0].Columns[i]
		pages := bytes.NewReader(content[c.MetaData.DataPageOffset:][:c.MetaData.TotalCompressedSize])
		*c = pqformat.ColumnChunk{MetaData: c.MetaData}
		c.MetaData.DataPageOffset = int64(file.Len())
		for pages.Len() > 0 {
			var h pqformat.PageHeader
			require.NoError(t, thrift.NewDecoder(protocol.NewReader(pages)).Decode(&h))
			h.CRC = 0
			header, err := thrift.Marshal(protocol, &h)
			require.NoError(t, err)
			file.Write(header)
			_, err = io.CopyN(&file, pages, int64(h.CompressedPageSize))
			require.NoError(t, err)
		}
	}
	footer, err := thrift.Marshal(protocol, metadata)
	require.NoError(t, err)
	return append(binary.LittleEndian.AppendUint32(append(file.Bytes(), footer...), uint32(len(footer))), "PAR1"...)
}

func TestLargePagesAreReadAsStreams(t *testing.T) {
	type row struct {
		Key   int64   `parquet:"key,plain"`
		Text  *string `parquet:"text,plain"`
		Noise []int64 `parquet:"noise,list"`
	}
	r := rand.New(rand.NewPCG(1, 2))
	rows, want := make([]row, 50_000), make([]string, 50_000)
	for i := range rows {
		text := fmt.Sprintf("%x", rand.New(rand.NewPCG(uint64(i%9000), 0)).Uint64())
		if i == 30_000 {
			text = strings.Repeat(text, 40_000)
		}
		rows[i] = row{int64(i / 3), &text, []int64{r.Int64(), r.Int64()}[:i%3]}
		if i%11 == 0 {
			rows[i].Text, text = nil, "NULL"
		}
		want[i] = fmt.Sprintf("%d|%s|%s", i/3, text, strings.ReplaceAll(fmt.Sprint(rows[i].Noise), " ", ","))
	}
	for _, codec := range []fragments{64 << 10, 64 << 20} {
		var file bytes.Buffer
		require.NoError(t, pq.Write(&file, rows, pq.Compression(codec), pq.DataPageVersion(1), pq.PageBufferSize(1<<20)))
		content := withoutChecksums(t, file.Bytes())
		opened, err := open(t, table.Spec{Paths: []string{save(t, content)}})
		require.NoError(t, err)
		all, err := tabletest.Rows(t.Context(), opened, tabletest.Everything(opened))
		require.NoError(t, err)
		require.True(t, slices.Equal(want, all))
		last, err := tabletest.SomeRows(t.Context(), opened, tabletest.Everything(opened), func(i int) bool { return i >= 49_990 })
		require.NoError(t, err)
		require.Equal(t, want[49_990:], last)

		copy(content[20_000:], bytes.Repeat([]byte{0xff}, 100))
		_, err = readAll(t, table.Spec{Paths: []string{save(t, content)}})
		assert.ErrorContains(t, err, "column key")
	}
}
