package statistic

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/builtin/numeric"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	register([]builtin.Func{
		{Name: "approx_count_distinct", Params: "expr[, relativeSD]", Bind: approximateDistinct,
			Help: "The number of distinct values as HyperLogLog++ estimates it, with a relative standard deviation of 0.05 by default."},
		{Name: "count_min_sketch", Params: "column, epsilon, confidence, seed", Takes: builtin.NamedArguments, Bind: countMin,
			Help: "A count-min sketch of integers, strings or binary values, in Spark's binary format."},
	}...)
	names := strings.Fields(`approx_top_k approx_top_k_accumulate approx_top_k_combine approx_top_k_estimate
		hll_sketch_agg hll_sketch_estimate hll_union hll_union_agg theta_sketch_agg theta_sketch_estimate
		theta_union theta_union_agg theta_intersection theta_intersection_agg theta_difference`)
	for _, name := range strings.Fields("merge_agg sketch_agg sketch_get_n sketch_get_quantile sketch_get_rank sketch_merge sketch_to_string") {
		names = append(names, "kll_"+name+"_bigint", "kll_"+name+"_float", "kll_"+name+"_double")
	}
	for _, name := range names {
		register(builtin.Func{Name: name, Params: "expr...", Help: "Not supported.", Bind: func(*builtin.Call) (expr.Expr, error) {
			return nil, types.Errorf("UNSUPPORTED_FEATURE", "the sketch function %s is not supported", name)
		}})
	}
}

// largestSketch limits the bytes that one group's sketch may take.
const largestSketch = 1 << 26

func approximateDistinct(c *builtin.Call) (expr.Expr, error) {
	deviation := 0.05
	if len(c.Args) == 2 {
		if t := c.Type(1); t != types.DoubleType && !cast.IsDecimal(t) {
			return nil, c.WrongType(1, "DOUBLE or DECIMAL")
		}
		v, err := setting(c, 1)
		if err != nil {
			return nil, err
		}
		deviation, c.Texts = floatAt(v, 0), c.Texts[:1]
	}
	precision := math.Ceil(2 * math.Log(1.106/deviation) / math.Ln2)
	if precision < 4 || precision > math.Log2(largestSketch) || math.IsNaN(precision) {
		return nil, types.Errorf("FAILED_FUNCTION_CALL",
			"the relativeSD of approx_count_distinct must be from 0.00014 to 0.39, but is %v", deviation)
	}
	hash, err := c.Build("xxhash64", c.Args[0])
	if err != nil {
		return nil, err
	}
	if c.Args[0].Nullable() {
		hash = expr.If(expr.IsNotNull(c.Args[0]), hash, expr.Null(types.LongType))
	}
	p := int(precision)
	fn := block[byte]{
		width: 1 << p,
		update: func(registers []byte, args []*vector.Vector, i int) error {
			observe(registers, p, vector.Values[int64](args[0])[i])
			return nil
		},
		updateRows: func(registers []byte, groups, rows []int32, args []*vector.Vector) {
			hashes := vector.Values[int64](args[0])
			for _, i := range rows {
				observe(registers[int(groups[i])<<p:], p, hashes[i])
			}
		},
		merge: func(registers, other []byte) {
			for k, r := range other {
				registers[k] = max(registers[k], r)
			}
		},
		final: func(registers []byte, out *vector.Vector, i int) error {
			out.SetInt(i, int64(math.Round(cardinality(registers, p))))
			return nil
		},
	}.function(strconv.Itoa(p))
	fn.IgnoresDuplicates = true
	return neverNull(aggregate(c, types.LongType, fn, hash)), nil
}

// linearLimits has, for each precision from 4, the count up to which counting empty registers
// estimates best (Heule, Nunkesser and Hall, "HyperLogLog in Practice").
var linearLimits = [...]float64{10, 20, 40, 80, 220, 400, 900, 1800, 3100, 6500, 11500, 20000, 50000, 120000, 350000}

// cardinality estimates how many distinct hashes went into 2^p registers.
func cardinality(registers []byte, p int) float64 {
	var sum, empty float64
	for _, r := range registers {
		sum += 1 / float64(uint64(1)<<r)
		empty += float64(kernel.Bit(r == 0))
	}
	m := float64(len(registers))
	alpha := 0.7213 / (1 + 1.079/m)
	if p < 7 {
		alpha = [...]float64{0.673, 0.697, 0.709}[p-4]
	}
	raw, tabled := alpha*m*m/sum, p-4 < len(linearLimits)
	if linear := m * math.Log(m/empty); empty > 0 && (tabled && linear <= linearLimits[p-4] || raw <= 2.5*m) {
		return linear
	}
	if !tabled || raw >= 5*m {
		return raw
	}
	// The raw estimate is too high here. Spark looks the bias up in measured tables; we find the
	// count for which it is the expected one, taking each register's hashes to be Poisson distributed.
	expected := func(n int) float64 {
		var mean, below float64
		for r := range 40 {
			atMost := math.Exp(-float64(n) / m / float64(uint64(1)<<r))
			mean, below = mean+(atMost-below)/float64(uint64(1)<<r), atMost
		}
		return alpha * m / mean
	}
	return float64(sort.Search(int(raw), func(n int) bool { return expected(n) >= raw }))
}

// countMinShape reads the depth and width of the sketch, and draws a multiplier for each of its rows.
func countMinShape(c *builtin.Call) (multipliers []int64, width int, err error) {
	if t := c.Type(0); !t.IsIntegral() && !t.IsString() && t != types.BinaryType {
		return nil, 0, c.WrongType(0, "an integer, a string or binary")
	}
	var settings [3]*vector.Vector
	for k := range settings {
		if settings[k], err = setting(c, k+1); err != nil {
			return nil, 0, err
		}
		if t := c.Type(k + 1); k < 2 && t != types.DoubleType {
			return nil, 0, c.WrongType(k+1, "DOUBLE")
		} else if k == 2 && t != types.IntegerType && t != types.LongType {
			return nil, 0, c.WrongType(k+1, "INT or BIGINT")
		}
	}
	epsilon, confidence := floatAt(settings[0], 0), floatAt(settings[1], 0)
	columns, depth := math.Ceil(2/epsilon), math.Ceil(-math.Log1p(-confidence)/math.Ln2)
	if fits := columns >= 1 && depth >= 1 && 8*columns*depth <= largestSketch; !fits {
		return nil, 0, c.Mismatch("VALUE_OUT_OF_RANGE", "epsilon must be positive, confidence between 0 and 1, and the sketch at most %d bytes", largestSketch)
	}
	random := newJavaRandom(int64(int32(settings[2].Int(0))))
	for len(multipliers) < int(depth) {
		if n := random.bits(31); n < math.MaxInt32 {
			multipliers = append(multipliers, n)
		}
	}
	return multipliers, int(columns), nil
}

func countMin(c *builtin.Call) (expr.Expr, error) {
	multipliers, width, err := countMinShape(c)
	if err != nil {
		return nil, err
	}
	fn := block[int64]{
		width: 1 + len(multipliers)*width, // the total, and then the table
		update: func(counts []int64, args []*vector.Vector, i int) error {
			counts[0]++
			var first, step int32
			if args[0].Layout == vector.Bytes {
				first = numeric.Murmur3(args[0].BytesAt(i), 0)
				step = numeric.Murmur3(args[0].BytesAt(i), first)
			}
			for row, multiplier := range multipliers {
				h := int64(first + int32(row)*step)
				if args[0].Layout != vector.Bytes {
					h = multiplier * args[0].Int(i)
					h = (h + h>>32) & math.MaxInt32
				}
				counts[1+row*width+int(max(h, -h)%int64(width))]++
			}
			return nil
		},
		merge: func(counts, other []int64) {
			for k, n := range other {
				counts[k] += n
			}
		},
		final: func(counts []int64, out *vector.Vector, i int) error {
			const version = 1
			b := binary.BigEndian.AppendUint32(out.Bytes, version)
			for _, n := range slices.Concat([]int64{counts[0], int64(len(multipliers))<<32 | int64(width)}, multipliers, counts[1:]) {
				b = binary.BigEndian.AppendUint64(b, uint64(n))
			}
			out.EndBytes(i, b)
			return nil
		},
	}.function(fmt.Sprint(multipliers, width))
	return neverNull(aggregate(c, types.BinaryType, fn, c.Args[0])), nil
}

// observe enters a hash in the 2^p registers of a HyperLogLog sketch.
func observe(registers []byte, p int, hash int64) {
	h := uint64(hash)
	r := &registers[h>>(64-p)]
	*r = max(*r, byte(bits.LeadingZeros64(h<<p|1<<(p-1))+1))
}
