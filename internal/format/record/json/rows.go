package json

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/vector"
)

// batch is the records that [Parser.Rows] has yet to read.
type batch struct {
	text    []byte
	records []vector.Span
	// If inArray is set, the first record is an array with more rows than were wanted, and the scanner stands in it.
	inArray bool
	result  outcome // of that whole array
}

// Begin moves to records that lie in text. Both must stay as they are until [Parser.Done].
func (p *Parser) Begin(text []byte, records []vector.Span) {
	p.batch = batch{text: text, records: records}
}

// Done reports whether all the records have been read.
func (p *Parser) Done() bool { return len(p.batch.records) == 0 }

// Rows makes out, a struct, up to most rows of the next records, as a file's are read:
// an array gives a row for each element. The error of FAILFAST wraps a *record.Fault.
func (p *Parser) Rows(out *vector.Vector, most int) error {
	b := &p.batch
	out.Reset(min(len(b.records), most))
	n := 0
	for len(b.records) > 0 && n < most {
		r := b.records[0]
		var err error
		if n, err = p.readRecord(out, n, most, r); err != nil {
			return err
		}
		if !b.inArray {
			b.records = b.records[1:]
		}
	}
	out.Truncate(n)
	return nil
}

// readRecord reads a record, or more of one, into rows from n on, and returns their end.
func (p *Parser) readRecord(out *vector.Vector, n, most int, r vector.Span) (end int, err error) {
	b, s := &p.batch, &p.scanner
	line, resumed := record.View(b.text[r.Off:r.Off+r.Len]), b.inArray
	if !resumed && !p.start(line) {
		return n, nil
	}
	var result outcome
	if resumed || s.Peek() == jsontext.Array && p.VariantColumn == "" {
		end, result = p.readElements(out, n, most)
	} else {
		end, result = n+1, p.decodeRoot(out, room(out, n))
	}
	if s.Failed() {
		result = failed
	}
	if result == partial && p.Overlook != nil && p.Overlook() {
		result = whole
	}
	if result == whole && !b.inArray && (p.Warn != nil || p.Lossless) && !s.AtEnd() {
		if p.Lossless {
			s.Fail("nothing more on its line")
			result = failed
		} else {
			p.warn(&record.Fault{
				Record: r, Cause: "text after the first JSON value is ignored",
				Fix: "give each value a line of its own, and leave the option multiLine off",
			})
		}
	}
	switch {
	case result == whole:
		return end, nil
	case p.Mode == record.FailFast:
		return n, p.fault(r, line).Err()
	case p.Mode == record.DropMalformed:
		end, b.inArray = n, false
	case result == failed:
		end, b.inArray = room(out, n)+1, false
	}
	for i := n; i < end; i++ {
		if i == n {
			p.markCorrupt(out, i, line, result)
		} else if p.corrupt >= 0 { // The rows share the record's text.
			texts := out.Kids[p.corrupt]
			texts.NullMask()[i] = false
			vector.Values[vector.Span](texts)[i] = vector.Values[vector.Span](texts)[n]
		}
	}
	if p.Warn != nil {
		p.warn(p.fault(r, line))
	}
	return end, nil
}

// readElements reads an array, or more of one, into rows from n up to most. It returns their end, and the outcome
// of the whole array, since one bad element makes all its rows malformed.
func (p *Parser) readElements(out *vector.Vector, n, most int) (end int, result outcome) {
	b, s := &p.batch, &p.scanner
	resumed := b.inArray
	if resumed {
		result = b.result
	} else {
		s.Enter()
	}
	for b.inArray = false; n < most; n++ {
		if !s.NextElement() {
			return n, result
		}
		result = max(result, p.decodeRoot(out, room(out, n)))
	}
	if !resumed && p.Mode != record.FailFast {
		result = max(result, p.lookAhead(out))
	}
	b.inArray, b.result = !s.Failed(), result
	return n, result
}

// lookAhead returns the outcome of the rest of an array. Unless the syntax fails, it leaves the scanner where it was.
func (p *Parser) lookAhead(like *vector.Vector) (result outcome) {
	s, here, scratch := &p.scanner, p.scanner, vector.New(like.Type)
	for s.NextElement() {
		scratch.Reset(1)
		result = max(result, p.decodeRoot(scratch, 0))
	}
	if !s.Failed() {
		*s = here
	}
	return result
}

// room makes sure that out has row i, and returns i.
func room(out *vector.Vector, i int) int {
	if i == out.Len {
		out.Grow(1)
	}
	return i
}

func (p *Parser) warn(f *record.Fault) {
	p.Warn(f)
	p.Warn = nil
}

// syntaxFault describes the error that a scanner has met in the text of a record.
func (o *Options) syntaxFault(s *jsontext.Scanner, text string) *record.Fault {
	f := &record.Fault{Cause: s.Err().Error(), Fix: o.modeFix() + "; the allow options take looser JSON"}
	before := text[:s.FaultOffset()]
	if s.FaultOffset() == len(text) {
		before = strings.TrimRight(before, " \t\r\n")
	}
	f.Line = strings.Count(before, "\n")
	// A line that only opens something is how indented JSON starts.
	if !o.MultiLine && strings.Trim(text, "[{ \t") == "" {
		f.Fix = "if a value spans lines, set the option multiLine"
	}
	return f
}

// modeFix names the other things that can become of a malformed record.
func (o *Options) modeFix() string {
	if o.Mode == record.FailFast {
		return "set the option mode to DROPMALFORMED to leave such records out, or to PERMISSIVE to keep their text"
	}
	return "set the option mode to FAILFAST to stop at such a record"
}
