package javaregex

import (
	"encoding/binary"
	"maps"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// automaton tells whether a text has a match, with one look-up for each character. It is a deterministic
// automaton for the linear engine's program, whose states are made when a text first leads to them.
type automaton struct {
	program  *syntax.Prog
	lead     string // what every match starts with
	anchored bool

	// Characters are in one class if the program cannot tell them apart. A last class stands for the end of the text.
	firsts  []rune // of each class, in order
	ascii   [utf8.RuneSelf]uint16
	classes int

	// A state is known by where its row of next starts. The row has the following state for each class.
	next    []int32
	states  []state
	numbers map[state]int32
	grow    func(bytes int64) error
}

// state is the instructions that wait for a character, two bytes each, and a character like the one before.
type state struct {
	waiting string
	before  rune
}

// What next may hold besides a state.
const (
	unknown int32 = -1 - iota
	matched
	failed
	tooLarge
)

// The limits of an automaton. Patterns seldom need over a hundred states.
const (
	maxInstructions = 2000
	maxClasses      = 2000
	maxTransitions  = 1 << 16
	maxStates       = 2000
)

// newAutomaton returns nil for a program that is too large. Grow is asked for the memory of each state.
func newAutomaton(program *syntax.Prog, grow func(bytes int64) error) *automaton {
	if len(program.Inst) > maxInstructions {
		return nil
	}
	a := &automaton{program: program, firsts: classBounds(program), numbers: map[state]int32{}, grow: grow}
	if a.classes = len(a.firsts) + 1; a.classes > maxClasses {
		return nil
	}
	a.lead, _ = program.Prefix()
	a.anchored = program.StartCond()&syntax.EmptyBeginText != 0
	for r := range a.ascii {
		a.ascii[r] = uint16(a.classOf(rune(r)))
	}
	if a.number(state{before: end}) != 0 {
		return nil
	}
	return a
}

// classBounds returns the characters at which an instruction, or the test for a word's edge, changes its answer.
func classBounds(program *syntax.Prog) []rune {
	bounds := map[rune]bool{0: true}
	add := func(ranges ...rune) {
		for i := 0; i < len(ranges) && len(bounds) <= maxClasses; i += 2 {
			bounds[ranges[i]], bounds[ranges[i+1]+1] = true, true
		}
	}
	add('\n', '\n', '0', '9', 'A', 'Z', '_', '_', 'a', 'z')
	for _, inst := range program.Inst {
		if len(inst.Rune) != 1 {
			add(inst.Rune...)
			continue
		}
		r := inst.Rune[0]
		add(r, r)
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			add(other, other)
		}
	}
	return slices.Sorted(maps.Keys(bounds))
}

func (a *automaton) classOf(r rune) int {
	after, _ := slices.BinarySearch(a.firsts, r+1)
	return after - 1
}

// search returns matched, failed, or tooLarge if it needs more states than it may have.
func (a *automaton) search(s string) int32 {
	at := 0
	if a.lead != "" {
		if at = strings.Index(s, a.lead); at < 0 {
			return failed
		}
	}
	current, table := int32(0), a.next
	for {
		for ; at < len(s) && s[at] < utf8.RuneSelf; at++ {
			next := table[int(current)+int(a.ascii[s[at]])]
			if next < 0 {
				break
			}
			current = next
		}
		class, width := a.classes-1, 0
		if at < len(s) {
			class, width = a.classAt(s[at:])
		}
		next := table[int(current)+class]
		if next == unknown {
			next = a.follow(a.states[int(current)/a.classes], class)
			table = a.next
			table[int(current)+class] = next
		}
		if next < 0 {
			return next
		}
		current, at = next, at+width
	}
}

func (a *automaton) classAt(s string) (class, width int) {
	if s[0] < utf8.RuneSelf {
		return int(a.ascii[s[0]]), 1
	}
	r, width := utf8.DecodeRuneInString(s)
	return a.classOf(r), width
}

// follow works out where a character of the class leads.
func (a *automaton) follow(from state, class int) int32 {
	r := end
	if class < len(a.firsts) {
		r = a.firsts[class]
	}
	pending := []uint32{uint32(a.program.Start)} // A match may start anywhere.
	for i := 0; i < len(from.waiting); i += 2 {
		pending = append(pending, uint32(binary.LittleEndian.Uint16([]byte(from.waiting[i:i+2]))))
	}
	takers, matches := reach(a.program, pending, syntax.EmptyOpContext(from.before, r))
	if matches {
		return matched
	}
	var outs []uint32
	for _, inst := range takers {
		if inst.MatchRune(r) {
			outs = append(outs, inst.Out)
		}
	}
	if r == end || outs == nil && a.anchored {
		return failed
	}
	slices.Sort(outs)
	var waiting []byte
	for _, out := range slices.Compact(outs) {
		waiting = binary.LittleEndian.AppendUint16(waiting, uint16(out))
	}
	switch {
	case syntax.IsWordChar(r):
		r = 'a'
	case r != '\n':
		r = ' '
	}
	return a.number(state{string(waiting), r})
}

// reach returns the instructions that take a character, among those that the pending ones lead to
// without taking any, and whether they lead to a match. Only the given assertions hold.
func reach(program *syntax.Prog, pending []uint32, holding syntax.EmptyOp) (takers []*syntax.Inst, matches bool) {
	seen := make([]bool, len(program.Inst))
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[at] {
			continue
		}
		seen[at] = true
		switch inst := &program.Inst[at]; inst.Op {
		case syntax.InstMatch:
			matches = true
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^holding == 0 {
				pending = append(pending, inst.Out)
			}
		case syntax.InstFail:
		default:
			takers = append(takers, inst)
		}
	}
	return takers, matches
}

// number returns the number of a state, which it adds if it is new, or else tooLarge.
func (a *automaton) number(s state) int32 {
	if n, known := a.numbers[s]; known {
		return n
	}
	const stateBytes, transitionBytes = 128, 8 // with room for the tables to grow
	n := int32(len(a.next))
	if len(a.next)+a.classes > maxTransitions || len(a.states) == maxStates ||
		a.grow(int64(stateBytes+2*len(s.waiting)+transitionBytes*a.classes)) != nil {
		return tooLarge
	}
	a.numbers[s], a.states = n, append(a.states, s)
	a.next = append(a.next, slices.Repeat([]int32{unknown}, a.classes)...)
	return n
}

// firstBytes returns the bytes that a match may start with, or nil if it may be empty.
// Those beyond ASCII are always among them.
func firstBytes(program *syntax.Prog) *[256]bool {
	takers, matches := reach(program, []uint32{uint32(program.Start)}, ^syntax.EmptyOp(0))
	if matches {
		return nil
	}
	var firsts [256]bool
	for b := range rune(len(firsts)) {
		firsts[b] = b >= utf8.RuneSelf || slices.ContainsFunc(takers, func(inst *syntax.Inst) bool { return inst.MatchRune(b) })
	}
	return &firsts
}
