package csv

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// split finds the wanted cells of every record. An empty span within the text is NULL.
func (p *Parser) split() error {
	p.extra = append(p.extra[:0], 0) // so that even an empty cell in it lies past the text
	for _, c := range p.columns {
		c.cells, c.hasExtra = vector.Resize(c.cells, len(p.records)), false
		if c.place >= 0 {
			p.cells[c.place] = c.cells
		}
	}
	plain := len(p.Separator) == 1 && !p.TrimLeading && !p.TrimTrailing && p.MaxChars < 0
	nextQuote := -1 // records come in order, so one search serves all that lie before its find
	for row, r := range p.records {
		from, to := int(r.Off), int(r.Off+r.Len)
		if nextQuote < from {
			if nextQuote = from + bytes.IndexByte(p.text[from:], p.Quote); nextQuote < from {
				nextQuote = len(p.text)
			}
		}
		var n int
		if plain && nextQuote >= to {
			n = p.splitPlain(row, from, to)
		} else {
			n = p.splitAny(row, from, to)
		}
		if n == p.width && p.err == nil && n <= p.MaxColumns {
			continue
		}
		if err := p.checkCount(n); err != nil {
			return types.Errorf("MALFORMED_CSV_RECORD", "%w",
				&record.Fault{Record: r, Cause: err.Error(), Fix: "change that option, or check sep, quote and escape"})
		}
		p.miscounted(row, n)
	}
	return nil
}

// splitPlain splits a record that has no quotes, eight bytes at a time, and returns its number of cells.
func (p *Parser) splitPlain(row, from, to int) int {
	const ones, lows = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	text, cells, separator := p.text, p.cells, p.Separator[0]
	n, start, i := 0, from, from
	for pattern := ones * uint64(separator); i < to && i+8 <= len(text) && n < len(cells); i += 8 {
		w := binary.LittleEndian.Uint64(text[i:]) ^ pattern
		hits := ^((w&lows + lows) | w | lows)
		if to-i < 8 {
			hits &= 1<<(8*uint(to-i)) - 1
		}
		for ; hits != 0; hits &= hits - 1 {
			end := i + bits.TrailingZeros64(hits)/8
			if n < len(cells) && cells[n] != nil {
				cells[n][row] = vector.Span{Off: uint32(start), Len: uint32(end - start)}
			}
			n, start = n+1, end+1
		}
	}
	for i = min(i, to); n < len(cells); i++ {
		if i == to || text[i] == separator {
			if cells[n] != nil {
				cells[n][row] = vector.Span{Off: uint32(start), Len: uint32(i - start)}
			}
			if n, start = n+1, i+1; i == to {
				return n
			}
		}
	}
	return n + 1 + bytes.Count(text[i:to], p.separator)
}

// splitAny is splitPlain for any record.
func (p *Parser) splitAny(row, from, to int) int {
	text, n := record.View(p.text[:to]), 0
	for i := from; i <= to && n <= p.MaxColumns; n++ {
		c := p.cell(text, i)
		value := p.value(text, c)
		if i = c.end + len(p.Separator); c.open {
			p.warn(row, "a quote is not closed before the record ends", "if cells hold line ends, set the option multiLine")
		} else if c.stray {
			p.warn(row, "a quote within a quoted cell is not escaped", `if the file doubles its quotes, set the option escape to "`)
		}
		switch {
		case n >= len(p.cells) || p.cells[n] == nil:
		case c.built || c.quoted && c.from == c.to:
			p.cells[n][row] = vector.Span{Off: uint32(len(p.text) + len(p.extra)), Len: uint32(len(value))}
			p.extra, p.byPlace[n].hasExtra = append(p.extra, value...), true
		default:
			p.cells[n][row] = vector.Span{Off: uint32(c.from), Len: uint32(c.to - c.from)}
		}
	}
	return n
}

// miscounted deals with a record of n cells, which is not what the schema has.
func (p *Parser) miscounted(row, n int) {
	for _, cells := range p.cells[min(n, len(p.cells)):] {
		if cells != nil {
			cells[row] = vector.Span{}
		}
	}
	p.bad[row] = p.counts
	if p.wantsFault(row) {
		p.note(row, fmt.Sprintf("the record has %d cells, and the schema %d",
			n, p.width), "check the options sep, quote, escape and multiLine")
	}
}
