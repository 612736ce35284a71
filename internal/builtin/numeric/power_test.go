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
func TestLogarithmsPowersAndArcsinesHaveJavasBits(t *testing.T) {
	const n = 300_000
	d, xs, ys := draws{1}, make([]float64, n), make([]float64, n)
	for i := range n {
		xs[i], ys[i] = d.base(i), d.exponent(i)
	}
	for want, loop := range map[uint64]func(results []float64, from, to int){
		0xecef446e1b1c3cdc: func(results []float64, from, to int) { naturalLogarithms(results, xs[from:to]) },
		0xaa3bb3b26c4c519d: func(results []float64, from, to int) { commonLogarithms(results, xs[from:to]) },
		0xf167071a2817edf7: func(results []float64, from, to int) { exponentials(results, ys[from:to]) },
		0xa3d469ecb267f379: func(results []float64, from, to int) { powers(results, xs[from:to], ys[from:to]) },
		0x3dc75a2a2826d60f: func(results []float64, from, to int) { draft(noDraft).complete(results, ys[from:to], asin) },
		0x40502715d7a308c7: func(results []float64, from, to int) { draft(noDraft).complete(results, ys[from:to], acos) },
	} {
		for _, rows := range []int{1, 1250} { // One row is too few for vector instructions.
			results, sum := make([]float64, rows), uint64(0)
			for from := 0; from < n; from += rows {
				loop(results, from, from+rows)
				for _, result := range results {
					word := math.Float64bits(result)
					if math.IsNaN(result) {
						word = 0x7ff8000000000000
					}
					sum = bits.RotateLeft64(sum, 7)*31 + word
				}
			}
			assert.Equal(t, want, sum, "%d rows at a time", rows)
		}
	}
}

func TestFloatRemainderIsExact(t *testing.T) {
	d := draws{2}
	for i := range 50_000 {
		x, y := d.base(i), d.exponent(i)
		if i%3 == 0 {
			x = y * float64(i%1000)
		}
		got, want := floatRemainder(x, y), math.Mod(x, y)
		if math.Float64bits(got) != math.Float64bits(want) && (!math.IsNaN(got) || !math.IsNaN(want)) {
			t.Fatalf("%v %% %v is %v, not %v", x, y, want, got)
		}
	}
}
