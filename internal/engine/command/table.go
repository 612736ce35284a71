package command

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/memtable"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// ReplaceTable is CREATE TABLE for a table that takes the place of any with its name, in one step.
func (s *Session) ReplaceTable(ctx context.Context, create *syntax.CreateTable) error {
	return create.Pos().Locate(s.start(ctx, catalog.Args{}).createTableGuessing(create, true))
}

// createTableGuessing lets the query of CREATE TABLE AS rest on guesses.
func (x *execution) createTableGuessing(s *syntax.CreateTable, replace bool) error {
	if s.Query == nil {
		return x.createTable(s, replace)
	}
	return x.guessing(func(x *execution) error { return x.createTable(s, replace) })
}

func (x *execution) createTable(s *syntax.CreateTable, replace bool) error {
	switch creation, err := x.deltaCreationOf(s, replace); {
	case err != nil:
		return err
	case creation != nil:
		return creation.run()
	}
	name, err := x.qualify(s.Name)
	if err != nil {
		return err
	}
	replace = replace || s.Replace || s.MustExist
	if _, err := x.Catalog.Database(name.Database); err != nil {
		return err
	}
	t, query, err := x.defineTable(name, s)
	if err != nil {
		return err
	}
	choose := chooser(t, s, replace)
	old := x.Catalog.Table(name)
	if chosen, err := choose(old); chosen != t { // Spare the query.
		return err
	}
	add := func() error { return x.Catalog.UpdateTable(name, choose) }
	return x.replacing(old, query, func() error {
		switch {
		case t.Data != nil:
			return add()
		case t.Location != "" || tables.OnServer(t.Format):
			return x.createExternal(t, query, replace, add)
		default:
			return x.createManaged(t, query, add)
		}
	})
}

// chooser returns the choice between a new table and what has its name, which may be nil.
func chooser(t *catalog.Table, s *syntax.CreateTable, replace bool) func(old *catalog.Table) (*catalog.Table, error) {
	return func(old *catalog.Table) (*catalog.Table, error) {
		switch {
		case old == nil && s.MustExist:
			return nil, types.Errorf(notFound, "there is no table named %s to replace; write CREATE OR REPLACE TABLE", t.Name)
		case old != nil && replace && old.IsView():
			return nil, notATable(old, "REPLACE TABLE")
		case old != nil && replace && hasReplaceWhere(catalog.OptionMap(s.Options)):
			return nil, types.Errorf("INVALID_OPTIONS",
				"all of %s would be replaced, in spite of the option replaceWhere; use INSERT INTO ... REPLACE WHERE", t.Name)
		case old == nil || replace:
			return t, nil
		case s.IfNotExists:
			return old, nil
		}
		return nil, catalog.AlreadyExists(t.Name)
	}
}

// createManaged gives a new table its place, in the warehouse or in memory, and the rows of the query if there is one.
// Only then does it add the table.
func (x *execution) createManaged(t *catalog.Table, query logical.Plan, add func() error) (err error) {
	if x.Catalog.HasWarehouse() {
		done, err := x.Catalog.PlaceTable(x.q.Context, t)
		if err != nil {
			return err
		}
		defer done()
	} else {
		t.Data = memtable.New(x.Runtime.Memory, t.Name.Object, catalog.Plain(t.Schema()), t.PartitionBy)
	}
	if query == nil {
		return add()
	}
	w := &write{table: t, intent: table.Intent{Mode: table.Append}}
	if w.sink, err = x.sinkOf(t, nil); err != nil {
		return err
	}
	if w.plan, err = x.conform(w, query, logical.Schema(query).Names(), false); err != nil {
		return err
	}
	return x.write([]*write{w}, add)
}

// tableOperation is the error for what Spark's own tables cannot do either.
func tableOperation(what string) error {
	return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "this kind of table does not support %s", what)
}

var errExternal = types.Errorf("INVALID_SQL_SYNTAX", "an EXTERNAL table needs a LOCATION")

// defineTable returns the definition, and for CREATE TABLE AS the query.
func (x *execution) defineTable(
	name catalog.Name, s *syntax.CreateTable,
) (t *catalog.Table, query logical.Plan, err error) {
	t = &catalog.Table{
		Name: name, Comment: s.Comment, Created: x.q.Now, Format: s.Format, Location: s.Location,
		PartitionBy: s.PartitionBy, ClusterBy: s.ClusterBy, Buckets: s.Buckets,
	}
	if err := checkProperties(s.Properties); err != nil {
		return nil, nil, err
	}
	t.Properties = withoutProperties(withProperties(nil, s.Properties), []string{"comment"})
	for _, o := range s.Options {
		if strings.EqualFold(o.Key, "path") {
			t.Location = o.Value
		} else {
			t.Options = append(t.Options, o)
		}
	}
	switch {
	case s.External && t.Location == "":
		err = errExternal
	case s.Query != nil:
		var schema types.Schema
		query, schema, err = x.analyzer().Describe(s.Query)
		t.Columns = catalog.ColumnsOf(schema)
		if err == nil {
			err = logical.RefuseStream(query)
		}
	case !s.Like.IsZero():
		err = x.copyDefinition(t, s.Like)
	default:
		t.Columns, err = x.defineColumns(s.Columns)
	}
	if err != nil {
		return nil, nil, err
	}
	t.Format = cmp.Or(t.Format, conf.DefaultFormat.Get(x.q.Settings))
	if (t.Location != "" || tables.OnServer(t.Format)) && len(t.Columns) == 0 { // Otherwise createExternal opens it.
		if err := x.openSource(t); err != nil {
			return nil, nil, err
		}
	}
	for i, c := range t.Columns {
		t.Columns[i].Type, t.Columns[i].Nullable = cast.Nullable(c.Type), true
	}
	if err := x.arrangeColumns(t); err != nil {
		return nil, nil, err
	}
	return t, query, x.checkColumns(t)
}

func checkProperties(properties []syntax.Option) error {
	for _, p := range properties {
		if slices.Contains([]string{"provider", "location", "owner", "external"}, p.Key) {
			return types.Errorf("UNSUPPORTED_FEATURE.SET_TABLE_PROPERTY", "the table property %s is reserved", p.Key)
		}
	}
	return nil
}

func (x *execution) copyDefinition(t *catalog.Table, like syntax.ObjectName) error {
	source, err := x.relation(like)
	if err != nil {
		return err
	}
	t.Columns, t.PartitionBy, t.Buckets = withoutStatistics(source.Columns), source.PartitionBy, source.Buckets
	if t.Format == "" {
		t.Format, t.Options = source.Format, source.Options
	}
	return nil
}

func (x *execution) defineColumns(definitions []syntax.ColumnDef) ([]catalog.Column, error) {
	var columns []catalog.Column
	for _, d := range definitions {
		field := types.Field{Name: d.Name, Type: cast.Nullable(d.Type), Nullable: true, Comment: d.Comment}
		column := catalog.Column{Field: field, Default: d.Default, DefaultText: d.DefaultText, DefaultSettings: x.q.Settings}
		if _, err := x.defaultValue(column); err != nil {
			return nil, d.Pos().Locate(err)
		}
		columns = append(columns, column)
	}
	return columns, nil
}

// arrangeColumns checks the columns that clauses name, and moves those that partition declared rows to the end.
func (x *execution) arrangeColumns(t *catalog.Table) error {
	if err := x.checkDistinct(t.Schema().Names()); err != nil {
		return err
	}
	lists := []*[]string{&t.PartitionBy, &t.ClusterBy}
	if t.Buckets != nil {
		buckets := *t.Buckets
		t.Buckets, lists = &buckets, append(lists, &buckets.Columns, &buckets.SortBy)
	}
	for _, names := range lists {
		*names = slices.Clone(*names)
		for i, name := range *names {
			at, err := x.column(t, name, "COLUMN_NOT_DEFINED_IN_TABLE")
			if err != nil {
				return err
			}
			(*names)[i] = t.Columns[at].Name
		}
		if err := x.checkDistinct(*names); err != nil {
			return err
		}
	}
	if t.Data == nil {
		rank := func(c catalog.Column) int { return slices.Index(t.PartitionBy, c.Name) }
		slices.SortStableFunc(t.Columns, func(a, b catalog.Column) int { return rank(a) - rank(b) })
	}
	return nil
}

// checkColumns refuses the columns that the table's format could not hold, so that a script also runs on Spark.
func (x *execution) checkColumns(t *catalog.Table) error {
	format := strings.ToLower(t.Format)
	switch {
	case t.Data != nil && !t.IsManaged():
		return nil
	case format == "hive":
		return types.Errorf("NOT_SUPPORTED_COMMAND_WITHOUT_HIVE_SUPPORT",
			"Hive tables are not supported: write USING parquet")
	case !tables.Has(format) && format != "orc": // The rows are ours, so Spark's own format is only a label.
		return tables.NotFound(t.Format)
	case len(t.Columns) == 0:
		return types.Errorf("UNABLE_TO_INFER_SCHEMA",
			"the table %s needs columns, a query, or the LOCATION of its files", t.Name)
	case len(t.Columns) == len(t.PartitionBy):
		return types.Errorf("ALL_PARTITION_COLUMNS_NOT_ALLOWED",
			"the table %s needs a column that it is not partitioned by", t.Name)
	}
	for _, c := range t.Columns {
		if slices.Contains(t.PartitionBy, c.Name) {
			if kind := c.Type.Kind(); c.Type.IsNested() || kind == types.KindVariant || kind == types.KindNull || kind == types.KindCalendarInterval {
				return types.Errorf("INVALID_PARTITION_COLUMN_DATA_TYPE",
					"a table cannot be partitioned by %s, which is %s", syntax.Quote(c.Name), c.Type.SQL())
			}
		} else if !holds(format, c.Type) {
			return types.Errorf("UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE",
				"%s cannot hold the column %s, which is %s", format, syntax.Quote(c.Name), c.Type.SQL())
		}
	}
	return nil
}

func holds(format string, t types.DataType) bool {
	for part := range t.Walk() {
		kind := part.Kind()
		if kind == types.KindCalendarInterval || format == "text" && !part.IsString() ||
			format == "csv" && (part.IsNested() || kind == types.KindNull || kind == types.KindVariant) {
			return false
		}
	}
	return true
}

func (x *execution) dropTable(s *syntax.Drop) error {
	t, err := x.entry(s.Name)
	switch {
	case s.IfExists && types.HasClass(err, notFound):
		return nil
	case err != nil:
		return err
	case s.Kind == syntax.ViewObject && !t.IsView():
		return types.Errorf("WRONG_COMMAND_FOR_OBJECT_TYPE", "%s is a table: drop it with DROP TABLE", t.Name)
	case s.Kind == syntax.TableObject && t.IsView() && !t.Name.Temporary():
		return types.Errorf("WRONG_COMMAND_FOR_OBJECT_TYPE", "%s is a view: drop it with DROP VIEW", t.Name)
	}
	return x.Catalog.Freeing(x.q.Context, func() error {
		return x.Catalog.UpdateTable(t.Name, func(*catalog.Table) (*catalog.Table, error) { return nil, nil })
	})
}

func (x *execution) truncate(s *syntax.Truncate) error {
	t, err := x.table(s.Table, "TRUNCATE TABLE")
	if err != nil {
		return err
	}
	if t.IsDelta() {
		return x.truncateDelta(t, s)
	}
	if tables.OnServer(t.Format) {
		return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION",
			"the rows of %s lie on a server, so TRUNCATE leaves them alone", t.Name)
	}
	if !t.IsManaged() {
		return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION",
			"as in Spark, TRUNCATE leaves alone the files of %s, which has a LOCATION; use INSERT OVERWRITE", t.Name)
	}
	spec, err := x.partitionSpec(t, s.Partition)
	if err != nil {
		return err
	}
	err = x.changeParts(t, table.Everything(), func(parts []table.Part) (table.Change, error) {
		change := table.Change{Remove: spec.among(parts)}
		if s.Partition != nil && spec.isFull() && change.Remove == nil {
			return change, spec.notFound()
		}
		for _, values := range table.Partitions(change.Remove) {
			change.Add = append(change.Add, table.EmptyPartition(values))
		}
		return change, nil
	})
	if err != nil {
		return err
	}
	return x.forgetStatistics(t)
}
