package command

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/formats"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Save runs a plan into the target's folder, all or nothing. The plan gives the target its schema.
func (s Session) Save(q *builtin.QueryContext, plan logical.Plan, target format.Target) error {
	target.Format, target.Schema = cmp.Or(target.Format, conf.DefaultFormat.Get(q.Settings)), logical.Schema(plan)
	return formats.Write(q.Context, target, q.Settings, func(yield func(*vector.Batch) error) error {
		_, err := s.Runtime.Run(q, plan, yield)
		return err
	})
}

// withOptions adds options to a map whose keys are in lower case.
func withOptions(to map[string]string, options []syntax.Option) map[string]string {
	for _, o := range options {
		to[strings.ToLower(o.Key)] = o.Value
	}
	return to
}

func (x *execution) prepareWrite(statement syntax.Statement) (*write, error) {
	s, ok := statement.(*syntax.InsertDirectory)
	if !ok {
		return x.prepareInsert(statement.(*syntax.Insert))
	}
	if s.Format == "" {
		return nil, types.Errorf("NOT_SUPPORTED_COMMAND_WITHOUT_HIVE_SUPPORT", "Hive's formats are not supported: write USING parquet")
	}
	plan, err := x.analyzer().Plan(s.Query)
	return &write{plan: plan, target: &format.Target{
		Format: s.Format, Path: s.Path, Options: withOptions(map[string]string{}, s.Options), Mode: format.Overwrite,
	}}, err
}

var errWritingBuckets = unsupported("writing files in buckets")

// aimAtFolder makes w a write to its table's folder, in the layout that the files there have.
func (x *execution) aimAtFolder(w *write, options []syntax.Option) error {
	opened, err := w.table.Open(x.q.Context, x.q.Settings)
	if err != nil {
		return err
	}
	folder, ok := opened.(format.Writable)
	switch {
	case !ok:
		return notATable(w.table, "INSERT")
	case w.table.IsManaged():
	case w.table.Buckets != nil:
		return errWritingBuckets
	case w.ifNotExists:
		return unsupported("IF NOT EXISTS for a partition of a table on files")
	}
	target, err := folder.Target(x.q.Context)
	if err != nil {
		return err
	}
	t, names := w.table.Copy(), w.table.Schema().Names()
	if target.PartitionBy != nil {
		t.PartitionBy = nil
	}
	for _, key := range target.PartitionBy {
		at := x.index(names, key)
		if at < 0 {
			return types.Errorf("CONFLICTING_PARTITION_COLUMN_NAMES", "the files of %s lie in folders by %s, which is not one of its columns", t.Name, catalog.Quote(key))
		}
		t.PartitionBy = append(t.PartitionBy, names[at])
	}
	if target.Mode = format.Append; w.overwrite {
		target.Mode = format.Overwrite
	}
	target.Options, target.PartitionBy = withOptions(target.Options, options), t.PartitionBy
	w.table, w.target = t, &target
	return nil
}

// keepForFolder keeps the plan that has the table's columns.
func (w *write) keepForFolder(plan logical.Plan) {
	w.plan, w.target.Static = plan, w.static.values
	if dynamic := slices.Index(w.static.values, nil); dynamic >= 0 {
		w.target.Static = w.static.values[:dynamic]
	}
}

// fillFolder makes the LOCATION of a new table, writes the query's rows there if there is one, and opens it.
func (x *execution) fillFolder(t *catalog.Table, query logical.Plan) error {
	disk := sandbox.Of(x.q.Settings)
	folder, err := files.LocalPath(disk, t.Location)
	if err != nil {
		return err
	}
	entries, err := disk.ReadDir(folder)
	switch {
	case query != nil && t.Buckets != nil:
		return errWritingBuckets
	case query != nil:
		target := format.Target{Format: t.Format, Path: folder, Options: withOptions(map[string]string{}, t.Options), PartitionBy: t.PartitionBy}
		if err == nil && len(entries) == 0 {
			target.Mode = format.Append
		}
		if err := x.Save(x.q, query, target); err != nil {
			return err
		}
	case errors.Is(err, fs.ErrNotExist) && !strings.ContainsAny(folder, "*?[{") && formats.Has(t.Format):
		if err := disk.MkdirAll(folder); err != nil {
			return err
		}
	}
	return x.openFiles(t)
}

// fillOnServer makes a new table on a database server of the query's rows, if there is a query, and opens the table.
func (x *execution) fillOnServer(t *catalog.Table, query logical.Plan) error {
	if query != nil {
		target := format.Target{Format: t.Format, Path: t.Location, Options: withOptions(map[string]string{}, t.Options), PartitionBy: t.PartitionBy}
		if err := x.Save(x.q, query, target); err != nil {
			return err
		}
	}
	return x.openFiles(t)
}
