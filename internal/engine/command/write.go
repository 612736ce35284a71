package command

import (
	"encoding/binary"
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/memory/spill"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// write is rows on their way into a table in memory, or into a folder.
type write struct {
	table       *catalog.Table
	static      partitionSpec
	overwrite   bool
	onlyWritten bool // overwrite only the partitions that get rows
	ifNotExists bool
	castValues  bool // see syntax.Insert.CastValues

	partitions []*catalog.Partition

	// A write to a folder keeps its plan, which runs as the files are written.
	target *format.Target
	plan   logical.Plan
}

// collect runs a query and keeps its rows in w, by partition. The arguments are those of conform.
func (x *execution) collect(w *write, query logical.Plan, targets []string, byName bool) error {
	plan, err := x.conform(w, query, targets, byName)
	if err != nil {
		return err
	}
	if w.target != nil {
		w.keepForFolder(plan)
		return nil
	}
	schema := catalog.Plain(w.table.Schema())
	shelf := x.Catalog.Shelf(schema, x.q.Settings)
	if len(w.static.values) == len(w.table.PartitionBy) && w.static.isFull() {
		w.partitions = []*catalog.Partition{{Values: w.static.texts}}
		return shelf.DiscardOn(x.run(plan, w.partitions[0].Appender(shelf)))
	}
	router := &router{shelf: shelf, routes: map[string]*route{}}
	for _, f := range schema[len(schema)-len(w.table.PartitionBy):] {
		router.printers = append(router.printers, cast.NewPrinter(f.Type, cast.AsString, x.q.Settings))
	}
	err = shelf.DiscardOn(x.run(plan, router.add))
	w.partitions = router.partitions
	return err
}

// apply makes the change to a table's content.
func (w *write) apply(c *catalog.Content) error {
	if len(c.Schema) != len(w.table.Columns) {
		return types.Errorf("INCOMPATIBLE_DATA_FOR_TABLE", "%s got new columns while the statement ran", w.table.Name)
	}
	if w.ifNotExists && c.Index(w.static.texts) >= 0 {
		return nil
	}
	if w.overwrite && !w.onlyWritten {
		c.Partitions = slices.DeleteFunc(c.Partitions, w.static.matches)
	}
	places := make(map[string]int, len(c.Partitions))
	for i, p := range c.Partitions {
		places[partitionPath(w.table, p.Values)] = i
	}
	for _, p := range w.partitions {
		switch at, exists := places[partitionPath(w.table, p.Values)]; {
		case !exists:
			c.Partitions = append(c.Partitions, p)
		case w.overwrite:
			c.Partitions[at] = p
		default:
			c.Partitions[at] = c.Partitions[at].Plus(p)
		}
	}
	return nil
}

// router sorts rows into partitions by their last columns.
type router struct {
	shelf      *spill.BlockStore
	printers   []cast.Printer // one for each partition column
	routes     map[string]*route
	partitions []*catalog.Partition
	key        []byte
}

type route struct {
	add  func(*vector.Batch) error
	rows []int32 // of the current batch
}

func (r *router) add(b *vector.Batch) error {
	columns := b.Cols[len(b.Cols)-len(r.printers):]
	var taken []*route
	for _, row := range b.Live() {
		r.key = r.key[:0]
		for k, column := range columns {
			r.key = appendPartitionText(r.key, r.printers[k], column, int(row))
			r.key = binary.BigEndian.AppendUint32(r.key, uint32(len(r.key)))
		}
		to := r.routes[string(r.key)]
		if to == nil {
			p := &catalog.Partition{}
			for k, column := range columns {
				p.Values = append(p.Values, string(appendPartitionText(nil, r.printers[k], column, int(row))))
			}
			to = &route{add: p.Appender(r.shelf)}
			r.routes[string(r.key)], r.partitions = to, append(r.partitions, p)
		}
		if len(to.rows) == 0 {
			taken = append(taken, to)
		}
		to.rows = append(to.rows, row)
	}
	for _, to := range taken {
		if err := to.add(&vector.Batch{Cols: b.Cols, Len: b.Len, Sel: to.rows}); err != nil {
			return err
		}
		to.rows = to.rows[:0]
	}
	return nil
}

func appendPartitionText(text []byte, printer cast.Printer, v *vector.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(text, catalog.NullPartition...)
	}
	return printer(text, v, row)
}
