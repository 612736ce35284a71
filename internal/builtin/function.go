// Package builtin is how SQL functions are declared and bound to a call. Each
// subfolder holds families of them, one file a family and one declaration a
// function. It is not offered to users and may change.
package builtin

import (
	"maps"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/types"
)

// Kind says where a function may be called.
type Kind uint8

// The kinds of function, each with what its Bind returns.
const (
	Scalar    Kind = iota // any scalar expression
	Aggregate             // an *expr.Aggregate, or a scalar expression over one or more
	Window                // an *expr.Analytic
	Generator             // an *expr.Generator
)

// Clauses is a set of the optional parts of a call.
type Clauses uint8

// The clauses that only some functions take. Any aggregate takes DISTINCT and
// FILTER, which the analyzer sets on each *expr.Aggregate that Bind returns.
const (
	IgnoreNulls Clauses = 1 << iota
	WithinGroup
	NamedArguments // by the names in Params
	SpareArguments // any beyond Params, which have no effect
)

// Func declares a function.
type Func struct {
	Name    string
	Aliases []string
	// Params is the signature, as in "str, pos[, len]" or "sep, str...". It gives
	// the number of arguments allowed, their names, and the usage line.
	Params string
	Help   string // one sentence
	Kind   Kind
	Takes  Clauses
	// NotInSelect keeps a generator out of select lists: Spark has it only as a table function.
	NotInSelect bool
	// Swell is the [expr.Function.Swell] of a function that takes more memory than is usual.
	Swell int
	// Bind checks and casts the arguments of one call and returns its expression.
	// Most are made with [Overloads].
	Bind func(c *Call) (expr.Expr, error)

	// Family is the heading that the function is listed under; Register sets it.
	Family string
}

var registry = map[string]*Func{}

// Register adds a family of functions. It is called only from init.
func Register(family string, funcs ...Func) {
	for i := range funcs {
		f := &funcs[i]
		f.Family = family
		for _, name := range append([]string{f.Name}, f.Aliases...) {
			if registry[name] != nil {
				panic("builtin: " + name + " is declared twice")
			}
			registry[name] = f
		}
	}
}

// Lookup returns the function with a name or alias, given in lower case, or nil.
func Lookup(name string) *Func { return registry[name] }

// Names returns every name and alias, in order.
func Names() []string { return slices.Sorted(maps.Keys(registry)) }

// Param is one parameter of a function.
type Param struct {
	Name     string
	Optional bool
	Repeated bool
}

// Parameters returns what Params describes.
func (f *Func) Parameters() []Param {
	var params []Param
	required, optional, _ := strings.Cut(f.Params, "[")
	for i, part := range [...]string{required, optional} {
		for name := range strings.FieldsFuncSeq(part, func(r rune) bool { return strings.ContainsRune("[], ", r) }) {
			name, repeated := strings.CutSuffix(name, "...")
			params = append(params, Param{Name: name, Optional: i == 1, Repeated: repeated})
		}
	}
	return params
}

// Resolve checks the number of arguments, binds the call, and leaves its column name in c.Text.
func (f *Func) Resolve(c *Call) (expr.Expr, error) {
	least, params := 0, f.Parameters()
	for _, p := range params {
		if !p.Optional {
			least++
		}
	}
	if n := len(c.Args); n < least || n > len(params) && f.Takes&SpareArguments == 0 && (len(params) == 0 || !params[len(params)-1].Repeated) {
		return nil, c.Pos.Locate(types.Errorf("WRONG_NUM_ARGS.WITHOUT_SUGGESTION",
			"%s is called as %s(%s), but got %d arguments", c.Name, c.Name, f.Params, n))
	}
	c.Func = f
	if c.Texts == nil {
		c.Texts = make([]string, len(c.Args))
	}
	e, err := f.Bind(c)
	if err != nil {
		return nil, c.Pos.Locate(err)
	}
	if c.Text == "" && !c.ExactText {
		c.Text = c.Name + "(" + strings.Join(c.Texts, ", ") + ")"
	}
	return e, nil
}
