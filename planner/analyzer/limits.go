package analyzer

import "github.com/gosql-engine/gosql/types"

// maxHeight bounds the relations and expressions that lie one inside the other.
// The parser's limit is lower, so only a chain of DataFrame or Column calls meets it.
const maxHeight = 20_000

// maxNodes bounds the parts of a query's expressions. Each use of a DataFrame counts its own again.
const maxNodes = 4_000_000

// The limits of one type. Each level of struct(a, a) doubles its parts.
const (
	maxTypeDepth = 2000
	maxTypeParts = 200_000
)

// descend counts a level of nesting, which the caller takes off again.
func (p *pass) descend() {
	if p.height++; p.height > maxHeight {
		fail("QUERY_TOO_COMPLEX", "the query nests over %d relations and expressions", maxHeight)
	}
	if p.nodes > maxNodes {
		fail("QUERY_TOO_COMPLEX", "the query's expressions have over %d parts", maxNodes)
	}
}

type extent struct{ depth, parts int }

// measure returns the size of a type, and refuses one that is too large.
func (p *pass) measure(t types.DataType) extent {
	if !t.IsNested() {
		return extent{parts: 1}
	}
	size, known := p.extents[t]
	if known {
		return size
	}
	size.parts = 1
	for i := range t.NumFields() {
		field := p.measure(t.Field(i).Type)
		size = extent{max(size.depth, field.depth+1), size.parts + field.parts}
	}
	if size.depth > maxTypeDepth || size.parts > maxTypeParts {
		fail("QUERY_TOO_COMPLEX", "a type may be %d levels deep and have %d parts", maxTypeDepth, maxTypeParts)
	}
	if p.extents == nil {
		p.extents = map[types.DataType]extent{}
	}
	p.extents[t] = size
	return size
}
