package javaregex

import (
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"
)

// direct matches most patterns several times faster than the linear engine. It backtracks, so it
// gives up after a number of steps in proportion to the text, and the linear engine takes over.
type direct struct {
	first    step
	anchored bool
	lead     string     // what every match starts with
	firsts   *[256]bool // if set, the bytes that a match may start with
	// run is the class that the pattern starts by repeating without limit, if it does.
	// Where no match starts at a run of it, none starts within that run either.
	run *runeClass

	text   string
	groups []int
	budget int
	rounds int // of the loops over groups that are under way
}

// step reports whether the rest of the pattern matches from a byte offset.
type step func(at int) bool

// newDirect returns nil for a pattern, in the standard library's syntax, that it does not take.
func newDirect(pattern string, groups int, lead string) *direct {
	const longest = 2000 // a step may call the next, so this bounds the stack
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || len(pattern) > longest {
		return nil
	}
	d := &direct{groups: make([]int, 2*groups+2), lead: lead}
	d.anchored = tree.Op == syntax.OpConcat && tree.Sub[0].Op == syntax.OpBeginText
	d.run = leadingRun(tree)
	if d.first = d.compile(tree, func(at int) bool { d.groups[1] = at; return true }); d.first == nil {
		return nil
	}
	return d
}

func leadingRun(re *syntax.Regexp) *runeClass {
	switch re.Op {
	case syntax.OpConcat, syntax.OpCapture:
		return leadingRun(re.Sub[0])
	case syntax.OpStar, syntax.OpPlus:
		return classOf(re.Sub[0])
	default:
		return nil
	}
}

// start begins a search of s.
func (d *direct) start(s string) { d.text, d.budget = s, 8*len(s)+256 }

// gaveUp reports whether what has been found since start means nothing.
func (d *direct) gaveUp() bool { return d.budget < 0 }

// find leaves in d.groups the first match at or after an offset.
func (d *direct) find(at int) bool {
	for k := range d.groups {
		d.groups[k] = -1
	}
	for ; at <= len(d.text) && !d.gaveUp() && (at == 0 || !d.anchored); at += d.width(at) {
		if d.lead != "" {
			skip := strings.Index(d.text[at:], d.lead)
			if at += skip; skip < 0 {
				break
			}
		} else if firsts, text := d.firsts, d.text; firsts != nil && !d.anchored {
			for at < len(text) && !firsts[text[at]] {
				at++
			}
		}
		if d.first(at) {
			d.groups[0] = at
			return true
		}
		if d.run != nil {
			at, _ = d.run.span(d.text, at, -1)
		}
	}
	return false
}

func (d *direct) width(at int) int {
	_, n := utf8.DecodeRuneInString(d.text[at:])
	return max(n, 1)
}

// compile returns the step that matches re and then next, or nil.
func (d *direct) compile(re *syntax.Regexp, next step) step {
	if next == nil {
		return nil
	}
	if class := classOf(re); class != nil {
		return d.repeat(class, 1, 1, next)
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpBeginText:
		return func(at int) bool { return at == 0 && next(at) }
	case syntax.OpEndText:
		return func(at int) bool { return at == len(d.text) && next(at) }
	case syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		wanted := re.Op == syntax.OpWordBoundary
		return func(at int) bool { return (d.isWord(at-1) != d.isWord(at)) == wanted && next(at) }
	case syntax.OpLiteral:
		if literal := string(re.Rune); re.Flags&syntax.FoldCase == 0 && !strings.ContainsRune(literal, utf8.RuneError) {
			return func(at int) bool { return strings.HasPrefix(d.text[at:], literal) && next(at+len(literal)) }
		}
		for i := len(re.Rune) - 1; i >= 0; i-- {
			next = d.compile(&syntax.Regexp{Op: syntax.OpLiteral, Flags: re.Flags, Rune: re.Rune[i : i+1]}, next)
		}
		return next
	case syntax.OpConcat:
		for i := len(re.Sub) - 1; i >= 0; i-- {
			next = d.compile(re.Sub[i], next)
		}
		return next
	case syntax.OpCapture:
		return d.mark(2*re.Cap, d.compile(re.Sub[0], d.mark(2*re.Cap+1, next)))
	case syntax.OpAlternate:
		choice := d.compile(re.Sub[len(re.Sub)-1], next)
		for i := len(re.Sub) - 2; i >= 0; i-- {
			choice = d.either(d.compile(re.Sub[i], next), choice)
		}
		return choice
	case syntax.OpQuest:
		if re.Flags&syntax.NonGreedy != 0 {
			return d.either(next, d.compile(re.Sub[0], next))
		}
		return d.either(d.compile(re.Sub[0], next), next)
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		return d.loop(re, next)
	default:
	}
	return nil
}

func (d *direct) isWord(at int) bool {
	return 0 <= at && at < len(d.text) && syntax.IsWordChar(rune(d.text[at]))
}

func (d *direct) either(first, second step) step {
	if first == nil || second == nil {
		return nil
	}
	return func(at int) bool {
		d.budget--
		return d.budget >= 0 && (first(at) || second(at))
	}
}

// mark records where a group starts or ends.
func (d *direct) mark(slot int, next step) step {
	if next == nil {
		return nil
	}
	return func(at int) bool {
		before := d.groups[slot]
		if d.groups[slot] = at; next(at) {
			return true
		}
		d.groups[slot] = before
		return false
	}
}

func (d *direct) loop(re *syntax.Regexp, next step) step {
	class, least, most := classOf(re.Sub[0]), re.Min, re.Max
	if re.Op != syntax.OpRepeat {
		least, most = int(re.Op-syntax.OpStar), -1 // OpPlus follows OpStar.
	}
	switch {
	case class == nil:
		return d.groupLoop(re, least, most, next)
	case re.Flags&syntax.NonGreedy == 0:
		return d.repeat(class, least, most, next)
	}
	return func(at int) bool {
		for n := 0; n < least || !next(at); n++ {
			end, taken := class.span(d.text, at, 1)
			if at, d.budget = end, d.budget-1; taken == 0 || n == most || d.budget < 0 {
				return false
			}
		}
		return true
	}
}

// groupLoop repeats more than a single character. Each round deepens the stack, so it gives up after some.
func (d *direct) groupLoop(re *syntax.Regexp, least, most int, next step) step {
	const mostRounds = 200
	greedy := re.Flags&syntax.NonGreedy == 0
	var body step
	var done int // the rounds so far, since the loop was last entered
	round := func(at int) bool {
		if d.budget--; d.rounds == mostRounds {
			d.budget = -1
		}
		if d.gaveUp() {
			return false
		}
		n := done
		if !greedy && n >= least && next(at) {
			return true
		}
		if n != most {
			done, d.rounds = n+1, d.rounds+1
			found := body(at)
			if d.rounds--; found {
				return true
			}
		}
		found := greedy && n >= least && next(at)
		done = n
		return found
	}
	if body = d.compile(re.Sub[0], round); body == nil {
		return nil
	}
	return func(at int) bool {
		outer := done
		done = 0
		found := round(at)
		done = outer
		return found
	}
}

// repeat takes as many characters of a class as it may, and then gives them back one by one.
func (d *direct) repeat(class *runeClass, least, most int, next step) step {
	return func(at int) bool {
		end, n := class.span(d.text, at, most)
		for d.budget -= n; n >= least && d.budget >= 0; n-- {
			if next(end) {
				return true
			}
			_, width := utf8.DecodeLastRuneInString(d.text[at:end])
			end -= width
		}
		return false
	}
}

// runeClass is a set of characters.
type runeClass struct {
	ascii  [utf8.RuneSelf]bool
	ranges []rune // first and last, in pairs
}

// classOf returns the characters of a pattern that matches exactly one, or nil.
func classOf(re *syntax.Regexp) *runeClass {
	c := &runeClass{}
	switch {
	case re.Op == syntax.OpCharClass:
		c.ranges = re.Rune
	case re.Op == syntax.OpAnyChar:
		c.ranges = []rune{0, unicode.MaxRune}
	case re.Op == syntax.OpAnyCharNotNL:
		c.ranges = []rune{0, '\n' - 1, '\n' + 1, unicode.MaxRune}
	case re.Op == syntax.OpLiteral && len(re.Rune) == 1:
		r := re.Rune[0]
		c.ranges = []rune{r, r}
		for other := unicode.SimpleFold(r); other != r && re.Flags&syntax.FoldCase != 0; other = unicode.SimpleFold(other) {
			c.ranges = append(c.ranges, other, other)
		}
	default:
		return nil
	}
	for r := range c.ascii {
		c.ascii[r] = c.has(rune(r))
	}
	return c
}

func (c *runeClass) has(r rune) bool {
	for i := 0; i < len(c.ranges); i += 2 {
		if c.ranges[i] <= r && r <= c.ranges[i+1] {
			return true
		}
	}
	return false
}

// span returns the end of the run of c's characters at an offset, and how many they are: at most most, unless that is negative.
func (c *runeClass) span(s string, at, most int) (end, n int) {
	for ; at < len(s) && n != most; n++ {
		if b := s[at]; b < utf8.RuneSelf {
			if !c.ascii[b] {
				break
			}
			at++
			continue
		}
		r, width := utf8.DecodeRuneInString(s[at:])
		if !c.has(r) {
			break
		}
		at += width
	}
	return at, n
}
