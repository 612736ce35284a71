package record

import (
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
)

// ISOStamp reads exactly yyyy-MM-dd, or that with a space or a T, HH:mm:ss, up to six decimals and perhaps a Z.
func ISOStamp(text string) (l calendar.Local, isUTC, ok bool) {
	const date, seconds, mostDecimals = len("yyyy-MM-dd"), len("yyyy-MM-dd HH:mm:ss"), 6
	if len(text) < seconds {
		l.Days, ok = ISODate(text)
		return l, false, ok
	}
	if l.Days, ok = ISODate(text[:date]); !ok || text[10] != ' ' && text[10] != 'T' || text[13] != ':' || text[16] != ':' {
		return l, false, false
	}
	h0, h1, m0, m1, s0, s1 := text[11]-'0', text[12]-'0', text[14]-'0', text[15]-'0', text[17]-'0', text[18]-'0'
	if h0 > 2 || h1 > 9 || h0*10+h1 > 23 || m0 > 5 || m1 > 9 || s0 > 5 || s1 > 9 {
		return l, false, false
	}
	l.Micros = calendar.Clock(int(h0*10+h1), int(m0*10+m1), int(s0*10+s1))
	rest := text[seconds:]
	if isUTC = text[len(text)-1] == 'Z'; isUTC {
		rest = rest[:len(rest)-1]
	}
	if rest == "" {
		return l, isUTC, true
	}
	if rest[0] != '.' || len(rest) == 1 || len(rest) > 1+mostDecimals {
		return l, false, false
	}
	var fraction int64
	for i := 1; i < len(rest); i++ {
		if rest[i]-'0' > 9 {
			return l, false, false
		}
		fraction = fraction*10 + int64(rest[i]-'0')
	}
	l.Micros += fraction * decimal.ShortPow10(1+mostDecimals-len(rest))
	return l, isUTC, true
}
