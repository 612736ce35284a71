package dataframe

import (
	"context"
	"maps"
	"slices"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// MergeWriter is a MERGE INTO that is being put together. It is an immutable value: each step returns a new one.
//
// Its conditions are Columns or SQL text. In them and in its values, a column of the target is named through the
// table, as in "orders.id". One of the source is df.Col("id"), or is named through df's alias.
// Of the clauses of one kind, a row takes the first whose condition it meets.
type MergeWriter struct {
	df    DataFrame
	merge syntax.Merge
}

// MergeInto starts a merge of df, the source, into a table. A source row matches the table's rows for which
// the condition is true.
func (df DataFrame) MergeInto(table string, condition any) MergeWriter {
	var m MergeWriter
	m.df = df.using(func(b *dsl.Builder) {
		m.merge.At, m.merge.Table = b.At, b.ObjectName(table)
		m.merge.Source, m.merge.On = df.frame().Relation(), changeCondition(b, condition)
	})
	return m
}

// changeCondition refuses nil, which would be NULL, and not the absent condition that it looks like.
func changeCondition(b *dsl.Builder, condition any) syntax.Expr {
	if condition == nil {
		b.Fail(badArgument("a condition is a Column or SQL text, not nil"))
	}
	return conditionOf(b, condition)
}

// TargetAs gives the table an alias, which is of use when its name is a path. Spark has no such call.
func (m MergeWriter) TargetAs(alias string) MergeWriter {
	m.merge.Alias = alias
	return m
}

// WithSchemaEvolution lets the merge add the source's new columns to the table.
func (m MergeWriter) WithSchemaEvolution() MergeWriter {
	m.merge.Evolve = true
	return m
}

// MergeCounts says how many rows a merge has changed. A cluster does not tell, and each count is then -1.
type MergeCounts struct {
	Affected int64 `gosql:"num_affected_rows"` // the sum of the others
	Updated  int64 `gosql:"num_updated_rows"`
	Deleted  int64 `gosql:"num_deleted_rows"`
	Inserted int64 `gosql:"num_inserted_rows"`
}

// Merge changes the table, all or nothing.
func (m MergeWriter) Merge(ctx context.Context) (MergeCounts, error) {
	result, err := m.df.fail(m.merge.Check()).frame().Store(ctx, &m.merge)
	if err != nil {
		return MergeCounts{}, err
	}
	if _, known := result.Affected(); !known {
		return MergeCounts{Affected: -1, Updated: -1, Deleted: -1, Inserted: -1}, nil
	}
	// The merge has committed, so a context that ends now must not make it look failed.
	counts, err := Collect[MergeCounts](context.WithoutCancel(ctx), DataFrame(result))
	if err != nil {
		return MergeCounts{}, err
	}
	return counts[0], nil
}

// WhenMatched starts a clause for the table's rows that have a match. It takes at most one condition.
func (m MergeWriter) WhenMatched(condition ...any) WhenMatched {
	return WhenMatched{m.when(condition, func(m *syntax.Merge) *[]syntax.MergeClause { return &m.Matched })}
}

// WhenNotMatched starts a clause for the source's rows that have no match. It takes at most one condition.
func (m MergeWriter) WhenNotMatched(condition ...any) WhenNotMatched {
	return WhenNotMatched{m.when(condition, func(m *syntax.Merge) *[]syntax.MergeClause { return &m.NotMatched })}
}

// WhenNotMatchedBySource starts a clause for the table's rows that have no match. It takes at most one condition.
func (m MergeWriter) WhenNotMatchedBySource(condition ...any) WhenNotMatchedBySource {
	list := func(m *syntax.Merge) *[]syntax.MergeClause { return &m.NotMatchedBySource }
	return WhenNotMatchedBySource{m.when(condition, list)}
}

// WhenMatched is a clause that waits for its action.
type WhenMatched struct{ when openClause }

// Update gives values to columns, or to fields such as "address.city".
func (w WhenMatched) Update(values map[string]Column) MergeWriter {
	return w.when.assign(syntax.MergeUpdate, values)
}

// UpdateAll gives each column the value of the source's column of that name.
func (w WhenMatched) UpdateAll() MergeWriter { return w.when.then(syntax.MergeUpdate, true) }

// Delete removes the row.
func (w WhenMatched) Delete() MergeWriter { return w.when.then(syntax.MergeDelete, false) }

// WhenNotMatched is a clause that waits for its action.
type WhenNotMatched struct{ when openClause }

// Insert adds a row that has these values. Its other columns get their defaults, or NULL.
func (w WhenNotMatched) Insert(values map[string]Column) MergeWriter {
	return w.when.assign(syntax.MergeInsert, values)
}

// InsertAll adds a row in which each column has the value of the source's column of that name.
func (w WhenNotMatched) InsertAll() MergeWriter { return w.when.then(syntax.MergeInsert, true) }

// WhenNotMatchedBySource is a clause that waits for its action.
type WhenNotMatchedBySource struct{ when openClause }

// Update gives values to columns, or to fields such as "address.city".
func (w WhenNotMatchedBySource) Update(values map[string]Column) MergeWriter {
	return w.when.assign(syntax.MergeUpdate, values)
}

// Delete removes the row.
func (w WhenNotMatchedBySource) Delete() MergeWriter { return w.when.then(syntax.MergeDelete, false) }

// openClause is a clause without its action, and the list of a merge that it will join.
type openClause struct {
	writer MergeWriter
	clause syntax.MergeClause
	list   func(*syntax.Merge) *[]syntax.MergeClause
}

func (m MergeWriter) when(conditions []any, list func(*syntax.Merge) *[]syntax.MergeClause) openClause {
	var clause syntax.MergeClause
	m.df = m.df.using(func(b *dsl.Builder) {
		clause.At = b.At
		if len(conditions) > 1 {
			b.Fail(badArgument("a clause of a merge takes one condition, not %d: join them with And", len(conditions)))
		}
		for _, condition := range conditions {
			clause.Condition = changeCondition(b, condition)
		}
	})
	return openClause{m, clause, list}
}

func (c openClause) assign(action syntax.MergeAction, values map[string]Column) MergeWriter {
	c.writer.df = c.writer.df.using(func(b *dsl.Builder) {
		if len(values) == 0 {
			b.Fail(badArgument("Update and Insert need a value for at least one column"))
		}
		for _, name := range slices.Sorted(maps.Keys(values)) {
			column, star := b.Name(name)
			if star {
				b.Fail(badArgument("%s is not one column: use UpdateAll or InsertAll", name))
			}
			c.clause.Set = append(c.clause.Set, syntax.Assignment{At: b.At, Column: column, Value: values[name].expr(b)})
		}
	})
	return c.then(action, false)
}

func (c openClause) then(action syntax.MergeAction, star bool) MergeWriter {
	c.clause.Action, c.clause.Star = action, star
	list := c.list(&c.writer.merge)
	*list = append(slices.Clip(*list), c.clause)
	return c.writer
}
