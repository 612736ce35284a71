package delta_test

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/stretchr/testify/require"
)

func serialized(t *testing.T, positions ...uint64) []byte {
	bitmap, err := roaring64.BitmapOf(positions...).MarshalBinary()
	require.NoError(t, err)
	return append(binary.LittleEndian.AppendUint32(nil, 1681511377), bitmap...)
}

// inlineVector returns a deletion vector that lies in the log.
func inlineVector(t *testing.T, positions ...uint64) object {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	data := serialized(t, positions...)
	var text []byte
	for word := range slices.Chunk(data, 4) {
		value := binary.BigEndian.Uint32(append(word, 0, 0, 0))
		for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
			text = append(text, digits[value/unit%85])
		}
	}
	return object{"storageType": "i", "pathOrInlineDv": string(text), "sizeInBytes": len(data), "cardinality": len(positions)}
}

func TestDeletedRowsAreInNoAnswer(t *testing.T) {
	f := forge(t, "gosql.exec.batchSize=64")
	f.define("id:long p:string", nil, "p")
	var gone []uint64
	for row := range uint64(1000) {
		if row%3 == 0 || 100 <= row && row < 400 {
			gone = append(gone, row)
		}
	}
	const kept = "SELECT id FROM range(1000) WHERE id % 3 != 0 AND id NOT BETWEEN 100 AND 399"
	const wide = `{"numRecords":1000,"minValues":{"id":0},"maxValues":{"id":999},"tightBounds":false}`
	f.commit(
		action("add", f.file("FROM range(0, 1000, 1, 1)"),
			"deletionVector", inlineVector(t, gone...), "stats", wide, "partitionValues", object{"p": "a"}),
		action("add", f.file("SELECT -1 id"), "deletionVector", inlineVector(t, 0), "partitionValues", object{"p": "z"}),
	)
	for _, query := range []string{
		"SELECT count(*) FROM %s", "SELECT count(id), min(id), max(id) FROM %s", "SELECT count(*) FROM %s WHERE id < 2000",
		"SELECT id FROM %s", "SELECT id FROM %s LIMIT 300", "SELECT id FROM %s ORDER BY id DESC LIMIT 2",
		"SELECT id FROM %s WHERE id BETWEEN 90 AND 410",
	} {
		f.Want(fmt.Sprintf(query, f), f.Do(fmt.Sprintf(query, "("+kept+")"))...)
	}
	f.want("SELECT max(p) FROM $t", "a")
	f.want("SELECT count(*), count_if(id = _metadata.row_index AND p = 'a') FROM $t WHERE id > 990", "6|6")
}

func TestADamagedDeletionVectorIsAnError(t *testing.T) {
	// The name and the text for it are the example in Delta's PROTOCOL.md.
	const name, text = "/ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin", "ab^-aqEH.-t@S}K{vb[*k^"
	read := func(data []byte, spoil func(stored []byte, vector object), wanted string) {
		t.Helper()
		f := forge(t)
		f.define("id:long", nil)
		stored := append(binary.BigEndian.AppendUint32([]byte{1}, uint32(len(data))), data...)
		stored = binary.BigEndian.AppendUint32(stored, crc32.ChecksumIEEE(data))
		vector := object{"storageType": "u", "pathOrInlineDv": text, "offset": 1, "sizeInBytes": len(data), "cardinality": 1}
		if spoil != nil {
			spoil(stored, vector)
		}
		if vector["storageType"] == "p" {
			vector["pathOrInlineDv"] = "file://" + f.root + name
		}
		require.NoError(t, os.Mkdir(f.root+"/ab", 0o750))
		require.NoError(t, os.WriteFile(f.root+name, stored, 0o600))
		f.commit(action("add", f.file("FROM range(0, 3, 1, 1)"), "deletionVector", vector))
		if wanted == "" {
			f.want("FROM $t", "0", "2")
		} else {
			f.refuse("FROM $t", wanted)
		}
	}
	with := func(key string, value any) func([]byte, object) {
		return func(_ []byte, vector object) { vector[key] = value }
	}
	good := serialized(t, 1)
	read(good, nil, "")
	read(good, with("storageType", "p"), "")
	read(good, func(stored []byte, _ object) { stored[len(stored)-6]++ }, name+": its checksum is wrong")
	read(good, with("cardinality", 2), "it names 1 rows, and the log says 2")
	read(good, with("sizeInBytes", 20), "its size is not the one in the log")
	read(good, with("sizeInBytes", 1<<30), "it does not hold")
	read(good, with("pathOrInlineDv", "c"+text), "VACUUM")
	read(good, with("storageType", "x"), "names no file")
	read(good, with("storageType", "i"), "not Z85")
	read(serialized(t, 1<<32), nil, "names row 4294967296, and it has 3")
	read(good[4:], nil, "no known format")
	read(binary.LittleEndian.AppendUint64(good[:4:4], 1<<40), nil, "its bitmap is damaged")
}
