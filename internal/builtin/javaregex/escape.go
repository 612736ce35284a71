package javaregex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

// escape reads what follows a backslash outside a class.
func (p *parser) escape() (empty bool) {
	switch c := p.raw(); {
	case c == 'A' || c == 'z':
		p.write(`\` + string(c))
	case c == 'Z':
		p.endOfLine(false)
	case c == 'G':
		p.writeEither("", `\G`)
	case c == 'b' || c == 'B':
		p.boundary(c)
	case c == 'R':
		p.write(`(?:\r\n|` + shorthand('v', 0).String() + ")")
		return false
	case c == 'X':
		p.unsupported(`\X`)
	case c == 'k':
		if !p.take('<') {
			p.fail(`\k must be followed by <name>`)
		}
		name := p.until('>')
		if p.names[name] == 0 {
			p.fail("no earlier group is named %q", name)
		}
		p.reference(p.names[name])
	case '1' <= c && c <= '9':
		n := int(c - '0')
		for isDigit(p.peek()) && n*10+int(p.peek()-'0') <= p.groups {
			n = n*10 + int(p.raw()-'0')
		}
		p.reference(n)
	default:
		set, isClass := p.escapedClass(c)
		if !isClass {
			c = p.escapedChar(c)
			set = p.letters(c, c)
		}
		p.write(set.String())
		return false
	}
	return true
}

func (p *parser) boundary(letter rune) {
	word := `[\p{L}\p{Nd}\p{Mn}_]`
	if p.flags&unicodeClasses != 0 {
		word = shorthand('w', p.flags).String()
	}
	after, otherwise := "(?!", "(?="
	if letter == 'B' {
		after, otherwise = otherwise, after
	}
	p.wordBoundary = true
	p.writeEither(`\`+string(letter), "(?:(?<="+word+")"+after+word+")|(?<!"+word+")"+otherwise+word+"))")
}

func (p *parser) reference(group int) {
	switch text := `:\k<` + strconv.Itoa(group) + ">)"; {
	case p.whole != nil && group > p.whole.groups:
		p.write("(?!)")
	case p.flags&ignoreCase != 0:
		p.writeEither("", "(?i"+text)
	default:
		p.writeEither("", "(?"+text)
	}
}

// letters returns a range of characters, in any case if the flags say so.
func (p *parser) letters(first, last rune) charSet {
	if p.flags&ignoreCase != 0 {
		return chars(first, last).anyCase(p.flags&unicodeCase != 0)
	}
	return chars(first, last)
}

// escapedClass reads the rest of \d, \p{L} and the like, if c starts one.
func (p *parser) escapedClass(c rune) (set charSet, ok bool) {
	switch {
	case c == 'p' || c == 'P':
		name := string(p.next())
		if name == "{" {
			name = p.until('}')
		}
		if set, ok = property(name, p.flags); !ok {
			p.fail("the class %q is unknown or not supported", name)
		}
	case strings.ContainsRune("dswhvDSWHV", c):
		set = shorthand(unicode.ToLower(c), p.flags)
	default:
		return nil, false
	}
	if unicode.IsUpper(c) {
		set = set.not()
	}
	return set, true
}

// escapedChar reads the rest of an escape that starts with c and stands for one character.
func (p *parser) escapedChar(c rune) rune {
	switch k := strings.IndexRune("tnrfae", c); {
	case k >= 0:
		return rune("\t\n\r\f\a\x1b"[k])
	case c == '0':
		return p.octal()
	case c == 'x' && p.take('{'):
		return p.hex(p.until('}'))
	case c == 'x':
		return p.hex(string([]rune{p.next(), p.next()}))
	case c == 'u':
		return p.codeUnits()
	case c == 'c' && len(p.rest) > 0:
		return p.raw() ^ 0x40
	case c == 'N':
		p.unsupported(`\N`)
	case c == end:
		p.fail("it ends with a backslash")
	case isAlphanumeric(c):
		p.fail(`\%c means nothing here`, c)
	default:
		return c
	}
	return 0
}

func (p *parser) octal() rune {
	value, digits := rune(0), 0
	for ; digits < 3 && '0' <= p.peek() && p.peek() <= '7' && value < 0o40; digits++ {
		value = value*8 + p.raw() - '0'
	}
	if digits == 0 {
		p.fail(`\0 must be followed by an octal digit`)
	}
	return value
}

func (p *parser) hex(digits string) rune {
	value, err := strconv.ParseUint(digits, 16, 31)
	if err != nil || value > unicode.MaxRune {
		p.fail("%q is not a character's code in hexadecimal", digits)
		return 0
	}
	return rune(value)
}

// codeUnits reads the digits of \uXXXX, and a second such escape if the two are a surrogate pair.
func (p *parser) codeUnits() rune {
	unit := func() rune { return p.hex(string([]rune{p.next(), p.next(), p.next(), p.next()})) }
	first := unit()
	if rest := p.rest; utf16.IsSurrogate(first) && p.take('\\') {
		if p.take('u') {
			if pair := utf16.DecodeRune(first, unit()); pair != unicode.ReplacementChar || p.err != nil {
				return pair
			}
		}
		p.rest = rest
	}
	return first
}

// class = "[" ["^"] {member} {"&&" {member}} "]"
func (p *parser) class() charSet {
	p.descend()
	negated := p.take('^')
	var set, operand charSet
	hasSet, hasOperand := false, false
	for first := true; ; first = false {
		c := p.next()
		closes := c == ']' && !first
		switch {
		case c == end:
			p.fail("a [ has no ]")
			return nil
		case !closes && (c != '&' || !p.take('&')):
			operand, hasOperand = operand.or(p.member(c)), true
			continue
		case hasSet && hasOperand:
			set = set.and(operand)
		case hasOperand:
			set, hasSet = operand, true
		}
		operand, hasOperand = nil, false
		if closes {
			break
		}
	}
	if p.depth--; negated {
		return set.not()
	}
	return set
}

// member = class | escaped class | char ["-" char], of which c is the first character
func (p *parser) member(c rune) charSet {
	switch c {
	case '[':
		return p.class()
	case '\\':
		c = p.raw()
		if set, ok := p.escapedClass(c); ok {
			return set
		}
		c = p.escapedChar(c)
	}
	if p.peek() != '-' || len(p.rest) < 2 || p.rest[1] == ']' || p.rest[1] == '[' {
		return p.letters(c, c)
	}
	p.raw()
	last := p.next()
	if last == '\\' {
		last = p.escapedChar(p.raw())
	}
	if last < c {
		p.fail("a range in a class runs backwards")
		return nil
	}
	return p.letters(c, last)
}
