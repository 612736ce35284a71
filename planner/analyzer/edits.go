package analyzer

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// An edit adds, sets, renames or drops a few columns and passes on all the others. Alone, it lists them all, in its
// relation and in its plan, which makes a long chain of edits quadratic. So the rest of such a chain shares one
// history, in which an edit costs only what it changes, and gets one plan when something else reads it.

// editsAlone is how many edits in a row are analyzed alone.
const editsAlone = 16

// history is the columns of a relation through a chain of edits.
type history struct {
	list  *selection // of all that the edits compute, from the relation that they start on
	items map[expr.ID]*item
	edits int
	// takesFilters means that a filter may still go below all that the edits compute.
	takesFilters bool

	versions      []*version
	places        int                   // that have been given out
	current, past map[string][]*version // by folded name
	byOrigin      map[expr.ID][]*version
}

// version is a column, as it is from one edit until another.
type version struct {
	attribute
	place       int // orders the columns, and stays with a column that is replaced or renamed
	from, until int // until is 0 while it is current
}

// moment is the columns that a history has after so many edits.
type moment struct {
	*history
	after int
}

func (m *moment) among(versions []*version) []attribute {
	var seen []*version
	for _, v := range versions {
		if v.from <= m.after && (v.until == 0 || m.after < v.until) {
			seen = append(seen, v)
		}
	}
	slices.SortFunc(seen, func(a, b *version) int { return a.place - b.place })
	return syntax.MapList(seen, func(v *version) attribute { return v.attribute })
}

func (m *moment) called(folded string) []attribute {
	if m.after == m.edits {
		return m.among(m.current[folded])
	}
	return m.among(slices.Concat(m.current[folded], m.past[folded]))
}

// listed returns r's columns, even if r is a moment of a history.
func (r *relation) listed() []attribute {
	if r.moment != nil {
		return r.moment.among(r.moment.versions)
	}
	return r.columns
}

// edit analyzes an edit of input. InHistory may decline, without a change to the history, and alone is then used.
func edit[N syntax.Relation](
	e *env, n N, input syntax.Relation, alone func(*env, N, *relation) *relation, inHistory func(*env, N, *relation) bool,
) *relation {
	in := e.unfinished(input)
	if in.edits >= editsAlone {
		in = e.newHistory(in).now(in.below)
	}
	if in.moment != nil {
		if inHistory(e, n, in) {
			in.moment.edits++
			return in.moment.now(in)
		}
		in = e.finish(in)
	}
	r := alone(e, n, in)
	r.edits, r.filtered = in.edits+1, in.filtered
	return r
}

func (e *env) newHistory(start *relation) *history {
	h := &history{
		list: e.newSelection(start), items: map[expr.ID]*item{}, edits: -1, takesFilters: start.filtered,
		current: map[string][]*version{}, past: map[string][]*version{}, byOrigin: map[expr.ID][]*version{},
	}
	if start.filtered {
		// The levels after the last filter get as many projections as in a chain of their own, so that filters
		// from above pass as many of them.
		h.list.projections += editsAlone + maxProjections
	}
	for _, a := range start.columns {
		h.append(a)
	}
	h.edits++
	return h
}

// now returns the relation after the last edit. Its plan is still that of the start.
func (h *history) now(below *relation) *relation {
	start := h.list.input
	return &relation{
		plan: start.plan, moment: &moment{h, h.edits}, hidden: start.hidden, below: below, broadcast: start.broadcast,
		correlated: start.correlated, recursive: start.recursive,
	}
}

// finish returns r with its columns and its plan, for a reader that cannot go on with its history.
func (e *env) finish(r *relation) *relation {
	if r.edits, r.filtered = 0, false; r.moment == nil {
		return r
	}
	list, done := r.moment.list, *r
	done.columns, done.moment = r.listed(), nil
	list.compute(list.items)
	e.spendOnNode(len(done.columns) + len(done.hidden))
	kept := columnsOf(slices.Concat(done.columns, done.hidden))
	done.plan = &logical.Project{Input: list.plan, Items: expr.Keep(kept...)}
	return &done
}

// begin makes a column current from the edit that is under way.
func (h *history) begin(a attribute, place int) {
	h.list.spend(2 * logical.ColumnBytes)
	v, name := &version{attribute: a, place: place, from: h.edits + 1}, h.list.fold(a.Name)
	h.versions = append(h.versions, v)
	h.current[name] = append(h.current[name], v)
	h.byOrigin[a.origin] = append(h.byOrigin[a.origin], v)
}

func (h *history) append(a attribute) {
	h.begin(a, h.places)
	h.places++
}

// end takes a current column away, from the edit that is under way.
func (h *history) end(v *version) {
	name := h.list.fold(v.Name)
	v.until = h.edits + 1
	h.current[name] = slices.DeleteFunc(h.current[name], func(other *version) bool { return other == v })
	h.past[name] = append(h.past[name], v)
}

// compute adds an item to the plan that the edits will get.
func (h *history) compute(it *item) {
	it.uses = nil
	expr.Walk(it.Expr, func(x expr.Expr) bool {
		if c, ok := x.(*expr.Column); ok && h.items[c.ID] != nil {
			it.uses, it.level = append(it.uses, h.items[c.ID]), max(it.level, h.items[c.ID].level+1)
		}
		return true
	})
	h.takesFilters = h.takesFilters && it.level < maxProjections && isMovable(it.Expr)
	h.items[it.out.ID], h.list.items = it, append(h.list.items, it)
}

// maxInlinedParts is how large a condition may be once it computes for itself the columns that it reads.
const maxInlinedParts = 64

// filter puts a filter below all that the edits compute, where the optimizer would move it one projection at a
// time. It declines a condition that would repeat much work, or that a column computed from another is part of.
func (h *history) filter(condition expr.Expr) bool {
	if !h.takesFilters || !isMovable(condition) {
		return false
	}
	direct := true
	inlined := expr.Rewrite(condition, func(x expr.Expr) expr.Expr {
		c, ok := x.(*expr.Column)
		if !ok || h.items[c.ID] == nil {
			return x
		}
		direct = direct && h.items[c.ID].level == 0
		return h.items[c.ID].Expr
	})
	parts := h.list.partsOf(inlined)
	if !direct || parts > maxInlinedParts {
		return false
	}
	h.list.spend(parts * logical.ExprBytes)
	h.list.plan = &logical.Filter{Input: h.list.plan, Condition: inlined}
	return true
}

// isMovable reports whether x may be repeated, and evaluated on fewer rows.
func isMovable(x expr.Expr) bool { return !expr.IsVolatile(x) && !expr.Contains[*logical.Subquery](x) }

// setInHistory is withColumns for a moment. It declines whatever is more than a projection of named values.
func (e *env) setInHistory(n *syntax.WithColumns, in *relation) bool {
	if n.Mode != syntax.ReplaceOrAppend {
		return false
	}
	h, names := in.moment.history, map[string]bool{}
	var replaced []*version
	var replacing, appended []syntax.Expr
	for _, x := range n.Exprs {
		named, ok := x.(*syntax.Named)
		if !ok {
			return false
		}
		name := e.fold(named.Names[0])
		switch old := h.current[name]; {
		case names[name] || len(old) > 1:
			return false
		case len(old) == 1:
			replaced, replacing = append(replaced, old[0]), append(replacing, x)
		default:
			appended = append(appended, x)
		}
		names[name] = true
	}
	items, ok := e.plainItems(slices.Concat(replacing, appended), in)
	for i, it := range items {
		if h.compute(it); i >= len(replaced) {
			h.append(it.out)
			continue
		}
		h.end(replaced[i])
		h.begin(it.out, replaced[i].place)
	}
	return ok
}

// addsToStar reports whether a select list starts with all of its input's columns.
func addsToStar(n *syntax.Project) bool {
	if n.Pipe || len(n.Exprs) == 0 {
		return false
	}
	star, ok := n.Exprs[0].(*syntax.Star)
	return ok && star.Qualifier == nil && star.Except == nil && star.Pattern == ""
}

// addInHistory is projectOn for a moment and a list that addsToStar.
func (e *env) addInHistory(n *syntax.Project, in *relation) bool {
	if len(in.hidden) > 0 || slices.ContainsFunc(n.Exprs, e.hasTimeWindow) { // A select list drops hidden columns.
		return false
	}
	items, ok := e.plainItems(n.Exprs[1:], in)
	for _, it := range items {
		if !it.computed {
			in.moment.compute(it)
		}
		in.moment.append(it.out)
	}
	return ok
}

// plainItems analyzes a select list, and returns nothing unless one projection could compute it.
func (e *env) plainItems(exprs []syntax.Expr, in *relation) ([]*item, bool) {
	list := e.newSelection(in)
	for _, x := range exprs {
		list.add(x)
	}
	if list.generators != nil || slices.ContainsFunc(list.exprs(), needsOtherRows) {
		return nil, false
	}
	return list.items, true
}

func needsOtherRows(x expr.Expr) bool {
	return expr.Any(x, func(x expr.Expr) bool {
		switch x.(type) {
		case *expr.Aggregate, *windowCall, *groupingCall:
			return true
		}
		return false
	})
}

// dropInHistory is dropColumns for a moment.
func (e *env) dropInHistory(n *syntax.DropColumns, in *relation) bool {
	if n.Pipe {
		return false
	}
	for _, a := range e.dropped(n, in) {
		for _, v := range in.moment.byOrigin[a.origin] {
			if v.ID == a.ID && v.until == 0 {
				in.moment.end(v)
			}
		}
	}
	return true
}

// renameInHistory is renameColumns for a moment.
func (e *env) renameInHistory(n *syntax.RenameColumns, in *relation) bool {
	h := in.moment.history
	var ended []*version
	for _, from := range n.From {
		for _, v := range slices.Clone(h.current[e.fold(from)]) {
			if e.newName(n, v.Name) != v.Name {
				h.end(v)
				ended = append(ended, v)
			}
		}
	}
	for _, v := range ended {
		out := v.renamed(e.newName(n, v.Name))
		h.compute(&item{value: value{Expr: v.Column}, node: n, out: out})
		h.begin(out, v.place)
	}
	return true
}
