package mysql

import (
	"math"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// binder returns row i of v, which is flat and not NULL there, for the driver.
type binder func(v *vector.Vector, i int) (any, error)

// newBinder returns the binder for a connection whose zone is at some offset from UTC.
func newBinder(t types.DataType, to mysqltype.Column, offset time.Duration, settings conf.Settings) binder {
	switch {
	case to.Kind == "TIMESTAMP":
		return instantBinder(t, to, calendar.FixedZone(int64(offset.Seconds())), settings)
	case to.Kind == "DATETIME" && t.IsString():
		return wallClockBinder(settings)
	case to.Kind == "YEAR" && t == types.DateType:
		return func(v *vector.Vector, i int) (any, error) {
			if calendar.YearDay(v.Int(i)) != 1 {
				return nil, misfit(to, calendar.AppendDate(nil, int32(v.Int(i))), "write its year")
			}
			return calendar.Year(v.Int(i)), nil
		}
	case t == types.BooleanType:
		return func(v *vector.Vector, i int) (any, error) { return vector.Values[bool](v)[i], nil }
	case t.IsIntegral():
		return func(v *vector.Vector, i int) (any, error) { return v.Int(i), nil }
	case t == types.FloatType:
		return func(v *vector.Vector, i int) (any, error) { return finite(float64(vector.Values[float32](v)[i]), to) }
	case t == types.DoubleType:
		return func(v *vector.Vector, i int) (any, error) { return finite(vector.Values[float64](v)[i], to) }
	case t.Kind() == types.KindDecimal:
		return func(v *vector.Vector, i int) (any, error) { return v.Decimal(i).Text(t.Scale()), nil }
	case t == types.BinaryType: // A nil slice would be NULL.
		return func(v *vector.Vector, i int) (any, error) { return append([]byte{}, v.BytesAt(i)...), nil }
	}
	printer := cast.NewPrinter(t, cast.AsString, settings)
	var text []byte
	return func(v *vector.Vector, i int) (any, error) {
		text = printer(text[:0], v, i)
		return string(text), nil
	}
}

// instantBinder writes to a TIMESTAMP, which the connection takes in its own zone.
// A value without a zone is in the session's, as in a cast.
func instantBinder(t types.DataType, to mysqltype.Column, taken *calendar.Zone, settings conf.Settings) binder {
	spell := func(micros int64) string { return string(calendar.AppendTimestamp(nil, micros, taken)) }
	if t == types.TimestampType {
		return func(v *vector.Vector, i int) (any, error) { return spell(v.Int(i)), nil }
	}
	zone, printer := conf.TimeZone.Get(settings), cast.NewPrinter(t, cast.AsString, settings)
	namesATime := t.IsString() || t == types.DateType || t == types.TimestampNTZType
	var text []byte
	return func(v *vector.Vector, i int) (any, error) {
		text = printer(text[:0], v, i)
		micros, ok := calendar.ParseTimestamp(string(text), zone)
		if !ok || !namesATime {
			return nil, misfit(to, text, "convert it to a timestamp first")
		}
		return spell(micros), nil
	}
}

// wallClockBinder writes text to a DATETIME. Text that names its zone is moved to the session's, in which it will
// be read. MySQL would move it to the connection's.
func wallClockBinder(settings conf.Settings) binder {
	zone, east := conf.TimeZone.Get(settings), calendar.FixedZone(3600)
	return func(v *vector.Vector, i int) (any, error) {
		text := string(v.BytesAt(i))
		micros, ok := calendar.ParseTimestamp(text, calendar.UTC)
		if elsewhere, _ := calendar.ParseTimestamp(text, east); ok && elsewhere == micros {
			return string(calendar.AppendTimestamp(nil, micros, zone)), nil
		}
		return text, nil
	}
}

// generatedBinder refuses every value, which the server would put its own in the place of.
func generatedBinder(to mysqltype.Column) binder {
	return func(*vector.Vector, int) (any, error) {
		return nil, dialect.Generated(to.Name)
	}
}

func misfit(to mysqltype.Column, value []byte, advice string) error {
	return types.Errorf("CAST_INVALID_INPUT", "the %s column %s cannot hold %.80q; %s", to.Kind, quote(to.Name), value, advice)
}

func finite(f float64, to mysqltype.Column) (any, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil, types.Errorf("NUMERIC_VALUE_OUT_OF_RANGE",
			"MySQL has no NaN or infinity, and the column %s has one", quote(to.Name))
	}
	return f, nil
}
