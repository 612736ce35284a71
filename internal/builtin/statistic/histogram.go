package statistic

import (
	"slices"
	"strconv"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	register(builtin.Func{
		Name: "histogram_numeric", Params: "expr, nb", Bind: numericHistogram,
		Help: "An approximate histogram of at most nb bins, each with its centre x and its height y.",
	})
}

func numericHistogram(c *builtin.Call) (expr.Expr, error) {
	if err := c.Expect(measurable, builtin.Int); err != nil {
		return nil, err
	}
	most, err := countSetting(c, 1, 2)
	const seed = 31183 // Spark's, so that ties fall as they do there
	fn := summarizing(strconv.Itoa(most), func() *histogram { return &histogram{most: most, ties: newJavaRandom(seed)} },
		func(h *histogram, out *vector.Vector, i int) {
			start := out.Kids[0].Grow(len(h.bins))
			for k, b := range h.bins {
				setFloat(out.Kids[0].Kids[0], start+k, b.x)
				setFloat(out.Kids[0].Kids[1], start+k, b.y)
			}
			out.EndList(i, start)
		})
	t := types.StructType(types.Field{Name: "x", Type: c.Type(0), Nullable: true}, types.Field{Name: "y", Type: types.DoubleType, Nullable: true})
	return aggregate(c, types.ArrayType(t, true), fn, c.Args[0]), err
}

// histogram is the streaming histogram of Ben-Haim and Tom-Tov.
type histogram struct {
	most int
	bins []bin // in order of x
	ties javaRandom
}

type bin struct{ x, y float64 }

func compareBins(a, b bin) int { return vector.CompareFloats(a.x, b.x) }

func (h *histogram) size() int     { return 48 + 16*cap(h.bins) }
func (h *histogram) state() []byte { return asBytes(h.bins) }

func (h *histogram) add(x float64) {
	k, found := slices.BinarySearchFunc(h.bins, bin{x: x}, compareBins)
	if found {
		h.bins[k].y++
		return
	}
	h.bins = slices.Insert(h.bins, k, bin{x, 1})
	h.trim()
}

func (h *histogram) merge(state []byte) {
	h.bins = append(h.bins, fromBytes[bin](nil, state)...)
	slices.SortStableFunc(h.bins, compareBins)
	h.trim()
}

// trim joins the closest two bins until few enough are left.
func (h *histogram) trim() {
	for len(h.bins) > h.most {
		at, least, equals := 0, h.bins[1].x-h.bins[0].x, 1.0
		for k := 1; k < len(h.bins)-1; k++ {
			if gap := h.bins[k+1].x - h.bins[k].x; gap < least {
				at, least, equals = k, gap, 1
			} else if gap == least {
				if equals++; h.ties.float() <= 1/equals {
					at = k
				}
			}
		}
		a, b := h.bins[at], h.bins[at+1]
		height := a.y + b.y
		h.bins[at] = bin{float64(a.x*(a.y/height)) + float64(b.x/height*b.y), height}
		h.bins = slices.Delete(h.bins, at+1, at+2)
	}
}

// javaRandom gives the numbers of java.util.Random.
type javaRandom uint64

const javaMultiplier = 0x5DEECE66D

func newJavaRandom(seed int64) javaRandom { return javaRandom(seed ^ javaMultiplier) }

func (r *javaRandom) bits(n int) int64 {
	*r = (*r*javaMultiplier + 11) & (1<<48 - 1)
	return int64(*r >> (48 - n))
}

func (r *javaRandom) float() float64 { return float64(r.bits(26)<<27+r.bits(27)) / (1 << 53) }
