package expr

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Join prints a list for EXPLAIN, cutting a long one short.
func Join[S fmt.Stringer](list []S, separator string) string {
	const most = 25
	parts := make([]string, 0, min(len(list), most)+1)
	for _, item := range list[:min(len(list), most)] {
		parts = append(parts, item.String())
	}
	if len(list) > most {
		parts = append(parts, fmt.Sprintf("... %d more", len(list)-most))
	}
	return strings.Join(parts, separator)
}

func (c *Column) String() string    { return c.Name + "#" + strconv.FormatInt(int64(c.ID), 10) }
func (l *Literal) String() string   { return valueText(l.Value, 0) }
func (c *Coalesce) String() string  { return "coalesce(" + Join(c.Args, ", ") + ")" }
func (t *Try) String() string       { return "try(" + t.Arg.String() + ")" }
func (c *Compare) String() string   { return fmt.Sprintf("(%s %s %s)", c.Left, c.Op, c.Right) }
func (a *And) String() string       { return "(" + Join(a.Args, " AND ") + ")" }
func (o *Or) String() string        { return "(" + Join(o.Args, " OR ") + ")" }
func (n *Not) String() string       { return "NOT " + n.Arg.String() }
func (n *IsNull) String() string    { return "(" + n.Arg.String() + " IS NULL)" }
func (n *In) String() string        { return fmt.Sprintf("(%s IN (%s))", n.Args[0], Join(n.Args[1:], ", ")) }
func (l *Lambda) String() string    { return fmt.Sprintf("(%s) -> %s", Join(l.Params, ", "), l.Body) }
func (g *Generator) String() string { return "explode(" + g.Arg.String() + ")" }
func (a *Analytic) String() string  { return a.Name + "(" + Join(a.Args, ", ") + ")" }

func (c *Case) String() string {
	text := "CASE"
	for i := 0; i+1 < len(c.Args); i += 2 {
		text += fmt.Sprintf(" WHEN %s THEN %s", c.Args[i], c.Args[i+1])
	}
	return fmt.Sprintf("%s ELSE %s END", text, c.Args[len(c.Args)-1])
}

func (c *Call) String() string {
	switch {
	case c.Fn.Name == "cast":
		return fmt.Sprintf("cast(%s AS %s)", c.Args[0], c.T)
	case len(c.Args) == 2 && !strings.ContainsFunc(c.Fn.Name, unicode.IsLetter):
		return fmt.Sprintf("(%s %s %s)", c.Args[0], c.Fn.Name, c.Args[1])
	}
	return c.Fn.Name + "(" + Join(c.Args, ", ") + ")"
}

func (a *Aggregate) String() string {
	args := Join(a.Args, ", ")
	if a.Distinct {
		args = "DISTINCT " + args
	}
	if a.Filter != nil {
		return fmt.Sprintf("%s(%s) FILTER %s", a.Fn.Name, args, a.Filter)
	}
	return a.Fn.Name + "(" + args + ")"
}

func (w *Window) String() string {
	unit := "ROWS"
	if w.Range {
		unit = "RANGE"
	}
	return fmt.Sprintf("%s OVER %s [%s, %s]", w.Fn, unit, w.Start, w.End)
}

func (b Bound) String() string {
	switch {
	case b.Unbounded:
		return "unbounded"
	case b.Key != nil:
		return b.Key.String()
	}
	return strconv.FormatInt(b.Rows, 10)
}

func (k SortKey) String() string {
	text := k.Expr.String()
	if k.Descending {
		text += " DESC"
	}
	switch {
	case k.Descending && k.NullsFirst:
		text += " NULLS FIRST"
	case !k.Descending && !k.NullsFirst:
		text += " NULLS LAST"
	}
	return text
}

func (n Named) String() string {
	if n.IsKept() {
		return n.Column.String()
	}
	return n.Expr.String() + " AS " + n.Column.String()
}

// valueText prints a value for plans, where no session's settings apply.
func valueText(v *vector.Vector, i int) string {
	if v.IsNull(i) {
		return "NULL"
	}
	switch v.Type.Kind() {
	case types.KindBoolean:
		return strconv.FormatBool(vector.Values[bool](v)[i])
	case types.KindFloat:
		return fmt.Sprint(vector.Values[float32](v)[i])
	case types.KindDouble:
		return fmt.Sprint(vector.Values[float64](v)[i])
	case types.KindCalendarInterval:
		return fmt.Sprintf("%+v", vector.Values[vector.Interval](v)[i])
	case types.KindDecimal:
		d, scale := v.Decimal(i), v.Type.Scale()
		n := new(big.Int).Lsh(big.NewInt(d.Hi), 64)
		n.Add(n, new(big.Int).SetUint64(d.Lo))
		return new(big.Rat).SetFrac(n, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
	case types.KindDate:
		return time.Unix(v.Int(i)*86400, 0).UTC().Format(time.DateOnly)
	case types.KindTimestamp, types.KindTimestampNTZ:
		return time.UnixMicro(v.Int(i)).UTC().Format(time.RFC3339Nano)
	default:
	}
	switch v.Layout {
	case vector.Bytes:
		return strconv.Quote(v.Str(i))
	case vector.List, vector.Struct:
		from, to := i, i+1
		if v.Layout == vector.List {
			from, to = v.Range(i)
		}
		var parts []string
		for j := from; j < to; j++ {
			for _, kid := range v.Kids {
				parts = append(parts, valueText(kid, j))
			}
		}
		return "[" + strings.Join(parts, ", ") + "]"
	default:
		return strconv.FormatInt(v.Int(i), 10)
	}
}
