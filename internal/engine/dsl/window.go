package dsl

import "github.com/gosql-engine/gosql/sql/syntax"

// Window is the type behind window.Spec.
type Window struct {
	partition, order []Column
	frame            *syntax.Frame
}

// PartitionBy returns w with other partition keys.
func (w Window) PartitionBy(keys []Column) Window {
	w.partition = keys
	return w
}

// OrderBy returns w with other sort keys.
func (w Window) OrderBy(keys []Column) Window {
	w.order = keys
	return w
}

// Within returns w with another frame.
func (w Window) Within(frame syntax.Frame) Window {
	w.frame = &frame
	return w
}

// Window returns a window's tree.
func (b *Builder) Window(w Window) *syntax.Window {
	n := &syntax.Window{At: b.At, Frame: w.frame}
	if len(w.partition) > 0 {
		n.PartitionBy = b.Exprs(w.partition)
	}
	if len(w.order) > 0 {
		n.OrderBy = b.Keys(w.order)
	}
	return n
}
