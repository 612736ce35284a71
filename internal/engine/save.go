package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// TargetOf returns the target, without a path, that has a table's format, options and partition columns.
func TargetOf(table syntax.CreateTable, mode format.SaveMode) format.Target {
	options := map[string]string{}
	for _, o := range table.Options {
		options[strings.ToLower(o.Key)] = o.Value
	}
	return format.Target{Format: table.Format, Mode: mode, PartitionBy: table.PartitionBy, Options: options}
}

// CheckFileLayout refuses a layout that only a table's definition can record, and a folder of files cannot.
func CheckFileLayout(table syntax.CreateTable) error {
	if table.Buckets != nil || table.ClusterBy != nil {
		return types.Errorf("UNSUPPORTED_FEATURE", "writing files with BucketBy or ClusterBy is not supported")
	}
	return nil
}

func (l *local) Save(ctx context.Context, r syntax.Relation, target format.Target) error {
	q, plan, err := l.plan(ctx, r)
	if err != nil {
		return err
	}
	return l.session.Save(q, plan, target)
}

func (l *local) SaveAsTable(ctx context.Context, create syntax.CreateTable, mode format.SaveMode) error {
	if err := l.session.Catalog.Refresh(); err != nil {
		return err
	}
	full, err := catalog.Qualify(l.session.Query(ctx), create.Name.Parts)
	if err != nil {
		return err
	}
	create.Name.Parts = full.Parts() // so that no temporary view hides it
	create.IfNotExists = mode == format.Ignore
	old := l.session.Catalog.Table(full)
	switch {
	case old != nil && mode == format.Append:
		if create.PartitionBy != nil && !slices.EqualFunc(create.PartitionBy, old.PartitionBy, strings.EqualFold) {
			return types.Errorf("INVALID_PARAMETER_VALUE",
				"%s is partitioned by %v, not %v", full, old.PartitionBy, create.PartitionBy)
		}
		return l.change(ctx, &syntax.Insert{At: create.At, Table: create.Name, ByName: true, Query: create.Query})
	case old != nil && (mode != format.Overwrite || old.IsView()):
		return l.change(ctx, &create)
	}
	target := TargetOf(create, mode)
	if _, hasPath := target.Options["path"]; hasPath && mode != format.ErrorIfExists {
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
	if old == nil {
		return l.change(ctx, &create)
	}
	return l.replaceTable(ctx, create)
}

// replaceTable makes a table under another name, and only then drops the old one for it.
func (l *local) replaceTable(ctx context.Context, create syntax.CreateTable) error {
	name := create.Name
	create.Name.Parts = slices.Clone(name.Parts)
	create.Name.Parts[len(name.Parts)-1] += "_" + strings.ToLower(rand.Text())
	if err := l.change(ctx, &create); err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := l.change(ctx, &syntax.Drop{At: name.At, Name: name, IfExists: true}); err != nil {
		return errors.Join(err, l.change(ctx, &syntax.Drop{At: name.At, Name: create.Name}))
	}
	return l.change(ctx, &syntax.Alter{At: name.At, Name: create.Name, Action: &syntax.RenameTo{Name: name}})
}

// change runs a statement that gives no rows.
func (l *local) change(ctx context.Context, statement syntax.Statement) error {
	_, err := l.Execute(ctx, statement)
	return err
}
