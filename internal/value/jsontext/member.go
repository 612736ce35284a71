package jsontext

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unsafe"
)

// This file reads the members of objects that repeat known keys and have plain values, with one call for each.

// NextKeyIs is NextMember and then Key, if the key comes next just as it is spelled. Otherwise it reads nothing.
// The spelling is what Since has returned for a key, from the place that NextMember reached.
func (s *Scanner) NextKeyIs(spelled string) bool {
	at := s.at
	if !s.opened {
		if at == len(s.text) || s.text[at] != ',' {
			return false
		}
		at++
	}
	if !strings.HasPrefix(s.text[at:], spelled) {
		return false
	}
	s.at, s.opened = at+len(spelled), false
	return true
}

// Scalar is a string without escapes, a number without an exponent, or null. Its Kind is None for anything else.
type Scalar struct {
	Kind    Kind
	IsWhole bool
	Text    string // without quotes
	end     int
}

// PeekScalar returns the value that starts right here within an array or object, without reading it.
func (s *Scanner) PeekScalar() Scalar {
	text, start := s.text, s.at
	if uint(start) >= uint(len(text)) {
		return Scalar{}
	}
	first, value := start, Scalar{Kind: Number, IsWhole: true}
	switch text[start] {
	case '"':
		end := plainRun(text, start+1, '"')
		if end == len(text) || text[end] != '"' {
			return Scalar{}
		}
		return Scalar{Kind: String, Text: text[start+1 : end], end: end + 1}
	case 'n':
		if !strings.HasPrefix(text[start:], "null") || !endsValue(text, start+len("null")) {
			return Scalar{}
		}
		return Scalar{Kind: Null, end: start + len("null")}
	case '-':
		first++
	}
	end := digitRun(text, first)
	if end == first || text[first] == '0' && end > first+1 {
		return Scalar{}
	}
	if end < len(text) && text[end] == '.' {
		first, value.IsWhole = end+1, false
		end = digitRun(text, first)
	}
	if end == first || !endsValue(text, end) {
		return Scalar{}
	}
	value.Text, value.end = text[start:end], end
	return value
}

// Pass reads what PeekScalar has just returned, which must not be None.
func (s *Scanner) Pass(value Scalar) { s.at = value.end }

func endsValue(text string, i int) bool {
	return i < len(text) && (text[i] == ',' || text[i]|0x20 == '}') // or ]
}

// digitRun is afterDigits, eight bytes at a time.
func digitRun(text string, i int) int {
	const zeros, pastNine, highs = 0x3030303030303030, 0x7676767676767676, 0x8080808080808080
	for data := unsafe.Slice(unsafe.StringData(text), len(text)); i+8 <= len(data); i += 8 {
		// A carry spoils only the bytes after one that is no digit.
		word := binary.LittleEndian.Uint64(data[i:]) ^ zeros
		if others := (word + pastNine | word) & highs; others != 0 {
			return i + bits.TrailingZeros64(others)/8
		}
	}
	return afterDigits(text, i)
}
