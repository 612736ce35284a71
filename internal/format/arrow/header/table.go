// Package header reads the FlatBuffers in which Arrow describes schemas and record batches. Arrow's own library
// believes every length in them, and gives up a whole schema for one type that it does not know. Parquet files
// carry such schemas too. It is not offered to users and may change.
//
// The slots are the fields' places in Arrow's Schema.fbs, Message.fbs and File.fbs.
package header

import (
	"errors"
	"fmt"

	flatbuffers "github.com/google/flatbuffers/go"
)

// ErrGarbled is the error for metadata that contradicts itself.
var ErrGarbled = errors.New("its metadata is garbled")

// Guard turns a panic into an error. That is how the libraries for FlatBuffers and Arrow report damage.
func Guard(work func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("it is damaged: %v", r)
		}
	}()
	return work()
}

// table is a FlatBuffers table. Its methods panic at a bad offset.
type table struct{ flatbuffers.Table }

func root(data []byte) *table {
	return &table{flatbuffers.Table{Bytes: data[:len(data):len(data)], Pos: flatbuffers.GetUOffsetT(data)}}
}

func slot(n int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*n) }

// offset returns where a field lies within the table, or 0 if it is left out.
func (t *table) offset(n int) flatbuffers.UOffsetT { return flatbuffers.UOffsetT(t.Offset(slot(n))) }

func (t *table) at(pos flatbuffers.UOffsetT) *table {
	return &table{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(pos)}}
}

func (t *table) child(n int) *table {
	if t.offset(n) == 0 {
		panic(ErrGarbled)
	}
	return t.at(t.Pos + t.offset(n))
}

// text returns a string that shares the table's memory.
func (t *table) text(n int) string {
	if t.offset(n) == 0 {
		return ""
	}
	return t.String(t.Pos + t.offset(n))
}

// list returns the position of each element of a vector.
func (t *table) list(n int, width flatbuffers.UOffsetT) []flatbuffers.UOffsetT {
	field := t.offset(n)
	if field == 0 {
		return nil
	}
	if uint64(t.VectorLen(field))*uint64(width) > uint64(len(t.Bytes)) {
		panic(ErrGarbled)
	}
	positions, first := make([]flatbuffers.UOffsetT, t.VectorLen(field)), t.Vector(field)
	for i := range positions {
		positions[i] = first + flatbuffers.UOffsetT(i)*width
	}
	return positions
}
