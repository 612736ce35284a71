package auto

import (
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/record"
)

// syntax is how text is cut into records and cells.
type syntax struct {
	separator byte
	quote     byte // 0 for none
	backslash bool // escapes a quote, or itself, within quotes
	keepSpace bool // around a cell that has more
}

// isSpace reports whether a byte may pad a cell.
func (s syntax) isSpace(c byte) bool { return (c == ' ' || c == '\t') && c != s.separator }

// escape returns the byte that may come before a quote within quotes.
func (s syntax) escape() byte {
	if s.backslash {
		return '\\'
	}
	return s.quote
}

// closing returns the place of the quote that ends a cell whose content starts text, or -1; and whether the content is plain.
func (s syntax) closing(text string) (end int, plain bool) {
	if n := strings.IndexByte(text, s.quote); n >= 0 && !s.backslash && !strings.HasPrefix(text[n+1:], text[n:n+1]) {
		return n, strings.IndexByte(text[:n], '\r') < 0
	}
	plain = true
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\r':
			plain = false
		case (c == s.quote || c == '\\' && s.backslash) && i+1 < len(text) && (text[i+1] == s.quote || text[i+1] == c):
			i, plain = i+1, false
		case c == s.quote:
			return i, plain
		}
	}
	return -1, plain
}

// cut is the [lines.Cutter] for records, whose quoted cells may hold line ends.
func (s syntax) cut(data []byte) (length, advance int) {
	text, atStart := record.View(data), true
	if n := s.simpleLine(text); n >= 0 {
		return len(strings.TrimSuffix(text[:n], "\r")), n + 1
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c > '\'' && c != s.separator && c != s.quote:
			atStart = false
		case c == '\n':
			return i, i + 1
		case c == '\r' && i+1 == len(text):
			return 0, 0
		case c == '\r' && text[i+1] == '\n':
			return i, i + 2
		case c == '\r':
			return i, i + 1
		case c == s.quote && atStart && c != 0:
			end, _ := s.closing(text[i+1:])
			if end < 0 {
				return 0, 0
			}
			i, atStart = i+1+end, false
		default:
			atStart = c == s.separator || atStart && s.isSpace(c)
		}
	}
	return 0, 0
}

// simpleLine returns the place of the first LF if the line before it has no quote, and no CR but at its end; or -1.
func (s syntax) simpleLine(text string) int {
	const longest = 4 << 10 // A file whose lines end in CR must not be searched to its end for each.
	n := strings.IndexByte(text[:min(len(text), longest)], '\n')
	if n <= 0 || strings.IndexByte(text[:n], s.quote) >= 0 || strings.IndexByte(text[:n-1], '\r') >= 0 {
		return -1
	}
	return n
}

// split appends a record's cells, without their quotes. They may share text's memory.
func (s syntax) split(cells []string, text string) ([]string, error) {
	if text = strings.TrimSuffix(text, "\r"); s.quote == 0 || strings.IndexByte(text, s.quote) < 0 {
		return s.splitPlain(cells, text), nil
	}
	for ; ; text = text[1:] {
		padded := text
		for text != "" && s.isSpace(text[0]) {
			text = text[1:]
		}
		quoted, content := text != "" && s.quote != 0 && text[0] == s.quote, ""
		if quoted {
			end, plain := s.closing(text[1:])
			if end < 0 {
				return append(cells, text), errOpenQuote
			}
			if content, text = text[1:1+end], text[2+end:]; !plain {
				content = s.unescape(content)
			}
		}
		n := 0
		for n < len(text) && text[n] != s.separator {
			n++
		}
		end := n
		for end > 0 && s.isSpace(text[end-1]) {
			end--
		}
		switch {
		case !quoted && s.keepSpace && end > 0:
			content = padded[:len(padded)-len(text)+n]
		case !quoted:
			content = text[:end]
		case end > 0:
			return append(cells, content), errStrayQuote
		}
		if cells, text = append(cells, content), text[n:]; text == "" {
			return cells, nil
		}
	}
}

// splitPlain is split for a record without quotes.
func (s syntax) splitPlain(cells []string, text string) []string {
	first := len(cells)
	cells = slices.AppendSeq(cells, strings.SplitSeq(text, string(s.separator)))
	for i, cell := range cells[first:] {
		if cell != "" && min(cell[0], cell[len(cell)-1]) <= ' ' {
			if cell = strings.Trim(cell, " \t"); cell == "" || !s.keepSpace {
				cells[first+i] = cell
			}
		}
	}
	return cells
}

// unescape also makes every line end \n, so that a cell is the same whichever system saved it.
func (s syntax) unescape(content string) string {
	out := make([]byte, 0, len(content))
	for i := 0; i < len(content); i++ {
		c, more := content[i], i+1 < len(content)
		switch {
		case more && c == '\r' && content[i+1] == '\n',
			more && (c == s.quote || c == '\\' && s.backslash) && (content[i+1] == s.quote || content[i+1] == c):
			i++
			c = content[i]
		case c == '\r':
			c = '\n'
		}
		out = append(out, c)
	}
	return record.View(out)
}

// used returns the number of cells up to the last that is not empty.
func used(cells []string) int {
	n := len(cells)
	for n > 0 && cells[n-1] == "" {
		n--
	}
	return n
}
