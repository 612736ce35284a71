package protocol

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"sort"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/network"
)

// Reader reads one version of a file. It holds nothing open, and is safe for many goroutines.
type Reader struct {
	client  Client
	name    string
	version storage.Info
	blocks  atomic.Pointer[[]block] // nil until they are located, and after a failure

	locating chan struct{} // a lock whose wait can be cancelled, for the next field
	located  *storage.Info // the file as it was first located
}

// NewReader returns a reader that has asked nothing yet. The version may lack its identity.
func (c Client) NewReader(name string, version storage.Info) *Reader {
	return &Reader{client: c, name: name, version: version, locating: make(chan struct{}, 1)}
}

// Locate finds out now whether the file can be read.
func (r *Reader) Locate(ctx context.Context) error {
	_, err := r.locate(ctx)
	return err
}

func (r *Reader) locate(ctx context.Context) ([]block, error) {
	if blocks := r.blocks.Load(); blocks != nil {
		return *blocks, nil
	}
	select {
	case r.locating <- struct{}{}:
		defer func() { <-r.locating }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if blocks := r.blocks.Load(); blocks != nil {
		return *blocks, nil
	}
	blocks, err := r.askForBlocks(ctx)
	if errors.Is(err, fs.ErrNotExist) && r.located != nil {
		return nil, fmt.Errorf("%w: it was deleted", storage.ErrChanged)
	}
	if err != nil {
		return nil, err
	}
	r.blocks.Store(&blocks)
	return blocks, nil
}

func (r *Reader) askForBlocks(ctx context.Context) (blocks []block, err error) {
	const from, length = 0, math.MaxInt64
	request := message{}.withText(1, r.name).withNumber(2, from).withNumber(3, length)
	answer, err := r.client.call(ctx, "getBlockLocations", request)
	if err != nil {
		return nil, err
	}
	// The answer does not say whose blocks these are. They are our version's if that still has the name afterwards.
	now, err := r.client.Stat(ctx, r.name)
	if err != nil {
		return nil, err
	}
	file := answer.child(1) // LocatedBlocksProto
	switch {
	case file.flag(3): // Its length is not known, and may end in the middle of a row.
		return nil, errors.New("the file is still open for writing; if its writer is dead, run hdfs debug recoverLease")
	case file.child(6) != nil:
		return nil, Unsupported("reading in an encryption zone")
	case file.child(7) != nil:
		return nil, Unsupported("reading an erasure-coded file")
	case file.number(1) != r.version.Size || !r.isOurs(now):
		return nil, storage.ErrChanged
	}
	r.located = &now
	for _, located := range file.children(2) {
		blocks = append(blocks, r.client.blockIn(located))
	}
	return blocks, nil
}

func (r *Reader) isOurs(now storage.Info) bool {
	if r.located != nil { // A file that is truncated and then appended to keeps its id.
		return now.Identity == r.located.Identity && now.Modified.Equal(r.located.Modified)
	}
	return r.version.Identity == "" || now.Identity == r.version.Identity
}

// ReadAt is that of [io.ReaderAt]. It goes on where it was after a failure, for as long as it makes progress.
func (r *Reader) ReadAt(ctx context.Context, p []byte, offset int64) (n int, err error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	wanted := int(min(int64(len(p)), max(r.version.Size-offset, 0)))
	for n < wanted && err == nil {
		err = network.Retry(ctx, func() error {
			got, err := r.readSome(ctx, p[n:wanted], offset+int64(n))
			n += got
			return err
		})
	}
	if errors.Is(err, network.ErrGaveUp) {
		err = r.explain(ctx, err)
	}
	if err == nil && n < len(p) {
		return n, io.EOF
	}
	return n, err
}

// explain returns the reason why no data node would serve, if the name node knows one. It does not wait long for that.
func (r *Reader) explain(ctx context.Context, failure error) error {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	if _, err := r.client.defaults(ctx); errors.Is(err, errEncrypted) {
		return err
	}
	return failure
}

// readSome reads from the first replica that gives anything of the block at an offset.
func (r *Reader) readSome(ctx context.Context, p []byte, offset int64) (int, error) {
	blocks, err := r.locate(ctx)
	if err != nil {
		return 0, err
	}
	at := sort.Search(len(blocks), func(i int) bool { return blocks[i].offset+blocks[i].size > offset })
	if at == len(blocks) || blocks[at].offset > offset {
		return 0, fmt.Errorf("the name node knows no block at byte %d", offset)
	}
	b := blocks[at]
	p = p[:min(int64(len(p)), b.offset+b.size-offset)]
	failure, corrupt := errors.New("no data node has it"), 0
	for _, holder := range soundFirst(b.replicas) {
		var n int
		err := route{address: holder.address, policy: r.client.Policy}.exchange(ctx, func(conn *connection) (err error) {
			n, err = conn.readBlock(b, p, offset-b.offset)
			return err
		})
		if n > 0 {
			return n, nil
		}
		if ctx.Err() != nil {
			return 0, context.Cause(ctx)
		}
		suspect(holder.address)
		failure = fmt.Errorf("data node %s: %w", holder.address, err)
		if errors.Is(err, errChecksum) {
			corrupt++
		}
	}
	failure = fmt.Errorf("the block at byte %d cannot be read: %w", b.offset, failure)
	if corrupt > 0 && corrupt == len(b.replicas) {
		return 0, failure
	}
	r.blocks.Store(nil) // The replicas may have moved, the token may have expired, or the file may be gone.
	return 0, network.Transient(failure)
}

// readBlock fills p from an offset within a block.
func (c *connection) readBlock(b block, p []byte, offset int64) (n int, err error) {
	request := message{}.with(1, b.operation("gosql")).withNumber(2, offset).withNumber(3, int64(len(p)))
	answer, err := c.start(readBlock, request) // OpReadBlockProto
	if err != nil {
		return 0, err
	}
	sums, err := checksumsIn(answer.child(4).child(1))
	if err != nil {
		return 0, err
	}
	for {
		received, err := c.receivePacket(sums)
		if err != nil {
			return n, err
		}
		if n < len(p) {
			skip := offset + int64(n) - received.offset // Packets hold whole chunks.
			if skip < 0 || skip >= int64(len(received.data)) {
				return n, errNotHDFS
			}
			n += copy(p[n:], received.data[skip:])
		}
		if received.isLast {
			const checksumOK = 6 // The data node then takes another request.
			return n, c.send(protowire.AppendBytes(nil, message{}.withNumber(1, checksumOK)))
		}
	}
}

// suspects holds the addresses of data nodes that have failed within the last minute, so that a dead one does not
// cost every read a wait.
var suspects sync.Map

func suspect(address string) {
	if _, known := suspects.LoadOrStore(address, true); !known {
		time.AfterFunc(time.Minute, func() { suspects.Delete(address) })
	}
}

// soundFirst otherwise keeps the name node's order, which has the nearest first.
func soundFirst(replicas []replica) []replica {
	var sound, suspected []replica
	for _, r := range replicas {
		if _, ok := suspects.Load(r.address); ok {
			suspected = append(suspected, r)
		} else {
			sound = append(sound, r)
		}
	}
	return append(sound, suspected...)
}
