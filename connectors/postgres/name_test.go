package postgres

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNamesAreReadAsTheServerReadsThem(t *testing.T) {
	for text, want := range map[string][]string{
		"Orders":               {"orders"},
		`Shop . "Big ""O"".x"`: {"shop", `Big "O".x`},
		"db.s.T$1":             {"db", "s", "t$1"},
		"订单Ä":                  {"订单Ä"},
		"a.b.c.d":              nil,
		"a.":                   nil,
		`""`:                   nil,
		"orders o":             nil,
		"t; DROP TABLE t":      nil,
		"(SELECT 1) q":         nil,
	} {
		require.Equal(t, want, splitName(text), text)
	}
}
