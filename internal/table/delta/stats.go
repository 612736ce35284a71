package delta

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/table/delta/meta"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// indexedLeaves returns the test of whether the leaf with a physical path gets statistics.
// Arrays, maps and variants count among the first leaves, as in Delta, but get none.
func indexedLeaves(d *meta.Definition, inFiles []meta.Field) func(path []string) bool {
	listed, isListed := d.StatsColumns()
	indexed, left := map[string]bool{}, d.IndexedColumns()
	var visit func(fields []meta.Field, logical, physical []string)
	visit = func(fields []meta.Field, logical, physical []string) {
		for _, f := range fields {
			logical, physical := append(slices.Clip(logical), f.Name), append(slices.Clip(physical), f.PhysicalName)
			covers := func(path []string) bool {
				return len(path) <= len(logical) && slices.EqualFunc(path, logical[:len(path)], strings.EqualFold)
			}
			switch {
			case f.Type.Kind() == types.KindStruct:
				visit(f.Parts, logical, physical)
			case isListed:
				indexed[pathKey(physical)] = slices.ContainsFunc(listed, covers)
			case left != 0:
				indexed[pathKey(physical)] = true
				left--
			}
		}
	}
	visit(inFiles, nil, nil)
	return func(path []string) bool { return indexed[pathKey(path)] }
}

func pathKey(path []string) string { return strings.Join(path, "\x00") }

// statsTree has a value for some leaves of a schema, nested as they are.
type statsTree map[string]any

// set leaves out a nil value.
func (t statsTree) set(path []string, value any) {
	switch {
	case value == nil:
	case len(path) == 1:
		t[path[0]] = value
	default:
		if t[path[0]] == nil {
			t[path[0]] = statsTree{}
		}
		t[path[0]].(statsTree).set(path[1:], value)
	}
}

// encodeStats returns the statistics of a file as the log keeps them.
func encodeStats(d *meta.Definition, rows int64, leaves []parquet.Summary) (string, error) {
	stats := struct {
		NumRecords  int64     `json:"numRecords"`
		MinValues   statsTree `json:"minValues,omitempty"`
		MaxValues   statsTree `json:"maxValues,omitempty"`
		NullCount   statsTree `json:"nullCount,omitempty"`
		TightBounds bool      `json:"tightBounds,omitempty"`
	}{rows, statsTree{}, statsTree{}, statsTree{}, d.Has(meta.DeletionVectors)}
	for _, leaf := range leaves {
		stats.NullCount.set(leaf.Path, leaf.Nulls)
		if leaf.Least == nil {
			continue
		}
		// A reader may take one bound to mean that the other is known.
		if least, most := statsBound(leaf.Least, false), statsBound(leaf.Most, true); least != nil && most != nil {
			stats.MinValues.set(leaf.Path, least)
			stats.MaxValues.set(leaf.Path, most)
		}
	}
	text, err := json.Marshal(stats)
	return string(text), err
}

// statsBound returns what JSON gets as a lower or an upper bound of a value, or nil if there is none that all readers
// understand alike.
func statsBound(v *vector.Vector, isUpper bool) any {
	switch t := v.Type; {
	case t.IsIntegral():
		return v.Int(0)
	case t.Kind() == types.KindDecimal:
		return json.Number(cast.Text(v, 0, cast.AsString, logSettings))
	case t.IsFloating(): // All the digits that a FLOAT has as a double keep it true when the column is widened.
		return floatBound(v.Float(0), isUpper)
	case t == types.DateType:
		return timeBound(time.Unix(0, 0).UTC().AddDate(0, 0, int(v.Int(0))), time.DateOnly)
	case t == types.TimestampType:
		return timeBound(wholeMillisecond(v.Int(0), isUpper), "2006-01-02T15:04:05.000Z")
	case t == types.TimestampNTZType:
		return timeBound(wholeMillisecond(v.Int(0), isUpper), "2006-01-02T15:04:05.000")
	case t.IsString():
		return stringBound(v.Str(0), isUpper)
	default:
		return nil
	}
}

func floatBound(x float64, isUpper bool) any {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return nil
	case x == 0 && isUpper: // Some readers put -0.0 below 0.0.
		return json.Number("0.0")
	case x == 0:
		return json.Number("-0.0")
	}
	return json.Number(cast.AppendDouble(nil, x))
}

// wholeMillisecond rounds outwards. Spark cuts an upper bound short too, which not every reader makes up for.
func wholeMillisecond(micros int64, isUpper bool) time.Time {
	millis := calendar.FloorDiv(micros, 1000)
	if isUpper && micros%1000 != 0 {
		millis++
	}
	return time.UnixMilli(millis).UTC()
}

func timeBound(t time.Time, layout string) any {
	if t.Year() < 1 || t.Year() > 9999 {
		return nil
	}
	return t.Format(layout)
}

// stringBound keeps the start of a long text. An upper bound then ends in the last of all characters.
func stringBound(text string, isUpper bool) any {
	const kept = 32 // characters
	end := 0
	for range kept {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	bound := text[:end]
	if isUpper && end < len(text) {
		bound += string(utf8.MaxRune)
	}
	if !utf8.ValidString(bound) || isUpper && bound < text {
		return nil
	}
	return bound
}
