package types

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"
)

// MarshalJSON returns the row as an object with its fields in order, NULLs included. Each value is as
// [json.Marshal] writes its Go type, so a [Decimal] is a string and loses no digit. As in Spark's to_json,
// a map is an object whose keys are made text, and NaN and the infinities are the strings "NaN", "Infinity" and "-Infinity".
func (r Row) MarshalJSON() ([]byte, error) {
	if len(r.values) != r.fields.NumFields() {
		return nil, fmt.Errorf("types: a Row has %d values for %d fields", len(r.values), r.fields.NumFields())
	}
	entries := make([]MapEntry, len(r.values))
	for i, value := range r.values {
		entries[i] = MapEntry{r.fields.Field(i).Name, value}
	}
	return appendObject(nil, entries)
}

// UnmarshalJSON fails, since JSON does not tell the SQL types of its values. Read into a struct or a map.
func (*Row) UnmarshalJSON([]byte) error {
	return errors.New("types: JSON does not tell the types of a Row's values: read it into a struct or a map")
}

// MarshalText returns what String does, so a [Schema] has its types in JSON.
func (t DataType) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

func appendObject(out []byte, entries []MapEntry) ([]byte, error) {
	out = append(out, '{')
	for i, entry := range entries {
		if i > 0 {
			out = append(out, ',')
		}
		key, err := appendJSON(nil, entry.Key)
		if err == nil && key[0] != '"' {
			key, err = json.Marshal(string(key))
		}
		if err != nil {
			return nil, err
		}
		out = append(append(out, key...), ':')
		if out, err = appendJSON(out, entry.Value); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func appendArray(out []byte, elements []any) (_ []byte, err error) {
	out = append(out, '[')
	for i, element := range elements {
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = appendJSON(out, element); err != nil {
			return nil, err
		}
	}
	return append(out, ']'), nil
}

func appendJSON(out []byte, value any) ([]byte, error) {
	switch v := value.(type) {
	case []MapEntry:
		return appendObject(out, v)
	case []any:
		return appendArray(out, v)
	case float32:
		value = orName(value, float64(v))
	case float64:
		value = orName(value, v)
	case time.Time:
		value = v.Format(time.RFC3339Nano) // Its own method refuses a year past 9999.
	}
	text, err := json.Marshal(value)
	return append(out, text...), err
}

// orName returns value, or the name of its number if JSON has no such number.
func orName(value any, number float64) any {
	switch {
	case math.IsNaN(number):
		return "NaN"
	case math.IsInf(number, 1):
		return "Infinity"
	case math.IsInf(number, -1):
		return "-Infinity"
	}
	return value
}
