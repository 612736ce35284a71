package mysqldump

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/mysqltype"
)

// phrase is the words of a statement that have not been read yet.
type phrase []string

// take reads the keywords, if the phrase starts with all of them.
func (p *phrase) take(keywords ...string) bool {
	n := len(keywords)
	if len(*p) < n || !slices.EqualFunc((*p)[:n], keywords, strings.EqualFold) {
		return false
	}
	*p = (*p)[n:]
	return true
}

// skip reads any of the keywords.
func (p *phrase) skip(keywords ...string) {
	for slices.ContainsFunc(keywords, func(k string) bool { return p.take(k) }) {
	}
}

// word reads one word, without its quotes.
func (p *phrase) word() string {
	if len(*p) == 0 {
		return ""
	}
	word := (*p)[0]
	if *p = (*p)[1:]; len(word) < 2 || word[0] != '`' && word[0] != '"' {
		return strings.Clone(word)
	}
	quote, text := word[:1], strings.Clone(word[1:len(word)-1])
	if len(*p) > 0 && strings.HasPrefix((*p)[0], quote) { // a doubled quote ends one token and starts another
		text += quote + p.word()
	}
	return text
}

// has reports whether a keyword is among the words.
func (p *phrase) has(keyword string) bool {
	return slices.ContainsFunc(*p, func(word string) bool { return strings.EqualFold(word, keyword) })
}

// skipItem reads up to the comma or the bracket that ends an item of a list.
func (p *phrase) skipItem() {
	for depth := 0; len(*p) > 0 && (depth > 0 || (*p)[0] != "," && (*p)[0] != ")"); *p = (*p)[1:] {
		switch (*p)[0] {
		case "(":
			depth++
		case ")":
			depth--
		}
	}
}

// notColumns are the words that start a key or a constraint.
var notColumns = []string{
	"PRIMARY", "UNIQUE", "KEY", "INDEX", "FULLTEXT", "SPATIAL", "VECTOR", "FOREIGN", "CONSTRAINT", "CHECK", "PERIOD",
}

func (p *phrase) isAtColumn() bool {
	return len(*p) > 0 && !slices.Contains(notColumns, strings.ToUpper((*p)[0]))
}

// columns reads the list in CREATE TABLE. The TiDB parser refuses many of
// MariaDB's types and collations, and only names and types matter here.
func (p *phrase) columns() (columns []mysqltype.Column) {
	for more := p.take("("); more && len(*p) > 0; more = p.take(",") {
		if p.isAtColumn() {
			columns = append(columns, p.column())
		}
		p.skipItem()
	}
	return columns
}

func (p *phrase) column() mysqltype.Column {
	c := mysqltype.Column{Name: p.word(), Kind: strings.ToUpper(p.word())}
	switch c.Kind {
	case "BOOL", "BOOLEAN":
		c.Kind, c.Length = "TINYINT", 1
	case "DECIMAL", "NUMERIC":
		c.Kind, c.Length = "DECIMAL", 10
	case "REAL":
		c.Kind = "DOUBLE"
	}
	if c.Kind != "ENUM" && c.Kind != "SET" && p.take("(") {
		if c.Length, _ = strconv.Atoi(p.word()); p.take(",") {
			c.Scale, _ = strconv.Atoi(p.word())
		}
		p.take(")")
	}
	c.Unsigned = p.take("UNSIGNED")
	return c
}
