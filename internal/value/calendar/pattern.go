package calendar

import (
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// item is one piece of a datetime pattern: a run of one letter, literal text, or an optional section.
type item struct {
	letter  byte // 0 for text and '[' for a section
	count   int
	text    string
	section []item

	// A number has from least to most digits, and leaves reserved digits to the fixed-width numbers right after it.
	least, most, reserved int
}

// longestRuns gives the most that each letter may be repeated.
var longestRuns = map[byte]int{
	'G': 4, 'y': 6, 'D': 3, 'M': 4, 'L': 4, 'd': 2, 'Q': 4, 'q': 4, 'E': 4, 'F': 1, 'a': 1,
	'h': 2, 'K': 2, 'k': 2, 'H': 2, 'm': 2, 's': 2, 'S': 9, 'V': 2, 'z': 4, 'O': 4, 'X': 5, 'x': 5, 'Z': 5,
}

const (
	maxDigits  = 18
	maxNesting = 100
	maxPattern = 4 << 10 // bytes
)

// compiler turns a pattern into items.
type compiler struct {
	scanner
	parsing bool
	hasEra  bool // so that y is the year of the era rather than a signed year
}

// items reads to the end of the pattern or of the section, which as in Java need not be closed.
func (c *compiler) items(depth int) (list []item, err error) {
	if len(c.text) > maxPattern {
		return nil, types.Errorf("EXCEED_LIMIT_LENGTH",
			"a datetime pattern may have at most %d bytes, and this one has %d", maxPattern, len(c.text))
	}
	for !c.done() {
		b := c.text[c.at]
		next := item{text: c.text[c.at : c.at+1]}
		switch {
		case isLetter(b):
			next, err = c.field(b, len(c.span(func(other byte) bool { return other == b })))
		case c.take('\''):
			next.text, err = c.quoted()
		case depth < maxNesting && c.take('['):
			next = item{letter: '['}
			next.section, err = c.items(depth + 1)
		case depth > 0 && c.take(']'):
			return reserve(list), nil
		case oneOf(b, "[]{}#"):
			err = c.refuse(next.text + " is out of place; quote it to have it as text")
		default:
			next.text = c.span(func(other byte) bool { return !isLetter(other) && !oneOf(other, "'[]{}#") })
		}
		if err != nil {
			return nil, err
		}
		list = append(list, next)
	}
	return reserve(list), nil
}

// quoted reads what follows an opening quote.
func (c *compiler) quoted() (string, error) {
	var text string
	for {
		text += c.span(func(b byte) bool { return b != '\'' })
		if !c.take('\'') {
			return "", c.refuse("a quote is not closed")
		}
		if !c.take('\'') {
			break
		}
		text += "'"
	}
	if text == "" {
		return "'", nil
	}
	return text, nil
}

func (c *compiler) field(letter byte, count int) (item, error) {
	it, name := item{letter: letter, count: count}, string(letter)
	switch {
	case oneOf(letter, "YWwuec"):
		return it, types.Errorf("INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN",
			"the datetime pattern %q has the week-based letter %s; use y for the year, or extract", c.text, name)
	case letter == 'g' || letter == 'v':
		return it, types.Errorf("UNSUPPORTED_FEATURE", "the datetime pattern letter %s is not supported", name)
	case longestRuns[letter] == 0:
		return it, c.refuse(name + " is no pattern letter; quote it to have it as text")
	case count > longestRuns[letter], letter == 'V' && count != 2, letter == 'O' && count != 1 && count != 4:
		return it, c.refuse(strings.Repeat(name, min(count, 10)) + " has the wrong number of letters")
	case c.parsing && oneOf(letter, "EFQq"):
		return it, c.refuse(name + " can be printed but not parsed")
	case letter == 'G':
		c.hasEra = true
	case letter == 'y' && count != 2, count == 1 && oneOf(letter, "DMLdQqFhKkHms"):
		it.least, it.most = count, maxDigits
	case letter == 'D':
		it.least, it.most = count, 3
	case count == 2 && oneOf(letter, "yMLdQqhKkHms"), count == 1 && letter == 'S':
		it.least, it.most = count, count
	}
	return it, nil
}

// refuse returns the error for a bad pattern. Spark has another class for one that Spark 2 took.
func (c *compiler) refuse(reason string) error {
	parts := strings.Split(c.text, "'")
	legacy := len(parts)%2 == 1
	for i := 0; i < len(parts); i += 2 {
		legacy = legacy && !strings.Contains(parts[i], "XXXX") && !strings.ContainsFunc(parts[i], func(r rune) bool {
			return r < 128 && isLetter(byte(r)) && !strings.ContainsRune("GyMdkHmsSEDFwWahKzZYuXL", r)
		})
	}
	class := "INVALID_DATETIME_PATTERN.WITH_SUGGESTION"
	if legacy {
		class = "INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION"
	}
	return types.Errorf(class, "in the datetime pattern %q, %s", c.text, reason)
}

// reserve lets patterns such as yyyyMMdd parse, where the first number could take every digit.
func reserve(list []item) []item {
	digits := 0
	for i := len(list) - 1; i >= 0; i-- {
		if it := &list[i]; it.most > 0 && it.least == it.most {
			digits += it.most
		} else {
			it.reserved, digits = digits, 0
		}
	}
	return list
}

var (
	monthNames = []string{
		"January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November", "December",
	}
	dayNames = []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"}

	shortMonthNames = abbreviate(monthNames)
	shortDayNames   = abbreviate(dayNames)
	eraNames        = []string{"Before Christ", "Anno Domini"}
	shortEraNames   = []string{"BC", "AD"}
	quarterNames    = []string{"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}
	shortQuarters   = []string{"Q1", "Q2", "Q3", "Q4"}
	halfDayNames    = []string{"AM", "PM"}
)

func abbreviate(names []string) []string {
	short := make([]string, len(names))
	for i, name := range names {
		short[i] = name[:3]
	}
	return short
}

// MonthName returns the English name of a month from 1 to 12.
func MonthName(month int) string { return monthNames[month-1] }

// DayName returns the English name of a [Weekday].
func DayName(weekday int) string { return dayNames[weekday] }

// words returns the names of an item's values and the value of the first, or nil if it is not written as a name.
func (it *item) words() (names []string, first int64) {
	var short, long []string
	switch it.letter {
	case 'G':
		short, long = shortEraNames, eraNames
	case 'E':
		short, long = shortDayNames, dayNames
	case 'a':
		short = halfDayNames
	case 'M', 'L':
		short, long, first = shortMonthNames, monthNames, 1
	case 'Q', 'q':
		short, long, first = shortQuarters, quarterNames, 1
	}
	if it.count == 4 {
		return long, first
	}
	return short, first
}

// offsetLayout returns the layout of an X, x or Z item for appendOffset, and whether it writes zero as Z.
func (it *item) offsetLayout() (layout string, z bool) {
	count := it.count
	if it.letter == 'Z' && count < 4 {
		count = 2
	}
	return [...]string{"+HHmm", "+HHMM", "+HH:MM", "+HHMMss", "+HH:MM:ss"}[count-1], it.letter == 'X' || it.letter == 'Z' && count == 5
}

// isGMTOffset reports whether the item is an offset written as in GMT+8.
func (it *item) isGMTOffset() bool { return it.letter == 'O' || it.letter == 'Z' && it.count == 4 }
