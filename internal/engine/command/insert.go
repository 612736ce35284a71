package command

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// insert carries out one INSERT, or those of one FROM. Each table is written all or nothing by itself.
func (x *execution) insert(statements ...syntax.Statement) error {
	var lasting, inMemory []*write
	for _, statement := range statements {
		if s, ok := statement.(*syntax.Insert); ok && replacesWhere(s) {
			if len(statements) > 1 {
				return s.Pos().Locate(unsupported("REPLACE WHERE in one of several INSERTs"))
			}
			return x.insertReplacing(s)
		}
		switch w, err := x.prepareWrite(statement); {
		case err != nil:
			return statement.Pos().Locate(err)
		case w.table != nil && w.table.InMemory() != nil:
			inMemory = append(inMemory, w)
		default:
			lasting = append(lasting, w)
		}
	}
	writes := slices.Concat(lasting, inMemory) // The commits that are likelier to fail come first.
	return x.write(writes, func() error {
		for _, w := range writes {
			if w.table == nil || !w.table.IsManaged() {
				continue
			}
			if err := x.forgetStatistics(w.table); err != nil {
				return err
			}
		}
		return nil
	})
}

func (x *execution) prepareWrite(statement syntax.Statement) (*write, error) {
	s, ok := statement.(*syntax.InsertDirectory)
	if !ok {
		return x.prepareInsert(statement.(*syntax.Insert))
	}
	if s.Format == "" {
		return nil, types.Errorf("NOT_SUPPORTED_COMMAND_WITHOUT_HIVE_SUPPORT",
			"Hive's formats are not supported: write USING parquet")
	}
	plan, err := x.analyzer().Plan(s.Query)
	if err != nil {
		return nil, err
	}
	target := table.Target{Format: s.Format, Path: s.Path, Options: catalog.OptionMap(s.Options), Mode: table.Overwrite}
	return writeTo(x.q, plan, target)
}

// aim returns the write of an INSERT, without its plan. Its table has the partition columns that the sink has now.
func (x *execution) aim(s *syntax.Insert) (*write, error) {
	t, err := x.relation(s.Table)
	switch {
	case err != nil:
		return nil, err
	case t.Data == nil:
		return nil, notATable(t, "INSERT")
	case !t.IsManaged() && t.Buckets != nil:
		return nil, errWritingBuckets
	case !t.IsManaged() && s.IfNotExists:
		return nil, unsupported("IF NOT EXISTS for a partition of a table on files")
	}
	w := &write{table: t.Copy(), castValues: s.CastValues}
	if w.sink, err = x.sinkOf(t, catalog.OptionMap(s.Options)); err != nil {
		return nil, err
	}
	w.table.PartitionBy = w.sink.PartitionBy
	if w.static, err = x.staticPartition(w.table, s.Partition); err != nil {
		return nil, err
	}
	w.intent = table.Intent{Mode: table.Append, Static: w.static.values, IfNotExists: s.IfNotExists}
	if dynamic := slices.Index(w.static.values, nil); dynamic >= 0 {
		w.intent.Static, w.intent.IfNotExists = w.static.values[:dynamic], false
	}
	if s.Overwrite {
		w.intent.Mode = table.Overwrite
	}
	return w, nil
}

func (x *execution) prepareInsert(s *syntax.Insert) (*write, error) {
	w, err := x.aim(s)
	if err != nil {
		return nil, err
	}
	t := w.table
	targets, err := x.targets(s, w)
	if err != nil {
		return nil, err
	}
	query, err := x.planWithDefaults(s.Query, func(place int) (syntax.Expr, error) {
		if place >= len(targets) || s.ByName {
			return nil, types.Errorf("INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS",
				"DEFAULT stands at no column of %s", t.Name)
		}
		value, err := x.omitted(t, t.Columns[x.index(t.Schema().Names(), targets[place])])
		return literalOf(value), err
	})
	if err != nil {
		return nil, err
	}
	targets = admitNewColumns(w, s, logical.Schema(query), targets, x.q.Settings)
	const mismatch = "the query has %d column(s), but the INSERT fills %d of %s: %s"
	switch n := len(query.Output()); {
	case n > len(targets):
		return nil, types.Errorf("INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS",
			mismatch, n, len(targets), t.Name, strings.Join(targets, ", "))
	case s.ByName:
		targets = logical.Schema(query).Names()
	case n < len(targets):
		return nil, types.Errorf("INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS",
			mismatch, n, len(targets), t.Name, strings.Join(targets, ", "))
	}
	w.plan, err = x.conform(w, query, targets, s.ByName)
	return w, err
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
	known := x.places(w.table.Schema().Names())
	for _, name := range s.Columns {
		if _, ok := known[x.fold(name)]; ok {
			continue
		}
		if _, err := x.column(w.table, name, unresolvedColumn); err != nil {
			return nil, err
		}
	}
	return s.Columns, x.checkDistinct(s.Columns)
}
