package memtable

import (
	"math"
	"math/bits"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// sketchBits sizes the HyperLogLog sketch of distinct values: 256 registers err by about 6%.
const sketchBits = 8

// summary describes one column of one or more chunks.
type summary struct {
	min, max     *vector.Vector // nil for a nested type, or if all rows are NULL
	nulls, bytes int64
	sketch       [1 << sketchBits]uint8
}

func (c *chunk) summary(column int) *summary {
	c.summarized.Do(func() {
		rows, err := c.load()
		if err != nil {
			return // The scan will report it.
		}
		c.summaries = make([]summary, len(rows.Cols))
		hashes := make([]uint64, c.Len)
		for i, v := range rows.Cols {
			kernel.Hash(rows.Cols[i:i+1], hashes)
			c.summaries[i].describe(v, hashes)
		}
	})
	if c.summaries == nil {
		return &summary{}
	}
	return &c.summaries[column]
}

func (s *summary) describe(v *vector.Vector, hashes []uint64) {
	least, most := -1, -1
	for i, hash := range hashes {
		if v.IsNull(i) {
			s.nulls++
			continue
		}
		register := &s.sketch[hash>>(64-sketchBits)]
		*register = max(*register, uint8(bits.LeadingZeros64(hash<<sketchBits|1)+1))
		switch {
		case v.Type.IsNested():
		case least < 0:
			least, most = i, i
		case vector.Compare(v, i, v, most) > 0:
			most = i
		case vector.Compare(v, i, v, least) < 0:
			least = i
		}
	}
	if least >= 0 {
		s.min, s.max = v.Row(least), v.Row(most)
	}
	s.bytes = int64(len(v.Data) + len(v.Bytes))
	for _, kid := range v.Kids {
		s.bytes += kid.Size()
	}
}

func (s *summary) add(other *summary) {
	s.nulls, s.bytes = s.nulls+other.nulls, s.bytes+other.bytes
	for i, register := range other.sketch {
		s.sketch[i] = max(s.sketch[i], register)
	}
	if other.min == nil {
		return
	}
	if s.min == nil || vector.Compare(other.min, 0, s.min, 0) < 0 {
		s.min = other.min
	}
	if s.max == nil || vector.Compare(other.max, 0, s.max, 0) > 0 {
		s.max = other.max
	}
}

// excludes reports whether no row can lie in the range.
func (s *summary) excludes(r format.Range) bool {
	return s.min != nil && (r.Min != nil && vector.Compare(s.max, 0, r.Min, 0) < 0 || r.Max != nil && vector.Compare(s.min, 0, r.Max, 0) > 0)
}

func (s *summary) stats(rows int64) format.ColumnStats {
	const m = 1 << sketchBits
	var sum, empty float64
	for _, register := range s.sketch {
		sum += math.Ldexp(1, -int(register))
		if register == 0 {
			empty++
		}
	}
	distinct := 0.7213 / (1 + 1.079/m) * m * m / sum
	if distinct <= 2.5*m && empty > 0 {
		distinct = m * math.Log(m/empty)
	}
	return format.ColumnStats{
		Min: s.min, Max: s.max, Nulls: s.nulls,
		Distinct: min(int64(math.Round(distinct)), rows-s.nulls),
		Width:    float64(s.bytes) / float64(max(rows, 1)),
	}
}
