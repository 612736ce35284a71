package javaregex

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func find(t *testing.T, r *Regexp, s string, n int) []int {
	t.Helper()
	matches, err := r.Find(s, n)
	require.NoError(t, err)
	return slices.Concat(matches...)
}

func TestAllWaysOfSearchingAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pick := func(most int, pieces ...string) string {
		var b strings.Builder
		for range random.IntN(most + 1) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		return b.String()
	}
	for range 4000 {
		pattern := pick(4, "a", "é", "b+", "a*?", ".", "^", "$", `\b`, `\W+`, `\s`, "[^a]", "(a|ab)", "(b?)*", "(?i)", "|",
			"([ab]{1,2})", "(?:ab)?", "(.+?)", "a??", ".{2,3}?", "(.*)", "(?:a|b )+", "(ab?){2,3}", "((?:ab|A){1,2}?b?){2}", "(é|b+)*?", "ab", `\B`)
		fast, err := Compile(pattern, nil)
		require.NoError(t, err, pattern)
		require.Nil(t, fast.backtrack, pattern)
		slow := &Regexp{watch: withinLimit, pattern: pattern, traits: fast.traits}
		fast.searches = warmSearches - 5
		for range 6 {
			s := pick(8, "a", "b", "ab", "A", "é", " ", "\n")
			matches, err := fast.Matches(s)
			require.NoError(t, err)
			require.Equal(t, len(find(t, slow, s, 1)) > 0, matches, "%q in %q", pattern, s)
			require.Equal(t, find(t, slow, s, -1), find(t, fast, s, -1), "%q in %q", pattern, s)
			require.Equal(t, find(t, slow, s, 1), find(t, fast, s, 1), "%q in %q", pattern, s)
		}
	}
}

func TestSimplePatternsNeedNoEngine(t *testing.T) {
	for pattern, simple := range map[string]bool{
		" ": true, `\s+`: true, `\W+`: true, `\|`: true, "[,;]": true, "::": true, "é": true,
		`\W`: false, "(,)": false, " *": false, ",+?": false, "(?i)ab": false, "[é,]+": false,
	} {
		r, err := Compile(pattern, nil)
		require.NoError(t, err)
		assert.Equal(t, simple, r.Simple() != Simple{}, pattern)
	}
}

func TestRunawaySearchesEnd(t *testing.T) {
	s := strings.Repeat("a", 60) + "!"
	linear, err := Compile(`^(a|aa)+$`, nil)
	require.NoError(t, err)
	assert.Empty(t, find(t, linear, s, 1))

	backtracking, err := Compile(`^(a|aa)+\1$`, nil)
	require.NoError(t, err)
	backtracking.backtrack.MatchTimeout = time.Millisecond
	_, err = backtracking.Matches(s)
	assert.ErrorContains(t, err, "REGEX_BACKTRACKING_LIMIT")
}

func TestWhatIsNotSupportedSaysSo(t *testing.T) {
	for _, pattern := range []string{`\X`, `\N{DIGIT ONE}`, `\p{InTibetan}`, strings.Repeat("(", 1e5), strings.Repeat("[", 1e5), strings.Repeat(`\pL`, 1e4)} {
		_, err := Compile(pattern, nil)
		assert.ErrorContains(t, err, "not supported")
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`(?<n>[a-z&&[^b]]+)\k<n>\Q*\E\u00e9{1,2}+`, "aa*é")
	f.Fuzz(func(t *testing.T, pattern, s string) {
		r, err := Compile(pattern, nil)
		if err != nil {
			return
		}
		matches, _ := r.Find(s, -1)
		for _, m := range matches {
			assert.Contains(t, s, m.Group(s, r.Groups()))
		}
	})
}

func TestDirectSearchHandsOverWhenItBacktracksTooMuch(t *testing.T) {
	r, err := Compile(`a*a*a*a*a*a*c|(ab)`, nil)
	require.NoError(t, err)
	require.NotNil(t, r.direct)
	assert.Equal(t, []int{299, 301, 299, 301}, find(t, r, strings.Repeat("a", 300)+"b", -1))
	assert.True(t, r.direct.gaveUp())
}

func TestAnAutomatonWithTooManyStatesHandsOver(t *testing.T) {
	r, err := Compile(`a[ab]{14}c`, nil)
	require.NoError(t, err)
	random, used := rand.New(rand.NewPCG(1, 1)), false
	for range 500 {
		s := make([]byte, 60)
		for i := range s {
			s[i] = "ab"[random.IntN(2)]
		}
		matches, err := r.Matches(string(s) + "c")
		require.NoError(t, err)
		require.Equal(t, s[len(s)-15] == 'a', matches)
		used = used || r.automaton != nil
	}
	assert.True(t, used && r.automaton == nil)
}
