package calendar

import (
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

var unitSizes = [...]int64{
	types.Year: 12, types.Month: 1,
	types.Day: MicrosPerDay, types.Hour: MicrosPerHour, types.Minute: MicrosPerMinute, types.Second: MicrosPerSecond,
}

// UnitSize returns the months or microseconds in an interval unit.
func UnitSize(u types.IntervalUnit) int64 { return unitSizes[u] }

// separators come before each unit's field, unless that is the first.
var separators = [...]byte{types.Month: '-', types.Hour: ' ', types.Minute: ':', types.Second: ':'}

// AppendInterval prints the months or microseconds of a year-month or day-time
// interval of type t as a cast does: INTERVAL '1 02:03' DAY TO MINUTE.
func AppendInterval(dst []byte, value int64, t types.DataType) []byte {
	start, end := t.Units()
	dst = appendFields(append(dst, "INTERVAL '"...), value, start, end)
	if end == types.Second {
		dst = appendFraction(dst, int64(magnitude(value)%MicrosPerSecond))
	}
	return append(append(dst, '\''), t.SQL()[len("INTERVAL"):]...)
}

// AppendPlainInterval is [AppendInterval] as the spark-sql command has it: 1-2, or 1 02:03:00.000000000.
func AppendPlainInterval(dst []byte, value int64, t types.DataType) []byte {
	if _, end := t.Units(); end != types.Second {
		value -= value % unitSizes[end]
	}
	if t.Kind() == types.KindYearMonthInterval {
		return appendFields(dst, value, types.Year, types.Month)
	}
	dst = append(appendFields(dst, value, types.Day, types.Second), '.')
	return appendPadded(dst, int64(magnitude(value)%MicrosPerSecond)*NanosPerMicro, 9)
}

func appendFields(dst []byte, value int64, start, end types.IntervalUnit) []byte {
	if value < 0 {
		dst = append(dst, '-')
	}
	rest := magnitude(value)
	for u := start; u <= end; u++ {
		if u > start {
			dst = append(dst, separators[u])
		}
		width := 1
		if u > types.Day {
			width = 2
		}
		dst = appendPadded(dst, int64(rest/uint64(unitSizes[u])), width)
		rest %= uint64(unitSizes[u])
	}
	return dst
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

// ParseInterval reads the months or microseconds of a year-month or day-time interval
// of type t, from what [AppendInterval] prints or just the part between its quotes.
func ParseInterval(text string, t types.DataType) (int64, error) {
	s, sign := scanner{text: trim(text)}, int64(1)
	if s.takeWord("interval") && s.span(isSpace) != "" {
		sign = s.sign()
		parts := strings.Split(s.rest(), "'")
		if len(parts) != 3 || parts[0] != "" || !strings.EqualFold("interval "+strings.Join(strings.Fields(parts[2]), " "), t.String()) {
			return 0, intervalFormError(text, t)
		}
		s = scanner{text: parts[1]}
	} else {
		s.at = 0
	}
	sign *= s.sign()
	var total int64
	start, end := t.Units()
	for u := start; u <= end; u++ {
		if u > start && !s.take(separators[u]) {
			return 0, intervalFormError(text, t)
		}
		digits := s.span(isDigit)
		if digits == "" || u > max(start, types.Month) && len(digits) > 2 {
			return 0, intervalFormError(text, t)
		}
		n, err := strconv.ParseInt(digits, 10, 64)
		var ok bool
		if total, ok = MulAdd(sign*n, unitSizes[u], total); err != nil || !ok || u > start && n >= unitSizes[u-1]/unitSizes[u] {
			return 0, intervalRangeError(text, t)
		}
	}
	ok := t.Kind() == types.KindDayTimeInterval || FitsInt32(total)
	if end == types.Second && s.take('.') {
		micros, n := s.fraction()
		if n == 0 || n > 9 {
			return 0, intervalFormError(text, t)
		}
		total, ok = Add(total, sign*micros)
	}
	switch {
	case !s.done():
		return 0, intervalFormError(text, t)
	case !ok:
		return 0, intervalRangeError(text, t)
	}
	return total, nil
}

func intervalFormError(text string, t types.DataType) error {
	start, end := t.Units()
	example := appendFields(nil, 3*unitSizes[start]+2*unitSizes[end], start, end)
	return types.Errorf("INVALID_INTERVAL_FORMAT.UNMATCHED_FORMAT_STRING",
		"%q is no %s, which is written like '%s'", text, t.SQL(), example)
}

func intervalRangeError(text string, t types.DataType) error {
	return types.Errorf("INVALID_INTERVAL_FORMAT.INTERVAL_PARSING", "a field of %q is out of range for %s", text, t.SQL())
}

// AppendCalendarInterval prints a calendar interval, as in 1 years 2 days 3.5 seconds.
func AppendCalendarInterval(dst []byte, v vector.Interval) []byte {
	if v == (vector.Interval{}) {
		return append(dst, "0 seconds"...)
	}
	counts := [...]int64{int64(v.Months / 12), int64(v.Months % 12), int64(v.Days), v.Micros / MicrosPerHour, v.Micros / MicrosPerMinute % 60}
	for u, n := range counts {
		if n != 0 {
			dst = append(strconv.AppendInt(dst, n, 10), ' ')
			dst = append(append(dst, types.IntervalUnit(u).String()...), "s "...)
		}
	}
	micros := v.Micros % MicrosPerMinute
	if micros == 0 {
		return dst[:len(dst)-1]
	}
	if micros < 0 {
		dst, micros = append(dst, '-'), -micros
	}
	return append(appendFraction(strconv.AppendInt(dst, micros/MicrosPerSecond, 10), micros%MicrosPerSecond), " seconds"...)
}

// spelledUnits gives the months, days or microseconds in each unit of a calendar interval, and the field that it counts toward.
var spelledUnits = map[string]struct {
	size  int64
	field types.IntervalUnit
}{
	"year": {12, types.Year}, "month": {1, types.Month}, "week": {7, types.Day}, "day": {1, types.Day},
	"hour": {MicrosPerHour, types.Hour}, "minute": {MicrosPerMinute, types.Minute}, "second": {MicrosPerSecond, types.Second},
	"millisecond": {MicrosPerMilli, types.Second}, "microsecond": {1, types.Second},
}

// ParseCalendarInterval reads numbers with units, as in "interval 1 day -2.5 seconds".
// It also returns the largest and the smallest unit that the text names.
func ParseCalendarInterval(text string) (v vector.Interval, start, end types.IntervalUnit, err error) {
	fail := func(subclass, reason string) (vector.Interval, types.IntervalUnit, types.IntervalUnit, error) {
		return v, 0, 0, types.Errorf("INVALID_INTERVAL_FORMAT."+subclass, "%q is no interval: %s", text, reason)
	}
	s := scanner{text: strings.ToLower(trim(text))}
	if s.takeWord("interval") && s.span(isSpace) == "" || s.done() {
		return fail("INPUT_IS_EMPTY", "it needs a number and a unit")
	}
	var totals [3]int64 // months, days, microseconds
	for start = types.Second; !s.done(); s.span(isSpace) {
		sign := s.sign()
		s.span(isSpace)
		digits, point := s.span(isDigit), s.take('.')
		fraction, places := s.fraction()
		n, err := strconv.ParseInt("0"+digits, 10, 64)
		if digits == "" && places == 0 || places > 9 || s.span(isSpace) == "" {
			return fail("INVALID_VALUE",
				"it needs a number, with at most nine digits after the point, and a space before each unit")
		}
		word := s.span(func(c byte) bool { return !isSpace(c) })
		unit, ok := spelledUnits[strings.TrimSuffix(word, "s")]
		if !ok {
			return fail("INVALID_UNIT", strconv.Quote(word)+" is no unit")
		}
		if point && unit.size != MicrosPerSecond {
			return fail("INVALID_FRACTION", "only seconds may have a fraction")
		}
		total := &totals[min(max(unit.field, types.Month), types.Hour)-types.Month]
		if *total, ok = MulAdd(sign*n, unit.size, *total); ok {
			*total, ok = Add(*total, sign*fraction)
		}
		if err != nil || !ok || !FitsInt32(totals[0]) || !FitsInt32(totals[1]) {
			return fail("ARITHMETIC_EXCEPTION", "it is too long")
		}
		start, end = min(start, unit.field), max(end, unit.field)
	}
	return vector.Interval{Months: int32(totals[0]), Days: int32(totals[1]), Micros: totals[2]}, start, end, nil
}
