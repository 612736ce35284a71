package auto

import (
	"cmp"
	"fmt"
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
		return v.moment.parse(cell, s, o)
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
	anyCell // for one that is empty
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

// isNearlyTyped reports whether a cell is a number or a date but for a currency, a short unit or wide digits.
func isNearlyTyped(cell string) bool {
	if number, unit, ok := strings.Cut(cell, " "); ok && len(unit) <= 3 && kindOf(number) == numberCell {
		return true
	}
	isSign := func(r rune) bool { return r == '%' || unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) }
	return kindOf(strings.TrimFunc(width.Fold.String(cell), isSign)) != textCell
}

// example is a cell for a message.
type example struct {
	file, cell string
	line       int64
}

// profile is what all the cells of a column have in common.
type profile struct {
	fits                 spelling // those that read every cell
	cells                int64    // that were tried
	leaning              int      // among the first cells, those that are nearly typed less those that are not
	shapes               [2]shape // with a decimal point, and with a decimal comma
	codes                codeSigns
	filled               bool // some cell is not empty
	hasWhole, endsInZero bool // some number has no mark and is not 0; some has one and ends in 0
	hasTime, hasNanos    bool
	dotted               bool // some date has points between its parts

	vagueZone  example // the first cell whose zone has two meanings
	uncomputed example // the first formula of a workbook that has no result
	doubtful   example // the first cell that spellings read differently, or whose century is not given
	shortYear  bool
	misfit     example // the cell that left no spelling
}

// shape is the most digits that a column's numbers have.
type shape struct {
	whole, fraction, total int
	floating, huge         bool // huge: past BIGINT
	long                   bool // some number that is not floating has digits that a DOUBLE would lose
}

func (s *shape) merge(other shape) {
	s.whole, s.fraction, s.total = max(s.whole, other.whole), max(s.fraction, other.fraction), max(s.total, other.total)
	s.floating, s.huge, s.long = s.floating || other.floating, s.huge || other.huge, s.long || other.long
}

func (n *number) shape() shape {
	s := shape{whole: n.whole, fraction: n.fraction, total: n.whole + n.fraction, floating: n.floating}
	if s.total > 17 {
		s.total = len(strings.Trim(strings.Replace(record.View(n.text), ".", "", 1), "-0"))
		_, err := strconv.ParseInt(record.View(n.text), 10, 64)
		s.huge = err != nil
	}
	s.long = !s.floating && (s.total > 17 || s.fraction == 0 && s.whole > 15)
	return s
}

// add narrows the spellings by a cell that is not empty.
func (p *profile) add(at example, v *value, o *options) {
	p.cells++
	day, doubt := int64(0), false
	for rest := p.fits; rest != 0; rest &= rest - 1 {
		s := rest.first()
		switch {
		case !v.read(at.cell, s, o):
			p.fits &^= s
		case s&numbers != 0:
			p.shapes[s/decimalComma].merge(v.shape())
			doubt = doubt || v.marked
			p.hasWhole = p.hasWhole || !v.marked && v.whole > 0 && at.cell != "0"
			p.endsInZero = p.endsInZero || v.marked && strings.HasSuffix(at.cell, "0")
		case s != boolean:
			doubt = doubt || v.shortYear || p.fits&dates&(s-1) != 0 && v.Days != day
			day, p.hasTime, p.shortYear = v.Days, p.hasTime || v.hasTime, p.shortYear || v.shortYear
			p.hasNanos, p.dotted = p.hasNanos || v.hasNanos, p.dotted || v.dotted
			if v.vagueZone && p.vagueZone.line == 0 {
				p.vagueZone = example{at.file, strings.Clone(at.cell), at.line}
			}
			if s&dates != 0 && digits(at.cell) == 4 {
				rest = s // Every order reads a year that comes first alike.
			}
		}
	}
	if p.fits&numbers != 0 {
		p.codes.add(at.cell)
	}
	if doubt && p.doubtful.line == 0 || p.fits == 0 {
		if at.cell = strings.Clone(at.cell); p.fits == 0 {
			p.misfit = at
		} else {
			p.doubtful = at
		}
	}
}

// lean takes in one of the first cells.
func (p *profile) lean(cell string) {
	switch {
	case cell == "":
	case len(cell) < 64 && isNearlyTyped(cell):
		p.leaning++
	default:
		p.leaning--
	}
}

func (p *profile) merge(other *profile) {
	p.fits, p.cells = p.fits&other.fits, p.cells+other.cells
	p.leaning += other.leaning
	p.hasTime, p.hasNanos = p.hasTime || other.hasTime, p.hasNanos || other.hasNanos
	p.shortYear, p.dotted = p.shortYear || other.shortYear, p.dotted || other.dotted
	p.hasWhole, p.endsInZero = p.hasWhole || other.hasWhole, p.endsInZero || other.endsInZero
	p.filled = p.filled || other.filled
	p.codes.merge(&other.codes)
	for i := range p.shapes {
		p.shapes[i].merge(other.shapes[i])
	}
	p.doubtful, p.misfit = cmp.Or(p.doubtful, other.doubtful), cmp.Or(p.misfit, other.misfit)
	p.vagueZone = cmp.Or(p.vagueZone, other.vagueZone)
}

func misfit(at example, name string, t types.DataType) error {
	return fmt.Errorf("in line %d, the column `%s` has %.80q, which is no %s like its other values",
		at.line, name, at.cell, t.SQL())
}
