package catalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/format/formats"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/delta"
	"github.com/gosql-engine/gosql/internal/table/tables"
	"github.com/gosql-engine/gosql/planner/analyzer"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// openStream is [Resolver.Read] for a stream.
func (r *Resolver) openStream(q *builtin.QueryContext, spec table.Spec) (table.Table, error) {
	if open, ok := r.session.streamOpeners.Load(strings.ToLower(spec.Format)); ok {
		return open.(Opener)(q.Context, spec, q.Settings)
	}
	return tables.OpenStream(q.Context, spec, q.Settings)
}

// streamable gives the relation of a table or a view its [analyzer.Relation.Stream]. It may be nil.
func (r *Resolver) streamable(q *builtin.QueryContext, t *Table, relation *analyzer.Relation) *analyzer.Relation {
	if relation == nil {
		return nil
	}
	relation.Stream = func(options []syntax.Option) (*analyzer.Relation, error) {
		if t.IsView() && !t.IsDelta() {
			return relation, checkStreamingView(t, relation.Plan, options)
		}
		rows, err := r.streamOf(q, t, OptionMap(options))
		if err != nil {
			return nil, err
		}
		streamed := &analyzer.Relation{Name: relation.Name, Table: rows}
		names, declared := rows.Schema().Names(), relation.Declared.Names()
		if len(names) >= len(declared) && slices.Equal(names[:len(declared)], declared) {
			streamed.Declared = relation.Declared
		}
		return streamed, nil
	}
	return relation
}

func checkStreamingView(t *Table, plan logical.Plan, options []syntax.Option) error {
	switch {
	case !t.Name.Temporary():
		return types.Errorf("_LEGACY_ERROR_TEMP_1018", "%s is a permanent view, which cannot be read as a stream", t.Name)
	case plan == nil || !logical.IsStreaming(plan):
		return types.Errorf("_LEGACY_ERROR_TEMP_1008", "the view %s reads no stream; use Read().Table", t.Name)
	case len(options) > 0:
		return types.Errorf("INVALID_OPTIONS", "%s is a view, so the option %s belongs to its own reader", t.Name, options[0].Key)
	}
	return nil
}

func (r *Resolver) streamOf(q *builtin.QueryContext, t *Table, options map[string]string) (table.Table, error) {
	now, err := r.Current(q.Context, t, q.Settings)
	if err != nil {
		return nil, err
	}
	if logged, ok := now.Data.(*delta.Table); ok {
		return logged.Stream(q.Context, options, q.Settings)
	}
	if t.IsManaged() {
		return nil, types.Errorf("UNSUPPORTED_FEATURE.TABLE_OPERATION", "%s keeps no record of which rows are new, "+
			"so it cannot be read as a stream; create it USING delta, or with a LOCATION", t.Name)
	}
	spec := table.Spec{Format: t.Format, Options: OptionMap(t.Options), Logger: r.session.logger}
	maps.Copy(spec.Options, options)
	if t.Location != "" {
		spec.Paths = []string{t.Location}
	}
	if _, isFiles := formats.Lookup(t.Format); isFiles {
		spec.Schema = Plain(t.Schema())
	}
	return r.openStream(q, spec)
}
