package fetch

import (
	"context"
	"io"
	"io/fs"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

// Object is a remote file that is open. Unlike other objects, it is for one goroutine at a time.
type Object struct {
	load    *load
	fetcher *Fetcher
	// owns says what the object has made for itself, as no scan has foreseen it.
	ownsLoad, ownsFetcher bool

	// guessed is the lane for the last read that nobody has announced, or nil.
	guessed *lane
	// Such reads have followed each other closely so many times in a row, up to an offset.
	streak  int
	reached int64
}

// Open returns a source's object without a request. A read fails with [storage.ErrChanged] if the version is gone.
func Open(ctx context.Context, source Source) *Object {
	// alone is the memory for a file that is read outside a query, as when a schema is inferred.
	const alone = 16 << 20
	o := &Object{}
	l, inScan := ctx.Value(loadKey{}).(*load)
	if inScan {
		o.fetcher = l.scan.fetcher
	} else {
		o.fetcher, o.ownsFetcher = newFetcher(ctx, nil, alone), true
	}
	o.fetcher.mu.Lock()
	defer o.fetcher.mu.Unlock()
	if !inScan || l.isRead || l.file.Source != source {
		l, o.ownsLoad = o.fetcher.newScan(Plan{Wary: true}).newLoad(source, -1), true
	}
	o.load, l.isRead = l, true
	return o
}

// Info implements [storage.Object].
func (o *Object) Info() storage.Info { return o.load.file.Version }

// Expect starts to fetch ranges that the reader now knows it will read. They are as in [Needs].
func (o *Object) Expect(ranges []Range, inOrder bool) {
	o.fetcher.mu.Lock()
	defer o.fetcher.mu.Unlock()
	l := o.load
	for _, r := range ranges {
		if r.Doubt != Certain && !l.confirmed[r.Doubt] {
			l.confirmed[r.Doubt] = true
			l.scan.judge(r.Doubt, 2) // A wait costs more than a needless request does.
		}
	}
	l.add(ranges, inOrder)
	l.scan.advance(l)
}

// ReadAt is that of [io.ReaderAt]. It lets go of what comes before the offset in the same range.
func (o *Object) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	return o.read(ctx, p, offset, o.arrive)
}

// PeekAt is ReadAt for a look ahead, which neither starts nor lets go of a piece.
func (o *Object) PeekAt(ctx context.Context, p []byte, offset int64) (int, error) {
	return o.read(ctx, p, offset, func(want span) *piece {
		if in, i := o.load.find(want.start); in != nil {
			return in.slots[i].piece
		}
		return nil
	})
}

// read copies from the pieces that pieceFor gives. Where it gives none, the rest takes a request of its own.
func (o *Object) read(ctx context.Context, p []byte, offset int64, pieceFor func(span) *piece) (n int, err error) {
	switch {
	case o.load == nil:
		return 0, fs.ErrClosed
	case offset < 0:
		return 0, fs.ErrInvalid
	}
	end := min(offset+int64(len(p)), o.Info().Size)
	for at := offset; at < end; at = offset + int64(n) {
		o.fetcher.mu.Lock()
		from := pieceFor(span{at, end})
		o.fetcher.mu.Unlock()
		rest := p[n : end-offset]
		if from == nil {
			if err := parallel.Await(ctx, func() error { return o.fetcher.read(ctx, o.load.file, rest, at) }); err != nil {
				return n, err
			}
			n += len(rest)
			break
		}
		if err := from.await(ctx); err != nil {
			return n, err
		}
		n += copy(rest, from.data[at-from.start:])
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// arrive moves the reader to a span, and returns the piece in which that starts if there is room for it.
func (o *Object) arrive(want span) *piece {
	l := o.load
	in, i := l.find(want.start)
	if in == nil {
		if in = o.guess(want); in == nil {
			return nil
		}
	}
	if in == o.guessed {
		o.reached = want.end
	}
	// A read may start a little before the end of the last, as when a page's body follows a look at its header.
	const lookBack = 16 << 10
	before := i
	if i > in.passed && want.start-in.slots[i].start < lookBack {
		before--
	}
	l.scan.widen(l.pass(in, before))
	l.start(&in.slots[i], o.fetcher.most)
	if i >= in.begun {
		in.begun = i + 1
		if i > 0 || len(in.slots) > 1 && !l.scan.Wary {
			l.scan.advance(l)
		}
	}
	return in.slots[i].piece
}

// guess returns a lane for a read that nobody has announced, or nil. It takes a few more bytes
// than are asked for, and goes on ahead once several reads have followed each other.
func (o *Object) guess(want span) *lane {
	const least, longest, inARow = 16 << 10, 256 << 20, 2
	l, largest := o.load, o.fetcher.largestPiece()
	if gap := want.start - o.reached; o.reached > 0 && gap >= 0 && gap <= largestGap/4 {
		o.streak++
	} else {
		o.streak = 0
	}
	if o.guessed != nil {
		l.drop(o.guessed)
	}
	o.guessed, o.reached = nil, want.end
	switch {
	case o.streak >= inARow:
		want.end = min(want.start+longest, o.Info().Size)
	case want.size() < least:
		want.end = min(want.start+least, o.Info().Size)
	default:
		return nil
	}
	o.guessed = l.addLane(cut([]span{want}, min(firstPiece, largest), largest))
	return o.guessed
}

// Close stops the requests that only this object has needed.
func (o *Object) Close() error {
	if o.load == nil {
		return fs.ErrClosed
	}
	o.fetcher.mu.Lock()
	if o.ownsLoad {
		o.load.close()
	} else if o.guessed != nil {
		o.load.drop(o.guessed)
	}
	o.load.isRead, o.load = false, nil
	o.fetcher.mu.Unlock()
	if o.ownsFetcher {
		o.fetcher.Close()
	}
	return nil
}
