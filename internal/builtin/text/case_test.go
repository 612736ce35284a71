package text

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func TestCaseMappingsAgreeWithTheFullRules(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	rows := vector.New(types.StringType)
	for c := range rune(0x21000) {
		rows.AppendStr("a" + string(c))
	}
	for range 3000 {
		rows.AppendStr(randomText(r, 12, "a", "Z", "@[`{", "é", "Σ", "ß", "İ", " ", "漢", "ﬁ", "\xff", "\xc3", "\u0345"))
	}
	picked := vector.New(types.StringType)
	picked.Gather(rows, []int32{90, 5, 0xe9, 65})
	for mapping, full := range map[*caseMapping]cases.Caser{upper(): cases.Upper(language.Und), lower(): cases.Lower(language.Und)} {
		for _, in := range []*vector.Vector{rows, picked} {
			out := vector.Make(types.StringType, in.Len)
			require.NoError(t, mapping.kernel(out, []*vector.Vector{in}))
			for i := range in.Len {
				if want := full.String(validUTF8(in.Str(i))); out.Str(i) != want {
					t.Fatalf("%q becomes %q, not %q", in.Str(i), want, out.Str(i))
				}
			}
		}
	}
}

func TestCharactersAreCountedByTheirFirstBytes(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 5000 {
		s, want := randomText(r, 20, "a", "abcdefghijklmnopq", "é", "漢", "😀", "\xff", "\xe2", "\x80"), 0
		for at := 0; at < len(s); at += charWidth(s[at:]) {
			want++
		}
		require.Equal(t, want, countChars(s), "%q", s)
	}
}
