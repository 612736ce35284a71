package calendar

import (
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// Parser reads dates and timestamps by one of Java's datetime patterns: strictly, but in
// any letter case. Fields that the pattern lacks are those of 1970-01-01 00:00:00.
// It is safe for concurrent use.
type Parser struct {
	items  []item
	form   *form // of the items, or nil
	hasEra bool
}

// NewParser compiles a pattern.
func NewParser(pattern string) (*Parser, error) {
	c := compiler{scanner: scanner{text: pattern}, parsing: true}
	items, err := c.items(0)
	if err != nil {
		return nil, err
	}
	return &Parser{items, readableForm(items), c.hasEra}, nil
}

// readableForm is formOf, unless a digit follows a number whose items would take it too.
func readableForm(items []item) *form {
	for i, it := range items {
		digitInText := it.letter == 0 && strings.ContainsAny(it.text, "0123456789")
		if digitInText || i > 0 && items[i-1].letter != 0 && (it.letter == 'S' || it.letter == 'y') {
			return nil
		}
	}
	return formOf(items)
}

// Parse reads the whole text as a value of type t: a date, a time or either timestamp.
// Only a timestamp takes notice of a zone: the one in the text, or else the one given.
func (p *Parser) Parse(text string, t types.DataType, zone *Zone) (int64, bool) {
	l, named, ok := p.read(text, zone)
	switch {
	case !ok:
		return 0, false
	case t == types.TimestampType:
		return named.Instant(l)
	case t == types.DateType:
		return l.Days, FitsInt32(l.Days)
	case t.Kind() == types.KindTime:
		return l.Micros * NanosPerMicro, true
	}
	return l.Join()
}

// read returns the date and time in the text, and its zone or else the one given.
func (p *Parser) read(text string, zone *Zone) (l Local, named Zone, ok bool) {
	if zone != nil {
		named = *zone
	}
	if p.form != nil {
		if l, ok := p.form.parse(text); ok {
			return l, named, true
		}
	}
	r := reading{scanner: scanner{text: text}}
	if !r.items(p.items) || !r.done() {
		return l, named, false
	}
	days, dateOK := r.date(p.hasEra)
	micros, timeOK := r.timeOfDay()
	if r.zone != nil {
		named = *r.zone
	} else if r.has('X') {
		named = Zone{offset: r.get('X', 0)}
	}
	return Local{days, micros}, named, dateOK && timeOK
}

// fieldLetters are the letters under which a reading keeps values.
const fieldLetters = "yMdHmsSXDGahKk"

// reading is how far a parse has come and what it has found.
type reading struct {
	scanner
	found  uint16
	values [len(fieldLetters)]int64
	zone   *Zone
}

var fieldSlots = func() (slots [128]uint8) {
	for i, letter := range fieldLetters {
		slots[letter] = uint8(i)
	}
	slots['L'] = slots['M']
	return slots
}()

func (r *reading) has(letter byte) bool { return r.found&(1<<fieldSlots[letter]) != 0 }

func (r *reading) get(letter byte, otherwise int64) int64 {
	if r.has(letter) {
		return r.values[fieldSlots[letter]]
	}
	return otherwise
}

// set keeps a value, and reports whether it agrees with any that the field had.
func (r *reading) set(letter byte, value int64) bool {
	agrees := r.get(letter, value) == value
	r.found |= 1 << fieldSlots[letter]
	r.values[fieldSlots[letter]] = value
	return agrees
}

func (r *reading) items(items []item) bool {
	for i := range items {
		if !r.item(&items[i]) {
			return false
		}
	}
	return true
}

func (r *reading) item(it *item) bool {
	switch it.letter {
	case 0:
		return r.takeWord(it.text)
	case '[':
		if before := *r; !r.items(it.section) {
			*r = before
		}
		return true
	case 'S':
		digits, n := r.digits(it.count)
		return n > 0 && r.set('S', digits*pow10[9-n])
	case 'V', 'z':
		r.zone = r.zoneText(it)
		return r.zone != nil
	case 'O', 'X', 'x', 'Z':
		seconds, ok := r.offset(it)
		return ok && r.set('X', seconds)
	}
	if it.most > 0 {
		return r.number(it)
	}
	names, first := it.words()
	for i, name := range names {
		if r.takeWord(name) {
			return r.set(it.letter, first+int64(i))
		}
	}
	return false
}

func (r *reading) number(it *item) bool {
	// Four or more letters y take more digits than that only after a sign.
	padded := it.letter == 'y' && it.count >= 4
	plus := padded && r.take('+')
	minus := !plus && it.most == maxDigits && r.take('-')
	most := it.most
	if it.reserved > 0 {
		ahead := r.scanner
		most = min(max(len(ahead.span(isDigit))-it.reserved, it.least), most)
	}
	value, n := r.digits(most)
	switch {
	case n < it.least, minus && value == 0, padded && !minus && plus != (n > it.least):
		return false
	case minus:
		value = -value
	case it.letter == 'y' && it.count == 2:
		value += 2000
	}
	return r.set(it.letter, value)
}

func (r *reading) offset(it *item) (int64, bool) {
	if !it.isGMTOffset() {
		layout, z := it.offsetLayout()
		if z && r.takeWord("Z") {
			return 0, true
		}
		return r.offsetIn(layout)
	}
	if !r.takeWord("GMT") {
		return 0, false
	}
	if !r.atSign() {
		return 0, true
	}
	if it.count == 4 {
		return r.offsetIn("+HH:MM:ss")
	}
	return r.offsetIn("+H:mm:ss")
}

func (s *scanner) atSign() bool { return !s.done() && (s.text[s.at] == '+' || s.text[s.at] == '-') }

// offsetIn reads an offset in a layout of appendOffset.
func (s *scanner) offsetIn(layout string) (int64, bool) {
	if !s.atSign() {
		return 0, false
	}
	sign := s.sign()
	hours, n := s.digits(2)
	rest, seconds := strings.TrimLeft(layout, "+H"), hours*3600
	if n < strings.Count(layout, "H") {
		return 0, false
	}
	for unit := int64(60); rest != ""; unit /= 60 {
		before := s.at
		var colon bool
		rest, colon = strings.CutPrefix(rest, ":")
		separated := !colon || s.take(':')
		value, n := s.digits(2)
		if !separated || n < 2 || value > 59 {
			s.at = before
			return sign * seconds, rest[0] >= 'a' && seconds <= maxOffset
		}
		seconds, rest = seconds+value*unit, rest[2:]
	}
	return sign * seconds, seconds <= maxOffset
}

// zoneText reads the longest zone id, or for z the longest id or name.
func (r *reading) zoneText(it *item) *Zone {
	if r.atSign() {
		if seconds, ok := r.offsetIn("+HH:MM:ss"); ok {
			return FixedZone(seconds)
		}
		return nil
	}
	if it.letter == 'z' {
		if zone := r.zoneName(it.count == 4); zone != nil {
			return zone
		}
	}
	for _, prefix := range [...]string{"UTC", "GMT", "UT"} {
		if r.takeWord(prefix) {
			if r.atSign() {
				return r.zoneText(it)
			}
			return UTC
		}
	}
	const longestID = 32
	start := r.at
	id := r.span(isRegionByte)
	for id = id[:min(len(id), longestID)]; id != ""; id = id[:len(id)-1] {
		if shortIDs[id] != "" && it.letter == 'V' {
			continue
		}
		if zone := findZone(id); zone != nil {
			r.at = start + len(id)
			return zone
		}
	}
	return nil
}

func (r *reading) date(hasEra bool) (int64, bool) {
	year := r.get('y', 1970)
	if hasEra && year < 1 {
		return 0, false
	}
	if r.has('y') && r.get('G', 1) == 0 {
		year = 1 - year
	}
	month, day := r.get('M', 1), r.get('d', 1)
	if month > 12 || day > 31 || !ValidDate(year, int(month), int(day)) {
		return 0, false
	}
	if !r.has('D') {
		return Days(year, int(month), int(day)), true
	}
	yearDay := r.get('D', 0)
	if yearDay < 1 || yearDay > 366 {
		return 0, false
	}
	days := Days(year, 1, int(yearDay))
	y, m, d := Civil(days)
	return days, y == year && r.set('M', int64(m)) && r.set('d', int64(d))
}

func (r *reading) timeOfDay() (int64, bool) {
	within := func(letter byte, least, most int64) bool {
		value := r.get(letter, least)
		return least <= value && value <= most
	}
	ok := within('H', 0, 23) && within('m', 0, 59) && within('s', 0, 59)
	if r.has('k') {
		ok = ok && within('k', 1, 24) && r.set('H', r.get('k', 0)%24)
	}
	if r.has('h') {
		ok = ok && within('h', 1, 12) && r.set('K', r.get('h', 0)%12)
	}
	if r.has('H') {
		ok = ok && r.set('a', r.get('H', 0)/12) && r.set('K', r.get('H', 0)%12)
	}
	hour := r.get('a', 0)*12 + r.get('K', 0)
	return Clock(int(hour), int(r.get('m', 0)), int(r.get('s', 0))) + r.get('S', 0)/NanosPerMicro, ok && within('K', 0, 11)
}
