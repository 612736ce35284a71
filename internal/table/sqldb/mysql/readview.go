package mysql

import (
	"context"
	"sync"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/sqldb"
	"github.com/gosql-engine/gosql/types"
)

// readView is the one state of a server that a statement reads through one login.
// It is a read-only transaction, or several that began while no write could commit.
//
// Tables are added while the statement is planned. The transactions begin at the first read, and end with the scope.
type readView struct {
	server
	turns *sqldb.Turns

	mu      sync.Mutex
	links   []*link // the first serves every source, and the others those that are shared
	sources []*source
	scanned map[tableName]bool // the tables without snapshots that have been read
	sealed  bool               // no source can be added any more
}

// source is a table, view or query in a read view.
type source struct {
	sqldb.Relation
	name        tableName   // zero for a query
	database    string      // that a query's names lie in, or empty
	unversioned []tableName // the tables without snapshots that it may read
}

// link is a connection of a read view.
type link struct {
	connection
	database  string // the current one
	inOwnZone bool
}

func (l *link) use(ctx context.Context, database string) error {
	if database == "" || database == l.database {
		return nil
	}
	l.database = database
	return l.run(ctx, "USE "+quote(database))
}

func (l *link) useZone(ctx context.Context, own bool) error {
	if own == l.inOwnZone {
		return nil
	}
	l.inOwnZone = own
	if own {
		return l.run(ctx, "SET time_zone = "+ownZone)
	}
	return l.run(ctx, "SET time_zone = '+00:00'")
}

func readViewOf(ctx context.Context, scope *table.Scope, s server) *readView {
	view, _ := table.Share(scope, s.login(), func() (*readView, error) {
		v := &readView{server: s, scanned: map[tableName]bool{}}
		v.turns = sqldb.NewTurns(ctx, v.begin)
		scope.OnEnd(func() {
			v.turns.End()
			v.closeLinks()
		})
		return v, nil
	})
	return view
}

// grow connects until there are so many links.
func (v *readView) grow(ctx context.Context, links int) error {
	for len(v.links) < links {
		c, err := v.connect(ctx)
		if err != nil {
			return err
		}
		v.links = append(v.links, &link{connection: c, database: v.config.DBName})
		if sqldb.IsWriting() {
			if err := c.run(ctx, limitLockWait); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *readView) closeLinks() {
	for _, l := range v.links {
		l.close()
	}
	v.links = nil
}

// add returns the source of a table, which it adds unless another table has the same.
func (v *readView) add(ctx context.Context, t *options, splits int) (_ *source, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.sealed {
		return nil, sqldb.ErrSealed
	}
	s := &source{Relation: sqldb.Relation{From: t.From, Splits: splits, Turns: v.turns}, name: t.name, database: t.Database}
	if t.name != (tableName{}) && t.setUp == "" { // Its full name means the same in any database.
		s.name, s.From, s.database = t.fullName(), t.fullName().String(), ""
	}
	for _, known := range v.sources {
		if known.From == s.From && known.database == s.database {
			known.Splits = max(known.Splits, s.Splits)
			return known, nil
		}
	}
	if err := v.grow(ctx, 1); err != nil {
		return nil, err
	}
	if s.Traits, err = v.links[0].traitsOf(ctx, s); err != nil {
		return nil, err
	}
	if !s.Versioned {
		if s.unversioned, err = v.links[0].unversionedIn(ctx, t.config.DBName, s.From); err != nil {
			return nil, err
		}
	}
	s.HoldsUpWrites = len(s.unversioned) > 0
	v.sources = append(v.sources, s)
	return s, nil
}

// explain returns the rows that the server expects at each step of reading a source. It fails once reading has begun.
func (v *readView) explain(ctx context.Context, s *source) ([]string, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.sealed {
		return nil, sqldb.ErrSealed
	}
	if err := v.links[0].use(ctx, s.database); err != nil {
		return nil, err
	}
	return v.links[0].column(ctx, "rows", "EXPLAIN SELECT * FROM "+s.From)
}

// noteScan refuses a second read of a table that has no snapshots. The mentions of one source share a read.
func (v *readView) noteScan(s *source) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, name := range s.unversioned {
		if v.scanned[name] {
			return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "the statement reads the MySQL table %s in two "+
				"ways, and its engine has no snapshots to make them agree; read it through one view, or move it to InnoDB", name)
		}
		v.scanned[name] = true
	}
	return nil
}
