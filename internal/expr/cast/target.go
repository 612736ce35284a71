// Package cast converts values between types, and holds Spark's rules on which
// conversions happen unasked. It is not offered to users and may change.
package cast

import "github.com/gosql-engine/gosql/types"

// Class is a family of types that a parameter may accept.
type Class uint8

// The classes, after Spark's abstract types.
const (
	OneType Class = iota // Target.Type alone
	AnyType
	AnyNumeric
	AnyIntegral
	AnyDecimal
	AnyTimestamp
	AnyTime
	AnyYearMonthInterval
	AnyDayTimeInterval
	AnyArray
	AnyMap
	AnyStruct
)

// Target is a type, or a class of types, that a value may be cast to unasked.
type Target struct {
	Class Class
	Type  types.DataType
}

// Exactly returns the target that is t alone.
func Exactly(t types.DataType) Target { return Target{Type: t} }

func (t Target) String() string {
	return [...]string{
		t.Type.SQL(), "any type", "a number", "an integer", "a decimal", "a timestamp", "a time",
		"a year-month interval", "a day-time interval", "an array", "a map", "a struct",
	}[t.Class]
}
