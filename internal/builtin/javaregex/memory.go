package javaregex

import (
	"regexp/syntax"
	"strings"

	"github.com/gosql-engine/gosql/types"
)

// Watcher is told how many bytes a [Regexp] is about to hold, and again now and then during
// a long search. Its error ends the compiling or the search.
type Watcher func(bytes int64) error

// mostUnwatched is what a pattern may take that has no Watcher of its own.
const mostUnwatched = 64 << 20

func withinLimit(bytes int64) error {
	if bytes > mostUnwatched {
		return types.Errorf("UNSUPPORTED_FEATURE", "the regular expression would take over %d bytes", mostUnwatched)
	}
	return nil
}

// These are the bytes that the engines take, with room for their slices to grow.
const (
	patternByte = 256 // for each byte of a pattern, as a tree
	spelledByte = 16  // for each byte once its classes are spelled out
	instruction = 160 // for each step of the program, and then 16 for each group
	matchBytes  = 48  // for each match, and then 32 for each group
	runeBytes   = 24  // for each byte of a text that needs backtracking
	stackBytes  = 48  // and for each of those and each group, on the stack
)

// watchEvery is how many matches are found between two calls of the Watcher.
const watchEvery = 4096

// grow adds to what the compiled pattern holds.
func (r *Regexp) grow(bytes int64) error {
	r.compiled += bytes
	return r.watch(r.compiled)
}

// programBytes returns what the linear engine takes for a pattern, in which a count repeats the steps before it.
func programBytes(text string, patternLength, groups int) int64 {
	steps := int64(patternLength)
	if strings.Contains(text, "{") {
		if tree, err := syntax.Parse(text, syntax.Perl); err == nil {
			steps = countSteps(tree)
		}
	}
	return steps * (instruction + 16*int64(groups))
}

func countSteps(re *syntax.Regexp) int64 {
	steps := int64(1)
	if re.Op == syntax.OpLiteral {
		steps = int64(len(re.Rune))
	}
	for _, sub := range re.Sub {
		steps += countSteps(sub)
	}
	if re.Op == syntax.OpRepeat {
		steps *= int64(max(re.Min+1, re.Max))
	}
	return steps
}

// expect makes room for so many matches, beside the scratch space of the search.
func (r *Regexp) expect(matches int) error {
	return r.watch(r.compiled + r.searching + int64(matches)*(matchBytes+32*int64(r.Groups()+1)))
}

// expectBacktracking makes room for a search by backtracking in a text of so many bytes.
func (r *Regexp) expectBacktracking(length int) error {
	stack := min(int64(length)*stackBytes*int64(r.Groups()+1), 16*maxStackSlots)
	r.searching = int64(length)*runeBytes + stack
	return r.expect(0)
}
