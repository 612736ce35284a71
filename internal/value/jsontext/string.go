package jsontext

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

// plainRun returns the index, from i on, of the first quote, backslash or control character.
func plainRun(text string, i int, quote byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(text); i += 8 {
		b := text[i : i+8]
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 | uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		// A byte borrows if it is below what is taken from it. Only the lowest hit is exact, and only it is used.
		if hits := (((w ^ ones*uint64(quote)) - ones) | ((w ^ ones*'\\') - ones) | (w - ones*' ')) &^ w & highs; hits != 0 {
			return i + bits.TrailingZeros64(hits)/8
		}
	}
	for i < len(text) && text[i] != quote && text[i] != '\\' && text[i] >= ' ' {
		i++
	}
	return i
}

// Text reads a string and undoes its escapes. The result is good until the next Key or Text.
func (s *Scanner) Text() string {
	quote, start := s.text[s.at], s.at+1
	if quote != '"' && !s.SingleQuotes {
		s.Fail("double quotes")
		return ""
	}
	if s.at = plainRun(s.text, start, quote); s.at < len(s.text) && s.text[s.at] == quote {
		s.at++
		return s.text[start : s.at-1]
	}
	for s.decoded = s.decoded[:0]; s.at < len(s.text); s.at = plainRun(s.text, start, quote) {
		s.decoded = append(s.decoded, s.Since(start)...)
		switch c := s.text[s.at]; {
		case c == quote:
			s.at++
			return unsafe.String(unsafe.SliceData(s.decoded), len(s.decoded))
		case c == '\\':
			s.unescape()
		case s.RawControls:
			s.decoded, s.at = append(s.decoded, c), s.at+1
		default:
			s.Fail("an escape for a control character")
		}
		start = s.at
	}
	s.Fail("a closing quote")
	return ""
}

// The characters that have a short escape, and the letter for each.
const (
	escaped = "\"\\\b\f\n\r\t"
	letters = `"\bfnrt`
)

func (s *Scanner) unescape() {
	if r, ok := s.codeUnit(); ok {
		if utf16.IsSurrogate(r) {
			after := s.at
			low, _ := s.codeUnit()
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError {
				r, s.at = '?', after // as Java encodes half a pair
			}
		}
		s.decoded = utf8.AppendRune(s.decoded, r)
		return
	}
	if s.at+1 == len(s.text) {
		s.at++
		return
	}
	c := s.text[s.at+1]
	if i := strings.IndexByte(letters, c); i >= 0 {
		c = escaped[i]
	} else if c == 'u' || c != '/' && !s.AnyEscape && (c != '\'' || !s.SingleQuotes) {
		s.Fail("a known escape")
		return
	}
	s.decoded, s.at = append(s.decoded, c), s.at+2
}

// codeUnit reads \uXXXX.
func (s *Scanner) codeUnit() (rune, bool) {
	rest := s.text[s.at:]
	if len(rest) < 6 || rest[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(rest[2:6], 16, 16)
	if err != nil {
		return 0, false
	}
	s.at += 6
	return rune(n), true
}

// AppendQuoted adds text as a JSON string.
func AppendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	for start := 0; ; {
		end := plainRun(text, start, '"')
		if dst = append(dst, text[start:end]...); end == len(text) {
			return append(dst, '"')
		}
		if i := strings.IndexByte(escaped, text[end]); i >= 0 {
			dst = append(dst, '\\', letters[i])
		} else {
			dst = appendCodeUnit(dst, rune(text[end]))
		}
		start = end + 1
	}
}

// AppendASCII adds JSON with an escape for each character beyond ASCII.
func AppendASCII(dst []byte, json string) []byte {
	for _, r := range json {
		if high, low := utf16.EncodeRune(r); high != utf8.RuneError {
			dst = appendCodeUnit(appendCodeUnit(dst, high), low)
		} else if r >= utf8.RuneSelf {
			dst = appendCodeUnit(dst, r)
		} else {
			dst = append(dst, byte(r))
		}
	}
	return dst
}

func appendCodeUnit(dst []byte, r rune) []byte {
	const hex = "0123456789ABCDEF"
	return append(dst, '\\', 'u', hex[r>>12], hex[r>>8&15], hex[r>>4&15], hex[r&15])
}
