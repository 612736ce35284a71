package vector

// A smaller vector is not worth counting.
const meteredFrom = 128 << 10

// Meter counts the memory of vectors whose size a query can choose, such as the
// results of repeat. It is for one goroutine. A nil Meter counts nothing.
type Meter struct {
	// Allow is asked before the total grows. Its error is raised as a panic, which a task turns into its query's error.
	Allow func(total int64) error

	held  map[*Vector]int64
	total int64
}

// Watch has m count the new vector v, which it returns.
func (m *Meter) Watch(v *Vector) *Vector {
	v.meter = m
	for _, kid := range v.Kids {
		m.Watch(kid)
	}
	return v
}

// Forget starts the count again.
func (m *Meter) Forget() {
	clear(m.held)
	m.total = 0
}

// Expect tells v's meter, if it has one, that writing v is about to take so many more bytes.
func (v *Vector) Expect(more int64) {
	if size := int64(len(v.Data)+len(v.Bytes)) + more; size >= meteredFrom {
		v.count(size)
	}
}

func (v *Vector) count(size int64) {
	m := v.meter
	if m == nil {
		return
	}
	if v.borrowed {
		size -= int64(len(v.Bytes))
	}
	if size <= m.held[v] {
		return
	}
	size += size / 8 // so that a vector that grows by rows asks seldom
	total := m.total - m.held[v] + size
	if err := m.Allow(total); err != nil {
		panic(err)
	}
	if m.held == nil {
		m.held = map[*Vector]int64{}
	}
	m.held[v], m.total = size, total
}

// Reach returns about how many bytes of strings and list elements a deep copy
// of the rows from up to to would take. Rows that share a value each count it.
func (v *Vector) Reach(from, to int) (bytes int64) {
	values := v.values()
	switch {
	case v.Layout.IsFixed():
	case v.Dict != nil && v.Layout == Bytes:
		spans := Values[Span](values)
		for _, code := range v.Codes()[from:to] {
			bytes += int64(spans[code].Len)
		}
	case v.Dict != nil:
		for _, code := range v.Codes()[from:to] {
			bytes += values.Reach(int(code), int(code)+1)
		}
	case v.Layout == Bytes:
		for _, s := range Values[Span](v)[from:to] {
			bytes += int64(s.Len)
		}
	case v.Layout == Struct:
		for _, kid := range v.Kids {
			bytes += kid.Reach(from, to)
		}
	default:
		for _, s := range Values[Span](v)[from:to] {
			for _, kid := range v.Kids {
				bytes += int64(s.Len)*int64(kid.Layout.Width()) + kid.Reach(int(s.Off), int(s.Off+s.Len))
			}
			if bytes > 1<<32 {
				break // More than any copy can hold.
			}
		}
	}
	return bytes
}

// MayReach reports, at little cost, whether a deep copy of v could take over so many bytes of strings and list elements.
func (v *Vector) MayReach(bytes int64) bool {
	return !v.Layout.IsFixed() && (v.Layout != Bytes || int64(len(v.values().Bytes))*int64(v.Len) > bytes)
}
