package record

import (
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/value/variant"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Setter writes the value that text stands for into row i, and reports whether there is one.
type Setter func(out *vector.Vector, i int, text string) bool

// NewSetter returns the Setter for an integer, a decimal, a datetime or an interval.
func (o *Options) NewSetter(t types.DataType) (Setter, error) {
	switch t.Kind() {
	case types.KindByte:
		return setInteger[int8](8), nil
	case types.KindShort:
		return setInteger[int16](16), nil
	case types.KindInteger:
		return setInteger[int32](32), nil
	case types.KindLong:
		return setInteger[int64](64), nil
	case types.KindDecimal:
		return o.decimalSetter(), nil
	case types.KindCalendarInterval:
		return func(out *vector.Vector, i int, text string) bool {
			value, _, _, err := calendar.ParseCalendarInterval(text)
			if vector.Values[vector.Interval](out)[i] = value; err != nil {
				out.SetNull(i) // Spark does not count it as malformed.
			}
			return true
		}, nil
	case types.KindYearMonthInterval, types.KindDayTimeInterval:
		return func(out *vector.Vector, i int, text string) bool {
			n, err := calendar.ParseInterval(text, t)
			out.SetInt(i, n)
			return err == nil
		}, nil
	default:
		parse, err := o.DatetimeParser(t)
		return func(out *vector.Vector, i int, text string) bool {
			n, ok := parse(text)
			out.SetInt(i, n)
			return ok
		}, err
	}
}

func setInteger[T vector.Integer](bits int) Setter {
	return func(out *vector.Vector, i int, text string) bool {
		n, ok := cast.ParseInt(text, bits)
		vector.Values[T](out)[i] = T(n)
		return ok
	}
}

// ShortNumber reads -?digits[.digits] with up to 18 digits, as most numbers in files are.
func ShortNumber(text string) (unscaled int64, scale int, ok bool) {
	negative := text != "" && text[0] == '-'
	if negative {
		text = text[1:]
	}
	if text == "" || len(text) > decimal.MaxShort {
		return 0, 0, false
	}
	for i := range len(text) {
		if digit := text[i] - '0'; digit < 10 {
			unscaled = unscaled*10 + int64(digit)
		} else if text[i] == '.' && scale == 0 && i+1 < len(text) {
			scale = len(text) - i - 1
		} else {
			return 0, 0, false
		}
	}
	if negative {
		unscaled = -unscaled
	}
	return unscaled, scale, true
}

// ParseFloat reads a float of 32 or 64 bits as Java does.
func ParseFloat(text string, bits int) (float64, bool) {
	if n, scale, ok := ShortNumber(text); ok && bits == 64 {
		return ShortFloat(text, n, scale)
	}
	return cast.ParseJavaFloat(text, bits)
}

// ShortFloat returns the double for a text that [ShortNumber] has read.
func ShortFloat(text string, unscaled int64, scale int) (float64, bool) {
	// Both operands are exact, so the quotient is rounded once. Zero would lose its sign.
	if max(unscaled, -unscaled) < 1<<53 && (unscaled != 0 || text[0] != '-') {
		return float64(unscaled) / float64(decimal.ShortPow10(scale)), true
	}
	f, err := strconv.ParseFloat(text, 64)
	return f, err == nil
}

// SetFloat writes row i of a float or double vector.
func SetFloat(out *vector.Vector, i int, f float64) {
	if out.Layout == vector.Float32 {
		vector.Values[float32](out)[i] = float32(f)
	} else {
		vector.Values[float64](out)[i] = f
	}
}

// SetDecimal is the Setter for a decimal that is written in no locale.
func SetDecimal(out *vector.Vector, i int, text string) bool {
	precision, scale := out.Type.Precision(), out.Type.Scale()
	if n, given, ok := ShortNumber(text); ok && given <= scale && out.Layout == vector.Int64 {
		vector.Values[int64](out)[i] = n * decimal.ShortPow10(scale-given)
		return max(n, -n) < decimal.ShortPow10(precision-scale+given)
	}
	d, ok := decimal.Parse(text, precision, scale)
	out.SetDecimal(i, d)
	return ok
}

func (o *Options) decimalSetter() Setter {
	return func(out *vector.Vector, i int, text string) bool {
		return o.locale.point == "." && SetDecimal(out, i, text) || SetDecimal(out, i, o.locale.plain(text))
	}
}

// ScanDecimal reads a number in the options' locale.
func (o *Options) ScanDecimal(text string) (decimal.Numeral, bool) {
	return decimal.Scan(o.locale.plain(text))
}

// DatetimeParser returns the reader of a date, time or timestamp type: by its pattern, or else as a cast.
func (o *Options) DatetimeParser(t types.DataType) (func(string) (int64, bool), error) {
	lenient := o.castParser(t)
	pattern, ok := o.Patterns[t.Kind()]
	if !ok {
		return lenient, nil
	}
	p, err := calendar.NewParser(pattern)
	if err != nil {
		return nil, err
	}
	fallback := o.Fallback && (t == types.DateType || t == types.TimestampType)
	return func(text string) (int64, bool) {
		if n, ok := p.Parse(text, t, o.Zone); ok || !fallback {
			return n, ok
		}
		return lenient(text)
	}, o.locale.check(pattern)
}

// ISODate reads exactly yyyy-MM-dd.
func ISODate(text string) (int64, bool) {
	if len(text) != len("yyyy-MM-dd") || text[4] != '-' || text[7] != '-' {
		return 0, false
	}
	y0, y1, y2, y3, m0, m1, d0, d1 := text[0]-'0', text[1]-'0', text[2]-'0', text[3]-'0', text[5]-'0', text[6]-'0', text[8]-'0', text[9]-'0'
	year, month, day := int64(y0*10+y1)*100+int64(y2*10+y3), int(m0*10+m1), int(d0*10+d1)
	if max(y0, y1, y2, y3, m0, m1, d0, d1) > 9 || !calendar.ValidDate(year, month, day) {
		return 0, false
	}
	return calendar.Days(year, month, day), true
}

func (o *Options) castParser(t types.DataType) func(string) (int64, bool) {
	switch t.Kind() {
	case types.KindDate:
		return func(text string) (int64, bool) {
			if days, ok := ISODate(text); ok {
				return days, true
			}
			days, ok := calendar.ParseDate(text)
			return int64(days), ok
		}
	case types.KindTimestamp:
		return func(text string) (int64, bool) {
			if local, isUTC, ok := ISOStamp(text); ok && isUTC {
				return local.Join()
			} else if ok {
				return o.Zone.Instant(local)
			}
			if micros, ok := calendar.ParseTimestamp(text, o.Zone); ok || !strings.Contains(text, "GMT") {
				return micros, ok
			}
			return calendar.ParseTimestamp(strings.Replace(text, "GMT", "", 1), o.Zone)
		}
	case types.KindTimestampNTZ:
		return func(text string) (int64, bool) {
			stamp, ok := calendar.ParseStamp(text)
			if !ok || stamp.Zone != nil || stamp.TimeOnly {
				return 0, false
			}
			return stamp.Join()
		}
	default:
		return func(text string) (int64, bool) {
			nanos, ok := calendar.ParseTime(text)
			return calendar.TruncateTime(nanos, t.Precision()), ok
		}
	}
}

var defaultPatterns = map[types.Kind]string{
	types.KindTimestamp: "yyyy-MM-dd'T'HH:mm:ss.SSSXXX", types.KindTimestampNTZ: "yyyy-MM-dd'T'HH:mm:ss.SSS",
}

// NewPrinter returns how values of a type that is not nested are written, without any quotes. It meets no NULL.
func (o *Options) NewPrinter(t types.DataType) (cast.Printer, error) {
	pattern, ok := o.Patterns[t.Kind()]
	if !ok {
		pattern, ok = defaultPatterns[t.Kind()]
	}
	switch {
	case ok:
		p, err := calendar.NewPrinter(pattern, t, o.Zone)
		if err != nil {
			return nil, err
		}
		return func(dst []byte, v *vector.Vector, i int) []byte { return p.Append(dst, v.Int(i)) }, o.locale.check(pattern)
	case t.Kind() == types.KindDecimal:
		return func(dst []byte, v *vector.Vector, i int) []byte { return v.Decimal(i).AppendScientific(dst, t.Scale()) }, nil
	case t.IsIntegral():
		return func(dst []byte, v *vector.Vector, i int) []byte { return decimal.AppendInt(dst, v.Int(i)) }, nil
	case t == types.BinaryType:
		return cast.NewPrinter(t, cast.AsHive, o.Settings), nil
	case t == types.VariantType:
		return func(dst []byte, v *vector.Vector, i int) []byte {
			return cast.AppendVariant(dst, variant.Value(v.Str(i)), o.Zone)
		}, nil
	}
	return cast.NewPrinter(t, cast.AsString, o.Settings), nil
}
