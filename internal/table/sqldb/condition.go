package sqldb

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// condition is part of a WHERE clause, with the values of its markers. The zero value passes every row.
type condition struct {
	text string
	args []any
}

// markers returns a list of at least one marker, in brackets.
func markers(count int) string { return "(" + strings.Repeat(",?", count)[1:] + ")" }

func allOf(conditions []condition) (all condition) {
	var texts []string
	for _, c := range conditions {
		if c.text != "" {
			texts, all.args = append(texts, c.text), append(all.args, c.args...)
		}
	}
	all.text = strings.Join(texts, " AND ")
	return all
}

// within returns conditions that pass at least the rows in a range. The engine filters again, so they may pass more.
func within(c mysqltype.Column, r format.Range) (conditions []condition) {
	if r.Min != nil && r.Min.Type == types.StringType {
		// A collation orders text in its own way, but finds equal whatever is. Every charset has ASCII.
		isText := c.Kind == "CHAR" || c.Kind == "VARCHAR" || strings.HasSuffix(c.Kind, "TEXT")
		isOneValue := r.Max != nil && !r.Min.IsNull(0) && r.Min.Str(0) == r.Max.Str(0)
		if !isText || !isOneValue || strings.ContainsFunc(r.Min.Str(0), func(r rune) bool { return r < ' ' || r > '~' }) {
			return nil
		}
		return []condition{{quote(c.Name) + " = ?", []any{r.Min.Str(0)}}}
	}
	for _, side := range []struct {
		op      string
		value   *vector.Vector
		outward int64
	}{{" >= ", r.Min, -1}, {" <= ", r.Max, 1}} {
		if side.value == nil || side.value.IsNull(0) {
			continue
		}
		if marker, arg := bound(c, side.value, side.outward); arg != nil {
			conditions = append(conditions, condition{quote(c.Name) + side.op + marker, []any{arg}})
		}
	}
	return conditions
}

// bound returns one end of a range for the server, or a nil arg if the server would compare it otherwise than we do.
func bound(c mysqltype.Column, v *vector.Vector, outward int64) (marker string, arg any) {
	switch t := v.Type; {
	case c.Kind == "YEAR": // MySQL takes 24 for 2024
	case t.IsIntegral():
		return "?", v.Int(0)
	case t.Kind() == types.KindDecimal && t.Scale() <= maxScale: // bare text would be compared as a double
		return fmt.Sprintf("CAST(? AS DECIMAL(65, %d))", t.Scale()), v.Decimal(0).Text(t.Scale())
	case t == types.DoubleType:
		if f := vector.Values[float64](v)[0]; !math.IsNaN(f) && !math.IsInf(f, 0) {
			return "?", f
		}
	case t == types.DateType && isMySQLDay(v.Int(0)):
		return "?", string(calendar.AppendDate(nil, int32(v.Int(0))))
	case (t == types.TimestampType || t == types.TimestampNTZType) && isMySQLDay(v.Int(0)/calendar.MicrosPerDay):
		micros := v.Int(0)
		if c.Kind == "DATETIME" && t == types.TimestampType { // no zone is a day away from UTC
			micros += outward * calendar.MicrosPerDay
		}
		return "CAST(? AS DATETIME(6))", string(calendar.AppendTimestamp(nil, micros, calendar.UTC))
	}
	return "", nil
}

// maxScale is the most digits that MySQL keeps after the point.
const maxScale = 30

// isMySQLDay reports whether a day lies well inside the years that MySQL supports.
func isMySQLDay(days int64) bool {
	return calendar.Days(1001, 1, 1) <= days && days < calendar.Days(9999, 1, 1)
}

// cut returns conditions that share out every row. As in Spark, the bounds only place the cuts.
func (t *remote) cut(all []mysqltype.Column, settings conf.Settings) ([]condition, error) {
	if t.splitBy == "" {
		return []condition{{}}, nil
	}
	at := indexOf(all, strings.Trim(t.splitBy, "`"))
	if at < 0 {
		return nil, t.noColumn(all, t.splitBy)
	}
	axis, err := t.axisOf(all[at], settings)
	if err != nil {
		return nil, err
	}
	lower, ok1 := axis.parse(t.lower)
	upper, ok2 := axis.parse(t.upper)
	if !ok1 || !ok2 || lower > upper {
		return nil, invalid("lowerBound and upperBound take %s, the lesser first, not %q and %q",
			axis.values, t.lower, t.upper)
	}
	span, n := new(big.Int).Sub(big.NewInt(upper), big.NewInt(lower)), int64(t.partitions)
	if span.IsInt64() {
		n = min(n, max(span.Int64(), 1))
	}
	name, ranges := quote(all[at].Name), make([]condition, n)
	for i := int64(1); i < n; i++ {
		place := new(big.Int).Mul(span, big.NewInt(i))
		args := []any{axis.arg(place.Add(place.Div(place, big.NewInt(n)), big.NewInt(lower)).Int64())}
		below := condition{name + " < ?", args}
		if i == 1 {
			below.text = "(" + below.text + " OR " + name + " IS NULL)"
		}
		ranges[i-1], ranges[i] = allOf([]condition{ranges[i-1], below}), condition{name + " >= ?", args}
	}
	return ranges, nil
}

// axis lays a column's values out as whole numbers.
type axis struct {
	values string
	parse  func(string) (int64, bool)
	arg    func(int64) any
}

func (t *remote) axisOf(c mysqltype.Column, settings conf.Settings) (axis, error) {
	zone := calendar.UTC
	switch {
	case t.mapping.Type(c).IsNumeric():
		return axis{"whole numbers", func(text string) (int64, bool) {
			n, err := strconv.ParseInt(text, 10, 64)
			return n, err == nil
		}, func(n int64) any { return n }}, nil
	case c.Kind == "DATE":
		return axis{"dates", func(text string) (int64, bool) {
			days, ok := calendar.ParseDate(text)
			return int64(days), ok && isMySQLDay(int64(days))
		}, func(n int64) any { return string(calendar.AppendDate(nil, int32(n))) }}, nil
	case c.Kind == "TIMESTAMP":
		zone = conf.TimeZone.Get(settings)
	case c.Kind != "DATETIME":
		return axis{}, invalid("partitionColumn takes a column of numbers, dates or timestamps, and %s is %s",
			quote(c.Name), c.Kind)
	}
	return axis{"timestamps", func(text string) (int64, bool) {
		micros, ok := calendar.ParseTimestamp(text, zone)
		return micros / calendar.MicrosPerSecond, ok && isMySQLDay(micros/calendar.MicrosPerDay)
	}, func(n int64) any {
		return string(calendar.AppendTimestamp(nil, n*calendar.MicrosPerSecond, calendar.UTC))
	}}, nil
}
