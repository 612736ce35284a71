package txlog

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// This file turns the typed values of a checkpoint into the texts that a commit would have for them.

// appendStruct adds a row as JSON. It leaves out the fields that are NULL, and those that JSON cannot hold exactly.
func appendStruct(dst []byte, v *vector.Vector, i int) []byte {
	dst = append(dst, '{')
	start := len(dst)
	for k, kid := range v.Kids {
		if kid.IsNull(i) {
			continue
		}
		member := dst
		if len(dst) > start {
			member = append(member, ',')
		}
		member = append(jsontext.AppendQuoted(member, v.Type.Field(k).Name), ':')
		if member, ok := appendValue(member, kid, i); ok {
			dst = member
		}
	}
	return append(dst, '}')
}

// appendMap adds a map that has texts for keys.
func appendMap(dst []byte, v *vector.Vector, i int) []byte {
	dst = append(dst, '{')
	from, to := v.Range(i)
	for j := from; j < to; j++ {
		if j > from {
			dst = append(dst, ',')
		}
		dst = appendOrNull(append(jsontext.AppendQuoted(dst, v.Kids[0].Str(j)), ':'), v.Kids[1], j)
	}
	return append(dst, '}')
}

func appendArray(dst []byte, v *vector.Vector, i int) []byte {
	dst = append(dst, '[')
	from, to := v.Range(i)
	for j := from; j < to; j++ {
		if j > from {
			dst = append(dst, ',')
		}
		dst = appendOrNull(dst, v.Kids[0], j)
	}
	return append(dst, ']')
}

func appendOrNull(dst []byte, v *vector.Vector, i int) []byte {
	if !v.IsNull(i) {
		if longer, ok := appendValue(dst, v, i); ok {
			return longer
		}
	}
	return append(dst, "null"...)
}

// appendValue adds a value that is not NULL, and reports whether the JSON stands for it exactly.
func appendValue(dst []byte, v *vector.Vector, i int) ([]byte, bool) {
	switch t := v.Type; {
	case t.Kind() == types.KindStruct:
		return appendStruct(dst, v, i), true
	case t.Kind() == types.KindArray:
		return appendArray(dst, v, i), true
	case t.Kind() == types.KindMap && t.Key().IsString():
		return appendMap(dst, v, i), true
	case t.IsString():
		return jsontext.AppendQuoted(dst, v.Str(i)), utf8.ValidString(v.Str(i))
	case t.IsFloating():
		// A float has the digits of the double that it widens to, which are right for either type.
		f := v.Float(i)
		return strconv.AppendFloat(dst, f, 'g', -1, 64), !math.IsNaN(f) && !math.IsInf(f, 0)
	case t.IsNumeric() || t == types.BooleanType:
		return appendPlain(dst, v, i)
	}
	dst, ok := appendPlain(append(dst, '"'), v, i)
	return append(dst, '"'), ok
}

// appendPlain adds a boolean, an exact number, a date or a timestamp, and reports whether it was one.
func appendPlain(dst []byte, v *vector.Vector, i int) ([]byte, bool) {
	const secondsPerDay = 24 * 60 * 60
	var moment time.Time
	layout := time.DateOnly
	switch t := v.Type; {
	case t == types.BooleanType:
		return strconv.AppendBool(dst, flagAt(v, i)), true
	case t.IsIntegral():
		return strconv.AppendInt(dst, v.Int(i), 10), true
	case t.Kind() == types.KindDecimal:
		return v.Decimal(i).Append(dst, t.Scale()), true
	case t == types.DateType:
		moment = time.Unix(v.Int(i)*secondsPerDay, 0).UTC()
	case t == types.TimestampType || t == types.TimestampNTZType:
		moment, layout = time.UnixMicro(v.Int(i)).UTC(), "2006-01-02T15:04:05.000"
		if v.Int(i)%1000 != 0 {
			layout += "000"
		}
		if t == types.TimestampType {
			layout += "Z07:00"
		}
	default:
		return dst, false
	}
	return moment.AppendFormat(dst, layout), 1 <= moment.Year() && moment.Year() <= 9999
}

// partitionFromStruct returns a row of partitionValues_parsed as partitionValues.
func partitionFromStruct(v *vector.Vector, i int) (PartitionValues, error) {
	if v.IsNull(i) {
		return noPartition, nil
	}
	values := PartitionValues{}
	for k, kid := range v.Kids {
		name := v.Type.Field(k).Name
		if values[name] = nil; kid.IsNull(i) {
			continue
		}
		text, ok := partitionText(kid, i)
		if !ok {
			return nil, fmt.Errorf("a value of %s in its %s has no text", name, parsedPartitions)
		}
		values[name] = &text
	}
	return values, nil
}

func partitionText(v *vector.Vector, i int) (string, bool) {
	switch t := v.Type; {
	case t.IsString() || t == types.BinaryType:
		return strings.Clone(v.Str(i)), true
	case t.IsFloating():
		return strings.NewReplacer("+Inf", "Infinity", "-Inf", "-Infinity").Replace(strconv.FormatFloat(v.Float(i), 'g', -1, 64)), true
	case t == types.TimestampNTZType:
		text, ok := appendPlain(nil, v, i)
		return strings.Replace(string(text), "T", " ", 1), ok
	}
	text, ok := appendPlain(nil, v, i)
	return string(text), ok
}
