package command

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/sql/syntax"
)

func (x *execution) cache(s *syntax.Cache) error {
	if s.Query != nil {
		if err := x.createView(&syntax.CreateView{Name: s.Name, Scope: syntax.TemporaryView, Query: s.Query, QueryText: s.QueryText}); err != nil {
			return err
		}
		x.names = x.Catalog.Resolver()
	}
	t, err := x.relation(s.Name)
	if err != nil || t.Rows != nil { // those rows are in memory already
		return err
	}
	if t.Cache == nil {
		if err := x.setCache(t, &catalog.Cache{}); err != nil {
			return err
		}
	}
	if !s.Lazy {
		_, err = x.Catalog.Resolver().Analyzer(x.q, x.args).Plan(scan(t))
	}
	return err
}

func (x *execution) setCache(t *catalog.Table, cache *catalog.Cache) error {
	return x.edit(t, func(t *catalog.Table) error {
		t.Cache = cache
		return nil
	})
}

func (x *execution) uncache(s *syntax.Uncache) error {
	switch t, err := x.relation(s.Name); {
	case s.IfExists && hasClass(err, notFound):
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
			var cache *catalog.Cache
			if refill {
				cache = &catalog.Cache{}
			}
			if err := x.setCache(t, cache); err != nil {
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
