package parquet

import (
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// reading is how the files of a table are read.
type reading struct {
	settings conf.Settings
	extended bool // also as the types that Spark refuses or does not know of
	nanos    format.Nanos
	mapping  *Mapping // nil to find columns by the names in the schema
}

// unreadable stands in a schema for a type that we have none for. Binding refuses it, so that only
// the queries that use the column fail.
var unreadable = types.StringType

// schema returns the file's columns.
func (f *footer) schema(how reading) types.Schema {
	return f.root.dataType(f.sparkNote(), how).Fields()
}

func (n *node) dataType(note *sparkType, how reading) types.DataType {
	switch {
	case n.err != nil:
		return unreadable
	case n.variant || note.name == "variant":
		return types.VariantType
	case n.kind == types.KindNull:
		t, bySpark := n.leaf.dataType(how)
		if !bySpark {
			return t
		}
		return note.refine(t)
	}
	parts := make([]types.Field, len(n.kids))
	for i, kid := range n.kids {
		parts[i] = types.Field{Name: kid.name, Type: kid.dataType(note.part(n, i), how), Nullable: true}
	}
	return nestedType(n.kind, parts)
}

// dataType returns the type of a leaf in a schema, and whether it is Spark's.
func (e *element) dataType(how reading) (t types.DataType, bySpark bool) {
	ours, hasOurs := e.extendedType()
	t, bySpark = e.sparkType(how.settings)
	switch {
	case bySpark && (!how.extended || e.annotation != asUnknown):
		return t, true
	case hasOurs && (how.extended || ours != types.BinaryType): // Spark's reader takes any bytes as BINARY if told to.
		return ours, false
	default:
		return unreadable, false
	}
}

func nestedType(kind types.Kind, parts []types.Field) types.DataType {
	switch kind {
	case types.KindArray:
		return types.ArrayType(parts[0].Type, true)
	case types.KindMap:
		return types.MapType(parts[0].Type, parts[1].Type, true)
	default:
		return types.StructType(parts...)
	}
}

// sparkType returns the type that Spark gives a leaf, if it has one.
func (e *element) sparkType(settings conf.Settings) (types.DataType, bool) {
	switch e.annotation {
	case asPlain, asUnknown:
		if e.physical == physBytes && conf.ParquetBinaryAsString.Get(settings) {
			return types.StringType, true
		}
		return [...]types.DataType{
			types.BooleanType, types.IntegerType, types.LongType, types.TimestampType,
			types.FloatType, types.DoubleType, types.BinaryType, types.BinaryType,
		}[e.physical], true
	case asString, asEnum, asJSON:
		return types.StringType, e.physical == physBytes
	case asBSON:
		return types.BinaryType, e.physical == physBytes
	case asDecimal:
		return types.DecimalType(e.precision, e.scale), e.isDecimal()
	case asDate:
		return types.DateType, e.physical == physInt32
	case asTime:
		return types.TimeType(6), e.physical == physInt64 && e.unit == micros && e.local
	case asTimestamp:
		switch {
		case e.unit < millis || e.unit > nanos:
			return types.NullType, false
		case e.unit == nanos:
			return types.LongType, e.physical == physInt64 && conf.ParquetNanosAsLong.Get(settings)
		case e.local && conf.ParquetInferNTZ.Get(settings):
			return types.TimestampNTZType, e.physical == physInt64
		}
		return types.TimestampType, e.physical == physInt64
	case asInteger:
		size := slices.Index([]int{8, 16, 32, 64}, e.bits)
		ok := size == 3 && e.physical == physInt64 || 0 <= size && size < 3 && e.physical == physInt32
		if e.unsigned {
			size++
		}
		return [...]types.DataType{types.ByteType, types.ShortType, types.IntegerType, types.LongType, types.DecimalType(20, 0)}[max(size, 0)], ok
	default:
		return types.NullType, false
	}
}

// isDecimal reports whether the element is a decimal that Spark SQL has a type for.
func (e *element) isDecimal() bool {
	most := [...]int{physInt32: 9, physInt64: 18, physBytes: types.MaxPrecision, physFixed: types.MaxPrecision}[e.physical]
	return e.annotation == asDecimal && 0 < e.precision && e.precision <= most && 0 <= e.scale && e.scale <= e.precision
}

// merge returns the type that holds the parts of both, for mergeSchema.
func merge(a, b types.DataType, same func(a, b string) bool) (types.DataType, error) {
	switch {
	case a == b:
		return a, nil
	case a.Kind() == types.KindDecimal && b.Kind() == types.KindDecimal && a.Scale() == b.Scale():
		return types.DecimalType(max(a.Precision(), b.Precision()), a.Scale()), nil
	case a.Kind() != b.Kind() || !a.IsNested():
		return a, fmt.Errorf("%s is not %s", b.SQL(), a.SQL())
	}
	parts := a.Fields()
	for _, f := range b.Fields() {
		i := slices.IndexFunc(parts, func(part types.Field) bool { return same(part.Name, f.Name) })
		if i < 0 {
			parts = append(parts, f)
			continue
		}
		var err error
		if parts[i].Type, err = merge(parts[i].Type, f.Type, same); err != nil {
			return a, fmt.Errorf("%s: %w", f.Name, err)
		}
	}
	return nestedType(a.Kind(), parts), nil
}
