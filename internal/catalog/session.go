package catalog

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Variable is a session variable.
type Variable struct {
	Type    types.DataType // as declared
	Value   *expr.Literal
	Default syntax.Expr // may be nil
}

// Session is the catalog as one session sees it.
type Session struct {
	*Store
	changing sync.Mutex
	own      atomic.Pointer[temporaries]
	host     *Session // if set, it holds the views and functions
	pins     bool     // see [Session.Pinning]
}

// temporaries is what belongs to one session. It is immutable, so a statement or a DataFrame can keep it.
type temporaries struct {
	database  string
	views     *definitions[Table]
	pinned    map[string]*Table   // the views that stand in for the host's of the same names
	variables map[string]Variable // by lower-case name
	functions *definitions[analyzer.Function]
}

// NewSession returns a session in the default database, with nothing temporary.
func (s *Store) NewSession() *Session {
	session := &Session{Store: s}
	session.own.Store(&temporaries{database: DefaultDatabase, variables: map[string]Variable{}})
	return session
}

// Connection returns a session that shares s's temporary views and functions,
// and starts with copies of its variables and current database.
func (s *Session) Connection() *Session {
	session := &Session{Store: s.Store, host: s}
	own := *s.current()
	own.pinned = nil
	session.own.Store(&own)
	return session
}

func (s *Session) current() *temporaries {
	if s.host == nil {
		return s.own.Load()
	}
	own, shared := *s.own.Load(), s.host.current()
	own.views, own.functions = shared.views, shared.functions
	return &own
}

// change keeps what f does to a shallow copy of the temporaries, unless it fails.
func (s *Session) change(f func(*temporaries) error) error {
	if s.host != nil {
		return s.host.change(func(shared *temporaries) error {
			own := s.current()
			err := f(own)
			if shared.views, shared.functions = own.views, own.functions; err == nil {
				s.own.Store(own)
			}
			return err
		})
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	own := *s.current()
	err := f(&own)
	if err == nil {
		s.own.Store(&own)
	}
	return err
}

// CurrentDatabase returns the database in which unqualified names are found.
func (s *Session) CurrentDatabase() string { return s.current().database }

// Use changes the current database.
func (s *Session) Use(database string) error {
	return s.change(func(own *temporaries) error {
		own.database = database
		_, err := s.Database(database)
		return err
	})
}

// Table returns the table or view with a full name, or nil.
func (s *Session) Table(name Name) (t *Table) {
	if name.Database == "" {
		return s.visible().views.get(name.Object)
	}
	s.read(name.Database, func(d *database) { t = d.tables[name.Object] })
	return t
}

// Tables lists a database's tables and views by name; those of "" are the session's temporary views.
func (s *Session) Tables(databaseName string) (tables []*Table) {
	if databaseName == "" {
		return byName(s.visible().views.all())
	}
	s.read(databaseName, func(d *database) { tables = byName(d.tables) })
	return tables
}

func byName[T any](m map[string]T) []T {
	list := make([]T, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		list = append(list, m[key])
	}
	return list
}

// UpdateTable replaces a table or view by what change makes of it, in one
// step. Nil stands for none, and a result with another name in the same
// database renames it. The function must not use the catalog.
func (s *Session) UpdateTable(name Name, change func(old *Table) (*Table, error)) error {
	decide := func(find func(string) *Table) ([]edit, error) {
		t, err := change(find(name.Object))
		switch {
		case err != nil:
			return nil, err
		case t == nil:
			return []edit{tableEdit(name, nil)}, nil
		case t.Name != name && find(t.Name.Object) != nil:
			return nil, AlreadyExists(t.Name)
		case !name.Temporary():
			err = checkName(t.Name.Object)
		}
		if t.Name == name {
			return []edit{tableEdit(name, t)}, err
		}
		return []edit{tableEdit(name, nil), tableEdit(t.Name, t)}, err
	}
	if name.Database != "" {
		return s.write(name.Database, func(d *database) ([]edit, error) {
			return decide(func(object string) *Table { return d.tables[object] })
		})
	}
	return s.change(func(own *temporaries) error {
		edits, err := decide(own.view)
		if err != nil {
			return err
		}
		for _, e := range edits {
			if s.pins {
				s.pin(own, e.name.Object, e.table)
			} else {
				own.views = own.views.with(e.name.Object, e.table)
			}
		}
		return nil
	})
}

// AlreadyExists returns the error for a name that a table or view has taken.
func AlreadyExists(name Name) error {
	if name.Temporary() {
		return types.Errorf("TEMP_TABLE_OR_VIEW_ALREADY_EXISTS", "the temporary view %s exists already", name)
	}
	return types.Errorf("TABLE_OR_VIEW_ALREADY_EXISTS", "a table or view named %s exists already", name)
}

// Functions lists a database's functions by name; those of "" are the session's temporary ones.
func (s *Session) Functions(databaseName string) (functions []*analyzer.Function) {
	if databaseName == "" {
		return byName(s.current().functions.all())
	}
	s.read(databaseName, func(d *database) { functions = byName(d.functions) })
	return functions
}

// UpdateFunction is [Session.UpdateTable] for a function, which cannot be renamed.
func (s *Session) UpdateFunction(name Name, change func(old *analyzer.Function) (*analyzer.Function, error)) error {
	name.Object = strings.ToLower(name.Object)
	if name.Database != "" {
		return s.write(name.Database, func(d *database) ([]edit, error) {
			f, err := change(d.functions[name.Object])
			return []edit{functionEdit(name, f)}, err
		})
	}
	return s.change(func(own *temporaries) error {
		f, err := change(own.functions.get(name.Object))
		if err != nil {
			return err
		}
		own.functions = own.functions.with(name.Object, f)
		return nil
	})
}

// Variable returns the variable with a name, in any letter case.
func (s *Session) Variable(name string) (Variable, bool) {
	v, ok := s.current().variables[strings.ToLower(name)]
	return v, ok
}

// UpdateVariables keeps what change does to the variables, which it gets by lower-case name, unless it fails.
func (s *Session) UpdateVariables(change func(map[string]Variable) error) error {
	return s.change(func(own *temporaries) error {
		own.variables = maps.Clone(own.variables)
		return change(own.variables)
	})
}
