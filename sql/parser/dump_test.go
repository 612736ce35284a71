package parser_test

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// dump prints a tree on one line, without positions and zero fields. Operators
// print as (left op right), and other nodes as Type{Field:value}.
func dump(node any) string {
	switch n := node.(type) {
	case *syntax.Name:
		return strings.Join(n.Parts, ".")
	case *syntax.Table:
		if n.Options == nil && n.AsOf == nil {
			return dump(n.Name)
		}
	case syntax.ObjectName:
		if n.Expr != nil {
			return "IDENTIFIER(" + dump(n.Expr) + ")"
		}
		return n.String()
	case *syntax.Literal:
		if n.Kind == syntax.IntegerLiteral {
			return n.Text
		}
		if n.Kind == syntax.StringLiteral {
			return "'" + n.Text + "'"
		}
	case *syntax.Binary:
		return fmt.Sprintf("(%s %s %s)", dump(n.Left), n.Op, dump(n.Right))
	case *syntax.Unary:
		return fmt.Sprintf("(%s %s)", n.Op, dump(n.Operand))
	case *syntax.Query:
		return dump(n.Relation)
	case fmt.Stringer:
		return n.String()
	}
	v := reflect.Indirect(reflect.ValueOf(node))
	var parts []string
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, dump(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, " ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Name != "At" && !value.IsZero() {
				parts = append(parts, strings.TrimSuffix(field.Name+":"+dump(value.Interface()), ":true"))
			}
		}
		return v.Type().Name() + "{" + strings.Join(parts, " ") + "}"
	}
	return fmt.Sprint(v.Interface())
}
