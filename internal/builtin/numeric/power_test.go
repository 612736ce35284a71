package numeric

import (
	"math"
	"math/bits"
	"testing"

	"github.com/stretchr/testify/assert"
)

// draws is a generator simple enough to run in Java too.
type draws struct{ state uint64 }

func (d *draws) next() uint64 {
	d.state = d.state*6364136223846793005 + 1442695040888963407
	return d.state ^ d.state>>29
}

// within returns a number from -size/2 to size/2.
func (d *draws) within(size float64) float64 {
	return mul(mul(float64(d.next()>>11), 0x1p-53)-0.5, size)
}

func (d *draws) base(i int) float64 {
	switch i % 5 {
	case 0:
		return math.Float64frombits(d.next())
	case 1:
		return float64(d.next()>>11) * 0x1p-53 * 1000
	case 2:
		return 1 + d.within(0x1p-18)
	case 3:
		return float64(d.next()>>54) - 100
	}
	return math.Float64frombits(d.next() >> 12)
}

func (d *draws) exponent(i int) float64 {
	switch i % 7 {
	case 0:
		return math.Float64frombits(d.next())
	case 3:
		return (float64(d.next()>>59) - 16) / 2
	}
	return d.within([...]float64{1: 1500, 2: 0x1p34, 4: 0x1p-26, 5: 4, 6: 4}[i%7])
}

// The checksums are those of Java 17's StrictMath on the same arguments.
func TestLogarithmsAndPowersHaveJavasBits(t *testing.T) {
	const n = 300_000
	d, xs, ys, raised := draws{1}, make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range n {
		xs[i], ys[i] = d.base(i), d.exponent(i)
	}
	powers(raised, xs, ys)
	checksum := func(result func(i int) float64) (sum uint64) {
		for i := range n {
			word := math.Float64bits(result(i))
			if math.IsNaN(result(i)) {
				word = 0x7ff8000000000000
			}
			sum = bits.RotateLeft64(sum, 7)*31 + word
		}
		return sum
	}
	assert.Equal(t, uint64(0xecef446e1b1c3cdc), checksum(func(i int) float64 { return ln(xs[i]) }), "ln")
	assert.Equal(t, uint64(0xaa3bb3b26c4c519d), checksum(func(i int) float64 { return log10(xs[i]) }), "log10")
	assert.Equal(t, uint64(0xf167071a2817edf7), checksum(func(i int) float64 { return exp(ys[i]) }), "exp")
	assert.Equal(t, uint64(0xa3d469ecb267f379), checksum(func(i int) float64 { return raised[i] }), "pow")
}

func TestFloatRemainderIsExact(t *testing.T) {
	d := draws{2}
	for i := range 50_000 {
		x, y := d.base(i), d.exponent(i)
		if i%3 == 0 {
			x = y * float64(i%1000)
		}
		got, want := floatRemainder(x, y), math.Mod(x, y)
		if math.Float64bits(got) != math.Float64bits(want) && !(math.IsNaN(got) && math.IsNaN(want)) {
			t.Fatalf("%v %% %v is %v, not %v", x, y, want, got)
		}
	}
}
