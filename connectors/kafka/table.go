package kafka

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// bounded is the records between two bounds, which each statement resolves anew.
type bounded struct {
	*reading
	logger *slog.Logger
}

// open reads only the options, as in Spark.
func open(_ context.Context, spec table.Spec, settings conf.Settings) (table.Table, error) {
	r, err := readOptions(spec, settings, false)
	if err != nil {
		return nil, err
	}
	return &bounded{r, spec.Logger}, nil
}

func (t *bounded) Snapshot(ctx context.Context, scope *table.Scope) (table.Snapshot, error) {
	c, err := t.connect(ctx, t.logger)
	if err != nil {
		return nil, err
	}
	scope.OnEnd(c.close)
	places, ids, err := t.resolve(ctx, c, t.start, t.end, bound{all: latest})
	if err != nil {
		return nil, err
	}
	from, until, ends := places[0], places[1], places[2]
	for _, p := range until.partitions() {
		if from[p] > until[p] {
			return nil, types.Errorf("RESOLVED_START_OFFSET_GREATER_THAN_END_OFFSET",
				"the read of the partition %s would start at offset %d, after its end at %d", p, from[p], until[p])
		}
		if until[p] <= ends[p] {
			continue
		}
		missing := span{partition: p, from: max(from[p], ends[p]), until: until[p]}
		if err := t.report(c.logger, missing.lost("the partition ends before them")); err != nil {
			return nil, err
		}
		until[p] = ends[p]
	}
	return newSnapshot(t.reading, c, from, until, ids), nil
}

// resolve returns the offsets of some bounds, in their order, and the IDs of the topics that those belong to.
func (r *reading) resolve(ctx context.Context, c *client, bounds ...bound) (places []offsets, ids topicIDs, err error) {
	places = make([]offsets, len(bounds))
	var missing error
	ask := func(partitions []partition, found topicIDs) (err error) {
		ids, missing = found, r.subscription.checkFound(allAt(partitions, 0))
		for i := 0; i < len(bounds) && missing == nil && err == nil; i++ {
			places[i], err = bounds[i].resolve(ctx, c, partitions)
		}
		return err
	}
	err = r.confirm(ctx, func() (bool, error) {
		err := c.inspect(ctx, r.subscription, ask)
		return missing != nil, err
	})
	return places, ids, cmp.Or(err, missing)
}
