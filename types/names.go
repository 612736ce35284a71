package types

import (
	"fmt"
	"strings"
)

var kindNames = [...]string{
	KindNull: "void", KindBoolean: "boolean", KindByte: "tinyint", KindShort: "smallint",
	KindInteger: "int", KindLong: "bigint", KindFloat: "float", KindDouble: "double",
	KindDecimal: "decimal", KindString: "string", KindChar: "char", KindVarchar: "varchar",
	KindBinary: "binary", KindDate: "date", KindTimestamp: "timestamp",
	KindTimestampNTZ: "timestamp_ntz", KindTime: "time",
	KindYearMonthInterval: "year-month interval", KindDayTimeInterval: "day-time interval",
	KindCalendarInterval: "interval", KindArray: "array", KindMap: "map", KindStruct: "struct",
	KindVariant: "variant",
}

// String returns the kind's name in lower case.
func (k Kind) String() string {
	if int(k) >= len(kindNames) {
		return fmt.Sprintf("kind(%d)", k)
	}
	return kindNames[k]
}

// String returns the type as Spark's typeof does, such as array<decimal(10,2)>.
func (t DataType) String() string {
	switch t.kind {
	case KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.a, t.b)
	case KindChar, KindVarchar, KindTime:
		return fmt.Sprintf("%s(%d)", t.kind, t.a)
	case KindYearMonthInterval, KindDayTimeInterval:
		start, end := t.Units()
		if start == end {
			return "interval " + start.String()
		}
		return fmt.Sprintf("interval %s to %s", start, end)
	case KindArray:
		return "array<" + t.Element().String() + ">"
	case KindMap:
		return "map<" + t.Key().String() + "," + t.Value().String() + ">"
	case KindStruct:
		return Schema(t.nested.fields).String()
	default:
		return t.kind.String()
	}
}

// SQL returns the type as it is written in a statement, such as ARRAY<DECIMAL(10,2)>.
func (t DataType) SQL() string {
	switch t.kind {
	case KindArray:
		return "ARRAY<" + t.Element().SQL() + ">"
	case KindMap:
		return "MAP<" + t.Key().SQL() + ", " + t.Value().SQL() + ">"
	case KindStruct:
		parts := make([]string, t.NumFields())
		for i, f := range t.nested.fields {
			parts[i] = quoteIfNeeded(f.Name) + ": " + f.Type.SQL()
			if !f.Nullable {
				parts[i] += " NOT NULL"
			}
			if f.Comment != "" {
				parts[i] += " COMMENT '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(f.Comment) + "'"
			}
		}
		return "STRUCT<" + strings.Join(parts, ", ") + ">"
	default:
		return strings.ToUpper(t.String())
	}
}

// treeName is the type's name in printSchema, which follows Scala's rather than SQL's.
func (t DataType) treeName() string {
	switch t.kind {
	case KindByte:
		return "byte"
	case KindShort:
		return "short"
	case KindInteger:
		return "integer"
	case KindLong:
		return "long"
	case KindArray, KindMap, KindStruct:
		return t.kind.String()
	default:
		return t.String()
	}
}

func quoteIfNeeded(name string) string {
	plain := name != ""
	for i, c := range name {
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
		plain = plain && (letter || i > 0 && '0' <= c && c <= '9')
	}
	if plain {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}
