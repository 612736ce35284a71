package xpath

import (
	"math"

	"github.com/gosql-engine/gosql/types"
)

// What one evaluation may take. A step is about the time of looking at a node or at a byte.
const (
	leastSteps   = 1 << 30
	stepsPerByte = 256 // of the document, on top of leastSteps
	leastHeld    = 4 << 20
	heldPerByte  = 16 // of the document, on top of leastHeld

	operatorSteps   = 16
	checkpointSteps = 1 << 16
	nodeBytes       = 8 // in a list
)

// meter counts the work of one evaluation and the bytes of the values that it holds. Nested
// predicates take exponential time, and each argument of a function may be as large as the document.
type meter struct {
	steps, mostSteps int64
	held, mostHeld   int
	checkpoint       func() error
	checked          int64 // the steps at the last checkpoint
}

// abort is the panic that ends an evaluation. It never leaves the package.
type abort struct{ err error }

func newMeter(documentBytes int, checkpoint func() error) meter {
	return meter{
		mostSteps: leastSteps + stepsPerByte*int64(documentBytes), mostHeld: leastHeld + heldPerByte*documentBytes,
		checkpoint: checkpoint,
	}
}

func (m *meter) work(steps int) {
	m.steps += int64(steps)
	if m.steps-m.checked < checkpointSteps {
		return
	}
	m.checked = m.steps
	if m.steps > m.mostSteps {
		panic(abort{types.Errorf("XPATH_TOO_COMPLEX", "the XPath takes over %d steps on this document", m.mostSteps)})
	}
	if err := m.checkpoint(); err != nil {
		panic(abort{err})
	}
}

// stop makes further work free.
func (m *meter) stop() { m.checked = math.MaxInt64 }

// hold sets the bytes that are held.
func (m *meter) hold(bytes int) {
	m.held = bytes
	if bytes > m.mostHeld {
		panic(abort{types.Errorf("XPATH_TOO_COMPLEX", "the XPath needs over %d bytes on this document", m.mostHeld)})
	}
}

// evaluate returns the value of e, which is held until that of the expression around it is known.
func (at place) evaluate(e Expression) Value {
	m := &at.node.doc.meter
	before := m.held
	v := e.evaluate(at)
	bytes := 0
	switch v := v.(type) {
	case Nodes:
		bytes = nodeBytes * len(v)
		m.work(len(v))
	case text:
		bytes = len(v)
		m.work(len(v))
	}
	m.work(operatorSteps)
	m.hold(before + bytes)
	return v
}
