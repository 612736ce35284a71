package hashtable

import (
	"context"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

// Ranks returns one int column that sorts as the flat key columns do. It sorts
// only the distinct keys, which pays when they repeat.
func Ranks(ctx context.Context, keys []*vector.Vector, orders []kernel.Order) (*vector.Vector, error) {
	out := vector.Make(types.IntegerType, keys[0].Len)
	groups := vector.Values[int32](out)
	g, err := groupAll(ctx, keys, groups)
	if err != nil {
		return nil, err
	}
	defer g.Recycle()
	order, err := kernel.Sort(ctx, g.Keys, orders, g.Len())
	ranks := make([]int32, len(order))
	for rank, group := range order {
		ranks[group] = int32(rank)
	}
	for i, group := range groups {
		groups[i] = ranks[group]
	}
	return out, err
}
