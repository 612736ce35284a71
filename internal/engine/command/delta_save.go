package command

import (
	"context"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// SaveAsDelta is a DataFrame's SaveAsTable if that is for a Delta table, and otherwise reports false.
// An append to a Delta table that exists, or an overwrite of one, is a save to its folder, with all the options of that.
func (s *Session) SaveAsDelta(ctx context.Context, create *syntax.CreateTable, target table.Target) (isDelta bool, err error) {
	err = s.start(ctx, catalog.Args{}).guessing(func(x *execution) error {
		c, err := x.deltaCreationOf(create, target.Mode == table.Overwrite)
		if err != nil || c == nil || c.old != nil && !c.old.IsDelta() && target.Mode == table.Append {
			return err
		}
		isDelta = true
		if target.Mode == table.Append || target.Mode == table.Overwrite {
			c.save = &target
		}
		return c.run()
	})
	return isDelta, err
}

// saveTo writes the query's rows to the table that is there, and then calls add.
func (c *deltaCreation) saveTo(root storage.Path, add func() error) error {
	switch isDone, err := c.x.saveReplacing(root, *c.save, c.query); {
	case err != nil:
		return err
	case isDone:
		return add()
	}
	sink, err := delta.NewSinkAt(root, *c.save, c.x.q.Settings)
	if err != nil {
		return err
	}
	return c.x.write([]*write{{sink: sink, intent: table.Intent{Mode: c.save.Mode}, plan: c.query}}, add)
}
