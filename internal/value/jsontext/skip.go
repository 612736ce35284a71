package jsontext

import (
	"math/bits"
	"strings"
)

// This file skips plain JSON, as programs write it, faster than token by token. On anything else, be it
// an error, a line end or an extension, its functions give up, and the Scanner reads the value the general way.

// notPlain is the offset that a function returns when it gives up.
const notPlain = -1

// plainDepth is the deepest nesting in a plain value.
const plainDepth = 60

// Skip reads past the next value, of any kind, and checks its syntax.
func (s *Scanner) Skip() {
	if s.readPlain(false) == "" {
		s.skipTokens()
	}
}

// Compact reads the next value and returns its text if it is an array or object without spaces, escapes,
// fractions or -0, which printing it anew would change. Otherwise it reads nothing and returns "".
func (s *Scanner) Compact() string { return s.readPlain(true) }

func (s *Scanner) readPlain(compact bool) string {
	if kind := s.Peek(); (kind == Object || kind == Array) && s.depth+plainDepth < MaxDepth {
		if start, end := s.at, plainValue(s.text, s.at, compact); end != notPlain {
			s.at, s.opened = end, false
			return s.Since(start)
		}
	}
	return ""
}

// SkipRest skips the remaining elements of an array, leaves it, and returns how many they were.
func (s *Scanner) SkipRest() (elements int) {
	for ; s.NextElement(); elements++ {
		end := notPlain
		if s.depth+plainDepth < MaxDepth {
			end = plainValue(s.text, s.at, false)
		}
		if uint(end) < uint(len(s.text)) && (s.text[end] == ',' || s.text[end] == ']') {
			s.at = end
		} else {
			s.skipTokens()
		}
	}
	return elements
}

func (s *Scanner) skipTokens() {
	switch s.Peek() {
	case String:
		s.Text()
	case Number:
		s.Number()
	case Bool:
		s.Bool()
	case Object:
		for s.Enter(); s.NextMember(); s.skipTokens() {
			s.Key()
		}
	case Array:
		for s.Enter(); s.NextElement(); {
			s.skipTokens()
		}
	default:
		if !s.word("null") {
			s.Fail("a value")
		}
	}
}

// FindMember skips the object's members up to the next with the key, and reads that key. If there is none it leaves the object.
func (s *Scanner) FindMember(key string) bool {
	for s.NextMember() {
		switch s.skipPlainMembers(key) {
		case atValue:
			return true
		case atOtherMember:
			if s.Key() == key {
				return true
			}
			s.Skip()
		case atBrace:
		}
	}
	return false
}

// stop is where skipPlainMembers ends.
type stop uint8

const (
	atValue       stop = iota // of the member with the key
	atOtherMember             // one that is not plain
	atBrace                   // after the last member
)

func (s *Scanner) skipPlainMembers(key string) stop {
	text := s.text
	for s.depth+plainDepth < MaxDepth {
		at := afterSpaces(text, s.at)
		if at == len(text) || text[at] != '"' {
			return atOtherMember
		}
		end := at + 1
		if end+8 <= len(text) { // Most keys are short.
			end += bits.TrailingZeros64(stops(wordAt(text, end), ones*'"')) / 8
		}
		if end < len(text) && text[end] != '"' {
			end = plainRun(text, end, '"')
		}
		if end+1 >= len(text) || text[end] != '"' || text[end+1] != ':' {
			return atOtherMember
		}
		if text[at+1:end] == key {
			s.at = end + 2
			return atValue
		}
		switch end = plainValue(text, end+2, false); {
		case end == notPlain || end == len(text):
			return atOtherMember
		case text[end] == '}':
			s.at = end
			return atBrace
		case text[end] != ',':
			return atOtherMember
		}
		s.at = end + 1
	}
	return atOtherMember
}

func afterSpaces(text string, i int) int {
	for i < len(text) && text[i] == ' ' {
		i++
	}
	return i
}

func afterDigits(text string, i int) int {
	for i < len(text) && text[i]-'0' < 10 {
		i++
	}
	return i
}

// plainValue returns the end of the value at an offset. Unless that is an array or object, the caller checks what follows.
func plainValue(text string, i int, compact bool) int {
	// Below its highest bit, open has a 1 for each object that is open and a 0 for each array.
	open, isKey := uint64(1), false
	for uint(i) < uint(len(text)) {
		switch c := text[i]; {
		case c == '"':
			for i++; i+8 <= len(text); i += 8 {
				if hits := stops(wordAt(text, i), ones*'"'); hits != 0 {
					i += bits.TrailingZeros64(hits) / 8
					break
				}
			}
			if i == len(text) || text[i] != '"' {
				i = plainRun(text, i, '"')
			}
			if i == len(text) || text[i] != '"' {
				if i = afterEscapes(text, i); i == notPlain || compact {
					return notPlain
				}
			}
			if i++; isKey {
				if i == len(text) || text[i] != ':' {
					return notPlain
				}
				i, isKey = i+1, false
				continue
			}
		case c == ' ' && !compact:
			i++
			continue
		case isKey:
			return notPlain
		case c-'1' < 9:
			if i+8 <= len(text) { // How many digits there are is hard to predict, so one word counts them.
				w := wordAt(text, i)
				i += bits.TrailingZeros64(((w+ones*(0x7f-'9'))|(w-ones*'0')|w)&highs) / 8
			}
			if i = afterDigits(text, i); i < len(text) && !compact && (text[i] == '.' || text[i]|0x20 == 'e') {
				i = afterFraction(text, i)
			}
		case c|0x20 == '{': // or [
			if i+1 < len(text) && text[i+1] == c+2 { // It is empty.
				i += 2
				break
			}
			if i, open, isKey = i+1, open<<1|uint64(c>>5&1), c == '{'; open >= 1<<plainDepth {
				return notPlain
			}
			continue
		default:
			i = afterScalar(text, i, compact)
		}
		for ; open > 1; open >>= 1 {
			if uint(i) >= uint(len(text)) {
				return notPlain
			}
			c := text[i]
			if i++; c == ',' {
				break
			}
			if c != ']'|byte(open&1)<<5 {
				return notPlain
			}
		}
		if open == 1 {
			return i
		}
		isKey = open&1 != 0
	}
	return notPlain
}

// afterEscapes returns where a string has its closing quote, from an offset at which plainRun stopped.
func afterEscapes(text string, i int) int {
	for i+1 < len(text) && text[i] == '\\' && strings.IndexByte(letters+"/", text[i+1]) >= 0 {
		i = plainRun(text, i+2, '"')
	}
	if i == len(text) || text[i] != '"' {
		return notPlain
	}
	return i
}

// afterScalar returns the end of true, false, null, or a number that does not start with 1 to 9.
func afterScalar(text string, i int, compact bool) int {
	switch rest := text[i:]; {
	case strings.HasPrefix(rest, "true"), strings.HasPrefix(rest, "null"):
		return i + 4
	case strings.HasPrefix(rest, "false"):
		return i + 5
	case compact && strings.HasPrefix(rest, "-0"):
		return notPlain
	case rest[0] == '-':
		i++
	}
	end := afterDigits(text, i)
	if end == i || text[i] == '0' && end > i+1 {
		return notPlain
	}
	if compact {
		return end
	}
	return afterFraction(text, end)
}

// afterFraction returns the end of any fraction and exponent at an offset.
func afterFraction(text string, i int) int {
	if i < len(text) && text[i] == '.' {
		start := i + 1
		if i = afterDigits(text, start); i == start {
			return notPlain
		}
	}
	if i+1 < len(text) && text[i]|0x20 == 'e' {
		start := i + 1
		if text[start] == '+' || text[start] == '-' {
			start++
		}
		if i = afterDigits(text, start); i == start {
			return notPlain
		}
	}
	return i
}
