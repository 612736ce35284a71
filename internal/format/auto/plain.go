package auto

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
)

// This file has short cuts for the cells that programs write: -12.5, 2024-03-25 and 2024-03-25 08:15:00.
// Each gives just what the general way does, or else reports false.

// addPlain is [profile.add] for a plain cell in a column that has had others like it.
func (p *profile) addPlain(cell string, v *value) bool {
	switch {
	case p.fits&^numbers == 0 && p.addPlainNumber(cell):
	case p.fits&^dates == 0 && v.parsePlain(cell):
		p.hasTime = p.hasTime || v.hasTime
	default:
		return false
	}
	p.cells++
	return true
}

func (p *profile) addPlainNumber(cell string) bool {
	if cell[0] == '-' && p.codes.noVersions && cell != "-0" {
		cell = cell[1:]
	}
	whole, fraction := digits(cell), 0
	if whole < len(cell) {
		fraction = len(cell) - whole - 1
		isSettled := p.fits == decimalPoint && p.doubtful.line > 0
		if !isSettled || cell[whole] != '.' || fraction == 0 || digits(cell[whole+1:]) != fraction {
			return false
		}
	}
	if whole == 0 || whole > 1 && cell[0] == '0' || whole > 15 || whole+fraction > 17 {
		return false
	}
	p.codes.lacks = allForms
	if fraction == 0 {
		p.hasWhole = p.hasWhole || cell[0] != '0'
	} else if !p.codes.noVersions {
		p.codes.addVersion(cell)
	}
	for i := range p.shapes {
		if s := &p.shapes[i]; p.fits&(decimalPoint<<i) != 0 {
			s.whole, s.fraction, s.total = max(s.whole, whole), max(s.fraction, fraction), max(s.total, whole+fraction)
		}
	}
	return true
}

// passFamiliarNumbers counts the cells of a column, from a row on, that are empty or plain numbers with no more digits
// than the profile has seen. It returns the first other row.
func (p *profile) passFamiliarNumbers(g *grid, row, column int) int {
	if p.fits == 0 || p.fits&^numbers != 0 || p.codes.lacks != allForms {
		return row
	}
	most := p.shapes[p.fits.first()/decimalComma]
	if p.fits == numbers {
		most.whole = min(most.whole, p.shapes[1].whole)
		most.total = min(most.total, p.shapes[1].total)
	}
	if p.fits != decimalPoint || p.doubtful.line == 0 || !p.codes.noVersions {
		most.fraction = 0
	}
	most.whole, most.total = min(most.whole, 15), min(most.total, 17) // More may make the shape long.
	text, cells := g.text, int64(0)
	for at := row*g.width + column; at < len(g.places); at, row = at+g.width, row+1 {
		s := g.places[at]
		if s.Len == 0 {
			continue
		}
		_, fraction, ok := record.NumberAt(text, s)
		first, total := text[s.Off], int(s.Len)-min(fraction, 1)
		whole, mostWhole := total-fraction, most.whole
		if first == '0' {
			mostWhole = min(mostWhole, 1)
		}
		isLonger := whole > mostWhole || fraction > most.fraction || total > most.total
		if !ok || first < '0' || isLonger || !p.hasWhole && fraction == 0 {
			break
		}
		cells++
	}
	p.cells += cells
	return row
}

// parsePlain is [moment.parse], in any order, for what [record.ISOStamp] reads.
func (m *moment) parsePlain(cell string) bool {
	local, isUTC, ok := record.ISOStamp(cell)
	*m = moment{Local: local, hasTime: len(cell) > len("yyyy-MM-dd")}
	if isUTC {
		m.zone = calendar.UTC
	}
	return ok
}

// storePlainNumber is [value.read] with a decimal point and then [value.store], for a BIGINT or a DOUBLE.
func storePlainNumber(out *vector.Vector, i int, text []byte, s vector.Span, isDouble bool) bool {
	n, scale, ok := record.NumberAt(text, s)
	cell := viewOf(text, s)
	if unsigned := strings.TrimPrefix(cell, "-"); !ok || unsigned[0] == '0' && len(unsigned) > 1 && unsigned[1] != '.' {
		return false
	}
	if isDouble {
		*vector.At[float64](out, i), ok = record.ShortFloat(cell, n, scale)
		return ok
	}
	*vector.At[int64](out, i) = n
	return scale == 0
}
