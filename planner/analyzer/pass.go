package analyzer

import (
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// maxSize bounds a query's relations and calls of SQL functions, counted after
// inlining, since a few CTEs that each use the last one twice double it each time.
const maxSize = 200_000

// maxCopies bounds the parts of expressions that repeating operands adds to a query.
const maxCopies = 500_000

// pass is the state of one analysis.
type pass struct {
	*Analyzer
	at     syntax.Node // the node being analyzed, where a failure is reported
	size   int
	budget logical.Budget
	depth  int // of the relation being analyzed
	// height counts the relations and expressions around the one being analyzed.
	height  int
	extents map[types.DataType]extent
	// fieldPlaces has the places of the fields of structs, by folded name.
	fieldPlaces map[fieldNames]map[string][]int
	// nodes counts the parts of expressions, and copies those among them that are repeats.
	nodes, copies int
	// paid counts the parts of expressions that the budget has paid for, and parts has those of each large expression.
	paid  int
	parts map[expr.Expr]int
	// workTables counts the uses of recursive CTEs whose definitions are still open.
	workTables int
	// hasStream means that some relation so far reads a stream.
	hasStream bool
	// analyzed has what each relation resolved to, for ColumnOf.
	analyzed map[syntax.Relation][]placed
	// written has the query of each subquery's plan, to tell when two are the same.
	written map[logical.Plan]syntax.Relation
	// inlined has the plans of the subqueries that come from the bodies of SQL functions.
	inlined map[logical.Plan]bool
}

type placed struct {
	*relation
	depth int
}

// failure is the panic that ends an analysis. It never leaves the package.
type failure struct{ err error }

func fail(class, format string, args ...any) { check(types.Errorf(class, format, args...)) }

func failAt(n syntax.Node, class, format string, args ...any) {
	check(n.Pos().Locate(types.Errorf(class, format, args...)))
}

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](result T, err error) T {
	check(err)
	return result
}

// attempt runs f, and returns its failure, placed at the node that it had reached.
func (p *pass) attempt(f func()) (err error) {
	at, depth, height := p.at, p.depth, p.height
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = p.at.Pos().Locate(r.err)
			p.at, p.depth, p.height = at, depth, height
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// enter makes n the place of failures, if it has a position, and returns the place before.
func (p *pass) enter(n syntax.Node) (before syntax.Node) {
	before = p.at
	if n.Pos().IsValid() {
		p.at = n
	}
	return before
}

func (p *pass) grow(n int) {
	check(p.Query.Context.Err())
	if p.size += n; p.size > maxSize {
		fail("QUERY_TOO_COMPLEX", "the query has over %d parts once its CTEs and functions are written out", maxSize)
	}
}

// env is what a relation can see besides its inputs. A copy is changed, never the original.
type env struct {
	*pass
	q             *builtin.QueryContext
	caseSensitive bool
	ctes          *cte
	windows       []syntax.NamedWindow
	outer         *correlation // nil outside a subquery
	function      *invocation  // nil outside the body of a SQL function
	broadcast     [][]string   // the relations that hints name
}

func newEnv(p *pass, q *builtin.QueryContext) *env {
	return &env{pass: p, q: q, caseSensitive: conf.CaseSensitive.Get(q.Settings)}
}

// fold returns the form of a name that is compared.
func (e *env) fold(name string) string {
	if e.caseSensitive {
		return name
	}
	return strings.ToLower(name)
}

func (e *env) same(a, b string) bool {
	// Most names that differ do so near the end, and ASCII is told apart without folding.
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0 && a[i]|b[j] < utf8.RuneSelf; i, j = i-1, j-1 {
		if a[i]|0x20 != b[j]|0x20 {
			return false
		}
	}
	return a == b || e.fold(a) == e.fold(b)
}

// endsWith reports whether the last parts of name are suffix.
func (e *env) endsWith(name, suffix []string) bool {
	if len(suffix) > len(name) {
		return false
	}
	for i, part := range name[len(name)-len(suffix):] {
		if !e.same(part, suffix[i]) {
			return false
		}
	}
	return true
}

// sparkDialect reports whether to refuse the queries that only Spark has no plan for.
func (e *env) sparkDialect() bool { return conf.Dialect.Get(e.q.Settings) == "spark" }

func (e *env) cast(x expr.Expr, t types.DataType) expr.Expr {
	return must(cast.To(x, t, e.q.Settings, e.at.Pos()))
}

func (e *env) castExplicitly(x expr.Expr, t types.DataType, try bool) expr.Expr {
	return must(cast.Explicit(x, t, try, e.q.Settings, e.at.Pos()))
}

// build calls a built-in function.
func (e *env) build(name string, args ...expr.Expr) expr.Expr {
	return must((&builtin.Call{QueryContext: e.q, Pos: e.at.Pos()}).Build(name, args...))
}

func (e *env) evaluate(x expr.Expr) *vector.Vector {
	value := must(eval.Constant(e.q.Context, x))
	e.spend(int(value.Used()))
	return value
}
