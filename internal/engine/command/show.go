package command

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (x *execution) show(s *syntax.Show) (Result, error) {
	switch s.Kind {
	case syntax.ShowCatalogs:
		return list("catalog", matching(s, []string{catalog.CatalogName})), nil
	case syntax.ShowCurrentDatabase:
		return newReport("catalog", "namespace").add(catalog.CatalogName, x.q.Database).result(Rows), nil
	case syntax.ShowDatabases:
		if s.In.IsZero() || strings.EqualFold(s.In.String(), catalog.CatalogName) {
			return list("namespace", matching(s, x.Catalog.Databases())), nil
		}
		_, err := x.existingDatabase(s.In)
		return list("namespace", nil), err // databases do not nest
	case syntax.ShowColumns:
		return x.showColumns(s)
	case syntax.ShowPartitions:
		return x.showPartitions(s)
	case syntax.ShowProperties:
		return x.showProperties(s)
	case syntax.ShowCreateTable:
		return x.showCreate(s)
	case syntax.ShowFunctions:
		return x.showFunctions(s)
	default:
		return x.showTables(s)
	}
}

// matcher returns the test of a SHOW's pattern: regular expressions between
// bars, in any letter case, in which * stands for any text.
func matcher(s *syntax.Show) func(name string) bool {
	var patterns []*regexp.Regexp
	for text := range strings.SplitSeq(strings.TrimSpace(s.Pattern), "|") {
		// As in Spark, what is not a regular expression matches nothing.
		if p, err := regexp.Compile("(?i)^(?:" + strings.ReplaceAll(text, "*", ".*") + ")$"); err == nil {
			patterns = append(patterns, p)
		}
	}
	return func(name string) bool {
		return !s.HasPattern || slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(name) })
	}
}

func matching(s *syntax.Show, names []string) []string {
	matches := matcher(s)
	return slices.DeleteFunc(names, func(name string) bool { return !matches(name) })
}

// existingDatabase is databaseName for one that must exist. Here global_temp counts as one.
func (x *execution) existingDatabase(n syntax.ObjectName) (string, error) {
	name, err := x.databaseName(n)
	if err == nil && name != catalog.GlobalTemp {
		_, err = x.Catalog.Database(name)
	}
	return name, err
}

func (x *execution) showTables(s *syntax.Show) (Result, error) {
	database, err := x.existingDatabase(s.In)
	if err != nil {
		return Result{}, err
	}
	if s.Partition != nil {
		return x.showPartitionDetails(s, database)
	}
	columns, layout := []string{"namespace", "tableName", flagColumn}, Listing
	switch s.Kind {
	case syntax.ShowViews:
		columns[1] = "viewName"
	case syntax.ShowTableExtended:
		columns, layout = append(columns, "information"), Rows
	default:
	}
	r := newReport(columns...)
	matches := matcher(s)
	for _, t := range slices.Concat(x.Catalog.Tables(database), x.Catalog.Tables("")) {
		if !matches(t.Name.Object) || s.Kind == syntax.ShowViews && !t.IsView() {
			continue
		}
		var information string
		if s.Kind == syntax.ShowTableExtended {
			if now, err := t.Current(x.q.Context, x.q.Settings); err == nil { // One that is gone is listed all the same.
				t = now
			}
			information = detailText(x.detailsOf(t)) + "Schema: " + t.Schema().TreeString() + "\n"
		}
		r.add(t.Name.Database, t.Name.Object, strconv.FormatBool(t.Name.Temporary()), information)
	}
	return r.result(layout), nil
}

func (x *execution) showPartitionDetails(s *syntax.Show, database string) (Result, error) {
	t, err := x.table(syntax.NameOf(database, s.Pattern), "SHOW TABLE EXTENDED with PARTITION")
	if err != nil {
		return Result{}, err
	}
	spec, err := x.existingPartition(t, s.Partition)
	r := newReport("namespace", "tableName", flagColumn, "information")
	return r.add(database, t.Name.Object, "false", "Partition Values: ["+spec.String()+"]\n").result(Rows), err
}

func (x *execution) showColumns(s *syntax.Show) (Result, error) {
	parts, err := x.analyzer().Name(s.Table)
	if err != nil {
		return Result{}, err
	}
	database, err := x.databaseName(s.In)
	if err != nil {
		return Result{}, err
	}
	if !s.In.IsZero() && len(parts) == 1 {
		parts = []string{database, parts[0]}
	}
	t, err := x.relation(syntax.ObjectName{At: s.Table.At, Parts: parts})
	if err != nil {
		return Result{}, err
	}
	if !s.In.IsZero() && t.Name.Database != database {
		return Result{}, types.Errorf("SHOW_COLUMNS_WITH_CONFLICT_NAMESPACE",
			"%s is not in the database %s", t.Name, syntax.Quote(database))
	}
	return list("col_name", t.Schema().Names()), nil
}

func (x *execution) showProperties(s *syntax.Show) (Result, error) {
	t, err := x.relation(s.Table)
	if err != nil {
		return Result{}, err
	}
	r := newReport("key", "value")
	if t.Name.Temporary() {
		return r.result(Rows), nil
	}
	properties := withProperties(t.Properties, nil)
	for _, o := range t.Options {
		properties["option."+o.Key] = o.Value
	}
	for _, p := range shownProperties(properties) {
		if s.Key == "" || s.Key == p.Key {
			r.add(p.Key, p.Value)
		}
	}
	if _, ok := properties[s.Key]; s.Key != "" && !ok {
		r.add(s.Key, "Table "+strings.Join(t.Name.Parts(), ".")+" does not have property: "+s.Key)
	}
	return r.result(Rows), nil
}
