package vector

// elementIndex is what a copy takes for each element of a list, besides the element.
const elementIndex = 4

// Reach returns about how many bytes of strings and list elements a deep copy
// of the rows from up to to would take. Rows that share a value each count it.
func (v *Vector) Reach(from, to int) (bytes int64) {
	values := v.values()
	switch {
	case v.Layout.IsFixed():
	case v.Const && to-from > 1:
		return int64(to-from) * v.Reach(from, from+1)
	case v.Dict != nil && v.Layout == Bytes:
		spans := Values[Span](values)
		for _, code := range v.Codes()[from:to] {
			bytes += int64(spans[code].Len)
		}
	case v.Dict != nil:
		for _, code := range v.Codes()[from:to] {
			bytes += values.Reach(int(code), int(code)+1)
		}
	case v.Layout == Bytes:
		return totalLength(Values[Span](v)[from:to])
	case v.Layout == Struct:
		for _, kid := range v.Kids {
			bytes += kid.Reach(from, to)
		}
	default:
		return listReach(Values[Span](v)[from:to], v.Kids)
	}
	return bytes
}

func totalLength(spans []Span) (total int64) {
	for ; len(spans) >= 4; spans = spans[4:] {
		total += int64(spans[0].Len) + int64(spans[1].Len) + int64(spans[2].Len) + int64(spans[3].Len)
	}
	for _, s := range spans {
		total += int64(s.Len)
	}
	return total
}

func listReach(lists []Span, kids []*Vector) int64 {
	const tooMuch = 1 << 33 // No copy can hold as much, so counting may stop.
	bytes := totalLength(lists) * (elementIndex + fixedWidth(kids))
	for _, kid := range kids {
		if kid.Layout.IsFixed() {
			continue
		}
		if run, _, ok := runOf(lists); ok {
			bytes = min(bytes, tooMuch) + kid.Reach(int(run.Off), int(run.Off+run.Len))
			continue
		}
		var last Span
		var lastReach int64
		for _, s := range lists {
			if bytes > tooMuch {
				return tooMuch
			}
			if s != last { // Neighbours often share a list.
				last, lastReach = s, kid.Reach(int(s.Off), int(s.Off+s.Len))
			}
			bytes += lastReach
		}
	}
	return min(bytes, tooMuch)
}

// fixedWidth returns the bytes that a row of the columns takes, besides its strings and list elements.
func fixedWidth(columns []*Vector) (bytes int64) {
	for _, v := range columns {
		bytes += int64(v.Layout.Width())
		if v.Layout == Struct {
			bytes += fixedWidth(v.Kids)
		}
	}
	return bytes
}

// MayReach reports, at little cost, whether the Reach of all of v could be over so many bytes.
func (v *Vector) MayReach(bytes int64) bool {
	if v.Dict != nil && v.Dict.Longest > 0 {
		return int64(v.Dict.Longest)*int64(v.Len) > bytes
	}
	return !v.Layout.IsFixed() && (v.Layout != Bytes || int64(len(v.values().Bytes))*int64(v.Len) > bytes)
}

// ReachOf returns the Reach of some rows of all the columns, among which may be nil.
func ReachOf(columns []*Vector, from, to int) (bytes int64) {
	for _, v := range columns {
		if v != nil {
			bytes += v.Reach(from, to)
		}
	}
	return bytes
}

// ReachesOver reports whether n rows of the columns reach over about so many bytes. It is quick where they cannot.
func ReachesOver(columns []*Vector, n int, bytes int64) bool {
	return RoughReach(columns, n, bytes) > bytes
}

// RoughReach is [ReachOf] for the first n rows. To save time it may leave out up to slack bytes.
func RoughReach(columns []*Vector, n int, slack int64) (bytes int64) {
	for _, v := range columns {
		if v != nil && v.MayReach(slack/int64(len(columns))) {
			bytes += v.Reach(0, n)
		}
	}
	return bytes
}

// FirstWithin returns how many of the rows, from the first on, reach no more
// than limit bytes in the columns, and how far they reach. It takes at least one.
func FirstWithin(columns []*Vector, rows []int32, limit int64) (n int, bytes int64) {
	for ; n < len(rows); n++ {
		next := ReachOf(columns, int(rows[n]), int(rows[n])+1)
		if n > 0 && bytes+next > limit {
			break
		}
		bytes += next
	}
	return n, bytes
}
