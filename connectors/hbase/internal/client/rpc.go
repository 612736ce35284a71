package client

import (
	"context"
	"encoding/binary"
	"io"
	"math"
	"net"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
)

// conn is a connection to a region server, which carries one call at a time.
type conn struct {
	net.Conn
	greeting []byte // goes out with the first call
	calls    uint64
}

// request is a call of HBase's ClientService. Its cells travel after the message.
type request struct {
	method string
	body   message
	cells  []byte
}

// response shares the memory of the buffer that it was read into.
type response struct {
	body  fields
	cells []byte
}

func (c *Client) connect(ctx context.Context, server string) (*conn, error) {
	raw, err := c.config.Dial(ctx, "tcp", server)
	if err != nil {
		if c.hasAnswered(server) { // It has gone down, so the master will move its regions.
			err = unavailable(err.Error())
		}
		return nil, onServer(server, err)
	}
	const preamble = "HBas\x00\x50" // version 0, with simple authentication
	connectionHeader := message{}.
		withBytes(1, message{}.withString(1, c.config.User)).        // user_info.effective_user
		withString(2, "ClientService").                              // service_name
		withString(3, "org.apache.hadoop.hbase.codec.KeyValueCodec") // cell_block_codec_class
	return &conn{Conn: raw, greeting: appendFrame([]byte(preamble), connectionHeader)}, nil
}

// call tells the server of the timeout. A scan that takes long then answers with heartbeats in half that time.
func (c *conn) call(r request, timeout time.Duration, buffer *buffer) (response, error) {
	c.calls++
	header := message{}.
		withInt(1, c.calls).                                           // call_id
		withString(3, r.method).                                       // method_name
		withBool(4, true).                                             // request_param
		withInt(7, uint64(min(timeout.Milliseconds(), math.MaxInt32))) // timeout
	if len(r.cells) > 0 {
		header = header.withBytes(5, message{}.withInt(1, uint64(len(r.cells)))) // cell_block_meta.length
	}
	messages := protowire.AppendBytes(protowire.AppendBytes(nil, header), r.body)
	if _, err := c.Write(appendFrame(c.greeting, messages, r.cells)); err != nil {
		return response{}, err
	}
	c.greeting = nil

	const longest = 1 << 30
	frame, err := buffer.readFrame(c, longest)
	if err != nil {
		return response{}, err
	}
	return c.parseResponse(frame)
}

func (c *conn) parseResponse(frame []byte) (response, error) {
	header, rest, err := cutMessage(frame)
	if err != nil {
		return response{}, err
	}
	if header.has(2) { // exception; one about the whole connection has no call's id
		return response{}, callException(header.message(2))
	}
	if header.int(1) != c.calls { // call_id
		return response{}, errGarbled
	}
	body, cells, err := cutMessage(rest)
	return response{body, cells}, err
}

// cutMessage parses a message that starts with its length, and returns what follows it.
func cutMessage(b []byte) (_ fields, rest []byte, err error) {
	m, length := protowire.ConsumeBytes(b)
	if length < 0 {
		return fields{}, nil, errGarbled
	}
	f, err := message(m).parse()
	return f, b[length:], err
}

// appendFrame adds some parts after their total length. Both HBase and ZooKeeper frame their messages so.
func appendFrame(dst []byte, parts ...[]byte) []byte {
	start := len(dst)
	dst = append(dst, 0, 0, 0, 0)
	for _, part := range parts {
		dst = append(dst, part...)
	}
	binary.BigEndian.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

// buffer is reusable memory for answers.
type buffer struct {
	data []byte
	// grow, if it is not nil, is asked before data grows to a size.
	grow func(bytes int64) error
}

// readFrame returns the next frame, which is good until the buffer is used again.
func (b *buffer) readFrame(r io.Reader, longest uint32) ([]byte, error) {
	var prefix [4]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(prefix[:])
	if length > longest {
		return nil, errGarbled
	}
	if int(length) > len(b.data) {
		size := int64(length + length/8) // The answers of one scan differ a little in size.
		if b.grow != nil {
			if err := b.grow(size); err != nil {
				return nil, err
			}
		}
		b.data = make([]byte, size)
	}
	_, err := io.ReadFull(r, b.data[:length])
	return b.data[:length], err
}
