package calendar

import "github.com/gosql-engine/gosql/internal/value/decimal"

// form is a pattern in which everything has a fixed place, as in yyyy-MM-dd HH:mm:ss for the years 0 to 9999.
// Most patterns have one, and it prints and parses several times as fast as their items do.
type form struct {
	blank string // the text, with zeros for the digits
	// Where each field starts, or absent.
	year, month, day, hour, minute, second, fraction int
	fractionDigits                                   int
	texts                                            []int // the places that are not digits
}

const absent = -1

// formOf returns the form of the items, or nil if they have none.
func formOf(items []item) *form {
	f := &form{year: absent, month: absent, day: absent, hour: absent, minute: absent, second: absent, fraction: absent}
	places := map[byte]*int{'y': &f.year, 'M': &f.month, 'd': &f.day, 'H': &f.hour, 'm': &f.minute, 's': &f.second, 'S': &f.fraction}
	var blank []byte
	for _, it := range items {
		place, digits := places[it.letter], 2
		switch it.letter {
		case 0:
			for _, b := range []byte(it.text) {
				f.texts, blank = append(f.texts, len(blank)), append(blank, b)
			}
			continue
		case 'y':
			digits = 4
		case 'S':
			digits, f.fractionDigits = min(it.count, 6), it.count
		}
		if place == nil || *place != absent || it.count != digits {
			return nil
		}
		*place, blank = len(blank), append(blank, "000000"[:digits]...)
	}
	f.blank = string(blank)
	return f
}

func mustForm(pattern string) *form {
	c := compiler{scanner: scanner{text: pattern}}
	items, _ := c.items(0) // The pattern is one of ours.
	return formOf(items)
}

// The forms of casts.
var (
	dateForm  = mustForm("yyyy-MM-dd")
	stampForm = mustForm("yyyy-MM-dd HH:mm:ss")
	isoForm   = mustForm("yyyy-MM-dd'T'HH:mm:ss")
)

// digitPairs has the two digits of each number below 100.
var digitPairs = func() (pairs [128][2]byte) {
	for n := range byte(100) {
		pairs[n] = [2]byte{'0' + n/10, '0' + n%10}
	}
	return pairs
}()

func putPair(text []byte, at int, n uint32) {
	if at != absent {
		*(*[2]byte)(text[at:]) = digitPairs[n%128]
	}
}

// append prints l, unless its year does not have four digits.
func (f *form) append(dst []byte, l Local) (_ []byte, ok bool) {
	year, month, day := Civil(l.Days)
	if uint64(year) > 9999 {
		return dst, false
	}
	dst = append(dst, f.blank...)
	text := dst[len(dst)-len(f.blank):]
	if f.year != absent {
		putPair(text, f.year, uint32(year)/100)
		putPair(text, f.year+2, uint32(year)%100)
	}
	putPair(text, f.month, uint32(month))
	putPair(text, f.day, uint32(day))
	second := uint32(uint64(l.Micros) / MicrosPerSecond)
	putPair(text, f.hour, second/3600)
	putPair(text, f.minute, second/60%60)
	putPair(text, f.second, second%60)
	if f.fraction != absent {
		var digits [8]byte
		copy(text[f.fraction:][:f.fractionDigits], decimal.AppendPadded(digits[:0], uint64(l.Micros)%MicrosPerSecond, 6))
	}
	return dst, true
}

// pairAt returns the number that two digits make, or one over 9999 if they are not digits.
func pairAt(text string, at, ifAbsent int) int {
	if at == absent {
		return ifAbsent
	}
	tens, ones := text[at]-'0', text[at+1]-'0'
	if tens > 9 || ones > 9 {
		return 1e4
	}
	return int(tens)*10 + int(ones)
}

// parse reads a text that is exactly of the form. Other texts may yet fit the pattern.
func (f *form) parse(text string) (l Local, ok bool) {
	if len(text) != len(f.blank) {
		return l, false
	}
	for _, at := range f.texts {
		if text[at] != f.blank[at] {
			return l, false
		}
	}
	year := int64(1970)
	if f.year != absent {
		year = int64(pairAt(text, f.year, 0)*100 + pairAt(text, f.year+2, 0))
	}
	month, day := pairAt(text, f.month, 1), pairAt(text, f.day, 1)
	hour, minute, second := pairAt(text, f.hour, 0), pairAt(text, f.minute, 0), pairAt(text, f.second, 0)
	if year > 9999 || uint(month-1) > 11 || day < 1 || day > 28 && day > MonthLength(year, month) ||
		hour > 23 || minute > 59 || second > 59 {
		return l, false
	}
	l = Local{Days(year, month, day), Clock(hour, minute, second)}
	if f.fraction == absent {
		return l, true
	}
	s := scanner{text: text, at: f.fraction}
	fraction, n := s.digits(f.fractionDigits)
	l.Micros += fraction * pow10[6-n]
	return l, n == f.fractionDigits
}
