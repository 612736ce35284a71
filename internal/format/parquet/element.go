package parquet

import "fmt"

// physical is how values are stored.
type physical int

const (
	physBoolean physical = iota
	physInt32
	physInt64
	physInt96
	physFloat
	physDouble
	physBytes
	physFixed
	physGroup physical = -1
)

func (p physical) String() string {
	return [...]string{"group", "BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"}[p+1]
}

// annotation is what stored values mean. Its values are the field ids of the LogicalType union.
type annotation int

const (
	asPlain annotation = iota
	asString
	asMap
	asList
	asEnum
	asDecimal
	asDate
	asTime
	asTimestamp
	asInterval
	asInteger
	asUnknown
	asJSON
	asBSON
	asUUID
	asFloat16
	asVariant
	asGeometry
	asGeography

	// Parquet has no annotation for these, so writers tell them in a note.
	asDuration annotation = -1
	asInt128   annotation = -2
)

func (a annotation) String() string {
	names := [...]string{
		"", "STRING", "MAP", "LIST", "ENUM", "DECIMAL", "DATE", "TIME", "TIMESTAMP", "INTERVAL", "INTEGER",
		"UNKNOWN", "JSON", "BSON", "UUID", "FLOAT16", "VARIANT", "GEOMETRY", "GEOGRAPHY",
	}
	if name, ok := map[annotation]string{asDuration: "duration", asInt128: "Int128"}[a]; ok {
		return name
	}
	if a < 0 || int(a) >= len(names) {
		return fmt.Sprintf("logical type %d", int(a))
	}
	return names[a]
}

// The units of time, and the repetitions of a field.
const (
	millis, micros, nanos        = 1, 2, 3
	seconds                      = -1 // of a duration
	required, optional, repeated = 0, 1, 2
)

// element is one entry of a file's schema, which lists its tree depth first.
type element struct {
	name       string
	physical   physical
	length     int // of a fixed-length byte array
	repetition int
	children   int
	id         int32 // the field id, or 0 for none

	annotation       annotation
	precision, scale int
	bits             int // of an integer
	unsigned         bool
	unit             int
	local            bool // not adjusted to UTC
}

// describe names the element's type in messages.
func (e *element) describe() string {
	switch e.annotation {
	case asPlain:
		return e.physical.String()
	case asDecimal:
		return fmt.Sprintf("%s (DECIMAL(%d,%d))", e.physical, e.precision, e.scale)
	case asTime, asTimestamp:
		unit := map[int]string{millis: "milliseconds", micros: "microseconds", nanos: "nanoseconds"}[e.unit]
		if !e.local {
			unit += ", adjusted to UTC"
		}
		return fmt.Sprintf("%s (%s in %s)", e.physical, e.annotation, unit)
	default:
		return fmt.Sprintf("%s (%s)", e.physical, e.annotation)
	}
}

// width returns the bytes of one PLAIN value, or 0 if that is not fixed.
func (e *element) width() int {
	return [...]int{physInt32: 4, physInt64: 8, physInt96: 12, physFloat: 4, physDouble: 8, physFixed: e.length}[e.physical]
}

func parseElement(t *thrift) element {
	e, converted, named := element{physical: physGroup}, -1, false
	for id := range t.fields() {
		switch id {
		case 1:
			e.physical = physical(t.int())
		case 2:
			e.length = t.int()
		case 3:
			e.repetition = t.int()
		case 4:
			e.name, named = string(t.bytes()), true
		case 5:
			e.children = t.int()
		case 6:
			converted = t.int()
		case 7:
			e.scale = t.int()
		case 8:
			e.precision = t.int()
		case 9:
			e.id = int32(t.int())
		case 10:
			e.parseAnnotation(t)
		}
	}
	if e.annotation == asPlain {
		e.setConverted(converted)
	}
	if e.children > 0 {
		e.physical = physGroup
	}
	if !named || e.physical < physGroup || e.physical > physFixed || e.physical == physFixed && e.length <= 0 || e.repetition < required || e.repetition > repeated {
		t.fail(errGarbled)
	}
	return e
}

func (e *element) parseAnnotation(t *thrift) {
	for kind := range t.fields() {
		if e.annotation = annotation(kind); kind < 0 {
			t.fail(errGarbled)
		}
		timed := e.annotation == asTime || e.annotation == asTimestamp
		for id := range t.fields() {
			switch {
			case e.annotation == asDecimal && id == 1:
				e.scale = t.int()
			case e.annotation == asDecimal && id == 2:
				e.precision = t.int()
			case e.annotation == asInteger && id == 1:
				e.bits = t.int()
			case e.annotation == asInteger && id == 2:
				e.unsigned = !t.bool()
			case timed && id == 1:
				e.local = !t.bool()
			case timed && id == 2:
				for unit := range t.fields() {
					e.unit = max(unit, 0)
				}
			}
		}
	}
}

// setConverted takes the annotation from the older ConvertedType.
func (e *element) setConverted(converted int) {
	annotations := [...]annotation{
		asString, asMap, asMap, asList, asEnum, asDecimal, asDate, asTime, asTime, asTimestamp, asTimestamp,
		asInteger, asInteger, asInteger, asInteger, asInteger, asInteger, asInteger, asInteger, asJSON, asBSON, asInterval,
	}
	if converted < 0 || converted >= len(annotations) {
		return
	}
	const firstTime, firstUnsigned = 7, 11
	switch e.annotation = annotations[converted]; e.annotation {
	case asTime, asTimestamp:
		e.unit = millis + (converted-firstTime)%2
	case asInteger:
		e.bits, e.unsigned = 8<<((converted-firstUnsigned)%4), converted < firstUnsigned+4
	default:
	}
}
