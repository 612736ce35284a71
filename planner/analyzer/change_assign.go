package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	rowedit "github.com/gosql-engine/gosql/internal/table/edit"
	"github.com/gosql-engine/gosql/internal/table/reshape"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// assignment is a value for a column, or for a field of one.
type assignment struct {
	path  []int // the column's place, and then that of each field in its struct
	value expr.Expr
	node  *syntax.Assignment
}

func (c *change) setSchema() {
	c.declared = cast.NullableColumns(c.declared)
	c.Schema = cast.WithoutLengths(types.StructType(c.declared...)).Fields()
}

// isCarried reports whether a column is one that the edit carries over, and no statement can name.
func (c *change) isCarried(column int) bool {
	return column >= len(c.rows.columns) && column < len(c.target.Table.Stored())
}

// assignable returns the columns that can be given values. Each has its place in the schema as its origin.
func (c *change) assignable() *relation {
	r := &relation{}
	for i, f := range c.Schema {
		if !c.isCarried(i) {
			column := expr.NewColumn(f.Name, f.Type, true)
			r.columns = append(r.columns, attribute{Column: column, qualifier: c.name, origin: expr.ID(i)})
		}
	}
	return r
}

// update analyzes a SET list, whose values have a scope.
func (c *change) update(s *scope, list []syntax.Assignment) Clause {
	byColumn := c.assignments(s, list, mismatch+"INVALID_ROW_LEVEL_OPERATION_ASSIGNMENTS")
	return c.row(rowedit.Update, func(column int) expr.Expr {
		if byColumn[column] == nil {
			return nil
		}
		return c.withFields(c.kept(column), byColumn[column], 1)
	})
}

// insert analyzes the columns and the values of an INSERT clause.
func (c *change) insert(s *scope, list []syntax.Assignment) Clause {
	byColumn := c.assignments(s, list, "COLUMN_ALREADY_EXISTS")
	return c.row(rowedit.Insert, func(column int) expr.Expr {
		if byColumn[column] == nil {
			return nil
		}
		a := byColumn[column][0]
		if len(a.path) > 1 {
			failAt(a.node, "UNSUPPORTED_FEATURE.NESTED_FIELD_IN_INSERT",
				"INSERT takes whole columns, and %s is a field of one", syntax.Quote(a.node.Column...))
		}
		return a.value
	})
}

// fromSource analyzes UPDATE SET * or INSERT *. With schema evolution, the source may lack columns and fields.
func (c *change) fromSource(source *relation, inserts bool) Clause {
	action := rowedit.Update
	if inserts {
		action = rowedit.Insert
	}
	return c.row(action, func(column int) expr.Expr {
		f := c.declared[column]
		if c.isCarried(column) {
			return nil
		}
		v, ok := c.find(&relation{columns: c.called(source, f.Name)}, reference{parts: []string{f.Name}})
		switch {
		case !ok && c.evolves:
			return nil
		case !ok:
			fail("UNRESOLVED_COLUMN.WITH_SUGGESTION",
				"* needs the column %s, which the source lacks; list the columns, or write MERGE WITH SCHEMA EVOLUTION",
				syntax.Quote(f.Name))
		}
		stored := c.store(v.Expr, f.Type, syntax.Quote(f.Name))
		if inserts {
			return stored
		}
		return c.overlay(stored, c.kept(column), v.Type())
	})
}

// row returns a clause that writes what assigned gives for each column. Where that is nil, an update keeps the old value
// and an insert takes the default.
func (c *change) row(action rowedit.Action, assigned func(column int) expr.Expr) Clause {
	clause, keys := Clause{Action: action}, c.target.Table.Keys()
	c.spendOnNode(len(c.Schema))
	for column, f := range c.Schema {
		x := assigned(column)
		clause.Assigned = append(clause.Assigned, x != nil)
		switch {
		case x == nil && action == rowedit.Update:
			x = c.kept(column)
		case x == nil:
			x = c.defaultOf(column)
		}
		isKey := slices.Contains(keys, column)
		if isKey && f.Type.IsString() && x != c.kept(column) { // A partition cannot tell '' from NULL.
			x = c.build("nullif", x, expr.Str(""))
		}
		clause.values = append(clause.values, x)
	}
	return clause
}

// kept returns the value that a column had, with the type that it is going to have.
func (c *change) kept(column int) expr.Expr {
	t := c.Schema[column].Type
	if column >= len(c.Old) {
		return expr.Null(t)
	}
	return c.widened(c.Old[column], t)
}

func (c *change) defaultOf(column int) expr.Expr {
	t := c.Schema[column].Type
	if column >= len(c.rows.columns) {
		return expr.Null(t)
	}
	return c.widened(&expr.Literal{Value: must(c.target.Default(column))}, t)
}

// widened gives a value of a column the fields that the column is going to have.
func (c *change) widened(x expr.Expr, t types.DataType) expr.Expr {
	return c.cast(collection.Rearrange(x, t, reshape.Exact), t)
}

// assignments analyzes a list, and sorts it by column. Two that overlap are an error of the class conflict.
func (c *change) assignments(s *scope, list []syntax.Assignment, conflict string) map[int][]assignment {
	byColumn, columns := map[int][]assignment{}, c.assignable()
	s.unresolved = func(ref reference) {
		if IsDefault(ref.node) {
			fail("DEFAULT_PLACEMENT_INVALID", "DEFAULT must stand alone, as the value of a whole column")
		}
	}
	for i := range list {
		n := &list[i]
		before := c.enter(n)
		a := assignment{node: n}
		var t types.DataType
		a.path, t = c.destination(columns, n.Column)
		for _, other := range byColumn[a.path[0]] {
			if common := min(len(a.path), len(other.path)); slices.Equal(a.path[:common], other.path[:common]) {
				fail(conflict, "%s and %s cannot both be given a value",
					syntax.Quote(other.node.Column...), syntax.Quote(n.Column...))
			}
		}
		if IsDefault(n.Value) && len(a.path) == 1 && c.called(s.input, "default") == nil {
			a.value = c.defaultOf(a.path[0])
		} else {
			a.value = c.store(s.scalar(n.Value).Expr, t, syntax.Quote(n.Column...))
		}
		byColumn[a.path[0]], c.at = append(byColumn[a.path[0]], a), before
	}
	return byColumn
}

// IsDefault reports whether an expression is the word DEFAULT.
func IsDefault(n syntax.Expr) bool {
	name, ok := n.(*syntax.Name)
	return ok && len(name.Parts) == 1 && strings.EqualFold(name.Parts[0], "default")
}

// destination resolves the left side of an assignment, and returns its declared type too.
func (c *change) destination(columns *relation, name []string) (path []int, t types.DataType) {
	a, fields, ok := c.match(columns, reference{parts: name})
	if !ok {
		unresolvedColumn(name, columns)
	}
	c.fields(columnValue(a), fields) // It fails for what could not be read either.
	path, t = []int{int(a.origin)}, c.declared[a.origin].Type
	for _, field := range fields {
		if t.Kind() != types.KindStruct {
			fail("UNSUPPORTED_FEATURE.NESTED_FIELD_IN_UPDATE",
				"only the fields of a struct can be set one by one, and %s lies in %s", syntax.Quote(name...), t.SQL())
		}
		i := c.fieldIndex(t, field)
		path, t = append(path, i), t.Field(i).Type
	}
	return path, t
}

// withFields applies to old the assignments that lead to it in so many steps. A struct that was NULL no longer is.
func (c *change) withFields(old expr.Expr, list []assignment, depth int) expr.Expr {
	switch {
	case len(list) == 0:
		return old
	case len(list[0].path) == depth:
		return list[0].value
	}
	return c.rebuild(old.Type(), func(i int) expr.Expr {
		inside := slices.DeleteFunc(slices.Clone(list), func(a assignment) bool { return a.path[depth] != i })
		return c.withFields(collection.Field(old, i), inside, depth+1)
	})
}

// overlay returns a value that came with another type, but with the old values in the struct fields which that lacked.
func (c *change) overlay(x, old expr.Expr, given types.DataType) expr.Expr {
	t := x.Type()
	if t.Kind() != types.KindStruct || reshape.Names(c.same).Beyond(t, given) == nil {
		return x
	}
	both := c.rebuild(t, func(i int) expr.Expr {
		at := c.fieldIndex(given, t.Field(i).Name)
		if at < 0 {
			return collection.Field(old, i)
		}
		return c.overlay(collection.Field(x, i), collection.Field(old, i), given.Field(at).Type)
	})
	return expr.If(expr.AllOf(&expr.IsNull{Arg: x}, &expr.IsNull{Arg: old}), expr.Null(t), both)
}

// rebuild returns a struct of a type.
func (c *change) rebuild(t types.DataType, field func(i int) expr.Expr) expr.Expr {
	fields := make([]expr.Expr, t.NumFields())
	c.spendOnNode(len(fields))
	for i := range fields {
		fields[i] = field(i)
	}
	return c.cast(collection.Struct(t.Fields().Names(), fields), t)
}

// store returns x as it is stored in a place of a declared type. As in Delta Lake, struct fields are matched by name,
// and the policy ANSI allows whatever CAST does.
func (c *change) store(x expr.Expr, t types.DataType, name string) expr.Expr {
	names, plain, settings := reshape.Names(c.same), cast.WithoutLengths(t), c.q.Settings
	if extra := names.Beyond(x.Type(), t); extra != nil {
		fail("INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_STRUCT_FIELDS", "%s has no field %s", name, syntax.Quote(extra[0]))
	}
	if missing := names.Beyond(t, x.Type()); missing != nil && !c.evolves {
		fail("INCOMPATIBLE_DATA_FOR_TABLE.STRUCT_MISSING_FIELDS", "the value for %s lacks the field %s", name, syntax.Quote(missing[0]))
	}
	x = collection.Rearrange(x, t, c.same)
	if c.castValues {
		x = must(cast.AsMySQL(x, plain, settings, c.at.Pos()))
	}
	stored, err := cast.Assign(x, t, name, settings, c.at.Pos())
	if err == nil || conf.StoreAssignment.Get(settings) != "ANSI" {
		return must(stored, err)
	}
	return must(cast.Assign(must(cast.InMode(x, plain, cast.ANSI, settings, c.at.Pos())), t, name, settings, c.at.Pos()))
}
