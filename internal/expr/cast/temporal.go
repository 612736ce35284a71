package cast

import (
	"context"
	"math"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// temporalPrinter returns the printer for a date, time, timestamp or interval type.
func temporalPrinter(t types.DataType, style Style, s conf.Settings) Printer {
	switch t.Kind() {
	case types.KindDate:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return calendar.AppendDate(dst, vector.Values[int32](v)[i])
		}
	case types.KindTime:
		return func(dst []byte, v *vector.Vector, i int) []byte { return calendar.AppendTime(dst, v.Int(i)) }
	case types.KindTimestamp, types.KindTimestampNTZ:
		zone := zoneOf(t, s)
		return func(dst []byte, v *vector.Vector, i int) []byte { return calendar.AppendTimestamp(dst, v.Int(i), zone) }
	case types.KindCalendarInterval:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return calendar.AppendCalendarInterval(dst, vector.Values[vector.Interval](v)[i])
		}
	default:
		write := calendar.AppendInterval
		if style == AsHive {
			write = calendar.AppendPlainInterval
		}
		return func(dst []byte, v *vector.Vector, i int) []byte { return write(dst, v.Int(i), t) }
	}
}

func zoneOf(t types.DataType, s conf.Settings) *calendar.Zone {
	if t == types.TimestampNTZType {
		return calendar.UTC
	}
	return conf.TimeZone.Get(s)
}

// specialDatetime returns the date or timestamp that e stands for if it is a constant string such as 'today', and otherwise nil.
func specialDatetime(e expr.Expr, t types.DataType, s conf.Settings) expr.Expr {
	if !e.Type().IsString() || !IsDatetime(t) || !expr.IsConstant(e) {
		return nil
	}
	text, err := eval.Constant(context.Background(), e)
	if err != nil || text.IsNull(0) { // The error is raised if the cast ever runs.
		return nil
	}
	word, zone, analyzed := strings.Clone(text.Str(0)), conf.TimeZone.Get(s), time.Now()
	if _, ok := calendar.ParseSpecial(word, t, zone, analyzed.UnixMicro()); !ok {
		return nil
	}
	return expr.NewClockCall(word, s.Text(conf.TimeZone.Name), t, analyzed, func(now int64) int64 {
		value, _ := calendar.ParseSpecial(word, t, zone, now) // The word decides whether it parses, and the time does not.
		return value
	})
}

// temporalConversion converts from or to a date, time, timestamp or interval, but not to a string.
func temporalConversion(from, to types.DataType, mode Mode, s conf.Settings) (conversion, error) {
	var c conversion
	switch {
	case from.IsString():
		c = parseTemporal(to, mode, conf.TimeZone.Get(s))
	case IsDatetime(from) && IsDatetime(to):
		c = betweenDatetimes(from, to, conf.TimeZone.Get(s))
	case from.Kind() == to.Kind():
		c = coarsen(to)
	case from == types.DateType: // Without ANSI mode a date may be cast to a number, to no end.
		c = conversion{total: true, nullable: true, kernel: func(out *vector.Vector, _ []*vector.Vector) error {
			vector.Fill(out.NullMask(), true)
			return nil
		}}
	case IsTemporal(from):
		c = temporalToNumber(from, to, mode, s)
	case to == types.TimestampType:
		c = numberToTimestamp(from, mode, s)
	default:
		c = numberToInterval(from, to, s)
	}
	c.key = conf.TimeZone.Get(s).ID()
	return c, nil
}

// eachRow returns a kernel that calls convert to write each row.
func eachRow(convert func(out, in *vector.Vector, i int) error) expr.Kernel {
	return func(out *vector.Vector, args []*vector.Vector) error {
		for i := range out.Len {
			if err := convert(out, args[0], i); err != nil {
				return err
			}
		}
		return nil
	}
}

func parseTemporal(to types.DataType, mode Mode, zone *calendar.Zone) conversion {
	var parse func(string) (int64, bool)
	switch to.Kind() {
	case types.KindDate:
		parse = func(text string) (int64, bool) { days, ok := calendar.ParseDate(text); return int64(days), ok }
	case types.KindTime:
		parse = calendar.ParseTime
	case types.KindTimestamp:
		parse = func(text string) (int64, bool) { return calendar.ParseTimestamp(text, zone) }
	case types.KindTimestampNTZ:
		parse = calendar.ParseTimestampNTZ
	case types.KindCalendarInterval: // Bad text is NULL in every mode.
		return conversion{total: true, nullable: true, kernel: eachRow(func(out, in *vector.Vector, i int) (err error) {
			if vector.Values[vector.Interval](out)[i], _, _, err = calendar.ParseCalendarInterval(in.Str(i)); err != nil {
				out.SetNull(i)
			}
			return nil
		})}
	default: // Bad text is an error even without ANSI mode.
		return conversion{kernel: eachRow(func(out, in *vector.Vector, i int) error {
			value, err := calendar.ParseInterval(in.Str(i), to)
			out.SetInt(i, value)
			return err
		})}
	}
	return conversion{total: mode != ANSI, nullable: true, kernel: eachRow(func(out, in *vector.Vector, i int) error {
		value, ok := parse(in.Str(i))
		switch {
		case ok:
			out.SetInt(i, value)
		case mode == ANSI:
			return invalidInput(in.Str(i), to)
		default:
			out.SetNull(i)
		}
		return nil
	})}
}

// betweenDatetimes keeps the date and time of day that a value has in the session's zone.
func betweenDatetimes(from, to types.DataType, session *calendar.Zone) conversion {
	source, target := calendar.UTC, calendar.UTC
	if from == types.TimestampType {
		source = session
	} else if to == types.TimestampType {
		target = session
	}
	if to == types.DateType {
		return conversion{total: true, cheap: true, kernel: func(out *vector.Vector, args []*vector.Vector) error {
			source.Dates(vector.Values[int32](out), vector.Values[int64](args[0]))
			return nil
		}}
	}
	byRow := eachRow(func(out, in *vector.Vector, i int) error {
		l := calendar.Local{Days: in.Int(i)}
		if from != types.DateType {
			l = source.Local(in.Int(i))
		}
		micros, ok := target.Instant(l)
		if !ok {
			return overflow(string(calendar.AppendDate(nil, int32(l.Days))), from, to)
		}
		vector.Values[int64](out)[i] = micros
		return nil
	})
	ahead, sourceFixed := source.FixedOffset()
	behind, targetFixed := target.FixedOffset()
	return conversion{cheap: true, kernel: func(out *vector.Vector, args []*vector.Vector) error {
		if sourceFixed && targetFixed && moveBy(vector.Values[int64](out), args[0], ahead-behind) {
			return nil
		}
		return byRow(out, args)
	}}
}

// moveBy sets out to timestamps, or to the midnights of dates, plus an offset. It reports false if one may overflow.
func moveBy(out []int64, in *vector.Vector, offset int64) bool {
	var magnitudes int64
	if in.Type == types.DateType {
		for i, days := range vector.Values[int32](in)[:len(out)] {
			out[i], magnitudes = int64(days)*calendar.MicrosPerDay+offset, magnitudes|int64(days^days>>31)
		}
		return magnitudes < 1<<62/calendar.MicrosPerDay
	}
	for i, micros := range vector.Values[int64](in)[:len(out)] {
		out[i], magnitudes = micros+offset, magnitudes|(micros^micros>>63)
	}
	return calendar.IsModerate(magnitudes)
}

// coarsen drops what a time or interval has beyond the precision or last unit of a type.
func coarsen(to types.DataType) conversion {
	var unit int64
	switch _, end := to.Units(); {
	case to.Kind() == types.KindTime:
		unit = decimal.ShortPow10(9 - to.Precision())
	case end == types.Second:
		unit = 1
	default:
		unit = calendar.UnitSize(end)
	}
	return conversion{total: true, cheap: true, kernel: eachRow(func(out, in *vector.Vector, i int) error {
		out.SetInt(i, in.Int(i)/unit*unit)
		return nil
	})}
}

// temporalToNumber gives the seconds of a timestamp or a time, and the count of an interval's last unit.
func temporalToNumber(from, to types.DataType, mode Mode, s conf.Settings) conversion {
	whole, scale := func(micros int64) int64 { return calendar.FloorDiv(micros, calendar.MicrosPerSecond) }, 6
	if from.Kind() == types.KindTime {
		whole, scale = func(nanos int64) int64 { return nanos / 1e9 }, 9
	} else if _, end := from.Units(); isUnitInterval(from) {
		whole, mode = func(n int64) int64 { return n / calendar.UnitSize(end) }, ANSI // An interval's overflow is always an error.
		if end != types.Second {
			scale = 0
		}
	}
	return conversion{nullable: mode != ANSI && isExact(to), kernel: eachRow(func(out, in *vector.Vector, i int) error {
		switch n := in.Int(i); to.Kind() {
		case types.KindBoolean:
			vector.Values[bool](out)[i] = n != 0
		case types.KindFloat:
			vector.Values[float32](out)[i] = float32(float64(n) / calendar.MicrosPerSecond)
		case types.KindDouble:
			vector.Values[float64](out)[i] = float64(n) / calendar.MicrosPerSecond
		case types.KindDecimal:
			if scale == 0 {
				n = whole(n)
			}
			d, ok := decimal.FromInt64(n).Rescale(to.Scale()-scale, decimal.HalfUp)
			if !ok || !d.Fits(to.Precision()) {
				return mode.reject(out, i, OutOfRange(decimal.FromInt64(n).Text(scale), to))
			}
			out.SetDecimal(i, d)
		default:
			if n = whole(n); n > largest(out.Layout) || n < ^largest(out.Layout) {
				return mode.reject(out, i, overflow(Text(in, i, AsString, s), from, to))
			}
			out.SetInt(i, n)
		}
		return nil
	})}
}

// numberToTimestamp takes a number as seconds since 1970, and a boolean as microseconds.
func numberToTimestamp(from types.DataType, mode Mode, s conf.Settings) conversion {
	const most = math.MaxInt64 / calendar.MicrosPerSecond
	return conversion{total: mode == Legacy || !from.IsFloating(), kernel: eachRow(func(out, in *vector.Vector, i int) error {
		micros := &vector.Values[int64](out)[i]
		switch {
		case from.IsFloating():
			seconds := in.Float(i)
			if math.IsNaN(seconds) || math.IsInf(seconds, 0) {
				return mode.reject(out, i, invalidInput(Text(in, i, AsString, s), types.TimestampType))
			}
			if mode != Legacy && math.Abs(seconds*calendar.MicrosPerSecond) > 0x1p63 {
				return mode.reject(out, i, overflow(Text(in, i, AsString, s), from, types.TimestampType))
			}
			*micros = calendar.Saturate(seconds*calendar.MicrosPerSecond, math.MaxInt64)
		case IsDecimal(from):
			d, _ := in.Decimal(i).Rescale(min(6-from.Scale(), 0), decimal.Down) // Dropping digits cannot overflow.
			*micros = int64(d.Lo) * decimal.ShortPow10(max(6-from.Scale(), 0))  // As in Spark, it wraps around.
		case from == types.BooleanType:
			if *micros = 0; vector.Values[bool](in)[i] {
				*micros = 1
			}
		case in.Int(i) > most:
			*micros = math.MaxInt64
		case in.Int(i) < -most:
			*micros = math.MinInt64
		default:
			*micros = in.Int(i) * calendar.MicrosPerSecond
		}
		return nil
	})}
}

// numberToInterval takes an integer or a decimal as a count of the interval's last unit.
func numberToInterval(from, to types.DataType, s conf.Settings) conversion {
	_, end := to.Units()
	unit := decimal.FromInt64(calendar.UnitSize(end))
	return conversion{kernel: eachRow(func(out, in *vector.Vector, i int) error {
		d, ok := decimal.Mul(in.Decimal(i), unit, from.Scale())
		if n := int64(d.Lo); !ok || !d.IsInt64() || n > largest(out.Layout) || n < ^largest(out.Layout) {
			return overflow(Text(in, i, AsString, s), from, to)
		}
		out.SetInt(i, int64(d.Lo))
		return nil
	})}
}
