package optimizer

import (
	"fmt"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// scanFields has a scan give the fields of its structs as columns of their own, which filters, joins and statistics
// then treat like any others.
//
//	Project [s.a] (Filter s.b.c > 1 (Scan [s]))  =>  Project [a] (Filter c > 1 (Scan [s, s.a AS a, s.b.c AS c]))
//
// It would be wrong across an aggregation, whose rows are no longer the scan's.
func scanFields(_ *optimizer, p logical.Plan) logical.Plan {
	if !scansNested(p) {
		return p
	}
	f := &fieldScanner{
		needs: needsOf(p), snapshots: partSnapshots{}, made: map[string]*expr.Column{}, isField: expr.Set{},
		fields: map[expr.ID][]scannedField{}, origins: map[expr.ID]fieldPath{},
	}
	if f.visit(p); len(f.made) == 0 { // The first walk finds the fields, and the second has them in the scans.
		return p
	}
	return project(f.visit(p), p.Output())
}

// fieldPath is a column of a scan, or a field within it.
type fieldPath struct {
	root *expr.Column
	path []int
}

type scannedField struct {
	column *expr.Column
	path   []int
}

type fieldScanner struct {
	needs     needs
	snapshots partSnapshots
	origins   map[expr.ID]fieldPath      // of the structs that come straight from a scan
	fields    map[expr.ID][]scannedField // by the scan's column
	made      map[string]*expr.Column    // by the scan's column and the path
	isField   expr.Set
}

func (f *fieldScanner) visit(p logical.Plan) logical.Plan {
	switch n := p.(type) {
	case *logical.Scan:
		return f.scan(n)
	case *logical.Union, *logical.Recursive: // These take their inputs' columns by position.
		return logical.MapChildren(p, func(input logical.Plan) logical.Plan { return project(f.visit(input), input.Output()) })
	}
	next := logical.MapChildren(p, f.visit)
	isScanFilter := false
	switch n := next.(type) {
	case *logical.Filter:
		_, isScanFilter = n.Input.(*logical.Scan)
	case *logical.Project:
		next = f.passOn(n)
	}
	next = logical.MapExprs(next, func(e expr.Expr) expr.Expr { return f.replace(e, isScanFilter) })
	if a, ok := next.(*logical.Aggregate); ok {
		for _, key := range a.Keys {
			delete(f.origins, key.Column.ID)
		}
	}
	return next
}

func (f *fieldScanner) scan(scan *logical.Scan) logical.Plan {
	source, parts := partsOf(scan)
	wider := *scan
	wider.Columns = slices.Clip(scan.Columns)
	for i, c := range scan.Columns {
		if c.T.Kind() != types.KindStruct || !readsParts(scan, i) {
			continue
		}
		f.origins[c.ID] = fieldPath{root: c}
		for _, field := range f.fields[c.ID] {
			wider.Columns = append(wider.Columns, field.column)
			parts = append(parts, table.ColumnPart{Column: scan.Indexes[i], Part: format.Part{Path: field.path}})
		}
	}
	if len(wider.Columns) == len(scan.Columns) {
		return scan
	}
	return f.snapshots.scan(wider, source, parts)
}

// passOn returns a projection that also keeps the fields which its input has. Those that nothing reads are pruned later.
func (f *fieldScanner) passOn(p *logical.Project) logical.Plan {
	for _, item := range p.Items {
		if origin, ok := f.originOf(item.Expr); ok {
			f.origins[item.Column.ID] = origin
		}
	}
	fields, _ := partition(p.Input.Output(), func(c *expr.Column) bool { return f.isField.Has(c.ID) })
	if len(fields) == 0 {
		return p
	}
	return &logical.Project{Input: p.Input, Items: keeping(p.Items, fields...)}
}

// originOf returns where in a scan the value of e lies, if it only picks fields of structs.
func (f *fieldScanner) originOf(e expr.Expr) (origin fieldPath, ok bool) {
	if c, ok := e.(*expr.Column); ok {
		origin, ok = f.origins[c.ID]
		return origin, ok
	}
	index, ok := fieldIndex(e)
	if !ok || e.Children()[0].Type().Kind() != types.KindStruct {
		return origin, false
	}
	origin, ok = f.originOf(e.Children()[0])
	return fieldPath{origin.root, append(slices.Clip(origin.path), index)}, ok
}

// replace puts columns for the fields in e. A field of a struct that is read whole anyway stays, unless it may spare
// a scan the reading of rows.
func (f *fieldScanner) replace(e expr.Expr, filtersScan bool) expr.Expr {
	origin, ok := f.originOf(e)
	if !ok || isColumn(e) || !filtersScan && f.isInWhole(origin) {
		return expr.MapChildren(e, func(e expr.Expr) expr.Expr { return f.replace(e, filtersScan) })
	}
	key := fmt.Sprint(origin.root.ID, origin.path)
	if f.made[key] == nil {
		name, t := origin.root.Name, origin.root.T
		for _, index := range origin.path {
			name, t = name+"."+t.Field(index).Name, t.Field(index).Type
		}
		c := expr.NewColumn(name, t, true)
		f.made[key], f.fields[origin.root.ID] = c, append(f.fields[origin.root.ID], scannedField{c, origin.path})
		f.isField.Add(c.ID)
	}
	return f.made[key]
}

// isInWhole reports whether the plan needs all of some struct around a field.
func (f *fieldScanner) isInWhole(field fieldPath) bool {
	mask := f.needs.of(field.root)
	for _, index := range field.path {
		if mask == nil {
			return true
		}
		var needed bool
		if mask, needed = mask.Kid(index); !needed {
			return false
		}
	}
	return false
}
