package hbase

import (
	"context"
	"maps"
	"strconv"
	"sync/atomic"

	"github.com/gosql-engine/gosql/connectors/hbase/internal/client"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// remote is a table in HBase. Its rows are those that have a cell in a mapped column.
type remote struct {
	*options
	given   map[string]string
	columns mapping // all of the mapping, or those that a user's schema names
}

// open checks that the table and its column families are there.
func open(ctx context.Context, spec table.Spec, settings conf.Settings) (table.Table, error) {
	o, err := readOptions(spec.Options, len(spec.Paths) > 0, settings)
	if err != nil {
		return nil, err
	}
	t := &remote{options: o, given: spec.Options, columns: o.mapping}
	if spec.Schema != nil {
		if t.columns, err = o.mapping.pick(spec.Schema); err != nil {
			return nil, err
		}
	}
	for i, f := range spec.Schema {
		if mapped := t.columns[i].Type; f.Type != mapped {
			return nil, types.Errorf("DATA_SOURCE_TABLE_SCHEMA_MISMATCH",
				"the column `%s` is %s here, but %s in the option %s", f.Name, f.Type.SQL(), mapped.SQL(), mappingOption)
		}
	}
	c := client.New(o.Config)
	defer c.Close()
	if err := c.Check(ctx, o.mapping.cells()); err != nil {
		return nil, o.failed(ctx, "open", err)
	}
	return t, nil
}

func (t *remote) Schema() types.Schema { return t.columns.schema() }

// Sink implements [table.Writable].
func (t *remote) Sink(_ context.Context, insert table.Insert) (*table.Sink, error) {
	given := maps.Clone(t.given)
	maps.Copy(given, insert.Options)
	return newSink(table.Target{Options: given, PartitionBy: insert.PartitionBy}, insert.Settings)
}

// commits counts this process's writes to any table, since one cluster can have several addresses.
var commits atomic.Int64

type versionKey struct{}

// Version implements [table.Versioned]. As in Spark, a cache does not notice what other programs write.
func (t *remote) Version(_ context.Context, scope *table.Scope) (string, error) {
	return table.Share(scope, versionKey{}, func() (string, error) { return strconv.FormatInt(commits.Load(), 10), nil })
}

// Snapshot holds nothing still, as HBase has no transactions. Each row is read whole, as of some moment of the scan.
func (t *remote) Snapshot(_ context.Context, scope *table.Scope) (table.Snapshot, error) {
	s := &snapshot{remote: t, client: client.New(t.Config)}
	scope.OnEnd(s.client.Close)
	return s, nil
}

type snapshot struct {
	*remote
	client *client.Client
}

// Repeatable returns false. As in Spark, each mention of the table is a scan of its own. To share one
// between them would turn the look-up of two keys into a read of the whole table.
func (s *snapshot) Repeatable() bool { return false }

// Stats guesses, as HBase does not count its rows.
func (s *snapshot) Stats(context.Context) (format.Stats, error) {
	const unknownRows = 100_000_000 // so many that no join plans to hold them all in memory
	return format.Stats{Rows: unknownRows}, nil
}

// Scan returns a split for each region that has some of the wanted keys.
func (s *snapshot) Scan(ctx context.Context, request table.Request) (table.Scan, error) {
	scan := table.Scan{Ranges: make([]table.Support, len(request.Ranges))}
	keys := client.AllKeys()
	for i, r := range request.Ranges {
		if c := s.columns[r.Column]; c.isKey() && canSeek(c.Type) {
			keys, scan.Ranges[i] = keys.Intersect(keysOf(c.Type, r)), table.Inexact
		}
	}
	parts, err := s.client.Divide(ctx, keys)
	for _, part := range parts {
		scan.Splits = append(scan.Splits, &split{s, request, part})
	}
	return scan, s.failed(ctx, "read", err)
}
