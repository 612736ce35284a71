package client

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"path"
	"strconv"
	"sync"

	"github.com/gosql-engine/gosql/internal/storage/network"
)

// findMeta returns the server of hbase:meta, the table that lists all regions. It asks all of the quorum at
// once and takes the first answer, so that a server which is down costs no time.
func (c *Client) findMeta(ctx context.Context) (server string, err error) {
	var askers sync.WaitGroup
	defer askers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	type answer struct {
		data []byte
		err  error
	}
	answers := make(chan answer, len(c.config.Quorum))
	for _, host := range c.config.Quorum {
		askers.Go(func() {
			data, err := c.readNode(ctx, host, path.Join(c.config.Parent, "meta-region-server"))
			if err != nil {
				err = fmt.Errorf("ZooKeeper %s: %w", host, err)
			}
			answers <- answer{data, err}
		})
	}
	for range c.config.Quorum {
		a := <-answers
		if a.err == nil {
			return parseMetaNode(a.data)
		}
		if err == nil || errors.Is(a.err, errNoCluster) {
			err = a.err
		}
	}
	return "", err
}

var errNoCluster = errors.New("it knows of no HBase cluster there; check the option zookeeper.znode.parent")

// readNode returns the data of one node, in a session that does nothing else.
func (c *Client) readNode(ctx context.Context, host, node string) ([]byte, error) {
	conn, err := c.config.Dial(ctx, "tcp", host)
	if err != nil {
		return nil, err
	}
	hangUp := func() { _ = conn.Close() }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	const sessionMillis, passwordLength = 10_000, 16
	connect := make([]byte, 4+8) // the protocol's version and the last change seen, both 0
	connect = binary.BigEndian.AppendUint32(connect, sessionMillis)
	connect = binary.BigEndian.AppendUint64(connect, 0) // for a new session
	connect = appendFrame(connect, make([]byte, passwordLength))
	if _, err := askZooKeeper(conn, connect); err != nil {
		return nil, err
	}

	const getData, closeSession = "\x00\x00\x00\x01\x00\x00\x00\x04", "\x00\x00\x00\x02\xff\xff\xff\xf5" // an id and a code
	const noWatch = 0
	reply, err := askZooKeeper(conn, append(appendFrame([]byte(getData), []byte(node)), noWatch))
	if err != nil {
		return nil, err
	}
	_, _ = askZooKeeper(conn, []byte(closeSession)) // If this fails, the session expires.
	return parseGetData(reply, node)
}

func askZooKeeper(conn io.ReadWriter, request []byte) ([]byte, error) {
	if _, err := conn.Write(appendFrame(nil, request)); err != nil {
		return nil, err
	}
	const longest = 1 << 20 // ZooKeeper's own limit
	return new(buffer).readFrame(conn, longest)
}

// parseGetData takes apart a reply: the request's id, the last change, a status, and the data with its length.
func parseGetData(reply []byte, node string) ([]byte, error) {
	const statusAt, dataAt = 12, 16
	if len(reply) < dataAt {
		return nil, errGarbled
	}
	const noNode, noAuth, mustAuthenticate = -101, -102, -124
	switch status := int32(binary.BigEndian.Uint32(reply[statusAt:])); status {
	case 0:
	case noNode:
		return nil, fmt.Errorf("%s is missing, so %w", node, errNoCluster)
	case noAuth, mustAuthenticate:
		return nil, ErrKerberos
	default:
		return nil, network.Transient(fmt.Errorf("reading %s failed with the code %d", node, status))
	}
	data, _, ok := cutSized(reply[dataAt:])
	if !ok {
		return nil, errGarbled
	}
	return data, nil
}

// parseMetaNode returns the address in a MetaRegionServer, which follows a mark and the name of its writer.
func parseMetaNode(data []byte) (server string, err error) {
	_, data, hasWriter := cutSized(bytes.TrimPrefix(data, []byte{0xff}))
	data, isMessage := bytes.CutPrefix(data, []byte(messageMark))
	if !hasWriter || !isMessage {
		return "", fmt.Errorf("ZooKeeper: %w", errGarbled)
	}
	node, err := message(data).parse()
	if err != nil {
		return "", err
	}
	name, err := node.message(1).parse()                                              // server
	return net.JoinHostPort(name.string(1), strconv.FormatUint(name.int(2), 10)), err // host_name, port
}

// messageMark starts a protocol buffer that HBase has stored.
const messageMark = "PBUF"
