package command

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// insert runs every query before it changes any table in memory, so a failure
// changes none of them. Each folder is written all or nothing by itself.
func (x *execution) insert(statements ...syntax.Statement) error {
	var writes, folders []*write
	for _, statement := range statements {
		w, err := x.prepareWrite(statement)
		switch {
		case err != nil:
			return statement.Pos().Locate(err)
		case w.target != nil:
			folders = append(folders, w)
		default:
			writes = append(writes, w)
		}
	}
	for _, w := range folders {
		if err := x.saveInsert(w); err != nil {
			return err
		}
	}
	for _, w := range writes {
		if err := w.table.Rows.Update(w.apply); err != nil {
			return err
		}
		if err := x.forgetStatistics(w.table); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) prepareInsert(s *syntax.Insert) (*write, error) {
	t, err := x.relation(s.Table)
	switch {
	case err != nil:
		return nil, err
	case t.Rows == nil && t.Files == nil:
		return nil, notATable(t, "INSERT")
	case s.ReplaceWhere != nil:
		return nil, tableOperation("REPLACE WHERE")
	}
	w := &write{table: t, overwrite: s.Overwrite, ifNotExists: s.IfNotExists, castValues: s.CastValues}
	if t.Files != nil {
		if err := x.aimAtFolder(w, s.Options); err != nil {
			return nil, err
		}
	}
	if w.static, err = x.staticPartition(w.table, s.Partition); err != nil {
		return nil, err
	}
	w.onlyWritten = conf.PartitionOverwriteMode.Get(x.q.Settings) == "DYNAMIC" && !w.static.isFull()
	targets, err := x.targets(s, w)
	if err != nil {
		return nil, err
	}
	query, err := x.planWithDefaults(s.Query, func(place int) (syntax.Expr, error) {
		if place >= len(targets) || s.ByName {
			return nil, types.Errorf("INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS", "DEFAULT stands at no column of %s", t.Name)
		}
		value, err := x.omitted(t, t.Columns[x.index(t.Schema().Names(), targets[place])])
		return literalOf(value), err
	})
	if err != nil {
		return nil, err
	}
	const mismatch = "the query has %d column(s), but the INSERT fills %d of %s: %s"
	switch n := len(query.Output()); {
	case n > len(targets):
		return nil, types.Errorf("INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS", mismatch, n, len(targets), t.Name, strings.Join(targets, ", "))
	case s.ByName:
		targets = logical.Schema(query).Names()
	case n < len(targets):
		return nil, types.Errorf("INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS", mismatch, n, len(targets), t.Name, strings.Join(targets, ", "))
	}
	return w, x.collect(w, query, targets, s.ByName)
}

// staticPartition reads an INSERT's PARTITION clause.
func (x *execution) staticPartition(t *catalog.Table, clause []syntax.PartitionValue) (partitionSpec, error) {
	spec, err := x.readPartitionClause(t, clause)
	if err != nil {
		return spec, err
	}
	dynamic := slices.Index(spec.values, nil)
	if clause != nil && len(clause) < len(t.PartitionBy) || dynamic >= 0 && slices.ContainsFunc(spec.values[dynamic:], isGiven) {
		return spec, types.Errorf("INVALID_PARTITION_OPERATION",
			"PARTITION must name all of (%s), and give values only to the first ones", strings.Join(t.PartitionBy, ", "))
	}
	return spec, nil
}

// targets returns the columns that the query fills: those listed, or all that PARTITION does not fix.
func (x *execution) targets(s *syntax.Insert, w *write) ([]string, error) {
	if s.Columns == nil {
		return slices.DeleteFunc(w.table.Schema().Names(), func(name string) bool { return w.static.valueOf(name) != nil }), nil
	}
	for _, name := range s.Columns {
		if _, err := x.column(w.table, name, unresolvedColumn); err != nil {
			return nil, err
		}
	}
	return s.Columns, x.checkDistinct(s.Columns)
}

// conform returns the query with the table's columns and types. Targets names the column that each of its own fills.
func (x *execution) conform(w *write, query logical.Plan, targets []string, byName bool) (logical.Plan, error) {
	t, output, names := w.table, query.Output(), w.table.Schema().Names()
	values := make([]expr.Expr, len(t.Columns))
	for i, name := range targets {
		switch at := x.index(names, name); {
		case at < 0 || w.static.valueOf(names[at]) != nil:
			return nil, types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_COLUMNS", "%s has no column %s for the query to fill", t.Name, catalog.Quote(name))
		case values[at] != nil:
			return nil, types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.AMBIGUOUS_COLUMN_NAME", "the query has two columns named %s", catalog.Quote(name))
		default:
			values[at] = output[i]
		}
	}
	project := &logical.Project{Input: query}
	for i, c := range t.Columns {
		value, err := x.columnValue(w, c, values[i], byName)
		if err != nil {
			return nil, err
		}
		project.Items = append(project.Items, expr.As(value, c.Name))
	}
	return project, nil
}

// columnValue returns what is stored in a column, given what the query has for it, if anything.
func (x *execution) columnValue(w *write, c catalog.Column, value expr.Expr, byName bool) (_ expr.Expr, err error) {
	if fixed := w.static.valueOf(c.Name); fixed != nil {
		return &expr.Literal{Value: fixed}, nil
	}
	if value == nil {
		stored, err := x.omitted(w.table, c)
		if err != nil {
			return nil, err
		}
		value = &expr.Literal{Value: stored}
	}
	if byName {
		if value, err = x.matchFields(value, c.Type, c.Name); err != nil {
			return nil, err
		}
	}
	if w.castValues {
		if value, err = cast.InMode(value, c.Type, cast.ANSI, x.q.Settings, types.Position{}); err != nil {
			return nil, err
		}
	}
	if value, err = cast.Assign(value, c.Type, c.Name, x.q.Settings, types.Position{}); err != nil {
		return nil, err
	}
	if c.Type.IsString() && slices.Contains(w.table.PartitionBy, c.Name) { // a folder cannot tell '' from NULL
		value = expr.If(expr.NewCompare(expr.Eq, value, expr.Str("")), expr.Null(types.StringType), value)
	}
	return value, nil
}

// matchFields puts the fields of a struct into the order that a column has them in.
func (x *execution) matchFields(value expr.Expr, want types.DataType, column string) (expr.Expr, error) {
	have := value.Type()
	if have.Kind() != want.Kind() || x.sameFields(have, want) {
		return value, nil
	}
	if want.Kind() != types.KindStruct {
		return nil, unsupported("INSERT BY NAME with other field names inside the array or map " + catalog.Quote(column))
	}
	names, fields := want.Fields().Names(), make([]expr.Expr, want.NumFields())
	for i, f := range want.Fields() {
		at := x.index(have.Fields().Names(), f.Name)
		if at < 0 {
			return nil, types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA", "the query has no field for %s", catalog.Quote(column, f.Name))
		}
		var err error
		if fields[i], err = x.matchFields(collection.Field(value, at), f.Type, column); err != nil {
			return nil, err
		}
	}
	if have.NumFields() > want.NumFields() {
		return nil, types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE.EXTRA_STRUCT_FIELDS", "the query has more fields than the column %s", catalog.Quote(column))
	}
	rebuilt := collection.Struct(names, fields)
	return expr.If(expr.IsNotNull(value), rebuilt, expr.Null(rebuilt.Type())), nil
}

// sameFields reports whether the structs inside two types have the same names in the same places.
func (x *execution) sameFields(a, b types.DataType) bool {
	return a.Kind() != b.Kind() || slices.EqualFunc(a.Fields(), b.Fields(), func(f, g types.Field) bool {
		return x.fold(f.Name) == x.fold(g.Name) && x.sameFields(f.Type, g.Type)
	})
}
