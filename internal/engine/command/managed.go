package command

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format/formats"
	"github.com/gosql-engine/gosql/internal/table/folder"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// This file has what differs between a table that we hold in memory and one in a folder of the warehouse.

// placeTable gives a new table its folder and the rows of the query, if there is one. See [catalog.Store.PlaceTable] for done.
func (x *execution) placeTable(t *catalog.Table, query logical.Plan) (done func(), err error) {
	if done, err = x.Catalog.PlaceTable(x.q.Context, t); err != nil {
		return func() {}, err
	}
	w := &write{table: t}
	if err := x.aimAtFolder(w, nil); err != nil {
		return done, err
	}
	if query == nil { // leaves _SUCCESS, as tools that copy files often leave out an empty folder
		return done, x.updatePartitions(t, func(*catalog.Content) error { return nil })
	}
	if err := x.collect(w, query, logical.Schema(query).Names(), false); err != nil {
		return done, err
	}
	return done, x.saveManaged(w)
}

// saveManaged writes to a table's folder in the warehouse, which may lie outside gosql.files.root. The query stays inside.
func (x *execution) saveManaged(w *write) error {
	defer x.Catalog.Wrote()
	w.target.Schema = logical.Schema(w.plan)
	return formats.Write(x.q.Context, *w.target, x.q.Settings.Without(conf.FilesRoot.Name), func(yield func(*vector.Batch) error) error {
		return x.run(w.plan, yield)
	})
}

// partitions returns a managed table's partitions. Those in a warehouse have only their values.
func (x *execution) partitions(t *catalog.Table) (*catalog.Content, error) {
	if t.Rows != nil {
		return t.Rows.Content(), nil
	}
	found, err := files.Partitions(x.Catalog.FolderOf(t), t.PartitionBy)
	c := &catalog.Content{Schema: catalog.Plain(t.Schema())}
	for _, values := range found {
		c.Partitions = append(c.Partitions, &catalog.Partition{Values: values})
	}
	return c, files.Failed(x.Catalog.FolderOf(t), err)
}

// updatePartitions lets change remove partitions of a managed table, add empty ones, or put empty ones in their places.
func (x *execution) updatePartitions(t *catalog.Table, change func(*catalog.Content) error) error {
	if t.Rows != nil {
		return t.Rows.Update(change)
	}
	defer x.Catalog.Wrote()
	return files.Clear(x.q.Context, x.Catalog.FolderOf(t), func() (cleared, kept []string, err error) {
		c, err := x.partitions(t)
		if err != nil {
			return nil, nil, err
		}
		before := slices.Clone(c.Partitions)
		if err := change(c); err != nil {
			return nil, nil, err
		}
		stays := map[*catalog.Partition]bool{}
		for _, p := range c.Partitions {
			stays[p], kept = true, append(kept, files.PartitionFolder(t.PartitionBy, p.Values))
		}
		for _, p := range before {
			if !stays[p] {
				cleared = append(cleared, files.PartitionFolder(t.PartitionBy, p.Values))
			}
		}
		return cleared, kept, nil
	})
}

// saveInsert carries out an INSERT into a folder.
func (x *execution) saveInsert(w *write) error {
	if w.table == nil || !w.table.IsManaged() {
		return x.Save(x.q, w.plan, *w.target)
	}
	if w.ifNotExists {
		if c, err := x.partitions(w.table); err != nil || c.Index(w.static.texts) >= 0 {
			return err
		}
	}
	if err := x.saveManaged(w); err != nil {
		return err
	}
	return x.forgetStatistics(w.table)
}
