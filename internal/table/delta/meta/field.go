package meta

import (
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/types"
)

// The keys of a field's metadata that we know.
const (
	keyComment      = "comment"
	keyLengths      = "__CHAR_VARCHAR_TYPE_STRING"
	keyCollations   = "__COLLATIONS"
	keyDefault      = "CURRENT_DEFAULT"
	keyID           = "delta.columnMapping.id"
	keyPhysicalName = "delta.columnMapping.physicalName"
	keyInvariants   = "delta.invariants"
	keyGeneration   = "delta.generationExpression"
	keyIdentity     = "delta.identity.start"
	keyTypeChanges  = "delta.typeChanges"
)

// Field is a column, a field of a struct, an array's element, or a map's key or value.
type Field struct {
	// Field has the logical name and the declared type, CHAR and VARCHAR included.
	types.Field
	// Parts has one for each of Type's own fields.
	Parts []Field
	// PhysicalName is the name in data files, statistics and partition values.
	PhysicalName string
	// ID is Parquet's field id. It is 0 without column mapping, and for elements, keys and values.
	ID int32
	// Metadata is what the log says besides the comment and the lengths. It is written back whole.
	Metadata map[string]json.RawMessage

	udt json.RawMessage // the definition of a user-defined type that is stored as Type
}

// Default returns the text of the column's DEFAULT, or "".
func (f *Field) Default() string { return f.text(keyDefault) }

// text returns a string of the metadata, or "" if the key has none.
func (f *Field) text(key string) (text string) {
	_ = json.Unmarshal(f.Metadata[key], &text)
	return text
}

func (f *Field) has(key string) bool { return f.Metadata[key] != nil }

// set changes the metadata. The value is one that JSON can hold.
func (f *Field) set(key string, value any) {
	if f.Metadata == nil {
		f.Metadata = map[string]json.RawMessage{}
	}
	f.Metadata[key], _ = json.Marshal(value)
}

func (f *Field) isStruct() bool { return f.Type.Kind() == types.KindStruct }

func newField(f types.Field) Field { return Field{Field: f, Parts: newFields(f.Type.Fields())} }

func newFields(schema types.Schema) []Field {
	var fields []Field
	for _, f := range schema {
		fields = append(fields, newField(f))
	}
	return fields
}

// rowOf returns a struct of columns.
func rowOf(columns []Field) Field {
	return Field{Field: types.Field{Type: types.StructType()}, Parts: columns}
}

// take gives a type to a field that had none but VOID.
func (f *Field) take(t types.DataType) {
	f.Type = cast.Nullable(t)
	f.Parts = newFields(f.Type.Fields())
}

func cloneFields(fields []Field) []Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Metadata, fields[i].Parts = maps.Clone(fields[i].Metadata), cloneFields(fields[i].Parts)
	}
	return fields
}

// indexOf finds a name as Delta does, in any case. It returns -1 if no field has it.
func indexOf(fields []Field, name string) int {
	return slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

// schemaOf returns fields under the names that name gives, with nested types that are made from their parts.
func schemaOf(fields []Field, name func(*Field) string) types.Schema {
	schema := make(types.Schema, len(fields))
	for i := range fields {
		f := &fields[i]
		schema[i] = f.Field
		schema[i].Name, schema[i].Type = name(f), cast.WithParts(f.Type, schemaOf(f.Parts, name))
	}
	return schema
}

func logicalName(f *Field) string { return f.Name }

// retype makes the nested types follow their parts, after those have changed.
func retype(fields []Field) {
	for i := range fields {
		f := &fields[i]
		retype(f.Parts)
		parts := make(types.Schema, len(f.Parts))
		for j, part := range f.Parts {
			parts[j] = part.Field
		}
		f.Type = cast.WithParts(f.Type, parts)
	}
}

// named yields the columns and the fields of structs at any depth, parents first, with their paths.
// Those are the ones that have metadata. What lies within a user-defined type is its own affair.
func named(columns []Field) iter.Seq2[[]string, *Field] {
	return func(yield func([]string, *Field) bool) { walkNamed(columns, nil, true, yield) }
}

func walkNamed(fields []Field, parent []string, ofStruct bool, yield func([]string, *Field) bool) bool {
	for i := range fields {
		f := &fields[i]
		path := append(slices.Clip(parent), f.Name)
		if ofStruct && !yield(path, f) {
			return false
		}
		if f.udt == nil && !walkNamed(f.Parts, path, f.isStruct(), yield) {
			return false
		}
	}
	return true
}

func dotted(path []string) string { return strings.Join(path, ".") }
