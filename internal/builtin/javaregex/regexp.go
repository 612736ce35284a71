// Package javaregex runs regular expressions written in Java's dialect. Where
// the standard library's engine would mean the same, that runs them in linear
// time; otherwise a backtracking engine does, within limits. It is not offered
// to users and may change.
package javaregex

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2/v2"

	"github.com/gosql-engine/gosql/types"
)

// The limits of one search that needs backtracking.
const (
	MaxSearchTime = 5 * time.Second
	maxStackSlots = 1 << 24
)

// Regexp is a compiled pattern, for use by one goroutine.
type Regexp struct {
	pattern   string
	traits    traits
	linear    *regexp.Regexp  // nil if the pattern needs backtracking, or is plain text
	backtrack *regexp2.Regexp // made on first use, if linear is set
	simple    Simple
	direct    *direct    // nil unless the pattern suits it; linear is then set too
	spelled   string     // the pattern as linear has it
	automaton *automaton // nil until the pattern has been used often, and if it is too large
	searches  int

	runes   []rune
	starts  []int // the byte offset of each rune
	offsets []int
	matches []Match

	watch               Watcher
	compiled, searching int64 // the bytes of the pattern, and of one search without its matches
	stopped             error // by the Watcher, in this search
}

// Compile parses a pattern. Without a Watcher, it and its matches may take 64 MiB.
func Compile(pattern string, watch Watcher) (*Regexp, error) {
	r := &Regexp{pattern: pattern, watch: watch}
	if watch == nil {
		r.watch = withinLimit
	}
	if err := r.grow(patternByte * int64(min(len(pattern), maxTranslated))); err != nil {
		return nil, err
	}
	if len(pattern) > 1 && len(pattern) <= maxTranslated/16 && !strings.ContainsAny(pattern, "\\^$.|?*+()[]{}\uFFFD") {
		r.simple.Literal = pattern
		return r, nil
	}
	text, traits, err := translate(pattern, nil)
	if err != nil {
		return nil, err
	}
	r.traits = traits
	if err := r.grow(spelledByte * int64(len(text))); err != nil {
		return nil, err
	}
	if !traits.backtracks {
		if err := r.grow(programBytes(text, len(pattern), traits.groups)); err != nil {
			return nil, err
		}
		if r.linear, err = regexp.Compile(text); err == nil { // It refuses counts over 1,000.
			lead, _ := r.linear.LiteralPrefix()
			r.spelled, r.simple, r.direct = text, simplify(text), newDirect(text, traits.groups, lead)
			return r, nil
		}
	}
	return r, r.compileBacktracking()
}

func (r *Regexp) compileBacktracking() error {
	text, _, err := translate(r.pattern, &r.traits)
	if err != nil {
		return err
	}
	if r.backtrack, err = regexp2.Compile(text, regexp2.OptionMaxBacktrackingStackSize(maxStackSlots)); err != nil {
		return types.Errorf("UNSUPPORTED_FEATURE", "the regular expression %.200q is not supported: %.200s", r.pattern, err)
	}
	r.backtrack.MatchTimeout = MaxSearchTime
	return nil
}

// Groups returns the number of capturing groups.
func (r *Regexp) Groups() int { return r.traits.groups }

// Simple returns what lets a caller search without an engine, if the pattern is that simple.
func (r *Regexp) Simple() Simple { return r.simple }

// Match is the byte offsets of a match and then of each group, in pairs. Those of a group that took no part are -1.
type Match []int

// Group returns the text of group k in s; the whole match is group 0.
func (m Match) Group(s string, k int) string {
	if m[2*k] < 0 {
		return ""
	}
	return s[m[2*k]:m[2*k+1]]
}

// linearSuits reports whether the linear engine's anchors mean in s what Java's do.
func (r *Regexp) linearSuits(s string) bool {
	if r.linear == nil || r.traits.lineEnd && endsLine(s) {
		return false
	}
	return !r.traits.wordBoundary || !strings.ContainsFunc(s, func(c rune) bool { return c > 0x7F })
}

func endsLine(s string) bool {
	last, _ := utf8.DecodeLastRuneInString(s)
	return (last < ' ' || last >= utf8.RuneSelf) && strings.ContainsRune(lineTerminators, last)
}

// Matches reports whether any part of s matches.
func (r *Regexp) Matches(s string) (bool, error) {
	switch {
	case r.simple.Literal != "":
		return strings.Contains(s, r.simple.Literal), nil
	case r.linearSuits(s):
		r.warmUp()
		if answer := r.lookUp(s); answer != unknown {
			return answer == matched, nil
		}
		if r.findDirect(s, 1) {
			return len(r.matches) > 0, r.stopped
		}
		return r.linear.MatchString(s), nil
	}
	matches, err := r.Find(s, 1)
	return len(matches) > 0, err
}

// Find returns the first n matches, or all if n is negative, as Java's
// Matcher.find gives them. They are good until the next call.
func (r *Regexp) Find(s string, n int) ([]Match, error) {
	r.startSearch()
	switch {
	case r.simple.Literal != "" || r.simple.Class != nil:
		for at := 0; r.wantsMore(n); {
			from, to := r.simple.Index(s[at:])
			if from < 0 {
				break
			}
			r.offsets = append(r.offsets, at+from, at+to)
			r.endMatch()
			at += to
		}
	case r.findWithoutBacktracking(s, n):
	default:
		if err := r.findBacktracking(s, n); err != nil {
			return nil, err
		}
	}
	if r.stopped != nil {
		return nil, r.stopped
	}
	return r.matches, nil
}

// findWithoutBacktracking fills r.matches, unless it reports false. The linear engine leaves a loop that matched
// nothing by other rules than Java's, and drops an empty match that touches the one before.
func (r *Regexp) findWithoutBacktracking(s string, n int) bool {
	if !r.linearSuits(s) || r.traits.emptyLoop {
		return false
	}
	switch r.warmUp(); {
	case r.findDirect(s, n), r.lookUp(s) == failed:
	case n == 1 || !r.traits.empty:
		r.findLinear(s, n)
	default:
		return false
	}
	return true
}

// warmSearches is how often a pattern is used before it is worth its tables.
const warmSearches = 32

// warmUp counts a search, and makes the tables that speed up further ones when their time has come.
func (r *Regexp) warmUp() {
	if r.searches++; r.searches != warmSearches {
		return
	}
	tree, err := syntax.Parse(r.spelled, syntax.Perl)
	if err != nil || countSteps(tree) > maxInstructions {
		return
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return
	}
	if r.automaton = newAutomaton(program, r.grow); r.direct != nil {
		r.direct.firsts = firstBytes(program)
	}
}

// lookUp returns matched or failed if the automaton knows whether s has a match, and otherwise unknown.
func (r *Regexp) lookUp(s string) int32 {
	if r.automaton == nil {
		return unknown
	}
	answer := r.automaton.search(s)
	if answer == tooLarge {
		r.automaton = nil
		return unknown
	}
	return answer
}

func (r *Regexp) startSearch() {
	r.offsets, r.matches, r.searching, r.stopped = r.offsets[:0], r.matches[:0], 0, nil
}

// wantsMore reports whether a search for n matches goes on, and makes room for the next ones.
func (r *Regexp) wantsMore(n int) bool {
	found := len(r.matches)
	if found != n && found > 0 && (found%watchEvery == 0 || r.Groups() > watchEvery/64) {
		r.stopped = r.expect(found + min(found, watchEvery))
	}
	return found != n && r.stopped == nil
}

// findLinear fills r.matches. The linear engine gives them all at once, so it is asked again for more until it has no more.
func (r *Regexp) findLinear(s string, n int) {
	for most := watchEvery/(r.Groups()+1) + 1; r.stopped == nil; most *= 8 {
		if n >= 0 {
			most = min(most, n)
		}
		found := r.linear.FindAllStringSubmatchIndex(s, most)
		if len(found) < most || most == n {
			for _, m := range found {
				r.matches = append(r.matches, m)
			}
			return
		}
		r.stopped = r.expect(min(8*most, len(s)+1))
	}
}

// findDirect fills r.matches, unless it reports false.
func (r *Regexp) findDirect(s string, n int) bool {
	d := r.direct
	if d == nil {
		return false
	}
	r.startSearch()
	d.start(s)
	for at := 0; r.wantsMore(n) && d.find(at); {
		r.offsets = append(r.offsets, d.groups...)
		r.endMatch()
		if at = d.groups[1]; at == d.groups[0] {
			at += d.width(at)
		}
	}
	if d.gaveUp() {
		r.matches = r.matches[:0]
	}
	return !d.gaveUp()
}

func (r *Regexp) endMatch() {
	r.matches = append(r.matches, r.offsets[len(r.offsets)-2*(r.Groups()+1):])
}

func (r *Regexp) findBacktracking(s string, n int) error {
	if r.backtrack == nil {
		if err := r.compileBacktracking(); err != nil {
			return err
		}
	}
	if err := r.expectBacktracking(len(s)); err != nil {
		return err
	}
	r.runes, r.starts = r.runes[:0], r.starts[:0]
	for at, c := range s {
		r.runes, r.starts = append(r.runes, c), append(r.starts, at)
	}
	r.starts = append(r.starts, len(s))
	err := r.backtrack.FindRunesMatches(r.runes, 0, func(m regexp2.MatchView) bool {
		for k := range r.Groups() + 1 {
			if at, length, ok := m.GroupRange(k); ok {
				r.offsets = append(r.offsets, r.starts[at], r.starts[at+length])
			} else {
				r.offsets = append(r.offsets, -1, -1)
			}
		}
		r.endMatch()
		return r.wantsMore(n)
	})
	if errors.Is(err, regexp2.ErrMatchTimeout) || errors.Is(err, regexp2.ErrBacktrackingStackLimit) {
		return types.Errorf("REGEX_BACKTRACKING_LIMIT",
			"the regular expression %.200q backtracks too much: one search may take %s and %d stack entries",
			r.pattern, MaxSearchTime, maxStackSlots)
	}
	return err
}
