package document

import (
	"cmp"
	"encoding/json"

	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

// jsonType is a type as Spark's schema.json() writes it: a name, or an object for a nested type.
type jsonType struct{ types.DataType }

func parseJSONType(text []byte) (types.DataType, error) {
	var t jsonType
	if err := json.Unmarshal(text, &t); err != nil {
		return t.DataType, types.Errorf("INVALID_SCHEMA.PARSE_ERROR",
			"%.200q is no type in Spark's JSON form: %w", text, err)
	}
	return t.DataType, nil
}

func (t *jsonType) UnmarshalJSON(text []byte) (err error) {
	var name string
	if json.Unmarshal(text, &name) == nil {
		t.DataType, err = parser.DataType(name, parser.Options{})
		return err
	}
	var nested struct {
		Type                            string
		ElementType, KeyType, ValueType *jsonType
		Fields                          []struct {
			Name string
			Type jsonType
		}
	}
	switch err = json.Unmarshal(text, &nested); {
	case nested.Type == "array" && nested.ElementType != nil:
		t.DataType = types.ArrayType(nested.ElementType.DataType, true)
	case nested.Type == "map" && nested.KeyType != nil && nested.ValueType != nil:
		t.DataType = types.MapType(nested.KeyType.DataType, nested.ValueType.DataType, true)
	case nested.Type == "struct":
		var fields types.Schema
		for _, f := range nested.Fields {
			fields = append(fields, types.Field{Name: f.Name, Type: f.Type.DataType, Nullable: true})
		}
		t.DataType = types.StructType(fields...)
	default:
		return cmp.Or(err, types.Errorf("INVALID_JSON_DATA_TYPE", "%.100s is no whole array, map or struct", text))
	}
	return err
}
