package header

import (
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
)

const (
	maxDepth   = 200
	mostDigits = 38 // of 128 bits
)

// Field is a column or a part of one.
type Field struct {
	Name string
	// Type is nil if the field or a part of it has a type that is not read. It leaves out dictionaries.
	Type arrow.DataType
	// Unread names that type.
	Unread string
	Kids   []Field
	// DecimalBytes is the stored width of a decimal. Its Type has 128 bits whatever that is, as has Polars' Int128.
	DecimalBytes int
	IsUUID       bool // stored as 16 bytes, though its Type is a string
	IsInt128     bool

	// Codes is the type of the indexes of a field that has a dictionary, and otherwise nil.
	Codes        arrow.DataType
	DictionaryID int64

	// Buffers is how many a batch has for the field's own values, or -1 if that is not known.
	Buffers         int
	IsView, IsUnion bool
}

// The members of the union Type.
const (
	typeNull = iota + 1
	typeInt
	typeFloat
	typeBinary
	typeString
	typeBool
	typeDecimal
	typeDate
	typeTime
	typeTimestamp
	typeInterval
	typeList
	typeStruct
	typeUnion
	typeFixedBinary
	typeFixedList
	typeMap
	typeDuration
	typeLargeBinary
	typeLargeString
	typeLargeList
	typeRunEnd
	typeBinaryView
	typeStringView
	typeListView
	typeLargeListView
)

// schemaReader counts what it reads, since tables may share their parts and so stand for any number of them.
type schemaReader struct{ budget int }

func readSchema(t *table) ([]Field, error) {
	if t.GetInt16Slot(slot(0), 0) != 0 {
		return nil, errors.New("its values are big-endian, which is not supported")
	}
	const smallestTable = 8
	r := schemaReader{len(t.Bytes) / smallestTable}
	return r.fields(t, 1, 0), nil
}

func (r *schemaReader) tables(parent *table, n int) []*table {
	var tables []*table
	for _, at := range parent.list(n, 4) {
		if r.budget--; r.budget < 0 {
			panic(ErrGarbled)
		}
		tables = append(tables, parent.at(at))
	}
	return tables
}

func (r *schemaReader) fields(parent *table, n, depth int) []Field {
	if depth > maxDepth {
		panic(ErrGarbled)
	}
	var fields []Field
	for _, t := range r.tables(parent, n) {
		f := Field{Name: t.text(0), Kids: r.fields(t, 5, depth+1)}
		for _, pair := range r.tables(t, 6) {
			if pair.text(0) == "ARROW:extension:name" {
				f.IsUUID = pair.text(1) == "arrow.uuid"
			}
		}
		if t.offset(4) != 0 {
			encoding := t.child(4)
			f.DictionaryID, f.Codes = encoding.GetInt64Slot(slot(0), 0), arrow.PrimitiveTypes.Int32
			if encoding.offset(1) != 0 {
				f.Codes = integerType(encoding.child(1))
			}
		}
		f.setType(int(t.GetByteSlot(slot(2), 0)), t.child(3))
		stored, isFixed := f.Type.(*arrow.FixedSizeBinaryType)
		if f.IsUUID = f.IsUUID && isFixed && stored.ByteWidth == 16; f.IsUUID {
			f.Type = arrow.BinaryTypes.String
		}
		fields = append(fields, f)
	}
	return fields
}

var plainTypes = map[int]arrow.DataType{
	typeNull: arrow.Null, typeBool: arrow.FixedWidthTypes.Boolean,
	typeBinary: arrow.BinaryTypes.Binary, typeString: arrow.BinaryTypes.String,
	typeLargeBinary: arrow.BinaryTypes.LargeBinary, typeLargeString: arrow.BinaryTypes.LargeString,
	typeBinaryView: arrow.BinaryTypes.BinaryView, typeStringView: arrow.BinaryTypes.StringView,
}

func (f *Field) setType(kind int, t *table) {
	f.IsView, f.IsUnion = kind == typeBinaryView || kind == typeStringView, kind == typeUnion
	f.Buffers = countBuffers(kind, t)
	unread := slices.IndexFunc(f.Kids, func(kid Field) bool { return kid.Type == nil })
	switch {
	case f.Buffers < 0:
		f.Unread = fmt.Sprintf("type %d", kind)
	case f.IsUnion:
		f.Unread = "union"
	case kind == typeFixedList && t.GetInt32Slot(slot(0), 0) == 0:
		f.Unread = "list of the fixed size 0"
	case unread >= 0:
		f.Unread = f.Kids[unread].Unread
	case kind == typeStruct || len(f.Kids) > 0:
		f.Type = nestedType(kind, t, f.Kids)
	case kind == typeDecimal:
		f.setDecimal(t.GetInt32Slot(slot(0), 0), t.GetInt32Slot(slot(1), 0), t.GetInt32Slot(slot(2), 128))
	case kind == typeInt && t.GetInt32Slot(slot(0), 0) == 128 && t.GetBoolSlot(slot(1), false):
		f.setDecimal(mostDigits, 0, 128)
		f.IsInt128 = true
	case kind == typeInt && t.GetInt32Slot(slot(0), 0) > 64:
		f.Unread = fmt.Sprintf("integer of %d bits", t.GetInt32Slot(slot(0), 0))
	default:
		f.Type = scalarType(kind, t)
	}
}

func countBuffers(kind int, t *table) int {
	switch kind {
	case typeNull, typeRunEnd:
		return 0
	case typeStruct, typeFixedList:
		return 1
	case typeUnion:
		return []int{1, 2}[t.GetInt16Slot(slot(0), 0)] // sparse or dense
	case typeBinary, typeString, typeLargeBinary, typeLargeString, typeListView, typeLargeListView:
		return 3
	}
	if kind > typeLargeListView {
		return -1
	}
	return 2
}

func (f *Field) setDecimal(precision, scale, bits int32) {
	if !slices.Contains([]int32{32, 64, 128, 256}, bits) {
		panic(ErrGarbled)
	}
	f.Type, f.DecimalBytes = &arrow.Decimal128Type{Precision: min(precision, mostDigits), Scale: scale}, int(bits/8)
}

func integerType(t *table) arrow.DataType {
	p := &arrow.PrimitiveTypes
	bySize := []arrow.DataType{p.Uint8, p.Uint16, p.Uint32, p.Uint64}
	if t.GetBoolSlot(slot(1), false) {
		bySize = []arrow.DataType{p.Int8, p.Int16, p.Int32, p.Int64}
	}
	return bySize[slices.Index([]int32{8, 16, 32, 64}, t.GetInt32Slot(slot(0), 0))]
}

func scalarType(kind int, t *table) arrow.DataType {
	fixed, p := &arrow.FixedWidthTypes, &arrow.PrimitiveTypes
	choose := func(fallback int16, among ...arrow.DataType) arrow.DataType {
		return among[t.GetInt16Slot(slot(0), fallback)]
	}
	switch kind {
	case typeInt:
		return integerType(t)
	case typeFloat:
		return choose(0, fixed.Float16, p.Float32, p.Float64)
	case typeDate:
		return choose(1, fixed.Date32, fixed.Date64)
	case typeTime:
		return choose(1, fixed.Time32s, fixed.Time32ms, fixed.Time64us, fixed.Time64ns)
	case typeDuration:
		return choose(1, fixed.Duration_s, fixed.Duration_ms, fixed.Duration_us, fixed.Duration_ns)
	case typeInterval:
		return choose(0, fixed.MonthInterval, fixed.DayTimeInterval, fixed.MonthDayNanoInterval)
	case typeTimestamp:
		units := []arrow.TimeUnit{arrow.Second, arrow.Millisecond, arrow.Microsecond, arrow.Nanosecond}
		return &arrow.TimestampType{Unit: units[t.GetInt16Slot(slot(0), 0)], TimeZone: t.text(1)}
	case typeFixedBinary:
		return &arrow.FixedSizeBinaryType{ByteWidth: int(t.GetInt32Slot(slot(0), 0))}
	}
	if plainTypes[kind] == nil {
		panic(ErrGarbled)
	}
	return plainTypes[kind]
}

func nestedType(kind int, t *table, kids []Field) arrow.DataType {
	parts := make([]arrow.Field, len(kids))
	for i, kid := range kids {
		parts[i] = arrow.Field{Name: kid.Name, Type: kid.Type, Nullable: true}
	}
	switch {
	case kind == typeStruct:
		return arrow.StructOf(parts...)
	case kind == typeRunEnd && len(parts) == 2:
		return arrow.RunEndEncodedOf(parts[0].Type, parts[1].Type)
	case len(parts) != 1:
	case kind == typeList:
		return arrow.ListOf(parts[0].Type)
	case kind == typeLargeList:
		return arrow.LargeListOf(parts[0].Type)
	case kind == typeListView:
		return arrow.ListViewOf(parts[0].Type)
	case kind == typeLargeListView:
		return arrow.LargeListViewOf(parts[0].Type)
	case kind == typeFixedList:
		return arrow.FixedSizeListOf(t.GetInt32Slot(slot(0), 0), parts[0].Type)
	case kind == typeMap && len(kids[0].Kids) == 2 && parts[0].Type.ID() == arrow.STRUCT:
		return arrow.MapOf(kids[0].Kids[0].Type, kids[0].Kids[1].Type)
	}
	panic(ErrGarbled)
}
