package parquet

import (
	"encoding/json"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// Parquet has no annotation for some of Spark's types, so Spark notes its own schema in the footer.

// sparkNote returns that schema. Like Spark, we do without a note that we cannot read.
func (f *footer) sparkNote() *sparkType {
	var note sparkType
	if json.Unmarshal([]byte(f.keyValues[sparkSchemaKey]), &note) != nil {
		return &sparkType{}
	}
	return &note
}

const collationsKey = "__COLLATIONS"

// markCollations marks the fields whose strings Spark compares by other rules than their bytes.
func (f *footer) markCollations() {
	if strings.Contains(f.keyValues[sparkSchemaKey], collationsKey) {
		f.sparkNote().markCollations(f.root)
	}
}

func (t *sparkType) markCollations(n *node) {
	for i, kid := range n.kids {
		if t.describes(n, i) {
			for _, name := range t.parts.Fields[i].Metadata.Collations {
				if !strings.HasSuffix(name, ".UTF8_BINARY") {
					kid.collation = max(kid.collation, name)
				}
			}
		}
		t.part(n, i).markCollations(kid)
	}
}

// sparkType is a type in Spark's JSON form: a name, or an object for a nested type.
type sparkType struct {
	name  string
	parts struct {
		ElementType *sparkType `json:"elementType"`
		KeyType     *sparkType `json:"keyType"`
		ValueType   *sparkType `json:"valueType"`
		Fields      []struct {
			Name     string     `json:"name"`
			Type     *sparkType `json:"type"`
			Metadata struct {
				Collations map[string]string `json:"__COLLATIONS"` // by the path of the strings within the field
			} `json:"metadata"`
		} `json:"fields"`
	}
}

func (t *sparkType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.name)
	}
	return json.Unmarshal(data, &t.parts)
}

// describes reports whether the note's field i is that of the struct n.
func (t *sparkType) describes(n *node, i int) bool {
	return n.kind == types.KindStruct && i < len(t.parts.Fields) && t.parts.Fields[i].Name == n.kids[i].name
}

// part returns the note for kid i of n, which is empty if there is none.
func (t *sparkType) part(n *node, i int) *sparkType {
	var part *sparkType
	switch {
	case n.kind == types.KindArray:
		part = t.parts.ElementType
	case n.kind == types.KindMap:
		part = [...]*sparkType{t.parts.KeyType, t.parts.ValueType}[i]
	case t.describes(n, i):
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
