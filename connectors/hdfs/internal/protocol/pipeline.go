package protocol

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net"
	"slices"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gosql-engine/gosql/internal/storage/network"
)

// pipeline writes one block through a chain of data nodes. After a failure, a block of which nothing has been
// acknowledged is given up for a new one. Any other gets a new generation stamp, and goes on with the nodes that are
// left; the name node makes up the missing replicas later.
type pipeline struct {
	file  *Writer
	block block       // has no replicas until the name node has given one
	conn  *connection // nil after a failure

	acknowledged, sent int64 // bytes; the second may be too high
	packets            int64 // how many have been numbered
	closing            bool  // whether the last packet may have been sent

	suspect string // the node that failed last, if there has been no progress since
}

// The stages at which a pipeline is set up.
const (
	recoverStreaming = 3
	recoverClosing   = 5
	createBlock      = 6
)

const heartbeat = -1 // in place of a packet's number

// nodeFailure is the failure of one node in the chain.
type nodeFailure struct {
	at  int
	err error
}

func (f nodeFailure) Error() string { return f.err.Error() }
func (f nodeFailure) Unwrap() error { return f.err }

// name returns the block's name with its length so far.
func (p *pipeline) name() message {
	b := p.block
	b.size = p.acknowledged
	return b.name()
}

// write returns once every node has the data.
func (p *pipeline) write(ctx context.Context, data []byte) error {
	start := p.acknowledged
	for p.acknowledged < start+int64(len(data)) {
		burst := math.MaxInt
		err := p.persist(ctx, func() error {
			var packets []packet
			offset := p.acknowledged
			for piece := range slices.Chunk(data[offset-start:], packetSize) {
				packets = append(packets, packet{offset: offset, data: piece})
				offset += int64(len(piece))
			}
			packets = packets[:min(len(packets), burst)]
			burst = max(1, len(packets)/2) // A line that is often cut may never carry them all before the first answer.
			return p.deliver(packets...)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// finish has the block written to disk, and ends it.
func (p *pipeline) finish(ctx context.Context) error {
	defer p.disconnect()
	if err := p.persist(ctx, func() error { return p.deliver(packet{offset: p.acknowledged, sync: true}) }); err != nil {
		return err
	}
	return p.persist(ctx, func() error {
		if p.closing { // The recovery has ended the block.
			return nil
		}
		p.closing = true
		return p.deliver(packet{offset: p.acknowledged, isLast: true})
	})
}

// persist tries something on a working pipeline, until it succeeds or more data has been acknowledged.
func (p *pipeline) persist(ctx context.Context, talk func() error) error {
	return network.Retry(ctx, func() error {
		before := p.acknowledged
		err := p.connect(ctx)
		if err == nil {
			err = p.conn.during(ctx, talk)
		}
		if p.acknowledged > before {
			p.suspect = ""
		}
		if err == nil {
			return nil
		}
		p.disconnect()
		failure, ok := errors.AsType[nodeFailure](err)
		if !ok {
			return err
		}
		address := p.blame(failure)
		if p.acknowledged > before {
			return nil
		}
		return network.Transient(fmt.Errorf("data node %s: %w", address, err))
	})
}

// blame returns the address of a node that has failed. It leaves the node out from now on, unless that is the last
// one or may only have lost a connection.
func (p *pipeline) blame(failure nodeFailure) string {
	node := p.block.replicas[failure.at]
	cause, ok := errors.AsType[*net.OpError](failure)
	isDown := errors.Is(failure, errRefused) || ok && (cause.Op == "dial" || cause.Timeout())
	if isDown || node.address == p.suspect {
		p.file.excluded = append(p.file.excluded, node)
		if len(p.block.replicas) > 1 {
			p.block.replicas = slices.Delete(p.block.replicas, failure.at, failure.at+1)
		}
	}
	p.suspect = node.address
	return node.address
}

func (p *pipeline) disconnect() {
	if p.conn != nil {
		p.conn.close()
		p.conn = nil
	}
}

func (p *pipeline) connect(ctx context.Context) error {
	switch {
	case p.conn != nil:
		return nil
	case p.acknowledged > 0:
		return p.recover(ctx)
	}
	if err := p.allocate(ctx); err != nil {
		return err
	}
	return p.setUp(ctx, createBlock, 0)
}

// allocate gets a new block, in place of any that there is.
func (p *pipeline) allocate(ctx context.Context) error {
	file := p.file
	if p.block.replicas != nil {
		request := message{}.with(1, p.name()).withText(2, file.name).withText(3, file.holder).withNumber(4, file.fileID)
		if _, err := file.client.call(ctx, "abandonBlock", request); err != nil {
			return err
		}
		p.block, p.sent = block{}, 0
	}
	request := message{}.withText(1, file.name).withText(2, file.holder).withNumber(5, file.fileID)
	if file.previous != nil {
		request = request.with(3, file.previous)
	}
	for _, node := range file.excluded {
		request = request.with(4, node.node)
	}
	answer, err := file.client.call(ctx, "addBlock", request)
	if _, isRefusal := errors.AsType[*Exception](err); isRefusal && len(file.excluded) > 0 {
		file.excluded = nil // No others are left, so these get another chance.
		return p.allocate(ctx)
	}
	if err != nil {
		return err
	}
	p.block = file.client.blockIn(answer.child(1))
	if len(p.block.replicas) == 0 {
		return errNotHDFS
	}
	return nil
}

// recover sets the pipeline up again under a new generation stamp, which makes the replicas on lost nodes stale.
func (p *pipeline) recover(ctx context.Context) error {
	client, old := p.file.client, p.name()
	answer, err := client.call(ctx, "updateBlockForPipeline", message{}.with(1, old).withText(2, p.file.holder))
	if err != nil {
		return err
	}
	renewed := client.blockIn(answer.child(1))
	p.block.token = renewed.token
	stage := int64(recoverStreaming)
	if p.closing {
		stage = recoverClosing
	}
	if err := p.setUp(ctx, stage, renewed.stamp); err != nil {
		return err
	}
	p.block.stamp = renewed.stamp
	request := message{}.withText(1, p.file.holder).with(2, old).with(3, p.name())
	for _, r := range p.block.replicas {
		request = request.with(4, r.node.child(1)).withText(5, r.storageID)
	}
	_, err = client.call(ctx, "updatePipeline", request)
	return err
}

// setUp connects to the first node, which connects to the next.
func (p *pipeline) setUp(ctx context.Context, stage, newStamp int64) error {
	b, first := p.block, p.block.replicas[0]
	b.size = p.file.blockSize // The nodes reserve this much room.
	sums := message{}.withNumber(1, castagnoliChecksum).withNumber(2, ChunkSize)
	request := message{}.with(1, b.operation(p.file.holder)).withNumber(4, stage) // OpWriteBlockProto
	request = request.withNumber(5, int64(len(b.replicas))).withNumber(6, p.acknowledged).withNumber(7, p.sent)
	request = request.withNumber(8, newStamp).with(9, sums).withNumber(11, first.storageType).withText(16, first.storageID)
	for _, r := range b.replicas[1:] {
		request = request.with(2, r.node).withNumber(12, r.storageType).withText(17, r.storageID)
	}
	conn, err := route{address: first.address, policy: p.file.client.Policy}.dial(ctx)
	if err != nil {
		return nodeFailure{0, err}
	}
	p.conn, p.packets = conn, 0
	return conn.during(ctx, func() error {
		answer, err := conn.start(writeBlock, request)
		if err == nil {
			return nil
		}
		isBadLink := func(r replica) bool { return Client{}.addressOf(r.node.child(1)) == answer.text(2) }
		return nodeFailure{max(slices.IndexFunc(b.replicas, isBadLink), 0), err}
	})
}

// deliver sends packets, and meanwhile reads their acknowledgements. Those alone tell how far the data got,
// and which node is at fault.
func (p *pipeline) deliver(packets ...packet) error {
	for i := range packets {
		packets[i].number = p.packets
		p.packets++
		p.sent = max(p.sent, packets[i].end())
	}
	var sender sync.WaitGroup
	defer sender.Wait()
	sender.Go(func() {
		for _, next := range packets {
			if p.conn.sendPacket(next) != nil {
				return
			}
		}
	})
	for _, sent := range packets {
		if err := p.await(sent.number); err != nil {
			p.conn.close() // This stops the sender.
			return err
		}
		p.acknowledged = sent.end()
	}
	return nil
}

// await reads the PipelineAckProto of a packet, which has a status from each node.
func (p *pipeline) await(number int64) error {
	for {
		ack, err := readMessage(p.conn.in)
		if err != nil {
			return nodeFailure{0, err}
		}
		for at, status := range ack.numbers(2) {
			if status != 0 {
				return nodeFailure{min(at, len(p.block.replicas)-1), fmt.Errorf("it failed with status %d", status)}
			}
		}
		switch protowire.DecodeZigZag(uint64(ack.number(1))) {
		case heartbeat:
		case number:
			return nil
		default:
			return nodeFailure{0, errNotHDFS}
		}
	}
}

// beat keeps an idle pipeline open, if there is one.
func (p *pipeline) beat(ctx context.Context) {
	if p == nil || p.conn == nil {
		return
	}
	if p.conn.during(ctx, func() error { return p.conn.sendPacket(packet{number: heartbeat}) }) != nil {
		p.disconnect()
	}
}
