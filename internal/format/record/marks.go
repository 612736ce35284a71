package record

import (
	"bytes"
	"math"

	"github.com/gosql-engine/gosql/internal/vector"
)

// Marks finds the cells of simple records of delimited text, from a list of the separators and quotes in a whole batch.
// In a simple record, a cell has no quote, or else is enclosed by two and holds no escape. Records are asked for in order.
type Marks struct {
	text             []byte
	separator, quote byte
	escape           byte
	places           []uint32 // they end with one that is past all text
	passed           int      // the places before the last record that was asked for, or more
	// No quote and no escape lies between that record's start and these.
	nextQuote, nextEscape uint32
}

// Reset starts on a batch. A quote of 0 stands for none, and so does an escape that equals the quote.
func (m *Marks) Reset(text []byte, records []vector.Span, separator, quote, escape byte) {
	const mostBytes = 1 << 20 // Longer records go the slow way, since a place takes four bytes.
	*m = Marks{separator: separator, quote: quote, escape: escape, places: m.places[:0]}
	if len(records) == 0 {
		return
	}
	from, last := records[0].Off, records[len(records)-1]
	if last.Off+last.Len-from > mostBytes {
		return
	}
	m.text = text[:last.Off+last.Len]
	m.places = append(AppendPlaces(m.places, m.text, int(from), separator, quote), math.MaxUint32)
	m.nextQuote, m.nextEscape = m.find(quote, from), m.find(escape, from)
}

// Size returns the bytes that it holds.
func (m *Marks) Size() int64 { return 4 * int64(cap(m.places)) }

func (m *Marks) find(c byte, from uint32) uint32 {
	if n := bytes.IndexByte(m.text[from:], c); n >= 0 {
		return from + uint32(n)
	}
	return math.MaxUint32
}

// moveTo returns the places from an offset on.
func (m *Marks) moveTo(from uint32) []uint32 {
	for m.places[m.passed] < from {
		m.passed++
	}
	return m.places[m.passed:]
}

// Separators returns the offsets of those in a record, if it has no quote and exactly so many cells.
func (m *Marks) Separators(r vector.Span, cells int) (_ []uint32, ok bool) {
	if len(m.places) == 0 {
		return nil, false
	}
	if m.nextQuote < r.Off {
		m.nextQuote = m.find(m.quote, r.Off)
	}
	places, to := m.moveTo(r.Off), r.Off+r.Len
	if m.nextQuote < to || len(places) < cells || places[cells-1] < to || cells > 1 && places[cells-2] >= to {
		return nil, false
	}
	m.passed += cells - 1
	return places[:cells-1], true
}

// Cells finds those of a record, without their quotes, if it is simple and has exactly len(cells). It reports whether
// that is so, and whether some cell is only a pair of quotes.
func (m *Marks) Cells(r vector.Span, cells []vector.Span) (ok, hasEmptyQuotes bool) {
	if len(m.places) == 0 || m.quote == 0 {
		return false, false
	}
	if m.nextEscape < r.Off {
		m.nextEscape = m.find(m.escape, r.Off)
	}
	text, places, start, to := m.text, m.moveTo(r.Off), r.Off, r.Off+r.Len
	if m.nextEscape < to && m.escape != m.quote {
		return false, false
	}
	k := 0
	for i := range cells {
		if start > to {
			return false, false
		}
		end := min(places[k], to)
		cells[i] = vector.Span{Off: start, Len: end - start}
		if end < to && text[end] == m.quote {
			for k++; places[k] < to && text[places[k]] != m.quote; {
				k++
			}
			closing := places[k]
			if end != start || closing >= to || closing+1 < to && text[closing+1] != m.separator {
				return false, false
			}
			cells[i] = vector.Span{Off: start + 1, Len: closing - start - 1}
			hasEmptyQuotes = hasEmptyQuotes || closing == start+1
			end, k = closing+1, k+1
		}
		start, k = end+1, k+1
	}
	if start <= to {
		return false, false
	}
	m.passed += k - 1
	return true, hasEmptyQuotes
}
