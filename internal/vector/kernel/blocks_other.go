//go:build !amd64 || purego

package kernel

import "github.com/gosql-engine/gosql/internal/vector"

// Without vector instructions, all rows are left to the callers' own loops.

func integerBlocks[T vector.Integer]([]T, int64, int64, []uint64, []int32) (done, n int) { return 0, 0 }

func flagBlocks([]bool, bool, []int32) (done, n int) { return 0, 0 }
