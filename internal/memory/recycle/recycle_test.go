package recycle

import (
	"testing"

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
	assert.Equal(t, 1<<20, spare.bytes)
	Bound(300 << 10)
	assert.Equal(t, 256<<10, spare.bytes)
}
