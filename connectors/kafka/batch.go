package kafka

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"

	"github.com/gosql-engine/gosql/types"
)

// recordBatch is a header and its records, in version 2 of Kafka's message format.
type recordBatch []byte

// The places of the header's fields.
const (
	lengthAt, lengthEnd = 8, 12
	magicAt             = 16
	checksumAt          = 17
	attributesAt        = 21
	lastDeltaAt         = 23
	baseTimeAt          = 27
	maxTimeAt           = 35
	producerAt          = 43
	countAt             = 57
	recordsAt           = 61
)

// The bits of the attributes.
const (
	codecBits        = 0x07
	appendTimeBit    = 0x08
	transactionalBit = 0x10
	controlBit       = 0x20
)

func (b recordBatch) int32At(at int) int64 { return int64(int32(binary.BigEndian.Uint32(b[at:]))) }
func (b recordBatch) int64At(at int) int64 { return int64(binary.BigEndian.Uint64(b[at:])) }
func (b recordBatch) attributes() uint16   { return binary.BigEndian.Uint16(b[attributesAt:]) }
func (b recordBatch) baseOffset() int64    { return b.int64At(0) }

// nextOffset stays as it is when compaction removes the last records.
func (b recordBatch) nextOffset() int64 { return b.baseOffset() + b.int32At(lastDeltaAt) + 1 }

func (b recordBatch) isIntact() bool {
	return crc32.Checksum(b[attributesAt:], crc32.MakeTable(crc32.Castagnoli)) == binary.BigEndian.Uint32(b[checksumAt:])
}

var errMalformed = errors.New("a record is malformed")

// cutBatch returns the first batch and what follows it, or nil if no whole one is there.
func cutBatch(data []byte) (first recordBatch, rest []byte, err error) {
	if len(data) <= magicAt {
		return nil, data, nil
	}
	size := lengthEnd + recordBatch(data).int32At(lengthAt)
	switch {
	case size > int64(len(data)):
		return nil, data, nil
	case data[magicAt] < 2:
		return nil, data, errors.New("they are in the message format of Kafka before 0.11, which is not supported")
	case data[magicAt] > 2 || size < recordsAt:
		return nil, data, errMalformed
	}
	return data[:size], data[size:], nil
}

func (s span) damaged(cause error) error {
	if _, hasClass := errors.AsType[*types.Error](cause); hasClass {
		return cause
	}
	return types.Errorf("FAILED_KAFKA.BAD_RECORDS",
		"cannot read the records of the partition %s from offset %d: %w", s.partition, s.from, cause)
}

// The functions below return the place after what they read. If the data ends too soon they
// return pastEnd, and do so again when they are given that, so one check serves a whole record.
const pastEnd = math.MaxInt32

// varint reads a number in zigzag form.
func varint(data []byte, at int) (int64, int) {
	if at+1 < len(data) {
		first, second := int64(data[at]), int64(data[at+1])
		if first < 0x80 {
			return first>>1 ^ -(first & 1), at + 1
		}
		if second < 0x80 {
			return (first&0x7f|second<<7)>>1 ^ -(first & 1), at + 2
		}
	}
	n, size := binary.Varint(data[min(at, len(data)):])
	if size <= 0 {
		return 0, pastEnd
	}
	return n, at + size
}

// sized reads bytes that follow their length. They are nil for a null.
func sized(data []byte, at int) ([]byte, int) {
	size, at := varint(data, at)
	switch {
	case size < 0:
		return nil, at
	case size > int64(len(data)-at):
		return nil, pastEnd
	}
	return data[at : at+int(size)], at + int(size)
}
