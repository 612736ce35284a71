package lines

import (
	"context"
	"io"
	"sync"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/parallel"
)

// An ahead holds so many blocks at most, and starts only after as many, since most readers want only a file's start.
const aheadBlocks = 4

// ahead reads a slow source, such as a decompressor, on a free worker while its own reader parses the text.
// Without a free worker it reads when it is asked. It is for one goroutine.
type ahead struct {
	ctx    context.Context
	source io.Reader
	file   *format.Handle // that the source reads
	passed int64          // bytes
	piece  []byte         // that is being handed out
	rest   []byte         // of that

	mu      sync.Mutex
	changed sync.Cond
	ready   [][]byte // in order
	err     error    // that follows them
	helped  bool     // a helper has the source
	closed  bool
}

func newAhead(ctx context.Context, source io.Reader, file *format.Handle) *ahead {
	a := &ahead{ctx: ctx, source: source, file: file}
	a.changed.L = &a.mu
	return a
}

func (a *ahead) Read(p []byte) (n int, err error) {
	if len(a.rest) == 0 {
		if err := a.take(); err != nil {
			return 0, err
		}
	}
	if len(a.rest) == 0 {
		n, err = a.source.Read(p)
		a.err = err // No helper runs, so it needs no lock.
	} else {
		n = copy(p, a.rest)
		a.rest = a.rest[n:]
	}
	a.passed += int64(n)
	return n, err
}

// take moves to the next block that a helper has read. If it finds none, the source is the caller's.
func (a *ahead) take() error {
	a.release()
	a.mu.Lock()
	defer a.mu.Unlock()
	for {
		if !a.helped && a.err == nil && len(a.ready) <= aheadBlocks/2 && a.passed >= aheadBlocks*blockSize {
			a.file.Under(parallel.WithoutLender(a.ctx)) // The helper has no right to lend the reader's slot.
			a.helped = parallel.Aside(a.ctx, a.help)
		}
		if len(a.ready) > 0 {
			a.piece, a.rest, a.ready = a.ready[0], a.ready[0], a.ready[1:]
			return nil
		}
		if !a.helped {
			a.file.Under(a.ctx)
			return a.err
		}
		if err := a.awaitChange(); err != nil {
			return err
		}
	}
}

// awaitChange is called under the lock, which it does not hold while it waits to get its slot back.
func (a *ahead) awaitChange() error {
	defer a.mu.Lock()
	return parallel.Await(a.ctx, func() error {
		a.changed.Wait()
		a.mu.Unlock()
		return nil
	})
}

// help reads one block at least, and then more until there are enough.
func (a *ahead) help(mayGoOn func() bool) {
	for goesOn := true; goesOn; {
		block, n := blocks.Get().(*[blockSize]byte), 0
		err := parallel.Guard(func() (err error) {
			for n < blockSize && err == nil {
				var read int
				read, err = a.source.Read(block[n:])
				n += read
			}
			return err
		})
		a.mu.Lock()
		if n > 0 {
			a.ready = append(a.ready, block[:n])
		}
		goesOn = err == nil && len(a.ready) < aheadBlocks && !a.closed && mayGoOn()
		a.err, a.helped = err, goesOn
		a.changed.Signal()
		a.mu.Unlock()
	}
}

func (a *ahead) release() {
	if a.piece != nil {
		blocks.Put((*[blockSize]byte)(a.piece[:blockSize]))
		a.piece, a.rest = nil, nil
	}
}

// bufferedBytes returns the most that it holds. It takes nil for none.
func (a *ahead) bufferedBytes() int64 {
	if a == nil || a.piece == nil {
		return 0
	}
	return (aheadBlocks + 1) * blockSize
}

// stop returns once no helper reads the source.
func (a *ahead) stop() {
	a.release()
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.closed = true; a.helped; {
		a.changed.Wait()
	}
}
