package protocol

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net"
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"
)

// block is a part of a file, and where its replicas are.
type block struct {
	pool         string
	id, stamp    int64
	offset, size int64 // within the file
	token        message
	replicas     []replica
}

// replica is a block's place on one data node.
type replica struct {
	address     string
	node        message // DatanodeInfoProto
	storageType int64
	storageID   string
}

// blockIn reads a LocatedBlockProto.
func (c Client) blockIn(located message) block {
	name := located.child(1) // ExtendedBlockProto
	b := block{pool: name.text(1), id: name.number(2), stamp: name.number(3), size: name.number(4)}
	b.offset, b.token = located.number(2), located.child(5)
	kinds, ids := located.numbers(7), located.children(8)
	for i, node := range located.children(3) {
		const disk = 1
		r := replica{address: c.addressOf(node.child(1)), node: node, storageType: disk}
		if i < len(kinds) && i < len(ids) {
			r.storageType, r.storageID = kinds[i], string(ids[i])
		}
		b.replicas = append(b.replicas, r)
	}
	return b
}

// addressOf reads a DatanodeIDProto.
func (c Client) addressOf(id message) string {
	host := id.text(1)
	if c.UseHostNames {
		host = id.text(2)
	}
	return net.JoinHostPort(host, strconv.FormatInt(id.number(4), 10))
}

// name returns an ExtendedBlockProto.
func (b block) name() message {
	return message{}.withText(1, b.pool).withNumber(2, b.id).withNumber(3, b.stamp).withNumber(4, b.size)
}

// operation returns a ClientOperationHeaderProto.
func (b block) operation(client string) message {
	return message{}.with(1, message{}.with(1, b.name()).with(2, b.token)).withText(2, client)
}

// The operations of a data node.
const (
	writeBlock = 80
	readBlock  = 81
)

// start asks a data node for an operation, and returns its BlockOpResponseProto, even with a refusal.
func (c *connection) start(operation byte, request message) (message, error) {
	const version = 28
	if err := c.send(protowire.AppendBytes([]byte{0, version, operation}, request)); err != nil {
		return nil, err
	}
	answer, err := readMessage(c.in)
	if err == nil && answer.number(1) != 0 {
		err = fmt.Errorf("%w: %s", errRefused, cmp.Or(answer.text(5), fmt.Sprint("status ", answer.number(1))))
	}
	return answer, err
}

var (
	errRefused  = errors.New("it refused")
	errChecksum = errors.New("its copy of the block fails its checksum")
)

// packet is a piece of a block. It is sent as two lengths, a PacketHeaderProto, the checksums and the data.
type packet struct {
	offset, number int64
	data           []byte
	isLast, sync   bool
}

func (p packet) end() int64 { return p.offset + int64(len(p.data)) }

const (
	checksumSize  = 4
	longestPacket = 16 << 20 // as in Hadoop
)

// checksums is how a block's data is checked.
type checksums struct {
	table *crc32.Table // nil if the block has none
	chunk int          // how many bytes each one covers
}

// The kinds of checksum.
const (
	noChecksum = iota
	ieeeChecksum
	castagnoliChecksum
)

// checksumsIn reads a ChecksumProto.
func checksumsIn(m message) (checksums, error) {
	kind, chunk := m.number(1), int(m.number(2))
	switch {
	case kind == noChecksum:
		return checksums{}, nil
	case kind == ieeeChecksum && chunk > 0:
		return checksums{crc32.IEEETable, chunk}, nil
	case kind == castagnoliChecksum && chunk > 0:
		return checksums{crc32.MakeTable(crc32.Castagnoli), chunk}, nil
	}
	return checksums{}, errNotHDFS
}

func (s checksums) append(out, data []byte) []byte {
	for chunk := range slices.Chunk(data, s.chunk) {
		out = binary.BigEndian.AppendUint32(out, crc32.Checksum(chunk, s.table))
	}
	return out
}

func (s checksums) match(sums, data []byte) bool {
	if s.table == nil {
		return true
	}
	for chunk := range slices.Chunk(data, s.chunk) {
		if len(sums) < checksumSize || binary.BigEndian.Uint32(sums) != crc32.Checksum(chunk, s.table) {
			return false
		}
		sums = sums[checksumSize:]
	}
	return true
}

func (c *connection) sendPacket(p packet) error {
	header := message{}.withFixed64(1, p.offset).withFixed64(2, p.number).withFlag(3, p.isLast)
	header = header.withFixed32(4, len(p.data)).withFlag(5, p.sync)
	chunks := (len(p.data) + ChunkSize - 1) / ChunkSize
	// The first length counts itself, but not the header.
	out := binary.BigEndian.AppendUint32(c.packet[:0], uint32(4+chunks*checksumSize+len(p.data)))
	out = binary.BigEndian.AppendUint16(out, uint16(len(header)))
	out = checksums{crc32.MakeTable(crc32.Castagnoli), ChunkSize}.append(append(out, header...), p.data)
	out = append(out, p.data...)
	c.packet = out
	return c.send(out)
}

// receivePacket returns only data that has passed its checksums. It is valid until the next call.
func (c *connection) receivePacket(sums checksums) (packet, error) {
	var lengths [6]byte
	if _, err := io.ReadFull(c.in, lengths[:]); err != nil {
		return packet{}, err
	}
	bodySize := int64(binary.BigEndian.Uint32(lengths[:])) - 4
	headerSize := int64(binary.BigEndian.Uint16(lengths[4:]))
	if bodySize < 0 || bodySize > longestPacket {
		return packet{}, errNotHDFS
	}
	c.packet = slices.Grow(c.packet[:0], int(headerSize+bodySize))[:headerSize+bodySize]
	if _, err := io.ReadFull(c.in, c.packet); err != nil {
		return packet{}, err
	}
	header, body := message(c.packet[:headerSize]), c.packet[headerSize:]
	dataAt := bodySize - header.number(4)
	if dataAt < 0 || dataAt > bodySize {
		return packet{}, errNotHDFS
	}
	if !sums.match(body[:dataAt], body[dataAt:]) {
		return packet{}, errChecksum
	}
	return packet{offset: header.number(1), data: body[dataAt:], isLast: header.flag(3)}, nil
}
