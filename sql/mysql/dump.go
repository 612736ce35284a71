package mysql

import "strings"

// CutStatement returns the bytes that the first statement of a dump takes, its
// delimiter included, or 0 if it may go on past the text. DELIMITER ends with its line.
func CutStatement(text, delimiter string) int {
	first := true
	for token := range tokens(text) {
		rest := text[token.offset:]
		switch {
		case first && token.is("DELIMITER"):
			if end := strings.IndexByte(rest, '\n'); end >= 0 {
				return token.offset + end + 1
			}
			return 0
		case strings.HasPrefix(rest, delimiter):
			return token.offset + len(delimiter)
		case isWordByte(token.text[0]) && strings.HasSuffix(token.text, delimiter): // END$$
			return token.offset + len(token.text)
		}
		first = false
	}
	return 0
}

// Words returns up to n tokens from the start of a statement, and where the
// first lies. It leaves out comments, and the marks around /*!40101 ... */.
func Words(statement string, n int) (words []string, offset int) {
	skipTo := 0
	for token := range tokens(statement) {
		switch rest := statement[token.offset:]; {
		case token.offset < skipTo:
		case strings.HasPrefix(rest, "/*!"):
			skipTo = len(statement) - len(strings.TrimLeft(rest[3:], "0123456789"))
		case strings.HasPrefix(rest, "*/"):
			skipTo = token.offset + 2
		case len(words) == n:
			return words, offset
		default:
			if words == nil {
				offset = token.offset
			}
			words = append(words, token.text)
		}
	}
	return words, offset
}
