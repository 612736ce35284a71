package parquet

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/fetch"
	"github.com/gosql-engine/gosql/internal/parallel"
)

// footers keeps the footers of a table's files, as far as their share of memory goes. It is safe for many goroutines.
type footers struct {
	most     int64 // the bytes for all that are kept; a single one may take four times as much while it is in use
	annotate bool

	mu     sync.Mutex
	kept   map[string]*footer // by path
	size   int64
	latest *footer // of those that there was no room for
}

// get returns the footer of this version of a file, and whether it is kept. One that is not must not be held on to.
func (s *footers) get(ctx context.Context, file format.File) (f *footer, kept bool, err error) {
	s.mu.Lock()
	f, latest := s.kept[file.Path], s.latest
	s.mu.Unlock()
	switch {
	case f != nil && f.file.Same(file):
		return f, true, nil
	case latest != nil && latest.file.Same(file):
		return latest, false, nil
	}
	handle, err := file.Open(ctx)
	if err != nil {
		return nil, false, err
	}
	if file.IsRemote() {
		handle.Expect(likelyFooter(file))
	}
	f, err = readFooter(handle, file, 4*s.most)
	if err := errors.Join(err, handle.Close()); err != nil {
		return nil, false, err
	}
	if s.annotate {
		f.annotate()
	}
	return f, s.keep(f), nil
}

// likelyFooter returns the end of a file, which holds its footer unless that is unusually large.
func likelyFooter(file format.File) fetch.Range {
	const share, least, most = 1024, 32 << 10, 512 << 10
	return fetch.Range{Start: file.Size - min(max(file.Size/share, least), most), End: file.Size}
}

// inOrder calls use for each file with its footer, or with why that cannot be read, until use fails.
// The footers of remote files are fetched many at a time.
func (s *footers) inOrder(ctx context.Context, list []format.File, use func(format.File, *footer, error) error) error {
	type outcome struct {
		footer *footer // nil if it has to be read again, as there was no room for it
		err    error
	}
	for files := range slices.Chunk(list, 4*parallel.MostRequests) {
		var ahead []outcome
		if len(files) > 1 && files[0].IsRemote() {
			var held atomic.Int64
			ahead, _ = format.GatherFiles(ctx, files, format.Metadata, func(ctx context.Context, i int) (outcome, error) {
				f, kept, err := s.get(ctx, files[i])
				if err == nil && !kept && held.Add(f.size) > s.most {
					f = nil
				}
				return outcome{f, err}, err
			})
		}
		for i, file := range files {
			if err := ctx.Err(); err != nil {
				return err
			}
			var next outcome
			if ahead != nil {
				next = ahead[i]
			}
			if next.footer == nil && next.err == nil {
				next.footer, _, next.err = s.get(ctx, file)
			}
			if err := use(file, next.footer, next.err); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *footers) keep(f *footer) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.kept[f.file.Path]; old != nil {
		s.size -= old.size
		delete(s.kept, f.file.Path)
	}
	if s.size+f.size > s.most {
		s.latest = f
		return false
	}
	s.kept[f.file.Path], s.size = f, s.size+f.size
	return true
}

// keepOnly forgets the files that are not listed.
func (s *footers) keepOnly(list []format.File) {
	listed := make(map[string]bool, len(list))
	for _, file := range list {
		listed[file.Path] = true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.kept, func(path string, f *footer) bool {
		if !listed[path] {
			s.size -= f.size
		}
		return !listed[path]
	})
}
