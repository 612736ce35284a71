package json

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/types"
)

// shape is a type that widens as values are seen. It is one of a scalar, an object and an array.
type shape struct {
	scalar  types.DataType
	fields  map[string]*member
	element *shape
	long    bool // it has had a number with more digits than a DOUBLE keeps

	// Objects mostly repeat the keys of the one before, so one comparison replaces a scan and a lookup.
	first *member
}

// member is a field of an object's shape.
type member struct {
	shape
	spelled string  // its key as it was first written, through the colon
	next    *member // that followed it last
}

func (h *shape) addScalar(t types.DataType) {
	if t != h.scalar && t != types.NullType {
		h.widen(t)
	}
}

func (h *shape) widen(t types.DataType) {
	if h.fields != nil || h.element != nil {
		t = types.StringType
	}
	*h = shape{scalar: record.Widen(h.scalar, t), long: h.long}
}

// The most digits that a DOUBLE keeps for sure, and that programs print of one.
const sureDigits, printedDigits = 15, 17

// holds reports that a value surely leaves h as it is.
func (h *shape) holds(value jsontext.Scalar) bool {
	switch {
	case value.Kind != jsontext.Number:
		return value.Kind == jsontext.Null || value.Kind == jsontext.String && h.scalar == types.StringType
	case value.IsWhole:
		return len(value.Text) <= sureDigits && (h.scalar == types.LongType || h.scalar == types.DoubleType)
	}
	return len(value.Text) <= printedDigits+len(".") && h.scalar == types.DoubleType
}

// become makes h an object or an array and reports true, or a string if it is something else already.
func (h *shape) become(kind jsontext.Kind) bool {
	switch {
	case h.scalar != types.NullType, kind == jsontext.Object && h.element != nil, kind == jsontext.Array && h.fields != nil:
		*h = shape{scalar: types.StringType}
		return false
	case kind == jsontext.Object && h.fields == nil:
		h.fields = map[string]*member{}
	case kind == jsontext.Array && h.element == nil:
		h.element = &shape{}
	}
	return true
}

func (h *shape) field(name string) *member {
	f := h.fields[name]
	if f == nil {
		f = &member{}
		h.fields[strings.Clone(name)] = f
	}
	return f
}

func (h *shape) merge(other *shape) {
	h.addScalar(other.scalar)
	h.long = h.long || other.long
	if other.element != nil && h.become(jsontext.Array) {
		h.element.merge(other.element)
	}
	if other.fields != nil && h.become(jsontext.Object) {
		for name, f := range other.fields {
			h.field(name).merge(&f.shape)
		}
	}
}

// Inference finds the type that holds some records. It is for one goroutine.
type Inference struct {
	*Options
	scanner jsontext.Scanner
	root    shape
	// frozen makes a value that would widen a shape fail the scanner instead.
	frozen bool
	keys   int64 // that root has been given, at all depths
	// Rows is how many have been seen.
	Rows           int64
	ntz, timestamp func(string) (int64, bool) // nil if that type is not tried
}

// NewInference returns an inference that has seen nothing.
func NewInference(o *Options) (n *Inference, err error) {
	n = &Inference{Options: o, scanner: jsontext.Scanner{Syntax: o.Syntax}}
	if o.InferTimestamp {
		n.timestamp, err = o.DatetimeParser(types.TimestampType)
	}
	if err == nil && o.InferTimestamp && conf.TimestampType.Get(o.Settings) == "TIMESTAMP_NTZ" {
		n.ntz, err = o.DatetimeParser(types.TimestampNTZType)
	}
	return n, err
}

// add widens h to hold the next value of a scanner.
func (n *Inference) add(s *jsontext.Scanner, h *shape) {
	switch kind := s.Peek(); {
	case h.scalar == types.StringType || kind == jsontext.Null || kind == jsontext.None:
		s.Skip()
	case n.frozen && (kind == jsontext.Object && h.fields == nil || kind == jsontext.Array && h.element == nil):
		s.Fail(knownShape)
	case kind == jsontext.Object && h.become(kind):
		n.addMembers(s, h)
	case kind == jsontext.Array && h.become(kind):
		for s.Enter(); s.NextElement(); {
			n.add(s, h.element)
		}
	case kind == jsontext.Object || kind == jsontext.Array: // It has just made h a string.
		s.Skip()
	case kind == jsontext.String:
		n.addScalar(h, n.stringType(s.Text()))
	case kind == jsontext.Number:
		text, isWhole := s.Number()
		n.addNumber(h, text, isWhole)
	default:
		s.Skip()
		n.addPrimitive(h, types.BooleanType)
	}
}

func (n *Inference) addMembers(s *jsontext.Scanner, h *shape) {
	s.Enter()
	for expected := &h.first; ; {
		m := *expected
		if m == nil || !s.NextKeyIs(m.spelled) {
			if m = n.nextMember(s, h); m == nil {
				return
			}
			*expected = m
		}
		if value := s.PeekScalar(); m.holds(value) {
			s.Pass(value)
		} else {
			n.add(s, &m.shape)
		}
		expected = &m.next
	}
}

// nextMember reads the next key of an object, and returns its field. It returns nil at the end, and after a fault.
func (n *Inference) nextMember(s *jsontext.Scanner, h *shape) *member {
	if !s.NextMember() {
		return nil
	}
	start := s.Offset()
	m := n.member(s, h, s.Key())
	if s.Failed() {
		return nil
	}
	s.Consume(" ")
	if m.spelled == "" {
		m.spelled = strings.Clone(s.Since(start))
	}
	return m
}

// member returns an object's field for a key. If that is one too many, it fails the scanner.
func (n *Inference) member(s *jsontext.Scanner, h *shape, key string) *member {
	if n.frozen && h.fields[key] == nil {
		s.Fail(knownShape)
		return nil
	}
	known := len(h.fields)
	m := h.field(key)
	if n.keys += int64(len(h.fields) - known); n.keys > n.MostKeys {
		s.Fail("fewer distinct keys")
	}
	return m
}

func (n *Inference) addPrimitive(h *shape, t types.DataType) {
	if n.PrimitivesAsString {
		t = types.StringType
	}
	n.addScalar(h, t)
}

// knownShape is what a frozen inference wants of a value.
const knownShape = "a value like the earlier ones"

func (n *Inference) addScalar(h *shape, t types.DataType) {
	switch {
	case t == h.scalar || t == types.NullType || t == types.LongType && h.scalar == types.DoubleType:
	case !n.frozen:
		h.widen(t)
	case h.scalar == types.NullType || record.Widen(h.scalar, t) != h.scalar:
		n.scanner.Fail(knownShape)
	}
}

func (n *Inference) addNumber(h *shape, text string, isWhole bool) {
	if len(text) <= sureDigits && isWhole {
		n.addPrimitive(h, types.LongType)
		return
	}
	n.addPrimitive(h, n.numberType(text, isWhole))
	switch {
	case h.long || !n.Lossless || len(text) <= sureDigits || !outgrowsDouble(text, isWhole):
	case n.frozen:
		n.scanner.Fail(knownShape)
	default:
		h.long = true
	}
}

func (n *Inference) stringType(text string) types.DataType {
	if text == "" {
		return types.NullType
	}
	if n.PrefersDecimal {
		if d, ok := n.ScanDecimal(text); ok && 0 <= d.Scale() && d.Scale() <= d.Precision() && d.Precision() <= types.MaxPrecision {
			return types.DecimalType(d.Precision(), d.Scale())
		}
	}
	if n.ntz != nil {
		if _, ok := n.ntz(text); ok {
			return types.TimestampNTZType
		}
	}
	if n.timestamp != nil {
		if _, ok := n.timestamp(text); ok {
			return types.TimestampType
		}
	}
	return types.StringType
}

func (n *Inference) numberType(text string, isWhole bool) types.DataType {
	if !isWhole && !n.PrefersDecimal {
		return types.DoubleType
	}
	if _, ok := cast.ParseInt(text, 64); ok {
		return types.LongType
	}
	if d, ok := decimal.Scan(text); ok && d.Scale() >= 0 && max(d.Precision(), d.Scale()) <= types.MaxPrecision {
		return types.DecimalType(max(d.Precision(), d.Scale()), d.Scale())
	}
	return types.DoubleType
}

// outgrowsDouble reports whether a number has digits that a DOUBLE loses, and that no program prints of one.
func outgrowsDouble(text string, isWhole bool) bool {
	if isWhole {
		n, ok := cast.ParseInt(text, 64)
		return !ok || n > 1<<53 || n < -1<<53
	}
	if len(text) <= printedDigits+len(".") || strings.ContainsAny(text, "eE") {
		return false
	}
	significant := strings.Trim(text, "-0.")
	return len(significant)-strings.Count(significant, ".") > printedDigits
}

// AddRecord takes in a record of a file: an object, or an array of them. A malformed one fails it only under FAILFAST.
func (n *Inference) AddRecord(text string) error {
	s := &n.scanner
	if s.Reset(text); s.AtEnd() {
		return nil
	}
	n.root.become(jsontext.Object)
	// Unless a broken record ends it all, the syntax is checked first, so that such a record adds no field.
	if n.Mode != record.FailFast {
		if n.addFamiliar() {
			return nil
		}
		s.Reset(text)
		s.Skip()
		n.checkEnd()
		if !s.Failed() {
			s.Reset(text)
		}
	}
	good := n.addRows()
	n.checkEnd()
	good = good && !s.Failed()
	switch {
	case n.keys > n.MostKeys:
		return fmt.Errorf("the objects have more than %d distinct keys; "+
			"read them with the format json and a schema that has a MAP, or raise gosql.memory.limit", n.MostKeys)
	case good:
	case n.Mode == record.Permissive:
		n.root.field(n.CorruptColumn).addScalar(types.StringType)
	case n.Mode == record.FailFast && s.Failed():
		return n.syntaxFault(s, text).Err()
	case n.Mode == record.FailFast:
		return types.Errorf("INVALID_JSON_RECORD_TYPE",
			"the record %.60q is no object, and the mode is FAILFAST; %s", text, n.modeFix())
	}
	return nil
}

// addFamiliar counts the rows of a good record that widens nothing, as most do. It reports whether this is one.
func (n *Inference) addFamiliar() bool {
	before := n.Rows
	n.frozen = true
	good := n.addRows()
	n.frozen = false
	n.checkEnd()
	if good && !n.scanner.Failed() {
		return true
	}
	n.Rows = before
	return false
}

// checkEnd fails a lossless record that goes on after its value.
func (n *Inference) checkEnd() {
	if n.Lossless && !n.scanner.AtEnd() {
		n.scanner.Fail("nothing more on its line")
	}
}

// addRows takes in the objects of the next value, and reports whether it held nothing else.
func (n *Inference) addRows() bool {
	s := &n.scanner
	switch kind := s.Peek(); kind {
	case jsontext.Object:
		n.add(s, &n.root)
		n.Rows++
		return true
	case jsontext.Array:
		good := true
		for s.Enter(); s.NextElement(); {
			good = n.addRows() && good
		}
		return good
	default:
		s.Skip()
		return kind == jsontext.Null
	}
}

// Merge takes in the records of another inference.
func (n *Inference) Merge(other *Inference) {
	n.root.merge(&other.root)
	n.Rows += other.Rows
}

// Lacks reports whether the records seen have keys, but not this one.
func (n *Inference) Lacks(key string) bool {
	return len(n.root.fields) > 0 && n.root.fields[key] == nil
}

// Schema returns the columns of the records seen, in order of name.
func (n *Inference) Schema() types.Schema {
	if t, ok := n.settle(&n.root); ok && t.Kind() == types.KindStruct {
		return t.Fields()
	}
	return types.Schema{}
}

// TypeOf returns the type of one text, as schema_of_json does.
func (n *Inference) TypeOf(text string) (types.DataType, error) {
	var h shape
	if n.scanner.Reset(text); !n.scanner.AtEnd() {
		n.add(&n.scanner, &h)
	}
	t, ok := n.settle(&h)
	switch {
	case ok:
	case h.fields != nil:
		t = types.StructType()
	case h.element != nil:
		t = types.ArrayType(types.StructType(), true)
	}
	return t, n.scanner.Err()
}

// settle returns h as a type, and false if it holds nothing: Spark leaves out empty structs.
func (n *Inference) settle(h *shape) (types.DataType, bool) {
	switch {
	case h.element != nil:
		t, ok := n.settle(h.element)
		return types.ArrayType(t, true), ok
	case n.Lossless && h != &n.root && (h.fields != nil && len(h.fields) == 0 || h.long && h.scalar == types.DoubleType):
		return types.StringType, true
	case h.fields != nil:
		var fields types.Schema
		for _, name := range slices.Sorted(maps.Keys(h.fields)) {
			if t, ok := n.settle(&h.fields[name].shape); ok {
				fields = append(fields, types.Field{Name: name, Type: t, Nullable: true})
			}
		}
		return types.StructType(fields...), fields != nil
	case h.scalar == types.NullType:
		return types.StringType, !n.DropAllNull
	}
	return h.scalar, true
}
