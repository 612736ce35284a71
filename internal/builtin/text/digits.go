package text

import (
	"strconv"
	"strings"
)

// numeral is a finite number in decimal: 0.digits times ten to the power of point.
type numeral struct {
	negative bool
	digits   string // with no zero at either end; empty for zero
	point    int
}

// parseNumeral reads the output of strconv or of a decimal.
func parseNumeral(text string) numeral {
	text, negative := strings.CutPrefix(text, "-")
	text, exponent, _ := strings.Cut(text, "e")
	power, _ := strconv.Atoi(exponent) // 0 if there is none
	whole, fraction, _ := strings.Cut(text, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return numeral{negative: negative}
	}
	return numeral{negative, strings.TrimRight(digits, "0"), len(digits) - len(fraction) + power}
}

// floatNumeral has the fewest digits that tell f from other doubles.
func floatNumeral(f float64) numeral { return parseNumeral(strconv.FormatFloat(f, 'e', -1, 64)) }

// isTie reports whether n lies just halfway between two numerals of so many digits.
func (n numeral) isTie(keep int) bool {
	return keep >= 0 && keep == len(n.digits)-1 && n.digits[keep] == '5'
}

// round keeps so many digits, which may be none or fewer. A tie goes away from zero, or else to the even digit.
func (n numeral) round(keep int, tieToEven bool) numeral {
	if keep >= len(n.digits) {
		return n
	}
	up := keep >= 0 && n.digits[keep] >= '5'
	if tieToEven && n.isTie(keep) {
		up = keep > 0 && n.digits[keep-1]%2 == 1
	}
	kept := n.digits[:max(keep, 0)]
	if !up {
		n.digits = strings.TrimRight(kept, "0")
	} else if kept = strings.TrimRight(kept, "9"); kept == "" {
		n.digits, n.point = "1", n.point+1
	} else {
		n.digits = kept[:len(kept)-1] + string(kept[len(kept)-1]+1)
	}
	return n
}

// whole returns the digits before the point, with zeros in front to make at least so many.
func (n numeral) whole(least int) string {
	var text string
	if n.digits != "" && n.point > 0 {
		text = n.digits[:min(n.point, len(n.digits))] + zeros(n.point-len(n.digits))
	}
	return zeros(least-len(text)) + text
}

// fraction returns the digits after the point, with zeros behind to make at least so many.
func (n numeral) fraction(least int) string {
	var text string
	if n.digits != "" && n.point < len(n.digits) {
		text = zeros(-n.point) + n.digits[max(n.point, 0):]
	}
	return text + zeros(least-len(text))
}

// scientific moves the point to after so many digits, and returns the power of ten that makes up for it.
func (n numeral) scientific(wholeDigits int) (numeral, int) {
	if n.digits == "" {
		return n, 0
	}
	return numeral{n.negative, n.digits, wholeDigits}, n.point - wholeDigits
}

func zeros(n int) string { return strings.Repeat("0", max(n, 0)) }

// grouped puts a comma between each so many digits, counted from the end; none if size is 0.
func grouped(digits string, size int) string {
	var b strings.Builder
	for i := range len(digits) {
		if i > 0 && size > 0 && (len(digits)-i)%size == 0 {
			b.WriteByte(',')
		}
		b.WriteByte(digits[i])
	}
	return b.String()
}

// withPoint joins the digits before and after the point, which is left out if none follow unless always is set.
func withPoint(whole, fraction string, always bool) string {
	if fraction == "" && !always {
		return whole
	}
	return whole + "." + fraction
}
