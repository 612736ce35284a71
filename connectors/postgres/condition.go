package postgres

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// mostValues bounds the list of an IN.
const mostValues = 1000

// Constant spells the value out, as COPY takes no markers.
func (o *options) Constant(c pgcopy.Column, value any) sqldb.Condition {
	text := fmt.Sprint(value)
	switch axes[c.Kind] {
	case sqldb.Numbers:
		return sqldb.Condition{Text: text}
	case sqldb.Instants:
		text += "+00"
	}
	return sqldb.Condition{Text: literal(text)}
}

// Within pushes only what the server compares as Spark does once the values are read.
func (r *reading) Within(c pgcopy.Column, wanted format.Range) []sqldb.Condition {
	name, values := pgcopy.Quote(c.Name), wanted.Values
	isText := c.Kind == "text" || c.Kind == "varchar"
	if (isText || c.Kind == "uuid") && values == nil && isOneText(wanted) {
		values = []*vector.Vector{wanted.Min}
	}
	// A collation orders text in its own way, but finds equal whatever is. That lets the server use its index.
	if list := r.list(c, values); list != "" {
		return []sqldb.Condition{{Text: name + " IN (" + list + ")"}}
	}
	if isText {
		if !r.view.isUTF8 {
			return nil
		}
		name += ` COLLATE pg_catalog."C"` // by bytes
	}
	return sqldb.Between(name, wanted, func(v *vector.Vector, outward int64) sqldb.Condition {
		return sqldb.Condition{Text: r.constant(c, v, outward)}
	})
}

func isOneText(r format.Range) bool {
	return r.Min != nil && r.Max != nil && !r.Min.IsNull(0) && !r.Max.IsNull(0) && r.Min.Str(0) == r.Max.Str(0)
}

// list returns the constants for some values, or "" unless it can give all.
func (r *reading) list(c pgcopy.Column, values []*vector.Vector) string {
	if len(values) > mostValues {
		return ""
	}
	constants := make([]string, len(values))
	for i, v := range values {
		if v.IsNull(0) {
			return ""
		}
		if constants[i] = r.constant(c, v, 0); constants[i] == "" {
			return ""
		}
	}
	return strings.Join(constants, ", ")
}

// constant returns the SQL for a value of a column's own type, or "" if the server would compare it in another way.
// An end of a range may be moved outward, which is 0 for a value that must be exact.
func (r *reading) constant(c pgcopy.Column, v *vector.Vector, outward int64) string {
	switch c.Kind {
	case "bool":
		return strconv.FormatBool(vector.Values[bool](v)[0])
	case "int2", "int4", "int8":
		return strconv.FormatInt(v.Int(0), 10)
	case "float4": // As in Spark, NaN is the greatest and equals itself, and the two zeros are equal.
		return floatConstant(float64(vector.Values[float32](v)[0]))
	case "float8":
		return floatConstant(vector.Values[float64](v)[0])
	case "numeric":
		if c.Declared == fmt.Sprintf("numeric(%d,%d)", v.Type.Precision(), v.Type.Scale()) { // So it is not rounded.
			return v.Decimal(0).Text(v.Type.Scale())
		}
	case "text", "varchar":
		if r.view.canSpell(v.Str(0)) {
			return literal(v.Str(0))
		}
	case "uuid":
		if isUUID(v.Str(0)) { // Its text is ordered as its bytes are.
			return literal(v.Str(0))
		}
	case "date": // The infinities are read as days outside the ordinary ones.
		if sqldb.IsOrdinaryDay(v.Int(0)) {
			return literal(string(calendar.AppendDate(nil, int32(v.Int(0)))))
		}
	case "timestamp", "timestamptz":
		return timestampConstant(c, v, outward)
	}
	return ""
}

// floatConstant is a double, which a real is widened to without loss.
func floatConstant(f float64) string {
	text := strings.Replace(strconv.FormatFloat(f, 'g', -1, 64), "Inf", "Infinity", 1)
	return literal(text) + "::pg_catalog.float8"
}

func timestampConstant(c pgcopy.Column, v *vector.Vector, outward int64) string {
	micros, zone := v.Int(0), ""
	switch {
	case !sqldb.IsOrdinaryDay(micros/calendar.MicrosPerDay + 1):
		return ""
	case c.Kind == "timestamptz":
		zone = "+00"
	case v.Type == types.TimestampType && outward == 0:
		return ""
	case v.Type == types.TimestampType: // It is read in the session's zone, and none is a day away from UTC.
		micros += outward * calendar.MicrosPerDay
	}
	return literal(string(calendar.AppendTimestamp(nil, micros, calendar.UTC)) + zone)
}

// canSpell reports whether the database's encoding surely has a text. Every encoding has ASCII.
func (v *readView) canSpell(text string) bool {
	isForeign := func(r rune) bool { return r == 0 || r >= utf8.RuneSelf && !v.isUTF8 }
	return utf8.ValidString(text) && !strings.ContainsFunc(text, isForeign)
}

// isUUID reports whether a text is spelled as the server spells a uuid.
func isUUID(text string) bool {
	digitsAsZeros := strings.Map(func(r rune) rune {
		if strings.ContainsRune("0123456789abcdef", r) {
			return '0'
		}
		return r
	}, text)
	return digitsAsZeros == "00000000-0000-0000-0000-000000000000"
}
