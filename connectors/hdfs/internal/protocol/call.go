package protocol

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gosql-engine/gosql/internal/storage/network"
)

// Client is a user of one name service. It is comparable, holds nothing open, and is safe for many goroutines.
type Client struct {
	NameNodes    string // their addresses, with spaces between
	User         string
	UseHostNames bool // whether data nodes are reached by name, and not by the address that the name node sees
	Policy       network.Policy
}

const clientProtocol = "org.apache.hadoop.hdfs.protocol.ClientProtocol"

// lastActive maps the NameNodes of a client to the address of the one that answered last.
var lastActive sync.Map

// call is one request to a name service. Every try carries the same id. By that a name node, or the one that takes
// over from it, knows a change that has been made already, and answers as it did the first time.
type call struct {
	Client
	method   string
	request  message
	id       uuid.UUID
	tries    int64
	answer   message
	start    time.Time
	rounds   int  // how often all name nodes of several have failed
	changing bool // whether the last round found a standby, and nobody active
}

// call waits for as long as the timeout while the name nodes change roles.
func (c Client) call(ctx context.Context, method string, request message) (message, error) {
	pending := call{Client: c, method: method, request: request, id: uuid.New(), start: time.Now()}
	for {
		err := network.Retry(ctx, func() error { return pending.tryAll(ctx) })
		if !errors.Is(err, network.ErrGaveUp) || !pending.changing {
			return pending.answer, err
		}
	}
}

// tryAll asks the name nodes in turn, starting with the one that was active last.
func (c *call) tryAll(ctx context.Context) error {
	addresses := strings.Fields(c.NameNodes)
	if len(addresses) == 1 {
		return c.try(ctx, addresses[0])
	}
	if active, ok := lastActive.Load(c.NameNodes); ok {
		at := slices.Index(addresses, active.(string))
		addresses = slices.Concat(addresses[at:], addresses[:at])
	}
	var failures error
	c.changing = false
	for _, address := range addresses {
		err := c.try(ctx, address)
		if _, isAnswer := errors.AsType[*Exception](err); err == nil || isAnswer {
			lastActive.Store(c.NameNodes, address)
			c.changing = false
			return err
		}
		c.changing = c.changing || errors.Is(err, errStandby)
		if failures != nil {
			err = fmt.Errorf("%w; %w", failures, err)
		}
		failures = err
	}
	c.rounds++
	noneActive := fmt.Errorf("no name node is active: %s", failures.Error())
	switch {
	case c.rounds > 1 && time.Since(c.start) > c.Policy.Timeout:
		return noneActive
	case c.changing:
		return network.Transient(noneActive)
	}
	return failures
}

func (c *call) try(ctx context.Context, address string) error {
	var header message
	err := route{address, c.User, c.Policy}.exchange(ctx, func(conn *connection) (err error) {
		if err := conn.send(c.encode(!conn.used)); err != nil {
			return err
		}
		header, c.answer, err = readAnswer(conn)
		return err
	})
	c.tries++
	if err == nil {
		err = failureIn(header)
	}
	if _, isAnswer := errors.AsType[*Exception](err); err == nil || isAnswer {
		return err
	}
	return fmt.Errorf("name node %s: %w", address, err)
}

func (c *call) encode(isFirst bool) (out []byte) {
	if isFirst {
		const greeting, contextCall = "hrpc\x09\x00\x00", -3 // version 9, the usual class of service, and no SASL
		user := message{}.withText(1, c.User)                // UserInformationProto
		who := message{}.with(2, user).withText(3, clientProtocol)
		out = appendFrame([]byte(greeting), c.header(contextCall), who)
	}
	const version = 1
	method := message{}.withText(1, c.method).withText(2, clientProtocol).withNumber(3, version) // RequestHeaderProto
	return appendFrame(out, c.header(0), method, c.request)
}

// header returns an RpcRequestHeaderProto. Each call has a client id of its own, so all can have the same number.
func (c *call) header(number int64) message {
	const protocolBuffers, finalPacket = 2, 0
	header := message{}.withNumber(1, protocolBuffers).withNumber(2, finalPacket)
	return header.withSigned(3, number).with(4, c.id[:]).withSigned(5, c.tries)
}

func appendFrame(out []byte, parts ...message) []byte {
	var body []byte
	for _, part := range parts {
		body = protowire.AppendBytes(body, part)
	}
	return append(binary.BigEndian.AppendUint32(out, uint32(len(body))), body...)
}

// readAnswer returns an RpcResponseHeaderProto and what follows it.
func readAnswer(conn *connection) (header, answer message, err error) {
	var prefix [4]byte
	if _, err := io.ReadFull(conn.in, prefix[:]); err != nil {
		return nil, nil, err
	}
	if string(prefix[:]) == "HTTP" {
		return nil, nil, errors.New("this is a web port; use the one in fs.defaultFS, which is often 8020 or 9000")
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size > longestMessage {
		return nil, nil, errNotHDFS
	}
	frame := make([]byte, size)
	if _, err := io.ReadFull(conn.in, frame); err != nil {
		return nil, nil, err
	}
	header, used := protowire.ConsumeBytes(frame)
	if used <= 1 || !header.isWellFormed() {
		return nil, nil, errNotHDFS
	}
	const success, fatal = 0, 2
	switch header.number(2) {
	case fatal: // The server closes the connection.
		return nil, nil, failureIn(header)
	case success:
		answer, used = protowire.ConsumeBytes(frame[used:])
		if used < 0 || !answer.isWellFormed() {
			return nil, nil, errNotHDFS
		}
	}
	return header, answer, nil
}
