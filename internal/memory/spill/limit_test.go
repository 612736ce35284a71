package spill

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheFilesOfAFolderShareItsLimitUntilTheyAreClosed(t *testing.T) {
	dir := Dir{Path: t.TempDir(), Limit: 1000}
	var first, second, elsewhere File
	defer second.Close()
	defer elsewhere.Close()
	_, err := first.Append(dir, make([]byte, 600))
	require.NoError(t, err)
	_, err = elsewhere.Append(Dir{Path: t.TempDir(), Limit: 1000}, make([]byte, 600))
	require.NoError(t, err)
	_, err = second.Append(dir, make([]byte, 401))
	require.ErrorContains(t, err, "gosql.spill.limit")

	first.Close()
	offset, err := second.Append(dir, make([]byte, 1000))
	require.NoError(t, err)
	assert.Zero(t, offset)
}

func TestACollectedFileGivesItsPartBack(t *testing.T) {
	dir := Dir{Path: t.TempDir(), Limit: 1000}
	_, err := new(File).Append(dir, make([]byte, 1000))
	require.NoError(t, err)
	var next File
	defer next.Close()
	assert.Eventually(t, func() bool {
		runtime.GC()
		_, err := next.Append(dir, make([]byte, 1000))
		return err == nil
	}, time.Minute, time.Millisecond)
}

func TestByDefaultATenthOfTheFreeSpaceIsLeft(t *testing.T) {
	c := newClaim(t.TempDir())
	defer c.release()
	free, known := freeSpace(c.folder)
	require.True(t, known)
	require.ErrorContains(t, c.grow(free/100*98, 0), "gosql.spill.limit")
	require.NoError(t, c.grow(free/2, 0))
	require.NoError(t, c.grow(2*free, -1))
}
