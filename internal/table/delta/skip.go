package delta

import (
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table/delta/txlog"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/value/decimal"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// This file leaves out files by the statistics in the log. Writers round and cut those in their own ways, so each
// bound is first moved out as far as any of them may have moved it in. Deleted rows only make bounds wider.

// statistic finds a value in the JSON of a file's statistics, and parses nothing that follows it.
// Its kind is None if there is no such value. The text is good until the scanner is used again.
func statistic(s *jsontext.Scanner, stats, section string, path []string) (kind jsontext.Kind, text string) {
	s.Reset(stats)
	for key := section; ; key, path = path[0], path[1:] {
		if s.Peek() != jsontext.Object {
			return jsontext.None, ""
		}
		if s.Enter(); !s.FindMember(key) {
			return jsontext.None, ""
		}
		if len(path) == 0 {
			break
		}
	}
	switch kind = s.Peek(); kind {
	case jsontext.String:
		text = s.Text()
	case jsontext.Number:
		text, _ = s.Number()
	default:
		return jsontext.None, ""
	}
	if s.Failed() || s.AtEnd() { // A value at the very end has been cut short.
		return jsontext.None, ""
	}
	return kind, text
}

func countIn(s *jsontext.Scanner, stats, section string, path []string) (int64, bool) {
	kind, text := statistic(s, stats, section, path)
	if kind != jsontext.Number {
		return 0, false
	}
	count, err := strconv.ParseInt(text, 10, 64)
	return count, err == nil && count >= 0
}

// recordsOf returns how many rows a file holds, deleted ones too, if its statistics say.
func recordsOf(add *txlog.Add) (int64, bool) {
	var s jsontext.Scanner
	return countIn(&s, add.Stats, "numRecords", nil)
}

// skipper tests the statistics of files against some ranges. It is for one goroutine.
type skipper struct {
	scanner jsontext.Scanner
	tests   []rangeTest
}

type rangeTest struct {
	format.Range
	path []string // the physical names
	// low and high hold the bounds of the file at hand.
	low, high *vector.Vector
}

func (t *Table) newSkipper(ranges []format.Range) *skipper {
	s := &skipper{}
	for _, r := range ranges {
		field := &t.definition.Fields[r.Column]
		path := []string{field.PhysicalName}
		for _, i := range r.Path {
			field = &field.Parts[i]
			path = append(path, field.PhysicalName)
		}
		kind := format.Part{Path: r.Path}.Type(t.schema[r.Column].Type)
		if kind.IsNested() { // Writers differ on what they count as its NULLs.
			continue
		}
		// NaN is the greatest value, and most writers leave it out of their bounds.
		if kind.IsFloating() && (r.Max == nil || math.IsNaN(r.Max.Float(0))) {
			r.Min, r.Max, r.Values = nil, nil, nil
		}
		s.tests = append(s.tests, rangeTest{r, path, vector.Make(kind, 1), vector.Make(kind, 1)})
	}
	return s
}

// excludes reports whether statistics show for certain that a file has no row in one of the ranges.
func (s *skipper) excludes(stats string) bool {
	return stats != "" && slices.ContainsFunc(s.tests, func(test rangeTest) bool {
		hasLow := s.load(test.low, stats, "minValues", test.path, down)
		hasHigh := s.load(test.high, stats, "maxValues", test.path, up)
		if !hasLow && !hasHigh {
			nulls, counted := countIn(&s.scanner, stats, "nullCount", test.path)
			rows, known := countIn(&s.scanner, stats, "numRecords", nil)
			return counted && known && nulls == rows
		}
		isBelow := func(v *vector.Vector) bool { return hasLow && vector.Compare(v, 0, test.low, 0) < 0 }
		isAbove := func(v *vector.Vector) bool { return hasHigh && exceeds(v, test.high) }
		if hasLow && isAbove(test.low) { // Neither bound is to be believed.
			return false
		}
		if test.Values == nil {
			return test.Max != nil && isBelow(test.Max) || test.Min != nil && isAbove(test.Min)
		}
		first := sort.Search(len(test.Values), func(i int) bool { return !isBelow(test.Values[i]) })
		return first == len(test.Values) || isAbove(test.Values[first])
	})
}

// exceeds reports whether a value is above all that an upper bound stands for. That of strings may be only a prefix.
func exceeds(v, high *vector.Vector) bool {
	return vector.Compare(v, 0, high, 0) > 0 && (!v.Type.IsString() || !strings.HasPrefix(v.Str(0), high.Str(0)))
}

// direction is where a bound is moved to be safe.
type direction int64

const down, up direction = -1, 1

// load sets the one row of dst to a bound, and reports whether the statistics have one that can be trusted.
func (s *skipper) load(dst *vector.Vector, stats, section string, path []string, outward direction) bool {
	kind, text := statistic(&s.scanner, stats, section, path)
	dst.Reset(1)
	switch t := dst.Type; {
	case kind == jsontext.Number && t.IsIntegral():
		n, err := strconv.ParseInt(text, 10, 8*dst.Layout.Width())
		dst.SetInt(0, n)
		return err == nil
	case kind == jsontext.Number && t.IsFloating():
		return loadFloat(dst, text, outward)
	case kind == jsontext.Number && t.Kind() == types.KindDecimal:
		return loadDecimal(dst, text, outward)
	case kind != jsontext.String:
		return false
	case t == types.StringType:
		// A writer that cuts a string may break a character, and ends an upper bound with one that it takes for the last.
		text, _, _ = strings.Cut(text, "\uFFFD")
		dst.SetStr(0, strings.TrimRight(text, "?\x7f\U0010FFFF"))
		return true
	case t == types.DateType:
		day, ok := calendar.ParseDate(text)
		dst.SetInt(0, int64(day))
		return ok
	case t == types.TimestampType, t == types.TimestampNTZType:
		return loadTimestamp(dst, text, outward)
	}
	return false
}

// loadFloat heeds that the digits of a DOUBLE's bound may be those of a FLOAT, from before the column was widened.
func loadFloat(dst *vector.Vector, text string, outward direction) bool {
	narrow, tooLarge := strconv.ParseFloat(text, 32)
	if dst.Type == types.FloatType {
		vector.Values[float32](dst)[0] = float32(narrow)
		return tooLarge == nil
	}
	bound, err := strconv.ParseFloat(text, 64)
	if tooLarge == nil && float64(outward)*(narrow-bound) > 0 {
		bound = narrow
	}
	vector.Values[float64](dst)[0] = bound
	return err == nil
}

// loadDecimal trusts only the first digits, as delta-rs takes a decimal through a double. One without a fraction it
// then takes to the nearest BIGINT, so the two ends of those say nothing.
func loadDecimal(dst *vector.Vector, text string, outward direction) bool {
	const trustedDigits = 14
	whole, _, _ := strings.Cut(text, ".")
	if n, err := strconv.ParseInt(whole, 10, 64); err == nil && (n == math.MinInt64 || n == math.MaxInt64) {
		return false
	}
	bound, ok := decimal.Parse(text, dst.Type.Precision(), dst.Type.Scale())
	slack, _ := bound.Abs().QuoRem(decimal.Pow10(trustedDigits))
	if outward == down {
		slack = slack.Neg()
	}
	dst.SetDecimal(0, bound.Add(slack))
	return ok
}

// loadTimestamp heeds that a bound is cut to milliseconds, and that Spark has cut the seconds off old zones' offsets.
func loadTimestamp(dst *vector.Vector, text string, outward direction) bool {
	const millisecond, minute = 1000, 60 * 1000 * 1000
	stamp, ok := calendar.ParseStamp(text)
	if !ok || stamp.TimeOnly || (stamp.Zone != nil) != (dst.Type == types.TimestampType) {
		return false
	}
	micros, ok := stamp.Join()
	slack := int64(millisecond - 1)
	if stamp.Zone != nil {
		if micros, ok = stamp.Zone.Instant(stamp.Local); !strings.HasSuffix(text, "Z") {
			slack += minute
		}
	}
	dst.SetInt(0, micros+int64(outward)*slack)
	return ok && calendar.IsModerate(micros)
}
