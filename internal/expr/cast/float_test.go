package cast_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/decimal"
)

func TestDoublesOfFewDigitsPrintAndParseAsTheOthersDo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 20_000 {
		text := decimal.FromInt64((r.Int64N(2e17) - 1e17) >> r.IntN(57)).Text(r.IntN(17))
		want, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		got, ok := cast.ParseFloat(text, 64)
		require.True(t, ok && got == want, "%s is read as %v", text, got)
		if size := math.Abs(want); 0.002 <= size && size < 9e6 {
			require.Equal(t, strconv.FormatFloat(want, 'f', -1, 64), strings.TrimSuffix(string(cast.AppendDouble(nil, want)), ".0"))
			require.Equal(t, strconv.FormatFloat(want, 'f', -1, 32), strings.TrimSuffix(string(cast.AppendFloat(nil, float32(want))), ".0"))
		}
	}
}
