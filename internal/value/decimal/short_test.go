package decimal_test

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/value/decimal"
)

func TestDigitsPrintAsStrconvHasThem(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	numbers := []int64{math.MinInt64, math.MaxInt64}
	for n := range 19 {
		numbers = append(numbers, decimal.ShortPow10(n), decimal.ShortPow10(n)-1)
	}
	for range 20_000 {
		numbers = append(numbers, int64(r.Uint64())>>r.IntN(64))
	}
	for i, n := range numbers {
		text, width := strconv.FormatInt(n, 10), 1+i%25
		require.Equal(t, "x"+text, string(decimal.AppendInt([]byte("x"), n)))
		require.Equal(t, fmt.Sprintf("%0*d", width, uint64(n)), string(decimal.AppendPadded(nil, uint64(n), width)))
		require.Equal(t, len(strings.TrimPrefix(text, "-")), decimal.FromInt64(n).Digits(), text)
	}
	for n := 1; n <= decimal.MaxDigits; n++ {
		assert.Equal(t, n+1, decimal.Pow10(n).Digits())
		assert.Equal(t, n, decimal.Pow10(n).Sub(decimal.FromInt64(1)).Digits())
	}
}

func TestDroppingDigitsAgreesWithBigNumbers(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 20_000 {
		x, n, mode := (r.Int64N(2e18-1)-1e18+1)>>r.IntN(60), r.IntN(19), decimal.Rounding(r.IntN(5))
		if half := decimal.ShortPow10(n) / 2; half > 0 && r.IntN(2) == 0 {
			x -= x % half
		}
		want, got := decimal.RescaleBig(big.NewInt(x), -n, mode).Int64(), []int64{0}
		decimal.DropDigits(got, []int64{x}, n, mode)
		rescaled, _ := decimal.FromInt64(x).Rescale(-n, mode)
		require.Equal(t, want, got[0], "%d less %d digits in mode %d", x, n, mode)
		require.Equal(t, decimal.FromInt64(want), rescaled, "%d less %d digits in mode %d", x, n, mode)
	}
}

func TestRoundFloatRoundsThePrintedNumeral(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	taken := 0
	for range 50_000 {
		scale, mode := r.IntN(20)-4, decimal.Rounding(r.IntN(2))
		f := float64(r.Int64N(1e14)>>r.IntN(47)*10+5) / math.Pow10(scale+1) // a tie
		for range r.IntN(3) {
			f = math.Nextafter(f, float64(r.IntN(2))*1e30)
		}
		f *= []float64{1, -1, 1, r.Float64()}[r.IntN(4)]
		got, ok := decimal.RoundFloat(f, scale, mode)
		if !ok {
			continue
		}
		taken++
		digits, exponent := decimal.FloatDigits(math.Abs(f), 64)
		want := decimal.RescaleBig(new(big.Int).SetUint64(digits), exponent+scale, mode).Int64()
		require.Equal(t, int64(math.Copysign(float64(want), f)), got, "%v to %d digits in mode %d", f, scale, mode)
	}
	assert.Greater(t, taken, 40_000)
}
