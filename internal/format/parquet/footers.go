package parquet

import (
	"context"
	"errors"
	"maps"
	"sync"

	"github.com/gosql-engine/gosql/internal/format"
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
	case f != nil && f.file == file:
		return f, true, nil
	case latest != nil && latest.file == file:
		return latest, false, nil
	}
	handle, err := file.Open(ctx)
	if err != nil {
		return nil, false, err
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
