package calendar

import "github.com/gosql-engine/gosql/types"

// Printer prints dates or timestamps by one of Java's datetime patterns. It is safe for concurrent use.
type Printer struct {
	items  []item
	form   *form // of the items, or nil
	hasEra bool
	isDate bool
	zone   *Zone
	names  zoneNames
}

// NewPrinter compiles a pattern for values of type t: date, timestamp_ntz, or timestamp, which prints in zone.
// An optional section is left out if t lacks one of its fields.
func NewPrinter(pattern string, t types.DataType, zone *Zone) (*Printer, error) {
	c := compiler{scanner: scanner{text: pattern}}
	items, err := c.items(0)
	if err != nil {
		return nil, err
	}
	p := &Printer{hasEra: c.hasEra, isDate: t == types.DateType, zone: zone}
	var lacks string
	if t != types.TimestampType {
		lacks, p.zone = "VzOXxZ", UTC
	}
	if p.isDate {
		lacks += "ahKkHmsS"
	}
	var missing byte
	if p.items, missing = flatten(items, lacks); missing != 0 {
		return nil, types.Errorf("INVALID_DATETIME_PATTERN.WITH_SUGGESTION",
			"a %s has nothing for the %c in the pattern %q", t.SQL(), missing, pattern)
	}
	p.form = formOf(p.items)
	for _, it := range p.items {
		if it.letter == 'z' {
			if p.names, err = zone.names(); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// flatten puts the content of each section in its place, unless it has one of the lacking letters.
func flatten(items []item, lacks string) (flat []item, missing byte) {
	for _, it := range items {
		switch {
		case it.letter == '[':
			section, _ := flatten(it.section, lacks)
			flat = append(flat, section...)
		case oneOf(it.letter, lacks):
			return nil, it.letter
		default:
			flat = append(flat, it)
		}
	}
	return flat, 0
}

// moment is a value taken apart.
type moment struct {
	Local
	year       int64
	month, day int
}

// Append prints a value of the printer's type.
func (p *Printer) Append(dst []byte, value int64) []byte {
	m := moment{Local: Local{Days: value}}
	if !p.isDate {
		m.Local = p.zone.Local(value)
	}
	if p.form != nil && !p.hasEra {
		if printed, ok := p.form.append(dst, m.Local); ok {
			return printed
		}
	}
	m.year, m.month, m.day = Civil(m.Days)
	for i := range p.items {
		switch it := &p.items[i]; it.letter {
		case 0:
			for k := range len(it.text) { // It is mostly one byte, for which a copy is slow.
				dst = append(dst, it.text[k])
			}
		case 'y':
			dst = p.appendYear(dst, m.year, it.count)
		case 'S':
			dst = appendPadded(dst, m.Micros%MicrosPerSecond*NanosPerMicro/pow10[9-it.count], it.count)
		case 'V':
			dst = append(dst, p.zone.id...)
		case 'z':
			dst = append(dst, p.names.at(FloorDiv(value, MicrosPerSecond), it.count == 4)...)
		case 'O', 'X', 'x', 'Z':
			dst = it.appendOffset(dst, p.zone.Offset(FloorDiv(value, MicrosPerSecond)))
		default:
			if it.most > 0 {
				dst = appendPadded(dst, m.field(it.letter), it.count)
			} else {
				names, first := it.words()
				dst = append(dst, names[m.field(it.letter)-first]...)
			}
		}
	}
	return dst
}

func (p *Printer) appendYear(dst []byte, year int64, count int) []byte {
	if p.hasEra && year < 1 {
		year = 1 - year
	}
	switch {
	case count == 2:
		year %= 100
	case year < 0:
		dst = append(dst, '-')
	case count >= 4 && year >= pow10[count]:
		dst = append(dst, '+')
	}
	return appendPadded(dst, max(year, -year), count)
}

func (m *moment) field(letter byte) int64 {
	switch hour := m.Micros / MicrosPerHour; letter {
	case 'G':
		return min(max(m.year, 0), 1)
	case 'D':
		return int64(YearDay(m.Days))
	case 'M', 'L':
		return int64(m.month)
	case 'd':
		return int64(m.day)
	case 'Q', 'q':
		return int64(m.month+2) / 3
	case 'E':
		return int64(Weekday(m.Days))
	case 'F':
		return int64(m.day-1)%7 + 1
	case 'a':
		return hour / 12
	case 'h':
		return (hour+11)%12 + 1
	case 'K':
		return hour % 12
	case 'k':
		return (hour+23)%24 + 1
	case 'H':
		return hour
	case 'm':
		return m.Micros / MicrosPerMinute % 60
	}
	return m.Micros / MicrosPerSecond % 60
}

func (it *item) appendOffset(dst []byte, seconds int64) []byte {
	if !it.isGMTOffset() {
		layout, z := it.offsetLayout()
		if z && seconds == 0 {
			return append(dst, 'Z')
		}
		return appendOffset(dst, seconds, layout)
	}
	dst = append(dst, "GMT"...)
	if seconds == 0 {
		return dst
	}
	if it.count == 4 {
		return appendOffset(dst, seconds, "+HH:MM:ss")
	}
	hour := len(dst) + 1
	if dst = appendOffset(dst, seconds, "+HH:mm:ss"); dst[hour] == '0' {
		return append(dst[:hour], dst[hour+1:]...)
	}
	return dst
}
