package temporal

import (
	"strings"
	"unicode"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Literal evaluates a DATE, TIME, TIMESTAMP[_LTZ|_NTZ] or INTERVAL 'text' literal. [LiteralText] names its column.
func Literal(q *builtin.QueryContext, kind syntax.LiteralKind, text string) (*expr.Literal, error) {
	var t types.DataType
	switch kind {
	case syntax.DateLiteral:
		t = types.DateType
	case syntax.TimeLiteral:
		t = microTime
	case syntax.TimestampLTZLiteral:
		t = types.TimestampType
	case syntax.TimestampNTZLiteral:
		t = types.TimestampNTZType
	case syntax.TimestampLiteral:
		t = defaultTimestamp(q.Settings)
		if stamp, _ := calendar.ParseStamp(text); stamp.Zone != nil {
			t = types.TimestampType
		}
	default:
		v, start, end, err := calendar.ParseCalendarInterval(text)
		if err != nil {
			return nil, types.Errorf("INVALID_TYPED_LITERAL",
				"%s", err.(*types.Error).Message) //nolint:errorlint // It is never wrapped.
		}
		return unitsLiteral(v, start, end)
	}
	value, ok := parseLiteral(q, t, text)
	if !ok {
		return nil, types.Errorf("INVALID_TYPED_LITERAL", "%q is no %s", text, t.SQL())
	}
	return intLiteral(t, value), nil
}

func parseLiteral(q *builtin.QueryContext, t types.DataType, text string) (int64, bool) {
	zone := conf.TimeZone.Get(q.Settings)
	if value, ok := calendar.ParseSpecial(text, t, zone, q.Now.UnixMicro()); ok {
		return value, true
	}
	switch t {
	case types.DateType:
		days, ok := calendar.ParseDate(text)
		return int64(days), ok
	case types.TimestampType:
		return calendar.ParseTimestamp(text, zone)
	case types.TimestampNTZType:
		return calendar.ParseTimestampNTZ(text)
	}
	return calendar.ParseTime(text)
}

func intLiteral(t types.DataType, value int64) *expr.Literal {
	v := vector.Make(t, 1)
	v.SetInt(0, value)
	return &expr.Literal{Value: v}
}

// IntervalLiteral evaluates an interval literal whose units stand outside the string.
func IntervalLiteral(parts []syntax.IntervalPart) (*expr.Literal, error) {
	var text strings.Builder
	for _, part := range parts {
		if part.To != "" {
			return rangeLiteral(part)
		}
		if strings.ContainsFunc(part.Value, unicode.IsLetter) {
			return nil, types.Errorf("INVALID_INTERVAL_FORMAT.INVALID_VALUE",
				"%q before %s is no number", part.Value, part.Unit)
		}
		text.WriteString(part.Value + " " + part.Unit + " ")
	}
	v, start, end, err := calendar.ParseCalendarInterval(text.String())
	if err != nil {
		return nil, err
	}
	return unitsLiteral(v, start, end)
}

// rangeLiteral evaluates INTERVAL 'text' unit TO unit.
func rangeLiteral(part syntax.IntervalPart) (*expr.Literal, error) {
	var start, end types.IntervalUnit
	for u := range types.Second + 1 {
		if u.String() == part.Unit {
			start = u
		} else if u.String() == part.To {
			end = u
		}
	}
	t := types.DayTimeIntervalType(start, end)
	if start == types.Year {
		t = yearToMonth
	}
	value, err := calendar.ParseInterval(part.Value, t)
	if err != nil {
		return nil, err
	}
	return intLiteral(t, value), nil
}

// unitsLiteral gives a calendar interval the type that spans the units it was written with.
func unitsLiteral(v vector.Interval, start, end types.IntervalUnit) (*expr.Literal, error) {
	if end <= types.Month {
		return expr.Value(types.YearMonthIntervalType(start, end), v.Months), nil
	}
	if start <= types.Month {
		return nil, types.Errorf("INVALID_INTERVAL_FORMAT.UNSUPPORTED_FROM_TO_EXPRESSION",
			"an interval literal cannot mix years or months with days or less; use make_interval")
	}
	micros, ok := calendar.MulAdd(int64(v.Days), calendar.MicrosPerDay, v.Micros)
	if !ok {
		return nil, errIntervalOverflow
	}
	return expr.Value(types.DayTimeIntervalType(start, end), micros), nil
}

// LiteralText returns how row 0 of v, a date, time, timestamp or interval that is not NULL, prints in a column name.
func LiteralText(v *vector.Vector, s conf.Settings) string {
	var text []byte
	switch v.Type.Kind() {
	case types.KindDate:
		text = calendar.AppendDate([]byte("DATE '"), int32(v.Int(0)))
	case types.KindTime:
		text = calendar.AppendTime([]byte("TIME '"), v.Int(0))
	case types.KindTimestamp, types.KindTimestampNTZ:
		text = calendar.AppendTimestamp([]byte(v.Type.SQL()+" '"), v.Int(0), zoneOf(s, v.Type))
	case types.KindCalendarInterval:
		text = calendar.AppendCalendarInterval([]byte("INTERVAL '"), vector.Values[vector.Interval](v)[0])
	default:
		return string(calendar.AppendInterval(nil, v.Int(0), v.Type))
	}
	return string(text) + "'"
}
