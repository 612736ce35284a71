package fetch

import (
	"context"
)

// Plan describes the splits of a scan, which are numbered from 0.
type Plan struct {
	Splits int
	// Needs is called under a lock, and must be quick.
	Needs func(split int) Needs
	// Firsts are the splits with which the workers start, if each has a run of its own. Otherwise it is just 0.
	Firsts []int
	// Next returns the split that a worker is likely to read after one, or Splits. Nil stands for the next number.
	Next func(split int) int
	// Wary means that the scan may stop early, so that it fetches no further ahead than it has come.
	Wary bool
}

const (
	// firstWindow is how far ahead a scan starts out that is not wary: about what two workers read in 30 ms.
	firstWindow = 32 << 20
	// leastSplit is what a smaller split counts as, since it costs a request all the same.
	leastSplit = 64 << 10
	// A scan looks so many splits ahead of a worker: few until it knows whether doubtful ranges are read.
	fewSplits, mostSplits = 8, 128
)

// Scan keeps the requests for a plan's splits ahead of their readers. It is safe for many goroutines.
type Scan struct {
	Plan
	fetcher *Fetcher
	loads   map[int]*load // of the splits that are to come
	begun   []bool
	// window is how many bytes are fetched ahead of a worker. It grows by what has been read.
	window int64
	// trust is, for each doubt, not negative while such ranges are fetched ahead.
	trust [doubts]int
	// unsure is set from when a doubtful range is fetched on trust, until a reader has shown whether that pays.
	unsure, informed bool
}

// NewScan starts to fetch the first splits of a plan. The scan must be closed.
func (f *Fetcher) NewScan(plan Plan) *Scan {
	s := f.newScan(plan)
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, first := range plan.Firsts {
		s.fillFrom(first, s.window)
	}
	return s
}

func (f *Fetcher) newScan(plan Plan) *Scan {
	s := &Scan{Plan: plan, fetcher: f, loads: map[int]*load{}, begun: make([]bool, plan.Splits)}
	s.trust[IfFound] = -1
	if plan.Wary {
		s.widen(firstPiece)
	} else {
		s.widen(firstWindow / int64(max(len(plan.Firsts), 1)))
	}
	return s
}

// widen adds to the window, up to a worker's share of the memory for splits that are to come.
func (s *Scan) widen(bytes int64) {
	s.window = min(s.window+bytes, s.fetcher.most/2/int64(max(len(s.Firsts), 1)))
}

// Read calls read with the context under which [Open] finds what has been fetched for a split.
func (s *Scan) Read(ctx context.Context, split int, read func(context.Context) error) error {
	l := s.begin(split)
	if l == nil {
		return read(ctx)
	}
	defer s.end(l)
	return read(context.WithValue(ctx, loadKey{}, l))
}

type loadKey struct{}

func (s *Scan) begin(split int) *load {
	s.fetcher.mu.Lock()
	defer s.fetcher.mu.Unlock()
	l := s.loadOf(split)
	s.begun[split] = true
	delete(s.loads, split)
	if l != nil {
		s.advance(l)
	}
	return l
}

func (s *Scan) end(l *load) {
	s.fetcher.mu.Lock()
	defer s.fetcher.mu.Unlock()
	for doubt, doubted := range l.doubted {
		if doubted && !l.confirmed[doubt] {
			s.judge(Doubt(doubt), -1)
		}
	}
	s.widen(max(l.left, leastSplit))
	l.close()
}

// Skip lets go of a split that will not be read. It takes a nil scan too.
func (s *Scan) Skip(split int) {
	if s == nil {
		return
	}
	s.fetcher.mu.Lock()
	defer s.fetcher.mu.Unlock()
	s.begun[split] = true
	if l := s.loads[split]; l != nil {
		delete(s.loads, split)
		l.close()
	}
}

// Close stops the requests for the splits that have not been read.
func (s *Scan) Close() {
	s.fetcher.mu.Lock()
	defer s.fetcher.mu.Unlock()
	for _, l := range s.loads {
		l.close()
	}
	clear(s.loads)
}

// loadOf returns the load of a split, or nil if it needs nothing of a remote file.
func (s *Scan) loadOf(split int) *load {
	if l := s.loads[split]; l != nil {
		l.addTrusted()
		return l
	}
	needs := s.Needs(split)
	if len(needs.Ranges) == 0 {
		return nil
	}
	l := s.newLoad(needs.Source, split)
	for _, r := range needs.Ranges {
		if r.Doubt != Certain {
			l.doubted[r.Doubt] = true
			s.unsure = s.unsure || !s.informed && s.trust[r.Doubt] >= 0
		}
	}
	l.doubtful = needs
	l.addTrusted()
	s.loads[split] = l
	return l
}

// judge moves the trust in a doubt. The bounds let a few splits in a row turn it.
func (s *Scan) judge(doubt Doubt, by int) {
	const least, most = -2, 3
	s.trust[doubt] = min(max(s.trust[doubt]+by, least), most)
	s.unsure, s.informed = false, true
}

// advance fills the window of the worker that reads a load.
func (s *Scan) advance(l *load) {
	if l.fill(s.window, s.fetcher.most) && l.split >= 0 {
		s.fillFrom(s.after(l.split), s.window-max(l.left, leastSplit))
	}
}

// fillFrom starts so many bytes of the splits from one on. Half of the memory is left for those that are being read.
func (s *Scan) fillFrom(split int, bytes int64) {
	for seen := 0; split < s.Splits && bytes > 0; split = s.after(split) {
		if seen++; seen > mostSplits || seen > fewSplits && s.unsure {
			return
		}
		if s.begun[split] {
			continue
		}
		if l := s.loadOf(split); l != nil {
			if !l.fill(bytes, s.fetcher.most/2) {
				return
			}
			bytes -= max(l.left, leastSplit)
		}
	}
}

func (s *Scan) after(split int) int {
	if s.Next == nil {
		return split + 1
	}
	return s.Next(split)
}
