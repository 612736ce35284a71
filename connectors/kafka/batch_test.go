package kafka

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory"
)

// oneRecord has the key k, the value v, and the header h=1. Its numbers are in zigzag form.
var oneRecord = []byte{24, 0, 0, 0, 2, 'k', 2, 'v', 2, 2, 'h', 2, '1'}

// batchOf puts a header with a right checksum before the stored form of some records at offset 0.
func batchOf(codec int16, count int32, stored []byte) []byte {
	header := kmsg.RecordBatch{Length: int32(recordsAt - lengthEnd + len(stored)), Magic: 2, Attributes: codec, NumRecords: count}
	batch := append(header.AppendTo(nil), stored...)
	binary.BigEndian.PutUint32(batch[checksumAt:], crc32.Checksum(batch[attributesAt:], crc32.MakeTable(crc32.Castagnoli)))
	return batch
}

// openReader returns a reader of all columns that fetches nothing, with so many bytes of memory.
func openReader(t testing.TB, memoryLimit int64) *reader {
	request := format.Request{Columns: []int{0, 1, 2, 3, 4, 5, 6, 7}, BatchSize: 1024, Memory: memory.NewPool(memoryLimit).Open(1)}
	s := split{snapshot: &snapshot{reading: &reading{cluster: &cluster{}, schema: schemaOf(true)}}, request: request}
	r, err := s.Open(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, r.Close()) })
	return r.(*reader)
}

func (r *reader) decode(batches []byte) (int, error) {
	r.piece = piece{span: span{until: 1}, batches: batches}
	return r.Next()
}

func TestDecodingAllocatesNothingForARecord(t *testing.T) {
	r, batches := openReader(t, 1<<30), slices.Repeat(batchOf(uncompressed, 10, slices.Repeat(oneRecord, 10)), 100)
	var rows int
	assert.Less(t, testing.AllocsPerRun(5, func() { rows, _ = r.decode(batches) }), 5.0)
	assert.Equal(t, 1000, rows)
}

func TestJavasFramingOfSnappy(t *testing.T) {
	stored := []byte("\x82SNAPPY\x00\x00\x00\x00\x01\x00\x00\x00\x01")
	for part := range slices.Chunk(slices.Repeat(oneRecord, 3), 20) {
		block := s2.EncodeSnappy(nil, part)
		stored = append(binary.BigEndian.AppendUint32(stored, uint32(len(block))), block...)
	}
	r := openReader(t, 1<<30)
	rows, err := r.decode(batchOf(snappyCodec, 3, stored))
	require.NoError(t, err)
	assert.Equal(t, 3, rows)
	assert.Equal(t, "v", r.columns[valueColumn].Str(2))
}

func TestABatchThatExpandsBeyondTheMemoryLimit(t *testing.T) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	require.NoError(t, err)
	for codec, stored := range map[int16][]byte{
		zstdCodec:   slices.Repeat(encoder.EncodeAll(make([]byte, 1<<20), nil), 1500),
		snappyCodec: binary.AppendUvarint(nil, 1<<30),
	} {
		_, err = openReader(t, 32<<20).decode(batchOf(codec, 1, stored))
		assertFails(t, err, "UNABLE_TO_ACQUIRE_MEMORY", "a scan")
	}
}

// FuzzRecords gives a reader any bytes under a right checksum. It must fail, or give columns that can be followed.
func FuzzRecords(f *testing.F) {
	for i := range oneRecord {
		f.Add(uint8(uncompressed), oneRecord[:i])
		for _, b := range []byte{0, 1, 0x7e, 0xff} {
			f.Add(uint8(i%2*snappyCodec), slices.Concat(oneRecord[:i], []byte{b}, oneRecord[i+1:]))
		}
	}
	f.Fuzz(func(t *testing.T, codec uint8, stored []byte) {
		r := openReader(t, 32<<20)
		rows, err := r.decode(batchOf(int16(codec), 1, stored))
		for row := 0; err == nil && row < rows; row++ {
			_, to := r.columns[headersColumn].Range(row)
			require.LessOrEqual(t, to, r.columns[headersColumn].Kids[0].Len)
			require.LessOrEqual(t, len(r.columns[valueColumn].BytesAt(row)), len(r.columns[valueColumn].Bytes))
		}
	})
}
