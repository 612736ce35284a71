package incremental

import (
	"math"
	"slices"
	"time"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/expr/eval"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/planner/logical"
	"github.com/gosql-engine/gosql/types"
)

// expiry says when no row to come can match a row that one side of a join keeps.
type expiry struct {
	item   int // the side's item that holds the row's time
	bounds []timeBound
}

// timeBound is a conjunct that fails for a row whose time is at most the watermark plus an offset.
type timeBound struct {
	offset int64 // in milliseconds
	// inSeconds means that the conjunct drops the fraction of the other side's time, which the watermark must then do.
	inSeconds bool
	// days is how many days the conjunct's intervals span, on the calendar of zone.
	days int64
	zone *time.Location
}

// upTo returns the latest time that has expired by a watermark. Both are in milliseconds.
// Any one bound would do. Spark waits for all, and that decides in which batch an unmatched row is output.
func (e *expiry) upTo(watermark int64) int64 {
	least := int64(math.MaxInt64)
	for _, bound := range e.bounds {
		from := watermark
		if bound.inSeconds {
			from -= from % 1000
		}
		least = min(least, from+bound.offset-bound.allowance(from))
	}
	return least
}

// allowance returns how much longer rows wait while an interval's days may span a change of the clocks, which makes one
// of them an hour longer or shorter. It grows no faster than the watermark, so what has expired stays so.
func (b timeBound) allowance(watermark int64) int64 {
	const hour, day = int64(time.Hour / time.Millisecond), calendar.MicrosPerDay / 1000
	if b.days == 0 {
		return 0
	}
	reach := (b.days + 1) * day
	previous, next := time.UnixMilli(watermark).In(b.zone).ZoneBounds()
	switch {
	case !previous.IsZero() && watermark-previous.UnixMilli() <= reach:
		return hour
	case !next.IsZero():
		return min(max(watermark+reach+hour-next.UnixMilli(), 0), hour)
	}
	return 0
}

// findExpiries gives each side its expiry, by a key if one has a watermark, and otherwise by a range. It refuses a join
// that could never tell that a row has no match.
func (j *join) findExpiries(s *site, terms joinTerms) error {
	for _, side := range j.sides {
		key := slices.IndexFunc(side.keys, func(key joinKey) bool {
			return !key.isNullSafe && side.eventTime != nil && expr.Equal(key.Expr, side.eventTime)
		})
		if key >= 0 {
			byKey := &expiry{item: key, bounds: []timeBound{{}}}
			j.sides[0].expiry, j.sides[1].expiry = byKey, byKey
			return nil
		}
	}
	canWait := j.kind == logical.Inner
	for i, side := range j.sides {
		byRange := side.expiryByRange(s.query, terms.rest, j.sides[1-i].eventTime)
		if byRange == nil {
			continue
		}
		canWait = canWait || side.isOuter || j.kind == logical.Semi && i == 0
		// Spark drops no row of a side that has no watermark of its own. An outer side must, to output them.
		if side.eventTime != nil || side.isOuter {
			side.expiry = byRange
		}
	}
	if !canWait {
		return types.Errorf("_LEGACY_ERROR_TEMP_3102",
			"a %s join of two streams must know how long to wait for a match: join on a column that has a watermark, or "+
				"limit the other stream's time, which needs a watermark, as in b.time <= a.time + INTERVAL 1 HOUR", j.kind)
	}
	return nil
}

// expiryByRange returns nil unless some conjuncts keep one of the side's timestamps from lying far behind the other
// side's event time. It prefers the side's own event time.
func (d *joinSide) expiryByRange(q *builtin.QueryContext, conjuncts []expr.Expr, otherTime *expr.Column) *expiry {
	if otherTime == nil {
		return nil
	}
	bounds := map[expr.ID][]timeBound{}
	for _, conjunct := range conjuncts {
		if column, bound := timeBoundOf(q, conjunct, otherTime); column != nil {
			bounds[column.ID] = append(bounds[column.ID], bound)
		}
	}
	var found *expiry
	for i, item := range d.items {
		isEventTime := d.eventTime != nil && item.Column.ID == d.eventTime.ID
		if own := bounds[item.Column.ID]; own != nil && (found == nil || isEventTime) {
			found = &expiry{item: i, bounds: own}
		}
	}
	return found
}

// timeBoundOf returns a nil column unless a conjunct comes down to otherTime + constant < column, or the same with <=.
func timeBoundOf(q *builtin.QueryContext, conjunct expr.Expr, otherTime *expr.Column) (*expr.Column, timeBound) {
	c, ok := conjunct.(*expr.Compare)
	if ok && (c.Op == expr.Gt || c.Op == expr.Ge) {
		c = expr.NewCompare(c.Op.Flip(), c.Right, c.Left)
	}
	if !ok || c.Op != expr.Lt && c.Op != expr.Le {
		return nil, timeBound{}
	}
	sum := timeSum{query: q}
	isSum := sum.add(c.Left, 1, false) && sum.add(c.Right, -1, false) && math.Abs(sum.micros) < math.MaxInt64
	if !isSum || len(sum.added) != 1 || len(sum.subtracted) != 1 || sum.added[0].column.ID != otherTime.ID {
		return nil, timeBound{}
	}
	other, own := sum.added[0], sum.subtracted[0]
	bound := timeBound{
		offset: int64(math.Floor(math.Round(sum.micros) / 1000)),
		days:   sum.days, zone: conf.TimeZone.Get(q.Settings).Location(),
	}
	// A strict comparison of whole seconds leaves a second to spare.
	hasSpare := c.Op == expr.Lt && own.inSeconds && bound.offset%1000 == 0
	bound.inSeconds = other.inSeconds && !hasSpare
	if c.Op == expr.Le {
		bound.offset--
	}
	return own.column, bound
}

// timeSum is a sum of timestamp columns and constants, in which a number counts as seconds.
type timeSum struct {
	query             *builtin.QueryContext
	added, subtracted []timeTerm
	micros            float64
	days              int64 // of all its intervals, whatever their signs
}

type timeTerm struct {
	column    *expr.Column
	inSeconds bool // it is cast to an integer
}

// add adds e times a sign, and reports whether e is such a sum.
func (t *timeSum) add(e expr.Expr, sign float64, inSeconds bool) bool {
	if expr.IsConstant(e) && !expr.ReadsClock(e) {
		micros, ok := constantMicros(t.query, e)
		t.micros += sign * micros
		if !e.Type().IsNumeric() {
			t.days += int64(math.Abs(micros) / calendar.MicrosPerDay)
		}
		// A fraction that is added before a cast to an integer moves the point at which that cuts.
		return ok && (!inSeconds || math.Mod(micros, 1e6) == 0)
	}
	if e.Type() != types.TimestampType && !e.Type().IsNumeric() {
		return false
	}
	switch e := e.(type) {
	case *expr.Column:
		if sign > 0 {
			t.added = append(t.added, timeTerm{e, inSeconds})
		} else {
			t.subtracted = append(t.subtracted, timeTerm{e, inSeconds})
		}
		return e.T == types.TimestampType
	case *expr.Call:
		switch e.Fn.Name {
		case "+":
			return t.add(e.Args[0], sign, inSeconds) && t.add(e.Args[1], sign, inSeconds)
		case "-":
			return t.add(e.Args[0], sign, inSeconds) && t.add(e.Args[1], -sign, inSeconds)
		case "negative":
			return t.add(e.Args[0], -sign, inSeconds)
		case "cast":
			return !rounds(e.Args[0].Type(), e.T) && t.add(e.Args[0], sign, inSeconds || e.T.IsIntegral())
		}
	}
	return false
}

// rounds reports whether a cast may round a number of seconds to another, so that times match which lie further apart.
func rounds(from, to types.DataType) bool {
	const microDigits = 6
	switch {
	case to.Kind() != types.KindDecimal:
		return to == types.FloatType
	case from.Kind() == types.KindDecimal:
		return to.Scale() < min(from.Scale(), microDigits)
	}
	return !from.IsIntegral() && to.Scale() < microDigits
}

// constantMicros returns the length of an interval without months, or of a number of seconds.
// A constant that fails has none here, and fails the join where that computes it.
func constantMicros(q *builtin.QueryContext, e expr.Expr) (micros float64, ok bool) {
	var err error
	if e.Type().IsNumeric() {
		if e, err = cast.To(e, types.DoubleType, q.Settings, types.Position{}); err != nil {
			return 0, false
		}
	}
	value, err := eval.Constant(q.Context, e)
	switch {
	case err != nil || value.IsNull(0):
		return 0, false
	case e.Type() == types.DoubleType:
		return value.Float(0) * 1e6, true
	case e.Type() == types.CalendarIntervalType:
		interval := vector.Values[vector.Interval](value)[0]
		return float64(interval.Days)*calendar.MicrosPerDay + float64(interval.Micros), interval.Months == 0
	case e.Type().Kind() == types.KindDayTimeInterval:
		return float64(value.Int(0)), true
	}
	return 0, false
}
