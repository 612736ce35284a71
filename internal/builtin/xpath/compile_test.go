package xpath_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/internal/builtin/xpath"
	"github.com/gosql-engine/gosql/types"
)

func evaluate(path, document string) (xpath.Value, error) {
	e, err := xpath.Compile(path)
	if err != nil {
		return nil, err
	}
	checkpoints := 0
	return e.Evaluate(document, func() error {
		if checkpoints++; checkpoints > 200 {
			return errTired
		}
		return nil
	})
}

var errTired = types.Errorf("TIRED", "the test has waited long enough")

func FuzzAnyInputGivesAValueOrAnError(f *testing.F) {
	f.Add(`//b[@n > 1 or last()]/../text() | /a/@*`, `<a x="1">t<b n="2"/><!--c--></a>`)
	f.Add(`substring(name(*), -1 div 0`, `<a></b>`)
	f.Add(`translate(concat(normalize-space(/), //b[. != ../c]), "ab", "c") = sum(//preceding::*)`,
		`<?p i?><a>x<![CDATA[ y]]><b>1</b>&#65;<c>2</c></a>`)
	f.Add(`(//node()[count(ancestor::*) mod 2 = 0] | //following-sibling::n:c)[position() < 3]`, `<a><b><n:c/></b><b/></a>`)
	f.Fuzz(func(t *testing.T, path, document string) {
		if value, err := evaluate(path, document); err != nil {
			require.ErrorAs(t, err, new(*types.Error))
		} else if value.String() != "" && value.Number() > 0 {
			require.True(t, value.Bool())
		}
	})
}

func TestNestingIsLimited(t *testing.T) {
	_, err := evaluate(strings.Repeat("(", 2000), "<a/>")
	require.ErrorContains(t, err, "deeper than 1000")
	_, err = evaluate("a", strings.Repeat("<a>", 2000))
	require.ErrorContains(t, err, "deeper than 1000")
}

func TestALongPathIsRefused(t *testing.T) {
	for _, path := range []string{strings.Repeat("1+", 12_000_000) + "1", strings.Repeat("/a", 6000), strings.Repeat("a|", 6000) + "a"} {
		_, err := xpath.Compile(path)
		require.ErrorContains(t, err, "XPATH_TOO_COMPLEX")
	}
	sum, err := evaluate(strings.Repeat("1+", 4999)+"1", "<a/>")
	require.NoError(t, err)
	require.Equal(t, "5000", sum.String())
}

func TestTheValuesOfAnEvaluationAreBounded(t *testing.T) {
	many := "<a>" + strings.Repeat("<b/>x", 5000) + "</a>"
	for _, path := range []string{
		"concat(" + strings.Repeat("/, ", 2000) + "/)",
		strings.Repeat("/a/b | (", 200) + "a" + strings.Repeat(")", 200),
		strings.Repeat("/a/b[", 200) + "1" + strings.Repeat("]", 200),
	} {
		_, err := evaluate(path, many)
		require.ErrorContains(t, err, "bytes on this document", "%.20s", path)
	}
}

func TestALongEvaluationPassesCheckpoints(t *testing.T) {
	many := "<a>" + strings.Repeat("<b>x</b>", 5000) + "</a>"
	for _, path := range []string{"//b[//b[//b]]", "//b != //b", "//b/following::c", "//b[string-length(/) = sum(/*)]"} {
		_, err := evaluate(path, many)
		require.ErrorIs(t, err, errTired, path)
	}
}

func TestADocumentTakesAtMost100TimesItsBytes(t *testing.T) {
	const n = 50_000
	for _, document := range []string{
		"<a>" + strings.Repeat("<b/>x", n) + "</a>",
		"<a>" + strings.Repeat("<![CDATA[x]]>", n) + "</a>",
		"<a" + strings.Repeat(` b=""`, n) + "/>",
		strings.Repeat("<a>", 999) + strings.Repeat("x", n) + strings.Repeat("</a>", 999),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := evaluate(`/descendant::a[position() < 200] = "y"`, document)
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(100*len(document)), "%.20s", document) // garbage included
	}
}

func TestEntitiesOfADTDAreRefused(t *testing.T) {
	_, err := evaluate("a", `<!DOCTYPE a [<!ENTITY e SYSTEM "notes.txt">]><a>&e;</a>`)
	require.ErrorContains(t, err, "&e;")
}
