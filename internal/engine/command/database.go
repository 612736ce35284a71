package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (x *execution) use(s *syntax.Use) error {
	parts, err := x.analyzer().Name(s.Name)
	switch {
	case err != nil:
		return err
	case len(parts) == 1 && strings.EqualFold(parts[0], catalog.CatalogName):
		return nil
	case s.Catalog:
		return types.Errorf("CATALOG_NOT_FOUND",
			"there is no catalog named %s; the only one is %s", syntax.Quote(parts...), catalog.CatalogName)
	}
	name, err := catalog.DatabaseName(x.q.Settings, parts)
	if err != nil {
		return types.Errorf("SCHEMA_NOT_FOUND", "there is no database named %s", syntax.Quote(parts...))
	}
	return x.Catalog.Use(name)
}

func (x *execution) createDatabase(s *syntax.CreateDatabase) error {
	name, err := x.databaseName(s.Name)
	if err != nil {
		return err
	}
	if s.Location != "" {
		return errDatabaseLocation
	}
	return x.Catalog.CreateDatabase(catalog.Database{Name: name, Comment: s.Comment, Properties: withProperties(nil, s.Properties)}, s.IfNotExists)
}

var errDatabaseLocation = unsupported("a database with a LOCATION")

func (x *execution) dropDatabase(s *syntax.Drop) error {
	name, err := x.databaseName(s.Name)
	if err != nil {
		return err
	}
	return x.Catalog.DropDatabase(name, s.IfExists, s.Cascade)
}

func (x *execution) alterDatabase(s *syntax.Alter) error {
	name, err := x.databaseName(s.Name)
	if err != nil {
		return err
	}
	switch action := s.Action.(type) {
	case *syntax.SetProperties:
		return x.Catalog.AlterDatabase(name, func(d *catalog.Database) { d.Properties = withProperties(d.Properties, action.Properties) })
	case *syntax.UnsetProperties:
		return x.Catalog.AlterDatabase(name, func(d *catalog.Database) { d.Properties = withoutProperties(d.Properties, action.Keys) })
	case *syntax.SetComment:
		return x.Catalog.AlterDatabase(name, func(d *catalog.Database) { d.Comment = action.Comment })
	case *syntax.SetLocation:
		return errDatabaseLocation
	}
	return unsupported("this change to a database")
}

func (x *execution) describeDatabase(s *syntax.Describe) (Result, error) {
	name, err := x.databaseName(s.Name)
	if err != nil {
		return Result{}, err
	}
	d, err := x.Catalog.Database(name)
	if err != nil {
		return Result{}, err
	}
	r := newReport("info_name", "info_value").add("Catalog Name", catalog.CatalogName).add("Namespace Name", d.Name).add("Comment", d.Comment)
	if s.Extended {
		var pairs []string
		for _, p := range shownProperties(d.Properties) {
			pairs = append(pairs, "("+p.Key+","+p.Value+")")
		}
		if pairs == nil {
			r.add("Properties")
		} else {
			r.add("Properties", "("+strings.Join(pairs, ", ")+")")
		}
	}
	return r.result(Rows), nil
}

func withProperties(old map[string]string, added []syntax.Option) map[string]string {
	properties := map[string]string{}
	maps.Copy(properties, old)
	for _, p := range added {
		properties[p.Key] = p.Value
	}
	return properties
}

func withoutProperties(old map[string]string, keys []string) map[string]string {
	properties := maps.Clone(old)
	for _, key := range keys {
		delete(properties, key)
	}
	return properties
}

// shownProperties returns properties in order, with secrets hidden.
func shownProperties(properties map[string]string) []syntax.Option {
	var shown []syntax.Option
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		shown = append(shown, syntax.Option{Key: key, Value: shownOption(key, properties[key])})
	}
	return shown
}
