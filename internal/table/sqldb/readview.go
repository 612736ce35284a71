package sqldb

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// readView is the one state of a server that a statement reads through one login.
// It is a read-only transaction, or several that began while no write could commit.
//
// Tables are added while the statement is planned. The transactions begin at the first read, and end with the scope.
type readView struct {
	server
	// ctx ends with the scope. All reads run under it, because the driver cancels a query by closing its connection.
	ctx     context.Context
	cursors sync.WaitGroup

	mu      sync.Mutex
	links   []*link // the first serves every source, and the others those that are shared
	sources []*source
	scanned map[tableName]bool // the tables without snapshots that have been read
	sealed  bool               // no source can be added any more

	begun     sync.Once
	beginning error
	idleFirst chan *link
	idleOther chan *link
	waiting   atomic.Int32 // cursors that have no link
}

// source is a table, view or query in a read view.
type source struct {
	traits
	name        tableName   // zero for a query
	relation    string      // what follows FROM
	database    string      // that a query's names lie in, or empty
	unversioned []tableName // the tables without snapshots that it may read
	splits      int         // the most that a scan of it has
}

// link is a connection of a read view.
type link struct {
	connection
	database  string // the current one
	inOwnZone bool
	// err is that of a query, which may have ended the transaction. A further one would then see another state.
	err error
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
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		v := &readView{server: s, ctx: ctx, scanned: map[tableName]bool{}}
		scope.OnEnd(func() {
			cancel()
			v.cursors.Wait()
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
		if writing.Load() > 0 {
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
func (v *readView) add(ctx context.Context, t *remote) (_ *source, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.sealed {
		return nil, errors.New("the statement named it only after it had begun to read")
	}
	s := &source{name: t.name, relation: t.from, database: t.config.DBName, splits: len(t.ranges)}
	if t.name != (tableName{}) && t.setUp == "" { // Its full name means the same in any database.
		s.name, s.relation, s.database = t.fullName(), t.fullName().String(), ""
	}
	for _, known := range v.sources {
		if known.relation == s.relation && known.database == s.database {
			known.splits = max(known.splits, s.splits)
			return known, nil
		}
	}
	if err := v.grow(ctx, 1); err != nil {
		return nil, err
	}
	if s.traits, err = v.links[0].traitsOf(ctx, s); err != nil {
		return nil, err
	}
	if !s.versioned {
		if s.unversioned, err = v.links[0].unversionedIn(ctx, t.config.DBName, s.relation); err != nil {
			return nil, err
		}
	}
	v.sources = append(v.sources, s)
	return s, nil
}

// explain returns the rows that the server expects at each step of reading a source. It fails once reading has begun.
func (v *readView) explain(ctx context.Context, s *source) ([]string, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.sealed {
		return nil, errors.New("the connection is in use")
	}
	if err := v.links[0].use(ctx, s.database); err != nil {
		return nil, err
	}
	return v.links[0].column(ctx, "rows", "EXPLAIN SELECT * FROM "+s.relation)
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

// acquire returns a link that can read a source, for the caller alone until it calls release.
func (v *readView) acquire(s *source, workers int, giveUp <-chan struct{}) (*link, error) {
	v.begun.Do(func() { v.beginning = v.begin(workers) })
	if v.beginning != nil {
		return nil, v.beginning
	}
	others := v.idleOther
	if !s.isShared() {
		others = nil
	}
	v.waiting.Add(1)
	defer v.waiting.Add(-1)
	select {
	case l := <-v.idleFirst:
		return l, nil
	case l := <-others:
		return l, nil
	case <-giveUp:
	case <-v.ctx.Done():
	}
	return nil, context.Canceled
}

func (v *readView) release(l *link) {
	if l == v.links[0] {
		v.idleFirst <- l
	} else {
		v.idleOther <- l
	}
}
