package optimizer

import (
	"fmt"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/planner/logical"
)

// pruneFields tells scans which parts of their nested columns nothing looks at. Those come back as NULL, and no type changes.
//
//	Project [item.price] (Generate explode(items) (Scan [items]))  =>  the same, with a scan of each item's price alone
//
// It would be wrong before a rule that makes the plan look at more of a column.
func pruneFields(_ *optimizer, p logical.Plan) logical.Plan {
	if !scansNested(p) {
		return p
	}
	needed, snapshots := needsOf(p), partSnapshots{}
	return logical.Rewrite(p, func(p logical.Plan) logical.Plan {
		scan, ok := p.(*logical.Scan)
		if !ok {
			return p
		}
		source, parts := partsOf(scan)
		_, changed := scan.Snapshot.(*table.Parts)
		for i, part := range parts {
			if c := scan.Columns[i]; c.T.IsNested() && source.ReadsParts(part.Column) && needed.of(c) != nil {
				parts[i].Mask, changed = needed.of(c), true
			}
		}
		if !changed {
			return p
		}
		return snapshots.scan(*scan, source, parts)
	})
}

// scansNested reports whether p scans any parts of columns, or a column that can be read in parts.
func scansNested(p logical.Plan) (found bool) {
	logical.Walk(p, func(p logical.Plan) bool {
		if scan, ok := p.(*logical.Scan); ok {
			_, isParts := scan.Snapshot.(*table.Parts)
			found = found || isParts
			for i, c := range scan.Columns {
				found = found || c.T.IsNested() && readsParts(scan, i)
			}
		}
		return !found
	})
	return found
}

// readsParts reports whether the scan's column i is one of the table's own that can be read in parts.
func readsParts(scan *logical.Scan, i int) bool {
	source, ok := scan.Snapshot.(table.Nested)
	return ok && source.ReadsParts(scan.Indexes[i])
}

// partsOf returns what a scan reads for each of its columns, or nothing if its snapshot reads no parts.
func partsOf(scan *logical.Scan) (table.Nested, []table.ColumnPart) {
	switch s := scan.Snapshot.(type) {
	case *table.Parts:
		return s.Source, pick(s.Columns, scan.Indexes)
	case table.Nested:
		return s, mapped(scan.Indexes, func(column int) table.ColumnPart { return table.ColumnPart{Column: column} })
	}
	return nil, nil
}

// partSnapshots gives scans of the same parts one snapshot, so that they are still seen to be alike.
type partSnapshots map[partsKey]*table.Parts

type partsKey struct {
	source table.Nested
	parts  string
}

// scan returns a scan that reads the parts, one for each of its columns.
func (all partSnapshots) scan(scan logical.Scan, source table.Nested, parts []table.ColumnPart) *logical.Scan {
	key := partsKey{source, fmt.Sprintf("%#v", parts)}
	if all[key] == nil {
		all[key] = &table.Parts{Source: source, Columns: parts}
	}
	scan.Snapshot, scan.Indexes = all[key], make([]int, len(parts))
	for i := range parts {
		scan.Indexes[i] = i
	}
	return &scan
}
