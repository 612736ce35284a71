package numeric

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/mt19937"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("math",
		builtin.Func{Name: "rand", Aliases: []string{"random"}, Params: "[seed]", Help: "A random double from 0 up to 1.", Bind: randomDouble((*xorShift).uniform)},
		builtin.Func{Name: "randn", Params: "[seed]", Help: "A random double from the standard normal distribution.", Bind: randomDouble((*xorShift).normal)},
		builtin.Func{Name: "uniform", Params: "min, max[, seed]", Help: "A random number between two constants, of their type.", Bind: bindUniform},
	)
	builtin.Register("string",
		builtin.Func{Name: "randstr", Params: "length[, seed]", Help: "A random string of letters and digits.", Bind: bindRandomString},
	)
	builtin.Register("misc",
		builtin.Func{Name: "uuid", Params: "[seed]", Help: "A random UUID, as a string.", Bind: bindUUID},
	)
}

// perPartition returns a volatile call that writes each row with a state that starts afresh in every partition.
func perPartition[S any](
	c *builtin.Call, t types.DataType, start func(partition int64) S, write func(state S, out *vector.Vector, i int),
) *expr.Call {
	return expr.NewCall(&expr.Function{Name: c.Func.Name, Volatile: true, Total: true, New: func(env *expr.Env) expr.Kernel {
		var state S
		partition := -1
		return func(out *vector.Vector, _ []*vector.Vector) error {
			if partition != env.Task.Partition {
				partition = env.Task.Partition
				state = start(int64(partition + env.Task.Round))
			}
			for i := range out.Len {
				write(state, out, i)
			}
			return nil
		}
	}}, t)
}

// seeded is perPartition for a generator whose seed, if the call has one, is argument i.
func seeded[G any](
	c *builtin.Call, i int, t types.DataType, start func(seed int64) G, write func(G, *vector.Vector, int),
) (expr.Expr, error) {
	seed := rand.Int64() //nolint:gosec // SQL's random functions are not for secrets.
	if i < len(c.Args) {
		if t := c.Type(i); t != types.IntegerType && t != types.LongType && t != types.NullType {
			return nil, c.WrongType(i, "INT or BIGINT")
		}
		if i == 0 && !expr.IsConstant(c.Args[i]) {
			return nil, types.Errorf("SEED_EXPRESSION_IS_UNFOLDABLE", "the seed of %s must be a constant", c.Name)
		}
		value, err := c.MustConstant(i)
		if err != nil {
			return nil, err
		}
		if seed = 0; !value.IsNull(0) {
			seed = value.Int(0)
		}
	}
	return perPartition(c, t, func(partition int64) G { return start(seed + partition) }, write), nil
}

func randomDouble(draw func(*xorShift) float64) func(*builtin.Call) (expr.Expr, error) {
	return func(c *builtin.Call) (expr.Expr, error) {
		c.Name = c.Func.Name
		return seeded(c, 0, types.DoubleType, newXORShift, func(r *xorShift, out *vector.Vector, i int) { builtin.Set(out, i, draw(r)) })
	}
}

func bindUniform(c *builtin.Call) (expr.Expr, error) {
	t, ends, null := uniformType(c.Type(0), c.Type(1)), [2]float64{}, false
	for i := range ends {
		if !c.Type(i).IsNumeric() && c.Type(i) != types.NullType {
			return nil, c.WrongType(i, "a number")
		}
		if err := c.CastArg(i, types.DoubleType); err != nil {
			return nil, err
		}
		end, err := c.MustConstant(i)
		if err != nil {
			return nil, err
		}
		ends[i], null = builtin.Get[float64](end, 0), null || end.IsNull(0)
	}
	draw, err := seeded(c, 2, types.DoubleType, newXORShift, func(r *xorShift, out *vector.Vector, i int) {
		builtin.Set(out, i, ends[0]+float64((ends[1]-ends[0])*r.uniform()))
	})
	if err != nil || null {
		return expr.Null(t), err
	}
	return cast.To(draw, t, c.Settings, c.Pos)
}

// uniformType picks one of the two ends' types: a float before a decimal before an integer, and of two alike the wider.
func uniformType(a, b types.DataType) types.DataType {
	first := a.Kind() > b.Kind()
	switch {
	case a == types.NullType || b == types.NullType:
		return types.DoubleType
	case a.IsFloating() != b.IsFloating():
		first = a.IsFloating()
	case a.Kind() == b.Kind():
		first = cast.IsLossless(b, a)
	}
	if first {
		return a
	}
	return b
}

func bindRandomString(c *builtin.Call) (expr.Expr, error) {
	const alphabet, longest = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", 1 << 20
	if err := c.Expect(builtin.Int, nil); err != nil {
		return nil, err
	}
	value, err := c.MustConstant(0)
	if err != nil {
		return nil, err
	}
	var length int64
	if !value.IsNull(0) {
		length = value.Int(0)
	}
	if length < 0 || length > longest {
		return nil, types.Errorf("INVALID_PARAMETER_VALUE.LENGTH",
			"randstr takes a length from 0 to %d, not %d", longest, length)
	}
	return seeded(c, 1, types.StringType, newXORShift, func(r *xorShift, out *vector.Vector, i int) {
		text := out.Bytes
		for range length {
			k := int32(r.bits(32)) % int32(len(alphabet))
			text = append(text, alphabet[max(k, -k)])
		}
		out.EndBytes(i, text)
	})
}

func bindUUID(c *builtin.Call) (expr.Expr, error) {
	c.Text = "uuid()"
	return seeded(c, 0, types.StringType, mt19937.New, func(r *mt19937.Source, out *vector.Vector, i int) {
		id := make([]byte, 0, 16)
		for range 4 {
			id = binary.BigEndian.AppendUint32(id, r.Word())
		}
		id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // version 4, of the RFC's variant
		out.EndBytes(i, fmt.Appendf(out.Bytes, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]))
	})
}
