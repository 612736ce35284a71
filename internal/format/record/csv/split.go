package csv

import (
	"bytes"
	"fmt"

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
	mayBeSimple := p.maySplitSimply()
	if mayBeSimple {
		p.marks.Reset(p.text, p.records, p.Separator[0], p.Quote, p.Escape)
	}
	for row, r := range p.records {
		n := p.usual
		if !mayBeSimple || !p.splitSimple(row, r) {
			n = p.splitAny(row, int(r.Off), int(r.Off+r.Len))
			p.usual = max(n, len(p.cells), 1)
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

// maySplitSimply reports whether the options allow for [record.Marks].
func (o *Options) maySplitSimply() bool {
	return len(o.Separator) == 1 && !o.TrimLeading && !o.TrimTrailing && o.MaxChars < 0 && o.Separator[0] != o.Quote
}

// splitSimple splits a record that is simple to [record.Marks] and has the usual number of cells, and reports whether it is one.
func (p *Parser) splitSimple(row int, r vector.Span) bool {
	if separators, ok := p.marks.Separators(r, p.usual); ok {
		for _, c := range p.placed {
			start, end := r.Off, r.Off+r.Len
			if c.place > 0 {
				start = separators[c.place-1] + 1
			}
			if c.place < len(separators) {
				end = separators[c.place]
			}
			c.cells[row] = vector.Span{Off: start, Len: end - start}
		}
		return true
	}
	if p.FoldCRLF && bytes.IndexByte(p.text[r.Off:][:r.Len], '\r') >= 0 {
		return false
	}
	p.all = vector.Resize(p.all, p.usual)
	ok, hasEmptyQuotes := p.marks.Cells(r, p.all)
	if !ok {
		return false
	}
	for _, c := range p.placed {
		cell := p.all[c.place]
		if hasEmptyQuotes && cell.Len == 0 && cell.Off > r.Off && p.text[cell.Off-1] == p.Quote {
			cell = p.addExtra(c, p.Empty)
		}
		c.cells[row] = cell
	}
	return true
}

// addExtra returns the span for a cell that is no piece of the text.
func (p *Parser) addExtra(c *column, value string) vector.Span {
	s := vector.Span{Off: uint32(len(p.text) + len(p.extra)), Len: uint32(len(value))}
	p.extra, c.hasExtra = append(p.extra, value...), true
	return s
}

// splitAny splits any record, and returns its number of cells.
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
			p.cells[n][row] = p.addExtra(p.byPlace[n], value)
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
