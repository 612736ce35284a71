package record

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/vector"
)

func randomText(r *rand.Rand, letters string, length int) []byte {
	text := make([]byte, length)
	for i := range text {
		text[i] = letters[r.IntN(len(letters))]
	}
	return text
}

func TestPlacesAreThoseOfALoop(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		letters := ",\"abcdefgh\xac\xa2\x00"
		text := randomText(r, letters[:1+r.IntN(len(letters))], 1+r.IntN(10000))
		from := r.IntN(len(text))
		want := []uint32{7}
		for i := from; i < len(text); i++ {
			if text[i] == ',' || text[i] == '"' {
				want = append(want, uint32(i))
			}
		}
		require.Equal(t, want, AppendPlaces([]uint32{7}, text, from, ',', '"'))
		places := make([]uint32, len(text))
		require.Equal(t, want[1:], places[:findPlacesByWords(places, text, from, ',', '"')])
	}
}

func TestNumberAtReadsAsShortNumberDoes(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	text := randomText(r, "01234567890123456789012345678901234567890123456789....-/:\xb0\xff", 20000)
	for at := range len(text) - 10 {
		for length := range 11 {
			want, wantScale, wantOK := ShortNumber(string(text[at:][:length]))
			got, scale, ok := NumberAt(text, vector.Span{Off: uint32(at), Len: uint32(length)})
			if got != want || scale != wantScale || ok != wantOK {
				t.Fatalf("%q gives %d, %d, %v", text[at:][:length], got, scale, ok)
			}
		}
	}
}
