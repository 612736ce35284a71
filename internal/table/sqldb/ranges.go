package sqldb

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/value/calendar"
)

// Axis says how a column can be cut into ranges.
type Axis uint8

// The axes.
const (
	NoAxis Axis = iota
	Numbers
	Dates
	Instants   // timestamps with a zone
	WallClocks // timestamps without one
)

// cut returns conditions that share out every row. As in Spark, the bounds only place the cuts.
func (t *Table[C]) cut(all []C, settings conf.Settings) ([]Condition, error) {
	o := t.options
	if o.splitBy == "" {
		return []Condition{{}}, nil
	}
	names := t.namesOf(all)
	at := IndexOf(names, o.splitBy)
	if at < 0 {
		at = IndexOf(names, strings.Trim(o.splitBy, o.Quote("")))
	}
	if at < 0 {
		return nil, o.NoColumn(names, o.splitBy)
	}
	column := t.database.Column(all[at])
	name := o.Quote(column.Name)
	if column.Axis == NoAxis {
		return nil, Invalid("partitionColumn takes a column of numbers, dates or timestamps, and %s is %s",
			name, column.Declared)
	}
	scale := column.Axis.scale(settings)
	lower, ok1 := scale.parse(o.lower)
	upper, ok2 := scale.parse(o.upper)
	if !ok1 || !ok2 || lower > upper {
		return nil, Invalid("lowerBound and upperBound take %s, the lesser first, not %q and %q",
			scale.values, o.lower, o.upper)
	}
	span, n := new(big.Int).Sub(big.NewInt(upper), big.NewInt(lower)), int64(o.Partitions)
	if span.IsInt64() {
		n = min(n, max(span.Int64(), 1))
	}
	ranges := make([]Condition, n)
	for i := int64(1); i < n; i++ {
		place := new(big.Int).Mul(span, big.NewInt(i))
		place.Add(place.Div(place, big.NewInt(n)), big.NewInt(lower))
		cut := t.database.Constant(all[at], scale.value(place.Int64()))
		below := Condition{name + " < " + cut.Text, cut.Args}
		if i == 1 {
			below.Text = "(" + below.Text + " OR " + name + " IS NULL)"
		}
		ranges[i-1] = allOf(ranges[i-1], below)
		ranges[i] = Condition{name + " >= " + cut.Text, cut.Args}
	}
	return ranges, nil
}

// scale lays the values of an axis out as whole numbers.
type scale struct {
	values string
	parse  func(string) (int64, bool)
	value  func(int64) any
}

func (a Axis) scale(settings conf.Settings) scale {
	zone := calendar.UTC
	switch a {
	case Numbers:
		return scale{"whole numbers", func(text string) (int64, bool) {
			n, err := strconv.ParseInt(text, 10, 64)
			return n, err == nil
		}, func(n int64) any { return n }}
	case Dates:
		return scale{"dates", func(text string) (int64, bool) {
			days, ok := calendar.ParseDate(text)
			return int64(days), ok && IsOrdinaryDay(int64(days))
		}, func(n int64) any { return string(calendar.AppendDate(nil, int32(n))) }}
	case Instants:
		zone = conf.TimeZone.Get(settings)
	}
	return scale{"timestamps", func(text string) (int64, bool) {
		micros, ok := calendar.ParseTimestamp(text, zone)
		return micros / calendar.MicrosPerSecond, ok && IsOrdinaryDay(micros/calendar.MicrosPerDay)
	}, func(n int64) any {
		return string(calendar.AppendTimestamp(nil, n*calendar.MicrosPerSecond, calendar.UTC))
	}}
}
