package checkpoint

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/internal/table/stream"
	"github.com/gosql-engine/gosql/internal/table/stream/state"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// newProcess returns one process's view of a local folder, as some kind of storage.
type newProcess func(t testing.TB, folder string) *storagetest.Storage

func onS3(t testing.TB, folder string) *storagetest.Storage {
	return storagetest.NewObjectStore(t, folder, storagetest.StoreOptions{})
}

func onEachStorage(t *testing.T, test func(*testing.T, newProcess)) {
	kinds := map[string]newProcess{"local": storagetest.New, "HDFS": storagetest.NewRemoteFileSystem, "S3": onS3}
	for name, kind := range kinds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}

// workload says what each batch does to the state, so that the state after any batch is known.
// The first store gets a row of noise that expires, and the second has only the ID of the last batch.
type workload struct {
	bytes func(id int64) int
	until func(id int64) int64 // the batch that drops the row
}

// churn makes a tail, segments, a merge and a rewrite within its batches, under smallLimits.
var (
	churn = workload{
		bytes: func(id int64) int { return []int{100, 1500, 9000, 1500, 100}[id%5] },
		until: func(id int64) int64 { return id/4*4 + 4 },
	}
	smallLimits = limits{tail: 1 << 10, slack: 1 << 10, settled: 1 << 20}
)

const churnBatches = 5

func noise(seed int64, size int) string {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return string(data)
}

func layouts() []state.Layout {
	return []state.Layout{
		{Meaning: "noise by batch", Columns: []types.DataType{types.LongType, types.BinaryType}, Keys: 1},
		{Meaning: "the last batch \xff", Columns: []types.DataType{types.LongType, types.BinaryType}},
	}
}

func newQuery(t *testing.T, layouts ...state.Layout) Query {
	query := Query{Sources: []string{"folder"}}
	for _, layout := range layouts {
		store := state.New(memory.NewPool(64<<20), spill.Dir{Path: os.TempDir()}, layout)
		t.Cleanup(store.Close)
		query.Stores = append(query.Stores, store)
	}
	return query
}

// batchOf has offsets that JSON must not spell in another way.
func batchOf(id int64) Batch {
	offset := func(n int64) stream.Offset { return fmt.Appendf(nil, "{\"<&\u2028\\u003c\":%d}", n) }
	return Batch{id, time.UnixMilli(id).UTC(), []stream.Range{{Start: offset(id), End: offset(id + 1), Detail: offset(-id)}}}
}

func watermarksAfter(id int64) stream.Watermarks {
	return stream.Watermarks{Evict: id + 1, Late: id, Columns: []int64{id + 2}}
}

// run is one run of a query on a checkpoint.
type run struct {
	*Checkpoint
	workload
	t    *testing.T
	past Past // as Open gave it
	// planned and committed count the batches that this run knows to be so.
	planned, committed int64
}

// tryRun opens a checkpoint, and checks that all it holds belongs to one batch.
func tryRun(t *testing.T, folder storage.Path, w workload) (*run, error) {
	c, past, err := Open(t.Context(), folder, newQuery(t, layouts()...))
	if err != nil {
		return nil, err
	}
	c.limits = smallLimits
	t.Cleanup(func() { _ = c.Close() })
	r := &run{Checkpoint: c, workload: w, t: t, past: past}
	if past.Committed != nil {
		r.committed = past.Committed.ID + 1
		require.Equal(t, batchOf(past.Committed.ID), *past.Committed)
		require.Equal(t, watermarksAfter(past.Committed.ID), past.Watermarks)
	}
	if r.planned = r.committed; past.Pending != nil {
		require.Equal(t, batchOf(r.committed), *past.Pending)
		r.planned++
	}
	r.checkState()
	return r, nil
}

func startRun(t *testing.T, folder storage.Path, w workload) *run {
	r, err := tryRun(t, folder, w)
	require.NoError(t, err)
	return r
}

func (r *run) checkState() {
	want, got := make([][]int64, 2), make([][]int64, 2)
	for id := range r.committed {
		if r.until(id) >= r.committed {
			want[0] = append(want[0], id)
		}
		want[1] = []int64{id}
	}
	for i, store := range r.stores {
		require.NoError(r.t, store.All(r.t.Context(), func(rows state.Rows) error {
			for row, id := range vector.Values[int64](rows.Cols[0]) {
				got[i] = append(got[i], id)
				require.True(r.t, i == 1 || rows.Cols[1].Str(row) == noise(id, r.bytes(id)), "the row of batch %d", id)
			}
			return nil
		}))
		slices.Sort(got[i])
	}
	require.Equal(r.t, want, got)
}

// runTo goes on until so many batches are committed.
func (r *run) runTo(batches int64) error {
	ctx := r.t.Context()
	for r.committed < batches {
		id := r.committed
		if r.planned == id {
			if err := r.Plan(ctx, batchOf(id)); err != nil {
				return err
			}
			r.planned++
		}
		r.change(ctx, r.stores[0], id, noise(id, r.bytes(id)), r.until(id))
		r.change(ctx, r.stores[1], id, "", id+1)
		if err := r.Commit(ctx, watermarksAfter(id)); err != nil {
			return err
		}
		r.committed++
	}
	return nil
}

func (r *run) change(ctx context.Context, store *state.Store, id int64, value string, until int64) {
	row := vector.NewBatch(store.Layout().Columns)
	row.Len = 1
	*vector.At[int64](row.Cols[0], row.Cols[0].Grow(1)) = id
	row.Cols[1].AppendStr(value)
	require.NoError(r.t, store.Expire(ctx, id, nil))
	require.NoError(r.t, store.Add(ctx, row, []int64{until}))
}

// checkTidy closes a run, after which its folder must hold only what the last record needs.
func (r *run) checkTidy(onDisk string) {
	require.NoError(r.t, r.Close())
	want := []string{markName, recordName(r.last.Step)}
	for _, s := range r.last.Segments {
		want = append(want, s.name())
	}
	require.ElementsMatch(r.t, want, storagetest.Tree(r.t, onDisk))
}

// filesIn returns the content of each file in a local folder.
func filesIn(t *testing.T, folder string) map[string]string {
	files := map[string]string{}
	for _, name := range storagetest.Tree(t, folder) {
		content, _ := os.ReadFile(filepath.Join(folder, name)) // A folder has none.
		files[name] = string(content)
	}
	return files
}

func write(t *testing.T, folder, name, content string) {
	file := filepath.Join(folder, name)
	require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o750))
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
}
