package table

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
)

// Informed is a Snapshot whose splits are all [KnownSplit], and whose Scan reads no rows.
type Informed interface {
	Snapshot
	KnowsSplits() bool
}

// KnowsSplits reports whether a snapshot can tell of its splits without reading them.
func KnowsSplits(s Snapshot) bool {
	informed, ok := s.(Informed)
	return ok && informed.KnowsSplits()
}

// KnownSplit is a Split that knows something of its rows before they are read.
type KnownSplit interface {
	Split
	// Rows counts them, before any range that is not Exact is applied.
	Rows() int64
	// Facts describes the request's column i in those rows.
	Facts(i int) format.Facts
	// Origin is the same in every scan of the snapshot. Where a scan cuts a split for its workers, the pieces share it.
	Origin() Origin
}

// Origin names a split by its file's place in the snapshot, and its first row's place in the file.
type Origin struct {
	File int
	Row  int64
}

// Remainder is an [Informed] snapshot without some of its splits.
type Remainder struct {
	Snapshot
	Without map[Origin]bool
}

// Scan heeds no limit, as the source would count the rows that are left out.
func (r *Remainder) Scan(ctx context.Context, request Request) (Scan, error) {
	request.Limit = 0
	scan, err := r.Snapshot.Scan(ctx, request)
	scan.Splits = slices.DeleteFunc(scan.Splits, func(s Split) bool { return r.Without[s.(KnownSplit).Origin()] })
	return scan, err
}
