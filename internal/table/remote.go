package table

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format/fetch"
)

// Remote is a table that may lie on another machine.
type Remote interface {
	Table
	// IsRemote reports whether Snapshot waits for a server, and may be called beside that of other tables.
	IsRemote() bool
}

// IsRemote reports whether a table is a [Remote] that says so.
func IsRemote(t Table) bool {
	remote, ok := t.(Remote)
	return ok && remote.IsRemote()
}

// FetchingSplit is a Split whose bytes can be fetched before it is opened.
type FetchingSplit interface {
	Split
	// Needs is quick, and gives none unless the split reads a remote file.
	Needs() fetch.Needs
}

// NeedsOf returns what a split will read of a remote file, if it says.
func NeedsOf(s Split) fetch.Needs {
	if fetching, ok := s.(FetchingSplit); ok {
		return fetching.Needs()
	}
	return fetch.Needs{}
}

// Previewer is a Snapshot that can tell cheaply, and without any effect, how a scan of it would start.
type Previewer interface {
	Snapshot
	// Preview returns the first splits of such a scan, or none. They are [KnownSplit], and are not opened.
	Preview(ctx context.Context, request Request) []Split
}
