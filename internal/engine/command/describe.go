package command

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

func (x *execution) describe(s *syntax.Describe) (Result, error) {
	if s.Kind == syntax.DatabaseObject {
		return x.describeDatabase(s)
	}
	if s.Kind == syntax.FunctionObject {
		return x.describeFunction(s)
	}
	t, err := x.relation(s.Name)
	switch {
	case err != nil:
		return Result{}, err
	case s.Column != nil:
		return x.describeColumn(t, s)
	case s.Partition != nil && t.IsView():
		return Result{}, types.Errorf("FORBIDDEN_OPERATION", "%s is a view, so it has no partitions", t.Name)
	case s.JSON:
		return Result{}, unsupported("DESCRIBE ... AS JSON")
	}
	details := x.detailsOf(t)
	if s.Partition != nil {
		spec, err := x.existingPartition(t, s.Partition)
		if err != nil {
			return Result{}, err
		}
		details = append(details, detail{"Partition Values", "[" + spec.String() + "]"})
	}
	r := describeSchema(describedSchema(t))
	describeClause(r, "# Partition Information", t, t.PartitionBy)
	describeClause(r, "# Clustering Information", t, t.ClusterBy)
	if s.Extended && !t.Name.Temporary() {
		r.add().add("# Detailed Table Information")
		for _, d := range details {
			r.add(d.name, d.text)
		}
	}
	if defaults := slices.DeleteFunc(slices.Clone(t.Columns), func(c catalog.Column) bool { return c.Default == nil }); len(defaults) > 0 {
		r.add().add("# Column Default Values")
		for _, c := range defaults {
			r.add(c.Name, c.Type.String(), c.DefaultText)
		}
	}
	return r.result(Description), nil
}

func (x *execution) describeQuery(s *syntax.DescribeQuery) (Result, error) {
	_, schema, err := x.analyzer().Describe(s.Query)
	return describeSchema(catalog.Plain(schema)).result(Description), err
}

// describedSchema has STRING in place of a Delta table's CHAR and VARCHAR, as in Spark.
func describedSchema(t *catalog.Table) types.Schema {
	if t.IsDelta() {
		return catalog.Plain(t.Schema())
	}
	return t.Schema()
}

func describeSchema(schema types.Schema) *report {
	r := newReport("col_name", "data_type", "comment")
	for _, f := range schema {
		r.add(f.Name, f.Type.String(), orAbsent(f.Comment))
	}
	return r
}

func describeClause(r *report, heading string, t *catalog.Table, columns []string) {
	if len(columns) == 0 {
		return
	}
	r.add(heading).add("# col_name", "data_type", "comment")
	for _, name := range columns {
		c := describedSchema(t)[slices.Index(t.Schema().Names(), name)]
		r.add(c.Name, c.Type.String(), orAbsent(c.Comment))
	}
}

func (x *execution) describeColumn(t *catalog.Table, s *syntax.Describe) (Result, error) {
	parts := s.Column
	for qualifier := t.Name.Parts(); len(qualifier) > 0; qualifier = qualifier[1:] {
		if n := len(qualifier); len(parts) > n && slices.EqualFunc(parts[:n], qualifier, strings.EqualFold) {
			parts = parts[n:]
			break
		}
	}
	at, err := x.column(t, parts[0], "COLUMN_NOT_FOUND")
	if err != nil {
		return Result{}, err
	}
	c := t.Columns[at]
	c.Field = describedSchema(t)[at]
	switch {
	case len(parts) > 1 && !c.Type.IsNested():
		return Result{}, types.Errorf("INVALID_EXTRACT_BASE_FIELD_TYPE",
			"%s is %s, so it has no fields", syntax.Quote(c.Name), c.Type.SQL())
	case len(parts) > 1:
		return Result{}, unsupported("describing a field inside a column")
	}
	r := newReport("info_name", "info_value").add("col_name", parts[0]).add("data_type", c.Type.String())
	if c.Comment == "" {
		c.Comment = "NULL"
	}
	r.add("comment", c.Comment)
	if !s.Extended {
		return r.result(Rows), nil
	}
	for i, name := range statisticNames {
		if c.Statistics == nil {
			r.add(name, "NULL")
		} else {
			r.add(name, c.Statistics[i])
		}
	}
	r.add("histogram", "NULL")
	if c.Default != nil {
		r.add("default", c.DefaultText)
	}
	return r.result(Rows), nil
}

// detail is a line of DESCRIBE EXTENDED, under Spark's name.
type detail struct{ name, text string }

func (x *execution) detailsOf(t *catalog.Table) []detail {
	var details []detail
	add := func(name, text string) {
		if text != "" && text != "[]" {
			details = append(details, detail{name, text})
		}
	}
	if t.Name.IsPath {
		add("Name", t.Name.String())
	} else {
		if !t.Name.Temporary() {
			add("Catalog", catalog.CatalogName)
		}
		add("Database", t.Name.Database)
		add("Table", t.Name.Object)
		add("Created Time", t.Created.Format(time.UnixDate))
	}
	switch {
	case t.IsView():
		add("Type", "VIEW")
	case !t.IsManaged():
		add("Type", "EXTERNAL")
	default:
		add("Type", "MANAGED")
	}
	add("Provider", t.Format)
	if b := t.Buckets; b != nil {
		add("Num Buckets", strconv.Itoa(b.Count))
		add("Bucket Columns", quotedList(b.Columns))
		add("Sort Columns", quotedList(b.SortBy))
	}
	add("Comment", t.Comment)
	if v := t.View; v != nil {
		add("View Text", v.Text)
		add("View Schema Mode", strings.ToUpper(v.Mode))
		add("View Catalog and Namespace", catalog.CatalogName+"."+v.Database)
		add("View Query Output Columns", quotedList(v.QueryColumns))
	}
	add("Table Properties", pairList(t.Properties))
	add("Location", shownLocation(t))
	if t.Folder != "" {
		add("Location", x.Catalog.FolderOf(t))
	}
	add("Storage Properties", pairList(withProperties(nil, t.Options)))
	return details
}

func detailText(details []detail) string {
	var text strings.Builder
	for _, d := range details {
		text.WriteString(d.name + ": " + d.text + "\n")
	}
	return text.String()
}

func quotedList(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = syntax.Quote(name)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func pairList(properties map[string]string) string {
	var pairs []string
	for _, p := range shownProperties(properties) {
		pairs = append(pairs, p.Key+"="+p.Value)
	}
	return "[" + strings.Join(pairs, ", ") + "]"
}
