package types

import (
	"iter"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"weak"
)

// ArrayType is ARRAY<element>.
func ArrayType(element DataType, containsNull bool) DataType {
	return DataType{kind: KindArray, nested: intern([]Field{{Name: "element", Type: element, Nullable: containsNull}})}
}

// MapType is MAP<key, value>. Keys are never NULL.
func MapType(key, value DataType, valueContainsNull bool) DataType {
	return DataType{kind: KindMap, nested: intern([]Field{
		{Name: "key", Type: key},
		{Name: "value", Type: value, Nullable: valueContainsNull},
	})}
}

// StructType is STRUCT<fields>.
func StructType(fields ...Field) DataType {
	return DataType{kind: KindStruct, nested: intern(fields)}
}

// Element returns the element type of an array type.
func (t DataType) Element() DataType { return t.Field(0).Type }

// Key returns the key type of a map type.
func (t DataType) Key() DataType { return t.Field(0).Type }

// Value returns the value type of a map type.
func (t DataType) Value() DataType { return t.Field(1).Type }

// ContainsNull reports whether an array's elements or a map's values may be NULL.
func (t DataType) ContainsNull() bool { return t.Field(t.NumFields() - 1).Nullable }

// NumFields returns how many types t is made of: a struct's fields, one for an
// array ("element"), two for a map ("key", "value"), and none for the rest.
func (t DataType) NumFields() int {
	if t.nested == nil {
		return 0
	}
	return len(t.nested.fields)
}

// Field returns part i of t. It panics unless 0 <= i < t.NumFields().
func (t DataType) Field(i int) Field { return t.nested.fields[i] }

// Fields returns a copy of the parts of t.
func (t DataType) Fields() Schema {
	if t.nested == nil {
		return nil
	}
	return slices.Clone(t.nested.fields)
}

// Walk yields t and then every type inside it.
func (t DataType) Walk() iter.Seq[DataType] {
	return func(yield func(DataType) bool) { t.walk(yield) }
}

func (t DataType) walk(yield func(DataType) bool) bool {
	if !yield(t) {
		return false
	}
	for i := range t.NumFields() {
		if !t.Field(i).Type.walk(yield) {
			return false
		}
	}
	return true
}

// nested is the one copy of a list of fields, which is what makes == on DataType exact.
type nested struct {
	id     uint64
	fields []Field
}

var (
	interned sync.Map // from a list's key to weak.Pointer[nested]
	lastID   atomic.Uint64
)

func intern(fields []Field) *nested {
	key := fieldsKey(fields)
	for {
		if entry, ok := interned.Load(key); ok {
			if n := entry.(weak.Pointer[nested]).Value(); n != nil {
				return n
			}
			interned.CompareAndDelete(key, entry)
		}
		n := &nested{id: lastID.Add(1), fields: slices.Clone(fields)}
		entry := weak.Make(n)
		if _, lost := interned.LoadOrStore(key, entry); !lost {
			runtime.AddCleanup(n, func(key string) { interned.CompareAndDelete(key, entry) }, key)
			return n
		}
	}
}

func fieldsKey(fields []Field) string {
	var key []byte
	for _, f := range fields {
		var inner uint64
		if f.Type.nested != nil {
			inner = f.Type.nested.id
		}
		key = strconv.AppendBool(strconv.AppendQuote(strconv.AppendQuote(key, f.Name), f.Comment), f.Nullable)
		for _, n := range [...]int64{int64(f.Type.kind), int64(f.Type.a), int64(f.Type.b), int64(inner)} {
			key = strconv.AppendInt(append(key, ' '), n, 10)
		}
	}
	return string(key)
}
