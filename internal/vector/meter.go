package vector

import "errors"

// Meter counts the memory of vectors before they take it. A vector keeps its buffers,
// so it counts for the most that it has needed. A Meter is for one goroutine.
type Meter struct {
	// Allow is asked before the total changes. It may be nil.
	Allow func(change int64) error
	// Ceiling, unless it is 0, is a total past which the meter refuses with [ErrCeiling].
	Ceiling int64
	// Refusal is the error with which the meter has refused. It is also raised as a
	// panic, which a task turns into its query's error if nobody recovers it.
	Refusal error

	total int64
}

// ErrCeiling is the refusal of a [Meter] whose Ceiling would be passed.
var ErrCeiling = errors.New("the values would pass their meter's ceiling")

// Watch has m count the new vector v, which it returns. A nil Meter counts nothing.
func (m *Meter) Watch(v *Vector) *Vector {
	v.allowance.meter = m
	for _, kid := range v.Kids {
		m.Watch(kid)
	}
	return v
}

// Total returns the bytes that m has counted.
func (m *Meter) Total() int64 { return m.total }

// Touch tells Allow that the vectors are still in use.
func (m *Meter) Touch() { m.add(0) }

// Clear starts the count again. Nothing may keep or write the vectors that m has watched.
func (m *Meter) Clear() {
	m.add(-m.total)
	m.Refusal = nil
}

// Recover, when deferred, turns the panic of a refusal into the error of the function that defers it.
func (m *Meter) Recover(err *error) {
	if m.Refusal != nil {
		_ = recover()
		*err = m.Refusal
	}
}

func (m *Meter) add(change int64) {
	var refusal error
	if change > 0 && m.Ceiling > 0 && m.total+change > m.Ceiling {
		refusal = ErrCeiling
	} else if m.Allow != nil {
		refusal = m.Allow(change)
	}
	if refusal != nil {
		m.Refusal = refusal
		panic(refusal)
	}
	m.total += change
}

// Allowance is memory that a [Meter] counts for the most that it has needed.
type Allowance struct {
	meter   *Meter
	counted int64
}

// NewAllowance returns an allowance for memory other than a vector's.
func (m *Meter) NewAllowance() Allowance { return Allowance{meter: m} }

// Need has the meter count so many bytes, unless it has already.
func (a *Allowance) Need(bytes int64) {
	if bytes > a.counted && a.meter != nil {
		bytes += bytes / 8 // so that what grows by rows asks seldom
		a.meter.add(bytes - a.counted)
		a.counted = bytes
	}
}

// Expect tells v's meter, if it has one, that writing v is about to take so
// many more bytes than v holds now, whether in v or in scratch space.
func (v *Vector) Expect(more int64) {
	if v.allowance.meter != nil {
		v.count(more)
	}
}

func (v *Vector) count(more int64) {
	size := more + int64(len(v.Data)+len(v.Nulls))
	if !v.borrowed {
		size += int64(len(v.Bytes))
	}
	v.allowance.Need(size)
}

// Settle has v's meter count the strings that were appended to v or its parts without Expect.
func (v *Vector) Settle() {
	v.Expect(0)
	if v.borrowed {
		return
	}
	for _, kid := range v.Kids {
		kid.Settle()
	}
}
