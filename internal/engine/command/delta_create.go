package command

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// deltaCreation is one CREATE or REPLACE of a Delta table.
type deltaCreation struct {
	*syntax.CreateTable
	x *execution
	// swaps means that the table takes the name of any other. Only Replace and MustExist replace what a log has.
	swaps bool
	// save is set for a DataFrame's append or overwrite.
	save *table.Target

	old, entry *catalog.Table // what the name means before, if anything, and after
	like       *catalog.Table
	columns    []catalog.Column
	query      logical.Plan
	properties map[string]string
	options    map[string]string // of the write
}

// deltaCreationOf returns nil unless the statement defines a Delta table.
// One that names no format replaces a Delta table by another, so that its history is not lost by oversight.
func (x *execution) deltaCreationOf(s *syntax.CreateTable, swaps bool) (*deltaCreation, error) {
	c := &deltaCreation{CreateTable: s, x: x, swaps: swaps || s.Replace || s.MustExist}
	parts, err := x.analyzer().Name(s.Name)
	if err != nil {
		return nil, err
	}
	name, isPath := x.Catalog.PathName(x.q.Settings, parts)
	format := conf.DefaultFormat.Get(x.q.Settings)
	if isPath = isPath && name.Database == delta.Name; !isPath {
		if name, err = x.qualify(s.Name); err != nil {
			return nil, err
		}
		c.old = x.Catalog.Table(name)
	}
	if !s.Like.IsZero() {
		if c.like, err = x.relation(s.Like); err != nil {
			return nil, err
		}
		format = cmp.Or(c.like.Format, format)
	}
	if isPath || c.old != nil && c.old.IsDelta() {
		format = delta.Name
	}
	if format = cmp.Or(s.Format, format); !strings.EqualFold(format, delta.Name) {
		return nil, nil
	}
	c.entry = &catalog.Table{Name: name, Created: x.q.Now, Format: format, Location: s.Location}
	c.readOptions()
	return c, nil
}

// readOptions sorts OPTIONS into the location, the properties of the table, and the options of the write.
func (c *deltaCreation) readOptions() {
	c.properties, c.options = map[string]string{}, map[string]string{}
	if c.like != nil && c.like.IsDelta() {
		c.properties = meta.Settable(c.like.Properties)
	}
	for _, o := range c.Options {
		switch key := strings.ToLower(o.Key); {
		case key == "path":
			c.entry.Location = o.Value
		case c.Query == nil || strings.HasPrefix(key, "delta."):
			c.properties[o.Key] = o.Value
		default:
			c.options[key] = o.Value
		}
	}
	c.properties = withoutProperties(withProperties(c.properties, c.Properties), []string{"comment"})
}

func (c *deltaCreation) replacesLog() bool { return c.Replace || c.MustExist }

// keepsOld reports whether the statement makes a new version of the Delta table that has the name.
func (c *deltaCreation) keepsOld() bool {
	return c.old != nil && c.old.IsDelta() && (c.replacesLog() || c.save != nil)
}

func (c *deltaCreation) run() error {
	x, name := c.x, c.entry.Name
	if err := cmp.Or(c.checkClauses(), c.checkLocation()); err != nil {
		return err
	}
	if name.IsPath {
		c.entry.Location = name.Object
		if err := x.Catalog.Reopen(c.entry); err != nil {
			return err
		}
		return c.commit(func() error { return nil })
	}
	if _, err := x.Catalog.Database(name.Database); err != nil {
		return err
	}
	if c.keepsOld() {
		c.entry = c.old.Copy()
		return c.commit(func() error { return nil })
	}
	choose := chooser(c.entry, c.CreateTable, c.swaps)
	if chosen, err := choose(c.old); chosen != c.entry {
		return err
	}
	done, err := x.Catalog.PlaceDelta(x.q.Context, c.entry, x.q.Settings)
	if err != nil {
		return err
	}
	defer done()
	return c.commit(func() error {
		if _, err := c.entry.Open(x.q.Context, x.q.Settings); err != nil { // A relative LOCATION means what it does now.
			return err
		}
		return x.Catalog.UpdateTable(name, choose)
	})
}

func (c *deltaCreation) checkClauses() error {
	switch {
	case c.Buckets != nil || c.like != nil && c.like.Buckets != nil:
		return types.Errorf("DELTA_OPERATION_NOT_ALLOWED_DETAIL", "a Delta table cannot have buckets")
	case c.ClusterBy != nil:
		return unsupported("CLUSTER BY for a Delta table")
	case c.External && c.entry.Location == "":
		return errExternal
	}
	return checkProperties(c.Properties)
}

// checkLocation refuses a LOCATION other than that of the Delta table which the statement names by its path, or replaces.
func (c *deltaCreation) checkLocation() error {
	own := c.old
	switch {
	case c.entry.Location == "":
		return nil
	case c.entry.Name.IsPath:
		own = &catalog.Table{Location: c.entry.Name.Object}
	case !c.keepsOld():
		return nil
	}
	root, err := c.x.Catalog.RootOf(own, c.x.q.Settings)
	if err != nil {
		return err
	}
	given, err := storage.Resolve(c.entry.Location, c.x.q.Settings)
	if err == nil && local.Real(given).String() != local.Real(root).String() {
		err = types.Errorf("DELTA_TABLE_LOCATION_MISMATCH", "%s lies in %s, not in %s", c.entry.Name, root, given)
	}
	return err
}

// commit writes the table's definition and rows to its log, unless it only names a table that is there. Then it calls add.
func (c *deltaCreation) commit(add func() error) error {
	x := c.x
	root, err := x.Catalog.RootOf(c.entry, x.q.Settings)
	if err != nil {
		return err
	}
	base, err := delta.Find(x.q.Context, root, x.q.Settings)
	switch isPath := c.entry.Name.IsPath; {
	case err != nil:
		return err
	case isPath && base == nil && c.MustExist:
		return types.Errorf(notFound, "there is no Delta table in %s to replace; write CREATE OR REPLACE TABLE", root)
	case isPath && base != nil && c.IfNotExists:
		return nil
	case isPath && base != nil && !c.replacesLog() && c.save == nil:
		return catalog.AlreadyExists(c.entry.Name)
	}
	if err := c.readColumns(); err != nil {
		return err
	}
	switch {
	case len(c.columns) == 0 && c.entry.Location != "" && base == nil:
		return types.Errorf("DELTA_CREATE_EXTERNAL_TABLE_WITHOUT_TXN_LOG",
			"there is no Delta table in %s, and a new one needs columns or a query", root)
	case len(c.columns) == 0 && (base == nil || c.replacesLog()):
		return types.Errorf("UNABLE_TO_INFER_SCHEMA", "the table %s needs columns or a query", c.entry.Name)
	case base != nil && !c.replacesLog():
		if c.entry.Columns = catalog.ColumnsOf(base.Schema()); c.save != nil {
			return c.saveTo(root, add)
		}
		if err := c.checkSame(root, base.Definition); err != nil {
			return err
		}
		return add()
	}
	definition, err := c.define(base)
	if err != nil {
		return err
	}
	c.entry.Columns = catalog.ColumnsOf(definition.Schema())
	sink, err := delta.NewDefiningSink(root, base, definition, c.operation(definition), c.options, x.q.Settings)
	if err != nil {
		return err
	}
	if c.query != nil {
		w := &write{sink: sink, intent: table.Intent{Mode: table.Append}, plan: c.query}
		return x.replacing(c.old, c.query, func() error { return x.write([]*write{w}, add) })
	}
	if err := x.commitWithoutRows(sink); err != nil {
		return err
	}
	return add()
}

func (x *execution) commitWithoutRows(sink *table.Sink) error {
	var scope table.Scope
	defer scope.End()
	transaction, err := sink.Begin(x.q.Context, &scope, table.Intent{Mode: table.Append})
	if err != nil {
		return err
	}
	return transaction.Commit(x.q.Context, table.Change{})
}

// readColumns analyzes the query, if there is one. Only declared columns can be NOT NULL.
func (c *deltaCreation) readColumns() (err error) {
	switch {
	case c.Query != nil:
		var schema types.Schema
		c.query, schema, err = c.x.analyzer().Describe(c.Query)
		c.columns = catalog.ColumnsOf(cast.NullableColumns(schema))
		if err == nil {
			err = logical.RefuseStream(c.query)
		}
	case c.like != nil:
		c.columns = c.like.Columns
	default:
		c.columns, err = c.x.defineColumns(c.Columns)
		for i := range c.columns {
			c.columns[i].Type, c.columns[i].Nullable = c.Columns[i].Type, !c.Columns[i].NotNull
		}
	}
	if err != nil {
		return err
	}
	return c.x.checkDistinct(c.schema().Names())
}

func (c *deltaCreation) schema() types.Schema { return (&catalog.Table{Columns: c.columns}).Schema() }

func (c *deltaCreation) partitionBy() []string {
	if c.like != nil {
		return c.like.PartitionBy
	}
	return c.PartitionBy
}

// define returns the definition of a new table, or of one that replaces a state.
func (c *deltaCreation) define(base *txlog.State) (_ *meta.Definition, err error) {
	var draft *meta.Draft
	properties := delta.WithDefaults(c.properties, c.x.q.Settings)
	if base == nil {
		draft, err = meta.NewDraft(c.schema(), c.partitionBy(), properties, c.x.q.Now)
	} else {
		draft, err = base.ReplacingDraft(c.schema(), c.partitionBy(), properties)
	}
	if err != nil {
		return nil, err
	}
	draft.SetComment(c.Comment)
	for _, column := range c.columns {
		if column.DefaultText == "" {
			continue
		}
		if err := draft.SetDefault([]string{column.Name}, column.DefaultText); err != nil {
			return nil, err
		}
	}
	definition, err := draft.Finish()
	if err != nil {
		return nil, err
	}
	return definition, c.checkConstraints(definition)
}

// checkConstraints analyzes those that came among the properties.
func (c *deltaCreation) checkConstraints(d *meta.Definition) error {
	checks, err := d.Checks()
	if err != nil {
		return err
	}
	columns := catalog.Plain(d.Schema())
	row := syntax.MapList(columns, func(f types.Field) expr.Expr { return expr.NewColumn(f.Name, f.Type, true) })
	for _, check := range checks {
		if _, err := c.x.bindCheck(check.Expr, columns, row); err != nil {
			return err
		}
	}
	return nil
}

func (c *deltaCreation) operation(d *meta.Definition) table.Operation {
	name := "CREATE TABLE"
	switch {
	case c.MustExist:
		name = "REPLACE TABLE"
	case c.swaps:
		name = "CREATE OR REPLACE TABLE"
	}
	if c.Query != nil {
		name += " AS SELECT"
	}
	parameters := map[string]string{
		"partitionBy": table.Parameter(d.PartitionColumns), "clusterBy": "[]", "properties": table.Parameter(d.Configuration),
		"isManaged": strconv.FormatBool(c.entry.IsManaged()),
	}
	if d.Description != "" {
		parameters["description"] = d.Description
	}
	return table.Operation{Name: name, Parameters: parameters}
}

// checkSame refuses to give a name to a table that is other than the statement says.
func (c *deltaCreation) checkSame(root storage.Path, d *meta.Definition) error {
	sameColumn := func(a, b types.Field) bool {
		return strings.EqualFold(a.Name, b.Name) && a.Nullable == b.Nullable &&
			strings.EqualFold(cast.WithoutLengths(a.Type).String(), cast.WithoutLengths(b.Type).String())
	}
	switch declared := c.columns != nil; {
	case c.query != nil:
		return types.Errorf("DELTA_CREATE_TABLE_WITH_NON_EMPTY_LOCATION",
			"%s is a Delta table already: leave out the query to name it, or write CREATE OR REPLACE TABLE", root)
	case declared && !slices.EqualFunc(c.schema(), d.Schema(), sameColumn):
		return types.Errorf("DELTA_CREATE_TABLE_SCHEME_MISMATCH",
			"the Delta table in %s has other columns: %s", root, types.StructType(d.Schema()...).SQL())
	case (declared || c.PartitionBy != nil) && !slices.EqualFunc(c.partitionBy(), d.PartitionColumns, strings.EqualFold):
		return types.Errorf("DELTA_CREATE_TABLE_WITH_DIFFERENT_PARTITIONING",
			"the Delta table in %s is partitioned by (%s)", root, strings.Join(d.PartitionColumns, ", "))
	}
	for _, key := range slices.Sorted(maps.Keys(c.properties)) {
		if !d.HasProperty(key, c.properties[key]) {
			return types.Errorf("DELTA_CREATE_TABLE_WITH_DIFFERENT_PROPERTY",
				"the Delta table in %s does not have that value for %s; set it with ALTER TABLE", root, key)
		}
	}
	return nil
}
