//go:build !purego

package parquet

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

//go:generate go run -C ../../tools/asmgen . -kernel spread -out ../../format/parquet/spread_amd64.s

// sources has, for each byte and each of its bits, how many set bits lie below.
var sources = func() (table [256][8]uint8) {
	for mask := range table {
		for bit := range 8 {
			table[mask][bit] = uint8(bits.OnesCount(uint(mask & (1<<bit - 1))))
		}
	}
	return table
}()

// spread32 is spreadOf for four-byte values. Valid must be the number of rows that are not NULL.
func spread32(values []int32, nulls []bool, valid int) {
	rows := len(nulls)
	if cpu.X86.HasAVX2 && rows > 0 {
		rows, valid = spreadBlocks(&values[:rows][0], nulls, valid, &sources)
	}
	spreadOf(values, nulls[:rows], valid)
}

// spreadBlocks returns how many first rows it has left, and how many of them have a value.
//
//go:noescape
func spreadBlocks(values *int32, nulls []bool, valid int, sources *[256][8]uint8) (rows, left int)
