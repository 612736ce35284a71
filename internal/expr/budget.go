package expr

import "github.com/gosql-engine/gosql/internal/vector"

// Budget is the memory of the values that one worker computes. A nil Budget allows anything.
type Budget struct {
	// Piece is what one operator's expressions should take at a time. They run on fewer rows to keep to it.
	Piece int64
	// Reserve is asked before the total of all meters changes.
	Reserve func(total int64) error

	total int64
	round int // how often it has forgotten
}

// NewMeter returns a meter that counts toward the budget.
func (b *Budget) NewMeter() *vector.Meter {
	m := &vector.Meter{}
	if b == nil {
		return m
	}
	round := b.round
	m.Allow = func(change int64) error {
		if round != b.round {
			b.total, round = b.total+m.Total(), b.round
		} else if change == 0 {
			return nil
		}
		if err := b.Reserve(b.total + change); err != nil && change > 0 {
			return err
		}
		b.total += change
		return nil
	}
	return m
}

// Forget leaves out each meter until it is used again, since its operator may be gone.
func (b *Budget) Forget() {
	b.total = 0
	b.round++
	_ = b.Reserve(0) // Nothing is always allowed.
}
