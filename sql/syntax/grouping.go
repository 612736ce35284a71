package syntax

// RollupSets returns the grouping sets of ROLLUP over n keys, for [Aggregate.Sets].
func RollupSets(n int) [][]int {
	keys := make([]int, n)
	for i := range keys {
		keys[i] = i
	}
	sets := make([][]int, 0, n+1)
	for size := n; size >= 0; size-- {
		sets = append(sets, keys[:size:size])
	}
	return sets
}

// MaxGroupingSets is the most grouping sets that one aggregation may have.
const MaxGroupingSets = 1 << MaxCubeKeys

// MaxCubeKeys is the most keys that a CUBE may have.
const MaxCubeKeys = 16

// CubeSets returns the grouping sets of CUBE over n keys, in Spark's order. The
// caller checks n against [MaxCubeKeys].
func CubeSets(n int) [][]int {
	sets := make([][]int, 1<<n)
	for absent := range sets {
		for key := range n {
			if absent>>(n-1-key)&1 == 0 {
				sets[absent] = append(sets[absent], key)
			}
		}
	}
	return sets
}
