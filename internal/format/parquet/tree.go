package parquet

import (
	"errors"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// leaf is a column as stored: values, each with a definition and a repetition level.
type leaf struct {
	element
	index          int
	path           *path
	maxDef, maxRep int32
	foreignOrder   bool // its statistics follow an order that we do not know
}

// path names a part of the schema. Parts share the paths of their parents.
type path struct {
	parent *path // nil for a column
	name   string
	depth  int
}

func (p *path) child(name string) *path {
	if p == nil {
		return &path{name: name, depth: 1}
	}
	return &path{p, name, p.depth + 1}
}

// names returns the parts of the path, from the column down.
func (p *path) names() []string {
	if p == nil {
		return nil
	}
	return append(p.parent.names(), p.name)
}

func (p *path) String() string { return strings.Join(p.names(), ".") }

// node is a column or a part of one, with the wrappers of lists and maps taken away.
type node struct {
	name string
	id   int32      // the field id, or 0 for none
	kind types.Kind // array, map or struct; void for a leaf
	kids []*node
	levels
	leaf      *leaf // the node's own, or the first below it
	variant   bool
	collation string // Spark's, of some strings in the node
	err       error  // why the node has no type
}

// levels places a node among the levels of any leaf below it.
type levels struct {
	// An entry starts a row of the node if its repetition level is at most rep
	// and its definition level at least slot. The row is NULL below def.
	rep, slot, def int32
}

func (l levels) repeat() levels { return levels{l.rep + 1, l.def + 1, l.def + 1} }

// treeBuilder consumes a schema's elements.
type treeBuilder struct {
	rest   []element
	path   *path
	leaves []*leaf
}

var errSchema = errors.New("its schema is not a tree")

func buildTree(elements []element) (*node, []*leaf, error) {
	if len(elements) == 0 {
		return nil, nil, errSchema
	}
	b := &treeBuilder{rest: elements[1:]}
	root := &node{kind: types.KindStruct}
	var err error
	if root.kids, err = b.fields(elements[0].children, levels{}); err == nil && len(b.rest) > 0 {
		err = errSchema
	}
	return root, b.leaves, err
}

// fields builds the next n fields of a group.
func (b *treeBuilder) fields(n int, at levels) ([]*node, error) {
	var nodes []*node
	for range n {
		if len(b.rest) == 0 || b.path != nil && b.path.depth > maxDepth {
			return nil, errSchema
		}
		e, inner := b.rest[0], at
		b.rest = b.rest[1:]
		switch e.repetition {
		case optional:
			inner.def++
		case repeated:
			inner = at.repeat()
		}
		kid, err := b.value(e, inner)
		if err != nil {
			return nil, err
		}
		if e.repetition == repeated {
			kid = &node{name: e.name, id: e.id, kind: types.KindArray, kids: []*node{kid}, levels: at, leaf: kid.leaf}
		}
		nodes = append(nodes, kid)
	}
	return nodes, nil
}

// value builds the node for e, whose own repetition is already counted in at.
func (b *treeBuilder) value(e element, at levels) (n *node, err error) {
	b.path = b.path.child(e.name)
	defer func() { b.path = b.path.parent }()
	n = &node{name: e.name, id: e.id, levels: at}
	if e.physical != physGroup {
		n.leaf = &leaf{element: e, index: len(b.leaves), path: b.path, maxDef: at.def, maxRep: at.rep}
		b.leaves = append(b.leaves, n.leaf)
		return n, nil
	}
	if e.children <= 0 || len(b.rest) == 0 {
		return nil, errSchema
	}
	first := b.rest[0]
	if n.kids, err = b.fields(e.children, at); err != nil {
		return nil, err
	}
	n.kind, n.leaf, n.variant = types.KindStruct, n.kids[0].leaf, e.annotation == asVariant
	if e.annotation != asList && e.annotation != asMap {
		return n, nil
	}
	// A list or a map wraps one repeated field, which fields has made an array of entries.
	if e.children != 1 || first.repetition != repeated {
		// The entries of an old map carry MAP_KEY_VALUE, and are a struct.
		if e.annotation == asList || e.repetition != repeated {
			n.err = b.malformed(e)
		}
		return n, nil
	}
	entry := n.kids[0].kids[0]
	switch {
	case e.annotation == asMap && (entry.kind != types.KindStruct || len(entry.kids) != 2):
		n.err = b.malformed(e)
	case e.annotation == asMap:
		n.kind, n.kids = types.KindMap, entry.kids
	case entry.kind != types.KindStruct || first.children > 1 || first.name == "array" || first.name == e.name+"_tuple":
		// The format's rules for old files: here the entry is itself the element.
		n.kind, n.kids = types.KindArray, []*node{entry}
	default:
		n.kind, n.kids = types.KindArray, entry.kids
	}
	return n, nil
}

func (b *treeBuilder) malformed(e element) error {
	return types.Errorf("PARQUET_TYPE_ILLEGAL",
		"the column %s is not laid out as a %s must be", b.path, e.annotation)
}
