package dsl

import (
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/sql/syntax"
)

// Start returns the frame of a relation that has no DataFrame as input.
func Start(e *engine.Engine, build func(*Builder) syntax.Relation) engine.Frame {
	b := NewBuilder(e)
	r := build(b)
	return e.Frame(r).Fail(b.Err)
}

// Then returns the frame of a relation that is built on f's, or f if that has an error.
func Then(f engine.Frame, build func(b *Builder, input syntax.Relation) syntax.Relation) engine.Frame {
	if f.Err() != nil {
		return f
	}
	b := NewBuilder(f.Engine())
	r := build(b, f.Relation())
	return f.With(r).Fail(b.Err)
}

// NewBuilder returns a builder for the user's current call.
func NewBuilder(e *engine.Engine) *Builder {
	return &Builder{Options: e.ParserOptions(), At: syntax.At{Position: Caller()}, engine: e}
}

// Input returns the relation of a further frame that a call takes.
func (b *Builder) Input(f engine.Frame) syntax.Relation {
	b.Fail(b.engine.CheckInput(f))
	return f.Relation()
}
