// Package fetch reads the files of a [storage.Remote] in few requests, which are under way before their bytes are
// needed. It is not offered to users and may change.
//
// A split states its [Needs], which are merged and cut into pieces of one request each. A [Scan] starts the pieces
// of the splits that come next, and the object from [Open] reads from them. A query's [Fetcher] bounds the requests
// and their memory, and gives scans that need the same piece one copy. All this serves only speed: what has not
// been foreseen, or has found no room, is fetched when it is read.
package fetch

import (
	"context"
	"errors"
	"io"
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/recycle"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

// Source is one version of a file in a [storage.Remote].
type Source struct {
	At      storage.Path
	Version storage.Info
	// Lasting means that other content never has the same Version, so that its bytes may be kept.
	Lasting bool
}

// Fetcher makes the requests of one query. It is safe for many goroutines.
type Fetcher struct {
	ctx      context.Context
	account  *memory.Account // may be nil
	most     int64           // the bytes for all pieces
	requests chan struct{}   // has an element for each request that is under way, unless a reader has hurried it
	running  sync.WaitGroup

	cache      *cache // nil if it is not used
	cacheBytes int64
	cached     atomic.Int64 // the bytes that it has offered to the cache

	// mu guards the rest, and the state of the fetcher's files, pieces, loads and scans.
	mu    sync.Mutex
	held  int64
	files map[Source]*file
}

// NewFetcher returns the fetcher of a query that has so many workers, and that may
// keep so many bytes for later queries. It must be closed.
func NewFetcher(ctx context.Context, account *memory.Account, workers int, cacheBytes int64) *Fetcher {
	// With this much, a worker that reads 600 MB in a second can be kept 100 ms ahead.
	const memoryShare, mostForWorker = 16, 128 << 20
	f := newFetcher(ctx, account, min(account.Limit()/memoryShare, int64(workers)*mostForWorker))
	if cacheBytes > 0 {
		f.cache, f.cacheBytes = account.Spare(func() memory.Spare { return newCache() }).(*cache), cacheBytes
	}
	return f
}

func newFetcher(ctx context.Context, account *memory.Account, most int64) *Fetcher {
	return &Fetcher{
		ctx: ctx, account: account, most: most,
		requests: make(chan struct{}, parallel.MostRequests), files: map[Source]*file{},
	}
}

// Close returns once every request has ended and its memory is free. Its scans and objects must be closed before.
func (f *Fetcher) Close() { f.running.Wait() }

// largestPiece is small enough for many to fit in memory, and for each to arrive soon over one connection.
func (f *Fetcher) largestPiece() int64 {
	const least, most, pieces = 64 << 10, 4 << 20, 8
	return min(max(roundUp(f.most/pieces+1)/2, least), most)
}

// roundUp returns the size of the recycled buffer that holds so many bytes.
func roundUp(bytes int64) int64 { return 1 << bits.Len64(uint64(max(bytes, 1)-1)) }

// file is a source that is in use. Its readers and pieces share one object.
type file struct {
	Source
	users  int
	pieces map[span]*piece

	opening sync.Once
	object  storage.Object
	err     error
}

// use returns the file of a source, which must be given to leave.
func (f *Fetcher) use(source Source) *file {
	if f.files[source] == nil {
		f.files[source] = &file{Source: source, pieces: map[span]*piece{}}
	}
	f.files[source].users++
	return f.files[source]
}

func (f *Fetcher) leave(used *file) {
	if used.users--; used.users > 0 {
		return
	}
	delete(f.files, used.Source)
	if used.object != nil {
		f.running.Go(func() { _ = used.object.Close() }) // It has only been read, so nothing is lost.
	}
}

// read fills p with one request.
func (f *file) read(ctx context.Context, p []byte, offset int64) error {
	f.opening.Do(func() {
		// It makes no request, and the object outlasts the piece that has it opened.
		f.object, f.err = f.At.Storage.(storage.Remote).OpenKnown(context.WithoutCancel(ctx), f.At.Name, f.Version)
	})
	if f.err != nil {
		return f.err
	}
	n, err := f.object.ReadAt(ctx, p, offset)
	switch {
	case n == len(p):
		return nil
	case errors.Is(err, io.EOF):
		return storage.ErrChanged
	}
	return err
}

// span is the bytes of a file from start up to end.
type span struct{ start, end int64 }

func (s span) size() int64 { return s.end - s.start }

// piece is a span that is in memory or on its way.
type piece struct {
	span
	file    *file
	holders int
	cancel  context.CancelFunc
	hurry   chan struct{} // takes an element when a reader waits, which puts the request before the others
	done    chan struct{}
	// These are the request's until done is closed.
	data []byte
	err  error
}

// hold returns the piece for a span, which must be given to release. It returns
// nil if that would take the fetcher past so many bytes, or the pool has no room.
func (f *Fetcher) hold(of *file, s span, ceiling int64) *piece {
	if p := of.pieces[s]; p != nil {
		p.holders++
		return p
	}
	size := roundUp(s.size())
	if f.held+size > ceiling || f.account != nil && !f.account.Borrow(size) {
		return nil
	}
	ctx, cancel := context.WithCancel(f.ctx)
	p := &piece{span: s, file: of, holders: 1, cancel: cancel, hurry: make(chan struct{}, 1), done: make(chan struct{})}
	f.held += size
	of.pieces[s] = p
	of.users++
	f.running.Go(func() {
		p.err = parallel.Guard(func() error { return f.request(ctx, p) })
		f.mu.Lock()
		defer f.mu.Unlock()
		close(p.done)
		f.freeIfUnused(p)
	})
	return p
}

func (f *Fetcher) request(ctx context.Context, p *piece) error {
	select {
	case f.requests <- struct{}{}:
		defer func() { <-f.requests }()
	case <-p.hurry:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	p.data = recycle.Get[byte](int(p.size()))
	return f.read(ctx, p.file, p.data, p.start)
}

// read fills data from the cache, and with one request for the rest.
func (f *Fetcher) read(ctx context.Context, from *file, data []byte, offset int64) error {
	if f.cache == nil || !from.Lasting {
		return from.read(ctx, data, offset)
	}
	missing := f.cache.read(from.Source, span{offset, offset + int64(len(data))}, data)
	if missing.size() == 0 {
		return nil
	}
	data = data[missing.start-offset : missing.end-offset]
	if err := from.read(ctx, data, missing.start); err != nil {
		return err
	}
	// A query that reads more than the cache holds would only push out its own bytes.
	if most := min(f.cacheBytes, f.account.SpareRoom()); f.cached.Add(missing.size()) <= most {
		f.cache.add(from.Source, missing, data, most)
	}
	return nil
}

// release takes nil too. It stops the request of a piece that nobody else holds.
func (f *Fetcher) release(p *piece) {
	if p == nil {
		return
	}
	if p.holders--; p.holders == 0 {
		p.cancel()
		delete(p.file.pieces, p.span)
		f.freeIfUnused(p)
	}
}

func (f *Fetcher) freeIfUnused(p *piece) {
	if p.holders > 0 || !p.isDone() {
		return
	}
	recycle.Put(&p.data)
	size := roundUp(p.size())
	if f.held -= size; f.account != nil {
		f.account.Return(size)
	}
	f.leave(p.file)
}

func (p *piece) isDone() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// await returns once the piece has arrived, and lends the caller's slot meanwhile.
func (p *piece) await(ctx context.Context) error {
	if p.isDone() {
		return p.err
	}
	select {
	case p.hurry <- struct{}{}:
	default:
	}
	return parallel.Await(ctx, func() error {
		select {
		case <-p.done:
			return p.err
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	})
}
