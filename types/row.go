package types

import (
	"fmt"
	"slices"
	"strings"
)

// Row is the values of a row or a struct whose shape is known only at run time.
// Each value has the Go type that stands for its SQL type, and NULL is nil:
//
//	boolean                         bool
//	tinyint, smallint, int, bigint  int8, int16, int32, int64
//	float, double, decimal          float32, float64, Decimal
//	string, binary                  string, []byte
//	date, time                      Date, Time
//	timestamp, timestamp_ntz        time.Time, TimestampNTZ
//	intervals                       YearMonthInterval, time.Duration, CalendarInterval
//	variant                         Variant
//	array, map, struct              []any, []MapEntry, Row
type Row struct {
	fields DataType
	values []any
}

// MapEntry is a key and its value. A map is a list of them, since it has an order and its keys need not be comparable in Go.
type MapEntry struct{ Key, Value any }

// NewRow returns a row that has one value for each field of a struct type.
func NewRow(structType DataType, values ...any) Row { return Row{structType, values} }

// Schema returns the names and types of the values.
func (r Row) Schema() Schema { return r.fields.Fields() }

// Len returns the number of values.
func (r Row) Len() int { return len(r.values) }

// Get returns value i. It panics unless 0 <= i < r.Len().
func (r Row) Get(i int) any { return r.values[i] }

// Values returns a copy of the list of values.
func (r Row) Values() []any { return slices.Clone(r.values) }

// Lookup returns the value of the first field with that very name, or else with it in any letter case.
func (r Row) Lookup(name string) (value any, found bool) {
	for i := range r.fields.NumFields() {
		switch field := r.fields.Field(i).Name; {
		case field == name:
			return r.values[i], true
		case !found && strings.EqualFold(field, name):
			value, found = r.values[i], true
		}
	}
	return value, found
}

// String returns the values as in [spark,11].
func (r Row) String() string {
	parts := make([]string, len(r.values))
	for i, value := range r.values {
		if parts[i] = "null"; value != nil {
			parts[i] = fmt.Sprint(value)
		}
	}
	return "[" + strings.Join(parts, ",") + "]"
}
