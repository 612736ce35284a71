package parquet

import (
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Logged is what a table with a log asks of its files, beyond their columns.
type Logged struct {
	// IDs has the field id of each column and each field of a struct, depth first. It is nil if they have none.
	IDs []int32
	// Summarizes reports whether [Summarize] is to describe the leaf with a path. It is asked of none in a list or a map.
	Summarizes func(path []string) bool
}

// Summary describes the values that a file has in one leaf.
type Summary struct {
	Path []string
	// Nulls also counts the rows in which a struct above the leaf is NULL.
	Nulls int64
	// Least and Most have one row, or are nil if there are only NULLs. Of a string they have the first 1,024 bytes.
	// If there is a NaN, it is Most, and Least means nothing.
	Least, Most *vector.Vector
}

// NewLoggedEncoding is [NewEncoding] for a table with a log. Its timestamps are microseconds, whatever the settings say.
func NewLoggedEncoding(source format.Source, schema types.Schema, logged Logged) (format.Encoding, error) {
	return newEncoding(source, schema, &logged)
}

// Summarize returns the rows and the summaries of the file that a closed encoder of [NewLoggedEncoding] has written.
func Summarize(encoder format.Encoder) (rows int64, leaves []Summary) {
	w := encoder.(*writer)
	return w.rows, w.summaries
}

func (l *layout) follow(logged *Logged) {
	if logged.IDs != nil {
		number(l.root, l.elements[1:], logged.IDs)
	}
	for _, leaf := range l.leaves {
		if leaf.maxRep == 0 && logged.Summarizes(leaf.path.names()) {
			l.summarized = append(l.summarized, leaf)
		}
	}
}

// number gives ids to the elements below a node, which come first among some. It returns those of both that are left.
func number(n *node, elements []element, ids []int32) ([]element, []int32) {
	if n.kind == types.KindArray || n.kind == types.KindMap {
		elements = elements[1:] // the repeated group
	}
	for _, kid := range n.kids {
		if n.kind == types.KindStruct && !n.variant {
			elements[0].id, ids = ids[0], ids[1:]
		}
		elements, ids = number(kid, elements[1:], ids)
	}
	return elements, ids
}

// summarize adds a row group to the summaries.
func (w *writer) summarize(chunks []chunkWriter) {
	for k, l := range w.summarized {
		if k == len(w.summaries) {
			w.summaries = append(w.summaries, Summary{Path: l.path.names()})
		}
		s, c := &w.summaries[k], &chunks[l.index]
		if s.Nulls += c.nulls; c.least == nil {
			continue
		}
		if s.Least == nil || vector.Compare(c.least, 0, s.Least, 0) < 0 {
			s.Least = c.least
		}
		if s.Most == nil || vector.Compare(c.most, 0, s.Most, 0) > 0 {
			s.Most = c.most
		}
	}
}

// shortRow returns a copy of a row, with no more of a string than a footer would keep.
func shortRow(v *vector.Vector, i int) *vector.Vector {
	if v.Layout != vector.Bytes {
		return v.Row(i)
	}
	text := v.Str(i)
	return vector.OfStrings(v.Type, text[:min(len(text), longestBound)])
}
