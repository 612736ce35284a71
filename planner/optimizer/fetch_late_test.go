package optimizer_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gosql-engine/gosql/planner/logical"
)

func TestFetchLateReadsTwiceOnlyWhatIsRepeatable(t *testing.T) {
	for once, want := range map[bool]int{false: 2, true: 1} {
		tables := catalog{}.table("wide", 1<<24, "a:9 b:9 c:9 d:9 e:9")
		tables["wide"].Table.(*statistics).once = once
		scans := 0
		logical.MapScans(tables.optimize(t, "SELECT * FROM wide ORDER BY a LIMIT 3", ""), func(s *logical.Scan) *logical.Scan {
			scans++
			return s
		})
		assert.Equal(t, want, scans)
	}
}
