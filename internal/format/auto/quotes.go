package auto

import (
	"errors"
	"strings"
)

var (
	errOpenQuote = errors.New("a quote is never closed; if quotes are plain text here, set the option quote to ''")
	errLastQuote = errors.New("a quote in the last line is never closed, so the file may be cut short; " +
		"if quotes are plain text here, set the option quote to ''")
	errStrayQuote = errors.New("text follows a closing quote; check the option sep, " +
		"or if quotes are plain text here, set the option quote to ''")
	errJoinedRows = errors.New("a quote seems to join rows; set the option quote to '' if quotes are plain text here, " +
		`or to '"' if the cell does span lines`)
	errMayJoinRows = errors.New("a quoted cell spans lines that could each be a row; set the option quote to '' " +
		`if quotes are plain text here, or to '"' if it is one cell`)
)

// checkJoins fails if a record that spans lines is, or could be, several rows between two stray quotes.
func (s syntax) checkJoins(text string, cells []string) error {
	if len(cells) < 2 || strings.Count(text, string(s.quote)) >= 2*len(cells) { // Its writer quotes every cell.
		return nil
	}
	for k, cell := range cells {
		if !strings.Contains(cell, "\n") {
			continue
		}
		if err := s.checkJoin(cells, k); err != nil {
			return err
		}
	}
	return nil
}

// checkJoin is checkJoins for one cell. It cuts the record into the rows that it would be without that cell's quotes.
func (s syntax) checkJoin(cells []string, k int) error {
	separator := string(s.separator)
	if s.separator != '\t' && s.keepSpace && strings.Contains(cells[k], separator+" ") { // as in prose, and not in this file
		return nil
	}
	if strings.Count(cells[k], separator)%(len(cells)-1) != 0 {
		return nil
	}
	pieces := strings.FieldsFunc("x"+cells[k]+"x", func(c rune) bool { return c == '\n' })
	var kinds []cellKind // of the first cell that is not empty in each column
	// Two lines of a cell can have the commas of two rows by chance, so there the kinds of the cells decide.
	isTelling, isTyped := s.separator == '\t' || len(pieces) > 2, false
	for n, piece := range pieces {
		row := strings.Split(piece, separator)
		if n == 0 {
			row = append(append([]string(nil), cells[:k]...), row...)
		}
		if n == len(pieces)-1 {
			row = append(row, cells[k+1:]...)
		}
		if len(row) != len(cells) {
			return nil
		}
		for i, cell := range row {
			switch kind := kindOf(strings.TrimSpace(cell)); {
			case n == 0:
				kinds = append(kinds, kind)
				if cell == "" {
					kinds[i] = anyCell
				}
			case i == k || cell == "" || kinds[i] == anyCell:
			case kind != kinds[i] && !isTelling:
				return nil
			default:
				isTyped = isTyped || kind != textCell
			}
		}
	}
	if isTelling || isTyped {
		return errJoinedRows
	}
	return errMayJoinRows
}

// quoting counts the rows of a file that is read without quotes.
type quoting struct {
	stray  int64 // that have a cell which starts with a quote, and none that closes it
	quoted int64 // that have both
}

func (q *quoting) add(cells []string, quote byte) {
	opened := false
	for _, cell := range cells {
		if cell = strings.TrimSpace(cell); !opened && cell != "" && cell[0] == quote {
			cell, opened = cell[1:], true
		}
		if opened && cell != "" && cell[len(cell)-1] == quote {
			q.quoted++
			return
		}
	}
	if opened {
		q.stray++
	}
}

// isPlainText reports whether the writer of so many rows cannot have meant quotes to enclose cells.
// Most writers of tabs never do, so there a cell may happen to be a quotation.
func (q *quoting) isPlainText(rows int64, separator byte) bool {
	return q.stray > 0 && (q.quoted == 0 || separator == '\t' && 2*q.quoted < rows)
}
