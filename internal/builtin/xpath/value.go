package xpath

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr/cast"
)

// Value is a result: Nodes, a string, a number or a boolean. Each converts to the last three.
type Value interface {
	Bool() bool
	Number() float64
	String() string
}

// Nodes is a set of nodes, in the document's order.
type Nodes []*Node

type (
	text    string
	number  float64
	boolean bool
)

// Bool reports whether there is any node.
func (n Nodes) Bool() bool { return len(n) > 0 }

// Number returns String as a number, or NaN.
func (n Nodes) Number() float64 { return text(n.String()).Number() }

// String returns the text within the first node.
func (n Nodes) String() string {
	if len(n) == 0 {
		return ""
	}
	return n[0].content()
}

var numeral = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)$`)

func (t text) Bool() bool     { return t != "" }
func (t text) String() string { return string(t) }
func (t text) Number() float64 {
	trimmed := strings.TrimFunc(string(t), isSpace)
	if !numeral.MatchString(trimmed) {
		return math.NaN()
	}
	f, _ := strconv.ParseFloat(trimmed, 64) // out of range, it is an infinity
	return f
}

func isSpace(r rune) bool { return r == ' ' || r == '\t' || r == '\r' || r == '\n' }

func (n number) Bool() bool      { return n != 0 && !math.IsNaN(float64(n)) }
func (n number) Number() float64 { return float64(n) }
func (n number) String() string {
	java := string(cast.AppendDouble(nil, float64(n)))
	digits, ok := new(big.Rat).SetString(java)
	if !ok {
		return java // NaN or an infinity
	}
	scale, _ := digits.FloatPrec()
	return digits.FloatString(scale)
}

func (b boolean) Bool() bool     { return bool(b) }
func (b boolean) String() string { return strconv.FormatBool(bool(b)) }
func (b boolean) Number() float64 {
	if b {
		return 1
	}
	return 0
}

func is[T Value](v Value) bool {
	_, ok := v.(T)
	return ok
}

// anyItem reports whether test holds for any of what v stands for in a comparison with other:
// a set is each of its nodes, unless it meets a boolean. Test reads the partner too.
func anyItem(v, other, partner Value, test func(item Value) bool) bool {
	nodes, ok := v.(Nodes)
	if ok && !is[boolean](other) {
		besides, _ := partner.(text)
		return slices.ContainsFunc(nodes, func(n *Node) bool {
			n.doc.work(len(besides))
			return test(text(n.content()))
		})
	}
	if ok {
		v = boolean(v.Bool())
	}
	return test(v)
}

// comparison returns the operator that holds if test does for any pair of items.
func comparison(test func(a, b Value) bool) func(a, b Value) Value {
	return func(a, b Value) Value {
		return boolean(anyItem(a, b, b, func(x Value) bool {
			return anyItem(b, a, x, func(y Value) bool { return test(x, y) })
		}))
	}
}

func equal(a, b Value) bool {
	switch {
	case is[boolean](a) || is[boolean](b):
		return a.Bool() == b.Bool()
	case is[number](a) || is[number](b):
		return a.Number() == b.Number()
	}
	return a.String() == b.String()
}

// operators has the binary operators on values, loosest first.
var operators = []map[string]func(a, b Value) Value{
	{"or": func(a, b Value) Value { return boolean(a.Bool() || b.Bool()) }},
	{"and": func(a, b Value) Value { return boolean(a.Bool() && b.Bool()) }},
	{"=": comparison(equal), "!=": comparison(func(a, b Value) bool { return !equal(a, b) })},
	{
		"<":  comparison(func(a, b Value) bool { return a.Number() < b.Number() }),
		"<=": comparison(func(a, b Value) bool { return a.Number() <= b.Number() }),
		">":  comparison(func(a, b Value) bool { return a.Number() > b.Number() }),
		">=": comparison(func(a, b Value) bool { return a.Number() >= b.Number() }),
	},
	{
		"+": func(a, b Value) Value { return number(a.Number() + b.Number()) },
		"-": func(a, b Value) Value { return number(a.Number() - b.Number()) },
	},
	{
		"*":   func(a, b Value) Value { return number(a.Number() * b.Number()) },
		"div": func(a, b Value) Value { return number(a.Number() / b.Number()) },
		"mod": func(a, b Value) Value { return number(math.Mod(a.Number(), b.Number())) },
	},
}
