package sqldb

import (
	"math"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// binder returns row i of v, which is flat and not NULL there, for the driver; or nil if MySQL has no such value.
type binder func(v *vector.Vector, i int) any

func newBinder(t types.DataType, to mysqltype.Column, settings conf.Settings) binder {
	switch {
	case t == types.BooleanType:
		return func(v *vector.Vector, i int) any { return vector.Values[bool](v)[i] }
	case t.IsIntegral():
		return func(v *vector.Vector, i int) any { return v.Int(i) }
	case t == types.FloatType:
		return func(v *vector.Vector, i int) any { return finite(float64(vector.Values[float32](v)[i])) }
	case t == types.DoubleType:
		return func(v *vector.Vector, i int) any { return finite(vector.Values[float64](v)[i]) }
	case t.Kind() == types.KindDecimal:
		return func(v *vector.Vector, i int) any { return v.Decimal(i).Text(t.Scale()) }
	case t == types.BinaryType:
		return func(v *vector.Vector, i int) any { return append([]byte{}, v.BytesAt(i)...) } // nil would be NULL
	case t == types.DateType && to.Kind == "YEAR":
		return func(v *vector.Vector, i int) any { return calendar.Year(v.Int(i)) }
	case t == types.TimestampType && to.Kind == "TIMESTAMP": // the connection is in UTC
		return func(v *vector.Vector, i int) any {
			return string(calendar.AppendTimestamp(nil, v.Int(i), calendar.UTC))
		}
	}
	printer := cast.NewPrinter(t, cast.AsString, settings)
	var text []byte
	return func(v *vector.Vector, i int) any {
		text = printer(text[:0], v, i)
		return string(text)
	}
}

func finite(f float64) any {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nil
	}
	return f
}
