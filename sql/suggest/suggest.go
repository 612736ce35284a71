// Package suggest finds the names that a misspelled one may have meant. It is
// not offered to users and may change.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

const (
	most    = 5   // names suggested
	longest = 128 // characters of a name that are compared
)

// Closest returns up to five of the candidates, nearest to name first, however far they are.
func Closest(name string, candidates []string) []string { return Within(name, candidates, longest) }

// Near is [Closest] without the candidates that look nothing like name.
func Near(name string, candidates []string) []string {
	return Within(name, candidates, max(2, len(name)/3))
}

// Phrase returns "; did you mean `a` or `b`?" for the end of a message, or "" for no names.
func Phrase(names []string) string {
	return QuotedPhrase(syntax.MapList(names, func(name string) string { return syntax.Quote(name) }))
}

// QuotedPhrase is [Phrase] for names that are quoted already, which may have several parts.
func QuotedPhrase(names []string) string {
	if len(names) == 0 {
		return ""
	}
	last := len(names) - 1
	list := names[last]
	if last > 0 {
		list = strings.Join(names[:last], ", ") + " or " + list
	}
	return "; did you mean " + list + "?"
}

// Within is [Closest] for the candidates that at most so many slips of the keyboard turn into name. Case is no slip.
func Within(name string, candidates []string, slips int) []string {
	target, distances := letters(name), map[string]int{}
	var near []string
	for _, c := range candidates {
		if _, seen := distances[c]; seen {
			continue
		}
		if distances[c] = distance(target, letters(c)); distances[c] <= slips {
			near = append(near, c)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:min(len(near), most)]
}

func letters(name string) []rune {
	runes := []rune(strings.ToLower(name))
	return runes[:min(len(runes), longest)]
}

// distance counts the insertions, deletions, changes and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			change := old[j]
			if a[i] != b[j] {
				change++
			}
			row[j+1] = min(change, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
