package types

import (
	"fmt"
	"time"
)

// A timestamp is a [time.Time] and a day-time interval a [time.Duration]. The
// types here stand for the rest.

// Date is a day of the Gregorian calendar, in no time zone.
type Date struct {
	Year  int
	Month time.Month
	Day   int
}

// DateOf returns the day that t has in its own zone.
func DateOf(t time.Time) Date {
	year, month, day := t.Date()
	return Date{year, month, day}
}

// In returns the start of the day in a zone.
func (d Date) In(zone *time.Location) time.Time { return TimestampNTZ{Date: d}.In(zone) }

// String returns the date as in 2024-03-09.
func (d Date) String() string { return d.In(time.UTC).Format(time.DateOnly) }

// MarshalText returns what String does.
func (d Date) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what String returns.
func (d *Date) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.DateOnly, string(text))
	*d = DateOf(t)
	return err
}

// Time is a time of day.
type Time struct{ Hour, Minute, Second, Nanosecond int }

// String returns the time as in 17:05:00.25.
func (t Time) String() string { return TimestampNTZ{Time: t}.In(time.UTC).Format("15:04:05.999999999") }

// MarshalText returns what String does.
func (t Time) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what String returns.
func (t *Time) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.TimeOnly, string(text))
	*t = TimestampNTZOf(parsed).Time
	return err
}

// TimestampNTZ is what a calendar and a clock show, in no time zone.
type TimestampNTZ struct {
	Date Date
	Time Time
}

// TimestampNTZOf returns the date and time that t has in its own zone.
func TimestampNTZOf(t time.Time) TimestampNTZ {
	hour, minute, second := t.Clock()
	return TimestampNTZ{DateOf(t), Time{hour, minute, second, t.Nanosecond()}}
}

// In returns the moment at which a zone shows this date and time.
func (t TimestampNTZ) In(zone *time.Location) time.Time {
	return time.Date(t.Date.Year, t.Date.Month, t.Date.Day, t.Time.Hour, t.Time.Minute, t.Time.Second, t.Time.Nanosecond, zone)
}

// String returns the timestamp as in 2024-03-09 17:05:00.25.
func (t TimestampNTZ) String() string { return t.Date.String() + " " + t.Time.String() }

// MarshalText returns what String does.
func (t TimestampNTZ) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads what String returns.
func (t *TimestampNTZ) UnmarshalText(text []byte) error {
	parsed, err := time.Parse(time.DateTime, string(text))
	*t = TimestampNTZOf(parsed)
	return err
}

// YearMonthInterval is a number of months.
type YearMonthInterval int32

// String returns years and months, as in -1-6.
func (m YearMonthInterval) String() string {
	sign, months := "", int64(m)
	if m < 0 {
		sign, months = "-", -months
	}
	return fmt.Sprintf("%s%d-%d", sign, months/12, months%12)
}

// CalendarInterval is a value of Spark's older interval type, whose parts do not convert into each other.
type CalendarInterval struct {
	Months, Days int32
	Microseconds int64
}
