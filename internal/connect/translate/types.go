package translate

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// plainTypes has each type without parameters, and the field that stands for it.
var plainTypes = map[types.DataType]func(*wire.DataType) **wire.Empty{
	types.NullType:             func(t *wire.DataType) **wire.Empty { return &t.Null },
	types.BooleanType:          func(t *wire.DataType) **wire.Empty { return &t.Boolean },
	types.ByteType:             func(t *wire.DataType) **wire.Empty { return &t.Byte },
	types.ShortType:            func(t *wire.DataType) **wire.Empty { return &t.Short },
	types.IntegerType:          func(t *wire.DataType) **wire.Empty { return &t.Integer },
	types.LongType:             func(t *wire.DataType) **wire.Empty { return &t.Long },
	types.FloatType:            func(t *wire.DataType) **wire.Empty { return &t.Float },
	types.DoubleType:           func(t *wire.DataType) **wire.Empty { return &t.Double },
	types.BinaryType:           func(t *wire.DataType) **wire.Empty { return &t.Binary },
	types.DateType:             func(t *wire.DataType) **wire.Empty { return &t.Date },
	types.TimestampType:        func(t *wire.DataType) **wire.Empty { return &t.Timestamp },
	types.TimestampNTZType:     func(t *wire.DataType) **wire.Empty { return &t.TimestampNtz },
	types.CalendarIntervalType: func(t *wire.DataType) **wire.Empty { return &t.CalendarInterval },
	types.VariantType:          func(t *wire.DataType) **wire.Empty { return &t.Variant },
}

func wireType(t types.DataType) *wire.DataType {
	w := &wire.DataType{}
	units := func(first types.IntervalUnit) *wire.Units {
		start, end := t.Units()
		return &wire.Units{Start: new(int32(start - first)), End: new(int32(end - first))}
	}
	switch t.Kind() {
	case types.KindDecimal:
		w.Decimal = &wire.DecimalType{Precision: new(int32(t.Precision())), Scale: new(int32(t.Scale()))}
	case types.KindString:
		w.Text = &wire.TextType{}
	case types.KindChar:
		w.Char = &wire.Sized{Size: new(int32(t.Length()))}
	case types.KindVarchar:
		w.Varchar = &wire.Sized{Size: new(int32(t.Length()))}
	case types.KindTime:
		w.Time = &wire.Sized{Size: new(int32(t.Precision()))}
	case types.KindYearMonthInterval:
		w.YearMonth = units(types.Year)
	case types.KindDayTimeInterval:
		w.DayTime = units(types.Day)
	case types.KindArray:
		w.Array = &wire.ArrayType{Element: wireType(t.Element()), ContainsNull: t.ContainsNull()}
	case types.KindMap:
		w.Map = &wire.MapType{Key: wireType(t.Key()), Value: wireType(t.Value()), ContainsNull: t.ContainsNull()}
	case types.KindStruct:
		w.Struct = &wire.StructType{}
		for _, f := range t.Fields() {
			w.Struct.Fields = append(w.Struct.Fields, &wire.StructField{Name: f.Name, Type: wireType(f.Type), Nullable: f.Nullable})
		}
	default:
		*plainTypes[t](w) = &wire.Empty{}
	}
	return w
}

// Schema returns the columns of a struct type from the server.
func Schema(w *wire.DataType) (types.Schema, error) {
	schema := make(types.Schema, len(w.GetStruct().GetFields()))
	for i, f := range w.GetStruct().GetFields() {
		t, ok := dataType(f.Type)
		if !ok {
			return nil, types.Errorf("UNSUPPORTED_DATATYPE",
				"the column %s has a type that gosql lacks; cast it on the cluster", syntax.Quote(f.Name))
		}
		var metadata struct{ Comment string }
		_ = json.Unmarshal([]byte(f.MetadataJson), &metadata) // Most columns have none.
		schema[i] = types.Field{Name: f.Name, Type: t, Nullable: f.Nullable, Comment: metadata.Comment}
	}
	return schema, nil
}

func dataType(w *wire.DataType) (types.DataType, bool) {
	or := func(n *int32, absent int) int {
		if n == nil {
			return absent
		}
		return int(*n)
	}
	switch {
	case w == nil:
		return types.NullType, false
	case w.Decimal != nil:
		precision, scale := or(w.Decimal.Precision, 10), or(w.Decimal.Scale, 0)
		if scale < 0 || scale > precision || precision < 1 || precision > types.MaxPrecision {
			return types.NullType, false
		}
		return types.DecimalType(precision, scale), true
	case w.Text != nil:
		return types.StringType, true
	case w.Char != nil:
		return types.CharType(or(w.Char.Size, 0)), true
	case w.Varchar != nil:
		return types.VarcharType(or(w.Varchar.Size, 0)), true
	case w.Time != nil:
		return types.TimeType(or(w.Time.Size, 6)), true
	case w.YearMonth != nil:
		return types.YearMonthIntervalType(types.Year+types.IntervalUnit(or(w.YearMonth.Start, 0)), types.Year+types.IntervalUnit(or(w.YearMonth.End, 1))), true
	case w.DayTime != nil:
		return types.DayTimeIntervalType(types.Day+types.IntervalUnit(or(w.DayTime.Start, 0)), types.Day+types.IntervalUnit(or(w.DayTime.End, 3))), true
	case w.Array != nil:
		element, ok := dataType(w.Array.Element)
		return types.ArrayType(element, w.Array.ContainsNull), ok
	case w.Map != nil:
		key, keyOK := dataType(w.Map.Key)
		value, ok := dataType(w.Map.Value)
		return types.MapType(key, value, w.Map.ContainsNull), keyOK && ok
	case w.Struct != nil:
		fields, err := Schema(w)
		return types.StructType(fields...), err == nil
	case w.User != nil:
		return dataType(w.User.StoredAs)
	}
	for t, field := range plainTypes {
		if *field(w) != nil {
			return t, true
		}
	}
	return types.NullType, false
}

// IsCollated reports whether a type from the server holds strings that compare other than by their bytes.
func IsCollated(w *wire.DataType) bool {
	if w == nil {
		return false
	}
	if collation := w.GetText().GetCollation(); collation != "" {
		return collation != "UTF8_BINARY"
	}
	parts := []*wire.DataType{w.GetArray().GetElement(), w.GetMap().GetKey(), w.GetMap().GetValue()}
	for _, f := range w.GetStruct().GetFields() {
		parts = append(parts, f.Type)
	}
	return slices.ContainsFunc(parts, IsCollated)
}

// ddl returns a schema as the server parses it.
func ddl(schema types.Schema) string {
	return strings.Join(syntax.MapList(schema, func(f types.Field) string {
		if f.Nullable {
			return syntax.Quote(f.Name) + " " + f.Type.SQL()
		}
		return syntax.Quote(f.Name) + " " + f.Type.SQL() + " NOT NULL"
	}), ", ")
}
