package postgres

import (
	"context"
	"sync"

	"github.com/gosql-engine/gosql/connectors/postgres/internal/pgcopy"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
)

// reads are all of one statement's read views.
type reads struct {
	mu        sync.Mutex
	views     map[server]*readView
	snapshots map[place]*exported
}

// exported is the snapshot that the first view of a database takes, and that all others import.
type exported struct {
	taken sync.Once
	name  string
	err   error
}

type readsKey struct{}

func readsOf(scope *table.Scope) *reads {
	all, _ := table.Share(scope, readsKey{}, func() (*reads, error) {
		all := &reads{views: map[server]*readView{}, snapshots: map[place]*exported{}}
		scope.OnEnd(all.end)
		return all, nil
	})
	return all
}

func (r *reads) viewOf(ctx context.Context, s server) *readView {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.snapshots[s.place] == nil {
		r.snapshots[s.place] = &exported{}
	}
	if r.views[s] == nil {
		v := &readView{server: s, snapshot: r.snapshots[s.place]}
		v.turns = sqldb.NewTurns(ctx, v.begin)
		r.views[s] = v
	}
	return r.views[s]
}

// end closes the views, and so lets go of their locks.
func (r *reads) end() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, v := range r.views {
		v.turns.End()
		var closing sync.WaitGroup
		for _, c := range v.links {
			closing.Go(c.close)
		}
		closing.Wait()
	}
	clear(r.views)
}

// readView is the one state of a database that a statement reads through one login.
// It is some read-only transactions on one snapshot.
//
// Tables are added while the statement is planned. The transactions begin at the first read, and end with the scope.
type readView struct {
	server
	snapshot *exported
	turns    *sqldb.Turns

	mu      sync.Mutex
	links   []*connection // the first serves every source, and the others those that are shared
	isUTF8  bool          // the database's own encoding
	sources []*source
	sealed  bool // no source can be added any more
}

// source is a table, view or query in a read view. None is Ordered: a table's rows have no order, not even by key.
type source struct {
	sqldb.Relation
	columns  []pgcopy.Column // as the statement is planned
	lockable bool            // LOCK TABLE takes it
}

// family lists the table $1 and all that inherit from it, such as its partitions.
const family = `
WITH RECURSIVE family(oid) AS (
	SELECT $1::pg_catalog.regclass::pg_catalog.oid
	UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN family ON inhparent = family.oid
)`

// traitsQuery finds out whether the server stores all rows of a table itself, and whether the user can lock it.
const traitsQuery = family + `
SELECT bool_and(relkind IN ('r', 'p', 'm')),
	bool_and(relkind IN ('r', 'p')) AND has_table_privilege($1::pg_catalog.regclass::pg_catalog.oid, 'SELECT')
FROM family JOIN pg_catalog.pg_class USING (oid)`

// add returns the source of a table, which it adds unless another table has the same.
func (v *readView) add(ctx context.Context, o *sqldb.Options, splits int) (_ *source, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.sealed {
		return nil, sqldb.ErrSealed
	}
	for _, known := range v.sources {
		if known.From == o.From {
			known.Splits = max(known.Splits, splits)
			return known, nil
		}
	}
	if err := v.connectFirst(ctx); err != nil {
		return nil, err
	}
	s := &source{Relation: sqldb.Relation{From: o.From, Splits: splits, Turns: v.turns}}
	if s.columns, err = v.links[0].describe(ctx, s.From); err != nil {
		return nil, err
	}
	if o.IsNamed {
		traits, err := v.links[0].rows(ctx, traitsQuery, s.From)
		if err != nil {
			return nil, err
		}
		s.Versioned, s.lockable = traits[0][0] == "t", traits[0][1] == "t"
	}
	v.sources = append(v.sources, s)
	return s, nil
}

func (v *readView) connectFirst(ctx context.Context) error {
	if v.links != nil {
		return nil
	}
	c, err := v.connect(ctx)
	if err != nil {
		return err
	}
	v.links, v.isUTF8 = []*connection{c}, c.conn.ParameterStatus("server_encoding") == "UTF8"
	if sqldb.IsWriting() {
		return c.run(ctx, limitLockWait)
	}
	return nil
}

// estimate returns the rows that the server expects of a source. It fails once reading has begun.
func (v *readView) estimate(ctx context.Context, s *source) (int64, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.sealed {
		return 0, sqldb.ErrSealed
	}
	type explained struct {
		Plan struct {
			Rows float64 `json:"Plan Rows"`
		}
	}
	plans, err := decode[[1]explained](ctx, v.links[0], "EXPLAIN (FORMAT JSON) SELECT * FROM "+s.From)
	const most = 1 << 50
	return int64(min(plans[0].Plan.Rows, most)), err
}
