package modeltest_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/storagetest"
)

// stepper runs writes in a goroutine that makes a call of its storage only when it is told to.
type stepper struct {
	oneCall sync.Mutex
	waiting chan struct{} // gets a value ahead of each call, and is closed at the end
	proceed chan error    // what the hook returns

	// These may be read while the goroutine waits.
	done int // how many of the writes have taken effect
	err  error
}

// launch starts some writes, which end at the first that fails. It returns when they wait at their first call.
func (w *world) launch(writes []write, isFenced bool) *stepper {
	s := &stepper{waiting: make(chan struct{}), proceed: make(chan error)}
	hook := storagetest.Hook(func(storagetest.Call) error {
		s.oneCall.Lock()
		defer s.oneCall.Unlock()
		s.waiting <- struct{}{}
		return <-s.proceed
	})
	if !isFenced {
		hook = unfenced(hook)
	}
	w.writer.SetHook(hook)
	go func() {
		defer close(s.waiting)
		defer w.writer.SetHook(nil)
		for i := 0; i < len(writes) && s.err == nil; i++ {
			if s.err = w.try(writes[i]); took(s.err) {
				s.done++
			}
		}
	}()
	<-s.waiting
	w.t.Cleanup(s.finish)
	return s
}

// answer ends the call that waits, and reports whether there is another.
func (s *stepper) answer(err error) bool {
	select {
	case s.proceed <- err:
	case <-s.waiting:
		return false
	}
	_, more := <-s.waiting
	return more
}

func (s *stepper) advance(calls int) bool {
	for range calls {
		if !s.answer(nil) {
			return false
		}
	}
	return true
}

func (s *stepper) finish() { s.advance(math.MaxInt) }

// TestRandomInterleavings moves a writer on by some steps at the calls of a reader. At some step the writer may fail
// or die, and its remains meet the next round's writes and reads. Either side may go on without the fence.
func TestRandomInterleavings(t *testing.T) {
	t.Parallel()
	for seed, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, k, uint64(seed))
			for round := range *rounds {
				w.interleave(fmt.Sprint("round ", round))
			}
			w.checkRecovery("at the end")
		})
	}
}

var rounds = flag.Int("rounds", 60, "how many rounds TestRandomInterleavings plays on each kind of table")

func (w *world) interleave(note string) {
	states := []state{w.now}
	var writes []write
	for i := range 3 {
		writes = append(writes, w.anyWrite(states[i]))
		states = append(states, writes[i].after)
		note += "\n" + writes[i].sql
	}
	fault := []error{nil, storagetest.ErrInjected, storagetest.ErrDied}[w.IntN(3)]
	faultAt, longestStride := w.IntN(150), 5<<w.IntN(5)
	readerIsFenced, writerIsFenced := w.IntN(2) == 0, w.IntN(4) == 0
	strides := rand.New(rand.NewPCG(w.Uint64(), 0))

	writer := w.launch(writes, writerIsFenced)
	var mu sync.Mutex
	steps, running := 0, true
	hook := storagetest.Hook(func(storagetest.Call) error {
		mu.Lock()
		defer mu.Unlock()
		for left := strides.IntN(longestStride) * strides.IntN(2); left > 0 && running; left-- {
			if steps++; steps == faultAt {
				running = writer.answer(fault)
			} else {
				running = writer.answer(nil)
			}
		}
		return nil
	})
	if !readerIsFenced {
		hook = unfenced(hook)
	}
	w.reader.SetHook(hook)
	for oldest := 0; running; {
		q := w.questions()[strides.IntN(len(w.questions()))]
		oldest = max(oldest, writer.done)
		answer, err := w.ask(q)
		newest := writer.done
		if running {
			newest = min(newest+1, len(writes))
		}
		require.LessOrEqual(w.t, oldest, newest, "%s\na write was seen, and then failed", note)
		oldest += w.check(q, answer, err, states[oldest:newest+1], note)
	}
	w.reader.SetHook(nil)
	if writer.err != nil {
		require.ErrorIs(w.t, writer.err, fault, note)
	}
	w.now = states[writer.done]
	w.checkNow(note)
	if errors.Is(fault, storagetest.ErrDied) {
		w.writer = w.start()
	}
}
