package jsontext

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"
)

const ones, highs = 0x0101010101010101, 0x8080808080808080

// wordAt returns eight bytes, which the text must have.
func wordAt(text string, i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), i))[:])
}

// stops marks a word's first quote, backslash or control character, and perhaps bytes after it.
// A byte borrows if it is below what is taken from it.
func stops(w, quotes uint64) uint64 {
	return (((w ^ quotes) - ones) | ((w ^ ones*'\\') - ones) | (w - ones*' ')) &^ w & highs
}

// plainRun returns the index, from i on, of the first quote, backslash or control character.
func plainRun(text string, i int, quote byte) int {
	for quotes := ones * uint64(quote); i+8 <= len(text); i += 8 {
		if hits := stops(wordAt(text, i), quotes); hits != 0 {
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
