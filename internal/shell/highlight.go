package shell

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// token matches, in order: a comment, a string, a quoted name, a number, or a word. The first three may lack their ends.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)--[^\n]*|/\*.*?(?:\*/|\z)|'(?:\\.?|[^'\\])*'?|"(?:\\.?|[^"\\])*"?|\x60[^\x60]*\x60?|\d[\w.]*|[\pL_][\pL\d_]*`)
})

// structural are the keywords that get a colour. Most others, such as NAME and VALUE, are more often columns.
var structural = strings.Fields(`all alter analyze and anti as asc between by cache case cast create cross delete desc describe
	distinct drop else end except exists explain false filter from full group having if ilike in inner insert intersect interval
	into is join lateral left like limit matched merge natural not null nulls offset on optimize options or order outer over
	overwrite partition pivot recursive replace restore right rlike select semi set show table temp temporary then true union
	unpivot update use using vacuum values view when where window with`)

func styleOf(word, rest string) style {
	switch {
	case strings.HasPrefix(word, "--"), strings.HasPrefix(word, "/*"):
		return faint
	case word[0] == '\'', word[0] == '"':
		return green
	case '0' <= word[0] && word[0] <= '9':
		return yellow
	case slices.Contains(structural, strings.ToLower(word)):
		return magenta
	case strings.HasPrefix(rest, "("):
		return cyan
	}
	return plain
}

// highlight colours a line of SQL that follows the text before.
func (p palette) highlight(before, line string) string {
	const longest = 4 << 10 // as this runs at every key
	text, done := before+line, len(before)
	if !bool(p) || len(text) > longest || before == "" && isCommand(line) {
		return line
	}
	var painted strings.Builder
	for _, at := range token().FindAllStringIndex(text, -1) {
		if from, to := max(at[0], done), at[1]; from < to {
			painted.WriteString(text[done:from] + p.paint(styleOf(text[at[0]:to], text[to:]), text[from:to]))
			done = to
		}
	}
	return painted.String() + text[done:]
}
