package parquet

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/types"
)

// schema returns the file's columns with the types that Spark gives them.
func (f *footer) schema(settings conf.Settings) (types.Schema, error) {
	// Parquet has no annotation for some of Spark's types, so Spark notes its own schema in
	// the footer. Like Spark, we do without a note that we cannot read.
	var note sparkType
	if json.Unmarshal([]byte(f.keyValues[sparkSchemaKey]), &note) != nil {
		note = sparkType{}
	}
	t, err := f.root.dataType(&note, settings)
	return t.Fields(), err
}

// sparkType is a type in Spark's JSON form: a name, or an object for a nested type.
type sparkType struct {
	name  string
	parts struct {
		ElementType *sparkType `json:"elementType"`
		KeyType     *sparkType `json:"keyType"`
		ValueType   *sparkType `json:"valueType"`
		Fields      []struct {
			Name string     `json:"name"`
			Type *sparkType `json:"type"`
		} `json:"fields"`
	}
}

func (t *sparkType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.name)
	}
	return json.Unmarshal(data, &t.parts)
}

// part returns the note for kid i of n, which is empty if there is none.
func (t *sparkType) part(n *node, i int) *sparkType {
	var part *sparkType
	switch {
	case n.kind == types.KindArray:
		part = t.parts.ElementType
	case n.kind == types.KindMap:
		part = [...]*sparkType{t.parts.KeyType, t.parts.ValueType}[i]
	case i < len(t.parts.Fields) && t.parts.Fields[i].Name == n.kids[i].name:
		part = t.parts.Fields[i].Type
	}
	if part == nil {
		return &sparkType{}
	}
	return part
}

// refine returns the noted type if it is one that is stored as plain t.
func (t *sparkType) refine(plain types.DataType) types.DataType {
	switch {
	case t.name == "string" && plain == types.BinaryType:
		return types.StringType
	case t.name == "void":
		return types.NullType
	case plain.Kind() == types.KindTime:
		for precision := range plain.Precision() {
			if types.TimeType(precision).String() == t.name {
				return types.TimeType(precision)
			}
		}
	case !strings.HasPrefix(t.name, "interval"):
		return plain
	}
	for start := types.Year; start <= types.Second; start++ {
		for end := start; end <= types.Second; end++ {
			interval, stored := types.DayTimeIntervalType(start, end), types.LongType
			if start <= types.Month {
				interval, stored = types.YearMonthIntervalType(start, min(end, types.Month)), types.IntegerType
			}
			if plain == stored && interval.String() == t.name {
				return interval
			}
		}
	}
	return plain
}

func (n *node) dataType(note *sparkType, settings conf.Settings) (types.DataType, error) {
	switch {
	case n.err != nil:
		return types.NullType, n.err
	case n.variant || note.name == "variant":
		return types.VariantType, nil
	case n.kind == types.KindNull:
		t, ok := n.leaf.dataType(settings)
		if !ok {
			return t, types.Errorf("PARQUET_TYPE_ILLEGAL",
				"the column %s is %s, for which Spark SQL has no type; give a schema that leaves it out or names its stored type",
				n.leaf.path, n.leaf.describe())
		}
		return note.refine(t), nil
	}
	parts := make([]types.Field, len(n.kids))
	for i, kid := range n.kids {
		t, err := kid.dataType(note.part(n, i), settings)
		if err != nil {
			return t, err
		}
		parts[i] = types.Field{Name: kid.name, Type: t, Nullable: true}
	}
	return nestedType(n.kind, parts), nil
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

func (e *element) dataType(settings conf.Settings) (types.DataType, bool) {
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
