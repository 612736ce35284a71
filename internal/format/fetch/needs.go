package fetch

import (
	"cmp"
	"slices"
)

// Needs are the bytes of a file that a reader is going to read. The zero value is none.
type Needs struct {
	Source
	// Ranges are each read from start to end, though not always every byte. They may overlap, and a damaged
	// file may put them anywhere.
	Ranges []Range
	// InOrder means that one range is read after the other, from the file's start on. Otherwise all are read side by side.
	InOrder bool
}

// Range is the bytes of a file from Start up to End.
type Range struct {
	Start, End int64
	Doubt      Doubt
}

// Doubt is a reason why a range may not be read after all. A scan fetches such
// ranges ahead only while its readers keep asking for them, through [Object.Expect].
type Doubt uint8

// The doubts.
const (
	Certain Doubt = iota
	// IfRowsPass is for a column that is read only once a row has passed the filters, as some usually does.
	IfRowsPass
	// IfFound is for rows that are read only if an index has a value that is looked up, as it usually has not.
	IfFound
	doubts
)

// A request takes a server as long as some hundred kilobytes do, so a gap between two ranges is fetched with them
// if it is tiny, or if it is no more than that and small beside them.
const tinyGap, largestGap = 8 << 10, 512 << 10

// firstPiece is the size from which pieces grow, for a reader that may stop early.
const firstPiece = 512 << 10

// spansOf returns the ranges in order, within a file of some size. Those that lie
// near each other are merged, as long as they overlap or stay within so many bytes.
func spansOf(ranges []Range, fileSize, largest int64) []span {
	spans := make([]span, 0, len(ranges))
	for _, r := range ranges {
		if s := (span{max(r.Start, 0), min(r.End, fileSize)}); s.start < s.end {
			spans = append(spans, s)
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:0]
	var wanted int64 // of the bytes of the last merged span
	for _, s := range spans {
		if len(merged) > 0 {
			last := &merged[len(merged)-1]
			gap, both := s.start-last.end, wanted+s.size()
			isNear := gap <= tinyGap || gap <= largestGap && s.end-last.start <= both+both/2
			if gap < 0 || isNear && s.end-last.start <= largest {
				last.end, wanted = max(last.end, s.end), both
				continue
			}
		}
		merged, wanted = append(merged, s), s.size()
	}
	return merged
}

// cut returns the slots for some spans. The first has at most one size, and each
// that is full doubles that for the next, up to another.
func cut(spans []span, first, largest int64) (slots []slot) {
	size := first
	for _, s := range spans {
		for s.size() > size {
			slots = append(slots, slot{span: span{s.start, s.start + size}})
			s.start, size = s.start+size, min(2*size, largest)
		}
		slots = append(slots, slot{span: s})
	}
	return slots
}
