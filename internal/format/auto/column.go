package auto

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// spelling is a way to read cells, or a set of such ways. The lowest is preferred, and the empty set leaves text.
type spelling uint8

const (
	byPattern spelling = 1 << iota // the options dateFormat and timestampFormat
	boolean
	decimalPoint
	decimalComma
	dmy
	mdy
	ymd

	numbers = decimalPoint | decimalComma
	dates   = dmy | mdy | ymd
)

func (s spelling) first() spelling { return s & -s }

// value is a cell as one spelling reads it.
type value struct {
	number
	moment
	truth bool
}

func (v *value) read(cell string, s spelling, o *options) bool {
	switch s {
	case boolean:
		v.truth = strings.EqualFold(cell, "true")
		return v.truth || strings.EqualFold(cell, "false")
	case decimalPoint:
		return v.number.parse(cell, '.')
	case decimalComma:
		return v.number.parse(cell, ',')
	case byPattern:
		for i, pattern := range o.patterns {
			if pattern == nil {
				continue
			}
			if micros, ok := pattern.Parse(cell, types.TimestampType, o.zone); ok {
				v.moment = moment{Local: o.zone.Local(micros), hasTime: i > 0}
				v.zone = calendar.FixedZone(o.zone.Offset(calendar.FloorDiv(micros, calendar.MicrosPerSecond)))
				return true
			}
		}
		return false
	default:
		return v.moment.parse(cell, s)
	}
}

// store writes the value into a row, and reports whether the vector's type holds it.
func (v *value) store(out *vector.Vector, i int, o *options) bool {
	text := record.View(v.text)
	switch t := out.Type; {
	case t == types.BooleanType:
		vector.Values[bool](out)[i] = v.truth
	case t.IsIntegral():
		n, err := strconv.ParseInt(text, 10, 8*out.Layout.Width())
		out.SetInt(i, n)
		return err == nil
	case t.IsFloating():
		f, err := strconv.ParseFloat(text, 8*out.Layout.Width())
		record.SetFloat(out, i, f)
		return err == nil
	case t.Kind() == types.KindDecimal:
		d, ok := decimal.Parse(text, t.Precision(), t.Scale())
		out.SetDecimal(i, d)
		return ok
	case t == types.DateType:
		out.SetInt(i, v.Days)
		return v.Micros == 0
	default:
		zone := v.zone
		if t == types.TimestampNTZType {
			zone = calendar.UTC
		} else if zone == nil {
			zone = o.zone
		}
		micros, ok := zone.Instant(v.Local)
		out.SetInt(i, micros)
		return ok
	}
	return true
}

// spellingsOf returns those that can fill a type.
func spellingsOf(t types.DataType) spelling {
	switch {
	case t == types.BooleanType:
		return boolean
	case t.IsNumeric():
		return numbers
	case t == types.DateType || t == types.TimestampType || t == types.TimestampNTZType:
		return dates | byPattern
	}
	return 0
}

// cellKind is what a cell looks like, in any spelling.
type cellKind uint8

const (
	textCell cellKind = iota
	booleanCell
	numberCell
	dateCell
)

func kindOf(cell string) cellKind {
	var v value
	switch {
	case cell == "":
	case v.read(cell, boolean, nil):
		return booleanCell
	case digits(cell) == len(cell), v.read(cell, decimalPoint, nil), v.read(cell, decimalComma, nil):
		return numberCell
	case v.read(cell, dmy, nil), v.read(cell, mdy, nil):
		return dateCell
	}
	return textCell
}

// isNearlyTyped reports whether a cell is a number or a date but for a currency, a percent sign or wide digits.
func isNearlyTyped(cell string) bool {
	return kindOf(strings.TrimFunc(width.Fold.String(cell), func(r rune) bool { return r == '%' || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })) != textCell
}

// example is a cell for a message.
type example struct {
	file, cell string
	line       int64
}

// profile is what all the cells of a column have in common.
type profile struct {
	fits    spelling // those that read every cell
	cells   int64    // that were tried
	leaning int      // among the first cells, those that are nearly typed less those that are not
	shapes  [2]shape // with a decimal point, and with a decimal comma
	hasTime bool

	doubtful  example // the first cell that spellings read differently, or whose century is not given
	shortYear bool
	misfit    example // the cell that left no spelling
}

// shape is the most digits that a column's numbers have.
type shape struct {
	whole, fraction, total int
	floating, huge         bool // huge: past BIGINT
}

func (s *shape) merge(other shape) {
	*s = shape{max(s.whole, other.whole), max(s.fraction, other.fraction), max(s.total, other.total), s.floating || other.floating, s.huge || other.huge}
}

func (n *number) shape() shape {
	s := shape{whole: n.whole, fraction: n.fraction, total: n.whole + n.fraction, floating: n.floating}
	if s.total > 17 {
		s.total = len(strings.Trim(strings.Replace(record.View(n.text), ".", "", 1), "-0"))
		_, err := strconv.ParseInt(record.View(n.text), 10, 64)
		s.huge = err != nil
	}
	return s
}

// add narrows the spellings by a cell that is not empty.
func (p *profile) add(at example, v *value, o *options) {
	if p.cells++; p.fits&^numbers == 0 && p.addPlainNumber(at.cell) {
		return
	}
	day, doubt := int64(0), false
	for rest := p.fits; rest != 0; rest &= rest - 1 {
		s := rest.first()
		switch {
		case !v.read(at.cell, s, o):
			p.fits &^= s
		case s&numbers != 0:
			p.shapes[s/decimalComma].merge(v.shape())
			doubt = doubt || v.marked
		case s != boolean:
			doubt = doubt || v.shortYear || p.fits&dates&(s-1) != 0 && v.Days != day
			day, p.hasTime, p.shortYear = v.Days, p.hasTime || v.hasTime, p.shortYear || v.shortYear
			if s&dates != 0 && digits(at.cell) == 4 {
				rest = s // Every order reads a year that comes first alike.
			}
		}
	}
	if doubt && p.doubtful.line == 0 || p.fits == 0 {
		if at.cell = strings.Clone(at.cell); p.fits == 0 {
			p.misfit = at
		} else {
			p.doubtful = at
		}
	}
}

// addPlainNumber is add for the commonest cells, which change only the shapes. It reports whether this is one.
func (p *profile) addPlainNumber(cell string) bool {
	whole, fraction := digits(cell), 0
	if whole < len(cell) {
		fraction = len(cell) - whole - 1
		if p.fits != decimalPoint || p.doubtful.line == 0 || cell[whole] != '.' || fraction == 0 || digits(cell[whole+1:]) != fraction {
			return false
		}
	}
	if whole == 0 || whole > 1 && cell[0] == '0' || whole+fraction > 17 {
		return false
	}
	for i := range p.shapes {
		if s := &p.shapes[i]; p.fits&(decimalPoint<<i) != 0 {
			s.whole, s.fraction, s.total = max(s.whole, whole), max(s.fraction, fraction), max(s.total, whole+fraction)
		}
	}
	return true
}

func (p *profile) merge(other *profile) {
	p.fits, p.cells = p.fits&other.fits, p.cells+other.cells
	p.leaning += other.leaning
	p.hasTime, p.shortYear = p.hasTime || other.hasTime, p.shortYear || other.shortYear
	for i := range p.shapes {
		p.shapes[i].merge(other.shapes[i])
	}
	if p.doubtful.line == 0 {
		p.doubtful = other.doubtful
	}
	if p.misfit.line == 0 {
		p.misfit = other.misfit
	}
}

// habits returns the spellings that some column is known to have and its rivals not.
func habits(profiles []*profile) (known spelling) {
	for _, p := range profiles {
		for _, rivals := range []spelling{numbers, dmy | mdy} {
			if fits := p.fits & rivals; bits.OnesCount8(uint8(fits)) == 1 && (rivals != numbers || p.shapes[fits/decimalComma].fraction > 0) {
				known |= fits
			}
		}
	}
	return known
}

// choose returns one of the spellings among, or none for text. Where the column leaves a doubt, the file's other columns settle it.
func (p *profile) choose(name string, among, habits spelling, separator byte, o *options) (spelling, error) {
	fits := p.fits & among
	if p.doubtful.line == 0 || fits == 0 || fits&byPattern != 0 {
		return fits.first(), nil
	}
	doubt := func(what, fix string) error {
		return types.Errorf("AMBIGUOUS_FILE_CONTENT",
			"in %s, line %d, the column `%s` has %s, which %s; set the option %s, as in FROM '...' WITH (%s)",
			p.doubtful.file, p.doubtful.line, name, p.doubtful.cell, what, strings.Fields(fix)[0], fix)
	}
	if shared := fits & habits; bits.OnesCount8(uint8(shared)) == 1 && !p.shortYear {
		return shared, nil
	}
	switch {
	case fits == numbers && separator != ';' && !strings.Contains(p.doubtful.cell, ",") && habits&decimalComma == 0:
		return decimalPoint, nil
	case fits == numbers:
		return 0, doubt("may have decimals or thousands", "decimal ','")
	case fits == decimalComma && p.shapes[1].fraction == 0 && separator != ';' && o.fits&decimalPoint != 0:
		return 0, nil // 192.168.100.200
	case p.shortYear && o.fits&dates == dates:
		return 0, doubt("has a year of two digits, to be read as one from 1969 to 2068 once the order of day, month and year is known", "dateOrder 'dmy'")
	case fits&(dmy|mdy) == dmy|mdy:
		return 0, doubt("may have the day or the month first", "dateOrder 'dmy'")
	}
	return fits.first(), nil
}

// typeOf returns the type that holds the column in a spelling.
func (p *profile) typeOf(s spelling) types.DataType {
	switch {
	case s == 0 || p.cells == 0:
		return types.StringType
	case s == boolean:
		return types.BooleanType
	case s&numbers == 0 && p.hasTime:
		return types.TimestampType
	case s&numbers == 0:
		return types.DateType
	}
	switch n := p.shapes[s/decimalComma]; {
	case n.floating || n.fraction > 0 && n.total <= 17 && n.whole <= 15: // the digits that programs print of a double
		return types.DoubleType
	case n.fraction == 0 && !n.huge:
		return types.LongType
	case n.whole+n.fraction <= types.MaxPrecision:
		return types.DecimalType(types.MaxPrecision, n.fraction)
	}
	return types.StringType
}

func misfit(at example, name string, t types.DataType) error {
	return fmt.Errorf("in line %d, the column `%s` has %.80q, which is no %s like its other values",
		at.line, name, at.cell, t.SQL())
}
