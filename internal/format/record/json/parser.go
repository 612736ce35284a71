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
	// Inference, if set from the start, takes in the records that Rows reads. The type must be one that an inference
	// has given, the mode FAILFAST, and the options Verbatim.
	Inference *Inference
	// Overlook, if set, is asked about a record that is good JSON and does not fit the type. If it
	// reports true, the record is no error, and its rows mean nothing.
	Overlook func() bool

	scanner    jsontext.Scanner
	variants   variant.Builder
	root       *decoder
	corrupt    int      // the root's field for malformed records, or -1
	misfit     *decoder // the first in this record whose value did not fit
	misfitText string
	repeated   bool // misfit is there for its key, which came twice
	batch      batch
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
	p.misfit, p.repeated = nil, false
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
		result = p.decode(d.parts[0], out.Kids[0], at, nil)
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
		return p.fault(vector.Span{}, text).Err()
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
			result = p.decode(p.root.parts[k], out.Kids[k], i, nil)
		} else {
			p.scanner.Skip()
		}
		if p.corrupt >= 0 {
			out.Kids[p.corrupt].SetNull(i)
		}
		return result
	}
	var seen *shape
	if p.Inference != nil {
		seen = &p.Inference.root
		p.Inference.Rows++
	}
	if result := p.decode(p.root, out, i, seen); !out.IsNull(i) {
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

// fault says what is wrong with the current record.
func (p *Parser) fault(r vector.Span, text string) *record.Fault {
	f := &record.Fault{Fix: p.modeFix()}
	switch d := p.misfit; {
	case p.scanner.Failed():
		f = p.syntaxFault(&p.scanner, text)
	case d == nil || d.name == "":
		f.Cause = "the record is no " + p.root.kind.String()
	case p.repeated:
		f.Cause = fmt.Sprintf("an object has the key `%s` twice", d.name)
	default:
		f.Cause = fmt.Sprintf("%.60q in the field `%s` is no %s", p.misfitText, d.name, d.t.SQL())
		f.Fix = record.FixFor(d.t)
	}
	f.Record = r
	return f
}
