package types

import (
	"bytes"
	"cmp"
	"encoding/json"
)

// Variant is a value of the type variant, which is like JSON but may also hold
// dates, timestamps and binary data. One that a query returned keeps those when it
// is passed back. The zero value is the variant null, which is not SQL's NULL.
type Variant struct {
	// Package gotype has a struct with the same fields.
	json    string
	encoded string //nolint:unused // The engine's form, if it came from there, which gotype reads and writes.
}

// ParseVariant reads JSON.
func ParseVariant(text string) (Variant, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return Variant{}, Errorf("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION", "a variant needs JSON: %w", err)
	}
	return Variant{json: compact.String()}, nil
}

// String returns v as JSON, with any timestamp in UTC.
func (v Variant) String() string { return cmp.Or(v.json, "null") }

// Unmarshal stores v in a Go value, as [json.Unmarshal] does.
func (v Variant) Unmarshal(into any) error { return json.Unmarshal([]byte(v.String()), into) }

// MarshalJSON returns what String does.
func (v Variant) MarshalJSON() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalJSON reads what [ParseVariant] does.
func (v *Variant) UnmarshalJSON(text []byte) (err error) {
	*v, err = ParseVariant(string(text))
	return err
}
