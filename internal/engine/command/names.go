package command

import (
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

const notFound = "TABLE_OR_VIEW_NOT_FOUND"

func (x *execution) fold(name string) string { return catalog.Fold(x.q.Settings, name) }

// index returns the place of a column's name in a list, or -1.
func (x *execution) index(names []string, name string) int {
	name = x.fold(name)
	return slices.IndexFunc(names, func(other string) bool { return x.fold(other) == name })
}

// places is index for many names: it maps each folded name to its first place.
func (x *execution) places(names []string) map[string]int {
	places := make(map[string]int, len(names))
	for i, name := range slices.Backward(names) {
		places[x.fold(name)] = i
	}
	return places
}

// repeated returns a name that is in the list twice.
func (x *execution) repeated(names []string) (string, bool) {
	seen := make(map[string]bool, len(names))
	for _, name := range names {
		if seen[x.fold(name)] {
			return name, true
		}
		seen[x.fold(name)] = true
	}
	return "", false
}

func (x *execution) checkDistinct(columns []string) error {
	if name, ok := x.repeated(columns); ok {
		return types.Errorf("COLUMN_ALREADY_EXISTS", "two columns are named %s", syntax.Quote(name))
	}
	return nil
}

// column returns the place of a table's column, or an error of the class.
func (x *execution) column(t *catalog.Table, name, class string) (int, error) {
	names := t.Schema().Names()
	if i := x.index(names, name); i >= 0 {
		return i, nil
	}
	return 0, types.Errorf(class,
		"%s has no column named %s%s", t.Name, syntax.Quote(name), suggest.Phrase(suggest.Closest(name, names)))
}

// qualify returns the full name of something that is not temporary.
func (x *execution) qualify(n syntax.ObjectName) (catalog.Name, error) {
	parts, err := x.analyzer().Name(n)
	if err != nil {
		return catalog.Name{}, err
	}
	name, err := catalog.Qualify(x.q, parts)
	if err == nil && name.Temporary() {
		_, err = x.Catalog.Database(name.Database)
	}
	return name, err
}

// databaseName returns the database that n names, or the current one if n is zero. It need not exist.
func (x *execution) databaseName(n syntax.ObjectName) (string, error) {
	if n.IsZero() {
		return x.q.Database, nil
	}
	parts, err := x.analyzer().Name(n)
	if err != nil {
		return "", err
	}
	return catalog.DatabaseName(x.q.Settings, parts)
}

// relation returns the table or view that n names, as it is now. That may be format.`path`.
func (x *execution) relation(n syntax.ObjectName) (*catalog.Table, error) {
	t, err := x.entry(n)
	if types.HasClass(err, notFound) {
		t, err = x.atPath(n, err)
	}
	if err == nil {
		t, err = x.names.Current(x.q.Context, t, x.q.Settings)
	}
	return t, n.Pos().Locate(err)
}

// atPath returns a definition for format.`path`, and for any other name the error that it is missing.
func (x *execution) atPath(n syntax.ObjectName, missing error) (*catalog.Table, error) {
	parts, err := x.analyzer().Name(n)
	if err != nil {
		return nil, err
	}
	name, ok := x.Catalog.PathName(x.q.Settings, parts)
	if !ok {
		return nil, missing
	}
	t := &catalog.Table{Name: name, Created: x.q.Now, Format: name.Database, Location: name.Object}
	if err = x.openSource(t); types.HasClass(err, "PATH_NOT_FOUND") || errors.Is(err, txlog.ErrNoTable) {
		err = types.Errorf(notFound, "there is no table named %s, and no %s table at the path %s", name, t.Format, t.Location)
	}
	return t, err
}

// deltaTable is relation for a command that only a Delta table takes.
func (x *execution) deltaTable(n syntax.ObjectName, command string) (*delta.Table, error) {
	t, err := x.table(n, command)
	if err != nil {
		return nil, err
	}
	logged, ok := t.Data.(*delta.Table)
	if !ok {
		return nil, notDelta(t, command)
	}
	return logged, nil
}

func notDelta(t *catalog.Table, command string) error {
	return types.Errorf("DELTA_ONLY_OPERATION", "%s needs a Delta table, and %s is not one, or is a view of one's past", command, t.Name)
}

// entry returns what the catalog has under a name. It opens nothing, so it also finds a table whose files are gone.
func (x *execution) entry(n syntax.ObjectName) (*catalog.Table, error) {
	parts, err := x.analyzer().Name(n)
	if err != nil {
		return nil, err
	}
	t, err := x.names.Find(x.q, parts)
	if t == nil && err == nil {
		near := suggest.Near(parts[len(parts)-1], x.names.RelationNames(x.q))
		err = types.Errorf(notFound, "there is no table or view named %s%s", syntax.Quote(parts...), suggest.Phrase(near))
		if name, isPath := x.Catalog.PathName(x.q.Settings, parts); isPath {
			err = types.Errorf(notFound, "the catalog has no table named %s, and this command takes no path", name)
		}
	}
	return t, n.Pos().Locate(err)
}

// table is relation for a command that takes no view.
func (x *execution) table(n syntax.ObjectName, command string) (*catalog.Table, error) {
	t, err := x.relation(n)
	if err == nil && t.IsView() {
		err = notATable(t, command)
	}
	return t, err
}

func notATable(t *catalog.Table, command string) error {
	return types.Errorf("EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE", "%s needs a table, but %s is a view", command, t.Name)
}

func needsEntry(path catalog.Name) error {
	return types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION",
		"this command needs a table of the catalog, and %s is a path: give it a name with CREATE TABLE ... LOCATION", path)
}

// edit replaces a definition by what change does to a copy of its latest form.
func (x *execution) edit(t *catalog.Table, change func(*catalog.Table) error) error {
	if t.Name.IsPath {
		return needsEntry(t.Name)
	}
	return x.Catalog.UpdateTable(t.Name, func(old *catalog.Table) (*catalog.Table, error) {
		if old == nil || !old.HasRowsOf(t) {
			return nil, types.Errorf(notFound, "%s was dropped while the statement ran", t.Name)
		}
		changed := old.Copy()
		return changed, change(changed)
	})
}

// scan returns the relation that reads a table or view, whatever temporary view has the same name.
func scan(t *catalog.Table) syntax.Relation {
	return &syntax.Table{Name: syntax.NameOf(t.Name.Parts()...)}
}
