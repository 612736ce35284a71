package auto

import (
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// form is a way of writing that a number may have, but that a column of codes has in every cell.
type form uint8

const (
	address    form = 1 << iota // 192.168.100.200
	threeParts                  // 612 345 678, as phone and tax numbers are
	bracketed                   // (1)
	dialled                     // +4930123
	allForms   = address | threeParts | bracketed | dialled
)

// codeSigns is what tells a column of codes from one of numbers, where each cell could be either.
type codeSigns struct {
	lacks form // those that some cell does not have
	// Versions count on from 3.9 to 3.10, whereas a program gives all numbers as many decimals, or none a last 0.
	// Each mask has a bit for the whole parts with a fraction of one digit, and with one of 20 or 30. A 10 sets all.
	ones, tens uint64
	noVersions bool
	// A workbook says which cells are text.
	hasNumberCell, hasTextCell, hasWordyCell bool
}

// add takes in a cell that is a number in some spelling.
func (c *codeSigns) add(cell string) {
	var has form
	if c.lacks != allForms {
		if _, err := netip.ParseAddr(cell); err == nil {
			has |= address
		}
		if len(cell) == len("612 345 678") && digits(cell) == 3 && cell[3] == cell[7] {
			has |= threeParts
		}
		if cell[0] == '(' && digits(cell[1:]) == len(cell)-2 {
			has |= bracketed
		}
		if cell[0] == '+' && len(cell) > 5 && digits(cell[1:]) == len(cell)-1 {
			has |= dialled
		}
	}
	c.lacks |= allForms &^ has
	c.addVersion(cell)
}

func (c *codeSigns) addVersion(cell string) {
	n := digits(cell)
	if c.noVersions || n == len(cell) {
		return
	}
	whole, err := strconv.Atoi(cell[:n])
	fraction := cell[n+1:]
	switch {
	case err != nil || cell[n] != '.' || digits(fraction) != len(fraction) || len(fraction) > 2:
		c.noVersions = true
	case len(fraction) < 2:
		c.ones |= 1 << (whole % 64)
	case fraction[0] == '0' || fraction[1] == '0' && fraction[0] > '3':
		c.noVersions = true
	case fraction == "10":
		c.tens = math.MaxUint64
	case fraction[1] == '0':
		c.tens |= 1 << (whole % 64)
	}
}

func (c *codeSigns) merge(other *codeSigns) {
	c.lacks, c.ones, c.tens = c.lacks|other.lacks, c.ones|other.ones, c.tens|other.tens
	c.noVersions = c.noVersions || other.noVersions
	c.hasNumberCell, c.hasTextCell = c.hasNumberCell || other.hasNumberCell, c.hasTextCell || other.hasTextCell
	c.hasWordyCell = c.hasWordyCell || other.hasWordyCell
}

// cause says why a column of numbers is taken for codes, or is "".
func (c *codeSigns) cause() string {
	switch {
	case c.hasWordyCell || c.hasTextCell && !c.hasNumberCell:
		return "the workbook stores its numbers as text"
	case c.lacks != allForms:
		return "all its numbers are written as addresses or codes are"
	case !c.noVersions && c.ones&c.tens != 0:
		return "its numbers look like versions, in which 1.10 is not 1.1"
	}
	return ""
}

// lastWord returns that of a name such as appVersion or "Phone no.", in lower case, passing over a word for number.
func lastWord(name string) string {
	var spaced strings.Builder
	previous := ' '
	for _, c := range name {
		if !unicode.IsLetter(c) || unicode.IsUpper(c) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		if previous = c; unicode.IsLetter(c) {
			spaced.WriteRune(unicode.ToLower(c))
		}
	}
	for _, word := range slices.Backward(strings.Fields(spaced.String())) {
		if !slices.Contains([]string{"number", "num", "no", "nr"}, word) {
			return word
		}
	}
	return ""
}

// namesPhones reports whether a column's name says that it holds phone numbers.
func namesPhones(name string) bool {
	return slices.Contains([]string{"phone", "telephone", "tel", "fax", "telefon", "telefonnummer"}, lastWord(name))
}

// namesOutline reports whether a column's name says that the parts between its points each count by themselves.
func namesOutline(name string) bool {
	words := []string{"version", "ver", "release", "firmware", "build", "section", "chapter", "icd", "sku", "ip"}
	return slices.Contains(words, lastWord(name))
}

// namesDates reports whether a column's name says that it holds dates.
func namesDates(name string) bool {
	return slices.Contains([]string{"date", "day", "datum", "at", "timestamp", "datetime"}, lastWord(name))
}
