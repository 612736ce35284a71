package parquet

import (
	"fmt"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// binding says where in one file the values of a type that the table wants lie.
type binding struct {
	typ     types.DataType
	node    *node // nil if the file lacks it, which makes every row NULL
	kids    []*binding
	convert converter // of a leaf
}

type binder struct {
	same     func(a, b string) bool
	calendar calendars
}

func newBinder(f *footer, settings conf.Settings) binder {
	return binder{format.SameName(settings), f.calendars()}
}

// field binds a field of a struct, by name.
func (b binder) field(parent *node, want types.Field) (*binding, error) {
	var match *node
	for _, kid := range parent.kids {
		if !b.same(kid.name, want.Name) {
			continue
		}
		if match != nil {
			return nil, fmt.Errorf("both its columns %s and %s match `%s`; set spark.sql.caseSensitive to tell them apart",
				match.name, kid.name, want.Name)
		}
		match = kid
	}
	return b.bind(match, want.Type)
}

func (b binder) bind(n *node, t types.DataType) (bound *binding, err error) {
	bound = &binding{typ: t, node: n}
	switch {
	case n == nil || t == types.NullType:
		return &binding{typ: t}, nil
	case n.err != nil:
		return nil, n.err
	case t == types.VariantType:
		return b.bindVariant(n)
	case n.kind == types.KindNull:
		if bound.convert = newConverter(&n.leaf.element, t, b.calendar); bound.convert == nil {
			return nil, mismatch(n.leaf.path, n.leaf.describe(), t)
		}
		return bound, nil
	case n.kind != t.Kind():
		return nil, mismatch(n.name, n.kind.String(), t)
	}
	bound.kids = make([]*binding, t.NumFields())
	for i := range bound.kids {
		if n.kind == types.KindStruct {
			bound.kids[i], err = b.field(n, t.Field(i))
		} else {
			bound.kids[i], err = b.bind(n.kids[i], t.Field(i).Type)
		}
		if err != nil {
			return nil, err
		}
	}
	return bound, nil
}

func mismatch(path, stored string, t types.DataType) error {
	return fmt.Errorf("its column %s is %s, which cannot be read as %s", path, stored, t.SQL())
}

// isLeaf reports whether b is a leaf that the file has.
func (b *binding) isLeaf() bool { return b.convert != nil }
