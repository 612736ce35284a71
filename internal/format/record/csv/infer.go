package csv

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Names returns the column names for a first record: its cells if it is a header, made distinct, and otherwise _c0, _c1 and so on.
func (o *Options) Names(first []string) []string {
	key := strings.ToLower
	if conf.CaseSensitive.Get(o.Settings) {
		key = strings.Clone
	}
	uses := map[string]int{}
	for _, name := range first {
		uses[key(name)]++
	}
	names := slices.Clone(first)
	for i, name := range first {
		if !o.Header || name == "" || name == o.Null {
			names[i] = "_c" + strconv.Itoa(i)
		} else if uses[key(name)] > 1 {
			names[i] += strconv.Itoa(i)
		}
	}
	return names
}

// Inference finds the narrowest type for each column of some records. It is for one goroutine.
type Inference struct {
	Splitter
	names                []string
	found                []types.DataType
	marks                record.Marks
	cells                []vector.Span              // of one record
	date, ntz, timestamp func(string) (int64, bool) // nil if that type is not tried
}

// NewInference starts on columns of the given names.
func NewInference(o *Options, names []string) (*Inference, error) {
	n := &Inference{Splitter: Splitter{Options: o}, names: names, found: make([]types.DataType, len(names))}
	var err error
	if _, given := o.Patterns[types.KindDate]; given && o.PreferDate {
		n.date, err = o.DatetimeParser(types.DateType)
	} else if o.PreferDate {
		n.date = record.ISODate
	}
	if err == nil && conf.TimestampType.Get(o.Settings) == "TIMESTAMP_NTZ" {
		n.ntz, err = o.DatetimeParser(types.TimestampNTZType)
	}
	if err == nil {
		n.timestamp, err = o.DatetimeParser(types.TimestampType)
	}
	return n, err
}

// Add takes in one record.
func (n *Inference) Add(text string) error { return n.Each(text, n.addCell) }

func (n *Inference) addCell(i int, value string) {
	if i < len(n.found) && value != "" && value != n.Null && n.found[i] != types.StringType {
		if t := n.typeOf(value, n.found[i].Kind()); t != n.found[i] {
			n.found[i] = n.widen(n.found[i], t)
		}
	}
}

// AddAll takes in records that lie in text in order. If one fails, it returns that.
func (n *Inference) AddAll(text []byte, records []vector.Span) (failed vector.Span, _ error) {
	mayBeSimple := n.maySplitSimply() && len(n.found) > 0 && len(n.found) <= n.MaxColumns
	if mayBeSimple {
		n.marks.Reset(text, records, n.Separator[0], n.Quote, n.Escape)
		n.cells = vector.Resize(n.cells, len(n.found))
	}
	for _, r := range records {
		if mayBeSimple && n.addSimple(text, r) {
			continue
		}
		if err := n.Add(record.View(text[r.Off:][:r.Len])); err != nil {
			return r, err
		}
	}
	return failed, nil
}

// addSimple takes in a record that is simple to [record.Marks], and reports whether it is one.
func (n *Inference) addSimple(text []byte, r vector.Span) bool {
	if ok, hasEmptyQuotes := n.marks.Cells(r, n.cells); !ok || hasEmptyQuotes && n.Empty != "" {
		return false
	}
	for i, cell := range n.cells {
		switch kind := n.found[i].Kind(); kind {
		case types.KindString:
			continue
		case types.KindInteger, types.KindLong, types.KindDouble:
			whole, scale, ok := record.NumberAt(text, cell)
			if ok && (kind == types.KindDouble || scale == 0 && (kind == types.KindLong || whole == int64(int32(whole)))) {
				continue
			}
		default:
		}
		n.addCell(i, record.View(text[cell.Off:][:cell.Len]))
	}
	return true
}

// typeOf returns the first type that value fits, trying them in Spark's order from the one found so far.
func (n *Inference) typeOf(value string, soFar types.Kind) types.DataType {
	fits := func(parse func(string) (int64, bool)) bool {
		if parse == nil {
			return false
		}
		_, ok := parse(value)
		return ok
	}
	switch soFar {
	case types.KindNull, types.KindInteger, types.KindLong:
		if i, ok := cast.ParseInt(value, 64); ok && i == int64(int32(i)) && soFar != types.KindLong {
			return types.IntegerType
		} else if ok {
			return types.LongType
		}
		fallthrough
	case types.KindDecimal:
		if d, ok := n.ScanDecimal(value); ok && d.Scale() == 0 && d.Precision() <= types.MaxPrecision && !n.isGrouped(value) {
			return types.DecimalType(d.Precision(), 0)
		}
		fallthrough
	case types.KindDouble:
		if _, ok := n.parseFloat(value, 64); ok {
			return types.DoubleType
		}
		fallthrough
	case types.KindDate:
		if fits(n.date) {
			return types.DateType
		}
		fallthrough
	case types.KindTimestampNTZ:
		if fits(n.ntz) {
			return types.TimestampNTZType
		}
		fallthrough
	case types.KindTimestamp:
		if fits(n.timestamp) {
			return types.TimestampType
		}
	default:
	}
	if _, ok := parseBool(value); ok {
		return types.BooleanType
	}
	return types.StringType
}

// isGrouped reports whether value is like 1,000 in the default locale, which a DECIMAL takes but inference does not.
func (n *Inference) isGrouped(value string) bool {
	return n.IsDefaultLocale() && strings.Contains(value, ",")
}

// castDates are the patterns whose dates a cast to timestamp reads too.
var castDates = []string{"", "yyyy-MM-dd", "yyyy-M-d", "yyyy-M-dd", "yyyy-MM-d", "yyyy-MM", "yyyy-M", "yyyy"}

func (n *Inference) widen(a, b types.DataType) types.DataType {
	t := record.Widen(a, b)
	if t != types.DateType && (a == types.DateType || b == types.DateType) {
		if _, given := n.Patterns[t.Kind()]; given || !slices.Contains(castDates, n.Patterns[types.KindDate]) {
			return types.StringType
		}
	}
	return t
}

// Merge takes in the records of another inference.
func (n *Inference) Merge(other *Inference) {
	for i, t := range other.found {
		n.found[i] = n.widen(n.found[i], t)
	}
}

// Schema returns the columns. One that had no value is a string.
func (n *Inference) Schema() types.Schema {
	schema := make(types.Schema, len(n.names))
	for i, t := range n.found {
		if t == types.NullType {
			t = types.StringType
		}
		schema[i] = types.Field{Name: n.names[i], Type: t, Nullable: true}
	}
	return schema
}
