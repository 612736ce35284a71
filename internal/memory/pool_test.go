package memory

import (
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const mb = 1 << 20

// open returns a pool of 256 MiB and an account for two workers, whose share is then 64 MiB each.
func open(t *testing.T) (*Pool, *Account) {
	t.Helper()
	pool := NewPool(256 * mb)
	account := pool.Open(2)
	t.Cleanup(account.Close)
	return pool, account
}

func TestATaskTakesItsShareAndAHeapByteCountsTwice(t *testing.T) {
	pool, account := open(t)
	r := account.Reserve("a sort")
	require.True(t, r.Fits(16*mb))
	assert.EqualValues(t, 32*mb, pool.Used())
	assert.False(t, r.Fits(16*mb+1))
	assert.EqualValues(t, 32*mb, pool.Used(), "a refusal changes nothing")
	require.True(t, r.Fits(mb))
	assert.EqualValues(t, 2*mb, pool.Used())
}

func TestWorkGoesOnInAFullPool(t *testing.T) {
	_, account := open(t)
	require.NoError(t, account.Reserve("a large group").Need(128*mb))
	assert.True(t, account.Reserve("a sort").Fits(4*mb), "a quarter of the share")
	assert.False(t, account.Reserve("a sort").Fits(4*mb+1))
	require.NoError(t, account.Reserve("a small group").Need(8*mb))
	require.NoError(t, account.Reserve("a scan").Hold(200*mb))
	assert.Nil(t, account.Reserve("a shuffle").Block(1, 0))
}

func TestARefusalNamesTheOwnerAndTheSetting(t *testing.T) {
	pool, account := open(t)
	r := account.Reserve("a window")
	for _, err := range []error{r.Need(128*mb + 1), r.Hold(256*mb + 1)} {
		require.ErrorContains(t, err, "UNABLE_TO_ACQUIRE_MEMORY")
		require.ErrorContains(t, err, "a window")
		require.ErrorContains(t, err, "gosql.memory.limit")
	}
	assert.Zero(t, pool.Used())
}

func TestASharedStructureLeavesAnEighthForTasks(t *testing.T) {
	_, account := open(t)
	r := account.Reserve("a broadcast")
	assert.False(t, r.FitsShared(112*mb+1))
	assert.True(t, r.FitsShared(112*mb))
}

func TestLeasesTakeAThirdAndOutlastQueries(t *testing.T) {
	pool, account := open(t)
	first, second := pool.Lease(), pool.Lease()
	require.True(t, first.Fits(40*mb))
	assert.False(t, second.Fits(3*mb))
	account.Close()
	assert.EqualValues(t, 80*mb, pool.Used())
	first.Release()
	assert.True(t, second.Fits(3*mb))
	assert.EqualValues(t, 6*mb, pool.Used())
}

func TestBlocksTakeHalfLessAMarginAndSpareOnesGiveWay(t *testing.T) {
	pool, account := open(t)
	r, blocks := account.Reserve("a shuffle"), 0
	for r.Block(8*mb-1, 0) != nil {
		blocks++
	}
	assert.Equal(t, 8, blocks, "half of the pool, less 32 MiB for each of two workers")
	r.Release()
	assert.Zero(t, pool.Used())
	assert.EqualValues(t, 64*mb, pool.blocks.Spare())

	require.NoError(t, r.Need(100*mb))
	assert.EqualValues(t, 56*mb, pool.blocks.Spare(), "what is used and what is spare stay within the limit")
}

func TestQueriesGetBlocksOfTheirOwnAndCloseGivesAllBack(t *testing.T) {
	pool := NewPool(4 * mb)
	var queries sync.WaitGroup
	for query := range byte(4) {
		queries.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(query)))
			for range 50 {
				account := pool.Open(2)
				var blocks [][]byte
				for range 8 {
					r := account.Reserve("a shuffle")
					r.Fits(random.Int64N(mb / 4))
					if block := r.Block(1+random.IntN(mb/8), 0); block != nil {
						block[0], block[len(block)-1] = query, query
						blocks = append(blocks, block)
					}
				}
				for _, block := range blocks {
					assert.Equal(t, [2]byte{query, query}, [2]byte{block[0], block[len(block)-1]})
				}
				account.Close()
			}
		})
	}
	queries.Wait()
	assert.Zero(t, pool.Used())
	assert.Zero(t, pool.blocked.Load())
}
