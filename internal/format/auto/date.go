package auto

import (
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/value/calendar"
)

// moment is what a cell says as a date, perhaps with a time.
type moment struct {
	calendar.Local
	zone      *calendar.Zone // nil if the cell names none
	hasTime   bool
	hasNanos  bool // its time has digits past the microseconds
	shortYear bool
	dotted    bool // the day comes first, and points follow it and the month
	vagueZone bool // the name of its zone has two meanings
}

// parse reads a date whose parts are in an order: dmy, mdy or ymd. A first part
// of four digits, or a month's English name, settles the order whatever it is said to be.
func (m *moment) parse(cell string, order spelling, o *options) bool {
	return m.parsePlain(cell) || m.parseAny(cell, order, o)
}

func (m *moment) parseAny(cell string, order spelling, o *options) bool {
	*m = moment{}
	var parts [3]string
	var gaps [2]byte
	rest, named := cell, -1
	for i := range parts {
		n := digits(rest)
		if n == 0 {
			for n < len(rest) && rest[n]|0x20-'a' < 26 {
				n++
			}
			named = i
		}
		if parts[i], rest = rest[:n], rest[n:]; n == 0 || i < 2 && (rest == "" || strings.IndexByte("-/., ", rest[0]) < 0) {
			return false
		}
		if i < 2 {
			gaps[i], rest = rest[0], strings.TrimPrefix(rest[1:], " ")
		}
	}
	day, month, year := parts[0], parts[1], parts[2]
	switch {
	case named < 0 && (gaps[0] != gaps[1] || gaps[0] == ' ' || gaps[0] == ','):
		return false
	case len(parts[0]) == 4 && named != 0, order == ymd && named != 0 && len(year) < 4:
		day, year = year, day
	case named == 0:
		day, month = month, day
	case named == 1:
	case order == ymd, order == mdy && gaps[0] == '.': // points are written only where the day comes first
		return false
	case order == mdy:
		day, month = month, day
	}
	y, err1 := strconv.Atoi(year)
	d, err2 := strconv.Atoi(day)
	if m.shortYear = len(year) == 2; m.shortYear {
		if y += 1900; y < 1969 { // as POSIX has it
			y += 100
		}
	}
	isVersion := m.shortYear && named < 0 && gaps[0] != '/' && len(day)+len(month) < 4 // 1.2.10
	number := monthNumber(month)
	if err1 != nil || err2 != nil || len(year) != 4 && !m.shortYear || len(day) > 2 || isVersion || !calendar.ValidDate(int64(y), number, d) {
		return false
	}
	m.Days = calendar.Days(int64(y), number, d)
	m.dotted = gaps[0] == '.' && len(parts[0]) < 4
	return rest == "" || m.parseTime(rest, o)
}

// monthNumber returns 0 for what is no month.
func monthNumber(text string) int {
	if n, err := strconv.Atoi(text); err == nil && len(text) <= 2 {
		return n
	}
	for n := 1; n <= 12; n++ {
		if name := calendar.MonthName(n); strings.EqualFold(text, name) || strings.EqualFold(text, name[:3]) || n == 9 && strings.EqualFold(text, "Sept") {
			return n
		}
	}
	return 0
}

func (m *moment) parseTime(text string, o *options) bool {
	text = strings.TrimPrefix(text, ",")
	if m.hasTime = true; len(text) < len(" 1:00") || text[0] != ' ' && text[0]|0x20 != 't' || !strings.Contains(text[:4], ":") {
		return false
	}
	text, zoneName := splitZoneName(text[1:])
	if _, fraction, ok := strings.Cut(text, "."); ok && digits(fraction) > 6 {
		m.hasNanos = strings.Trim(fraction[6:digits(fraction)], "0") != ""
	}
	if nanos, ok := calendar.ParseTime(text); ok || zoneName != "" {
		m.Micros = nanos / calendar.NanosPerMicro
		return ok && (zoneName == "" || m.setZone(zoneName, o))
	}
	if n := strings.IndexByte(text, ':') + 3; n < len(text) && text[n] != ':' { // a cast takes a zone only after seconds
		text = text[:n] + ":00" + text[n:]
	}
	stamp, ok := calendar.ParseStamp("2000-01-01 " + text)
	m.Micros, m.zone = stamp.Micros, stamp.Zone
	return ok
}
