package collection

import (
	"slices"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("map",
		builtin.Func{Name: "map", Params: "[key, value...]", Help: "A map of the given keys and values.", Bind: bindMap},
		builtin.Func{Name: "map_from_arrays", Params: "keys, values", Help: "A map of the keys in one array and the values in another.", Bind: bindFromArrays},
		builtin.Func{Name: "map_from_entries", Params: "entries", Help: "A map from an array of structs of a key and a value.", Bind: bindFromEntries},
		builtin.Func{Name: "map_concat", Params: "[map...]", Help: "A map with the entries of all the maps.", Bind: bindMapConcat},
		builtin.Func{Name: "map_keys", Params: "map", Help: "The keys of a map, as an array.", Bind: mapPart(0)},
		builtin.Func{Name: "map_values", Params: "map", Help: "The values of a map, as an array.", Bind: mapPart(1)},
		builtin.Func{Name: "map_entries", Params: "map", Help: "The entries of a map, as an array of structs.", Bind: bindEntries},
		builtin.Func{Name: "map_contains_key", Params: "map, key", Help: "Whether the map has the key.", Bind: bindContainsKey},
	)
}

// MakeMap returns the call that turns entries into a map. Entries has a map
// type, but its keys are unchecked: here a NULL key is an error, and so is a
// repeated one unless the settings let the last value win.
func MakeMap(c *builtin.Call, entries expr.Expr) (expr.Expr, error) {
	if err := checkKeyType(c, entries.Type().Key()); err != nil {
		return nil, err
	}
	policy := conf.MapKeyDedupPolicy.Get(c.Settings)
	call := expr.NewCall(&expr.Function{Name: "check_keys", Key: policy, Strict: true, New: func(*expr.Env) expr.Kernel {
		return (&mapMaker{lastWins: policy == "LAST_WIN"}).run
	}}, entries.Type(), entries)
	call.Pos = c.Pos
	return call, nil
}

type mapMaker struct {
	lastWins     bool
	equals       equals
	keys, values []int32 // the rows that make up the result
	places       []int32 // for each entry of one map that is kept, its place in those
}

func (m *mapMaker) run(out *vector.Vector, args []*vector.Vector) error {
	keys := args[0].Kids[0]
	m.keys, m.values = m.keys[:0], m.values[:0]
	for i := range out.Len {
		from, to := args[0].Range(i)
		start := len(m.keys)
		m.places = vector.Resize(m.places, to-from)
		for k, first := range m.equals.firsts(keys, from, to) {
			switch row := int32(from + k); {
			case keys.IsNull(from + k):
				return types.Errorf("NULL_MAP_KEY", "a map's key cannot be NULL")
			case first == row:
				m.places[k] = int32(len(m.keys))
				m.keys, m.values = append(m.keys, row), append(m.values, row)
			case m.lastWins:
				m.values[m.places[int(first)-from]] = row
			default:
				return types.Errorf("DUPLICATED_MAP_KEY",
					"the map key %s occurs twice; to keep its last value, set %s to LAST_WIN",
					&expr.Literal{Value: keys.Row(from + k)}, conf.MapKeyDedupPolicy.Name)
			}
		}
		setRange(out, i, start, len(m.keys))
	}
	gather(out.Kids[0], keys, m.keys)
	gather(out.Kids[1], args[0].Kids[1], m.values)
	switch keys.Layout {
	case vector.Float32:
		unsignZeros(vector.Values[float32](out.Kids[0]))
	case vector.Float64:
		unsignZeros(vector.Values[float64](out.Kids[0]))
	default:
	}
	return nil
}

func unsignZeros[T vector.Float](values []T) {
	for i, x := range values {
		if x == 0 {
			values[i] = 0
		}
	}
}

func bindMap(c *builtin.Call) (expr.Expr, error) {
	if err := checkPairs(c); err != nil {
		return nil, err
	}
	var arrays [2]expr.Expr
	for k := range arrays {
		part := *c
		part.Args = nil
		for i := k; i < len(c.Args); i += 2 {
			part.Args = append(part.Args, c.Args[i])
		}
		var err error
		if arrays[k], err = bindArray(&part); err != nil {
			return nil, err
		}
	}
	c.Args = arrays[:]
	return bindFromArrays(c)
}

func bindFromArrays(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.Array); err != nil {
		return nil, err
	}
	t := types.MapType(c.Type(0).Element(), c.Type(1).Element(), c.Type(1).ContainsNull())
	return MakeMap(c, c.Strict(t, func(out *vector.Vector, args []*vector.Vector) error {
		for i := range out.Len {
			if keys, values := length(args[0], i), length(args[1], i); keys != values {
				return types.Errorf("_LEGACY_ERROR_TEMP_2128",
					"a map cannot be made of %d keys and %d values", keys, values)
			}
		}
		rows := zipSpans(out, args, nil)
		for k, list := range args {
			rows = alignedRows(rows[:0], out, list)
			gather(out.Kids[k], list.Kids[0], rows)
		}
		return nil
	}))
}

func bindFromEntries(c *builtin.Call) (expr.Expr, error) {
	t := c.Type(0)
	if t.Kind() != types.KindArray || t.Element().Kind() != types.KindStruct || t.Element().NumFields() != 2 {
		return nil, c.WrongType(0, "an array of structs of two fields")
	}
	key, value := t.Element().Field(0), t.Element().Field(1)
	call := c.Apply(types.MapType(key.Type, value.Type, value.Nullable), total(
		func(out *vector.Vector, args []*vector.Vector) error {
			entries := args[0].Kids[0]
			copy(out.Data, args[0].Data)
			out.BorrowKids(entries.Kids...)
			for i := range out.Len {
				if hasNull(args[0], i) {
					out.SetNull(i)
				}
			}
			return nil
		}))
	call.Null = call.Null || t.ContainsNull()
	return MakeMap(c, call)
}

func hasNull(list *vector.Vector, i int) bool {
	from, to := list.Range(i)
	return list.Kids[0].Nulls != nil && slices.Contains(list.Kids[0].Nulls[from:to], true)
}

func bindMapConcat(c *builtin.Call) (expr.Expr, error) {
	for i := range c.Args {
		if c.Type(i).Kind() != types.KindMap {
			return nil, c.Mismatch("MAP_CONCAT_DIFF_TYPES", "argument %d must be a map, but is %s", i+1, c.Type(i).SQL())
		}
	}
	t, err := c.Unify()
	if err != nil {
		return nil, err
	}
	if len(c.Args) == 0 {
		t = types.MapType(types.StringType, types.StringType, true)
	}
	return MakeMap(c, c.Apply(t, total(concatLists)))
}

func mapPart(k int) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		if err := c.Expect(builtin.Map); err != nil {
			return nil, err
		}
		return c.Apply(types.ArrayType(c.Type(0).Field(k).Type, true), borrowing(
			func(out *vector.Vector, args []*vector.Vector) error {
				copy(out.Data, args[0].Data)
				out.BorrowKids(args[0].Kids[k : k+1]...)
				return nil
			})), nil
	}
}

func bindEntries(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(builtin.Map); err != nil {
		return nil, err
	}
	return c.Apply(types.ArrayType(types.StructType(c.Type(0).Fields()...), false), borrowing(
		func(out *vector.Vector, args []*vector.Vector) error {
			copy(out.Data, args[0].Data)
			out.Kids[0].Grow(args[0].Kids[0].Len)
			for k, kid := range out.Kids[0].Kids {
				kid.Gather(args[0].Kids[k], nil)
			}
			return nil
		})), nil
}

func bindContainsKey(c *builtin.Call) (expr.Expr, error) {
	if err := containsArgs(c, types.KindMap); err != nil {
		return nil, err
	}
	return orNull(c.Apply(types.BooleanType, total(containsValues))), nil
}
