package jsontext

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSkippingPlainTextAgreesWithReadingItsTokens(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	const document = `{"a":[1,-2.5e+3,0,0.5,10E2,{},[],[[true]]],"b": {"k":null, "c":"x\"y\\"},"k":false,"d":"some longer text","\u006b":12,"e":7}`
	const bytes = "{}[]\",:\\ \n-+.0159eEtk'"
	whole := 0
	for range 30_000 {
		text := []byte(document)
		for range r.IntN(3) {
			at := r.IntN(len(text))
			text = slices.Replace(text, at, at+r.IntN(2), []byte(bytes[r.IntN(len(bytes)):][:r.IntN(2)])...)
		}
		if r.IntN(8) == 0 {
			text = text[:r.IntN(len(text))]
		}
		var fast, slow Scanner
		fast.Reset(string(text))
		slow.Reset(string(text))
		fast.Skip()
		slow.skipTokens()
		require.True(t, fast.at == slow.at && fast.wanted == slow.wanted && fast.faultAt == slow.faultAt, "%s", text)
		if plainValue(strings.ReplaceAll(string(text), `\u`, ""), 0, false) != notPlain {
			whole++
		}

		if len(text) > 5 && text[5] == '[' {
			fast.Reset(string(text[5:]))
			slow.Reset(string(text[5:]))
			elements := 0
			for slow.Enter(); slow.NextElement(); elements++ {
				slow.skipTokens()
			}
			fast.Enter()
			require.True(t, fast.SkipRest() == elements && fast.at == slow.at && fast.wanted == slow.wanted, "%s", text)
		}

		fast.Reset(string(text))
		slow.Reset(string(text))
		if fast.Peek() != Object || slow.Peek() != Object {
			continue
		}
		var got, want []int
		for fast.Enter(); fast.FindMember("k"); fast.Skip() {
			got = append(got, fast.at)
		}
		for slow.Enter(); slow.NextMember(); slow.skipTokens() {
			if slow.Key() == "k" {
				want = append(want, slow.at)
			}
		}
		require.True(t, slices.Equal(got, want) && fast.at == slow.at && fast.wanted == slow.wanted, "%s", text)
	}
	require.Greater(t, whole, 10_000)
}

func TestOnlyWhatPrintsAsItIsWrittenIsCompact(t *testing.T) {
	for text, compact := range map[string]bool{
		`{"a b":[0,-12,true,null,{}],"c":"é"}`: true, `[]`: true,
		`[1, 2]`: false, `[1.50]`: false, `[0e1]`: false, `[-0]`: false, `["\/"]`: false, `[01]`: false, `[1,]`: false, `12`: false,
	} {
		var s Scanner
		s.Reset(text)
		require.Equal(t, compact, s.Compact() == text, text)
		require.Equal(t, compact, s.Offset() > 0, text)
	}
}
