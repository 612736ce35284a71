package table

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/hashtable"
	"github.com/gosql-engine/gosql/types"
)

// Router sorts the rows of one writer into partitions, for each of which the writer keeps a P.
type Router[P any] struct {
	keys     []int // the partition columns
	printers []cast.Printer
	open     func(values []string) (P, error)

	grouper *hashtable.Grouper // numbers the keys
	byGroup []*route[P]
	byKey   map[string]*route[P] // Groups can print alike, as NULL and '' do.
	groups  []int32
	flat    []*vector.Vector
}

type route[P any] struct {
	partition P
	rows      []int32 // of the current batch
}

// NewRouter returns a router by some columns of a schema. It calls open at the first row of each partition.
func NewRouter[P any](schema types.Schema, keys []int, settings conf.Settings, open func([]string) (P, error)) *Router[P] {
	r := &Router[P]{keys: keys, open: open, byKey: map[string]*route[P]{}, flat: make([]*vector.Vector, len(keys))}
	var keyTypes []types.DataType
	for _, column := range keys {
		keyTypes = append(keyTypes, schema[column].Type)
		r.printers = append(r.printers, cast.NewPrinter(schema[column].Type, cast.AsString, settings))
	}
	if len(keys) > 0 {
		r.grouper = hashtable.NewGrouper(keyTypes)
	}
	return r
}

// Route calls send once for each partition that has live rows in b, with a batch that selects just those.
func (r *Router[P]) Route(b *vector.Batch, send func(P, *vector.Batch) error) error {
	if b.Rows() == 0 {
		return nil
	}
	if r.grouper == nil {
		only, err := r.routeOf(nil)
		if err != nil {
			return err
		}
		return send(only.partition, b)
	}
	if b.Sel != nil {
		b = b.Clone() // The grouper reads every row.
	}
	taken, err := r.assign(b)
	for _, to := range taken {
		if err == nil {
			err = send(to.partition, &vector.Batch{Cols: b.Cols, Len: b.Len, Sel: to.rows})
		}
		to.rows = to.rows[:0]
	}
	return err
}

// assign gives each row to its route, and returns the routes that got any.
func (r *Router[P]) assign(b *vector.Batch) (taken []*route[P], err error) {
	keys := make([]*vector.Vector, len(r.keys))
	for k, column := range r.keys {
		keys[k] = b.Cols[column].Flat(&r.flat[k])
	}
	r.groups = vector.Resize(r.groups, b.Len)
	r.grouper.Insert(keys, r.groups)
	for group := len(r.byGroup); group < r.grouper.Len(); group++ {
		values := make([]string, len(keys))
		for k, printer := range r.printers {
			values[k] = partitionValue(printer, r.grouper.Keys[k], group)
		}
		to, err := r.routeOf(values)
		if err != nil {
			return nil, err
		}
		r.byGroup = append(r.byGroup, to)
	}
	for row, group := range r.groups {
		to := r.byGroup[group]
		if len(to.rows) == 0 {
			taken = append(taken, to)
		}
		to.rows = append(to.rows, int32(row))
	}
	return taken, nil
}

func (r *Router[P]) routeOf(values []string) (*route[P], error) {
	key := PartitionKey(values)
	if r.byKey[key] == nil {
		partition, err := r.open(values)
		if err != nil {
			return nil, err
		}
		r.byKey[key] = &route[P]{partition: partition}
	}
	return r.byKey[key], nil
}
