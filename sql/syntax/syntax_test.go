package syntax_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

func names(e syntax.Expr) string {
	var all []string
	for inner := range syntax.Walk(e) {
		if name, ok := inner.(*syntax.Name); ok {
			all = append(all, name.Parts...)
		}
	}
	return strings.Join(all, "")
}

func TestWalkAndMapChildrenReachEveryOperand(t *testing.T) {
	e, err := parser.Expression(`CASE a WHEN b IN (c) THEN -d[e].x::int ELSE f:p END BETWEEN g AND IDENTIFIER(h)
		OR fn(n => i, v -> j) WITHIN GROUP (ORDER BY k) FILTER (WHERE l LIKE m) OVER (PARTITION BY n ORDER BY o ROWS p PRECEDING)
		AND q LIKE ANY (r) AND s + t COLLATE utf8_binary IN (SELECT hidden) AS alias`, parser.Options{})
	require.NoError(t, err)
	var upper func(syntax.Expr) syntax.Expr
	upper = func(e syntax.Expr) syntax.Expr {
		if name, ok := e.(*syntax.Name); ok {
			return &syntax.Name{Parts: []string{strings.ToUpper(name.Parts[0])}}
		}
		return syntax.MapChildren(e, upper)
	}
	assert.Equal(t, "ABCDEFGHIJKLMNOPQRST", names(upper(e)))
	assert.Equal(t, "abcdefghijklmnopqrst", names(e), "the original stays as it was")
}
