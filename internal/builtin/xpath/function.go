package xpath

import (
	"math"
	"strings"
	"unicode/utf8"
)

// function is one of XPath's core functions. One that takes 0 or 1 arguments gets the context node for none.
type function struct {
	least, most int
	takesNodes  bool
	apply       func(at place, args []Value) Value
}

func unary(least int, f func(Value) Value) function {
	return function{least: least, most: 1, apply: func(_ place, args []Value) Value { return f(args[0]) }}
}

func ofNodes(least int, f func(Nodes) Value) function {
	return function{least: least, most: 1, takesNodes: true, apply: func(_ place, args []Value) Value { return f(args[0].(Nodes)) }}
}

func ofName(f func(*Node) string) function {
	return ofNodes(0, func(list Nodes) Value {
		if len(list) == 0 {
			return text("")
		}
		return text(f(list[0]))
	})
}

func ofStrings(f func(a, b string) Value) function {
	return function{least: 2, most: 2, apply: func(_ place, args []Value) Value { return f(args[0].String(), args[1].String()) }}
}

func rounding(f func(float64) float64) function {
	return unary(1, func(v Value) Value { return number(f(v.Number())) })
}

func round(f float64) float64 { return math.Copysign(math.Floor(f+0.5), f) }

var functions = map[string]function{
	"true":             {apply: func(place, []Value) Value { return boolean(true) }},
	"false":            {apply: func(place, []Value) Value { return boolean(false) }},
	"position":         {apply: func(at place, _ []Value) Value { return number(at.position) }},
	"last":             {apply: func(at place, _ []Value) Value { return number(at.size) }},
	"count":            ofNodes(1, func(list Nodes) Value { return number(len(list)) }),
	"sum":              ofNodes(1, sum),
	"name":             ofName(func(n *Node) string { return qualified(n.name) }),
	"local-name":       ofName(func(n *Node) string { return n.name.Local }),
	"namespace-uri":    ofName(func(*Node) string { return "" }),
	"string":           unary(0, func(v Value) Value { return text(v.String()) }),
	"number":           unary(0, func(v Value) Value { return number(v.Number()) }),
	"boolean":          unary(1, func(v Value) Value { return boolean(v.Bool()) }),
	"not":              unary(1, func(v Value) Value { return boolean(!v.Bool()) }),
	"string-length":    unary(0, func(v Value) Value { return number(len([]rune(v.String()))) }),
	"normalize-space":  unary(0, normalizeSpace),
	"floor":            rounding(math.Floor),
	"ceiling":          rounding(math.Ceil),
	"round":            rounding(round),
	"starts-with":      ofStrings(func(a, b string) Value { return boolean(strings.HasPrefix(a, b)) }),
	"contains":         ofStrings(func(a, b string) Value { return boolean(strings.Contains(a, b)) }),
	"substring-before": ofStrings(func(a, b string) Value { return text(a[:max(strings.Index(a, b), 0)]) }),
	"substring-after": ofStrings(func(a, b string) Value {
		_, after, _ := strings.Cut(a, b)
		return text(after)
	}),
	"concat":    {least: 2, most: math.MaxInt, apply: concat},
	"substring": {least: 2, most: 3, apply: substring},
	"translate": {least: 3, most: 3, apply: translate},
	"lang":      unary(1, func(Value) Value { return boolean(false) }), // xml:lang is a matter of namespaces
}

func sum(list Nodes) Value {
	var total float64
	for _, n := range list {
		total += text(n.content()).Number()
	}
	return number(total)
}

func concat(at place, args []Value) Value {
	parts, doc := make([]string, len(args)), at.node.doc
	for i, arg := range args {
		parts[i] = arg.String()
		doc.hold(doc.held + len(parts[i]))
	}
	return text(strings.Join(parts, ""))
}

func normalizeSpace(v Value) Value {
	var all strings.Builder
	for word := range strings.FieldsFuncSeq(v.String(), isSpace) {
		if all.Len() > 0 {
			all.WriteByte(' ')
		}
		all.WriteString(word)
	}
	return text(all.String())
}

func substring(_ place, args []Value) Value {
	from, to, position := round(args[1].Number()), math.Inf(1), 0.0
	if len(args) == 3 {
		to = from + round(args[2].Number())
	}
	return text(strings.Map(func(r rune) rune {
		if position++; from <= position && position < to {
			return r
		}
		return -1
	}, args[0].String()))
}

func translate(at place, args []Value) Value {
	replacements, to := map[rune]rune{}, args[2].String()
	for _, r := range args[1].String() {
		replacement, size := utf8.DecodeRuneInString(to)
		if size == 0 {
			replacement = -1 // drops the character
		}
		to = to[size:]
		if _, ok := replacements[r]; !ok {
			replacements[r] = replacement
		}
	}
	at.node.doc.work(operatorSteps * len(replacements))
	return text(strings.Map(func(r rune) rune {
		if replacement, ok := replacements[r]; ok {
			return replacement
		}
		return r
	}, args[0].String()))
}
