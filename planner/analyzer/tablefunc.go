package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/suggest"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// tableFunction analyzes a function in FROM. Names, unless nil, rename its columns.
func (e *env) tableFunction(n *syntax.TableFunction, names []string) *relation {
	before, parts := e.enter(n), e.objectName(n.Name)
	name := strings.ToLower(strings.Join(parts, "."))
	var r *relation
	switch f, defined := e.findFunction(parts); {
	case name == "range":
		r = e.rangeOf(n.Args)
	case name == "sql_keywords":
		r = keywordTable(n.Args)
	case name == "collations":
		fail("UNSUPPORTED_FEATURE.COLLATION", "collations are not supported")
	case defined != nil && defined.SQL.Query != nil:
		r = e.sqlTable(defined, n.Args)
	case name == "table_changes", name == "table_changes_by_path":
		r = e.tableChanges(name, n.Args)
	case defined != nil && !defined.Temporary:
		fail("NOT_A_TABLE_FUNCTION", "%s returns a value, so it cannot stand in FROM", syntax.Quote(parts...))
	case f != nil && f.Kind == builtin.Generator:
		g := e.generator(oneRow(), &syntax.Call{At: n.At, Name: n.Name, Args: n.Args})
		requireAliases(name, names, len(g.Fields))
		r, names = relationOf(&logical.Generate{Input: logical.OneRow(), Generator: g, Columns: generatorColumns(g, names)}), nil
	default:
		known := slices.Concat(generatorNames(), []string{"range", "sql_keywords", "table_changes"}, e.Catalog.FunctionNames(e.q))
		fail("UNRESOLVABLE_TABLE_VALUED_FUNCTION",
			"there is no table function named %s%s", syntax.Quote(parts...), suggest.Phrase(suggest.Near(name, known)))
	}
	if names != nil {
		requireAliases(name, names, len(r.columns))
		r = r.renamed(names)
	}
	e.at = before
	return r
}

func requireAliases(function string, names []string, columns int) {
	if names != nil && len(names) != columns {
		fail("NUM_TABLE_VALUE_ALIASES_MISMATCH",
			"%s gives %d columns, and %d names were given", function, columns, len(names))
	}
}

// rangeOf plans range(end) or range(start, end[, step[, partitions]]).
func (e *env) rangeOf(args []syntax.Expr) *relation {
	if slices.ContainsFunc(args, isNamedArg) {
		fail("NON_FOLDABLE_ARGUMENT", "the function range takes no named arguments")
	}
	if len(args) < 1 || len(args) > 4 {
		fail("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
			"range is called as range(end) or range(start, end[, step[, partitions]]), but got %d arguments", len(args))
	}
	numbers := syntax.MapList(args, func(n syntax.Expr) int64 {
		v := e.scope(oneRow(), argumentClause).expr(n)
		if !expr.IsConstant(v.Expr) {
			failAt(n, "NON_FOLDABLE_ARGUMENT", "range takes constants, and %s is none", v.text)
		}
		if t := v.Type(); t.IsNumeric() || t.IsString() {
			if number := e.evaluate(e.cast(v.Expr, types.LongType)); !number.IsNull(0) {
				return number.Int(0)
			}
		}
		failAt(n, "UNEXPECTED_INPUT_TYPE", "range takes whole numbers, and %s is none", v.text)
		return 0
	})
	if len(numbers) == 1 {
		numbers = []int64{0, numbers[0]}
	}
	node := &logical.Range{Column: expr.NewColumn("id", types.LongType, false), Start: numbers[0], End: numbers[1], Step: 1}
	if len(numbers) > 2 {
		if node.Step = numbers[2]; node.Step == 0 {
			fail("FAILED_FUNCTION_CALL", "the step of range cannot be 0")
		}
	}
	if len(numbers) > 3 {
		if node.Partitions = int(numbers[3]); numbers[3] < 1 || numbers[3] > maxPartitions {
			fail("FAILED_FUNCTION_CALL", "range takes from 1 to %d partitions, not %d", maxPartitions, numbers[3])
		}
	}
	return relationOf(node)
}
