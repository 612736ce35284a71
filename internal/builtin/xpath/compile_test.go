package xpath_test

import (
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
	return e.Evaluate(document)
}

func FuzzAnyInputGivesAValueOrAnError(f *testing.F) {
	f.Add(`//b[@n > 1 or last()]/../text() | /a/@*`, `<a x="1">t<b n="2"/><!--c--></a>`)
	f.Add(`substring(name(*), -1 div 0`, `<a></b>`)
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

func TestEntitiesOfADTDAreRefused(t *testing.T) {
	_, err := evaluate("a", `<!DOCTYPE a [<!ENTITY e SYSTEM "notes.txt">]><a>&e;</a>`)
	require.ErrorContains(t, err, "&e;")
}
