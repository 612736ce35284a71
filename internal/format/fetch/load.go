package fetch

import (
	"slices"
	"sort"
)

// load is the pieces for one reader. Its methods are called under the fetcher's lock.
type load struct {
	scan  *Scan
	file  *file
	lanes []*lane
	split int
	// doubtful has the needs that are left out, for as long as their doubts are not trusted.
	doubtful Needs
	// left counts the bytes of the slots that the reader has not passed.
	left int64
	// Of each doubt: whether the split has such ranges, and whether its reader has asked for any.
	doubted, confirmed [doubts]bool
	isRead             bool // by an Object
}

// lane is slots that are read in order, so that each can be let go when the reader comes to a later one.
type lane struct {
	slots []slot
	// The reader has begun so many of the slots, and is done with so many.
	begun, passed int
	left          int64 // the bytes of those that are not passed
}

// slot is the place for a piece, which is nil before it is started and after it is passed.
type slot struct {
	span
	piece *piece
}

func (s *Scan) newLoad(source Source, split int) *load {
	return &load{scan: s, file: s.fetcher.use(source), split: split}
}

// add makes lanes for those of the ranges that lie in none.
func (l *load) add(ranges []Range, inOrder bool) {
	size, largest := l.file.Version.Size, l.scan.fetcher.largestPiece()
	ranges = slices.DeleteFunc(slices.Clone(ranges), func(r Range) bool {
		first, _ := l.find(r.Start)
		last, _ := l.find(min(r.End, size) - 1)
		return first != nil && first == last
	})
	first := largest
	if l.scan.Wary {
		first = min(firstPiece, largest)
	}
	spans := spansOf(ranges, size, first)
	if inOrder {
		l.addLane(cut(spans, first, largest))
		return
	}
	for i := range spans {
		l.addLane(cut(spans[i:i+1], first, largest))
	}
}

// addTrusted moves the ranges whose doubts are trusted from doubtful into lanes.
func (l *load) addTrusted() {
	isTrusted := func(r Range) bool { return l.scan.trust[r.Doubt] >= 0 }
	if !slices.ContainsFunc(l.doubtful.Ranges, isTrusted) {
		return
	}
	var trusted, rest []Range
	for _, r := range l.doubtful.Ranges {
		if isTrusted(r) {
			trusted = append(trusted, r)
		} else {
			rest = append(rest, r)
		}
	}
	l.doubtful.Ranges = rest
	l.add(trusted, l.doubtful.InOrder)
}

func (l *load) addLane(slots []slot) *lane {
	added := &lane{slots: slots}
	for _, s := range slots {
		added.left += s.size()
	}
	l.lanes, l.left = append(l.lanes, added), l.left+added.left
	return added
}

// find returns the slot that has a byte and is not passed, or no lane.
func (l *load) find(offset int64) (*lane, int) {
	for _, in := range l.lanes {
		rest := in.slots[in.passed:]
		i := sort.Search(len(rest), func(i int) bool { return rest[i].end > offset })
		if i < len(rest) && rest[i].start <= offset {
			return in, in.passed + i
		}
	}
	return nil, 0
}

// pass lets go of a lane's slots before one, and returns how many bytes they have.
func (l *load) pass(in *lane, before int) (bytes int64) {
	for ; in.passed < before; in.passed++ {
		s := &in.slots[in.passed]
		l.scan.fetcher.release(s.piece)
		s.piece, bytes = nil, bytes+s.size()
	}
	in.left, l.left = in.left-bytes, l.left-bytes
	return bytes
}

// drop lets go of a lane.
func (l *load) drop(in *lane) {
	l.pass(in, len(in.slots))
	l.lanes = slices.DeleteFunc(l.lanes, func(other *lane) bool { return other == in })
}

// fill starts the pieces that the reader comes to next: about so many bytes, which the lanes share by their lengths,
// and one for each lane at least. It reports false if they would take the fetcher past a ceiling.
func (l *load) fill(bytes, ceiling int64) bool {
	share := float64(bytes) / float64(max(l.left, 1))
	for _, in := range l.lanes {
		room := max(int64(share*float64(in.left)), 1)
		for i := in.begun; i < len(in.slots) && room > 0; i++ {
			if !l.start(&in.slots[i], ceiling) {
				return false
			}
			room -= in.slots[i].size()
		}
	}
	return true
}

func (l *load) start(s *slot, ceiling int64) bool {
	if s.piece == nil {
		s.piece = l.scan.fetcher.hold(l.file, s.span, ceiling)
	}
	return s.piece != nil
}

func (l *load) close() {
	for _, in := range l.lanes {
		l.pass(in, len(in.slots))
	}
	l.lanes = nil
	l.scan.fetcher.leave(l.file)
}
