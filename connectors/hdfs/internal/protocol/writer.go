package protocol

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// ChunkSize is how many bytes a checksum covers in what we write. A block's size is a multiple of it.
	ChunkSize  = 512
	packetSize = 64 << 10
	// A lease and an idle pipeline each last a minute.
	keepAliveEvery = 20 * time.Second
)

// Writer fills a new file. Write returns once the data nodes have the bytes, but for less than a packet.
// So whatever must be sent again after a failure is still in the caller's hands.
type Writer struct {
	client    Client
	name      string
	fileID    int64
	holder    string // the name under which the file is leased
	blockSize int64
	stop      context.CancelFunc // ends keepAlive

	mu       sync.Mutex
	pending  []byte    // less than a packet
	previous message   // the name of the last block that is finished
	current  *pipeline // nil between blocks
	excluded []replica // nodes that new blocks avoid
	failure  error     // once set, nothing more is written
}

// Create starts a file in a folder that exists. What the layout leaves at zero is the cluster's default.
// The file's lease is kept up until the context ends, or Finish or Abandon is called.
func (c Client) Create(ctx context.Context, name string, mode Mode, layout Layout) (*Writer, error) {
	defaults, err := c.defaults(ctx)
	if err != nil {
		return nil, err
	}
	w := &Writer{client: c, name: name, holder: "gosql-" + uuid.NewString()}
	w.blockSize = cmp.Or(layout.BlockSize, defaults.BlockSize)
	// The second flag gives a plain file even in a folder whose policy is erasure coding.
	const create, replicate, withParents = 0x01, 0x80, false
	request := message{}.withText(1, name).with(2, mode.masked()).with(9, mode.unmasked()).withText(3, w.holder)
	request = request.withNumber(4, create|replicate).withFlag(5, withParents)
	request = request.withNumber(6, cmp.Or(layout.Replication, defaults.Replication)).withNumber(7, w.blockSize)
	answer, err := c.call(ctx, "create", request)
	if err != nil {
		return nil, err
	}
	w.fileID = answer.child(1).number(13)
	ctx, w.stop = context.WithCancel(ctx)
	go w.keepAlive(ctx)
	return w, nil
}

// Identity returns what [Client.Stat] gives for the file, under whatever name.
func (w *Writer) Identity() string { return identity(w.fileID) }

// Buffered returns the most that the writer holds in memory.
func (w *Writer) Buffered() int64 { return 2 * packetSize }

// keepAlive ignores failures, since the next write meets them too.
func (w *Writer) keepAlive(ctx context.Context) {
	ticker := time.NewTicker(keepAliveEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if w.mu.TryLock() {
			w.current.beat(ctx)
			w.mu.Unlock()
		}
		_, _ = w.client.call(ctx, "renewLease", message{}.withText(1, w.holder))
	}
}

// Write adds to the file.
func (w *Writer) Write(ctx context.Context, p []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(p) > 0 && w.failure == nil {
		if len(w.pending) == 0 && len(p) >= packetSize {
			size := len(p) - len(p)%ChunkSize
			w.failure = w.send(ctx, p[:size])
			p = p[size:]
			continue
		}
		size := min(len(p), packetSize-len(w.pending))
		w.pending, p = append(w.pending, p[:size]...), p[size:]
		if len(w.pending) == packetSize {
			w.failure = w.send(ctx, w.pending)
			w.pending = w.pending[:0]
		}
	}
	return w.failure
}

// send divides data among blocks. Only the last data of a file may end within a chunk.
func (w *Writer) send(ctx context.Context, data []byte) error {
	for len(data) > 0 {
		if w.current == nil {
			w.current = &pipeline{file: w}
		}
		size := min(int64(len(data)), w.blockSize-w.current.acknowledged)
		if err := w.current.write(ctx, data[:size]); err != nil {
			return err
		}
		data = data[size:]
		if w.current.acknowledged == w.blockSize {
			if err := w.finishBlock(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *Writer) finishBlock(ctx context.Context) error {
	if w.current == nil {
		return nil
	}
	if err := w.current.finish(ctx); err != nil {
		return err
	}
	w.previous, w.current = w.current.name(), nil
	return nil
}

// Finish returns once the data is on the data nodes' disks and the name node has closed the file.
func (w *Writer) Finish(ctx context.Context) error {
	defer w.Abandon()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure != nil {
		return w.failure
	}
	if err := w.send(ctx, w.pending); err != nil {
		return err
	}
	if err := w.finishBlock(ctx); err != nil {
		return err
	}
	return w.complete(ctx)
}

// complete asks until the name node has heard of the last block from the data nodes.
func (w *Writer) complete(ctx context.Context) error {
	request := message{}.withText(1, w.name).withText(2, w.holder).withNumber(4, w.fileID)
	if w.previous != nil {
		request = request.with(3, w.previous)
	}
	const leastPatience, longestPause = 10 * time.Second, 400 * time.Millisecond // Data nodes may report late.
	deadline := time.Now().Add(max(w.client.Policy.Timeout, leastPatience))
	for pause := 2 * time.Millisecond; time.Now().Before(deadline); pause = min(2*pause, longestPause) {
		answer, err := w.client.call(ctx, "complete", request)
		if err != nil || answer.flag(1) {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pause):
		}
	}
	return errors.New("the file cannot be closed, since too few data nodes have reported its last block")
}

// Abandon lets go of everything, and leaves the file as it is.
func (w *Writer) Abandon() {
	w.stop()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.current != nil {
		w.current.disconnect()
	}
	w.pending, w.current, w.failure = nil, nil, fs.ErrClosed
}
