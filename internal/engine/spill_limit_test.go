package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAQueryThatSpillsPastTheLimitFailsAndLeavesRoomForTheNext(t *testing.T) {
	e, _ := limited(t, "1m")
	ask(t, e, "SET spark.local.dir = "+t.TempDir())
	ask(t, e, "SET gosql.spill.limit = 2m")
	const shuffled = "SELECT count(h) FROM (SELECT /*+ REPARTITION(2) */ xxhash64(id) + 0 * rand() h FROM range"
	assert.ErrorContains(t, refusal(t, e, shuffled+"(1000000))"), "gosql.spill.limit")
	assert.Equal(t, "150000", ask(t, e, shuffled+"(150000))"))
}
