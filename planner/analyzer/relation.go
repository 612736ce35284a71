package analyzer

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// attribute is a column as names see it.
type attribute struct {
	*expr.Column
	qualifier []string
	// origin stays the same where a column gets a new ID but is still the one that the user means.
	origin   expr.ID
	declared types.DataType // the type with CHAR and VARCHAR in it; void if it has none
	comment  string
	// superseded marks a hidden column that another stands in for, as the right key of USING.
	superseded bool
}

func attributeOf(c *expr.Column) attribute { return attribute{Column: c, origin: c.ID} }

func (a attribute) named(name string) attribute {
	a.Column = &expr.Column{ID: a.ID, Name: name, T: a.T, Null: a.Null}
	return a
}

// renamed returns a new column that is to have a's values.
func (a attribute) renamed(name string) attribute {
	fresh := attributeOf(expr.NewColumn(name, a.T, a.Null))
	fresh.declared, fresh.comment = a.declared, a.comment
	return fresh
}

func (a attribute) orNull() attribute {
	a.Column = a.OrNull()
	return a
}

func (a attribute) fullName() string {
	return strings.Join(append(slices.Clip(a.qualifier), a.Name), ".")
}

func columnsOf(list []attribute) []*expr.Column {
	return syntax.MapList(list, func(a attribute) *expr.Column { return a.Column })
}

// relation is an analyzed relation: a plan, and the names that it offers.
type relation struct {
	plan    logical.Plan // outputs columns and hidden, and maybe more
	columns []attribute
	hidden  []attribute // left out of *
	// below has the columns that a select list dropped, which a sort or filter above may still name.
	below *relation
	// groups is set while a sort above can still reach an aggregation.
	groups *grouping

	// moment, if set, stands for columns, and plan is not yet made. Only an edit or a filter gets it as its input.
	moment *moment
	edits  int // that have led to it in a row, each analyzed alone
	// filtered means that a filter lies among those edits.
	filtered bool

	joined     bool // a join has made columns and hidden, and the next may append to them
	broadcast  bool // a hint asks for it
	correlated bool // it reads the outer query
	recursive  bool // it reads a recursive CTE that is being defined

	index    map[string][]int // from a folded name to places in columns, made once it pays
	searches int              // those made without it
}

func relationOf(p logical.Plan) *relation {
	return &relation{plan: p, columns: syntax.MapList(p.Output(), attributeOf)}
}

func oneRow() *relation { return relationOf(logical.OneRow()) }

// over returns the same names on a plan that passes r's columns on.
func (r *relation) over(p logical.Plan) *relation {
	c := *r
	c.plan = p
	return &c
}

// closed returns r without a way to the columns and groups below it.
func (r *relation) closed() *relation {
	c := *r
	c.below, c.groups = nil, nil
	return &c
}

// qualified returns r as seen through an alias.
func (r *relation) qualified(name ...string) *relation {
	rename := func(a attribute) attribute { a.qualifier = name; return a }
	hidden := slices.DeleteFunc(syntax.MapList(r.hidden, rename), func(a attribute) bool { return a.superseded })
	return &relation{plan: r.plan, columns: syntax.MapList(r.columns, rename), hidden: hidden, broadcast: r.broadcast}
}

// renamed returns r with new columns of these names.
func (r *relation) renamed(names []string) *relation {
	items, columns := make([]expr.Named, len(names)), make([]attribute, len(names))
	for i, old := range r.columns {
		columns[i] = old.renamed(names[i])
		items[i] = expr.Named{Column: columns[i].Column, Expr: old.Column}
	}
	return &relation{plan: &logical.Project{Input: r.plan, Items: items}, columns: columns, broadcast: r.broadcast}
}

// exact returns a plan that outputs r's columns and no others.
func (r *relation) exact() logical.Plan {
	want := columnsOf(r.columns)
	if slices.EqualFunc(r.plan.Output(), want, func(a, b *expr.Column) bool { return *a == *b }) {
		return r.plan
	}
	return &logical.Project{Input: r.plan, Items: expr.Keep(want...)}
}

func (r *relation) schema() types.Schema {
	return syntax.MapList(r.columns, func(a attribute) types.Field {
		f := types.Field{Name: a.Name, Type: a.T, Nullable: a.Null, Comment: a.comment}
		if a.declared != types.NullType {
			f.Type = a.declared
		}
		return f
	})
}

// called returns the columns of r that have a name and, if one is given, a qualifier that ends so.
func (e *env) called(r *relation, name string, qualifier ...string) (found []attribute) {
	if r.moment != nil {
		return e.among(r.moment.called(e.fold(name)), name, qualifier)
	}
	// Each step of a long chain of DataFrame calls is searched only a few times, and an index would double its memory.
	const worthIndexing = 16
	if r.index == nil && r.searches < worthIndexing {
		r.searches++
		return e.among(r.columns, name, qualifier)
	}
	if r.index == nil {
		e.spend(len(r.columns) * logical.ColumnBytes)
		r.index = make(map[string][]int, len(r.columns))
		for i, a := range r.columns {
			key := e.fold(a.Name)
			r.index[key] = append(r.index[key], i)
		}
	}
	for _, i := range r.index[e.fold(name)] {
		if e.endsWith(r.columns[i].qualifier, qualifier) {
			found = append(found, r.columns[i])
		}
	}
	return found
}

// among is called for a list of columns.
func (e *env) among(columns []attribute, name string, qualifier []string) (found []attribute) {
	for i := range columns {
		if a := &columns[i]; e.endsWith(a.qualifier, qualifier) && e.same(a.Name, name) {
			found = append(found, *a)
		}
	}
	return found
}

// extend returns p with more columns.
func extend(p logical.Plan, items ...expr.Named) logical.Plan {
	if len(items) == 0 {
		return p
	}
	return &logical.Project{Input: p, Items: append(expr.Keep(p.Output()...), items...)}
}

// expose makes p output columns that a chain of one-input nodes has dropped.
func (e *env) expose(p logical.Plan, columns []*expr.Column) logical.Plan {
	if len(columns) == 0 {
		return p
	}
	var missing []*expr.Column
	present := expr.SetOf(p.Output())
	for _, c := range columns {
		if !present.Has(c.ID) {
			present.Add(c.ID)
			missing = append(missing, c)
		}
	}
	if project, ok := p.(*logical.Project); ok && len(missing) > 0 {
		e.spendOnNode(len(project.Items) + len(missing))
		items := slices.Concat(project.Items, expr.Keep(missing...))
		return &logical.Project{Input: e.expose(project.Input, missing), Items: items}
	}
	return logical.MapChildren(p, func(child logical.Plan) logical.Plan { return e.expose(child, missing) })
}
