package javaregex

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// The limits on a pattern.
const (
	maxDepth      = 500
	maxTranslated = 1 << 22 // bytes, with every class spelled out
)

const lineTerminators = "\n\r\u0085\u2028\u2029"

type flags uint8

// The flags, in the order of flagLetters.
const (
	ignoreCase flags = 1 << iota
	unixLines
	multiline
	dotAll
	unicodeCase
	comments
	unicodeClasses
)

const flagLetters = "idmsuxU"

// traits is what decides which engine may run a pattern.
type traits struct {
	groups       int
	names        map[string]int
	backtracks   bool // it uses what the linear engine lacks
	lineEnd      bool // it has $, which also matches before a last line terminator
	wordBoundary bool // it has \b, for which letters beyond ASCII are word characters
	empty        bool // it may match no characters
	emptyLoop    bool // it repeats something that may match no characters
}

// parser reads Java's syntax and writes an engine's. After its first error it sees only the end of the pattern.
type parser struct {
	traits
	pattern string
	rest    []rune
	flags   flags
	depth   int
	whole   *traits // of the whole pattern, when writing for the backtracking engine
	out     []byte
	err     error
}

// translate writes the pattern for the linear engine or, given the traits that this found, for the backtracking one.
func translate(pattern string, whole *traits) (string, traits, error) {
	if len(pattern) > maxTranslated {
		return "", traits{}, types.Errorf("UNSUPPORTED_FEATURE",
			"a regular expression may have at most %d bytes, and this one has %d", maxTranslated, len(pattern))
	}
	p := &parser{pattern: pattern, rest: unquote([]rune(pattern)), whole: whole}
	p.empty = p.alternatives()
	if len(p.rest) > 0 {
		p.fail("a ) has no (")
	}
	return string(p.out), p.traits, p.err
}

// unquote replaces each character between \Q and \E by an escape.
func unquote(pattern []rune) []rune {
	var out []rune
	quoted := false
	for i := 0; i < len(pattern); i++ {
		escape := pattern[i] == '\\' && i+1 < len(pattern)
		switch {
		case escape && (pattern[i+1] == 'E' && quoted || pattern[i+1] == 'Q' && !quoted):
			quoted = !quoted
			i++
		case quoted:
			out = append(out, []rune(fmt.Sprintf(`\x{%X}`, pattern[i]))...)
		case escape:
			out = append(out, pattern[i:i+2]...)
			i++
		default:
			out = append(out, pattern[i])
		}
	}
	return out
}

const end rune = -1

func (p *parser) fail(format string, args ...any) {
	p.stop(types.Errorf("INVALID_PARAMETER_VALUE.PATTERN",
		"%.200q is not a valid regular expression: %s", p.pattern, fmt.Sprintf(format, args...)))
}

func (p *parser) unsupported(what string) {
	p.stop(types.Errorf("UNSUPPORTED_FEATURE",
		"the regular expression %.200q has %s, which is not supported", p.pattern, what))
}

func (p *parser) stop(err error) {
	if p.err == nil {
		p.err, p.rest = err, nil
	}
}

// peek returns the next character, after any spaces and comments that (?x) allows.
func (p *parser) peek() rune {
	for inComment := false; len(p.rest) > 0; p.rest = p.rest[1:] {
		c := p.rest[0]
		inComment = c == '#' || inComment && !strings.ContainsRune(lineTerminators, c)
		if p.flags&comments == 0 || !inComment && c != ' ' && (c < '\t' || c > '\r') {
			return c
		}
	}
	return end
}

// raw takes the next character, whatever it is.
func (p *parser) raw() rune {
	if len(p.rest) == 0 {
		return end
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

func (p *parser) next() rune {
	p.peek()
	return p.raw()
}

func (p *parser) take(c rune) bool { return p.peek() == c && p.raw() == c }

// until takes the text up to a closing character, and that too.
func (p *parser) until(closing rune) string {
	var text []rune
	for c := p.next(); c != closing; c = p.next() {
		if c == end {
			p.fail("a %c is missing", closing)
			break
		}
		text = append(text, c)
	}
	return string(text)
}

func (p *parser) write(text string) {
	if p.out = append(p.out, text...); len(p.out) > maxTranslated {
		p.unsupported("so many characters and classes")
	}
}

// writeEither writes the text for the engine in question. An empty linear means that only backtracking will do.
func (p *parser) writeEither(linear, backtracking string) {
	p.backtracks = p.backtracks || linear == ""
	if p.whole != nil {
		linear = backtracking
	}
	p.write(linear)
}

func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.unsupported("brackets nested over " + strconv.Itoa(maxDepth) + " deep")
	}
}

// alternatives = {atom [quantifier]} {"|" {atom [quantifier]}}
//
// It reports whether they may match no characters, as do the methods below it.
func (p *parser) alternatives() (empty bool) {
	for {
		all := true
		for c := p.peek(); c != end && c != '|' && c != ')'; c = p.peek() {
			start := len(p.out)
			all = p.quantifier(start, p.atom()) && all
		}
		empty = empty || all
		if !p.take('|') {
			return empty
		}
		p.write("|")
	}
}

// quantifier = ("?" | "*" | "+" | "{" n ["," [m]] "}") ["?" | "+"]
func (p *parser) quantifier(start int, empty bool) bool {
	var text string
	var optional bool
	switch c := p.peek(); c {
	case '?', '*', '+':
		text, optional = string(p.raw()), c != '+'
	case '{':
		text, optional = p.counts()
	default:
		return empty
	}
	p.emptyLoop = p.emptyLoop || empty && text != "?"
	text = "(?:" + string(p.out[start:]) + ")" + text
	p.out = p.out[:start]
	switch {
	case p.take('?'):
		p.write(text + "?")
	case p.take('+'):
		p.writeEither("", "(?>"+text+")")
	default:
		p.write(text)
	}
	return empty || optional
}

func (p *parser) counts() (text string, optional bool) {
	p.raw()
	first, second, ranged := strings.Cut(p.until('}'), ",")
	least, err := strconv.ParseUint(first, 10, 31)
	most := least
	if err == nil && second != "" {
		most, err = strconv.ParseUint(second, 10, 31)
	}
	switch {
	case err != nil || most < least:
		p.fail(`a { must start a count such as {2} or {2,5}; write \{ for the character`)
	case ranged && second == "":
		return fmt.Sprintf("{%d,}", least), least == 0
	}
	return fmt.Sprintf("{%d,%d}", least, most), least == 0
}

func (p *parser) atom() (empty bool) {
	if p.peek() == '{' { // Java reads a count here as one of nothing.
		return true
	}
	switch c := p.next(); c {
	case '(':
		return p.group()
	case '[':
		p.write(p.class().String())
	case '.':
		if p.flags&dotAll != 0 {
			p.write(charSet{}.not().String())
		} else {
			p.write(p.terminators().not().String())
		}
	case '^':
		p.lineStart()
		return true
	case '$':
		p.endOfLine(p.flags&multiline != 0)
		return true
	case '\\':
		return p.escape()
	case '?', '*', '+':
		p.fail("the %c has nothing to repeat", c)
	default:
		p.write(p.letters(c, c).String())
	}
	return false
}

func (p *parser) terminators() charSet {
	if p.flags&unixLines != 0 {
		return ranges("\n\n")
	}
	return ranges("\n\n\r\r\u0085\u0085\u2028\u2029")
}

// notInCRLF keeps a line from starting or ending between \r and \n.
func (p *parser) notInCRLF() string {
	if p.flags&unixLines != 0 {
		return ""
	}
	return `(?!(?<=\r)\n)`
}

func (p *parser) lineStart() {
	if p.flags&multiline == 0 {
		p.write(`\A`)
		return
	}
	p.writeEither("", `(?<!`+p.terminators().not().String()+`)(?!\z)`+p.notInCRLF())
}

func (p *parser) endOfLine(everyLine bool) {
	if everyLine {
		p.writeEither("", `(?!`+p.terminators().not().String()+`)`+p.notInCRLF())
		return
	}
	last := p.terminators().String()
	if p.flags&unixLines == 0 {
		last += `|\r\n`
	}
	p.lineEnd = true
	p.writeEither(`\z`, `(?=(?:`+last+`)?\z)`+p.notInCRLF())
}

// group = "(" ["?" (":" | "=" | "!" | ">" | "<=" | "<!" | "<" name ">" | flags ":")] alternatives ")" | "(?" flags ")"
func (p *parser) group() (empty bool) {
	outer := p.flags
	switch {
	case !p.take('?'):
		p.groups++
		p.write("(")
	case p.peek() == '=' || p.peek() == '!' || p.peek() == '>':
		empty = p.peek() != '>'
		p.writeEither("", "(?"+string(p.raw()))
	case !p.take('<'):
		if p.setFlags(); p.take(')') { // They hold to the end of the enclosing group.
			if strings.ContainsRune("?*+", p.peek()) {
				p.fail("the %c has nothing to repeat", p.peek())
			}
			return true
		}
		if !p.take(':') {
			p.fail("(? is followed by no known flag or kind of group")
		}
		p.write("(?:")
	case p.peek() == '=' || p.peek() == '!':
		empty = true
		p.writeEither("", "(?<"+string(p.raw()))
	default:
		p.namedGroup()
	}
	p.descend()
	empty = p.alternatives() || empty
	if !p.take(')') {
		p.fail("a ( has no )")
	}
	p.write(")")
	p.flags = outer
	p.depth--
	return empty
}

func (p *parser) namedGroup() {
	name := p.until('>')
	if !isGroupName(name) || p.names[name] != 0 {
		p.fail("a group's name must be new, and be a letter and then letters or digits; %q is not", name)
	}
	if p.names == nil {
		p.names = map[string]int{}
	}
	p.groups++
	p.names[name] = p.groups
	p.write("(")
}

func isGroupName(name string) bool {
	return name != "" && name[0] > '9' && !strings.ContainsFunc(name, func(c rune) bool { return !isAlphanumeric(c) })
}

func isAlphanumeric(c rune) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c rune) bool        { return '0' <= c && c <= '9' }

// flags = {letter} ["-" {letter}]
func (p *parser) setFlags() {
	for on := true; ; p.raw() {
		k := strings.IndexRune(flagLetters, p.peek())
		if k < 0 {
			if !on || p.peek() != '-' {
				return
			}
			on = false
			continue
		}
		f := flags(1) << k
		if f == unicodeClasses {
			f |= unicodeCase
		}
		if p.flags &^= f; on {
			p.flags |= f
		}
	}
}
