package sqldb

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
)

// ErrSealed is the failure to plan with a state whose links are already reading.
var ErrSealed = errors.New("the statement named it only after it had begun to read")

// Turns hands out the links that see one state of a server, by their numbers. A link is a connection
// in a transaction. Link 0 serves every relation, and the others those that are shared.
type Turns struct {
	// Context lasts until End. All reads run under it, because a driver cancels a query by closing its connection.
	Context context.Context
	cancel  context.CancelFunc
	cursors sync.WaitGroup

	begin     func(workers int) (links int, err error)
	begun     sync.Once
	beginning error
	idleFirst chan *link
	idleOther chan *link
	waiting   atomic.Int32 // cursors that have no link
}

type link struct {
	number int
	// err is that of a query, which may have ended the transaction. A further one would then see another state.
	err error
}

// NewTurns returns the turns on the links that begin starts, which it calls at the first read.
func NewTurns(ctx context.Context, begin func(workers int) (links int, err error)) *Turns {
	t := &Turns{begin: begin}
	t.Context, t.cancel = context.WithCancel(context.WithoutCancel(ctx))
	return t
}

// End stops all reads, after which the links may be closed.
func (t *Turns) End() {
	t.cancel()
	t.cursors.Wait()
}

func (t *Turns) start(workers int) error {
	links, err := t.begin(workers)
	t.idleFirst, t.idleOther = make(chan *link, 1), make(chan *link, links)
	for number := range links {
		t.release(&link{number: number})
	}
	return err
}

// acquire returns a link that can read a relation, for the caller alone until it calls release.
func (t *Turns) acquire(r *Relation, workers int, giveUp <-chan struct{}) (*link, error) {
	t.begun.Do(func() { t.beginning = t.start(workers) })
	if t.beginning != nil {
		return nil, t.beginning
	}
	others := t.idleOther
	if !r.IsShared() {
		others = nil
	}
	t.waiting.Add(1)
	defer t.waiting.Add(-1)
	select {
	case l := <-t.idleFirst:
		return l, nil
	case l := <-others:
		return l, nil
	case <-giveUp:
	case <-t.Context.Done():
	}
	return nil, context.Canceled
}

func (t *Turns) release(l *link) {
	if l.number == 0 {
		t.idleFirst <- l
	} else {
		t.idleOther <- l
	}
}
