package dsl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Builder builds the trees of one DataFrame call, and keeps the first error.
type Builder struct {
	Options parser.Options
	At      syntax.At
	Err     error
	depth   int
	nodes   int
	parts   int
	engine  *engine.Engine // may be nil
}

// Fail records an error, if it is the first.
func (b *Builder) Fail(err error) {
	if err != nil {
		b.Err = cmp.Or(b.Err, b.At.Position.Locate(err))
	}
}

// Expr returns a column's tree. Unless there is an error, it is new and may be changed.
func (b *Builder) Expr(c Column) syntax.Expr {
	const deepest = parser.MaxHeight // operators inside each other; far more would overflow the stack
	const largest = 2_000_000        // a Column that is added to itself doubles
	b.parts++
	const most = 2_000_000 // in one call; a Column that uses another twice doubles at each step
	b.nodes++
	outer := b.At
	b.At.Position, b.depth = cmp.Or(c.at, outer.Position), b.depth+1
	defer func() { b.At, b.depth = outer, b.depth-1 }()
	switch {
	case c.build == nil:
		b.Fail(types.Errorf("INVALID_PARAMETER_VALUE.NULL", "this Column is a zero value; get one from package functions"))
	case c.order != nil:
		b.Fail(types.Errorf("UNSUPPORTED_EXPR_FOR_OPERATOR", "Asc and Desc are for the keys of a sort"))
	case b.depth > deepest || b.nodes > most:
		b.Fail(types.Errorf("FAILED_TO_PARSE_TOO_COMPLEX",
			"a Column is nested over %d deep, or has over %d parts", deepest, most))
	case b.parts > largest:
		if b.Err == nil {
			b.Fail(types.Errorf("FAILED_TO_PARSE_TOO_COMPLEX", "the Columns of one call have over %d parts", largest))
		}
	default:
		e := c.build(b)
		if !e.Pos().IsValid() {
			e.Place(b.At.Position)
		}
		return e
	}
	return &syntax.Literal{}
}

// Exprs returns the tree of each column.
func (b *Builder) Exprs(columns []Column) []syntax.Expr {
	exprs := make([]syntax.Expr, len(columns))
	for i, c := range columns {
		exprs[i] = b.Expr(c)
	}
	return exprs
}

// Keys returns columns as sort keys, ascending unless they say otherwise.
func (b *Builder) Keys(columns []Column) []syntax.SortKey {
	keys := make([]syntax.SortKey, len(columns))
	for i, c := range columns {
		if c.order != nil {
			keys[i], c.order = *c.order, nil
		}
		keys[i].Expr = b.Expr(c)
	}
	return keys
}

// Name cuts a column's name at the dots outside backticks. A star's parts are its qualifier.
func (b *Builder) Name(name string) (parts []string, star bool) {
	if name == "*" {
		return nil, true
	}
	text, star := strings.CutSuffix(name, ".*")
	var part strings.Builder
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quoted && strings.HasPrefix(text[i:], "``"):
			part.WriteByte(c)
			i++
		case c == '`':
			quoted = !quoted
		case c == '.' && !quoted:
			parts = append(parts, part.String())
			part.Reset()
		default:
			part.WriteByte(c)
		}
	}
	if quoted {
		b.Fail(types.Errorf("INVALID_ATTRIBUTE_NAME_SYNTAX", "the name %q has a backtick that is not closed", name))
	}
	return append(parts, part.String()), star
}

// ObjectName parses the name of a table, view or the like.
func (b *Builder) ObjectName(name string) syntax.ObjectName {
	parts, err := parser.Name(name, b.Options)
	b.Fail(err)
	return syntax.ObjectName{At: b.At, Parts: parts}
}

// Schema returns a copy of a types.Schema, or parses its text.
func (b *Builder) Schema(schema any) (parsed types.Schema) {
	var err error
	switch schema := schema.(type) {
	case types.Schema:
		parsed = slices.Clone(schema)
	case string:
		parsed, err = parser.Schema(schema, b.Options)
	default:
		err = types.Errorf("INVALID_PARAMETER_VALUE", "a schema is a types.Schema or its text, not a %T", schema)
	}
	b.Fail(err)
	return parsed
}
