package catalog

import (
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Name is the full name of a table, view or function, with its letter case folded.
type Name struct {
	Database string // empty for what is temporary in one session
	Object   string
	// IsPath marks format.`path`, which the catalog has no entry for. Database is the format, and Object the path.
	IsPath bool
}

// Temporary reports whether the name is that of something temporary, global or not.
func (n Name) Temporary() bool { return n.Database == "" || n.Database == GlobalTemp }

// Parts returns the name as it qualifies a column.
func (n Name) Parts() []string {
	switch {
	case n.Database == "":
		return []string{n.Object}
	case n.Database == GlobalTemp || n.IsPath:
		return []string{n.Database, n.Object}
	}
	return []string{CatalogName, n.Database, n.Object}
}

// String returns the name quoted, for messages.
func (n Name) String() string { return syntax.Quote(n.Parts()...) }

// Fold returns the form in which a name is stored and compared.
func Fold(s conf.Settings, name string) string {
	if conf.CaseSensitive.Get(s) {
		return name
	}
	return strings.ToLower(name)
}

// DatabaseName returns the database that parts name, with or without the catalog.
func DatabaseName(s conf.Settings, parts []string) (string, error) {
	if len(parts) > 1 && strings.EqualFold(parts[0], CatalogName) {
		parts = parts[1:]
	}
	if len(parts) != 1 {
		return "", types.Errorf("REQUIRES_SINGLE_PART_NAMESPACE",
			"%s is not a database: the only catalog is %s, and its databases have names of one part",
			syntax.Quote(parts...), CatalogName)
	}
	return Fold(s, parts[0]), nil
}

// Qualify returns the full name that parts stand for, leaving a session's temporary things aside.
func Qualify(q *builtin.QueryContext, parts []string) (name Name, err error) {
	last := len(parts) - 1
	name = Name{Database: q.Database, Object: Fold(q.Settings, parts[last])}
	if last > 0 {
		name.Database, err = DatabaseName(q.Settings, parts[:last])
	}
	return name, err
}

// PathName returns the name of some parts that are format.`path`, and not those of a table in a database of that name.
func (s *Store) PathName(settings conf.Settings, parts []string) (name Name, ok bool) {
	if len(parts) != 2 || !tables.Has(parts[0]) || tables.OnServer(parts[0]) {
		return name, false
	}
	if _, err := s.Database(Fold(settings, parts[0])); err == nil && checkName(parts[1]) == nil {
		return name, false
	}
	return Name{Database: strings.ToLower(parts[0]), Object: parts[1], IsPath: true}, true
}

// checkName refuses what Spark refuses as the name of a folder in its warehouse.
func checkName(name string) error {
	odd := func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	if name == "" || strings.ContainsFunc(name, odd) {
		return types.Errorf("INVALID_SCHEMA_OR_RELATION_NAME",
			"%s cannot name a database or a table: use ASCII letters, digits and _", syntax.Quote(name))
	}
	return nil
}
