package parquet

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/types"
)

const sparkSchemaKey = "org.apache.spark.sql.parquet.row.metadata"

// appendElements adds the schema of a field. All but a map's keys are optional, whatever their type promises.
func appendElements(list []element, name string, t types.DataType, repetition int) []element {
	e := element{name: name, physical: physGroup, repetition: repetition, children: 1}
	switch t.Kind() {
	case types.KindArray:
		e.annotation = asList
		list = append(list, e, element{name: "list", physical: physGroup, repetition: repeated, children: 1})
		return appendElements(list, "element", t.Element(), optional)
	case types.KindMap:
		e.annotation = asMap
		list = append(list, e, element{name: "key_value", physical: physGroup, repetition: repeated, children: 2})
		return appendElements(appendElements(list, "key", t.Key(), required), "value", t.Value(), optional)
	case types.KindVariant:
		e.annotation, e.children = asVariant, storedVariant.NumFields()
		return appendElements(appendElements(append(list, e), "value", types.BinaryType, required), "metadata", types.BinaryType, required)
	case types.KindStruct:
		e.children = t.NumFields()
		list = append(list, e)
		for _, f := range t.Fields() {
			list = appendElements(list, f.Name, f.Type, optional)
		}
		return list
	default:
		e = leafElement(t)
		e.name, e.repetition = name, repetition
		return append(list, e)
	}
}

func leafElement(t types.DataType) element {
	switch t.Kind() {
	case types.KindNull:
		return element{physical: physBoolean, annotation: asUnknown}
	case types.KindBoolean:
		return element{physical: physBoolean}
	case types.KindByte:
		return element{physical: physInt32, annotation: asInteger, bits: 8}
	case types.KindShort:
		return element{physical: physInt32, annotation: asInteger, bits: 16}
	case types.KindInteger, types.KindYearMonthInterval:
		return element{physical: physInt32}
	case types.KindLong, types.KindDayTimeInterval:
		return element{physical: physInt64}
	case types.KindFloat:
		return element{physical: physFloat}
	case types.KindDouble:
		return element{physical: physDouble}
	case types.KindDate:
		return element{physical: physInt32, annotation: asDate}
	case types.KindTimestamp, types.KindTimestampNTZ:
		return element{physical: physInt64, annotation: asTimestamp, unit: micros, local: t == types.TimestampNTZType}
	case types.KindTime:
		return element{physical: physInt64, annotation: asTime, unit: micros, local: true}
	case types.KindDecimal:
		e := element{physical: physInt32, annotation: asDecimal, precision: t.Precision(), scale: t.Scale()}
		if e.precision > decimal.MaxShort {
			e.physical, e.length = physFixed, int(math.Ceil((float64(e.precision)*math.Log2(10)+1)/8))
		} else if e.precision > 9 {
			e.physical = physInt64
		}
		return e
	case types.KindBinary:
		return element{physical: physBytes}
	default:
		return element{physical: physBytes, annotation: asString}
	}
}

// storeTimestamps gives the elements of the type TIMESTAMP the form that spark.sql.parquet.outputTimestampType names.
func storeTimestamps(elements []element, form string) {
	for i := range elements {
		switch e := &elements[i]; {
		case e.annotation != asTimestamp || e.local:
		case form == "INT96":
			e.physical, e.annotation = physInt96, asPlain
		case form == "TIMESTAMP_MILLIS":
			e.unit = millis
		}
	}
}

func (e *element) write(w *thriftWriter, root bool) {
	if e.physical != physGroup {
		w.int(1, int(e.physical))
	}
	if e.length > 0 {
		w.int(2, e.length)
	}
	if !root {
		w.int(3, e.repetition)
	}
	if w.string(4, e.name); e.physical == physGroup {
		w.int(5, e.children)
	}
	// Older readers know only the ConvertedType. It cannot say that a time is local, but the format wants it even then.
	converted, ok := map[annotation]int{
		asString: 0, asMap: 1, asList: 3, asDecimal: 5, asDate: 6,
		asTime: 7 + e.unit - millis, asTimestamp: 9 + e.unit - millis, asInteger: 14 + e.bits/8,
	}[e.annotation]
	if ok {
		w.int(6, converted)
	}
	if e.annotation == asDecimal {
		w.int(7, e.scale)
		w.int(8, e.precision)
	}
	if e.id != 0 {
		w.int(9, int(e.id))
	}
	if e.annotation != asPlain {
		w.group(10, func() { w.group(int(e.annotation), func() { e.writeAnnotation(w) }) })
	}
}

func (e *element) writeAnnotation(w *thriftWriter) {
	switch e.annotation {
	case asDecimal:
		w.int(1, e.scale)
		w.int(2, e.precision)
	case asInteger:
		w.byte(1, e.bits)
		w.bool(2, true)
	case asTime, asTimestamp:
		w.bool(1, !e.local)
		w.group(2, func() { w.group(e.unit, nil) })
	case asVariant:
		w.byte(1, 1)
	default:
	}
}

// newSparkNote returns the schema in Spark's JSON, or "" if Parquet's own says it all.
func newSparkNote(t types.DataType) (string, error) {
	needed := []types.Kind{types.KindNull, types.KindYearMonthInterval, types.KindDayTimeInterval, types.KindTime, types.KindVariant}
	for part := range t.Walk() {
		if slices.Contains(needed, part.Kind()) {
			note, err := json.Marshal(sparkJSON(t))
			return string(note), err
		}
	}
	return "", nil
}

func sparkJSON(t types.DataType) any {
	type object = map[string]any
	switch t.Kind() {
	case types.KindArray:
		return object{"type": "array", "elementType": sparkJSON(t.Element()), "containsNull": true}
	case types.KindMap:
		return object{"type": "map", "keyType": sparkJSON(t.Key()), "valueType": sparkJSON(t.Value()), "valueContainsNull": true}
	case types.KindStruct:
		var fields []object
		for _, f := range t.Fields() {
			fields = append(fields, object{"name": f.Name, "type": sparkJSON(f.Type), "nullable": true, "metadata": object{}})
		}
		return object{"type": "struct", "fields": fields}
	case types.KindByte, types.KindShort, types.KindInteger, types.KindLong:
		return [...]string{"byte", "short", "integer", "long"}[t.Kind()-types.KindByte]
	case types.KindChar, types.KindVarchar:
		return "string"
	default:
		return t.String()
	}
}
