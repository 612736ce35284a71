package document

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/format/record/json"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

func bindGetJSONObject(c *builtin.Call) (expr.Expr, error) {
	err := c.ExpectAsIs(builtin.String)
	call := perWorker(c, types.StringType, "", func() expr.Kernel {
		w := pathWalker{Scanner: jsontext.Scanner{Syntax: hiveSyntax}}
		parse := lastParsed(shortPaths(parseJSONPath))
		return builtin.Rows(func(out *vector.Vector, args []*vector.Vector, i int) error {
			path, err := parse(args[1].Str(i))
			if err != nil {
				return err
			}
			w.Reset(args[0].Str(i))
			if w.out = w.out[:0]; !w.walk(path, bare) || w.Failed() {
				return builtin.ErrNull
			}
			out.SetBytes(i, w.out[:len(w.out)-1])
			return nil
		})
	})
	call.Fn.Total = true
	return call, err
}

// pathStep is a key, an index, or every element.
type pathStep struct {
	key   string
	index int
}

const (
	byKey        = -1
	everyElement = -2
)

var stepSyntax = regexp.MustCompile(`^(?:\[\s*(\d+|\*)\]|\.\s*([^.\[]+)|\['\s*([^']+)'\])`)

// parseJSONPath returns builtin.ErrNull for a text that is no path. As in Spark, .* is one that matches nothing.
func parseJSONPath(text string) ([]pathStep, error) {
	rest, ok := strings.CutPrefix(text, "$")
	var path []pathStep
	for ok && rest != "" {
		parts := stepSyntax.FindStringSubmatch(rest)
		if parts == nil || strings.HasPrefix(parts[2], "*") || parts[3] == "*" {
			return nil, builtin.ErrNull
		}
		step := pathStep{parts[2] + parts[3], byKey}
		if parts[1] == "*" {
			step.index = everyElement
		} else if parts[1] != "" {
			step.index, _ = strconv.Atoi(parts[1]) // the largest int is past any array's end too
		}
		path, rest = append(path, step), rest[len(parts[0]):]
	}
	if !ok {
		return nil, builtin.ErrNull
	}
	return path, nil
}

// style is how the values that a path reaches are printed.
type style uint8

const (
	bare      style = iota // a string loses its quotes, and a lone match its brackets
	quoted                 // as JSON
	flattened              // an array gives its elements
)

type pathWalker struct {
	jsontext.Scanner
	out []byte // each value is followed by a comma
}

// walk reads the next value, prints what the path reaches in it, and reports whether that is anything.
func (w *pathWalker) walk(path []pathStep, how style) (found bool) {
	switch kind := w.Peek(); {
	case len(path) == 0 && kind == jsontext.String && how == bare:
		w.out = append(append(w.out, w.Text()...), ',')
		return true
	case len(path) == 0 && kind == jsontext.Array && how == flattened:
		return w.walkElements(nil, how) > 0
	case len(path) == 0:
		if text := w.Compact(); text != "" {
			w.out = append(append(w.out, text...), ',')
		} else {
			w.out = append(json.AppendValue(w.out, &w.Scanner), ',')
		}
		return true
	case kind == jsontext.Object && path[0].index == byKey:
		for w.Enter(); w.FindMember(path[0].key); {
			if !found && w.Peek() != jsontext.Null {
				found = w.walk(path[1:], how)
			} else {
				w.Skip()
			}
		}
	case kind == jsontext.Array && path[0].index == everyElement:
		return w.walkEvery(path[1:], how)
	case kind == jsontext.Array && path[0].index >= 0:
		if startsWithEvery(path[1:]) {
			how = quoted
		}
		w.Enter()
		for n := 0; w.NextElement(); n++ {
			if n == path[0].index {
				found = w.walk(path[1:], how)
				w.SkipRest()
				break
			}
			w.Skip()
		}
	default:
		w.Skip()
	}
	return found
}

func startsWithEvery(path []pathStep) bool { return len(path) > 0 && path[0].index == everyElement }

// walkEvery follows [*] and then the rest of a path.
func (w *pathWalker) walkEvery(rest []pathStep, how style) bool {
	start, unwraps := len(w.out), how != quoted
	if startsWithEvery(rest) {
		rest, how, unwraps = rest[1:], flattened, false
	}
	w.out = append(w.out, '[')
	matches := w.walkElements(rest, max(how, quoted))
	switch {
	case unwraps && matches == 0:
		w.out = w.out[:start]
	case unwraps && matches == 1:
		w.out = append(w.out[:start], w.out[start+1:]...)
	default:
		w.out = append(bytes.TrimSuffix(w.out, []byte(",")), ']', ',')
	}
	return matches > 0
}

func (w *pathWalker) walkElements(path []pathStep, how style) (matches int) {
	for w.Enter(); w.NextElement(); {
		if w.walk(path, how) {
			matches++
		}
	}
	return matches
}
