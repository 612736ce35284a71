package javaregex

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Simple describes a pattern that needs no engine. At most one of Literal and Class is set.
type Simple struct {
	// Literal is the only text that matches.
	Literal string
	// Class has the bytes that match: one of them, or if Run is set, one or more.
	Class *[256]bool
	Run   bool
}

// Index returns the first match in s, or -1 for from.
func (p Simple) Index(s string) (from, to int) {
	if p.Class == nil {
		from = strings.Index(s, p.Literal)
		return from, from + len(p.Literal)
	}
	for from < len(s) && !p.Class[s[from]] {
		from++
	}
	if from == len(s) {
		return -1, 0
	}
	to = from + 1
	for p.Run && to < len(s) && p.Class[s[to]] {
		to++
	}
	return from, to
}

// simplify looks at a pattern in the standard library's syntax.
func simplify(text string) Simple {
	tree, err := syntax.Parse(text, syntax.Perl)
	if err != nil {
		return Simple{}
	}
	run := tree.Op == syntax.OpPlus && tree.Flags&syntax.NonGreedy == 0
	if run {
		tree = tree.Sub[0]
	}
	var set charSet
	switch literal := tree.Op == syntax.OpLiteral && tree.Flags&syntax.FoldCase == 0; {
	case literal && slices.Contains(tree.Rune, utf8.RuneError): // It also matches bytes that are not UTF-8.
		return Simple{}
	case literal && (len(tree.Rune) > 1 || tree.Rune[0] >= utf8.RuneSelf) && !run:
		return Simple{Literal: string(tree.Rune)}
	case literal && len(tree.Rune) == 1:
		set = chars(tree.Rune[0], tree.Rune[0])
	case tree.Op == syntax.OpCharClass:
		set = chars(tree.Rune...)
	default:
		return Simple{}
	}
	// Bytes can stand for characters if the class has none beyond ASCII, or has all and takes a run of them.
	wide := chars(utf8.RuneSelf, unicode.MaxRune)
	if len(set.and(wide)) > 0 && (!run || len(set.not().and(wide)) > 0) {
		return Simple{}
	}
	var class [256]bool
	for b := range class {
		class[b] = set.has(rune(b))
	}
	return Simple{Class: &class, Run: run}
}
