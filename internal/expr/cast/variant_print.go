package cast

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"strconv"

	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/value/variant"
	"github.com/gosql-engine/gosql/internal/vector"
)

// printVariant is the Printer of variants. As in Spark, their timestamps are in UTC.
func printVariant(dst []byte, v *vector.Vector, i int) []byte {
	return AppendVariant(dst, variant.Value(v.Str(i)), calendar.UTC)
}

// AppendVariant adds v as JSON, with timestamps in zone.
func AppendVariant(dst []byte, v variant.Value, zone *calendar.Zone) []byte {
	switch v.Kind() {
	case variant.Null:
		return append(dst, "null"...)
	case variant.Bool:
		return strconv.AppendBool(dst, v.Int() != 0)
	case variant.Long:
		return strconv.AppendInt(dst, v.Int(), 10)
	case variant.Decimal:
		unscaled, scale := v.Decimal()
		return unscaled.Append(dst, scale)
	case variant.String:
		return jsontext.AppendQuoted(dst, v.Text())
	case variant.Array:
		dst = append(dst, '[')
		for element := range v.Elements() {
			dst = append(AppendVariant(dst, element, zone), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), ']')
	case variant.Object:
		dst = append(dst, '{')
		for key, member := range v.Members() {
			dst = append(AppendVariant(append(jsontext.AppendQuoted(dst, key), ':'), member, zone), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), '}')
	case variant.Float, variant.Double:
		if f := v.Float(); !math.IsNaN(f) && !math.IsInf(f, 0) {
			return appendFloat(dst, f, 8*vector.LayoutOf(v.Type()).Width())
		}
	default:
	}
	return append(appendVariantText(append(dst, '"'), v, zone), '"')
}

// appendVariantText prints the scalars that JSON can hold only as strings.
func appendVariantText(dst []byte, v variant.Value, zone *calendar.Zone) []byte {
	switch v.Kind() {
	case variant.Binary:
		return base64.StdEncoding.AppendEncode(dst, []byte(v.Text()))
	case variant.Date:
		return calendar.AppendDate(dst, int32(v.Int()))
	case variant.TimestampNTZ:
		return calendar.AppendTimestamp(dst, v.Int(), calendar.UTC)
	case variant.Timestamp:
		minutes, sign := zone.Offset(calendar.FloorDiv(v.Int(), calendar.MicrosPerSecond))/60, '+'
		if minutes < 0 {
			minutes, sign = -minutes, '-'
		}
		return fmt.Appendf(calendar.AppendTimestamp(dst, v.Int(), zone), "%c%02d:%02d", sign, minutes/60, minutes%60)
	default:
		return AppendDouble(dst, v.Float())
	}
}
