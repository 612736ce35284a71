package scratch

import (
	"io"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/storage"
)

func TestObjectsThatAreWrittenTogetherStayApart(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	folder := storage.Path{Storage: New(spill.Dir{Path: dir}), Name: "/t/p=1"}
	a, err := folder.Join("a").Create(ctx, storage.Usual)
	require.NoError(t, err)
	for _, piece := range []string{"one ", "two ", "three"} {
		_, err = io.WriteString(a, piece)
		require.NoError(t, err)
		require.NoError(t, folder.Join(piece).PutIfAbsent(ctx, []byte("other"), storage.Usual))
	}
	require.NoError(t, a.Finish(ctx))
	assert.ErrorIs(t, folder.Join("a").PutIfAbsent(ctx, nil, storage.Usual), fs.ErrExist)

	object, err := folder.Join("a").Open(ctx)
	require.NoError(t, err)
	entries, err := folder.Parent().Entries(ctx)
	require.NoError(t, err)
	assert.Equal(t, []storage.Info{{Name: "p=1", Kind: storage.Folder}}, entries)
	require.NoError(t, folder.DeleteAll(ctx))
	_, err = folder.Parent().Entries(ctx)
	assert.ErrorIs(t, err, fs.ErrNotExist)

	text := make([]byte, 20)
	n, err := object.ReadAt(ctx, text, 2)
	assert.ErrorIs(t, err, io.EOF)
	assert.Equal(t, "e two three", string(text[:n]), "what is open outlasts its name")

	if os.PathSeparator == '/' {
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, left, "a kill would leave these")
	}
}
