package mysql

import (
	"fmt"
	"math"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// marked returns SQL that has one marker.
func marked(text string, value any) sqldb.Condition {
	return sqldb.Condition{Text: text, Args: []any{value}}
}

// markers returns a list of at least one marker, in brackets.
func markers(count int) string { return "(" + strings.Repeat(",?", count)[1:] + ")" }

// within returns conditions that pass at least the rows in a range. The engine filters again, so they may pass more.
func within(c mysqltype.Column, r format.Range) []sqldb.Condition {
	if r.Min != nil && r.Min.Type == types.StringType {
		// A collation orders text in its own way, but finds equal whatever is. Every charset has ASCII.
		isText := c.Kind == "CHAR" || c.Kind == "VARCHAR" || strings.HasSuffix(c.Kind, "TEXT")
		isOneValue := r.Max != nil && !r.Min.IsNull(0) && r.Min.Str(0) == r.Max.Str(0)
		if !isText || !isOneValue || strings.ContainsFunc(r.Min.Str(0), func(r rune) bool { return r < ' ' || r > '~' }) {
			return nil
		}
		return []sqldb.Condition{marked(quote(c.Name)+" = ?", r.Min.Str(0))}
	}
	return sqldb.Between(quote(c.Name), r, func(v *vector.Vector, outward int64) sqldb.Condition {
		return bound(c, v, outward)
	})
}

// bound returns one end of a range for the server, or nothing if the server would compare it otherwise than we do.
func bound(c mysqltype.Column, v *vector.Vector, outward int64) sqldb.Condition {
	switch t := v.Type; {
	case c.Kind == "YEAR": // MySQL takes 24 for 2024
	case t.IsIntegral():
		return marked("?", v.Int(0))
	case t.Kind() == types.KindDecimal && t.Scale() <= maxScale: // bare text would be compared as a double
		return marked(fmt.Sprintf("CAST(? AS DECIMAL(65, %d))", t.Scale()), v.Decimal(0).Text(t.Scale()))
	case t == types.DoubleType:
		if f := vector.Values[float64](v)[0]; !math.IsNaN(f) && !math.IsInf(f, 0) {
			return marked("?", f)
		}
	case t == types.DateType && sqldb.IsOrdinaryDay(v.Int(0)):
		return marked("?", string(calendar.AppendDate(nil, int32(v.Int(0)))))
	case (t == types.TimestampType || t == types.TimestampNTZType) && sqldb.IsOrdinaryDay(v.Int(0)/calendar.MicrosPerDay):
		micros := v.Int(0)
		if c.Kind == "DATETIME" && t == types.TimestampType { // no zone is a day away from UTC
			micros += outward * calendar.MicrosPerDay
		}
		return marked("CAST(? AS DATETIME(6))", string(calendar.AppendTimestamp(nil, micros, calendar.UTC)))
	}
	return sqldb.Condition{}
}

// maxScale is the most digits that MySQL keeps after the point.
const maxScale = 30
