package numeric

import (
	"encoding/binary"
	"math"
)

// xorShift gives the numbers of Spark's XORShiftRandom.
type xorShift struct {
	state    uint64
	spare    float64 // normal values come in twos
	hasSpare bool
}

func newXORShift(seed int64) *xorShift {
	const scalaArraySeed = 0x3c074a61
	data := binary.BigEndian.AppendUint64(nil, uint64(seed))
	low := murmur3(data, scalaArraySeed)
	return &xorShift{state: murmur3(data, low)<<32 | low}
}

// bits returns n random bits.
func (r *xorShift) bits(n int) uint64 {
	r.state ^= r.state << 21
	r.state ^= r.state >> 35
	r.state ^= r.state << 4
	return r.state & (1<<n - 1)
}

// uniform returns a value from 0 up to 1.
func (r *xorShift) uniform() float64 {
	high := r.bits(26)
	return float64(high<<27|r.bits(27)) / (1 << 53)
}

// normal returns a standard normal value, by Marsaglia's polar method.
func (r *xorShift) normal() float64 {
	if r.hasSpare = !r.hasSpare; !r.hasSpare {
		return r.spare
	}
	for {
		x := 2*r.uniform() - 1
		y := 2*r.uniform() - 1
		if s := float64(x*x) + float64(y*y); 0 < s && s < 1 {
			factor := math.Sqrt(-2 * ln(s) / s)
			r.spare = y * factor
			return x * factor
		}
	}
}
