package jsontext_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/value/jsontext"
)

func TestPeekScalarReadsAsTokensDo(t *testing.T) {
	r, plain := rand.New(rand.NewPCG(1, 2)), 0
	pieces := []string{"0", "7", "123456789", "-", ".", ",", "}", "]", "e", `"`, `"ab"`, `\`, "null", " ", "é", "/", ":"}
	for range 50000 {
		text := "["
		for range 1 + r.IntN(7) {
			text += pieces[r.IntN(len(pieces))]
		}
		var s jsontext.Scanner
		s.Reset(text)
		s.Enter()
		general, got := s, s.PeekScalar()
		if got.Kind == jsontext.None {
			continue
		}
		plain++
		want, isWhole := "", false
		require.Equal(t, general.Peek(), got.Kind, text)
		switch got.Kind {
		case jsontext.String:
			want = general.Text()
		case jsontext.Number:
			want, isWhole = general.Number()
		default:
			general.Skip()
		}
		s.Pass(got)
		require.NoError(t, general.Err(), text)
		require.Equal(t, []any{want, isWhole, general.Offset()}, []any{got.Text, got.IsWhole, s.Offset()}, text)
	}
	require.Greater(t, plain, 2000)
}
