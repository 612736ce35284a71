package xpath

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// Expression is a compiled XPath. Goroutines can share it.
type Expression struct {
	evaluate func(place) Value
	isNodes  bool
}

// place is where an expression is evaluated: a node, and its position from 1 among some.
type place struct {
	node           *Node
	position, size int
}

// Evaluate returns the expression's value on a document. It calls checkpoint often, and ends with any error of that.
// It takes at most 100 bytes for each byte of the document, and a few megabytes besides.
func (e Expression) Evaluate(document string, checkpoint func() error) (_ Value, err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case abort:
			err = r.err
		default:
			panic(r)
		}
	}()
	root, err := parseDocument(document, newMeter(len(document), checkpoint))
	if err != nil {
		return nil, types.Errorf("INVALID_PARAMETER_VALUE.XML", "%.100q is no XML document: %w", document, err)
	}
	defer root.doc.stop() // The caller may still read the text of nodes.
	return place{root, 1, 1}.evaluate(e), nil
}

const name = `[\pL_][\pL\pN\pM_.\-]*`

var (
	tokenSyntax = regexp.MustCompile(`"[^"]*"|'[^']*'|\d+\.?\d*|\.\d+|` + name + `(?::(?:` + name + `|\*))?|\.\.|::|//|[!<>]=|\S`)
	nameSyntax  = regexp.MustCompile(`^` + name)
)

// compiler is a recursive descent. After an error it has no tokens left, so it unwinds by itself.
type compiler struct {
	tokens []string
	depth  int
	err    error
}

// The limits of an expression. Each operator of a chain is a level of recursion when it is evaluated.
const (
	maxBytes  = 1 << 20
	maxTokens = 10_000
)

// Compile reads an expression.
func Compile(text string) (Expression, error) {
	var c compiler
	if len(text) <= maxBytes {
		c.tokens = tokenSyntax.FindAllString(text, maxTokens+1)
	}
	if len(text) > maxBytes || len(c.tokens) > maxTokens {
		return Expression{}, types.Errorf("XPATH_TOO_COMPLEX", "an XPath may have %d bytes and %d tokens", maxBytes, maxTokens)
	}
	e := c.binary(0)
	if len(c.tokens) > 0 {
		c.fail("%s is out of place", c.peek(0))
	}
	if c.err != nil {
		return e, types.Errorf("INVALID_PARAMETER_VALUE.XPATH", "%.100q is no XPath: %w", text, c.err)
	}
	return e, nil
}

func (c *compiler) fail(format string, args ...any) {
	if c.tokens = nil; c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
}

func (c *compiler) peek(ahead int) string {
	if ahead < len(c.tokens) {
		return c.tokens[ahead]
	}
	return ""
}

func (c *compiler) take() string {
	token := c.peek(0)
	c.tokens = c.tokens[min(1, len(c.tokens)):]
	return token
}

func (c *compiler) accept(token string) bool { return c.peek(0) == token && c.take() == token }

func (c *compiler) expect(token string) {
	if !c.accept(token) {
		c.fail("%s is missing", token)
	}
}

func (c *compiler) nodes(e Expression) func(place) Nodes {
	if !e.isNodes {
		c.fail("a value stands where nodes are needed")
	}
	return func(at place) Nodes { return at.evaluate(e).(Nodes) }
}

func selecting(f func(place) Nodes) Expression {
	return Expression{func(at place) Value { return f(at) }, true}
}

// binary reads the operators from a level on.
func (c *compiler) binary(level int) Expression {
	if level == len(operators) {
		return c.unary()
	}
	e := c.binary(level + 1)
	for operators[level][c.peek(0)] != nil {
		apply, left, right := operators[level][c.take()], e, c.binary(level+1)
		e = Expression{evaluate: func(at place) Value { return apply(at.evaluate(left), at.evaluate(right)) }}
	}
	return e
}

// unary: '-' unary | path ('|' path)*
func (c *compiler) unary() Expression {
	if c.depth++; c.depth > maxDepth {
		c.fail("it nests deeper than %d", maxDepth)
	}
	defer func() { c.depth-- }()
	if c.accept("-") {
		e := c.unary()
		return Expression{evaluate: func(at place) Value { return number(-at.evaluate(e).Number()) }}
	}
	e := c.path()
	for c.accept("|") {
		left, right := c.nodes(e), c.nodes(c.path())
		e = selecting(func(at place) Nodes { return inOrder(append(left(at), right(at)...)) })
	}
	return e
}

var nodeTypes = map[string]nodeKind{"node": rootNode, "text": textNode, "comment": commentNode, "processing-instruction": instructionNode}

// path: ('/' | primary predicate* | step) (('/' | '//') step)*
func (c *compiler) path() Expression {
	e, isPrimary := c.primary()
	switch {
	case isPrimary && c.peek(0) == "[":
		from, keep := c.nodes(e), c.predicates()
		e = selecting(func(at place) Nodes { return keep(from(at)) })
	case isPrimary:
	case c.peek(0) == "/" || c.peek(0) == "//":
		e = selecting(func(at place) Nodes { return Nodes{at.node.doc.nodes[0]} })
		if next := c.peek(1); c.peek(0) == "/" && !nameSyntax.MatchString(next) && !slices.Contains([]string{"*", "@", ".", ".."}, next) {
			c.take()
		}
	default:
		step := c.step()
		e = selecting(func(at place) Nodes { return inOrder(step(at.node)) })
	}
	for c.peek(0) == "/" || c.peek(0) == "//" {
		if c.take() == "//" {
			e = c.follow(e, axes["descendant-or-self"])
		}
		e = c.follow(e, c.step())
	}
	return e
}

func (c *compiler) follow(e Expression, step axis) Expression {
	from := c.nodes(e)
	return selecting(func(at place) (all Nodes) {
		origins, doc := from(at), at.node.doc
		before := doc.held
		for _, n := range origins {
			doc.hold(before + nodeBytes*len(all))
			if all = append(all, step(n)...); len(all) > 2*len(n.doc.nodes) {
				all = inOrder(all) // repeats would take memory by the square
			}
		}
		return inOrder(all)
	})
}

// primary: string | number | '(' expression ')' | name '(' arguments ')'
func (c *compiler) primary() (Expression, bool) {
	constant := func(v Value) (Expression, bool) { return Expression{evaluate: func(place) Value { return v }}, true }
	_, isType := nodeTypes[c.peek(0)]
	switch token := c.peek(0); {
	case isString(token):
		return constant(text(c.take()[1 : len(token)-1]))
	case numeral.MatchString(token):
		return constant(number(text(c.take()).Number()))
	case c.accept("("):
		defer c.expect(")")
		return c.binary(0), true
	case c.peek(1) == "(" && !isType:
		return c.call(), true
	}
	return Expression{}, false
}

func isString(token string) bool { return len(token) > 1 && (token[0] == '"' || token[0] == '\'') }

func (c *compiler) call() Expression {
	called := c.take()
	var args []Expression
	for c.expect("("); c.err == nil && !c.accept(")"); args = append(args, c.binary(0)) {
		if args != nil {
			c.expect(",")
		}
	}
	f, known := functions[called]
	switch {
	case !known || len(args) < f.least || len(args) > f.most:
		c.fail("there is no function %s of %d arguments", called, len(args))
	case len(args) == 0 && f.most == 1:
		args = append(args, selecting(func(at place) Nodes { return Nodes{at.node} }))
	case f.takesNodes:
		c.nodes(args[0])
	}
	return Expression{evaluate: func(at place) Value {
		values := make([]Value, len(args))
		for i, arg := range args {
			values[i] = at.evaluate(arg)
		}
		return f.apply(at, values)
	}}
}

// step: '.' | '..' | ('@' | axis '::')? test predicate*
func (c *compiler) step() axis {
	direction := "child"
	switch {
	case c.accept("."):
		return axes["self"]
	case c.accept(".."):
		return axes["parent"]
	case c.accept("@"):
		direction = "attribute"
	case c.peek(1) == "::":
		direction = c.take()
		c.take()
	}
	along := axes[direction]
	if along == nil {
		c.fail("the axis %s is not supported", direction)
	}
	matches, keep := c.test(direction), c.predicates()
	return func(n *Node) Nodes {
		n.doc.work(operatorSteps)
		found := slices.DeleteFunc(along(n), func(m *Node) bool { return !matches(m) })
		return keep(tight(found))
	}
}

// test: '*' | name | type '(' string? ')'
func (c *compiler) test(direction string) func(*Node) bool {
	wanted, kind := c.take(), elementNode
	if direction == "attribute" {
		kind = attributeNode
	}
	if typed, ok := nodeTypes[wanted]; ok && c.accept("(") {
		if wanted, kind = "*", typed; kind == instructionNode && isString(c.peek(0)) {
			wanted = strings.Trim(c.take(), `"'`)
		}
		c.expect(")")
	} else if wanted != "*" && !nameSyntax.MatchString(wanted) {
		c.fail("a name is missing")
	}
	return func(n *Node) bool {
		return kind == rootNode || n.kind == kind && (wanted == "*" || n.name.Local == wanted)
	}
}

// predicates: ('[' expression ']')*
func (c *compiler) predicates() func(Nodes) Nodes {
	var tests []Expression
	for c.accept("[") {
		tests = append(tests, c.binary(0))
		c.expect("]")
	}
	return func(list Nodes) Nodes {
		for i := 0; i < len(tests) && len(list) > 0; i++ {
			list = passing(list, tests[i])
		}
		return list
	}
}

// passing returns the nodes that a predicate holds for, in the memory of a list that is not empty.
func passing(list Nodes, test Expression) Nodes {
	kept, doc := list[:0], list[0].doc
	before := doc.held
	for i, n := range list {
		doc.hold(before + nodeBytes*len(list))
		v := place{n, i + 1, len(list)}.evaluate(test)
		if is[number](v) && v.Number() == float64(i+1) || !is[number](v) && v.Bool() {
			kept = append(kept, n)
		}
	}
	doc.hold(before)
	return tight(kept)
}
