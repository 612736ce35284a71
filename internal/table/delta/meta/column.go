package meta

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// This file has what ALTER TABLE does to columns. In a path, element, key and value name the parts of arrays and maps.

// locate returns the place of a path, which for an empty one is the whole row.
func (t *Draft) locate(path []string) (place, error) {
	p := place{field: &t.row}
	for _, name := range path {
		i := indexOf(p.field.Parts, name)
		switch {
		case !p.field.Type.IsNested() || p.field.udt != nil:
			return p, noFields(p)
		case i < 0:
			near := suggest.Closest(name, schemaOf(p.field.Parts, logicalName).Names())
			return p, types.Errorf("UNRESOLVED_COLUMN.WITH_SUGGESTION",
				"the table has no column or field named %s%s", syntax.Quote(path...), suggest.Phrase(near))
		}
		p = p.part(i)
	}
	return p, nil
}

func noFields(p place) error {
	return types.Errorf("INVALID_FIELD_NAME", "%s is %s, and not a struct", syntax.Quote(p.path...), p.field.Type.SQL())
}

// locateField is locate for a column or a field of a struct. The class is that of the error for any other part.
func (t *Draft) locateField(path []string, class string) (place, error) {
	p, err := t.locate(path)
	if err == nil && !p.parent.isStruct() {
		err = types.Errorf(class, "%s is a part of an array or a map, and no field of a struct", syntax.Quote(p.path...))
	}
	return p, err
}

// Field returns the column or field at a path, or nil.
func (t *Draft) Field(path []string) *Field { return find(t.row.Parts, path) }

// AddColumn adds a column, or a field to a struct. Rows that exist have NULL in it.
func (t *Draft) AddColumn(c syntax.ColumnDef) error {
	p, err := t.locate(c.Parent)
	switch {
	case err != nil:
		return err
	case !p.field.isStruct() || p.field.udt != nil:
		return noFields(p)
	case indexOf(p.field.Parts, c.Name) >= 0:
		return fieldExists(c.Name)
	case c.NotNull || c.Type != cast.Nullable(c.Type):
		return types.Errorf("DELTA_OPERATION_NOT_ALLOWED",
			"%s cannot be added with NOT NULL, since it is NULL in the rows that exist", syntax.Quote(c.Name))
	case c.Default != nil:
		return types.Errorf("WRONG_COLUMN_DEFAULTS_FOR_DELTA_ALTER_TABLE_ADD_COLUMN_NOT_SUPPORTED",
			"%s cannot be added with a DEFAULT: add it, and then use ALTER COLUMN ... SET DEFAULT", syntax.Quote(c.Name))
	}
	return insert(p.field, newField(types.Field{Name: c.Name, Type: c.Type, Nullable: true, Comment: c.Comment}), c.Order)
}

func fieldExists(name string) error {
	return types.Errorf("FIELD_ALREADY_EXISTS", "there is a column or field named %s already", syntax.Quote(name))
}

// insert puts a field into a struct, at the end if order is nil.
func insert(parent *Field, f Field, order *syntax.ColumnOrder) error {
	at := len(parent.Parts)
	switch {
	case order == nil:
	case order.First:
		at = 0
	default:
		if at = indexOf(parent.Parts, order.After) + 1; at == 0 {
			return types.Errorf("FIELD_NOT_FOUND",
				"%s has no neighbour named %s to stand after", syntax.Quote(f.Name), syntax.Quote(order.After))
		}
	}
	parent.Parts = slices.Insert(parent.Parts, at, f)
	return nil
}

// remove takes the field out of its struct, and returns it.
func (p place) remove() Field {
	f, at := *p.field, indexOf(p.parent.Parts, p.field.Name)
	p.parent.Parts = slices.Delete(p.parent.Parts, at, at+1)
	return f
}

// DropColumn takes a column or a field out of the schema. Its values stay in the files until those are rewritten.
func (t *Draft) DropColumn(path []string) error {
	p, err := t.locateField(path, "DELTA_UNSUPPORTED_DROP_NESTED_COLUMN_FROM_NON_STRUCT_TYPE")
	switch {
	case err != nil:
		return err
	case t.base.mapping == MapNone:
		return needsMapping("DELTA_UNSUPPORTED_DROP_COLUMN", "dropping")
	case t.partitionIndex(p) >= 0:
		return types.Errorf("DELTA_UNSUPPORTED_DROP_PARTITION_COLUMN",
			"the table is partitioned by %s, so that cannot be dropped", syntax.Quote(p.path...))
	case len(p.parent.Parts) == 1:
		return types.Errorf("DELTA_DROP_COLUMN_ON_SINGLE_FIELD_SCHEMA",
			"%s cannot be dropped, since no field would be left beside it", syntax.Quote(p.path...))
	}
	if err := t.checkUnused(p); err != nil {
		return err
	}
	t.renameStatsColumn(p.path, "")
	p.remove()
	return nil
}

// RenameColumn gives a column or a field another logical name.
func (t *Draft) RenameColumn(path []string, to string) error {
	p, err := t.locateField(path, "DELTA_UNSUPPORTED_RENAME_COLUMN")
	switch {
	case err != nil:
		return err
	case indexOf(p.parent.Parts, to) >= 0 && !strings.EqualFold(p.field.Name, to):
		return fieldExists(to)
	case t.base.mapping == MapNone:
		return needsMapping("DELTA_UNSUPPORTED_RENAME_COLUMN", "renaming")
	}
	if err := t.checkUnused(p); err != nil {
		return err
	}
	if i := t.partitionIndex(p); i >= 0 {
		t.metadata.PartitionColumns[i] = to
	}
	t.renameStatsColumn(p.path, to)
	p.field.Name = to
	return nil
}

func needsMapping(class, verb string) error {
	return types.Errorf(class, "%s a column needs column mapping: first ALTER TABLE ... SET TBLPROPERTIES ('%s' = 'name')",
		verb, propertyMapping)
}

func (t *Draft) partitionIndex(p place) int {
	return slices.IndexFunc(t.metadata.PartitionColumns, func(name string) bool {
		return len(p.path) == 1 && strings.EqualFold(name, p.path[0])
	})
}

// ChangeColumn makes a change of ALTER COLUMN. For SET NOT NULL, the caller must check the rows that exist.
func (t *Draft) ChangeColumn(c syntax.ColumnChange) error {
	const class = "DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP"
	p, err := t.locate(c.Column)
	if c.Comment != nil || c.Order != nil || c.NotNull != nil {
		p, err = t.locateField(c.Column, class)
	}
	if err == nil && c.Type != nil {
		err = t.changeType(p, *c.Type)
	}
	if err == nil && (c.Default != nil || c.DropDefault) {
		err = t.SetDefault(c.Column, c.DefaultText)
	}
	if err != nil {
		return err
	}
	if c.NotNull != nil && *c.NotNull && len(p.spoken) < len(p.path) {
		return nestedNotNull(p.path)
	}
	if c.Comment != nil {
		p.field.Comment = *c.Comment
	}
	if c.NotNull != nil {
		p.field.Nullable = !*c.NotNull
	}
	if c.Order != nil {
		err = insert(p.parent, p.remove(), c.Order)
	}
	if err == nil && c.NewName != nil {
		err = t.RenameColumn(c.Column, *c.NewName)
	}
	return err
}

func (t *Draft) changeType(p place, to types.DataType) error {
	from, name := p.field.Type, syntax.Quote(p.path...)
	switch {
	case cast.Nullable(from) == cast.Nullable(to):
		return nil
	case from.IsNested():
		return types.Errorf("CANNOT_UPDATE_FIELD."+strings.ToUpper(from.Kind().String())+"_TYPE",
			"%s is nested: change the type of a field, or of its element, key or value", name)
	case from == types.NullType:
		p.field.take(to)
		return nil
	case from.IsString() && to.IsString() && holdsText(to, from):
		p.field.Type = to
		return nil
	case Widens(from, to) && t.base.WidensTypes():
		if err := t.checkUnused(p); err != nil {
			return err
		}
		if p.field.has(keyGeneration) || p.field.has(keyIdentity) {
			break
		}
		p.widen(to)
		return nil
	case Widens(from, to):
		return types.Errorf("DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP",
			"%s can go from %s to %s only once the table property %s is true", name, from.SQL(), to.SQL(), propertyWidening)
	}
	class := "NOT_SUPPORTED_CHANGE_COLUMN"
	if !from.IsString() && cast.IsLossless(from, to) {
		class = "DELTA_UNSUPPORTED_ALTER_TABLE_CHANGE_COL_OP"
	}
	return types.Errorf(class, "%s is %s, and cannot become %s", name, from.SQL(), to.SQL())
}

// holdsText reports whether one type of string takes the values of another as they are.
func holdsText(to, from types.DataType) bool {
	return to == types.StringType || to.Kind() == types.KindVarchar && from != types.StringType && to.Length() >= from.Length()
}

// SetDefault gives a column the text of a DEFAULT, or none for "". The caller checks the expression.
func (t *Draft) SetDefault(path []string, text string) error {
	p, err := t.locate(path)
	switch {
	case err != nil:
		return err
	case len(path) > 1:
		return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "a field inside a column cannot have a DEFAULT")
	case text == "":
		delete(p.field.Metadata, keyDefault)
	case !t.protocol.Has(ColumnDefaults):
		return types.Errorf("WRONG_COLUMN_DEFAULTS_FOR_DELTA_FEATURE_NOT_ENABLED",
			"a DEFAULT in a Delta table needs the table property '%s' = 'supported'", featurePrefix+ColumnDefaults)
	default:
		p.field.set(keyDefault, text)
	}
	return nil
}

// checkUnused refuses a change to a field that a constraint or a generated column reads, in whole or in part.
func (t *Draft) checkUnused(p place) error {
	checks, err := t.base.Checks()
	if err != nil {
		return err
	}
	for _, rule := range checks {
		if rule.reads(p.spoken) {
			return types.Errorf("DELTA_CONSTRAINT_DEPENDENT_COLUMN_CHANGE",
				"%s cannot change, since the constraint %s (%s) reads it", syntax.Quote(p.path...), rule.Name, rule.Expr)
		}
	}
	for _, rule := range t.base.Generated() {
		if rule.reads(p.spoken) {
			return types.Errorf("DELTA_GENERATED_COLUMNS_DEPENDENT_COLUMN_CHANGE",
				"%s cannot change, since %s is generated as %s", syntax.Quote(p.path...), syntax.Quote(rule.Name), rule.Expr)
		}
	}
	return nil
}

// reads reports whether the rule may read a field. One that we cannot parse may read any.
func (r Rule) reads(path []string) bool {
	e, err := parser.Expression(r.Expr, parser.Options{})
	if err != nil {
		return true
	}
	for part := range syntax.Walk(e) {
		if name, ok := part.(*syntax.Name); ok && (startsWith(name.Parts, path) || startsWith(path, name.Parts)) {
			return true
		}
	}
	return false
}

func startsWith(path, start []string) bool {
	return len(path) >= len(start) && slices.EqualFunc(path[:len(start)], start, strings.EqualFold)
}
