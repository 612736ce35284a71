package parquet

import (
	"fmt"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// binding says where in one file the values of a type that the table wants lie.
type binding struct {
	typ     types.DataType
	node    *node // nil if the file lacks it, which makes every row NULL
	kids    []*binding
	convert converter // of a leaf

	shredding *shredding // of a variant
}

type binder struct {
	reading
	same     func(a, b string) bool
	calendar calendars
	folded   map[*node]map[string][]*node // the fields of wide structs, by their names in one letter case

	// These are of the field that is being bound.
	collation string
	stored    *Stored // nil without a mapping
}

func newBinder(f *footer, how reading) binder {
	return binder{
		reading: how, same: format.SameName(how.settings), calendar: f.calendars(), folded: map[*node]map[string][]*node{},
	}
}

// columns binds those that a scan asks for.
func (b binder) columns(f *footer, schema types.Schema, request format.Request) (_ []*binding, err error) {
	columns := make([]*binding, len(request.Columns))
	for i, column := range request.Columns {
		if columns[i], err = b.column(column).part(f.root, schema[column], request.Part(i)); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// candidates returns some fields of a struct, among which are all that have a name.
func (b binder) candidates(parent *node, name string) []*node {
	const wide = 64 // Fewer are searched faster than they are indexed.
	if len(parent.kids) < wide {
		return parent.kids
	}
	fold := func(name string) string { return strings.ToLower(strings.ToUpper(name)) }
	if b.folded[parent] == nil {
		byName := make(map[string][]*node, len(parent.kids))
		for _, kid := range parent.kids {
			key := fold(kid.name)
			byName[key] = append(byName[key], kid)
		}
		b.folded[parent] = byName
	}
	return b.folded[parent][fold(name)]
}

// field binds a field of a struct, by name.
func (b binder) field(parent *node, want types.Field) (*binding, error) {
	return b.part(parent, want, format.Part{})
}

// find returns the field of a struct that holds the one with a name, or nil.
func (b binder) find(parent *node, name string) (match *node, _ error) {
	if b.stored != nil {
		if b.mapping.ByID && b.stored.ID != 0 {
			return byID(parent, b.stored.ID)
		}
		name = b.stored.Name
	}
	for _, kid := range b.candidates(parent, name) {
		if !b.same(kid.name, name) {
			continue
		}
		if match != nil {
			return nil, fmt.Errorf("both its columns %s and %s match `%s`; set spark.sql.caseSensitive to tell them apart",
				match.name, kid.name, name)
		}
		match = kid
	}
	return match, nil
}

// part is field for a part of the field.
func (b binder) part(parent *node, want types.Field, part format.Part) (*binding, error) {
	match, err := b.find(parent, want.Name)
	if err != nil {
		return nil, err
	}
	if match != nil {
		b.collation = match.collation
	}
	if len(part.Path) == 0 {
		return b.bind(match, want.Type, part.Mask)
	}
	outer, err := b.bind(match, want.Type, format.Mask{})
	if err != nil || outer.node == nil {
		return &binding{typ: part.Type(want.Type)}, err
	}
	// The levels of a field say too where a struct above it is NULL.
	return b.within(part.Path[0]).part(match, want.Type.Field(part.Path[0]), format.Part{Path: part.Path[1:], Mask: part.Mask})
}

// bind leaves the parts that the mask does not need as if the file lacked them.
func (b binder) bind(n *node, t types.DataType, mask format.Mask) (bound *binding, err error) {
	bound = &binding{typ: t, node: n}
	switch {
	case n == nil || t == types.NullType:
		return &binding{typ: t}, nil
	case n.err != nil:
		return nil, n.err
	case b.extended && n.kind == types.KindNull && n.leaf.annotation == asUnknown:
		return &binding{typ: t}, nil
	case t == types.VariantType:
		return b.bindVariant(n)
	case n.kind == types.KindNull:
		if bound.convert, err = b.converter(n.leaf, t); err != nil {
			return nil, err
		}
		return bound, nil
	case n.kind != t.Kind():
		return nil, mismatch(n.name, n.kind.String(), t)
	}
	bound.kids = make([]*binding, t.NumFields())
	for i := range bound.kids {
		switch inner, needed := mask.Kid(i); {
		case !needed:
			bound.kids[i] = &binding{typ: t.Field(i).Type}
		case n.kind == types.KindStruct:
			bound.kids[i], err = b.within(i).part(n, t.Field(i), format.Part{Mask: inner})
		default:
			bound.kids[i], err = b.within(i).bind(n.kids[i], t.Field(i).Type, inner)
		}
		if err != nil {
			return nil, err
		}
	}
	return bound, nil
}

func (b binder) converter(l *leaf, t types.DataType) (convert converter, err error) {
	if b.collation != "" && t.IsString() {
		return nil, types.Errorf("UNSUPPORTED_FEATURE",
			"its column %s holds strings with the collation %s, and collations are not supported; "+
				"leave the column out, or give a schema that reads it as BINARY", l.path.names()[0], b.collation)
	}
	if own, bySpark := l.dataType(b.reading); !bySpark && t == own {
		if _, ok := l.extendedType(); !ok || !b.extended {
			return nil, illegal(l, ok)
		}
	}
	if b.extended {
		convert = extendedConverter(&l.element, t, b.calendar, b.nanos)
	} else {
		convert = newConverter(&l.element, t, b.calendar)
	}
	if convert == nil {
		return nil, mismatch(l.path.String(), l.describe(), t)
	}
	return convert, nil
}

// illegal is the error for a leaf that Spark has no type for, with the class that Spark gives it.
func illegal(l *leaf, isExtended bool) error {
	class, advice := "PARQUET_TYPE_ILLEGAL", "leave the column out, or give a schema that names its stored type"
	if l.annotation == asInterval {
		class = "PARQUET_TYPE_NOT_SUPPORTED"
	}
	if isExtended {
		advice = "read the file with FROM 'path', or set the option extendedTypes"
	}
	return types.Errorf(class, "its column %s is %s, which Spark does not read; %s", l.path, l.describe(), advice)
}

func mismatch(path, stored string, t types.DataType) error {
	return fmt.Errorf("its column %s is %s, which cannot be read as %s", path, stored, t.SQL())
}

// isLeaf reports whether b is a leaf that the file has.
func (b *binding) isLeaf() bool { return b.convert != nil }
