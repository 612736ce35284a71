package folder

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage/storagetest"
	"github.com/gosql-engine/gosql/types"
)

// finderOf returns the finder of a new folder that has so many files, under a memory limit.
func finderOf(t *testing.T, files int, limit string) *finder {
	t.Helper()
	root := t.TempDir()
	for i := range files {
		require.NoError(t, os.WriteFile(filepath.Join(root, strconv.Itoa(i)), nil, 0o600))
	}
	settings, err := conf.Settings{}.With(conf.MemoryLimit.Name, limit)
	require.NoError(t, err)
	source, err := format.NewSource(nil, settings, nil)
	require.NoError(t, err)
	f, err := newFinder([]string{root}, source)
	require.NoError(t, err)
	return f
}

func TestAListThatOutgrowsItsShareOfMemoryIsRefused(t *testing.T) {
	f := finderOf(t, 100, "1g")
	require.EqualValues(t, 512<<20, f.most)

	f.most = 100 << 10
	listed, err := f.list(t.Context(), nil)
	require.NoError(t, err)
	assert.Len(t, listed.files, 100)

	f.most = 10 << 10
	_, err = f.list(t.Context(), nil)
	assert.True(t, types.HasClass(err, "UNABLE_TO_ACQUIRE_MEMORY"), err)
	assert.ErrorContains(t, err, conf.MemoryLimit.Name)
}

func TestAFolderThatHasNotChangedKeepsOneList(t *testing.T) {
	f := finderOf(t, 3, "1g")
	first, err := f.list(t.Context(), nil)
	require.NoError(t, err)
	second, err := f.list(t.Context(), first)
	require.NoError(t, err)
	assert.Same(t, first, second)
}

func TestARemoteListingStopsAtItsShareOfMemory(t *testing.T) {
	f := finderOf(t, 100, "1g")
	s := storagetest.NewObjectStore(t, f.paths[0].String(), storagetest.StoreOptions{PageSize: 5})
	f.paths[0], f.most = s.Path(""), 1<<10
	_, err := f.list(t.Context(), nil)
	assert.True(t, types.HasClass(err, "UNABLE_TO_ACQUIRE_MEMORY"), err)
	assert.Less(t, s.Calls(), 10, "of 20 pages")
}
