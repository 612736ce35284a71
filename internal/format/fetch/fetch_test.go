package fetch

import (
	"bytes"
	"context"
	"io"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

// served is a remote storage with one object, which is its own open form.
type served struct {
	storage.Remote
	content      []byte
	stall        chan struct{} // if not nil, each read sends on it and then waits to be cancelled
	reads, bytes atomic.Int64
	open         atomic.Int64
}

func newServed(size int) (*served, Source) {
	s := &served{content: make([]byte, size)}
	_, _ = rand.NewChaCha8([32]byte{}).Read(s.content)
	return s, Source{At: storage.Path{Storage: s}, Version: s.Info(), Lasting: true}
}

func (s *served) OpenKnown(context.Context, string, storage.Info) (storage.Object, error) {
	s.open.Add(1)
	return s, nil
}

func (s *served) Info() storage.Info { return storage.Info{Size: int64(len(s.content))} }

func (s *served) Close() error {
	s.open.Add(-1)
	return nil
}

func (s *served) ReadAt(ctx context.Context, p []byte, offset int64) (int, error) {
	s.reads.Add(1)
	s.bytes.Add(int64(len(p)))
	if s.stall != nil {
		s.stall <- struct{}{}
		<-ctx.Done()
		return 0, ctx.Err()
	}
	return bytes.NewReader(s.content).ReadAt(p, offset)
}

// Whatever has been announced, however little memory there is, and whatever the cache has, a read gives the file's bytes.
func TestAnyReadGivesTheContent(t *testing.T) {
	const size = 3 << 20
	s, source := newServed(size)
	random := rand.New(rand.NewPCG(1, 2))
	anyRange := func() Range {
		start := random.Int64N(size+2000) - 1000
		return Range{start, start + random.Int64N(1<<random.IntN(21)) - 1, Doubt(random.IntN(int(doubts)))}
	}
	pools := []*memory.Pool{memory.NewPool(1), memory.NewPool(4 << 20), memory.NewPool(1 << 30)}
	for round := range 150 {
		pool := pools[round%len(pools)]
		f := NewFetcher(t.Context(), pool.Open(2), 2, int64(random.IntN(3))<<20)
		needs := make([]Needs, 4)
		for i := range needs {
			needs[i] = Needs{source, []Range{anyRange(), anyRange(), anyRange()}, random.IntN(2) == 0}
		}
		plan := Plan{Splits: len(needs), Needs: func(i int) Needs { return needs[i] }, Firsts: []int{0}, Wary: round%2 == 0}
		scan := f.NewScan(plan)
		for _, split := range random.Perm(len(needs))[1:] {
			require.NoError(t, scan.Read(t.Context(), split, func(ctx context.Context) error {
				o, at := Open(ctx, source), max(needs[split].Ranges[0].Start, 0)
				for range 12 {
					read := o.ReadAt
					switch random.IntN(8) {
					case 0:
						at = max(anyRange().Start, 0)
					case 1:
						o.Expect([]Range{anyRange()}, false)
					case 2:
						read = o.PeekAt
					}
					got := make([]byte, 1+random.IntN(1<<random.IntN(19)))
					n, err := read(ctx, got, at)
					want := s.content[min(at, size):min(at+int64(len(got)), size)]
					require.True(t, bytes.Equal(want, got[:n]), "round %d", round)
					if n < len(got) {
						require.ErrorIs(t, err, io.EOF)
					} else {
						require.NoError(t, err)
					}
					require.LessOrEqual(t, pool.Used(), pool.Limit()/8)
					at += int64(n)
				}
				return o.Close()
			}))
		}
		scan.Close()
		f.Close()
		require.Zero(t, pool.Used())
		require.Zero(t, s.open.Load())
	}
}

func TestNearRangesAreMerged(t *testing.T) {
	const k = 1 << 10
	ranges := []Range{
		{Start: 104 * k, End: 200 * k}, {Start: 0, End: 100 * k}, // a tiny gap
		{Start: 250 * k, End: 300 * k},                              // a gap that is small beside them
		{Start: 600 * k, End: 610 * k},                              // one that is not
		{Start: 610 * k, End: 5000 * k}, {Start: 9000 * k, End: -1}, // too large to join, and empty
	}
	want := []span{{0, 300 * k}, {600 * k, 610 * k}, {610 * k, 4000 * k}}
	assert.Equal(t, want, spansOf(ranges, 4000*k, 1024*k))
}

func TestReadsThatFollowEachOtherAreFetchedAhead(t *testing.T) {
	s, source := newServed(8 << 20)
	o, block := Open(t.Context(), source), make([]byte, 4<<10)
	for at := 0; at < len(s.content); at += len(block) {
		_, err := o.ReadAt(t.Context(), block, int64(at))
		require.NoError(t, err)
	}
	require.NoError(t, o.Close())
	assert.LessOrEqual(t, s.reads.Load(), int64(20))
	assert.EqualValues(t, len(s.content), s.bytes.Load())
}

func TestAReaderLendsItsSlotAndCancellingFreesAll(t *testing.T) {
	const splits = 10
	s, source := newServed(splits << 10)
	s.stall = make(chan struct{}, splits)
	pool := memory.NewPool(1 << 30)
	f := NewFetcher(t.Context(), pool.Open(1), 1, 0)
	scan := f.NewScan(Plan{Splits: splits, Firsts: []int{0}, Needs: func(i int) Needs {
		return Needs{Source: source, Ranges: []Range{{Start: int64(i) << 10, End: int64(i+1) << 10}}}
	}})
	for range splits {
		<-s.stall
	}
	assert.Positive(t, pool.Used())

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ctx = parallel.WithLender(ctx, func(wait func()) error {
		cancel() // Nothing else ends the wait.
		wait()
		return nil
	})
	require.ErrorIs(t, scan.Read(ctx, 0, func(ctx context.Context) error {
		o := Open(ctx, source)
		defer func() { assert.NoError(t, o.Close()) }()
		_, err := o.ReadAt(ctx, make([]byte, 1), 0)
		return err
	}), context.Canceled)
	scan.Close()
	f.Close()
	assert.Zero(t, pool.Used())
	assert.EqualValues(t, splits, s.reads.Load())
}
