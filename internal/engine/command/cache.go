package command

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/cache"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (x *execution) cache(s *syntax.Cache) error {
	if err := x.refuseCachedStream(s); err != nil {
		return err
	}
	if s.Query != nil {
		if err := x.createView(&syntax.CreateView{Name: s.Name, Scope: syntax.TemporaryView, Query: s.Query, QueryText: s.QueryText}); err != nil {
			return err
		}
		x.names = x.Catalog.Resolver()
	}
	t, err := x.relation(s.Name)
	if err != nil || t.InMemory() != nil { // those rows are in memory already
		return err
	}
	if t.Cache == nil {
		if err := x.setCache(t, cache.NewNamed(x.Runtime)); err != nil {
			return err
		}
	}
	if s.Lazy {
		return nil
	}
	plan, err := x.Catalog.Resolver().Analyzer(x.q, x.args).Plan(scan(t))
	if err != nil {
		return err
	}
	return x.fill(plan)
}

// refuseCachedStream fails if what is to be cached reads a stream, as only a query or a view can.
func (x *execution) refuseCachedStream(s *syntax.Cache) error {
	query := s.Query
	if query == nil {
		t, err := x.relation(s.Name)
		if err != nil || !t.IsView() {
			return err
		}
		query = scan(t)
	}
	plan, err := x.names.Fresh().Analyzer(x.q, x.args).Plan(query)
	if err != nil {
		return err
	}
	return logical.RefuseStream(plan)
}

// fill fills the caches that a plan reads. Asking for a scan does that, and none needs to run.
func (x *execution) fill(plan logical.Plan) error {
	var scope table.Scope
	defer scope.End()
	for _, cached := range logical.Tables(plan) {
		snapshot, err := scope.Snapshot(x.q.Context, cached)
		if err != nil {
			return err
		}
		request := format.Request{BatchSize: conf.BatchSize.Get(x.q.Settings), Settings: x.q.Settings}
		if _, err := snapshot.Scan(x.q.Context, table.Request{Request: request}); err != nil {
			return err
		}
	}
	return nil
}

func (x *execution) setCache(t *catalog.Table, to catalog.Cache) error {
	return x.edit(t, func(t *catalog.Table) error {
		t.Cache = to
		return nil
	})
}

func (x *execution) uncache(s *syntax.Uncache) error {
	switch t, err := x.entry(s.Name); {
	case s.IfExists && types.HasClass(err, notFound):
		return nil
	case err != nil:
		return err
	default:
		return x.setCache(t, nil)
	}
}

// resetCaches empties every cache that the session sees. With refill they fill again at their next use.
func (x *execution) resetCaches(refill bool) error {
	for _, database := range slices.Concat(x.Catalog.Databases(), []string{"", catalog.GlobalTemp}) {
		for _, t := range x.Catalog.Tables(database) {
			if t.Cache == nil {
				continue
			}
			var empty catalog.Cache
			if refill {
				empty = cache.NewNamed(x.Runtime)
			}
			if err := x.setCache(t, empty); err != nil {
				return err
			}
		}
	}
	return nil
}

// refresh has only caches to empty, since files are listed again at each query.
func (x *execution) refresh(s *syntax.Refresh) error {
	if s.Function {
		_, err := x.lastingFunction(s.Name)
		return err
	}
	if !s.Name.IsZero() {
		if _, err := x.relation(s.Name); err != nil {
			return err
		}
	}
	return x.resetCaches(true)
}
