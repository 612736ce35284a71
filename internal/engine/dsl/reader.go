package dsl

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// Reader is the type behind dataframe.Reader: the frame of a *syntax.Read that has no paths yet.
type Reader struct{ frame engine.Frame }

// NewReader returns a reader with no settings.
func NewReader(e *engine.Engine) Reader { return Reader{e.Frame(&syntax.Read{})} }

// NewStreamReader returns a reader of streams, with no settings.
func NewStreamReader(e *engine.Engine) Reader { return Reader{e.Frame(&syntax.Read{Stream: true})} }

// With returns a reader with a changed copy of r's description.
func (r Reader) With(change func(*Builder, *syntax.Read)) Reader {
	return Reader{Then(r.frame, func(b *Builder, in syntax.Relation) syntax.Relation {
		read := *in.(*syntax.Read)
		change(b, &read)
		return &read
	})}
}

// Load returns the frame that reads the paths.
func (r Reader) Load(paths []string) engine.Frame {
	return r.With(func(b *Builder, read *syntax.Read) {
		read.At, read.Paths = b.At, slices.Clone(paths)
	}).frame
}

// SetOption returns a copy of options in which the key, in any letter case, has the value.
func (b *Builder) SetOption(options []syntax.Option, key string, value any) []syntax.Option {
	if kind := reflect.ValueOf(value).Kind(); kind != reflect.String && (kind < reflect.Bool || kind > reflect.Float64) {
		b.Fail(types.Errorf("INVALID_OPTIONS.NON_STRING_TYPE",
			"the option %s takes text, a number or a boolean, but got a %T", key, value))
	}
	others := slices.DeleteFunc(slices.Clone(options), func(o syntax.Option) bool { return strings.EqualFold(o.Key, key) })
	return append(others, syntax.Option{Key: key, Value: fmt.Sprint(value)})
}

// Table returns the frame of a table or view.
func (r Reader) Table(name string) engine.Frame {
	if r.frame.Err() != nil {
		return r.frame
	}
	b := NewBuilder(r.frame.Engine())
	read := r.frame.Relation().(*syntax.Read)
	table := &syntax.Table{At: b.At, Name: b.ObjectName(name), Options: read.Options, Stream: read.Stream}
	if read.Schema != nil {
		b.Fail(types.Errorf("INVALID_PARAMETER_VALUE", "a table has its own schema"))
	}
	if b.Err != nil {
		return r.frame.Fail(b.Err)
	}
	return r.frame.Engine().Table(table)
}
