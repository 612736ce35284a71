package json

import (
	"fmt"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/value/variant"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Parser reads records as values of one type. It is for one goroutine.
type Parser struct {
	*Options
	// Warn, if set, hears of the first record in which Rows loses data.
	Warn func(*record.Fault)

	scanner    jsontext.Scanner
	variants   variant.Builder
	root       *decoder
	corrupt    int      // the root's field for malformed records, or -1
	misfit     *decoder // the first in this record whose value did not fit
	misfitText string
}

// NewParser returns a parser for a struct, an array, a map or a variant. Keys that a struct lacks are skipped.
func NewParser(o *Options, t types.DataType) (*Parser, error) {
	p := &Parser{Options: o, scanner: jsontext.Scanner{Syntax: o.Syntax}, corrupt: -1}
	p.variants.AllowDuplicates = conf.VariantDuplicateKeys.Get(o.Settings)
	var err error
	if p.root, err = o.newDecoder("", t); err == nil && t.Kind() == types.KindStruct {
		p.corrupt, err = o.CorruptIndex(t.Fields())
		delete(p.root.byName, o.CorruptColumn)
	}
	return p, err
}

// start moves to a record, and reports whether it has any token.
func (p *Parser) start(text string) bool {
	p.scanner.Reset(text)
	p.misfit = nil
	return !p.scanner.AtEnd()
}

// Value reads one record into row i, as from_json does.
func (p *Parser) Value(out *vector.Vector, i int, text string) error {
	if !p.start(text) {
		out.SetNull(i)
		return nil
	}
	var result outcome
	if d := p.root; d.kind == types.KindArray && d.parts[0].kind == types.KindStruct && p.scanner.Peek() == jsontext.Object {
		at := out.Kids[0].Grow(1) // an object stands for an array of one
		result = p.decode(d.parts[0], out.Kids[0], at)
		out.EndList(i, at)
	} else {
		result = p.decodeRoot(out, i)
	}
	if p.scanner.Failed() {
		result = failed
	}
	switch {
	case result == whole:
	case p.Mode == record.FailFast:
		return p.fault(vector.Span{}).Err()
	case p.root.kind == types.KindStruct:
		p.markCorrupt(out, i, text, result)
	case result == failed:
		out.SetNull(i)
	}
	return nil
}

// decodeRoot is decode for a whole record, which may not be null.
func (p *Parser) decodeRoot(out *vector.Vector, i int) outcome {
	if p.VariantColumn != "" && p.root.kind == types.KindStruct {
		result := whole
		if k, wanted := p.root.byName[p.VariantColumn]; wanted {
			result = p.decode(p.root.parts[k], out.Kids[k], i)
		} else {
			p.scanner.Skip()
		}
		if p.corrupt >= 0 {
			out.Kids[p.corrupt].SetNull(i)
		}
		return result
	}
	if result := p.decode(p.root, out, i); !out.IsNull(i) {
		return result
	}
	return failed
}

// markCorrupt makes row i what PERMISSIVE gives for a malformed record.
func (p *Parser) markCorrupt(out *vector.Vector, i int, text string, result outcome) {
	if out.Nulls != nil {
		out.Nulls[i] = false
	}
	for k, kid := range out.Kids {
		if k == p.corrupt {
			kid.NullMask()[i] = false
			kid.SetStr(i, text)
		} else if result == failed {
			kid.SetNull(i)
		}
	}
}

// Rows makes out, a struct, the rows of records that lie in text, as a file's are read:
// an array gives a row for each element. The error of FAILFAST wraps a *record.Fault.
func (p *Parser) Rows(out *vector.Vector, text []byte, records []vector.Span) error {
	out.Reset(len(records))
	n := 0
	for _, r := range records {
		line := record.View(text[r.Off : r.Off+r.Len])
		if !p.start(line) {
			continue
		}
		end, result := p.recordRows(out, n)
		switch {
		case result == whole:
			if p.Warn != nil && !p.scanner.AtEnd() {
				p.warn(&record.Fault{Record: r, Cause: "text after the first JSON value is ignored", Fix: "give each value a line of its own, and leave the option multiLine off"})
			}
		case p.Mode == record.FailFast:
			return p.fault(r).Err()
		case p.Mode == record.DropMalformed:
			end = n
		default:
			if result == failed {
				end = room(out, n) + 1
			}
			for i := n; i < end; i++ {
				p.markCorrupt(out, i, line, result)
			}
		}
		if n = end; result != whole && p.Warn != nil {
			p.warn(p.fault(r))
		}
	}
	out.Truncate(n)
	return nil
}

// recordRows reads the current record into rows from n on, and returns their end.
func (p *Parser) recordRows(out *vector.Vector, n int) (end int, result outcome) {
	if s := &p.scanner; s.Peek() == jsontext.Array && p.VariantColumn == "" {
		for s.Enter(); s.NextElement(); n++ {
			result = max(result, p.decodeRoot(out, room(out, n)))
		}
	} else {
		result = p.decodeRoot(out, room(out, n))
		n++
	}
	if p.scanner.Failed() {
		result = failed
	}
	return n, result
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

// fault says what is wrong with the current record.
func (p *Parser) fault(r vector.Span) *record.Fault {
	switch d := p.misfit; {
	case p.scanner.Failed():
		return &record.Fault{Record: r, Cause: p.scanner.Err().Error(), Fix: "if a value spans lines, set the option multiLine; the allow options take looser JSON"}
	case d == nil || d.name == "":
		return &record.Fault{Record: r, Cause: "the record is no " + p.root.kind.String(), Fix: "if a value spans lines, set the option multiLine"}
	default:
		return &record.Fault{Record: r, Cause: fmt.Sprintf("%.60q in the field `%s` is no %s",
			p.misfitText, d.name, d.t.SQL()), Fix: record.FixFor(d.t)}
	}
}
