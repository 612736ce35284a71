package modeltest_test

import (
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/storagetest"
)

// eachWrite runs a test for each sort of write to each kind of table.
func eachWrite(t *testing.T, kinds []kind, test func(w *world, name string)) {
	t.Parallel()
	for _, k := range kinds {
		names := slices.Sorted(maps.Keys((&author{kind: k}).writes(state{}, 0, 0)))
		if k.warehouse {
			names = append(names, "create")
		}
		for _, name := range names {
			t.Run(k.name+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(newWorld(t, k, 1), name)
			})
		}
	}
}

// Writes share most of their steps, and start at different ones, so a stride leaves out little.
var stride = flag.Int("stride", 3, "try every nth step of each write and read; 1 tries them all")

func firstStep(w *world) int { return 1 + int(crc32.ChecksumIEEE([]byte(w.t.Name()))>>8)%*stride }

// stopAtEachStep has a fault stop a write at its first step, then another at its second, and so on.
// Only the calls that isStep accepts are steps.
func stopAtEachStep(w *world, name string, fault error, isStep func(storagetest.Call) bool) {
	outcomes := map[bool]int{}
	for step := firstStep(w); ; step += *stride {
		next := w.prepare(name)
		var mu sync.Mutex
		var steps int
		var note string
		w.writer.SetHook(func(c storagetest.Call) error {
			mu.Lock()
			defer mu.Unlock()
			if !isStep(c) {
				return nil
			}
			if steps++; steps != step {
				return nil
			}
			note = fmt.Sprint(c)
			return fault
		})
		err := w.try(next)
		w.writer.SetHook(nil)
		if steps < step {
			require.NoError(w.t, err)
			break
		}
		note = fmt.Sprintf("stopped at %s with %v", note, err)
		if err != nil {
			require.ErrorIs(w.t, err, fault, note)
		}
		if outcomes[took(err)]++; took(err) {
			w.now = next.after
		}
		w.checkNow(note)
		if errors.Is(fault, storagetest.ErrDied) {
			w.writer = w.start()
		}
		w.checkRecovery(note)
	}
	assert.Len(w.t, outcomes, 2, "some of the stopped writes are there, and some are absent")
}

func TestAWriteThatFailsIsWholeOrAbsent(t *testing.T) {
	eachWrite(t, kinds, func(w *world, name string) {
		stopAtEachStep(w, name, storagetest.ErrInjected, func(storagetest.Call) bool { return true })
	})
}

func TestAWriteThatDiesIsWholeOrAbsent(t *testing.T) {
	// To die ahead of any other call leaves the disk as the next of these finds it.
	changes := []string{"Create", "Write", "Rename", "Delete", "MakeFolder", "PutIfAbsent", "TryLock"}
	eachWrite(t, kinds, func(w *world, name string) {
		stopAtEachStep(w, name, storagetest.ErrDied, func(c storagetest.Call) bool { return slices.Contains(changes, c.Method) })
	})
}

func TestAReadAtEachStepOfAWriteSeesItTakeEffectOnce(t *testing.T) {
	eachWrite(t, kinds, func(w *world, name string) {
		next := w.prepare(name)
		w.reader.SetHook(unfenced(nil))
		writer := w.launch([]write{next}, true)
		states := []state{w.now, next.after}
		for step := 0; writer.advance(1); step++ {
			for _, q := range w.questions() {
				answer, err := w.ask(q)
				require.NoError(w.t, err)
				states = states[w.check(q, answer, err, states, fmt.Sprint("step ", step)):]
			}
		}
		require.NoError(w.t, writer.err)
		w.now = next.after
		w.checkRecovery("after the write")
	})
}

func TestAWriteAtEachStepOfAReadLeavesItWhole(t *testing.T) {
	eachWrite(t, kinds, func(w *world, name string) {
		w.writer.SetHook(unfenced(nil))
		for _, q := range w.questions() {
			for step, reached := firstStep(w), true; reached; step += *stride {
				next := w.prepare(name)
				states := []state{w.now, next.after}
				var failure error
				w.reader.SetHook(storagetest.RunAt(step, func() { failure = w.try(next) }))
				answer, err := w.ask(q)
				if reached = w.reader.Calls() >= step; reached {
					w.now = next.after
				}
				require.NoError(w.t, failure)
				w.check(q, answer, err, states, fmt.Sprint("step ", step))
			}
		}
		w.reader.SetHook(nil)
		w.checkRecovery("after the reads")
	})
}

func TestAReadThatFailsGivesNoOtherRows(t *testing.T) {
	for _, k := range kinds {
		for _, fault := range []error{storagetest.ErrInjected, storagetest.ErrDied} {
			w := newWorld(t, k, 1)
			next := w.prepare("overwrite")
			w.writer.SetHook(dieAheadOfCommit()) // Its files would count if the reader overlooked the record.
			require.ErrorIs(t, w.try(next), storagetest.ErrDied)
			for step, reached := 1, true; reached; step++ {
				w.reader.SetHook(storagetest.FailAt(step, fault))
				if answer, err := w.ask(rows); err != nil {
					require.ErrorIs(t, err, fault, k.name)
				} else {
					require.Equal(t, rows.of(w.now), answer, "%s, step %d", k.name, step)
				}
				reached = w.reader.Calls() >= step
				w.reader = w.start()
			}
			w.writer = w.start()
			w.checkRecovery(k.name)
		}
	}
}

// dieAheadOfCommit returns a hook that kills a write when its files are in, at its second record.
func dieAheadOfCommit() storagetest.Hook {
	records := 0
	return func(c storagetest.Call) error {
		if c.Method == "Rename" && path.Base(c.Name) == "_gosql_commit" {
			if records++; records == 2 {
				return storagetest.ErrDied
			}
		}
		return nil
	}
}
