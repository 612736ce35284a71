package delta

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"github.com/google/uuid"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/types"
)

// The places of a deletion vector.
const (
	vectorInline   = "i"
	vectorRelative = "u"
	vectorAbsolute = "p"
)

// readVector returns the positions that a deletion vector names, or nil for none.
func (t *Table) readVector(ctx context.Context, v *txlog.DeletionVector) (*roaring64.Bitmap, error) {
	if v == nil {
		return nil, nil
	}
	if v.StorageType == vectorInline {
		positions, err := decodeInline(v)
		return positions, format.Failed("a deletion vector in the log of "+t.root.String(), err)
	}
	path, err := t.vectorPath(v)
	if err != nil {
		return nil, err
	}
	var positions *roaring64.Bitmap
	data, err := readStored(ctx, path, v)
	if err == nil {
		positions, err = decodePositions(data, v.Cardinality)
	}
	return positions, explainMissing(format.Failed("the deletion vector "+path.String(), err))
}

// vectorPath returns the file of a deletion vector that is not inline.
func (t *Table) vectorPath(v *txlog.DeletionVector) (storage.Path, error) {
	const idLength = 20
	text := v.PathOrInlineDv
	if v.StorageType == vectorAbsolute {
		return t.log.Locate(text)
	}
	if prefix := len(text) - idLength; v.StorageType == vectorRelative && prefix >= 0 {
		if id, ok := decodeZ85(text[prefix:]); ok {
			name := "deletion_vector_" + uuid.UUID(id).String() + ".bin"
			return t.log.Locate(txlog.URI(strings.TrimPrefix(text[:prefix]+"/"+name, "/")))
		}
	}
	return storage.Path{}, types.Errorf("DELTA_CANNOT_RECONSTRUCT_PATH_FROM_URI",
		"the log of %s has a deletion vector of the type %q at %q, which names no file", t.root, v.StorageType, text)
}

func decodeInline(v *txlog.DeletionVector) (*roaring64.Bitmap, error) {
	data, ok := decodeZ85(v.PathOrInlineDv)
	if !ok || v.SizeInBytes < 0 || v.SizeInBytes > int64(len(data)) {
		return nil, errors.New("it is not Z85 of the size that the log gives")
	}
	return decodePositions(data[:v.SizeInBytes], v.Cardinality)
}

// readStored returns the bytes of a vector, which lie between their size and their checksum.
func readStored(ctx context.Context, path storage.Path, v *txlog.DeletionVector) (_ []byte, err error) {
	const word = 4
	object, err := path.Open(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, object.Close()) }()
	var offset int64
	if v.Offset != nil {
		offset = *v.Offset
	}
	size := v.SizeInBytes
	if offset < 0 || size < 0 || size > math.MaxInt32 || offset > object.Info().Size-size-2*word {
		return nil, fmt.Errorf("it does not hold the %d bytes that the log places at %d", size, offset)
	}
	entry := make([]byte, word+size+word)
	if n, err := object.ReadAt(ctx, entry, offset); n < len(entry) {
		return nil, err
	}
	data := entry[word:][:size]
	switch {
	case int64(binary.BigEndian.Uint32(entry)) != size:
		return nil, errors.New("its size is not the one in the log")
	case binary.BigEndian.Uint32(entry[word+size:]) != crc32.ChecksumIEEE(data):
		return nil, errors.New("its checksum is wrong")
	}
	return data, nil
}

// decodePositions reads a magic number and then a 64-bit roaring bitmap in the portable format.
func decodePositions(data []byte, cardinality int64) (*roaring64.Bitmap, error) {
	const magic = 1681511377
	var head struct {
		Magic   uint32
		Buckets uint64
	}
	in := bytes.NewReader(data)
	if binary.Read(in, binary.LittleEndian, &head) != nil || head.Magic != magic {
		return nil, errors.New("it is in no known format")
	}
	// The library makes room for as many buckets as the bytes claim, so each is read and checked first.
	for range head.Buckets {
		if err := checkBucket(in); err != nil {
			return nil, fmt.Errorf("its bitmap is damaged: %w", err)
		}
	}
	positions := roaring64.New()
	if err := positions.UnmarshalBinary(data[binary.Size(head.Magic):]); err != nil {
		return nil, fmt.Errorf("its bitmap is damaged: %w", err)
	}
	if found := positions.GetCardinality(); found != uint64(cardinality) {
		return nil, fmt.Errorf("it names %d rows, and the log says %d", found, cardinality)
	}
	return positions, nil
}

func checkBucket(in io.Reader) error {
	var key uint32
	if err := binary.Read(in, binary.LittleEndian, &key); err != nil {
		return err
	}
	_, err := roaring.New().ReadFrom(in)
	return err
}

// decodeZ85 undoes ZeroMQ's base 85, in which five characters stand for four bytes.
func decodeZ85(text string) (data []byte, ok bool) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	for ; len(text) >= 5; text = text[5:] {
		var value uint64
		for _, c := range []byte(text[:5]) {
			digit := strings.IndexByte(digits, c)
			if digit < 0 {
				return nil, false
			}
			value = value*uint64(len(digits)) + uint64(digit)
		}
		if value > math.MaxUint32 {
			return nil, false
		}
		data = binary.BigEndian.AppendUint32(data, uint32(value))
	}
	return data, text == ""
}
