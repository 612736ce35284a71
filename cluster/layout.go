package cluster

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// layoutOf returns the layout that a statement's result would have in a local session.
// Only the server judges whether the statement is valid.
func layoutOf(text string, settings conf.Settings) command.Layout {
	statement, _ := parser.Statement(text, command.ParserOptions(settings))
	switch s := statement.(type) {
	case *syntax.Explain:
		return command.Document
	case *syntax.DescribeQuery:
		return command.Description
	case *syntax.Describe:
		if s.Kind == syntax.TableObject && !s.JSON {
			return command.Description
		}
	case *syntax.Show:
		if s.Kind == syntax.ShowTables || s.Kind == syntax.ShowViews {
			return command.Listing
		}
	case *syntax.Set:
		if s.HasValue {
			return command.Echo
		}
	}
	return command.Rows
}
