package client

// Row is a row's key, and the values of a query's wanted columns. It is reused from row to row.
type Row struct {
	Key    []byte
	values []byte
	spans  []span // into values, by place in the query's Columns
}

type span struct {
	start, end int
	isThere    bool
}

// Value returns the value of a wanted column, by its place in the query's Columns. It is nil if there is no such cell.
func (r *Row) Value(column int) []byte {
	s := r.spans[column]
	if !s.isThere {
		return nil
	}
	return r.values[s.start:s.end]
}

// Size returns the bytes of the key and the values.
func (r *Row) Size() int { return len(r.Key) + len(r.values) }

func (r *Row) reset(columns int) {
	if r.spans == nil {
		r.spans, r.values = make([]span, columns), []byte{}
	}
	clear(r.spans)
	r.Key, r.values = r.Key[:0], r.values[:0]
}

func (r *Row) set(column int, value []byte) {
	r.spans[column] = span{len(r.values), len(r.values) + len(value), true}
	r.values = append(r.values, value...)
}
