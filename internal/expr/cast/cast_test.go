package cast_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// convert casts one value, and returns nil if the cast fails or gives NULL.
func convert(t *testing.T, in *vector.Vector, to types.DataType, mode cast.Mode) *vector.Vector {
	t.Helper()
	converter, err := cast.NewConverter(in.Type, to, mode, conf.Settings{})
	require.NoError(t, err)
	out := vector.Make(to, 1)
	if err := converter(out, in); err != nil {
		require.True(t, mode == cast.ANSI || mode == cast.Legacy && cast.IsTemporal(to), "an error where NULL is due: %v", err)
		return nil
	}
	if out.IsNull(0) {
		return nil
	}
	return out
}

func FuzzCastFromString(f *testing.F) {
	for _, seed := range []string{
		"", "1", " -128\t", "9223372036854775808", "1.995", "-.5e1", "1e99999999999", "0x1p3", "NaN", "1d", "yes",
		"2020-02-29", "2020-02-29T23:59:59.9999999+01:00", "12:34:56", "1-2", "3 04:05:06.7", "interval 1 month",
	} {
		f.Add(seed)
	}
	targets := []types.DataType{
		types.BooleanType, types.ByteType, types.LongType, types.FloatType, types.DoubleType, types.DecimalType(5, 2), types.DecimalType(38, 10),
		types.DateType, types.TimestampType, types.TimestampNTZType, types.TimeType(6), types.CalendarIntervalType,
		types.YearMonthIntervalType(types.Year, types.Month), types.DayTimeIntervalType(types.Day, types.Second),
	}
	numeral := regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)
	f.Fuzz(func(t *testing.T, text string) {
		in := vector.OfStrings(types.StringType, text)
		for _, to := range targets {
			strict, tried, legacy := convert(t, in, to, cast.ANSI), convert(t, in, to, cast.Try), convert(t, in, to, cast.Legacy)
			require.Equal(t, strict == nil, tried == nil, "%s", to)
			if strict == nil {
				continue
			}
			require.NotNil(t, legacy, "%s", to)
			require.Zero(t, vector.Compare(strict, 0, tried, 0)|vector.Compare(strict, 0, legacy, 0), "%s", to)
			if !cast.IsTemporal(to) {
				again := convert(t, convert(t, strict, types.StringType, cast.ANSI), to, cast.ANSI)
				require.Zero(t, vector.Compare(strict, 0, again, 0), "%s does not read back", to)
			}
			if cast.IsDecimal(to) && numeral.MatchString(text) {
				exact, _ := new(big.Rat).SetString(text)
				want, _ := new(big.Rat).SetString(exact.FloatString(to.Scale()))
				require.Equal(t, want.FloatString(to.Scale()), strict.Decimal(0).Text(to.Scale()))
			}
		}
		want, err := strconv.ParseInt(cast.Trim(text), 10, 64)
		if got := convert(t, in, types.LongType, cast.Try); assert.Equal(t, err == nil, got != nil) && got != nil {
			require.Equal(t, want, got.Int(0))
		}
	})
}

func TestPrintedFloatsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for i := range 5000 {
		double := math.Float64frombits(r.Uint64())
		if i%2 == 0 {
			double = math.Ldexp(1, r.IntN(2098)-1074)
		}
		got, err := strconv.ParseFloat(string(cast.AppendDouble(nil, double)), 64)
		require.NoError(t, err)
		require.Zero(t, vector.CompareFloats(double, got))
		single := math.Float32frombits(r.Uint32())
		got, err = strconv.ParseFloat(string(cast.AppendFloat(nil, single)), 32)
		require.NoError(t, err)
		require.Zero(t, vector.CompareFloats(single, float32(got)))
	}
}

func TestStyles(t *testing.T) {
	row := vector.Make(types.StructType(
		types.Field{Name: "s", Type: types.StringType},
		types.Field{Name: "b", Type: types.BinaryType},
		types.Field{Name: "n", Type: types.IntegerType, Nullable: true},
	), 1)
	row.Kids[0].SetStr(0, "a")
	row.Kids[1].SetStr(0, "Hi")
	row.Kids[2].SetNull(0)
	assert.Equal(t, "{a, Hi, null}", cast.Text(row, 0, cast.AsString, conf.Settings{}))
	assert.Equal(t, "{a, [48 69], NULL}", cast.Text(row, 0, cast.AsShown, conf.Settings{}))
	assert.Equal(t, `{"s":"a","b":Hi,"n":null}`, cast.Text(row, 0, cast.AsHive, conf.Settings{}))
}
