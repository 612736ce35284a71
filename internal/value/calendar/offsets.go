package calendar

import (
	"math"
	"slices"
	"time"
)

// rules are a region's offsets: offsets[i] holds before changes[i], and after the last change location knows.
type rules struct {
	location *time.Location
	changes  []int64
	offsets  []int64
	// nextChange has the index of the first change after the start of each period, to spare a search.
	nextChange []int32
}

// Changes are listed for the years 1800 to 2036, which are cut into periods of 97 days.
const (
	listedFrom = -5364662400
	listedTo   = 2114380800
	periodBits = 23
)

func newRules(location *time.Location) *rules {
	r := &rules{location: location}
	for at := time.Unix(listedFrom, 0).In(location); at.Unix() < listedTo; {
		_, offset := at.Zone()
		_, end := at.ZoneBounds()
		if end.IsZero() { // The offset never changes again.
			r.changes, r.offsets = append(r.changes, math.MaxInt64), append(r.offsets, int64(offset))
		}
		if !end.After(at) {
			break
		}
		r.changes, r.offsets, at = append(r.changes, end.Unix()), append(r.offsets, int64(offset)), end
	}
	for start := int64(listedFrom); start < listedTo; start += 1 << periodBits {
		next, _ := slices.BinarySearch(r.changes, start+1)
		r.nextChange = append(r.nextChange, int32(next))
	}
	return r
}

func (r *rules) offset(second int64) int64 {
	next := 0
	if second >= listedFrom {
		next = int(r.nextChange[min((second-listedFrom)>>periodBits, int64(len(r.nextChange)-1))])
	}
	for ; next < len(r.changes); next++ {
		if second < r.changes[next] {
			return r.offsets[next]
		}
	}
	_, offset := time.Unix(second, 0).In(r.location).Zone()
	return int64(offset)
}

// Offset returns the seconds that z is ahead of UTC at an instant, in seconds since 1970.
func (z *Zone) Offset(second int64) int64 {
	if z.rules == nil {
		return z.offset
	}
	return z.rules().offset(second)
}

// FixedOffset returns the microseconds that z is ahead of UTC, and whether that never changes.
func (z *Zone) FixedOffset() (micros int64, fixed bool) {
	return z.offset * MicrosPerSecond, z.rules == nil
}

// IsModerate reports whether a timestamp is within 140,000 years of 1970, so that no offset makes it overflow.
func IsModerate(micros int64) bool { return uint64(micros+1<<62) < 1<<63 }

// splitModerate is [Split] for a moderate timestamp and an offset. It divides without signs, which is faster.
func splitModerate(micros, offset int64) Local {
	const daysBack = 1<<62/MicrosPerDay + 2
	shifted := uint64(micros + offset + daysBack*MicrosPerDay)
	return Local{int64(shifted/MicrosPerDay) - daysBack, int64(shifted % MicrosPerDay)}
}

// Local returns the date and time in z at a timestamp.
func (z *Zone) Local(micros int64) Local {
	offset := z.offset
	if z.rules != nil {
		offset = z.rules().offset(FloorDiv(micros, MicrosPerSecond))
	}
	if IsModerate(micros) {
		return splitModerate(micros, offset*MicrosPerSecond)
	}
	return Split(micros).Add(offset * MicrosPerSecond)
}

// Dates sets out to the date in z at each timestamp.
func (z *Zone) Dates(out []int32, stamps []int64) {
	offset, fixed := z.FixedOffset()
	for i, micros := range stamps[:len(out)] {
		if fixed && IsModerate(micros) {
			out[i] = int32(splitModerate(micros, offset).Days)
		} else {
			out[i] = int32(z.Local(micros).Days)
		}
	}
}

// SecondsOfDay sets out to the whole seconds since midnight in z at each timestamp.
func (z *Zone) SecondsOfDay(out []int32, stamps []int64) {
	offset, fixed := z.FixedOffset()
	for i, micros := range stamps[:len(out)] {
		if fixed && IsModerate(micros) {
			out[i] = int32(uint64(splitModerate(micros, offset).Micros) / MicrosPerSecond)
		} else {
			out[i] = int32(z.Local(micros).Micros / MicrosPerSecond)
		}
	}
}
