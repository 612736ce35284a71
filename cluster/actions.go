package cluster

import (
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/catalog"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/connect/translate"
	"github.com/gosql-engine/gosql/internal/connect/wire"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/cache"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// prepare returns what build translates, once the server is ready for it.
func prepare[T any](ctx context.Context, r *remote, build func(*translate.Translator) T) (T, error) {
	t := &translate.Translator{
		Caches: map[*cache.Frame]*wire.Relation{},
		Fold:   func(name string) string { return catalog.Fold(r.settings.Current(), name) },
		Schema: func(relation *wire.Relation) (types.Schema, error) {
			if err := r.catchUp(ctx, nil); err != nil {
				return nil, err
			}
			plan, err := r.describe(ctx, relation)
			return plan.Schema, err
		},
	}
	t.Checkpoint = func(relation *wire.Relation) (*wire.Relation, error) {
		if err := r.catchUp(ctx, t.Caches); err != nil {
			return nil, err
		}
		return r.checkpoint(ctx, relation)
	}
	result := build(t)
	if t.Err != nil {
		return result, t.Err
	}
	return result, r.catchUp(ctx, t.Caches)
}

func (r *remote) relation(ctx context.Context, tree syntax.Relation) (*wire.Relation, error) {
	return prepare(ctx, r, func(t *translate.Translator) *wire.Relation { return t.Relation(tree) })
}

// describe asks for a relation's columns. It returns a plan even with an error.
func (r *remote) describe(ctx context.Context, relation *wire.Relation) (*translate.Plan, error) {
	answer, err := r.client.Analyze(ctx, &wire.AnalyzeRequest{Schema: &wire.Question{Plan: &wire.Plan{Relation: relation}}})
	columns := answer.GetSchema().GetType()
	plan := &translate.Plan{Relation: relation, Collated: translate.IsCollated(columns)}
	if err == nil {
		plan.Schema, err = translate.Schema(columns)
	}
	return plan, err
}

func (*remote) Expression(text string, options parser.Options) (syntax.Expr, error) {
	return translate.Unparsed(text, options), nil
}

func (*remote) Table(table *syntax.Table) syntax.Relation { return table }

func (r *remote) Analyze(ctx context.Context, tree syntax.Relation) (syntax.Relation, types.Schema, error) {
	if leaf, ok := tree.(*syntax.Resolved); ok {
		if plan, ok := leaf.Payload.(*translate.Plan); ok && plan.Schema != nil {
			return tree, plan.Schema, nil
		}
	}
	relation, err := r.relation(ctx, tree)
	if err != nil {
		return nil, nil, tree.Pos().Locate(err)
	}
	plan, err := r.describe(ctx, relation)
	return plan.Tree(tree.Pos()), plan.Schema, tree.Pos().Locate(err)
}

func (r *remote) Run(
	ctx context.Context, tree syntax.Relation, start func(types.Schema) error, yield func(*vector.Batch) error,
) error {
	tree, schema, err := r.Analyze(ctx, tree)
	if err != nil {
		return err
	}
	if err := start(schema); err != nil {
		return err
	}
	relation, err := r.relation(ctx, tree)
	if err != nil {
		return tree.Pos().Locate(err)
	}
	err = r.client.Execute(ctx, &wire.Plan{Relation: relation}, func(response *wire.ExecuteResponse) error {
		if response.Batch == nil {
			return nil
		}
		return translate.Batches(response.Batch, schema, func(b *vector.Batch) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return yield(b)
		})
	})
	return tree.Pos().Locate(err)
}

func (r *remote) Explain(ctx context.Context, tree syntax.Relation, mode string) (string, error) {
	how, ok := wire.Question_Mode_value[strings.ToUpper(mode)]
	if mode == "" {
		how = int32(wire.Question_SIMPLE)
	} else if !ok {
		return "", tree.Pos().Locate(translate.CannotTravel("Explain with " + mode))
	}
	relation, err := r.relation(ctx, tree)
	if err != nil {
		return "", tree.Pos().Locate(err)
	}
	answer, err := r.client.Analyze(ctx, &wire.AnalyzeRequest{Explain: &wire.Question{Plan: &wire.Plan{Relation: relation}, Mode: wire.Question_Mode(how)}})
	return answer.GetExplain().GetText(), tree.Pos().Locate(err)
}

// command runs what build translates, and returns the relation of its result.
func (r *remote) command(ctx context.Context, build func(*translate.Translator) *wire.Command) (syntax.Relation, error) {
	command, err := prepare(ctx, r, build)
	if err != nil {
		return nil, err
	}
	result := &translate.Plan{Relation: &wire.Relation{Local: &wire.Local{Schema: new("STRUCT<>")}}}
	err = r.client.Execute(ctx, &wire.Plan{Command: command}, func(response *wire.ExecuteResponse) error {
		if relation := response.GetSqlResult().GetRelation(); relation != nil {
			result.Relation = relation
		}
		return nil
	})
	return result.Tree(types.Position{}), err
}

func (r *remote) SQL(ctx context.Context, text string, args engine.Args) (engine.Result, error) {
	if conf.Dialect.Get(r.settings.Current()) != "spark" {
		return engine.Result{}, translate.CannotTravel("SQL in the MySQL dialect")
	}
	if err := command.CheckReferences(text, r.settings.Current()); err != nil {
		return engine.Result{}, err
	}
	result, err := r.command(ctx, func(t *translate.Translator) *wire.Command { return t.SQL(text, args) })
	if err != nil {
		return engine.Result{}, placeIn(text, err)
	}
	// The server sends a query back as it was, and only a command can change a setting.
	if result.(*syntax.Resolved).Payload.(*translate.Plan).Relation.Sql == nil {
		err = r.inTurn(ctx, func() error { return r.readSettings(ctx) })
	}
	return engine.Result{Relation: result, Layout: layoutOf(text, r.settings.Current()), Affected: engine.Uncounted}, err
}

var place = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[;(] ?line (\d+),? pos (\d+)`) })

// placeIn gives an error the position in a statement that Spark's message mentions.
func placeIn(text string, err error) error {
	failure, ok := errors.AsType[*types.Error](err)
	if !ok {
		return err
	}
	match, lines := place().FindStringSubmatch(failure.Message), strings.Split(text, "\n")
	if match == nil {
		return err
	}
	line, _ := strconv.Atoi(match[1])
	offset, _ := strconv.Atoi(match[2])
	if line < 1 || line > len(lines) {
		return err
	}
	return types.Position{Line: line, Column: offset + 1, Text: lines[line-1]}.Locate(err)
}

func (r *remote) Execute(ctx context.Context, statement syntax.Statement) (engine.Result, error) {
	result, err := r.command(ctx, func(t *translate.Translator) *wire.Command { return t.Statement(statement) })
	return engine.Result{Relation: result, Affected: engine.Uncounted}, statement.Pos().Locate(err)
}

func (r *remote) Save(ctx context.Context, tree syntax.Relation, target table.Target) error {
	return r.write(ctx, tree, target, syntax.ObjectName{})
}

// SaveAsTable leaves it to the server to apply the mode.
func (r *remote) SaveAsTable(ctx context.Context, table syntax.CreateTable, mode table.SaveMode) error {
	if table.Buckets != nil || table.ClusterBy != nil {
		return translate.CannotTravel("SaveAsTable with BucketBy or ClusterBy")
	}
	return r.write(ctx, table.Query, engine.TargetOf(table, mode), table.Name)
}

// write writes to the target's path, or if a table is named, to that.
func (r *remote) write(ctx context.Context, tree syntax.Relation, target table.Target, table syntax.ObjectName) error {
	_, err := r.command(ctx, func(t *translate.Translator) *wire.Command { return t.Save(tree, target, table) })
	return tree.Pos().Locate(err)
}

func (r *remote) DropTempView(ctx context.Context, name string, global bool) (found bool, err error) {
	drop := &wire.Catalog{DropTempView: &wire.Text{Text: name}}
	if global {
		drop = &wire.Catalog{DropGlobalTempView: drop.DropTempView}
	}
	// With its schema given, the server is not asked for it, which would drop the view too.
	plan := &translate.Plan{Relation: &wire.Relation{Catalog: drop}, Schema: types.Schema{{Name: "value", Type: types.BooleanType}}}
	err = r.Run(ctx, plan.Tree(types.Position{}), func(types.Schema) error { return nil }, func(b *vector.Batch) error {
		found = vector.Values[bool](b.Cols[0])[0]
		return nil
	})
	return found, err
}
