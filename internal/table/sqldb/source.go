package sqldb

import (
	"context"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Traits say how far the server can repeat a read of a table, a view or a query.
type Traits struct {
	// Versioned means a table of which a transaction sees one state.
	// Views and queries are not, as they may call functions such as RAND.
	Versioned bool
	// Ordered means that all scans of it give their rows in one order, if they end with OrderBy.
	// Left to itself, the server reads in the order of whichever index suits a scan's columns.
	Ordered bool
	OrderBy string
}

// Relation is a table, view or query in the state that a statement reads. The tables that name it share one.
type Relation struct {
	Traits
	From   string // what follows FROM
	Splits int    // the most that a scan of it has
	Turns  *Turns // on the links that see the state
	// HoldsUpWrites means that an INSERT may have to wait for as long as it is being read.
	HoldsUpWrites bool
}

// IsShared reports whether a relation is worth reading on several links.
func (r *Relation) IsShared() bool { return r.Versioned && r.Splits > 1 }

// Source is how a kind of database reads a [Relation] for one table.
type Source[C any] interface {
	// Estimate returns the rows that the server expects.
	Estimate(ctx context.Context) (int64, error)
	// Current returns a column as it is now, as far as that is known. Its type may have changed since it was described.
	Current(c C) C
	// NoteScan comes before each scan, and may refuse it.
	NoteScan() error
	// Within returns conditions that pass at least the rows in a range. The engine filters again, so they may pass more.
	Within(c C, r format.Range) []Condition
	// SelectList returns what follows SELECT.
	SelectList(answer Answer[C]) string
	// Fetch runs a query on the link with a number. It hands each page to emit, except for the last.
	Fetch(ctx context.Context, link int, q Query[C], emit func(Page) error) (last Page, err error)
	NewDecoder(q Query[C]) (Decoder, error)
}

// Answer is the columns that a query gives, and the types that those are read as.
type Answer[C any] struct {
	Columns []C
	Types   []types.DataType
}

// Query is a SELECT, with the values of its markers.
type Query[C any] struct {
	Text string
	Args []any
	Answer[C]
	Request format.Request
}

// PageBytes returns the size at which a page ends early.
func (q Query[C]) PageBytes() int { return mysqltype.BatchBytes(q.Request.Workers) }

// Page is a batch of rows, in a form that only the kind's [Decoder] knows.
type Page struct {
	Rows int
	Data []byte
}

// Decoder makes vectors of pages.
type Decoder interface {
	// Load borrows a page until it is called again.
	Load(Page) error
	Column(i int) (*vector.Vector, error)
	// BufferedBytes counts the page, and what is made of it.
	BufferedBytes() int64
}
