package meta

import (
	"errors"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// StatsColumns returns the logical paths of the columns and fields that have statistics, if the table names them.
// They then take the place of IndexedColumns.
func (d *Definition) StatsColumns() (paths [][]string, ok bool) {
	text, ok := d.Configuration[propertyStatsColumns]
	paths, err := parseColumnList(text)
	return paths, ok && err == nil
}

// parseColumnList reads names such as "a, b.`c,d`".
func parseColumnList(text string) (paths [][]string, err error) {
	quoted := false
	separates := func(r rune) bool {
		quoted = quoted != (r == '`')
		return r == ',' && !quoted
	}
	for name := range strings.FieldsFuncSeq(strings.TrimSpace(text), separates) {
		path, err := parser.Name(name, parser.Options{})
		if err != nil {
			return nil, errors.New("it must be names of columns, with commas between them")
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// renameStatsColumn makes the list of columns with statistics follow a field to a new name, or drop it for "".
func (t *Draft) renameStatsColumn(path []string, to string) {
	paths, _ := parseColumnList(t.metadata.Configuration[propertyStatsColumns])
	if !slices.ContainsFunc(paths, func(listed []string) bool { return startsWith(listed, path) }) {
		return
	}
	var names []string
	for _, listed := range paths {
		if startsWith(listed, path) {
			if listed[len(path)-1] = to; to == "" {
				continue
			}
		}
		names = append(names, syntax.Quote(listed...))
	}
	t.metadata.Configuration[propertyStatsColumns] = strings.Join(names, ",")
}
