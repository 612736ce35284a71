package window

import (
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
)

// chooser computes an aggregate whose result is one of its rows, such as max or first.
type chooser struct {
	expr.Choice
	rows    *Rows
	args    []*vector.Vector // a row that was chosen earlier follows the rows held
	words   []uint64         // of the key, least for the best; nil if all tie
	exact   bool             // keys tie if their words do
	growing bool             // a frame's start moves only to a new partition
	carry   *carry           // or nil

	// queue has, from head on, the rows added that no later one beats. So the first is the best.
	queue   []int32
	head    int
	added   int32 // the rows up to here
	checked int32 // and up to here at the last checkpoint
}

func (r *Rows) newChooser(choice expr.Choice, args []*vector.Vector, growing bool, c *carry) *chooser {
	ch := &chooser{Choice: choice, rows: r, args: args, growing: growing, carry: c}
	ch.queue = scratch[int32](r, r.batch.Len+1)[:0]
	if c != nil {
		ch.added = c.added
	}
	if c != nil && c.chosen != nil {
		ch.args, ch.queue = nil, append(ch.queue, int32(r.batch.Len))
		for k, arg := range args {
			ch.args = append(ch.args, r.joined(arg, c.chosen[k]))
		}
	}
	if key := ch.args[ch.Key]; ch.Sign != 0 {
		ch.words, ch.exact = r.words(key, kernel.Order{Descending: ch.Sign > 0}), kernel.FitsWord(key.Layout)
	}
	return ch
}

// choose computes the frames of some rows.
func (ch *chooser) choose(frames []span, rows span) (*result, error) {
	which := scratch[int32](ch.rows, int(rows.end))
	for i := rows.start; i < rows.end; i++ {
		frame := frames[i]
		for frame.end-ch.checked > longestStep {
			if err := ch.rows.task.Checkpoint(); err != nil {
				return nil, err
			}
			ch.checked = max(ch.checked+longestStep, ch.added)
			ch.moveTo(span{frame.start, min(max(ch.checked, frame.start), frame.end)})
		}
		which[i] = ch.moveTo(frame)
	}
	ch.save()
	return &result{entries: ch.args[0], which: which}, nil
}

// moveTo returns the best row of the next frame, or noEntry.
func (ch *chooser) moveTo(frame span) int32 {
	queue, head := ch.queue, ch.head
	for head < len(queue) && queue[head] < frame.start {
		head++
	}
	for row := max(ch.added, frame.start); row < frame.end; row++ {
		if ch.SkipNulls && ch.args[ch.Key].IsNull(int(row)) {
			continue
		}
		for len(queue) > head && ch.beats(row, queue[len(queue)-1]) {
			queue = queue[:len(queue)-1]
		}
		if len(queue) == head || !ch.growing {
			queue = append(queue, row)
		}
	}
	ch.queue, ch.head, ch.added = queue, head, frame.end
	if head == len(queue) {
		return noEntry
	}
	return queue[head]
}

// beats reports whether a row wins against an earlier one.
func (ch *chooser) beats(row, earlier int32) bool {
	if ch.words != nil && ch.words[row] != ch.words[earlier] {
		return ch.words[row] < ch.words[earlier]
	}
	return ch.beatsAlike(row, earlier)
}

// beatsAlike is beats where words do not decide.
func (ch *chooser) beatsAlike(row, earlier int32) bool {
	if ch.Sign != 0 && !ch.exact {
		key := ch.args[ch.Key]
		if order := ch.Sign * vector.Compare(key, int(row), key, int(earlier)); order != 0 {
			return order > 0
		}
	}
	return ch.Last
}

// save notes in the carry, if there is one, how far the chooser has come.
func (ch *chooser) save() {
	c := ch.carry
	if c == nil {
		return
	}
	c.running, c.added = true, ch.added
	if ch.head == len(ch.queue) || int(ch.queue[ch.head]) == ch.rows.batch.Len {
		return
	}
	c.chosen = nil
	for _, arg := range ch.args {
		c.chosen = append(c.chosen, arg.Row(int(ch.queue[ch.head])))
	}
}
