package rolling

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/scratch"
)

// uploads are the files of one task whose storage gathers megabytes before it sends any. They have a budget
// apart from that of the encoders, so that a write makes the same files and row groups in every storage.
type uploads struct {
	ctx      context.Context
	budget   int64
	buffered int64
	spillDir spill.Dir
	spilled  *scratch.Space // nil until it is needed

	unfinished map[*upload]bool
	ended      []*upload // They wait to be finished together, so that their round trips overlap.
	endedBytes int64
}

// upload is a file that counts its bytes.
type upload struct {
	file     File
	buffer   storage.Buffering
	encoder  format.Encoder // once it has ended
	written  int64
	buffered int64
}

func (u *upload) Write(p []byte) (int, error) {
	u.written += int64(len(p))
	return u.file.Write(p)
}

func (s *uploads) add(file File, buffer storage.Buffering) *upload {
	if s.unfinished == nil {
		s.unfinished = map[*upload]bool{}
	}
	u := &upload{file: file, buffer: buffer}
	s.unfinished[u] = true
	return u
}

func (s *uploads) measure(u *upload) {
	now := u.buffer.Buffered()
	s.buffered += now - u.buffered
	u.buffered = now
}

// account notes what an upload holds. Past the budget, it spills the fullest down to half of that.
func (s *uploads) account(u *upload) error {
	s.measure(u)
	if s.buffered <= s.budget {
		return nil
	}
	if s.spilled == nil {
		s.spilled = scratch.New(s.spillDir)
	}
	fullestFirst := func(a, b *upload) int { return cmp.Compare(b.buffered, a.buffered) }
	for _, u := range slices.SortedFunc(maps.Keys(s.unfinished), fullestFirst) {
		if s.buffered <= s.budget/2 {
			break
		}
		if err := u.buffer.Spill(s.spilled); err != nil {
			return err
		}
		s.measure(u)
	}
	return nil
}

// end takes an upload whose encoder is closed. Finishing one reads back what it has spilled, so those that
// finish together have no more bytes in all than the budget.
func (s *uploads) end(u *upload, encoder format.Encoder) error {
	if len(s.ended) == parallel.MostRequests || s.endedBytes+u.written > s.budget {
		if err := s.finishEnded(); err != nil {
			return err
		}
	}
	u.encoder = encoder
	s.ended, s.endedBytes = append(s.ended, u), s.endedBytes+u.written
	return s.account(u)
}

func (s *uploads) finishEnded() error {
	ended := s.ended
	s.ended, s.endedBytes = nil, 0
	for _, u := range ended {
		delete(s.unfinished, u)
		s.buffered -= u.buffered
	}
	return parallel.Overlap(s.ctx, len(ended), func(ctx context.Context, i int) error {
		return ended[i].file.Finish(ctx, ended[i].encoder)
	})
}
