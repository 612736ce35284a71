package types

import (
	"fmt"
	"strings"
)

// Field is a column of a schema or a field of a struct.
type Field struct {
	Name     string
	Type     DataType
	Nullable bool
	Comment  string

	_ struct{} // Later releases may add fields, so literals must name theirs.
}

// Schema lists the columns of a table or a result.
type Schema []Field

// Names returns the column names in order.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, f := range s {
		names[i] = f.Name
	}
	return names
}

// String returns the schema as in struct<a:int,b:string>.
func (s Schema) String() string {
	parts := make([]string, len(s))
	for i, f := range s {
		parts[i] = f.Name + ":" + f.Type.String()
	}
	return "struct<" + strings.Join(parts, ",") + ">"
}

// TreeString returns the schema as Spark's printSchema draws it.
func (s Schema) TreeString() string {
	var b strings.Builder
	b.WriteString("root\n")
	drawFields(&b, StructType(s...), " |")
	return b.String()
}

func drawFields(b *strings.Builder, t DataType, indent string) {
	for i, f := range t.Fields() {
		fmt.Fprintf(b, "%s-- %s: %s", indent, f.Name, f.Type.treeName())
		switch {
		case t.kind == KindStruct:
			fmt.Fprintf(b, " (nullable = %t)", f.Nullable)
		case t.kind == KindArray:
			fmt.Fprintf(b, " (containsNull = %t)", f.Nullable)
		case i == 1:
			fmt.Fprintf(b, " (valueContainsNull = %t)", f.Nullable)
		}
		b.WriteByte('\n')
		drawFields(b, f.Type, indent+"    |")
	}
}
