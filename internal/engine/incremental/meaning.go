package incremental

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
)

// definitions says how each column of a query comes about.
type definitions struct {
	// values has the expression of each computed column. For a column of a generator, that is the generator.
	values map[expr.ID]expr.Expr
	texts  map[expr.ID]string
}

func newDefinitions() *definitions {
	return &definitions{values: map[expr.ID]expr.Expr{}, texts: map[expr.ID]string{}}
}

// origin returns what computes e, looking through columns that only rename another. A table's column stands for itself.
func (d *definitions) origin(e expr.Expr) expr.Expr {
	if c, ok := e.(*expr.Column); ok && d.values[c.ID] != nil {
		return d.origin(d.values[c.ID])
	}
	return e
}

// define adds the columns of a node. It has been called on the nodes below.
func (d *definitions) define(p logical.Plan) {
	switch n := p.(type) {
	case *logical.Project:
		d.defineItems(n.Items)
	case *logical.Extend:
		d.defineItems(n.Items)
	case *logical.Aggregate:
		d.defineItems(slices.Concat(n.Keys, n.Aggregates))
	case *logical.Window:
		d.defineItems(n.Functions)
	case *logical.Generate:
		for i, c := range n.Columns {
			d.values[c.ID], d.texts[c.ID] = n.Generator, d.describe(n.Generator)
			if len(n.Columns) > 1 {
				d.texts[c.ID] += "." + strconv.Itoa(i)
			}
		}
	case *logical.Union:
		var rows [][]expr.Expr
		for _, input := range n.Inputs {
			rows = append(rows, expr.List(input.Output()))
		}
		d.defineChoices(n.Columns, rows)
	case *logical.Expand:
		d.defineChoices(n.Columns, n.Rows)
	}
}

func (d *definitions) defineItems(items []expr.Named) {
	for _, item := range items {
		if !item.IsKept() {
			d.values[item.Column.ID], d.texts[item.Column.ID] = item.Expr, shortened(d.describe(item.Expr))
		}
	}
}

// defineChoices adds columns that have the values of one row or another.
func (d *definitions) defineChoices(columns []*expr.Column, rows [][]expr.Expr) {
	for i, c := range columns {
		var texts []string
		for _, row := range rows {
			texts = append(texts, d.describe(row[i]))
		}
		d.texts[c.ID] = shortened(strings.Join(slices.Compact(texts), " | "))
	}
}

// describe writes expressions for a [state.Layout]'s Meaning, in terms of the columns of the query's tables.
// It shows no ID and no alias, and of a string, which may be a secret, only a short digest.
//
// Checkpoints store the text. If it changes for an expression, those that hold it no longer fit their queries.
func (d *definitions) describe(list ...expr.Expr) string {
	texts := make([]string, len(list))
	for i, e := range list {
		texts[i] = d.describeOne(e)
	}
	return strings.Join(texts, ", ")
}

func (d *definitions) describeOne(e expr.Expr) string {
	switch e := e.(type) {
	case *expr.Column:
		if text, ok := d.texts[e.ID]; ok {
			return text
		}
		return strings.ToLower(e.Name)
	case *expr.Literal:
		if layout := e.Value.Layout; layout == vector.Bytes || layout == vector.List || layout == vector.Struct {
			return digest(e.String())
		}
		return e.String()
	case *expr.Lambda:
		for i, p := range e.Params {
			d.texts[p.ID] = "$" + strconv.Itoa(i+1)
		}
	}
	return label(e) + "(" + d.describe(e.Children()...) + ")"
}

// label names a node of an expression, with whatever besides its operands decides its value.
func label(e expr.Expr) string {
	switch e := e.(type) {
	case *expr.Call:
		return callLabel(e)
	case *expr.Aggregate:
		return aggregateLabel(e)
	case *expr.Compare:
		return e.Op.String()
	case *expr.And:
		return "and"
	case *expr.Or:
		return "or"
	case *expr.Not:
		return "not"
	case *expr.IsNull:
		return "isnull"
	case *expr.In:
		return "in"
	case *expr.Case:
		return "case"
	case *expr.Coalesce:
		return "coalesce"
	case *expr.Try:
		return "try"
	case *expr.Lambda:
		return "lambda"
	case *expr.Generator:
		return "explode"
	case *expr.Window:
		return "over"
	case *expr.Analytic:
		return e.Name
	}
	return "subquery"
}

// callLabel leaves out the Key of most functions, which holds settings, or differs from one process to the next.
func callLabel(call *expr.Call) string {
	if index, ok := fieldIndex(call); ok {
		return "field[" + strings.ToLower(call.Args[0].Type().Field(index).Name) + "]"
	}
	switch call.Fn.Name {
	case "cast":
		return "cast[" + call.T.String() + "]"
	case "window", "field":
		return call.Fn.Name + "[" + call.Fn.Key + "]"
	}
	return call.Fn.Name
}

func aggregateLabel(a *expr.Aggregate) string {
	text := a.Fn.Name
	if isUsers := strings.HasPrefix(a.Fn.Key, "go "); a.Fn.Key != "" && !isUsers {
		text += "[" + a.Fn.Key + "]"
	}
	if a.Distinct {
		text += " distinct"
	}
	if a.Filter != nil {
		text += " filtered"
	}
	return text
}

// shortened bounds a text, which could double with each projection.
func shortened(text string) string {
	const most = 200
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most/2], "") + "..." + digest(text)
}

// digest is long enough to tell a change, and too short to confirm a guess at any but a weak secret.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("#%x", sum[:4])
}
