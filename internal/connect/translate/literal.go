package translate

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func text(s string) *wire.Expr   { return &wire.Expr{Literal: &wire.Literal{Text: &s}} }
func integer(n int32) *wire.Expr { return &wire.Expr{Literal: &wire.Literal{Integer: &n}} }

// value returns row i of a vector as a constant. A nested one is a call that builds it.
func (t *Translator) value(v *vector.Vector, i int) *wire.Expr {
	l := &wire.Literal{}
	if v.IsNull(i) || v.Type == types.NullType {
		l.Null = wireType(v.Type)
		return &wire.Expr{Literal: l}
	}
	switch v.Type.Kind() {
	case types.KindBoolean:
		l.Boolean = new(vector.Values[bool](v)[i])
	case types.KindByte:
		l.Byte = new(int32(v.Int(i)))
	case types.KindShort:
		l.Short = new(int32(v.Int(i)))
	case types.KindInteger:
		l.Integer = new(int32(v.Int(i)))
	case types.KindLong:
		l.Long = new(v.Int(i))
	case types.KindFloat:
		l.Float = new(vector.Values[float32](v)[i])
	case types.KindDouble:
		l.Double = new(vector.Values[float64](v)[i])
	case types.KindDecimal:
		l.Decimal = &wire.Decimal{
			Digits: cast.Text(v, i, cast.AsString, conf.Settings{}), Precision: new(int32(v.Type.Precision())), Scale: new(int32(v.Type.Scale())),
		}
	case types.KindString, types.KindChar, types.KindVarchar:
		l.Text = new(v.Str(i))
	case types.KindBinary:
		l.Binary = append([]byte{}, v.BytesAt(i)...)
	case types.KindDate:
		l.Date = new(int32(v.Int(i)))
	case types.KindTimestamp:
		l.Timestamp = new(v.Int(i))
	case types.KindTimestampNTZ:
		l.TimestampNtz = new(v.Int(i))
	case types.KindTime:
		l.Time = &wire.Time{Nanoseconds: v.Int(i), Precision: new(int32(v.Type.Precision()))}
	case types.KindYearMonthInterval:
		l.YearMonth = new(int32(v.Int(i)))
	case types.KindDayTimeInterval:
		l.DayTime = new(v.Int(i))
	case types.KindCalendarInterval:
		c := vector.Values[vector.Interval](v)[i]
		l.CalendarInterval = &wire.Interval{Months: c.Months, Days: c.Days, Microseconds: c.Micros}
	case types.KindStruct:
		var args []*wire.Expr
		for k, f := range v.Type.Fields() {
			args = append(args, text(f.Name), t.value(v.Kids[k], i))
		}
		return call("named_struct", args...)
	case types.KindArray, types.KindMap:
		return t.collection(v, i)
	default:
		t.refuse("a Go value of type " + v.Type.SQL())
	}
	return &wire.Expr{Literal: l}
}

func (t *Translator) collection(v *vector.Vector, i int) *wire.Expr {
	made := call("array")
	if v.Type.Kind() == types.KindMap {
		made = call("map")
	}
	from, to := v.Range(i)
	for j := from; j < to; j++ {
		for _, part := range v.Kids {
			made.Call.Args = append(made.Call.Args, t.value(part, j))
		}
	}
	if from < to && (t.argument || !v.Type.ContainsNull()) {
		return made
	}
	// The elements do not show the whole type.
	return &wire.Expr{Cast: &wire.Cast{Expr: made, Type: wireType(v.Type)}}
}
