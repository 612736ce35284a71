package storagesuite

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/storage"
)

// oddNames has pairs that one wrong escape would make the same.
var oddNames = []string{"a b", "a+b", "a%20b", "a%2Bb", "100%", "订单 数据", "é&=;,'#~@!"}

func objectsKeepTheirNamesAndBytes(p *place) {
	var want []string
	for _, name := range oddNames {
		p.put(name+"/"+name, name)
		p.put(name+"/empty", "")
		want = append(want, name+"/"+name, name+"/empty")
	}
	require.ElementsMatch(p, want, p.tree(p.top))
	for _, name := range oddNames {
		folder := p.top.Join(name)
		assert.Equal(p, name, p.content(p.resolve(folder.Join(name).String())))
		assert.Empty(p, p.content(folder.Join("empty")))

		info, err := folder.Stat(p.Context())
		require.NoError(p, err)
		assert.Equal(p, []any{name, storage.Folder}, []any{info.Name, info.Kind})
		entries, err := folder.Entries(p.Context())
		require.NoError(p, err)
		for _, listed := range entries {
			info, err := folder.Join(listed.Name).Stat(p.Context())
			require.NoError(p, err)
			assert.Equal(p, listed, info, "a listing and Stat describe a version alike")
		}
	}
	require.NoError(p, p.top.DeleteAll(p.Context()))
	assert.ErrorIs(p, second(p.top.Stat(p.Context())), fs.ErrNotExist)
}

func errorsHaveTheirClass(p *place) {
	ctx, taken := p.Context(), p.put("folder/taken", "first")
	for _, name := range []string{"missing", "missing/below", "fold", "folder/take"} {
		path := p.top.Join(name)
		assert.ErrorIs(p, second(path.Stat(ctx)), fs.ErrNotExist, name)
		assert.ErrorIs(p, second(path.Open(ctx)), fs.ErrNotExist, name)
		assert.ErrorIs(p, second(path.Entries(ctx)), fs.ErrNotExist, name)
		assert.NoError(p, storage.UnlessMissing(path.Delete(ctx)), name)
	}
	assert.ErrorIs(p, taken.PutIfAbsent(ctx, []byte("second"), storage.Usual), fs.ErrExist)
	assert.ErrorIs(p, taken.PutIfAbsent(ctx, []byte("first"), storage.Usual), fs.ErrExist)
	if taken.HasFolders() {
		assert.ErrorIs(p, taken.Parent().Delete(ctx), fs.ErrExist)
	}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	assert.ErrorIs(p, second(p.top.Entries(cancelled)), context.Canceled)
	assert.Equal(p, "first", p.content(taken))
	assert.Equal(p, []string{"folder/taken"}, p.tree(p.top))
}

// largeSize is several parts of an upload.
const largeSize = 21<<20 + 17

func aLargeObjectIsReadInRanges(p *place) {
	ctx, data := p.Context(), noise(largeSize)
	write := func(name string) storage.Writer {
		w, err := p.vacant(name).Create(ctx, storage.Usual)
		require.NoError(p, err)
		for block := range slices.Chunk(data, 3<<20-1) {
			require.NoError(p, second(w.Write(block)))
		}
		return w
	}
	require.NoError(p, write("kept").Finish(ctx))
	require.NoError(p, write("dropped").Abort())
	assert.Equal(p, []string{"kept"}, p.tree(p.top))
	assert.Empty(p, p.pending())

	object, err := p.top.Join("kept").Open(ctx)
	require.NoError(p, err)
	require.EqualValues(p, largeSize, object.Info().Size)
	const ranges, length = 20, 1<<20 + 99_999 // They overlap.
	require.NoError(p, parallel.Overlap(ctx, ranges, func(ctx context.Context, i int) error {
		got := make([]byte, length)
		_, err := object.ReadAt(ctx, got, int64(i)<<20)
		assert.True(p, bytes.Equal(data[i<<20:][:length], got), "range %d", i)
		return err
	}))
	tail := make([]byte, 10)
	n, err := object.ReadAt(ctx, tail, largeSize-3)
	assert.Equal(p, []any{data[largeSize-3:], io.EOF}, []any{tail[:n], err})
	n, err = object.ReadAt(ctx, tail, largeSize)
	assert.Equal(p, []any{0, io.EOF}, []any{n, err})
	require.NoError(p, object.Close())
}

func aReadKeepsToItsVersion(p *place) {
	ctx, path := p.Context(), p.put("a", "old version")
	opened, err := path.Open(ctx)
	require.NoError(p, err)
	require.NoError(p, path.Delete(ctx))
	p.put("a", "NEW VERSION")
	objects := []storage.Object{opened}
	if remote, ok := path.Storage.(storage.Remote); ok {
		known, err := remote.OpenKnown(ctx, path.Name, opened.Info())
		require.NoError(p, err)
		objects = append(objects, known)
	}
	for _, object := range objects {
		got := make([]byte, 3)
		if _, err := object.ReadAt(ctx, got, 0); err == nil {
			assert.Equal(p, "old", string(got))
		} else {
			assert.ErrorIs(p, err, storage.ErrChanged)
		}
		require.NoError(p, object.Close())
	}
}

func oneOfManyPutsWins(p *place) {
	var rounds sync.WaitGroup // They run at once, as a server may keep each loser waiting for seconds.
	for round := range 10 {
		path := p.vacant(fmt.Sprint("contested", round))
		rounds.Go(func() { contest(p, path) })
	}
	rounds.Wait()
	assert.Len(p, p.tree(p.top), 10)
}

func contest(p *place, path storage.Path) {
	var winners, winner atomic.Int64
	assert.NoError(p, parallel.Overlap(p.Context(), 4, func(ctx context.Context, i int) error {
		err := path.PutIfAbsent(ctx, fmt.Append(nil, i), storage.Usual)
		if err == nil {
			winners.Add(1)
			winner.Store(int64(i))
		}
		if errors.Is(err, fs.ErrExist) {
			return nil
		}
		return err
	}))
	content, err := path.ReadAll(p.Context())
	assert.NoError(p, err)
	assert.EqualValues(p, 1, winners.Load())
	assert.Equal(p, fmt.Sprint(winner.Load()), string(content))
}

func overAThousandObjects(p *place) {
	const objects = 1100
	name := func(i int) string { return fmt.Sprintf("%04d +%%数.json", i) }
	folder := p.vacant("many/first").Parent()
	require.NoError(p, parallel.Overlap(p.Context(), objects, func(ctx context.Context, i int) error {
		return folder.Join(name(i)).WriteAll(ctx, fmt.Appendf(nil, `{"n": %d}`, i), storage.Usual)
	}))
	var all, later []string
	for i := range objects {
		all = append(all, name(i))
	}
	require.Equal(p, all, p.tree(folder))
	for entry, err := range folder.ListAfter(p.Context(), name(49)) {
		require.NoError(p, err)
		later = append(later, entry.Name)
	}
	slices.Sort(later)
	require.Equal(p, all[50:], later)

	s := p.session()
	s.Want(p.sql("SELECT count(*), sum(n) FROM json.`$/many`"), "1100|604450")
	s.Want(p.sql("SELECT count(*), min(n), max(n) FROM '$/many/10*.json'"), "100|1000|1099")
	s.Do(p.sql("INSERT OVERWRITE DIRECTORY '$/many' USING json SELECT 7 AS n"))
	s.Want(p.sql("SELECT * FROM json.`$/many`"), "7")
}
