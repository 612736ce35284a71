// Package jsontext reads and writes the tokens of JSON, with the departures
// from the standard that Spark's options allow. It is not offered to users and may change.
package jsontext

import (
	"fmt"
	"strings"
)

// MaxDepth is how deep arrays and objects may nest.
const MaxDepth = 1000

// Syntax is what a Scanner accepts beyond standard JSON.
type Syntax struct {
	Comments     bool // /* */ and //
	BareKeys     bool // {a: 1}
	SingleQuotes bool
	LeadingZeros bool
	NonNumbers   bool // NaN, Infinity, -INF
	AnyEscape    bool // \q stands for q
	RawControls  bool // a tab or a line end within quotes
}

// Kind is what a value starts as.
type Kind uint8

// The kinds. None is the end of the text, or anything that starts no value.
const (
	None Kind = iota
	Object
	Array
	String
	Number
	Bool
	Null
)

var kinds = [256]Kind{
	'{': Object, '[': Array, '"': String, '\'': String, 't': Bool, 'f': Bool, 'n': Null,
	'-': Number, '+': Number, 'N': Number, 'I': Number,
	'0': Number, '1': Number, '2': Number, '3': Number, '4': Number, '5': Number, '6': Number, '7': Number, '8': Number, '9': Number,
}

// Scanner reads one text from left to right. Peek says what comes next, and the
// method for that kind reads it. After a syntax error it stands at the end of
// the text, so loops stop, and callers need check Failed only once.
type Scanner struct {
	Syntax
	text    string
	at      int
	depth   int
	opened  bool   // nothing of the innermost array or object has been read
	wanted  string // what the first error lacked
	faultAt int
	decoded []byte
}

// Reset starts on a new text.
func (s *Scanner) Reset(text string) { s.text, s.at, s.depth, s.wanted = text, 0, 0, "" }

// Failed reports whether the text is not JSON.
func (s *Scanner) Failed() bool { return s.wanted != "" }

// Err describes the first syntax error, or is nil.
func (s *Scanner) Err() error {
	switch {
	case !s.Failed():
		return nil
	case s.faultAt >= len(s.text):
		return fmt.Errorf("the JSON ends where it needs %s", s.wanted)
	}
	return fmt.Errorf("the JSON needs %s at byte %d, and has %.20q", s.wanted, s.faultAt+1, s.text[s.faultAt:])
}

// FaultOffset returns how many bytes come before the first syntax error.
func (s *Scanner) FaultOffset() int { return min(s.faultAt, len(s.text)) }

// Fail records that the text lacks something here, such as "a value".
func (s *Scanner) Fail(wanted string) {
	if !s.Failed() {
		s.wanted, s.faultAt = wanted, s.at
	}
	s.at = len(s.text)
}

// Offset returns how many bytes have been read.
func (s *Scanner) Offset() int { return s.at }

// Since returns the text from an offset to the place reached.
func (s *Scanner) Since(offset int) string { return s.text[offset:s.at] }

// Consume moves past prefix, if that comes next. It is for repeating what Since returned.
func (s *Scanner) Consume(prefix string) bool {
	if !strings.HasPrefix(s.text[s.at:], prefix) {
		return false
	}
	s.at += len(prefix)
	return true
}

// AtEnd reports whether only white space is left.
func (s *Scanner) AtEnd() bool { return s.next() == 0 && s.at == len(s.text) }

// Peek returns the kind of the next value.
func (s *Scanner) Peek() Kind { return kinds[s.next()] }

// next moves to the next token and returns its first byte, or 0 at the end.
func (s *Scanner) next() byte {
	for s.at < len(s.text) {
		switch c := s.text[s.at]; {
		case c > ' ' && c != '/':
			return c
		case c == ' ' || c == '\n' || c == '\t' || c == '\r':
			s.at++
		case c != '/' || !s.Comments || !s.skipComment():
			return c
		}
	}
	return 0
}

func (s *Scanner) skipComment() bool {
	switch {
	case s.Consume("//"):
		for s.at < len(s.text) && s.text[s.at] != '\n' && s.text[s.at] != '\r' {
			s.at++
		}
	case s.Consume("/*"):
		if n := strings.Index(s.text[s.at:], "*/"); n >= 0 {
			s.at += n + len("*/")
		} else {
			s.Fail("the end of a comment")
		}
	default:
		return false
	}
	return true
}

// Enter moves into the array or object that Peek found.
func (s *Scanner) Enter() {
	if s.depth++; s.depth > MaxDepth {
		s.Fail("at most 1000 levels of nesting")
		return
	}
	s.at, s.opened = s.at+1, true
}

// NextElement reports whether the array has another value, and otherwise leaves it.
func (s *Scanner) NextElement() bool { return s.more(']', "a comma or ]") }

// NextMember reports whether the object has another key, and otherwise leaves it.
func (s *Scanner) NextMember() bool { return s.more('}', "a comma or }") }

func (s *Scanner) more(closer byte, wanted string) bool {
	first := s.opened
	s.opened = false
	if !first && s.at < len(s.text) && s.text[s.at] == ',' {
		s.at++
		return true
	}
	switch c := s.next(); {
	case c == closer:
		s.at, s.depth = s.at+1, s.depth-1
		return false
	case first:
		return !s.Failed()
	case c == ',':
		s.at++
		return true
	}
	s.Fail(wanted)
	return false
}

// Key reads a key and its colon. The result is good until the next Key or Text.
func (s *Scanner) Key() string {
	var key string
	if s.at < len(s.text) && s.text[s.at] == '"' || s.Peek() == String {
		key = s.Text()
	} else {
		start := s.at
		for s.BareKeys && s.at < len(s.text) && (isWord(s.text[s.at]) || strings.IndexByte("@#*+-", s.text[s.at]) >= 0) {
			s.at++
		}
		if key = s.Since(start); key == "" {
			s.Fail("a key in quotes")
		}
	}
	if s.at < len(s.text) && s.text[s.at] == ':' || s.next() == ':' {
		s.at++
	} else {
		s.Fail("a colon")
	}
	return key
}

func isWord(c byte) bool {
	return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '_' || c == '$' || c >= 0x80
}

// word reads a literal that no letter or digit may follow.
func (s *Scanner) word(literal string) bool {
	end := s.at + len(literal)
	return (end >= len(s.text) || !isWord(s.text[end])) && s.Consume(literal)
}

// Bool reads true or false.
func (s *Scanner) Bool() bool {
	if s.word("true") {
		return true
	}
	if !s.word("false") {
		s.Fail("a value")
	}
	return false
}

// Number reads a number, and reports whether it has no point and no exponent.
// Those that are not finite come back as NaN, Infinity and -Infinity.
func (s *Scanner) Number() (text string, whole bool) {
	start := s.at
	if s.text[s.at] == '-' {
		s.at++
	}
	first := s.at
	switch n := s.digits(); {
	case n == 0:
		s.at = start
		return s.nonNumber(), false
	case n > 1 && s.text[first] == '0' && !s.LeadingZeros:
		s.at = start
		s.Fail("a number without leading zeros")
		return "0", true
	}
	whole = true
	if s.at < len(s.text) && s.text[s.at] == '.' {
		whole = false
		if s.at++; s.digits() == 0 {
			s.Fail("a digit")
		}
	}
	if s.at < len(s.text) && s.text[s.at]|0x20 == 'e' {
		whole = false
		if s.at++; !s.Consume("+") {
			s.Consume("-")
		}
		if s.digits() == 0 {
			s.Fail("a digit")
		}
	}
	if s.depth == 0 && s.at < len(s.text) && s.text[s.at] > ' ' {
		s.Fail("a space after a number")
	}
	return s.Since(start), whole
}

func (s *Scanner) digits() int {
	start := s.at
	s.at = afterDigits(s.text, start)
	return s.at - start
}

func (s *Scanner) nonNumber() string {
	switch {
	case !s.NonNumbers:
	case s.word("NaN"):
		return "NaN"
	case s.word("Infinity"), s.word("+Infinity"), s.word("+INF"):
		return "Infinity"
	case s.word("-Infinity"), s.word("-INF"):
		return "-Infinity"
	}
	s.Fail("a value")
	return "NaN"
}
