package catalog

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/auto"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/custom"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Resolver answers the analyzer's questions for one statement, on one
// goroutine. It sees the temporary things that there were when it was made.
type Resolver struct {
	session *Session
	own     *temporaries
	within  *Table // the view whose query is being analyzed, or nil
	chain   []Name // the views that lead here, outermost first
	// found keeps a name from meaning two tables in one statement, when another session replaces it meanwhile.
	found map[Name]*Table
	// current has what [Resolver.Current] has returned.
	current map[*Table]*Table

	// Used has what names were found to mean so far.
	Used Uses
	// OpenFiles, if set, opens the files that the statement itself names with the format auto.
	OpenFiles func(context.Context, *syntax.Read, table.Spec, conf.Settings) (table.Table, error)
}

// Uses is what a query refers to.
type Uses struct {
	Tables    []*Table // those that it names itself, views included
	Functions []*analyzer.Function
	Variables []string

	// inputs has the identity of every definition that its rows depend on, through views too.
	inputs []any
}

// Calls reports whether the query calls a function, itself or through views and other functions.
func (u Uses) Calls(name Name) bool {
	return slices.ContainsFunc(u.inputs, func(input any) bool {
		f, ok := input.(*analyzer.Function)
		return ok && slices.Equal(f.Name, name.Parts())
	})
}

// Resolver returns a resolver for a statement that starts now.
func (s *Session) Resolver() *Resolver { return &Resolver{session: s, own: s.visible()} }

// Fresh returns a resolver that sees what r sees and has found nothing yet. It may be called from any goroutine.
func (r *Resolver) Fresh() *Resolver { return &Resolver{session: r.session, own: r.own} }

// Defining returns a fresh resolver for the query of a view, which may not lead back to that view.
func (r *Resolver) Defining(view Name) *Resolver {
	return &Resolver{session: r.session, own: r.own, chain: []Name{view}}
}

// Database returns the database that was current when r was made.
func (r *Resolver) Database() string { return r.own.database }

// Analyzer returns an analyzer that asks r.
func (r *Resolver) Analyzer(q *builtin.QueryContext, args Args) *analyzer.Analyzer {
	return &analyzer.Analyzer{Query: q, Catalog: r, Positional: args.Positional, Named: args.Named, Jobs: r.session.jobs}
}

// seesTemporaries reports whether temporary functions and variables are in sight.
func (r *Resolver) seesTemporaries() bool { return r.within == nil || r.within.Name.Temporary() }

// Find returns the table or view that a name means, temporary views first, or nil.
func (r *Resolver) Find(q *builtin.QueryContext, parts []string) (*Table, error) {
	if len(parts) == 1 {
		t := pinnedFor(q.Context, r.own.views.get(Fold(q.Settings, parts[0])))
		if t != nil && (r.within == nil || slices.Contains(r.within.View.Temporaries, t.Name)) {
			return t, nil
		}
	}
	name, err := Qualify(q, parts)
	if err != nil || name.Database == "" {
		return nil, err
	}
	if r.known()[name] == nil {
		r.found[name] = r.session.Table(name)
	}
	return r.found[name], nil
}

func (r *Resolver) known() map[Name]*Table {
	if r.found == nil {
		r.found = map[Name]*Table{}
	}
	return r.found
}

// Relation implements [analyzer.Catalog].
func (r *Resolver) Relation(q *builtin.QueryContext, parts []string) (*analyzer.Relation, error) {
	t, err := r.Find(q, parts)
	switch {
	case err != nil:
		return nil, err
	case t != nil:
		r.Used.Tables = append(r.Used.Tables, t)
		relation, err := r.relation(q, t)
		return r.streamable(q, t, relation), err
	case len(parts) == 2 && tables.Has(parts[0]):
		return r.path(q, parts[0], parts[1])
	}
	return nil, nil
}

func (r *Resolver) relation(q *builtin.QueryContext, t *Table) (relation *analyzer.Relation, err error) {
	if slices.Contains(r.chain, t.Name) {
		return nil, types.Errorf("RECURSIVE_VIEW", "the view %s would be defined in terms of itself", t.Name)
	}
	if t, err = r.Current(q.Context, t, q.Settings); err != nil {
		return nil, err
	}
	from := len(r.Used.inputs)
	r.Used.inputs = append(r.Used.inputs, t.View, t.Data, t.Plan, t.Cache)
	relation = &analyzer.Relation{Name: t.Name.Parts(), Plan: t.Plan, Declared: t.Schema()}
	if t.View != nil {
		relation, err = r.expand(q, t)
	} else {
		relation.Table, err = t.Open(q.Context, q.Settings)
	}
	if err != nil {
		return nil, err
	}
	if view, ok := relation.Table.(delta.View); ok {
		relation.With = readerOf(q, relation.Name, view)
	}
	if t.Cache == nil {
		return relation, nil
	}
	plan := relation.Plan
	if plan == nil {
		plan = logical.NewScan(relation.Table)
	}
	relation.Table = t.Cache.Table(q, strings.Join(relation.Name, "."), plan, slices.Clone(r.Used.inputs[from:]))
	relation.Plan = nil
	return relation, nil
}

// readerOf returns the [analyzer.Relation.With] of a Delta table. What it gives never goes through the table's cache.
func readerOf(q *builtin.QueryContext, name []string, view delta.View) func([]syntax.Option) (*analyzer.Relation, error) {
	return func(options []syntax.Option) (*analyzer.Relation, error) {
		other, err := view.With(q.Context, OptionMap(options), q.Settings)
		if err != nil {
			return nil, err
		}
		return &analyzer.Relation{Name: name, Table: other, Declared: other.Declared()}, nil
	}
}

// path answers for format.`path`.
func (r *Resolver) path(q *builtin.QueryContext, formatName, path string) (*analyzer.Relation, error) {
	table, err := r.Read(q, &syntax.Read{Format: formatName, Paths: []string{path}})
	if e, ok := errors.AsType[*types.Error](err); ok && e.Class != "PATH_NOT_FOUND" && path != "" && !tables.IsDelta(formatName) {
		err = types.Errorf("FAILED_TO_CREATE_PLAN_FOR_DIRECT_QUERY", "cannot read %s as %s: %w", path, formatName, err)
	}
	if err != nil {
		return nil, err
	}
	relation := &analyzer.Relation{Table: table}
	if view, ok := table.(delta.View); ok {
		relation.Declared, relation.With = view.Declared(), readerOf(q, nil, view)
	}
	t := &Table{Name: Name{Database: formatName, Object: path, IsPath: true}, Format: formatName, Location: path}
	t.Data, t.Columns = table, ColumnsOf(table.Schema())
	return r.streamable(q, t, relation), nil
}

// RelationNames implements [analyzer.Catalog].
func (r *Resolver) RelationNames(q *builtin.QueryContext) []string {
	names := slices.Sorted(maps.Keys(r.own.views.all()))
	for _, t := range r.session.Tables(q.Database) {
		names = append(names, t.Name.Object)
	}
	return names
}

// Read implements [analyzer.Catalog].
func (r *Resolver) Read(q *builtin.QueryContext, read *syntax.Read) (table.Table, error) {
	spec := table.Spec{Format: read.Format, Paths: read.Paths, Options: OptionMap(read.Options), Logger: r.session.logger}
	if spec.Format == "" {
		spec.Format = conf.DefaultFormat.Get(q.Settings)
	}
	if read.Schema != nil {
		spec.Schema = cast.StoredColumns(read.Schema)
	}
	if read.Stream {
		return r.openStream(q, spec)
	}
	_, hasPath := spec.Options["path"]
	if !hasPath && len(spec.Paths) == 0 && spec.Schema != nil && tables.Has(spec.Format) && !tables.OnServer(spec.Format) {
		return withoutFiles(spec), nil
	}
	if r.OpenFiles != nil && strings.EqualFold(spec.Format, auto.Name) {
		return tables.OpenAuto(q.Context, spec, q.Settings, func(ctx context.Context) (table.Table, error) {
			return r.OpenFiles(ctx, read, spec, q.Settings)
		})
	}
	return r.session.opener(spec.Format)(q.Context, spec, q.Settings)
}

// Variable implements [analyzer.Catalog].
func (r *Resolver) Variable(name string) *expr.Literal {
	v, ok := r.own.variables[strings.ToLower(name)]
	if !ok || !r.seesTemporaries() {
		return nil
	}
	r.Used.Variables, r.Used.inputs = append(r.Used.Variables, name), append(r.Used.inputs, v.Value)
	return v.Value
}

// Function implements [analyzer.Catalog].
func (r *Resolver) Function(q *builtin.QueryContext, parts []string) (f *analyzer.Function, err error) {
	key := strings.ToLower(parts[len(parts)-1])
	if len(parts) == 1 && r.seesTemporaries() {
		f = r.own.functions.get(key)
	}
	if f == nil {
		name, err := Qualify(q, parts)
		if err != nil {
			return nil, err
		}
		r.session.read(name.Database, func(d *database) { f = d.functions[key] })
	}
	if f != nil {
		r.Used.Functions, r.Used.inputs = append(r.Used.Functions, f), append(r.Used.inputs, f)
	}
	return f, nil
}

// FunctionNames implements [analyzer.Catalog].
func (r *Resolver) FunctionNames(q *builtin.QueryContext) []string {
	names := slices.Sorted(maps.Keys(r.own.functions.all()))
	r.session.read(q.Database, func(d *database) { names = append(names, slices.Sorted(maps.Keys(d.functions))...) })
	return names
}

// withoutFiles returns the table of a format and a schema that come with no path: it has no rows, and takes none.
func withoutFiles(spec table.Spec) table.Table {
	none := func(context.Context) (int, error) { return 0, nil }
	noRows := func(context.Context) (int64, error) { return 0, nil }
	return &custom.Table{Name: spec.Format, Columns: spec.Schema, Partitions: none, Estimate: noRows}
}
