package analyzer

import (
	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
)

// metadataColumn is the hidden column of a table of files.
const metadataColumn = "_metadata"

// fileFields has, for each function that describes a row's file, the field of the hidden column that it reads.
var fileFields = map[string]string{
	"input_file_name": "file_path", "input_file_block_start": "file_block_start", "input_file_block_length": "file_block_length",
}

func init() {
	declare := func(name, help string, withoutFile expr.Expr) builtin.Func {
		return builtin.Func{Name: name, Help: help, Bind: func(*builtin.Call) (expr.Expr, error) { return withoutFile, nil }}
	}
	builtin.Register("misc",
		declare("input_file_name", "The URL of the file that the row was read from, or an empty string.", expr.Str("")),
		declare("input_file_block_start", "Where the piece of a file that the row was read from starts, or -1.", expr.Long(-1)),
		declare("input_file_block_length", "The length of the piece of a file that the row was read from, or -1.", expr.Long(-1)),
	)
}

// fileField returns a field of the input's hidden column, or withoutFile if the input reads no files.
func (s *scope) fileField(field string, withoutFile expr.Expr) expr.Expr {
	if v, ok, _ := s.tryFind(&relation{hidden: s.input.hidden}, reference{parts: []string{metadataColumn, field}}); ok {
		return v.Expr
	}
	if s.input.plan != nil {
		logical.Walk(s.input.plan, func(p logical.Plan) bool {
			if scan, ok := p.(*logical.Scan); ok && len(scan.Columns) > 0 && scan.Columns[len(scan.Columns)-1].Name == metadataColumn {
				fail("UNSUPPORTED_FEATURE",
					"a row's file is known only in the query block that reads exactly one table of files")
			}
			return true
		})
	}
	return withoutFile
}
