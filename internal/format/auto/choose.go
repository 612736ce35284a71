package auto

import (
	"math/bits"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// habits is how a table is known to be written, from those of its columns that leave no doubt.
type habits struct {
	known spelling // those that some column has and its rivals not
	// A semicolon between cells, or points in dates, go with a decimal comma in most countries.
	hasSemicolons, hasDottedDates bool
}

// add takes in a column.
func (h *habits) add(name string, p *profile) {
	if p.staysText(name) {
		return
	}
	h.hasDottedDates = h.hasDottedDates || p.fits&dates != 0 && p.dotted
	for _, rivals := range []spelling{numbers, dmy | mdy} {
		fits := p.fits & rivals
		if bits.OnesCount8(uint8(fits)) == 1 && (rivals != numbers || p.shapes[fits/decimalComma].fraction > 0) {
			h.known |= fits
		}
	}
}

// staysText reports whether a column is better left as text, though its cells could be read as numbers or dates.
func (p *profile) staysText(name string) bool {
	switch {
	case p.cells == 0 || p.fits&byPattern != 0:
		return false
	case p.fits&numbers != 0:
		return namesPhones(name) || p.doubtful.line > 0 && namesOutline(name) || p.textCause() != ""
	}
	return p.dotted && p.shortYear && namesOutline(name) || p.textCause() != ""
}

// textCause says what in a column's cells speaks for leaving it as text, or is "".
func (p *profile) textCause() string {
	switch {
	case p.cells == 0:
		return ""
	case p.fits&numbers != 0:
		return p.codes.cause()
	case p.fits&dates != 0 && p.hasNanos:
		return "its times are finer than the microseconds of a TIMESTAMP"
	}
	return ""
}

// choose returns one of the spellings among, or none for text. Where the column leaves a doubt, the table's habits
// settle it. If they do not, there is an error too, and the spelling is only good for giving the column a type.
func (p *profile) choose(name string, among spelling, h habits, o *options) (spelling, error) {
	fits := p.fits & among
	doubt := func(at example, what, fix string) (spelling, error) {
		return fits.first(), types.Errorf(Ambiguous,
			"in %s, line %d, the column `%s` has %s, which %s; set the option %s, as in FROM '...' WITH (%s)",
			at.file, at.line, name, at.cell, what, strings.Fields(fix)[0], fix)
	}
	switch shared := fits & h.known; {
	case fits == 0 || fits&byPattern != 0:
		return fits.first(), nil
	case fits&dates != 0 && p.vagueZone.line > 0:
		_, zone := splitZoneName(p.vagueZone.cell)
		return doubt(p.vagueZone, "names a zone that has two meanings", "zoneNames '"+zone+"=+01:00'")
	case p.doubtful.line == 0:
		return fits.first(), nil
	case bits.OnesCount8(uint8(shared)) == 1 && !p.shortYear:
		return shared, nil
	case fits == numbers && p.hasDecimalPoints(h):
		return decimalPoint, nil
	case fits == numbers:
		return doubt(p.doubtful, "may have decimals or thousands", "decimal ','")
	case p.shortYear && o.fits&dates == dates:
		const what = "has a year of two digits, to be read as one from 1969 to 2068 once the order of day, month and year is known"
		return doubt(p.doubtful, what, "dateOrder 'dmy'")
	case fits&(dmy|mdy) == dmy|mdy:
		return doubt(p.doubtful, "may have the day or the month first", "dateOrder 'dmy'")
	}
	return fits.first(), nil
}

// hasDecimalPoints reports whether nothing suggests that the point in a cell such as 1.234 groups thousands.
// Beside a plain 750, a 1.500 does: no program prints both with a decimal point.
func (p *profile) hasDecimalPoints(h habits) bool {
	isContinental := h.hasSemicolons || h.hasDottedDates || h.known&decimalComma != 0
	looksGrouped := strings.Contains(p.doubtful.cell, ",") || p.hasWhole && p.endsInZero
	return !isContinental && !looksGrouped
}

// goesAgainst reports whether a column is numbers only with a decimal comma, and the table's habits do not bear
// that out. It then holds codes such as 1.200.300 or, among numbers with a point, lists such as 1,2.
func (p *profile) goesAgainst(h habits, o *options) bool {
	switch {
	case p.fits != decimalComma || o.fits&decimalPoint == 0 || h.hasSemicolons:
		return false
	case p.shapes[1].fraction > 0:
		return h.known&decimalPoint != 0
	}
	return !h.hasDottedDates && h.known&decimalComma == 0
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
	case n.floating && n.long:
	case n.floating || n.fraction > 0 && n.total <= 17 && n.whole <= 15: // the digits that programs print of a double
		return types.DoubleType
	case n.fraction == 0 && !n.huge:
		return types.LongType
	case n.whole+n.fraction <= types.MaxPrecision:
		return types.DecimalType(types.MaxPrecision, n.fraction)
	}
	return types.StringType
}
