package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// TargetOf returns the target, without a path, that has a table's format, options and partition columns.
func TargetOf(t syntax.CreateTable, mode table.SaveMode) table.Target {
	return table.Target{Format: t.Format, Mode: mode, PartitionBy: t.PartitionBy, Options: catalog.OptionMap(t.Options)}
}

// CheckFileLayout refuses a layout that only a table's definition can record, and a folder of files cannot.
func CheckFileLayout(table syntax.CreateTable) error {
	if table.Buckets != nil || table.ClusterBy != nil {
		return types.Errorf("UNSUPPORTED_FEATURE", "writing files with BucketBy or ClusterBy is not supported")
	}
	return nil
}

func (l *local) Save(ctx context.Context, r syntax.Relation, target table.Target) error {
	if err := l.session.Catalog.Refresh(); err != nil {
		return err
	}
	return l.session.Save(ctx, r, target)
}

func (l *local) SaveAsTable(ctx context.Context, create syntax.CreateTable, mode table.SaveMode) error {
	if err := l.session.Catalog.Refresh(); err != nil {
		return err
	}
	create.IfNotExists = mode == table.Ignore
	if isDelta, err := l.session.SaveAsDelta(ctx, &create, TargetOf(create, mode)); isDelta || err != nil {
		return err
	}
	if err := refuseDeltaOptions(create.Options); err != nil {
		return err
	}
	full, err := catalog.Qualify(l.session.Query(ctx), create.Name.Parts)
	if err != nil {
		return err
	}
	create.Name.Parts = full.Parts() // so that no temporary view hides it
	old := l.session.Catalog.Table(full)
	switch {
	case old != nil && mode == table.Append:
		if create.PartitionBy != nil && !slices.EqualFunc(create.PartitionBy, old.PartitionBy, strings.EqualFold) {
			return types.Errorf("INVALID_PARAMETER_VALUE",
				"%s is partitioned by %v, not %v", full, old.PartitionBy, create.PartitionBy)
		}
		return l.change(ctx, &syntax.Insert{At: create.At, Table: create.Name, ByName: true, Query: create.Query})
	case old != nil && (mode != table.Overwrite || old.IsView()):
		return l.change(ctx, &create)
	}
	target := TargetOf(create, mode)
	if _, hasPath := target.Options["path"]; hasPath && mode != table.ErrorIfExists {
		_, schema, err := l.Analyze(ctx, create.Query)
		if err != nil {
			return err
		}
		if err := CheckFileLayout(create); err != nil {
			return err
		}
		if err := l.Save(ctx, create.Query, target); err != nil {
			return err
		}
		create.Query = nil
		for _, f := range schema {
			create.Columns = append(create.Columns, syntax.ColumnDef{Name: f.Name, Type: f.Type})
		}
	}
	if mode != table.Overwrite {
		return l.change(ctx, &create)
	}
	return l.session.ReplaceTable(ctx, &create)
}

// refuseDeltaOptions refuses those that, if they were ignored, would lose rows or write them twice.
func refuseDeltaOptions(options []syntax.Option) error {
	for _, o := range options {
		if strings.EqualFold(o.Key, "replaceWhere") || strings.EqualFold(o.Key, "txnAppId") {
			return types.Errorf("UNSUPPORTED_FEATURE", "in SaveAsTable, the option %s needs a Delta table", o.Key)
		}
	}
	return nil
}

// change runs a statement that gives no rows.
func (l *local) change(ctx context.Context, statement syntax.Statement) error {
	_, err := l.Execute(ctx, statement)
	return err
}
