package parser

import "strings"

// Piece is one statement of a script, without its semicolon or the space and comments before it.
type Piece struct {
	Text string
	Line int // of the script, from 1, on which Text starts
}

// Split cuts a script at each semicolon outside strings, quoted names and
// comments, and drops empty statements. The rest is what follows the last
// semicolon: a statement that is not yet complete, or no text if only space and
// closed comments follow.
func Split(script string) (complete []Piece, rest Piece) {
	s := scanner{src: script}
	line, counted := 1, 0
	piece := func(start, end int) Piece {
		line += strings.Count(script[counted:start], "\n")
		counted = start
		return Piece{Text: script[start:end], Line: line}
	}
	start, last := -1, 0 // where the statement's first token starts and its last one ends
	for i := 0; i < len(script); {
		kind, end := s.scan(i)
		switch {
		case kind == tokSpace:
		case kind == tokSymbol && script[i] == ';':
			if start >= 0 {
				complete = append(complete, piece(start, last))
			}
			start = -1
		case start < 0:
			start, last = i, end
		default:
			last = end
		}
		i = end
	}
	if start >= 0 {
		rest = piece(start, last)
	}
	return complete, rest
}

// NameMarkers returns a statement in which each marker ? is :name, with the name for its index from 0.
func NameMarkers(text string, name func(index int) string) string {
	var named strings.Builder
	s, markers := scanner{src: text}, 0
	for i := 0; i < len(text); {
		kind, end := s.scan(i)
		if kind == tokSymbol && text[i:end] == "?" {
			named.WriteString(" :" + name(markers) + " ")
			markers++
		} else {
			named.WriteString(text[i:end])
		}
		i = end
	}
	return named.String()
}
