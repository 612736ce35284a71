package pgcopy

import (
	"encoding/binary"
	"math"

	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// The server counts days and microseconds from the year 2000, in the same calendar as Spark. The ends of its integers
// stand for the infinities.
const (
	microsPerSecond = calendar.MicrosPerSecond
	microsPerDay    = calendar.MicrosPerDay
	epochDays       = 10_957
	epochMicros     = epochDays * microsPerDay
	firstDay        = -2_440_588 // 4714-11-24 BC, which is the server's earliest

	// Spark reads the infinities as 0001-01-03 and as the last millisecond of 9999-12-31, in UTC.
	minusInfinityDay    = -719_160
	infinityDay         = 2_932_896
	minusInfinityMicros = minusInfinityDay * microsPerDay
	infinityMicros      = (infinityDay+1)*microsPerDay - 1000
)

var errTooLate = types.Errorf("DATETIME_OVERFLOW", "it lies after the year 294246")

func datetimeReading(t Type, want types.DataType, zone *calendar.Zone) reading {
	// A value without a zone is in the session's.
	gives := types.TimestampType
	if want == types.TimestampNTZType || want == types.DateType {
		gives, zone = types.TimestampNTZType, calendar.UTC
	}
	switch {
	case t.Kind == "date":
		return reading{"", fixed(4, dateOf), types.DateType}
	case t.Kind == "timestamp":
		return reading{"", fixed(8, timestampIn(zone)), gives}
	case t.Kind == "timestamptz":
		return reading{"", fixed(8, timestampIn(calendar.UTC)), types.TimestampType}
	case t.Kind == "timetz":
		return reading{"", fixed(12, zonedTimeOf), types.TimestampType}
	case want.Kind() == types.KindTime:
		return reading{"", fixed(8, timeOf), types.TimeType(6)}
	}
	// Spark reads a time as a timestamp on 1970-01-01.
	return reading{"", fixed(8, func(b []byte) (int64, error) { return instantIn(zone, int64Of(b)) }), gives}
}

func dateOf(b []byte) (int32, error) {
	days := int32Of(b)
	switch {
	case days == math.MaxInt32:
		return infinityDay, nil
	case days == math.MinInt32:
		return minusInfinityDay, nil
	case days > math.MaxInt32-epochDays:
		return 0, errDamaged
	}
	return days + epochDays, nil
}

func timestampIn(zone *calendar.Zone) func([]byte) (int64, error) {
	return func(b []byte) (int64, error) {
		micros := int64Of(b)
		switch {
		case micros == math.MaxInt64:
			return infinityMicros, nil
		case micros == math.MinInt64:
			return minusInfinityMicros, nil
		case micros > math.MaxInt64-epochMicros:
			return 0, errTooLate
		}
		return instantIn(zone, micros+epochMicros)
	}
}

// instantIn returns the moment at which the clocks of a zone show some time.
func instantIn(zone *calendar.Zone, wallClock int64) (int64, error) {
	if zone == calendar.UTC {
		return wallClock, nil
	}
	micros, ok := zone.Instant(calendar.Split(wallClock))
	if !ok {
		return 0, errTooLate
	}
	return micros, nil
}

// zonedTimeOf reads a time of day and the seconds by which its zone is behind UTC.
func zonedTimeOf(b []byte) (int64, error) {
	return int64Of(b) + int64(int32Of(b[8:]))*microsPerSecond, nil
}

func timeOf(b []byte) (int64, error) {
	micros := int64Of(b)
	if micros < 0 || micros >= microsPerDay {
		return 0, types.Errorf("DATETIME_OVERFLOW", "24:00:00")
	}
	return micros * 1000, nil
}

// datetimeWriting returns the writing to a column of dates or times. A value without a zone is in the session's.
func datetimeWriting(from types.DataType, kind string, zone *calendar.Zone) writing {
	isTimestamp := from == types.TimestampType || from == types.TimestampNTZType
	switch {
	case kind == "time" && from.Kind() == types.KindTime:
		return writingOf(func(v *vector.Vector, i int) (int64, bool) { return v.Int(i) / 1000, true },
			appendInt64, appendTimeText)
	case kind == "time" && isTimestamp:
		return writingOf(then(wallClocks(from, zone), timeOfDay), appendInt64, appendTimeText)
	case kind == "timetz" && isTimestamp:
		return writingOf(instants(from, zone), nil, zonedTimeText(zone))
	case kind == "date" && from == types.DateType:
		return writingOf(then(integers, checkedDay), appendDate, appendDateText)
	case kind == "date" && isTimestamp:
		return writingOf(then(wallClocks(from, zone), dayOf), appendDate, appendDateText)
	case !isTimestamp && from != types.DateType && !from.IsString():
	case kind == "timestamp":
		return writingOf(then(wallClocks(from, zone), checkedTimestamp), appendTimestamp, timestampText(""))
	case kind == "timestamptz":
		return writingOf(then(instants(from, zone), checkedTimestamp), appendTimestamp, timestampText("+00"))
	}
	return writing{}
}

// wallClocks gives what the clocks of a zone show at a date, a timestamp, or the text of one.
func wallClocks(from types.DataType, zone *calendar.Zone) valueFunc[int64] {
	inZone := func(micros int64) (int64, bool) { return zone.Local(micros).Join() }
	switch from {
	case types.TimestampNTZType:
		return integers
	case types.TimestampType:
		return then(integers, inZone)
	case types.DateType:
		return then(integers, func(days int64) (int64, bool) { return calendar.MulAdd(days, microsPerDay, 0) })
	}
	east := calendar.FixedZone(3600)
	return func(v *vector.Vector, i int) (int64, bool) {
		micros, ok := calendar.ParseTimestamp(v.Str(i), calendar.UTC)
		if elsewhere, _ := calendar.ParseTimestamp(v.Str(i), east); ok && elsewhere == micros {
			return inZone(micros) // The text names its own zone.
		}
		return micros, ok
	}
}

func instants(from types.DataType, zone *calendar.Zone) valueFunc[int64] {
	switch {
	case from == types.TimestampType:
		return integers
	case from.IsString():
		return func(v *vector.Vector, i int) (int64, bool) { return calendar.ParseTimestamp(v.Str(i), zone) }
	}
	return then(wallClocks(from, zone), func(micros int64) (int64, bool) { return zone.Instant(calendar.Split(micros)) })
}

func checkedDay(days int64) (int64, bool)         { return days, days >= firstDay }
func checkedTimestamp(micros int64) (int64, bool) { return micros, micros >= firstDay*microsPerDay }

func dayOf(micros int64) (int64, bool)     { return checkedDay(calendar.FloorDiv(micros, microsPerDay)) }
func timeOfDay(micros int64) (int64, bool) { return calendar.FloorMod(micros, microsPerDay), true }

func appendDate(dst []byte, days int64) []byte {
	return binary.BigEndian.AppendUint32(dst, uint32(days-epochDays))
}

func appendTimestamp(dst []byte, micros int64) []byte { return appendInt64(dst, micros-epochMicros) }

func appendTimeText(dst []byte, micros int64) []byte { return calendar.AppendTime(dst, micros*1000) }

func appendDateText(dst []byte, days int64) []byte {
	dst, era := appendDayText(dst, days)
	return append(dst, era...)
}

func timestampText(offset string) func([]byte, int64) []byte {
	return func(dst []byte, micros int64) []byte {
		dst, era := appendDayText(dst, calendar.FloorDiv(micros, microsPerDay))
		dst = appendTimeText(append(dst, ' '), calendar.FloorMod(micros, microsPerDay))
		return append(append(dst, offset...), era...)
	}
}

// appendDayText also returns what must end the value, since the server writes the year 0 as 0001 BC.
func appendDayText(dst []byte, days int64) (_ []byte, era string) {
	year, month, day := calendar.Civil(days)
	if year < 1 {
		year, era = 1-year, " BC"
	}
	dst = decimal.AppendPadded(dst, uint64(year), 4)
	dst = decimal.AppendPadded(append(dst, '-'), uint64(month), 2)
	return decimal.AppendPadded(append(dst, '-'), uint64(day), 2), era
}

// zonedTimeText prints the time of day in a zone at some moment, with the offset that the zone has then.
func zonedTimeText(zone *calendar.Zone) func([]byte, int64) []byte {
	return func(dst []byte, micros int64) []byte {
		offset := zone.Offset(calendar.FloorDiv(micros, microsPerSecond)) * microsPerSecond
		dst = appendTimeText(dst, calendar.FloorMod(calendar.FloorMod(micros, microsPerDay)+offset, microsPerDay))
		if offset < 0 {
			return appendTimeText(append(dst, '-'), -offset)
		}
		return appendTimeText(append(dst, '+'), offset)
	}
}
