package edit

import (
	"cmp"
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
)

// The second pass gives about one part for each that it replaces. These numbers of rows make the exceptions.
const (
	packedRows = 1 << 16 // Small parts of one partition are put together, up to so many.
	cutRows    = 1 << 19 // A part that would leave workers idle is cut into pieces of about so many or more.
	hostRows   = 1 << 20 // Inserted rows join a part that has no more.
)

// Rest returns the table that the second pass writes, or nil if that would have no rows. It has what is left of the
// parts that lost a row, and the new rows that are not yet written. Each of its splits should have a writer of its own.
func (e *Edit) Rest() table.Table {
	rows := e.Counts().Copied
	for _, b := range e.held {
		rows += int64(b.Len)
	}
	if rows == 0 {
		return nil
	}
	return &rest{Edit: e, rows: rows}
}

// rest is both a Table and its Snapshot.
type rest struct {
	*Edit
	rows int64
}

func (r *rest) String() string   { return "what is left of " + r.target.String() }
func (r *rest) Repeatable() bool { return true }

func (r *rest) Snapshot(context.Context, *table.Scope) (table.Snapshot, error) { return r, nil }

func (r *rest) Stats(context.Context) (format.Stats, error) { return format.Stats{Rows: r.rows}, nil }

func (r *rest) Scan(ctx context.Context, request table.Request) (scan table.Scan, _ error) {
	splits, err := r.splitsByPart(ctx, request.Request)
	if err != nil {
		return scan, err
	}
	l := &layout{rest: r, columns: request.Columns, byPart: map[int]*bundle{}, latest: map[string]*bundle{}}
	share := max(r.rows/int64(max(request.Workers, 1)), cutRows)
	for _, part := range r.ledger.touched() {
		l.addPart(part, splits[part], share)
	}
	if err := l.addHeld(); err != nil {
		return scan, err
	}
	for _, b := range l.bundles {
		if b.splits != nil || b.held != nil {
			scan.Splits = append(scan.Splits, b)
		}
	}
	return scan, nil
}

// splitsByPart cuts the parts that have lost some of their rows, and not all.
func (r *rest) splitsByPart(ctx context.Context, request format.Request) (map[int][]table.PlacedSplit, error) {
	parts := slices.DeleteFunc(r.ledger.touched(), func(part int) bool { return r.ledger.parts[part].left() == 0 })
	if len(parts) == 0 {
		return nil, nil
	}
	isAdded := func(column int) bool { return column >= len(r.target.Stored()) }
	request.Columns, request.Unbroken = slices.DeleteFunc(slices.Clone(request.Columns), isAdded), true
	scan, err := r.target.editor.Only(parts).Scan(ctx, table.Request{Request: request})
	byPart := map[int][]table.PlacedSplit{}
	for _, split := range scan.Splits {
		placed := split.(table.PlacedSplit)
		byPart[placed.Place().Part] = append(byPart[placed.Place().Part], placed)
	}
	return byPart, err
}

// layout shares the rows of the second pass out among its writers.
type layout struct {
	*rest
	columns []int // as they were asked for
	bundles []*bundle
	byPart  map[int]*bundle    // the last one that has rows of the part
	latest  map[string]*bundle // by the key of a partition
}

func (l *layout) newBundle(partition string) *bundle {
	b := &bundle{layout: l, partition: partition}
	l.bundles, l.latest[partition] = append(l.bundles, b), b
	return b
}

// addPart gives the splits of a part to one bundle, or to several if it has much more than a worker's share of rows.
func (l *layout) addPart(part int, splits []table.PlacedSplit, share int64) {
	m, partition := l.ledger.parts[part], table.PartitionKey(l.target.editor.Part(part).Partition())
	b := l.latest[partition]
	if b == nil || b.size+m.rows > packedRows {
		b = l.newBundle(partition)
	}
	pieces, piece := max((m.left()+share/2)/share, 1), int64(0)
	for _, split := range splits {
		place := split.Place()
		if middle := (place.FirstRow + place.Rows/2) * pieces / m.rows; middle > piece && b.splits != nil {
			b, piece = l.newBundle(partition), middle
		}
		b.splits = append(b.splits, split)
		b.size += place.Rows
	}
	if splits == nil {
		b.size += m.rows // Its rows may all have been updated.
	}
	l.byPart[part] = b
}

// addHeld puts an updated row with the others of its part, so that files stay as clustered as they were.
// Any other new row joins a small part of its partition, if one is written anyway.
func (l *layout) addHeld() error {
	router := table.NewRouter(l.spec.Schema, l.target.Keys(), l.sink.Settings, func(values []string) (string, error) {
		return table.PartitionKey(values), nil
	})
	hosts, loose := l.hosts(), l.newBundle("")
	for _, batch := range l.held {
		parts := batch.Cols[len(l.spec.Schema)]
		err := router.Route(batch, func(partition string, rows *vector.Batch) error {
			host := cmp.Or(hosts[partition], loose)
			for _, row := range rows.Live() {
				b := host
				if !parts.IsNull(int(row)) {
					if own := l.byPart[int(parts.Int(int(row)))]; own.partition == partition {
						b = own
					}
				}
				b.take(batch, row)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, rows := range loose.held {
		slices.Sort(rows.Sel) // The router has put them in the order of their partitions.
	}
	return nil
}

// hosts returns the smallest bundle of each partition that has a small one.
func (l *layout) hosts() map[string]*bundle {
	hosts := map[string]*bundle{}
	for _, b := range l.bundles {
		if other := hosts[b.partition]; b.size <= hostRows && (other == nil || b.size <= other.size) {
			hosts[b.partition] = b
		}
	}
	return hosts
}
