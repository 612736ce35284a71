package checkpoint

import (
	"bufio"
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
)

// lasting returns a workload whose rows never expire. They have some sizes, and then the last of those.
func lasting(sizes ...int) workload {
	return workload{
		bytes: func(id int64) int { return sizes[min(int(id), len(sizes)-1)] },
		until: func(int64) int64 { return state.Never },
	}
}

func TestASmallBatchTakesTwoPutsAndNoListing(t *testing.T) {
	onEachStorage(t, func(t *testing.T, newProcess newProcess) {
		process := newProcess(t, t.TempDir())
		r := startRun(t, process.Path("c"), lasting(9000, 10))
		require.NoError(t, r.runTo(1))
		var calls []string
		process.SetHook(func(c storagetest.Call) error {
			if !strings.Contains(c.Name, "pulse") {
				calls = append(calls, strings.Replace(c.Method, "Lstat", "Stat", 1))
			}
			return nil
		})
		require.NoError(t, r.runTo(2))
		step := []string{"PutIfAbsent", "Delete"}
		if process.Path("").IsRemote() {
			step = []string{"PutIfAbsent", "Stat", "Delete"}
		}
		assert.Equal(t, slices.Concat(step, step), calls)
	})
}

func sizeOf(t *testing.T, disk string) (bytes int) {
	for _, content := range filesIn(t, disk) {
		bytes += len(content)
	}
	return bytes
}

func TestTinyStateStaysTiny(t *testing.T) {
	disk := t.TempDir()
	tiny := workload{bytes: func(int64) int { return 20 }, until: func(id int64) int64 { return id + 3 }}
	r := startRun(t, onS3(t, disk).Path(""), tiny)
	r.limits = usualLimits
	for batches := int64(1); batches < 300; batches += 7 {
		require.NoError(t, r.runTo(batches))
		require.Less(t, sizeOf(t, disk), 4<<10)
		require.Empty(t, r.last.Segments)
	}
	r.checkTidy(disk)
	startRun(t, onS3(t, disk).Path(""), tiny)
}

func TestSmallChangesToLargeStateAreMergedAndItIsNotRewritten(t *testing.T) {
	const large, small, batches = 3 << 20, 300, 400
	disk := t.TempDir()
	process := onS3(t, disk)
	r := startRun(t, process.Path(""), lasting(large, small))
	require.NoError(t, r.runTo(1))
	base := r.last.Segments[0]
	process.SetHook(nil)
	for r.committed < batches {
		require.NoError(t, r.runTo(r.committed+1))
		require.Less(t, len(r.last.Segments), 16)
	}
	assert.Equal(t, base, r.last.Segments[0])
	assert.Less(t, process.Bulk(), batches*8<<10)
	assert.Less(t, sizeOf(t, disk), large+2*batches*small)
	r.checkTidy(disk)
	startRun(t, process.Path(""), r.workload)
}

func TestStateThatHasExpiredIsDeleted(t *testing.T) {
	disk := t.TempDir()
	w := lasting(200_000, 10)
	w.until = func(int64) int64 { return 3 }
	r := startRun(t, onS3(t, disk).Path(""), w)
	require.NoError(t, r.runTo(4))
	assert.Less(t, sizeOf(t, disk), 2<<10)
}

func TestMergesKeepFilesFewAndCopyLittle(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for name, next := range map[string]func(int) int64{
		"even":        func(int) int64 { return usualLimits.tail },
		"any":         func(int) int64 { return usualLimits.tail << random.IntN(12) },
		"falling":     func(i int) int64 { return usualLimits.tail << (10 - i%11) },
		"alternating": func(i int) int64 { return usualLimits.tail << (i % 2 * 9) },
	} {
		var segments []segment
		var added, copied int64
		for i := range 5000 {
			fresh := next(i)
			from, merged := usualLimits.mergeFrom(segments, fresh), int64(0)
			for _, s := range segments[from:] {
				merged += s.Size
			}
			segments = append(segments[:from], segment{Size: merged + fresh})
			added, copied = added+fresh, copied+merged
			require.LessOrEqual(t, int64(len(segments)), 20+added/(usualLimits.settled/4), name)
			require.Less(t, merged, 8*usualLimits.settled, name)
		}
		assert.Less(t, copied, 6*added, name)
	}
}

func TestWritesOfAnyLengthComeBackFromTheirFrames(t *testing.T) {
	lengths := []int{1, fullPayload - 1, fullPayload, 0, fullPayload + 1, 2 * fullPayload}
	var file bytes.Buffer
	for store, length := range lengths {
		w := &frameWriter{to: &file, store: store}
		for piece := range slices.Chunk([]byte(noise(int64(store), length)), 50_000) {
			_, err := w.Write(piece)
			require.NoError(t, err)
		}
		require.NoError(t, w.flush())
	}
	r := &frameReader{from: bufio.NewReader(&file)}
	for want, length := range lengths {
		if length == 0 {
			continue
		}
		store, err := r.next()
		require.NoError(t, err)
		payload, err := io.ReadAll(r)
		require.NoError(t, err)
		assert.True(t, store == want && string(payload) == noise(int64(want), length), "write %d", want)
	}
	_, err := r.next()
	assert.Equal(t, io.EOF, err)
}
