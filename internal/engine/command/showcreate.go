package command

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (x *execution) showCreate(s *syntax.Show) (Result, error) {
	t, err := x.relation(s.Table)
	if err != nil {
		return Result{}, err
	}
	if t.Name.Temporary() {
		return Result{}, temporaryView(t, "SHOW CREATE TABLE")
	}
	if s.AsSerde && !t.IsView() {
		return Result{}, types.Errorf("UNSUPPORTED_SHOW_CREATE_TABLE.ON_DATA_SOURCE_TABLE_WITH_AS_SERDE",
			"AS SERDE is for Hive tables, and %s is not one", t.Name)
	}
	var lines []string
	if t.IsView() {
		lines = x.viewText(t)
	} else {
		lines = tableText(t)
	}
	return newReport("createtab_stmt").add(strings.Join(lines, "\n") + "\n").result(Document), nil
}

func (x *execution) viewText(t *catalog.Table) []string {
	lines := []string{"CREATE VIEW " + identifier(t.Name.Database) + "." + identifier(t.Name.Object) + " " + columnList(t, false)}
	if t.Comment != "" {
		lines = append(lines, "COMMENT "+stringLiteral(t.Comment))
	}
	lines = appendOptions(lines, "TBLPROPERTIES", t.Properties)
	if conf.ViewSchemaModes.Get(x.q.Settings) {
		lines = append(lines, "WITH SCHEMA "+strings.ToUpper(t.View.Mode))
	}
	return append(lines, "AS "+t.View.Text)
}

func tableText(t *catalog.Table) []string {
	name := strings.Join(syntax.MapList(t.Name.Parts(), identifier), ".")
	lines := []string{"CREATE TABLE " + name + " " + columnList(t, true), "USING " + t.Format}
	lines = appendOptions(lines, "OPTIONS", withProperties(nil, t.Options))
	clause := func(words string, columns []string) {
		if len(columns) > 0 {
			names := make([]string, len(columns))
			for i, c := range columns {
				names[i] = identifier(c)
			}
			lines = append(lines, words+" ("+strings.Join(names, ", ")+")")
		}
	}
	clause("PARTITIONED BY", t.PartitionBy)
	clause("CLUSTER BY", t.ClusterBy)
	if t.Buckets != nil {
		clause("CLUSTERED BY", t.Buckets.Columns)
		clause("SORTED BY", t.Buckets.SortBy)
		lines = append(lines, fmt.Sprintf("INTO %d BUCKETS", t.Buckets.Count))
	}
	if t.Comment != "" {
		lines = append(lines, "COMMENT "+stringLiteral(t.Comment))
	}
	if t.Location != "" && !t.Name.IsPath {
		lines = append(lines, "LOCATION "+stringLiteral(shownLocation(t)))
	}
	properties := withProperties(t.Properties, nil)
	if t.IsDelta() {
		properties = meta.Settable(properties)
	}
	for _, o := range t.Options {
		delete(properties, o.Key) // Spark takes it for a copy of the option
	}
	return appendOptions(lines, "TBLPROPERTIES", properties)
}

func appendOptions(lines []string, word string, options map[string]string) []string {
	if len(options) == 0 {
		return lines
	}
	var items []string
	for _, o := range shownProperties(options) {
		items = append(items, stringLiteral(o.Key)+" = "+stringLiteral(o.Value))
	}
	return append(lines, word+" "+indented(items))
}

func columnList(t *catalog.Table, typed bool) string {
	items := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		c.Nullable = c.Nullable || !t.IsDelta() // No other table upholds NOT NULL.
		items[i] = columnText(c, typed)
	}
	return indented(items)
}

func columnText(c catalog.Column, typed bool) string {
	text := identifier(c.Name)
	if typed {
		text += " " + c.Type.SQL()
	}
	if typed && !c.Nullable {
		text += " NOT NULL"
	}
	if c.DefaultText != "" {
		text += " DEFAULT " + c.DefaultText
	}
	if c.Comment != "" {
		text += " COMMENT " + stringLiteral(c.Comment)
	}
	return text
}

func indented(items []string) string { return "(\n  " + strings.Join(items, ",\n  ") + ")" }

var plainName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)

// identifier returns a name as SQL, in backticks if it needs them.
func identifier(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return syntax.Quote(name)
}

var stringEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

func stringLiteral(text string) string { return "'" + stringEscapes.Replace(text) + "'" }
