package lines

import (
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/format"
)

// HeadBytes is how much of a file's text a [format.Guess] is made from.
const HeadBytes = 256 << 10

// Findings is what the scans of a [format.Guess] have found in the ranges that they read to the end.
// The zero value is ready, and safe for many goroutines.
type Findings[T any] struct {
	mu              sync.Mutex
	byStart         map[rangeStart]finding[T]
	closed, refuted atomic.Bool
}

type rangeStart struct {
	file format.File
	from int64
}

type finding[T any] struct {
	to    int64
	found T
}

// IsOpen reports whether scans should still look at what they read.
func (f *Findings[T]) IsOpen() bool { return !f.closed.Load() }

// Add keeps what was found in a whole range.
func (f *Findings[T]) Add(r Range, found T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.byStart == nil {
		f.byStart = map[rangeStart]finding[T]{}
	}
	f.byStart[rangeStart{r.File, r.From}] = finding[T]{r.To, found}
}

// Refute marks the guess as wrong, so that nothing which its scans give is used. It reports false if that comes too late.
func (f *Findings[T]) Refute() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.IsOpen() {
		f.refuted.Store(true)
	}
	return f.IsRefuted()
}

// IsRefuted reports whether the guess is known to be wrong. Scans then only look, and give no more rows.
func (f *Findings[T]) IsRefuted() bool { return f.refuted.Load() }

// Close ends the looking. IsRefuted does not change after it.
func (f *Findings[T]) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed.Store(true)
}

// Take removes the findings of a file. It returns them in order if they cover all of it, and otherwise nil.
func (f *Findings[T]) Take(file format.File) (all []T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for at := (rangeStart{file, 0}); at.from < file.Size; {
		next, ok := f.byStart[at]
		if !ok {
			return nil
		}
		delete(f.byStart, at)
		all = append(all, next.found)
		at.from = next.to
	}
	return all
}

// StopAtHead leaves out the records that start after the first [HeadBytes] of the text.
func (r *Reader) StopAtHead() { r.end = HeadBytes }

// StopsEarly reports whether the file may go on after the last record, once that has been returned.
func (r *Reader) StopsEarly() bool { return !r.done || r.at < len(r.buf) }

// HeadSplit returns the split of the records that start in the first [HeadBytes] of a file's text.
func (d Dialect) HeadSplit(file format.File, newReader func(*Reader) (format.Reader, error)) []format.Split {
	return d.SplitsOf([]Range{All(file)}, func(r *Reader) (format.Reader, error) {
		r.StopAtHead()
		return newReader(r)
	})
}
