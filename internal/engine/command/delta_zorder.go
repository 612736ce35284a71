package command

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/gosql-engine/gosql/internal/builtin/collection"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// mostZOrderKeys leaves each key some bits of a place on the curve.
const mostZOrderKeys = 16

// zOrderKeys returns the values of the columns or fields that ZORDER BY names.
func (x *execution) zOrderKeys(c *delta.Compaction, rows *logical.Scan, paths [][]string) (keys []expr.Expr, err error) {
	if len(paths) > mostZOrderKeys {
		return nil, types.Errorf("INVALID_PARAMETER_VALUE", "ZORDER BY takes at most %d columns", mostZOrderKeys)
	}
	for _, path := range paths {
		missing := types.Errorf("DELTA_ZORDERING_COLUMN_DOES_NOT_EXIST", "%s has no column %s", c, syntax.Quote(path...))
		at := x.index(c.Schema().Names(), path[0])
		if at < 0 {
			return nil, missing
		}
		if c.PartitionValues()[at] != nil {
			return nil, types.Errorf("DELTA_ZORDERING_ON_PARTITION_COLUMN",
				"%s is a partition column, which has one value in each file", syntax.Quote(path...))
		}
		var key expr.Expr = rows.Columns[at]
		for _, name := range path[1:] {
			if at = x.index(key.Type().Fields().Names(), name); at < 0 || key.Type().Kind() != types.KindStruct {
				return nil, missing
			}
			key = collection.Field(key, at)
		}
		if t := key.Type(); t.IsNested() || t == types.VariantType {
			return nil, types.Errorf("DELTA_ZORDERING_ON_COLUMN_WITHOUT_STATS",
				"%s is %s, for which files keep no bounds", syntax.Quote(path...), t.SQL())
		}
		keys = append(keys, key)
	}
	return keys, nil
}

// zOrdered sorts the rows of each partition along a curve on which those that are near in all keys lie together.
func (x *execution) zOrdered(c *delta.Compaction, rows *logical.Scan, keys []expr.Expr) (logical.Plan, error) {
	sorted := &logical.Sort{Input: rows}
	for i, values := range c.PartitionValues() {
		if values != nil {
			sorted.Keys = append(sorted.Keys, expr.SortKey{Expr: rows.Columns[i]})
		}
	}
	if len(keys) > 1 {
		bounds, err := x.sampleOf(c, rows, keys)
		if err != nil {
			return nil, err
		}
		sorted.Keys = append(sorted.Keys, expr.SortKey{Expr: curvePlace(keys, bounds)})
	}
	sorted.Keys = append(sorted.Keys, expr.SortKey{Expr: keys[0]})
	files := 1 + c.Metrics().FilesRemoved.Total/conf.DeltaMaxFileSize.Get(x.q.Settings)
	return &logical.Repartition{Input: sorted, Narrow: true, Partitions: int(files)}, nil
}

// sampleOf returns some values of each key, in ascending order and without NULLs.
func (x *execution) sampleOf(c *delta.Compaction, rows *logical.Scan, keys []expr.Expr) ([]*vector.Vector, error) {
	const sampleRows, mostBytes = 4096, 16 << 20
	stats, err := c.Stats(x.q.Context)
	if err != nil {
		return nil, err
	}
	named := syntax.MapList(keys, func(key expr.Expr) expr.Named { return expr.As(key, "key") })
	share := min(1, sampleRows/float64(max(stats.Rows, 1)))
	plan, err := x.analyzer().Plan(&syntax.Sample{
		Input: analyzer.RelationOf(&logical.Project{Input: rows, Items: named}), Upper: share, HasSeed: true,
	})
	if err != nil {
		return nil, err
	}
	sample := vector.NewBatch(expr.Types(keys))
	err = x.run(plan, func(b *vector.Batch) error {
		if sample.Size() < mostBytes {
			sample.Append(b)
		}
		return nil
	})
	return syntax.MapList(sample.Cols, ascending), err
}

func ascending(values *vector.Vector) *vector.Vector {
	rows := slices.DeleteFunc(slices.Clone(vector.Sequence(values.Len)), func(i int32) bool { return values.IsNull(int(i)) })
	slices.SortFunc(rows, func(i, j int32) int { return vector.Compare(values, int(i), values, int(j)) })
	sorted := vector.New(values.Type)
	sorted.Gather(values, rows)
	return sorted
}

// curvePlace interleaves the bits of each key's rank among its bounds, so that skewed keys weigh as much as even ones.
func curvePlace(keys []expr.Expr, bounds []*vector.Vector) expr.Expr {
	width := min(12, 63/len(keys))
	fn := &expr.Function{Name: "z_order", Volatile: true}
	fn.New = expr.Stateless(func(out *vector.Vector, args []*vector.Vector) error {
		places := vector.Values[int64](out)
		clear(places)
		for k, values := range args {
			for row := range places {
				if values.IsNull(row) {
					continue
				}
				below := sort.Search(bounds[k].Len, func(i int) bool { return vector.Compare(bounds[k], i, values, row) >= 0 })
				for rank := uint(below << width / (bounds[k].Len + 1)); rank != 0; rank &= rank - 1 {
					places[row] |= 1 << (bits.TrailingZeros(rank)*len(args) + len(args) - 1 - k)
				}
			}
		}
		return nil
	})
	return &expr.Call{Fn: fn, Args: keys, T: types.LongType}
}
