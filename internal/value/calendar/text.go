package calendar

import (
	"strings"
	"time"

	"github.com/gosql-engine/gosql/types"
)

// ParseDate reads a date as a cast does: [+-]yyyy[-m[-d]], where a whole date may be followed by a space or T and anything.
func ParseDate(text string) (int32, bool) {
	if l, ok := dateForm.parse(text); ok {
		return int32(l.Days), true
	}
	s := scanner{text: trim(text)}
	days, whole, ok := s.date(7)
	ok = ok && (s.done() || whole && (s.take(' ') || s.take('T')))
	return int32(days), ok && FitsInt32(days)
}

func (s *scanner) date(yearDigits int) (days int64, whole, ok bool) {
	sign := s.sign()
	year, n := s.digits(yearDigits)
	month, day := int64(1), int64(1)
	if s.take('-') {
		month, _ = s.digits(2)
		if whole = s.take('-'); whole {
			day, _ = s.digits(2)
		}
	}
	if n < 4 || !ValidDate(sign*year, int(month), int(day)) {
		return 0, false, false
	}
	return Days(sign*year, int(month), int(day)), whole, true
}

// clock reads h[:m[:s[.f][zone]]] to the end of the text.
func (s *scanner) clock() (micros int64, zone *Zone, ok bool) {
	var parts [3]int64
	for i := range parts {
		var n int
		if parts[i], n = s.digits(2); n == 0 || i < 2 && !s.done() && !s.take(':') {
			return 0, nil, false
		}
		if s.done() && s.text[s.at-1] != ':' {
			break
		}
	}
	if s.take('.') {
		micros, _ = s.fraction()
	}
	if !s.done() {
		if zone = findZone(trim(s.rest())); zone == nil || isDigit(s.text[s.at]) {
			return 0, nil, false
		}
	}
	micros += Clock(int(parts[0]), int(parts[1]), int(parts[2]))
	return micros, zone, parts[0] < 24 && parts[1] < 60 && parts[2] < 60
}

// Stamp is what the text of a timestamp says.
type Stamp struct {
	Local
	Zone     *Zone // nil if the text names none
	TimeOnly bool  // the text has no date
}

// ParseStamp reads a date, a date and a time after a space or T, or a time alone. A zone may follow the seconds.
func ParseStamp(text string) (stamp Stamp, ok bool) {
	if stamp, ok = parseUsualStamp(text); ok {
		return stamp, true
	}
	stamp = Stamp{}
	s := scanner{text: trim(text)}
	stamp.TimeOnly = strings.HasPrefix(text, "T") && s.take('T') || strings.Contains(s.text[:min(3, len(s.text))], ":")
	if !stamp.TimeOnly {
		var whole bool
		if stamp.Days, whole, ok = s.date(6); !ok || s.done() {
			return stamp, ok
		}
		if !whole || !s.take(' ') && !s.take('T') {
			return stamp, false
		}
	}
	stamp.Micros, stamp.Zone, ok = s.clock()
	return stamp, ok
}

// parseUsualStamp reads 2024-01-31 10:30:00, perhaps with a T, a fraction and a Z.
func parseUsualStamp(text string) (stamp Stamp, ok bool) {
	f, s := stampForm, scanner{text: text, at: len(stampForm.blank)}
	if len(text) < s.at {
		return stamp, false
	}
	if text[len(dateForm.blank)] == 'T' {
		f = isoForm
	}
	stamp.Local, ok = f.parse(text[:s.at])
	if s.take('.') {
		micros, _ := s.fraction()
		stamp.Micros += micros
	}
	if s.take('Z') {
		stamp.Zone = zulu
	}
	return stamp, ok && s.done()
}

var zulu = FixedZone(0)

// ParseTimestamp reads a timestamp as a cast does, in zone unless the text names another. A time alone is today's.
func ParseTimestamp(text string, zone *Zone) (int64, bool) {
	stamp, ok := ParseStamp(text)
	if !ok {
		return 0, false
	}
	if stamp.Zone != nil {
		zone = stamp.Zone
	}
	if stamp.TimeOnly {
		stamp.Days = zone.Local(time.Now().UnixMicro()).Days
	}
	return zone.Instant(stamp.Local)
}

// ParseTimestampNTZ reads a timestamp without a zone as a cast does, ignoring any zone in the text.
func ParseTimestampNTZ(text string) (int64, bool) {
	stamp, ok := ParseStamp(text)
	if !ok || stamp.TimeOnly {
		return 0, false
	}
	return stamp.Join()
}

// ParseTime reads a time as a cast does: h:m[:s[.f]], perhaps with AM or PM.
func ParseTime(text string) (int64, bool) {
	text = strings.TrimRight(text, " ")
	cut := max(len(text)-2, 0)
	am, pm := strings.EqualFold(text[cut:], "am"), strings.EqualFold(text[cut:], "pm")
	if am || pm {
		text = text[:cut]
	}
	stamp, ok := ParseStamp(text)
	if am || pm {
		ok = ok && MicrosPerHour <= stamp.Micros && stamp.Micros < 13*MicrosPerHour
		if stamp.Micros %= 12 * MicrosPerHour; pm {
			stamp.Micros += 12 * MicrosPerHour
		}
	}
	return stamp.Micros * NanosPerMicro, ok && stamp.TimeOnly && stamp.Zone == nil
}

// ParseSpecial reads epoch, now, today, yesterday or tomorrow as a date or timestamp
// of type t, as they are in zone at the timestamp now.
func ParseSpecial(text string, t types.DataType, zone *Zone, now int64) (int64, bool) {
	s := scanner{text: trim(text)}
	word := strings.ToLower(s.span(isLetter))
	if rest := trim(s.rest()); word == "" || t.Kind() == types.KindTime || rest != "" && (word == "now" || findZone(rest) == nil) {
		return 0, false
	}
	l := zone.Local(now)
	switch word {
	case "epoch":
		return 0, true
	case "now":
	case "today":
		l = Local{Days: l.Days}
	case "yesterday":
		l = Local{Days: l.Days - 1}
	case "tomorrow":
		l = Local{Days: l.Days + 1}
	default:
		return 0, false
	}
	switch t {
	case types.DateType:
		return l.Days, true
	case types.TimestampNTZType:
		return l.Join()
	}
	return zone.InstantNear(l, now)
}

// AppendDate prints a date as 2024-01-31, with a sign if the year is negative or has over four digits.
func AppendDate(dst []byte, days int32) []byte {
	if printed, ok := dateForm.append(dst, Local{Days: int64(days)}); ok {
		return printed
	}
	year, month, day := Civil(int64(days))
	if year < 0 {
		dst, year = append(dst, '-'), -year
	} else if year > 9999 {
		dst = append(dst, '+')
	}
	dst = append(appendPadded(dst, year, 4), '-')
	dst = append(appendPadded(dst, int64(month), 2), '-')
	return appendPadded(dst, int64(day), 2)
}

// AppendTime prints a time as 10:30:00.5.
func AppendTime(dst []byte, nanos int64) []byte {
	micros := nanos / NanosPerMicro
	dst = append(appendPadded(dst, micros/MicrosPerHour, 2), ':')
	dst = append(appendPadded(dst, micros/MicrosPerMinute%60, 2), ':')
	return appendFraction(appendPadded(dst, micros/MicrosPerSecond%60, 2), micros%MicrosPerSecond)
}

// AppendTimestamp prints a timestamp as 2024-01-31 10:30:00.5, in zone.
func AppendTimestamp(dst []byte, micros int64, zone *Zone) []byte {
	l := zone.Local(micros)
	if printed, ok := stampForm.append(dst, l); ok {
		return appendFraction(printed, l.Micros%MicrosPerSecond)
	}
	return AppendTime(append(AppendDate(dst, int32(l.Days)), ' '), l.Micros*NanosPerMicro)
}
