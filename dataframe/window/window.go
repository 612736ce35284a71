// Package window describes the rows that a window function sees, for a Column's Over:
//
//	w := window.PartitionBy("shop").OrderBy("day").RowsBetween(-6, window.CurrentRow)
//	sales.WithColumn("week", f.Sum("amount").Over(w))
//
// Keys are Columns, names, or slices of either.
package window

import (
	"math"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/engine/dsl"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// Spec is a window. It is an immutable value, and the zero Spec is all the rows.
//
// Without RowsBetween or RangeBetween, an ordered window reaches from its first
// row to the last that ties with the current one.
type Spec dsl.Window

// The ends of a frame that are no distance. A negative distance precedes the current row.
const (
	UnboundedPreceding int64 = math.MinInt64
	CurrentRow         int64 = 0
	UnboundedFollowing int64 = math.MaxInt64
)

// PartitionBy starts a Spec with [Spec.PartitionBy].
func PartitionBy(keys ...any) Spec { return Spec{}.PartitionBy(keys...) }

// OrderBy starts a Spec with [Spec.OrderBy].
func OrderBy(keys ...any) Spec { return Spec{}.OrderBy(keys...) }

// RowsBetween starts a Spec with [Spec.RowsBetween].
func RowsBetween(start, end int64) Spec { return Spec{}.RowsBetween(start, end) }

// RangeBetween starts a Spec with [Spec.RangeBetween].
func RangeBetween(start, end int64) Spec { return Spec{}.RangeBetween(start, end) }

// PartitionBy keeps the window to the rows that have the current row's keys.
func (s Spec) PartitionBy(keys ...any) Spec {
	return Spec(dsl.Window(s).PartitionBy(dsl.References(keys)))
}

// OrderBy sorts the window's rows.
func (s Spec) OrderBy(keys ...any) Spec { return Spec(dsl.Window(s).OrderBy(dsl.References(keys))) }

// RowsBetween keeps the rows from start to end, both included, counted from the current row.
func (s Spec) RowsBetween(start, end int64) Spec {
	return Spec(dsl.Window(s).Within(syntax.Frame{Start: bound(start), End: bound(end)}))
}

// RangeBetween keeps the rows whose sort key is from start to end away from the current row's.
func (s Spec) RangeBetween(start, end int64) Spec {
	return Spec(dsl.Window(s).Within(syntax.Frame{Range: true, Start: bound(start), End: bound(end)}))
}

func bound(distance int64) syntax.Bound {
	switch distance {
	case UnboundedPreceding:
		return syntax.Bound{Kind: syntax.UnboundedPreceding}
	case CurrentRow:
		return syntax.Bound{Kind: syntax.CurrentRow}
	case UnboundedFollowing:
		return syntax.Bound{Kind: syntax.UnboundedFollowing}
	}
	digits, precedes := strings.CutPrefix(strconv.FormatInt(distance, 10), "-")
	b := syntax.Bound{Kind: syntax.Following, Offset: &syntax.Literal{Kind: syntax.IntegerLiteral, Text: digits}}
	if precedes {
		b.Kind = syntax.Preceding
	}
	return b
}
