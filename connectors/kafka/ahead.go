package kafka

import (
	"context"
	"sync"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/parallel"
)

// pieces gives the pieces of some spans in order, and fetches those that come next meanwhile.
// It is for one goroutine.
type pieces struct {
	*snapshot
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	unasked   []span
	asked     []*fetching // one for each span that is begun
	mostBytes int64       // of one fetch

	budget  *format.Budget
	current int64 // the bytes that are charged for the piece that was given last
}

type fetching struct {
	wanted span
	bytes  int64 // that are asked for, and charged
	done   chan struct{}
	piece  piece
	err    error
}

func newPieces(ctx context.Context, s *split, budget *format.Budget, mostBytes int64) *pieces {
	p := &pieces{snapshot: s.snapshot, unasked: s.spans, budget: budget, mostBytes: min(s.fetchBytes, mostBytes)}
	p.ctx, p.cancel = context.WithCancel(parallel.WithoutLender(ctx))
	return p
}

// next returns a piece that is good until the next call, or one of size 0 at the end.
func (p *pieces) next() (piece, error) {
	p.budget.Give(p.current)
	p.current = 0
	if err := p.askAhead(); err != nil || len(p.asked) == 0 {
		return piece{}, err
	}
	f := p.asked[0]
	if <-f.done; f.err != nil {
		return piece{}, f.err
	}
	p.current = f.bytes
	if err := p.budget.Reach(&p.current, int64(cap(f.piece.batches))); err != nil {
		return piece{}, err
	}
	rest := f.wanted
	if rest.from = f.piece.until; rest.size() == 0 {
		p.asked[0], p.asked = nil, p.asked[1:]
		return f.piece, p.askAhead()
	}
	var err error
	p.asked[0], err = p.ask(rest)
	return f.piece, err
}

// askAhead begins more spans while those that are begun are small, so that many partitions share their round trips.
func (p *pieces) askAhead() error {
	const mostSpans = 8
	var bytes int64
	for _, f := range p.asked {
		bytes += f.bytes
	}
	for len(p.unasked) > 0 && len(p.asked) < mostSpans && bytes < p.mostBytes {
		f, err := p.ask(p.unasked[0])
		if err != nil {
			return err
		}
		p.asked, p.unasked, bytes = append(p.asked, f), p.unasked[1:], bytes+f.bytes
	}
	return nil
}

func (p *pieces) ask(wanted span) (*fetching, error) {
	f := &fetching{wanted: wanted, bytes: p.bytesFor(wanted), done: make(chan struct{})}
	if err := p.budget.Take(f.bytes); err != nil {
		return nil, err
	}
	p.running.Go(func() {
		defer close(f.done)
		f.err = parallel.Guard(func() (err error) {
			f.piece, err = p.fetch(p.ctx, wanted, f.bytes)
			return err
		})
	})
	return f, nil
}

// bytesFor guesses what a span takes, since a broker fills its answer with records from beyond the span.
func (p *pieces) bytesFor(wanted span) int64 {
	const spare = 32 << 10 // for the parts of the first and the last record batch that lie outside
	perOffset := p.client.bytesPerOffset.Load()
	if perOffset == 0 || wanted.size() > p.mostBytes/perOffset {
		return p.mostBytes
	}
	expected := wanted.size() * perOffset
	return min(expected+expected/8+spare, p.mostBytes)
}

func (p *pieces) close() {
	p.cancel()
	p.running.Wait()
}
