// Package catalog holds what names stand for: the databases, tables, views and
// functions that sessions share, and each session's temporary views, variables
// and functions. Everything is safe for many goroutines. Definitions are
// immutable, and every change is a list of edits that each swap one whole, so a warehouse
// on disk has one place to record it. It holds no rows and runs no job. It is not offered to users and may change.
package catalog

import (
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/catalog/warehouse"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// The names that Spark gives to its catalog and its two standing databases.
const (
	CatalogName     = "spark_catalog"
	DefaultDatabase = "default"
	GlobalTemp      = "global_temp"
)

// Database describes a database.
type Database struct {
	Name, Comment string
	Properties    map[string]string
}

type database struct {
	Database
	tables    map[string]*Table
	functions map[string]*analyzer.Function
}

func newDatabase(d Database) *database {
	return &database{d, map[string]*Table{}, map[string]*analyzer.Function{}}
}

// Store is the part of the catalog that sessions share.
type Store struct {
	jobs   analyzer.Jobs // for the analyzer
	logger *slog.Logger

	openers       sync.Map // users' formats, from a lower-case name to an Opener
	streamOpeners sync.Map // the same, for streams

	warehouse *warehouse.Warehouse // nil if nothing outlasts the process
	limits    conf.Settings        // what its views take from this process, gosql.files.root above all

	mu        sync.RWMutex
	databases map[string]*database // global_temp among them, though it is never listed
}

// NewStore returns a catalog that has only the default database. Files that it opens warn through logger.
func NewStore(jobs analyzer.Jobs, logger *slog.Logger) *Store {
	return &Store{jobs: jobs, logger: logger, databases: map[string]*database{
		DefaultDatabase: newDatabase(Database{Name: DefaultDatabase, Comment: "default database"}),
		GlobalTemp:      newDatabase(Database{Name: GlobalTemp}),
	}}
}

// Databases lists the databases in order.
func (s *Store) Databases() []string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.names()
}

func (s *Store) names() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.databases)), func(name string) bool { return name == GlobalTemp })
}

func (s *Store) noDatabase(name string) error {
	return types.Errorf("SCHEMA_NOT_FOUND",
		"there is no database named %s%s", syntax.Quote(name), suggest.Phrase(suggest.Near(name, s.names())))
}

func (s *Store) find(name string) (*database, error) {
	if d := s.databases[name]; d != nil && name != GlobalTemp {
		return d, nil
	}
	return nil, s.noDatabase(name)
}

// Database describes the database with a name.
func (s *Store) Database(name string) (Database, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	d, err := s.find(name)
	if err != nil {
		return Database{}, err
	}
	return d.Database, nil
}

// CreateDatabase adds an empty database.
func (s *Store) CreateDatabase(d Database, ifNotExists bool) error {
	if err := checkName(d.Name); err != nil {
		return err
	}
	return s.update(d.Name, func() ([]edit, error) {
		switch {
		case d.Name == GlobalTemp:
			return nil, types.Errorf("SCHEMA_ALREADY_EXISTS", "the name %s is kept for global temporary views", GlobalTemp)
		case s.databases[d.Name] == nil:
			return []edit{databaseEdit(d.Name, &d)}, nil
		case !ifNotExists:
			return nil, types.Errorf("SCHEMA_ALREADY_EXISTS", "the database %s exists already", syntax.Quote(d.Name))
		}
		return nil, nil
	})
}

// AlterDatabase changes a description. The function must replace Properties rather than write to it.
func (s *Store) AlterDatabase(name string, change func(*Database)) error {
	return s.update(name, func() ([]edit, error) {
		d, err := s.find(name)
		if err != nil {
			return nil, err
		}
		changed := d.Database
		change(&changed)
		return []edit{databaseEdit(name, &changed)}, nil
	})
}

// DropDatabase removes a database, which without cascade must be empty.
func (s *Store) DropDatabase(name string, ifExists, cascade bool) error {
	return s.update(name, func() ([]edit, error) {
		switch d, err := s.find(name); {
		case err != nil && ifExists:
			return nil, nil
		case err != nil:
			return nil, err
		case name == DefaultDatabase:
			return nil, types.Errorf("UNSUPPORTED_FEATURE.DROP_DATABASE", "the default database cannot be dropped")
		case !cascade && len(d.tables)+len(d.functions) > 0:
			return nil, types.Errorf("SCHEMA_NOT_EMPTY",
				"the database %s is not empty; add CASCADE to drop what it holds too", syntax.Quote(name))
		}
		return []edit{databaseEdit(name, nil)}, nil
	})
}

// read calls f on a database, and reports whether there is one.
func (s *Store) read(name string, f func(*database)) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	d := s.databases[name]
	if d != nil {
		f(d)
	}
	return d != nil
}

// write makes the edits that decide returns for a database, which it only reads.
func (s *Store) write(name string, decide func(*database) ([]edit, error)) error {
	return s.update(name, func() ([]edit, error) {
		d := s.databases[name]
		if d == nil {
			return nil, s.noDatabase(name)
		}
		return decide(d)
	})
}
