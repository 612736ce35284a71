package stream

// Watermarks are the event times by which one batch runs, in milliseconds from 1970. All start at 0, and never fall.
type Watermarks struct {
	// Evict is the query's watermark: the batch ends by dropping the state up to it.
	Evict int64 `json:"evict"`
	// Late is the Evict of the batch before. Rows up to it are dropped, as their state may be gone.
	Late int64 `json:"late"`
	// Columns has the watermark of each column that has one, from which Evict follows.
	Columns []int64 `json:"columns,omitempty"`
}
