package variant_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/value/variant"
)

func parse(t testing.TB, json string) variant.Value {
	var s jsontext.Scanner
	s.Reset(json)
	v, err := new(variant.Builder).AppendJSON(nil, &s)
	require.NoError(t, err)
	require.NoError(t, s.Err())
	return variant.Value(v)
}

// The bytes are worked out from the Parquet specification.
func TestStoredForm(t *testing.T) {
	metadata, value := variant.Split(nil, nil, parse(t, `{"b":[true,-129],"a":"x"}`))
	require.Equal(t, "\x11\x02\x00\x01\x02ab", string(metadata))
	require.Equal(t, "\x02\x02\x00\x01\x00\x02\x0b"+"\x05x"+"\x03\x02\x00\x01\x04\x04\x10\x7f\xff", string(value))
}

func FuzzStoredVariantsSurviveOrAreRefused(f *testing.F) {
	for _, json := range []string{
		`{"b":[null,false,127,128,-70000,5000000000,1e0],"a":{"b":1.5,"":-1234567890.5,"c":12345678901234567890.5}}`,
		`["` + strings.Repeat("x", 64) + `"` + strings.Repeat(",{}", 300) + `]`,
	} {
		metadata, value := variant.Split(nil, nil, parse(f, json))
		joined, err := variant.Join(nil, string(metadata), string(value))
		require.NoError(f, err)
		require.Equal(f, parse(f, json), variant.Value(joined))
		_, err = variant.Join(nil, string(metadata), string(value[:len(value)-2]))
		require.Error(f, err)
		f.Add(string(metadata), string(value))
	}
	f.Fuzz(func(t *testing.T, metadata, value string) {
		if v, err := variant.Join(nil, metadata, value); err == nil {
			m, x := variant.Split(nil, nil, variant.Value(v))
			again, err := variant.Join(nil, string(m), string(x))
			require.NoError(t, err)
			require.Equal(t, v, again)
		}
	})
}
