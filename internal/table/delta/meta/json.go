package meta

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

// jsonType is a type in a schemaString that is more than a name.
type jsonType struct {
	Type              string          `json:"type"`
	Fields            []jsonField     `json:"fields,omitzero"`
	ElementType       json.RawMessage `json:"elementType,omitempty"`
	ContainsNull      *bool           `json:"containsNull,omitempty"`
	KeyType           json.RawMessage `json:"keyType,omitempty"`
	ValueType         json.RawMessage `json:"valueType,omitempty"`
	ValueContainsNull *bool           `json:"valueContainsNull,omitempty"`
	SQLType           json.RawMessage `json:"sqlType,omitempty"`
}

type jsonField struct {
	Name     string                     `json:"name"`
	Type     json.RawMessage            `json:"type"`
	Nullable *bool                      `json:"nullable"`
	Metadata map[string]json.RawMessage `json:"metadata"`
}

// maxDepth limits how deep types nest, since each level decodes the text of those below it again.
const maxDepth = 200

func decodeSchema(text string) ([]Field, error) {
	root, err := decodeField("", json.RawMessage(text), nil, 0)
	if err == nil && !root.isStruct() {
		err = errors.New("it is not a struct")
	}
	retype(root.Parts)
	return root.Parts, err
}

// decodeField leaves a nested type with only its kind, for [retype] to complete.
func decodeField(name string, text json.RawMessage, nullable *bool, depth int) (f Field, err error) {
	f.Name, f.Nullable = name, nullable == nil || *nullable
	if depth > maxDepth {
		return f, fmt.Errorf("types nest more than %d deep", maxDepth)
	}
	var leaf string
	if json.Unmarshal(text, &leaf) == nil {
		f.Type, err = decodeLeaf(leaf)
		return f, err
	}
	var t jsonType
	if err := json.Unmarshal(text, &t); err != nil {
		return f, err
	}
	var parts []jsonField
	switch t.Type {
	case "udt":
		f, err = decodeField(name, t.SQLType, nullable, depth+1)
		f.udt = text
		return f, err
	case "struct":
		f.Type, parts = types.StructType(), t.Fields
	case "array":
		f.Type = types.ArrayType(types.NullType, true)
		parts = []jsonField{{Name: "element", Type: t.ElementType, Nullable: t.ContainsNull}}
	case "map":
		f.Type = types.MapType(types.NullType, types.NullType, true)
		parts = []jsonField{
			{Name: "key", Type: t.KeyType, Nullable: new(false)},
			{Name: "value", Type: t.ValueType, Nullable: t.ValueContainsNull},
		}
	default:
		return f, fmt.Errorf("the type %q is not supported", t.Type)
	}
	for _, p := range parts {
		part, err := decodeField(p.Name, p.Type, p.Nullable, depth+1)
		if err == nil {
			err = part.decodeMetadata(p.Metadata)
		}
		if err != nil {
			return Field{}, fmt.Errorf("%q: %w", p.Name, err)
		}
		f.Parts = append(f.Parts, part)
	}
	return f, nil
}

// decodeLeaf reads the name of a type. SQL knows all of those names but the spellings of old writers.
func decodeLeaf(name string) (types.DataType, error) {
	switch name {
	case "null": // Spark 2
		return types.NullType, nil
	case "timestampNtz": // delta-rs
		return types.TimestampNTZType, nil
	}
	t, err := parser.DataType(name, parser.Options{})
	if err != nil || t.IsNested() {
		return types.NullType, fmt.Errorf("the type %q is not supported", name)
	}
	return t, nil
}

func (f *Field) decodeMetadata(metadata map[string]json.RawMessage) error {
	f.Metadata = metadata
	var collations map[string]string
	_ = json.Unmarshal(metadata[keyCollations], &collations)
	for _, name := range collations {
		if !strings.HasSuffix(name, ".UTF8_BINARY") {
			return fmt.Errorf("collations such as %q are not supported", name)
		}
	}
	f.Comment = f.text(keyComment)
	if f.has(keyLengths) {
		if declared, err := parser.DataType(f.text(keyLengths), parser.Options{}); err == nil {
			f.takeLengths(declared)
		}
	}
	delete(metadata, keyComment)
	delete(metadata, keyLengths)
	return nil
}

// takeLengths makes CHAR or VARCHAR of the strings that are so in declared. That may be out of date in its shape.
func (f *Field) takeLengths(declared types.DataType) {
	switch {
	case f.Type == types.StringType && declared.IsString():
		f.Type = declared
	case f.Type.Kind() == declared.Kind():
		for _, part := range declared.Fields() {
			if i := indexOf(f.Parts, part.Name); i >= 0 {
				f.Parts[i].takeLengths(part.Type)
			}
		}
	}
}

func encodeSchema(columns []Field) (string, error) {
	columns = cloneFields(columns)
	for i := range columns {
		// Spark looks for the lengths on the column, however deep they lie.
		switch c := &columns[i]; {
		case c.Type == cast.WithoutLengths(c.Type):
		case c.Type.IsNested():
			c.set(keyLengths, c.Type.SQL())
		default:
			c.set(keyLengths, c.Type.String())
		}
	}
	text, err := encodeType(new(rowOf(columns)))
	return string(text), err
}

// MarshalJSON returns the field as a schemaString has it.
func (f Field) MarshalJSON() ([]byte, error) {
	encoded, err := encodeField(f)
	if err != nil {
		return nil, err
	}
	return json.Marshal(encoded)
}

func encodeField(f Field) (jsonField, error) {
	metadata := map[string]json.RawMessage{}
	maps.Copy(metadata, f.Metadata)
	if f.Metadata = metadata; f.Comment != "" {
		f.set(keyComment, f.Comment)
	}
	t, err := encodeType(&f)
	return jsonField{Name: f.Name, Type: t, Nullable: &f.Nullable, Metadata: metadata}, err
}

func encodeType(f *Field) (_ json.RawMessage, err error) {
	if f.udt != nil {
		return f.udt, nil
	}
	parts := make([]jsonField, len(f.Parts))
	for i, p := range f.Parts {
		if parts[i], err = encodeField(p); err != nil {
			return nil, err
		}
	}
	switch f.Type.Kind() {
	case types.KindStruct:
		return json.Marshal(jsonType{Type: "struct", Fields: parts})
	case types.KindArray:
		return json.Marshal(jsonType{Type: "array", ElementType: parts[0].Type, ContainsNull: parts[0].Nullable})
	case types.KindMap:
		return json.Marshal(jsonType{
			Type: "map", KeyType: parts[0].Type, ValueType: parts[1].Type, ValueContainsNull: parts[1].Nullable,
		})
	default:
		return json.Marshal(leafName(f.Type))
	}
}

func leafName(t types.DataType) string {
	if t.IsIntegral() {
		return [...]string{"byte", "short", "integer", "long"}[t.Kind()-types.KindByte]
	}
	return cast.WithoutLengths(t).String()
}
