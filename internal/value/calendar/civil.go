// Package calendar computes with, parses and prints dates, times, timestamps and
// intervals as Spark does: in the proleptic Gregorian calendar, with Java's zone
// rules and datetime patterns. A date is days since 1970, a timestamp microseconds
// since 1970, and a time nanoseconds since midnight. A timestamp without a zone is
// handled as one in [UTC]. It is not offered to users and may change.
package calendar

import (
	"math"
	"math/bits"
)

// Lengths of time.
const (
	MicrosPerMilli  = 1000
	MicrosPerSecond = 1000 * MicrosPerMilli
	MicrosPerMinute = 60 * MicrosPerSecond
	MicrosPerHour   = 60 * MicrosPerMinute
	MicrosPerDay    = 24 * MicrosPerHour
	NanosPerMicro   = 1000
	SecondsPerDay   = 86400
)

const (
	daysPerEra = 146097 // in 400 years
	// Days are counted from 1 March of a year so far back that no count is negative.
	shiftEras = 1 << 22
	shiftDays = 719468 + shiftEras*daysPerEra
	maxYear   = 999_999_999
)

// marchYear returns the year that starts on the last 1 March, and the days since then.
func marchYear(days int64) (year int64, day uint32) {
	quarters := 4*uint64(days+shiftDays) + 3
	inCentury := uint32(quarters%daysPerEra) | 3
	return int64(quarters/daysPerEra)*100 + int64(inCentury/1461) - 400*shiftEras, inCentury % 1461 / 4
}

// Year returns the year of a date.
func Year(days int64) int64 {
	year, day := marchYear(days)
	return year + int64((day+512-306)>>9) // 1 January is day 306
}

// Month returns the month of a date, from 1 to 12.
func Month(days int64) int {
	_, day := marchYear(days)
	m := (5*day + 461) / 153 // 3 to 14
	return int(m - 12*((m+3)>>4))
}

// MonthDay returns the day of the month of a date, from 1.
func MonthDay(days int64) int {
	_, day := marchYear(days)
	return int((5*day+2)%153/5 + 1)
}

// Civil returns the year, month and day of a date.
func Civil(days int64) (year int64, month, day int) {
	year, n := marchYear(days)
	m := (5*n + 461) / 153 // 3 to 14
	day = int(n - (153*m-457)/5 + 1)
	next := (m + 3) >> 4 // 1 for January and February
	return year + int64(next), int(m - 12*next), day
}

// Days returns the date of a year, a month from 1 to 12, and a day, which may lie past the month's end.
func Days(year int64, month, day int) int64 {
	early := (month - 3) >> 31 // -1 for January and February
	year, month = year+int64(early), month+12&early
	y := uint64(year + 400*shiftEras)
	return int64(y*365+y/4-y/100+y/400) + int64((153*month-457)/5+day-1) - shiftDays
}

// ValidDate reports whether the year, month and day name a date.
func ValidDate(year int64, month, day int) bool {
	return -maxYear <= year && year <= maxYear && 1 <= month && month <= 12 && 1 <= day && day <= MonthLength(year, month)
}

// MonthLength returns the number of days in a month.
func MonthLength(year int64, month int) int {
	switch {
	case month != 2:
		return 30 + (month+month/8)%2
	case year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	}
	return 28
}

// Weekday returns 0 for Monday up to 6 for Sunday.
func Weekday(days int64) int { return int(FloorMod(days+3, 7)) }

// YearDay returns the day of the year, from 1.
func YearDay(days int64) int { return int(days-Days(Year(days), 1, 1)) + 1 }

// ISOWeek returns the ISO 8601 year and week of a date.
func ISOWeek(days int64) (year int64, week int) {
	thursday := days - int64(Weekday(days)) + 3
	return Year(thursday), (YearDay(thursday)-1)/7 + 1
}

// AddMonths moves a date by months, to the month's last day if it has too few.
func AddMonths(days, months int64) int64 {
	year, month, day := Civil(days)
	months += year*12 + int64(month-1)
	year, month = FloorDiv(months, 12), int(FloorMod(months, 12))+1
	return Days(year, month, min(day, MonthLength(year, month)))
}

// Local is a date and a time of day, in no zone.
type Local struct {
	Days   int64
	Micros int64 // since midnight
}

// Split returns the date and time of a timestamp in UTC.
func Split(micros int64) Local {
	return Local{FloorDiv(micros, MicrosPerDay), FloorMod(micros, MicrosPerDay)}
}

// Add moves l by microseconds.
func (l Local) Add(micros int64) Local {
	sum := Split(l.Micros + micros%MicrosPerDay)
	sum.Days += l.Days + micros/MicrosPerDay
	return sum
}

// Join undoes [Split]. It reports false if the timestamp would overflow.
func (l Local) Join() (int64, bool) {
	if l.Days < 0 { // The first day of the range does not fit as a whole.
		return MulAdd(l.Days+1, MicrosPerDay, l.Micros-MicrosPerDay)
	}
	return MulAdd(l.Days, MicrosPerDay, l.Micros)
}

// Clock returns the microseconds since midnight at a time of day.
func Clock(hour, minute, second int) int64 {
	return int64((hour*60+minute)*60+second) * MicrosPerSecond
}

// TruncateTime cuts a time to the given digits after the second.
func TruncateTime(nanos int64, precision int) int64 { return nanos - nanos%pow10[9-precision] }

var pow10 = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// FloorDiv divides by a positive number, rounding down.
func FloorDiv(a, b int64) int64 { return a/b + a%b>>63 }

// FloorMod is the remainder of [FloorDiv].
func FloorMod(a, b int64) int64 { return a%b + b&(a%b>>63) }

// Add returns a + b, and false if that overflows.
func Add(a, b int64) (int64, bool) {
	sum := a + b
	return sum, (a^sum)&(b^sum) >= 0
}

// MulAdd returns a*b + c, and false if either step overflows.
func MulAdd(a, b, c int64) (int64, bool) {
	hi, lo := bits.Mul64(uint64(a), uint64(b))
	sum, ok := Add(int64(lo), c)
	return sum, ok && int64(hi)-a>>63&b-b>>63&a == int64(lo)>>63
}

// FitsInt32 reports whether n can be a date or a number of months.
func FitsInt32(n int64) bool { return math.MinInt32 <= n && n <= math.MaxInt32 }

// Saturate converts f as Java does to an integer type whose largest value is most.
func Saturate(f float64, most int64) int64 {
	switch {
	case math.IsNaN(f):
		return 0
	case f >= float64(most):
		return most
	case f <= float64(-most-1):
		return -most - 1
	}
	return int64(f)
}
