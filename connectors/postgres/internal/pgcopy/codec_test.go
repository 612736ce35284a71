package pgcopy

import (
	"encoding/hex"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/vectortest"
	"github.com/gosql-engine/gosql/types"
)

func columnOf(kind string) Column {
	c := Column{Name: "c", Type: Type{Kind: kind, Declared: kind, Modifier: -1, Delimiter: ","}}
	if element, ok := strings.CutPrefix(kind, "_"); ok {
		c.Element = new(columnOf(element).Type)
	}
	return c
}

func encode(t testing.TB, b *vector.Batch, to ...Column) (data []byte) {
	e, err := NewEncoder(b.Types(), to, conf.Settings{})
	require.NoError(t, err)
	require.NoError(t, e.Encode(b, func(chunk []byte) error {
		data = append(data, chunk...)
		return nil
	}))
	return data
}

// sample returns random rows, and the columns that hold them unchanged.
func sample(r *rand.Rand, rows int) (*vector.Batch, []Column) {
	b := &vector.Batch{Len: rows}
	var columns []Column
	for _, c := range []struct {
		kind string
		of   types.DataType
	}{
		{"bool", types.BooleanType}, {"int2", types.ShortType}, {"int4", types.IntegerType}, {"int8", types.LongType},
		{"float4", types.FloatType}, {"float8", types.DoubleType}, {"numeric", types.DecimalType(30, 2)},
		{"bytea", types.BinaryType}, {"_bytea", types.ArrayType(types.BinaryType, true)},
		{"_int8", types.ArrayType(types.LongType, true)},
	} {
		b.Cols, columns = append(b.Cols, vectortest.Draw(r, c.of, rows)), append(columns, columnOf(c.kind))
	}
	return b, columns
}

func TestLiveRowsComeBackFromBinary(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		b, columns := sample(r, 1+r.IntN(300))
		b.Sel = slices.DeleteFunc(slices.Clone(b.Live()), func(int32) bool { return r.IntN(4) == 0 })
		want := b.Clone()
		b.Cols[7] = vectortest.Encode(b.Cols[7])

		d, err := NewDecoder(columns, b.Types(), conf.Settings{})
		require.NoError(t, err)
		require.NoError(t, d.Load(Page{want.Len, encode(t, b, columns...)}))
		for i, v := range want.Cols {
			got, err := d.Column(i)
			require.NoError(t, err)
			require.Equal(t, vectortest.Texts(v), vectortest.Texts(got))
		}
	}
}

func TestDamagedPagesAreErrorsOrSafeToFollow(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	b, columns := sample(r, 6)
	whole := encode(t, b, columns...)
	d, err := NewDecoder(columns, b.Types(), conf.Settings{})
	require.NoError(t, err)
	for size := range whole {
		require.ErrorIs(t, d.Load(Page{b.Len, whole[:size:size]}), errDamaged)
	}
	refused := 0
	for at := range whole {
		for _, value := range []byte{0, 1, 0x7f, 0x80, 0xff} {
			data := slices.Clip(slices.Clone(whole))
			data[at] = value
			err := d.Load(Page{b.Len, data})
			for i := 0; i < len(columns) && err == nil; i++ {
				var v *vector.Vector
				if v, err = d.Column(i); err == nil {
					require.Len(t, vectortest.Texts(v), b.Len)
				}
			}
			if err != nil {
				refused++
			}
			require.Less(t, d.BufferedBytes(), int64(1<<20))
		}
	}
	require.Greater(t, refused, len(whole))
}

func TestBatchesTakeNoAllocationForEachValue(t *testing.T) {
	b, columns := sample(rand.New(rand.NewPCG(5, 6)), 2000)
	page := Page{b.Len, encode(t, b, columns...)}
	e, err := NewEncoder(b.Types(), columns, conf.Settings{})
	require.NoError(t, err)
	d, err := NewDecoder(columns, b.Types(), conf.Settings{})
	require.NoError(t, err)
	allocations := testing.AllocsPerRun(3, func() {
		require.NoError(t, e.Encode(b, func([]byte) error { return nil }))
		require.NoError(t, d.Load(page))
		for i := range columns {
			_, err := d.Column(i)
			require.NoError(t, err)
		}
	})
	require.Less(t, allocations, 10.0)
}

func TestNumericsAsTheServerSendsThem(t *testing.T) {
	for text, sent := range map[string]string{
		"0.000":       "0000000000000003",
		"-12345.678":  "0003000140000003000109291a7c",
		"0.001":       "0001ffff00000003000a",
		"1000000.000": "00010001000000030064",
	} {
		data, err := hex.DecodeString(sent)
		require.NoError(t, err)
		n, err := decodeNumeric(data, 10, 3, decimal.HalfUp)
		require.NoError(t, err)
		require.Equal(t, text, n.Text(3))
	}
}

func TestNumericsAreRoundedAsBigNumbersAre(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	for range 50_000 {
		digits := make([]byte, 1+r.IntN(decimal.MaxDigits))
		alphabet := []string{"0123456789", "9", "09", "0005", "49"}[r.IntN(5)]
		for i := range digits {
			digits[i] = alphabet[r.IntN(len(alphabet))]
		}
		exact, _ := new(big.Int).SetString([]string{"", "-"}[r.IntN(2)]+string(digits), 10)
		n, _ := decimal.FromBig(exact)
		from, precision := r.IntN(decimal.MaxDigits+1), 1+r.IntN(decimal.MaxDigits)
		scale, mode := r.IntN(precision+1), []decimal.Rounding{decimal.HalfUp, decimal.Down}[r.IntN(2)]

		got, err := decodeNumeric(appendNumeric(nil, n, from), precision, scale, mode)
		want := decimal.RescaleBig(exact, scale-from, mode)
		if want.CmpAbs(decimal.Pow10(precision).Big()) >= 0 {
			require.True(t, types.HasClass(err, "NUMERIC_VALUE_OUT_OF_RANGE"))
		} else if err != nil || got.Big().Cmp(want) != 0 {
			t.Fatalf("%s as (%d,%d) is %s, %v", n.Text(from), precision, scale, got.Text(scale), err)
		}
	}
}

func TestPagesEndAtEitherLimit(t *testing.T) {
	var rows []int
	p := NewPager(3, 100, func(page Page) error {
		rows = append(rows, page.Rows)
		return nil
	})
	small, large := "\x00\x00", strings.Repeat("x", 100)
	for _, message := range []string{binaryHeader + small, small, small, small, large, large, small} {
		_, err := p.Write([]byte(message))
		require.NoError(t, err)
	}
	require.Equal(t, []int{3, 2, 1}, rows)
	_, err := p.Finish()
	require.ErrorContains(t, err, "cut short")

	_, err = p.Write([]byte(binaryTrailer))
	require.NoError(t, err)
	last, err := p.Finish()
	require.NoError(t, err)
	require.Equal(t, Page{1, []byte(small)}, last)

	_, err = p.Write([]byte(small))
	require.ErrorIs(t, err, errDamaged)
	_, err = NewPager(3, 100, nil).Write([]byte("1\ta\n"))
	require.ErrorIs(t, err, errDamaged)
}

func TestMoneyIsSpelledAsTheServerReadsIt(t *testing.T) {
	b := &vector.Batch{Len: 1, Cols: []*vector.Vector{vector.Of(types.DecimalType(8, 2), int64(-123450))}}
	money := columnOf("money")
	require.Equal(t, "-1234.50\n", string(encode(t, b, money)))
	money.DecimalComma = true
	require.Equal(t, "-1234,50\n", string(encode(t, b, money)))
}

func TestColumnsHoldWhatTheyDoNotChange(t *testing.T) {
	cents := columnOf("numeric")
	cents.Modifier = 10<<16 | 2 + modifierBase
	integers := types.ArrayType(types.IntegerType, true)
	for _, c := range []struct {
		column       Column
		held, others types.DataType
	}{
		{cents, types.DecimalType(20, 2), types.DecimalType(5, 3)},
		{columnOf("numeric"), types.DecimalType(38, 30), types.DoubleType},
		{columnOf("int2"), types.LongType, types.DecimalType(2, 1)},
		{columnOf("float4"), types.FloatType, types.DoubleType},
		{columnOf("float8"), types.FloatType, types.LongType},
		{columnOf("timestamp"), types.TimestampType, types.DateType},
		{columnOf("time"), types.TimeType(6), types.TimestampType},
		{columnOf("uuid"), types.StringType, types.BinaryType},
		{columnOf("_int8"), integers, types.ArrayType(integers, true)},
	} {
		require.True(t, Mapping{}.Holds(c.column, c.held), c.column)
		require.False(t, Mapping{}.Holds(c.column, c.others), c.column)
	}
}
