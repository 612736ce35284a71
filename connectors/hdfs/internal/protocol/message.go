// Package protocol is a client of HDFS: the calls of a name node, and the transfer of blocks to and from data nodes.
// Field numbers are those of Hadoop's .proto files, whose messages the comments name. It is not offered to users and
// may change.
//
// The usual Go client, colinmarc/hdfs 2.9, does not serve. Its rename always overwrites, and commits rest on one that
// does not. It takes no contexts, returns bytes that it has not checked when a read is cut, cannot keep a dead data
// node out of a new block, and contacts a key server unasked.
package protocol

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// message is an encoded protocol buffer. The methods named with… append a field. The others read one, and give
// the zero value if it is absent.
type message []byte

// longestMessage is Hadoop's own limit, ipc.maximum.response.length.
const longestMessage = 128 << 20

var errNotHDFS = errors.New("the answer is not in the protocol of HDFS")

func (m message) withNumber(field protowire.Number, value int64) message {
	return protowire.AppendVarint(protowire.AppendTag(m, field, protowire.VarintType), uint64(value))
}

func (m message) withSigned(field protowire.Number, value int64) message {
	return m.withNumber(field, int64(protowire.EncodeZigZag(value)))
}

func (m message) withFlag(field protowire.Number, value bool) message {
	return m.withNumber(field, int64(protowire.EncodeBool(value)))
}

func (m message) withFixed64(field protowire.Number, value int64) message {
	return protowire.AppendFixed64(protowire.AppendTag(m, field, protowire.Fixed64Type), uint64(value))
}

func (m message) withFixed32(field protowire.Number, value int) message {
	return protowire.AppendFixed32(protowire.AppendTag(m, field, protowire.Fixed32Type), uint32(value))
}

func (m message) withText(field protowire.Number, value string) message {
	return m.with(field, message(value))
}

func (m message) with(field protowire.Number, value message) message {
	return protowire.AppendBytes(protowire.AppendTag(m, field, protowire.BytesType), value)
}

// values gives the encoded value at each occurrence of a field.
func (m message) values(field protowire.Number) iter.Seq2[protowire.Type, []byte] {
	return func(yield func(protowire.Type, []byte) bool) {
		for rest := m; len(rest) > 0; {
			found, kind, size := protowire.ConsumeField(rest)
			if size < 0 || found == field && !yield(kind, rest[protowire.SizeTag(found):size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

func (m message) number(field protowire.Number) int64 {
	for kind, encoded := range m.values(field) {
		switch kind {
		case protowire.Fixed64Type:
			return int64(binary.LittleEndian.Uint64(encoded))
		case protowire.Fixed32Type:
			return int64(binary.LittleEndian.Uint32(encoded))
		default:
			value, _ := protowire.ConsumeVarint(encoded)
			return int64(value)
		}
	}
	return 0
}

// numbers reads a repeated field that is not packed.
func (m message) numbers(field protowire.Number) (all []int64) {
	for _, encoded := range m.values(field) {
		value, _ := protowire.ConsumeVarint(encoded)
		all = append(all, int64(value))
	}
	return all
}

func (m message) flag(field protowire.Number) bool   { return m.number(field) != 0 }
func (m message) text(field protowire.Number) string { return string(m.child(field)) }

// child returns nil only if the field is absent.
func (m message) child(field protowire.Number) message {
	for _, encoded := range m.values(field) {
		value, _ := protowire.ConsumeBytes(encoded)
		return value
	}
	return nil
}

func (m message) children(field protowire.Number) (all []message) {
	for _, encoded := range m.values(field) {
		value, _ := protowire.ConsumeBytes(encoded)
		all = append(all, value)
	}
	return all
}

func (m message) isWellFormed() bool {
	for len(m) > 0 {
		_, _, size := protowire.ConsumeField(m)
		if size < 0 {
			return false
		}
		m = m[size:]
	}
	return true
}

// readMessage reads a message that follows its length, as data nodes send them.
func readMessage(in *bufio.Reader) (message, error) {
	size, err := binary.ReadUvarint(in)
	if err != nil {
		return nil, err
	}
	if size > longestMessage {
		return nil, errNotHDFS
	}
	m := make(message, size)
	if _, err := io.ReadFull(in, m); err != nil {
		return nil, err
	}
	if !m.isWellFormed() {
		return nil, errNotHDFS
	}
	return m, nil
}
