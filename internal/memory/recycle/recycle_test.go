package recycle

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestABufferComesBackForAnyTypeOfItsSize(t *testing.T) {
	triples := Get[[3]int64](1000)
	triples[0][0] = 7
	Put(&triples)
	assert.Nil(t, triples)
	words := Get[int64](3000)
	assert.Equal(t, int64(7), words[0])
	assert.Equal(t, 4096, cap(words))
	Put(&words)
	assert.Equal(t, make([]int64, 3000), Zeroed[int64](3000))
}

func TestGrowKeepsTheElements(t *testing.T) {
	var s []int32
	for i := range int32(5000) {
		Grow(&s, len(s)+1)
		s = append(s, i)
	}
	for i, x := range s {
		assert.Equal(t, int32(i), x)
	}
}

func TestNoMoreThanTheBoundIsKept(t *testing.T) {
	Bound(0)
	Bound(1 << 20)
	for range 10 {
		s := make([]byte, 256<<10)
		Put(&s)
	}
	assert.EqualValues(t, 1<<20, buffers.bytes.Load())
	Bound(300 << 10)
	assert.EqualValues(t, 256<<10, buffers.bytes.Load())
}

func TestTheSizeThatHoldsMostIsDroppedFirst(t *testing.T) {
	var freed []int
	s := spares{free: func(piece []byte) { freed = append(freed, len(piece)) }}
	for _, size := range []int{10, 10, 10, 10, 25} {
		s.keep(make([]byte, size), 100)
	}
	s.trim(30)
	assert.Equal(t, []int{10, 10, 25}, freed)
	assert.Len(t, s.take(10), 10)
	assert.Nil(t, s.take(25))
}

func TestBlocksAreReusedUntilNoneHasComeBackForAWhile(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		blocks, size := NewBlocks(), BlockSize(100_000)
		block := blocks.Get(size)
		block[size-1] = 7
		blocks.Put(block)
		time.Sleep(keepIdle - time.Millisecond)
		block = blocks.Get(size)
		assert.EqualValues(t, 7, block[size-1])

		blocks.Put(block)
		time.Sleep(keepIdle - time.Millisecond)
		assert.EqualValues(t, size, blocks.Spare())
		time.Sleep(2 * time.Millisecond)
		assert.Zero(t, blocks.Spare())
	})
}

func TestABlockWastesAtMostAQuarter(t *testing.T) {
	for size := 32; size < 1<<30; size += size/7 + 1 {
		rounded := BlockSize(size)
		assert.GreaterOrEqual(t, rounded, size)
		assert.LessOrEqual(t, rounded, size+size/4)
		assert.Zero(t, rounded%8)
	}
}
