package client

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is a protocol buffer. Its methods either append a field, or find one.
// Generated types would register their names with the whole process, where they could clash with a program's own.
type message []byte

var errGarbled = errors.New("its answer is not in the expected protocol")

func (m message) withInt(field protowire.Number, n uint64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), n)
}

func (m message) withBool(field protowire.Number, b bool) message {
	return m.withInt(field, protowire.EncodeBool(b))
}

func (m message) withBytes(field protowire.Number, b []byte) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), b)
}

func (m message) withString(field protowire.Number, s string) message {
	return protowire.AppendString(protowire.AppendTag(m, field, protowire.BytesType), s)
}

// fields is a message that has been taken apart. It shares the message's memory.
type fields struct {
	ints  map[protowire.Number][]uint64
	bytes map[protowire.Number][]message
}

// parse takes a message apart. It leaves out fields of fixed width, as none of those is needed.
func (m message) parse() (fields, error) {
	f := fields{map[protowire.Number][]uint64{}, map[protowire.Number][]message{}}
	for len(m) > 0 {
		field, kind, length := protowire.ConsumeField(m)
		if length < 0 {
			return fields{}, errGarbled
		}
		_, _, tag := protowire.ConsumeTag(m)
		switch kind {
		case protowire.VarintType:
			n, _ := protowire.ConsumeVarint(m[tag:])
			f.ints[field] = append(f.ints[field], n)
		case protowire.BytesType:
			b, _ := protowire.ConsumeBytes(m[tag:])
			f.bytes[field] = append(f.bytes[field], b)
		default:
		}
		m = m[length:]
	}
	return f, nil
}

func (f fields) has(field protowire.Number) bool {
	return f.ints[field] != nil || f.bytes[field] != nil
}

// int returns 0 for a field that is not there.
func (f fields) int(field protowire.Number) uint64 {
	if f.ints[field] == nil {
		return 0
	}
	return f.ints[field][0]
}

func (f fields) bool(field protowire.Number) bool { return f.int(field) != 0 }

// message returns nil for a field that is not there.
func (f fields) message(field protowire.Number) message {
	if f.bytes[field] == nil {
		return nil
	}
	return f.bytes[field][0]
}

func (f fields) string(field protowire.Number) string { return string(f.message(field)) }
