package calendar

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/value/decimal"
)

// scanner reads text from left to right.
type scanner struct {
	text string
	at   int
}

func (s *scanner) done() bool   { return s.at == len(s.text) }
func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) take(c byte) bool {
	if s.at < len(s.text) && s.text[s.at] == c {
		s.at++
		return true
	}
	return false
}

// takeWord takes a word in any letter case.
func (s *scanner) takeWord(word string) bool {
	if end := s.at + len(word); end <= len(s.text) && strings.EqualFold(s.text[s.at:end], word) {
		s.at = end
		return true
	}
	return false
}

// sign takes a sign if there is one, and returns 1 or -1.
func (s *scanner) sign() int64 {
	if s.take('-') {
		return -1
	}
	s.take('+')
	return 1
}

// digits takes up to most digits, and returns their value and number.
func (s *scanner) digits(most int) (value int64, n int) {
	for ; n < most && s.at < len(s.text) && isDigit(s.text[s.at]); n++ {
		value = value*10 + int64(s.text[s.at]-'0')
		s.at++
	}
	return value, n
}

// span takes the bytes that pass the test.
func (s *scanner) span(test func(byte) bool) string {
	start := s.at
	for s.at < len(s.text) && test(s.text[s.at]) {
		s.at++
	}
	return s.text[start:s.at]
}

// fraction takes any number of digits, and returns the microseconds that they are after a point, and their number.
func (s *scanner) fraction() (micros int64, n int) {
	micros, n = s.digits(6)
	return micros * pow10[6-n], n + len(s.span(isDigit))
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isSpace(c byte) bool  { return c == ' ' || '\t' <= c && c <= '\r' || 0x1c <= c && c <= 0x1f }

// trim drops spaces and control characters from both ends.
func trim(text string) string {
	for text != "" && isControl(text[0]) {
		text = text[1:]
	}
	for text != "" && isControl(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

func isControl(c byte) bool { return c <= ' ' || c == 0x7f }

// appendPadded prints a number that is not negative with at least width digits.
func appendPadded(dst []byte, n int64, width int) []byte {
	if width == 2 && n < 100 {
		return append(dst, digitPairs[n][0], digitPairs[n][1])
	}
	return decimal.AppendPadded(dst, uint64(n), max(width, 1))
}

// appendFraction prints microseconds as the digits after a point, without zeros at the end, and nothing for zero.
func appendFraction(dst []byte, micros int64) []byte {
	if micros == 0 {
		return dst
	}
	dst = appendPadded(append(dst, '.'), micros, 6)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}
