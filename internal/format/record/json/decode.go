package json

import (
	"encoding/base64"
	"math"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// outcome is how much of a value could be read. A greater one is worse.
type outcome uint8

const (
	whole   outcome = iota
	partial         // some field within it is NULL for not fitting its type
	failed
)

// decoder reads values of one type.
type decoder struct {
	t     types.DataType
	kind  types.Kind
	name  string        // of the field that it fills
	set   record.Setter // from text, for the types that have one
	parts []*decoder

	// For a struct:
	byName map[string]int
	keys   []knownKey // as the last object had them
	spare  knownKey   // for one that is not kept
	filled []bool
}

// knownKey is the text from the start of a key through its colon, and its field or -1. Records
// mostly repeat the keys of the one before, so one comparison replaces a scan and a lookup.
type knownKey struct {
	text  []byte
	field int
	seen  *member // if the parser has an inference
}

func (o *Options) newDecoder(name string, t types.DataType) (*decoder, error) {
	d := &decoder{t: t, kind: t.Kind(), name: name, byName: map[string]int{}, filled: make([]bool, t.NumFields())}
	if d.kind == types.KindMap && !t.Key().IsString() {
		return nil, types.Errorf("DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE",
			"JSON cannot be read as %s, since its keys are strings", t.SQL())
	}
	for k, f := range t.Fields() {
		if d.byName[f.Name] = k; d.kind != types.KindStruct {
			f.Name = name
		}
		part, err := o.newDecoder(f.Name, f.Type)
		if err != nil {
			return nil, err
		}
		d.parts = append(d.parts, part)
	}
	var err error
	if t.IsIntegral() || d.kind == types.KindDecimal || cast.IsTemporal(t) {
		d.set, err = o.NewSetter(t)
	}
	return d, err
}

// decode reads the next value into row i, or makes that NULL. It widens h to hold the value, unless h is nil.
func (p *Parser) decode(d *decoder, out *vector.Vector, i int, h *shape) outcome {
	if out.Nulls != nil {
		out.Nulls[i] = false
	}
	s, result := &p.scanner, failed
	kind := s.Peek()
	start := s.Offset()
	if h != nil && (h.scalar == types.StringType || (kind == jsontext.Object || kind == jsontext.Array) && !h.become(kind)) {
		h = nil // Nothing is wider than a string.
	}
	switch {
	case d.kind == types.KindVariant:
		result = p.decodeVariant(out, i)
	case kind == jsontext.Null || kind == jsontext.None:
		s.Skip()
		out.SetNull(i)
		return whole
	case kind == jsontext.String:
		text := s.Text()
		if h != nil {
			p.Inference.addScalar(h, p.Inference.stringType(text))
		}
		if p.fromString(d, out, i, text) {
			return whole
		}
		if text == "" && p.Lossless { // Inference has taken it for no value.
			out.SetNull(i)
			return whole
		}
	case d.t.IsString():
		if p.Verbatim {
			p.skip(h)
			out.SetStr(i, s.Since(start))
		} else {
			out.EndBytes(i, AppendValue(out.Bytes, s))
		}
		return whole
	case kind == jsontext.Number:
		text, isWhole := s.Number()
		if h != nil {
			p.Inference.addNumber(h, text, isWhole)
		}
		if fromNumber(d, out, i, text, isWhole) {
			return whole
		}
	case kind == jsontext.Bool && d.kind == types.KindBoolean:
		vector.Values[bool](out)[i] = s.Bool()
		if h != nil {
			p.Inference.addPrimitive(h, types.BooleanType)
		}
		return whole
	case kind == jsontext.Object && d.kind == types.KindStruct:
		return p.decodeStruct(d, out, i, h)
	case kind == jsontext.Object && d.kind == types.KindMap, kind == jsontext.Array && d.kind == types.KindArray:
		result = p.decodeList(d, out, i, h)
	default:
		p.skip(h)
	}
	if result == failed {
		if out.SetNull(i); p.misfit == nil {
			p.misfit, p.misfitText = d, s.Since(start)
		}
	}
	return result
}

// skip passes a value, and widens h to hold it unless h is nil.
func (p *Parser) skip(h *shape) {
	if h == nil {
		p.scanner.Skip()
	} else {
		p.Inference.add(&p.scanner, h)
	}
}

func (p *Parser) decodeStruct(d *decoder, out *vector.Vector, i int, h *shape) outcome {
	s, result := &p.scanner, whole
	clear(d.filled)
	s.Enter()
	for n := 0; ; n++ {
		var key *knownKey
		if n < len(d.keys) && s.NextKeyIs(record.View(d.keys[n].text)) {
			key = &d.keys[n]
		} else {
			if !s.NextMember() {
				break
			}
			key = p.readKey(d, n, h)
		}
		var seen *shape
		if h != nil {
			seen = &key.seen.shape
		}
		k, value := key.field, s.PeekScalar()
		isFamiliar := value.Kind != jsontext.None && (seen == nil || seen.holds(value))
		if isFamiliar && (k < 0 || !d.filled[k] && d.parts[k].setPlain(out.Kids[k], i, value)) {
			if s.Pass(value); k >= 0 {
				d.filled[k] = true
			}
			continue
		}
		if k < 0 {
			p.skip(seen)
			continue
		}
		if d.filled[k] && p.Lossless && p.misfit == nil {
			result, p.misfit, p.repeated = partial, d.parts[k], true
		}
		d.filled[k] = true
		result = max(result, min(p.decode(d.parts[k], out.Kids[k], i, seen), partial))
	}
	for k, filled := range d.filled {
		if !filled {
			out.Kids[k].SetNull(i)
		}
	}
	return result
}

// setPlain is decode for the commonest values. It reports whether this is one.
func (d *decoder) setPlain(out *vector.Vector, i int, value jsontext.Scalar) (ok bool) {
	switch {
	case value.Kind == jsontext.String && d.t == types.StringType:
		out.SetStr(i, value.Text)
		ok = true
	case value.Kind == jsontext.Number:
		ok = fromNumber(d, out, i, value.Text, value.IsWhole)
	}
	if ok && out.Nulls != nil {
		out.Nulls[i] = false
	}
	return ok
}

// readKey reads the key of member n of an object whose shape is h or nil. The result is good until the next call.
func (p *Parser) readKey(d *decoder, n int, h *shape) *knownKey {
	const mostKeys = 4096
	s, key := &p.scanner, &d.spare
	start := s.Offset()
	name := s.Key()
	s.Consume(" ")
	var seen *member
	if h != nil {
		seen = p.Inference.member(s, h, name)
	}
	if n < mostKeys && !s.Failed() {
		if n == len(d.keys) {
			d.keys = append(d.keys, knownKey{})
		}
		key = &d.keys[n]
		key.text = append(key.text[:0], s.Since(start)...)
	}
	k, ok := d.byName[name]
	if !ok {
		k = -1
	}
	key.field, key.seen = k, seen
	return key
}

// decodeList reads an array or a map, which fails as a whole if an element does.
func (p *Parser) decodeList(d *decoder, out *vector.Vector, i int, h *shape) outcome {
	s, result, start, last := &p.scanner, whole, out.Kids[0].Len, len(d.parts)-1
	isMap := d.kind == types.KindMap
	if h != nil {
		h = h.element
	}
	for s.Enter(); isMap && s.NextMember() || !isMap && s.NextElement(); {
		if isMap {
			out.Kids[0].AppendStr(s.Key())
		}
		result = max(result, p.decode(d.parts[last], out.Kids[last], out.Kids[last].Grow(1), h))
	}
	out.EndList(i, start)
	return result
}

var nonNumbers = map[string]float64{
	"NaN": math.NaN(), "+INF": math.Inf(1), "+Infinity": math.Inf(1), "Infinity": math.Inf(1), "-INF": math.Inf(-1), "-Infinity": math.Inf(-1),
}

func (p *Parser) fromString(d *decoder, out *vector.Vector, i int, text string) bool {
	switch {
	case d.t.IsString():
		out.SetStr(i, text)
		return true
	case d.kind == types.KindBinary:
		grown, err := base64.StdEncoding.AppendDecode(out.Bytes, []byte(strings.TrimSpace(text)))
		out.EndBytes(i, grown)
		return err == nil
	case d.t.IsFloating():
		f, ok := nonNumbers[text]
		record.SetFloat(out, i, f)
		return ok && p.Syntax.NonNumbers
	case d.set == nil || d.t.IsIntegral() || text == "":
		return false
	case d.set(out, i, text):
		return true
	case d.kind == types.KindDate && (p.Fallback || p.Patterns[d.kind] == ""):
		days, ok := cast.ParseInt(text, 32) // Spark 1.5 wrote dates so.
		out.SetInt(i, days)
		return ok
	}
	return false
}

func fromNumber(d *decoder, out *vector.Vector, i int, text string, isWhole bool) bool {
	switch d.kind {
	case types.KindShort, types.KindInteger, types.KindLong:
		return d.set(out, i, text)
	case types.KindByte: // Spark takes an unsigned byte too.
		n, ok := cast.ParseInt(text, 16)
		out.SetInt(i, n)
		return ok && math.MinInt8 <= n && n <= math.MaxUint8
	case types.KindFloat, types.KindDouble:
		f, ok := record.ParseFloat(text, 8*out.Layout.Width())
		if isWhole && f == 0 {
			f = 0 // -0 is an integer
		}
		record.SetFloat(out, i, f)
		return ok
	case types.KindDecimal:
		return record.SetDecimal(out, i, text)
	case types.KindTimestamp:
		seconds, ok := cast.ParseInt(text, 64)
		micros, fits := calendar.MulAdd(seconds, calendar.MicrosPerSecond, 0)
		out.SetInt(i, micros)
		return ok && fits
	default:
		return false
	}
}

func (p *Parser) decodeVariant(out *vector.Vector, i int) outcome {
	grown, err := p.variants.AppendJSON(out.Bytes, &p.scanner)
	if out.EndBytes(i, grown); err != nil {
		return failed
	}
	return whole
}
