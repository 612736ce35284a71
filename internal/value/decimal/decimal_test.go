package decimal_test

import (
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/value/decimal"
)

// draw returns a decimal of any size, often one next to a power of two or ten.
func draw(r *rand.Rand) decimal.Int128 {
	n := new(big.Int).SetUint64(r.Uint64())
	n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(r.Uint64())).Rsh(n, 2+r.UintN(127))
	switch r.IntN(5) {
	case 0:
		n.Sub(power(r.IntN(38)).Num(), big.NewInt(r.Int64N(2))).Mul(n, big.NewInt(1+4*r.Int64N(2)))
	case 1:
		n.Lsh(big.NewInt(1), r.UintN(126)).Sub(n, big.NewInt(r.Int64N(2)))
	}
	if r.IntN(2) == 0 {
		n.Neg(n)
	}
	x, _ := decimal.FromBig(n)
	return x
}

func power(n int) *big.Rat {
	p := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(n, -n))), nil))
	if n < 0 {
		p.Inv(p)
	}
	return p
}

func exact(x decimal.Int128, scale int) *big.Rat {
	r := new(big.Rat).SetInt(x.Big())
	return r.Mul(r, power(-scale))
}

func TestArithmeticAgreesWithRationals(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	// FloatString rounds ties away from zero.
	check := func(want *big.Rat, got decimal.Int128, ok bool) {
		t.Helper()
		n, _ := new(big.Int).SetString(want.FloatString(0), 10)
		require.Equal(t, n.BitLen() <= 127, ok, "%s", n)
		if ok {
			require.Equal(t, n.String(), got.Text(0))
		}
	}
	for range 4000 {
		x, y, s, u := draw(r), draw(r), r.IntN(39), r.IntN(39)
		got, ok := decimal.Mul(x, y, s)
		check(new(big.Rat).Mul(exact(x, s), exact(y, 0)), got, ok)
		got, ok = decimal.Add(x, s, y, u, s)
		check(new(big.Rat).Add(exact(x, 0), exact(y, u-s)), got, ok)
		got, ok = x.Rescale(s-2*u, decimal.HalfUp)
		check(exact(x, 2*u-s), got, ok)
		check(new(big.Rat).Mul(exact(decimal.FromInt64(int64(x.Lo)), 0), big.NewRat(y.Hi, 1)), decimal.Mul64(int64(x.Lo), y.Hi), true)
		if !y.IsZero() {
			got, ok = decimal.Div(x, y, s-u)
			check(new(big.Rat).Quo(exact(x, u-s), exact(y, 0)), got, ok)
			rem := new(big.Int).Rem(exact(x, s-max(s, u)).Num(), exact(y, u-max(s, u)).Num())
			require.Equal(t, rem.String(), decimal.Rem(x, s, y, u).Text(0))
		}
		require.Equal(t, exact(x, s).FloatString(s), x.Text(s))
		require.Len(t, x.Abs().Text(0), x.Digits())
		got, ok = decimal.Parse(x.Text(s), 38, s/2)
		check(exact(x, s-s/2), got, ok)
		double, _ := exact(x, s).Float64()
		single, _ := exact(x, s).Float32()
		require.True(t, double == x.Float64(s) && single == x.Float32(s), x.Text(s))
	}
}

func TestRoundings(t *testing.T) {
	tenths := []int64{25, 35, 21, -25, -29, 30}
	for mode, want := range map[decimal.Rounding][]int64{
		decimal.HalfUp:   {3, 4, 2, -3, -3, 3},
		decimal.HalfEven: {2, 4, 2, -2, -3, 3},
		decimal.Down:     {2, 3, 2, -2, -2, 3},
		decimal.Floor:    {2, 3, 2, -3, -3, 3},
		decimal.Ceiling:  {3, 4, 3, -2, -2, 3},
	} {
		for i, n := range tenths {
			got, _ := decimal.FromInt64(n).Rescale(-1, mode)
			assert.Equal(t, decimal.FromInt64(want[i]), got, "%d in mode %d", n, mode)
			assert.Equal(t, want[i], decimal.RescaleBig(big.NewInt(n), -1, mode).Int64())
		}
	}
}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"1": "1.00", "-.005": "-0.01", "+1.e2": "100.00", "0.0049": "0.00", "0e999": "0.00", "1e-999": "0.00", "00999.994": "999.99",
	} {
		got, ok := decimal.Parse(text, 5, 2)
		assert.True(t, ok, text)
		assert.Equal(t, want, got.Text(2))
	}
	for _, text := range []string{"", ".", "-", "1e", "e1", "1 ", "1.2.3", "1_0", "999.995", "1e99", "1e99999999999", "NaN"} {
		_, ok := decimal.Parse(text, 5, 2)
		assert.False(t, ok, text)
	}
	assert.Equal(t, "-1.5E-8", string(decimal.FromInt64(-15).AppendScientific(nil, 9)))
	got, _ := decimal.FromFloat(1.005, 2)
	assert.Equal(t, "1.01", got.Text(2))
}
