package mysqldump

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/mysqltype"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/sql/mysql"
)

// script walks a dump, and keeps what its statements set for those that follow.
type script struct {
	source    *lines.Reader
	span      vector.Span // of the current statement
	delimiter string
	database  string
	inUTC     bool // TIMESTAMP values are
	// unfinished means that the dump has mysqldump's first line, and so must have its last.
	unfinished bool
}

// statement is one that defines or fills a table.
type statement struct {
	table   name
	columns []mysqltype.Column // of CREATE TABLE
	insert  string             // the text of an INSERT, good until the next statement
	// changes names a statement that changes the table in a way that only a server can follow.
	changes string
}

type name struct{ database, table string }

func (n name) String() string { return strings.TrimPrefix(n.database+"."+n.table, ".") }

// view shows bytes as a string, for as long as they do not change. Most statements are only glanced at.
func view(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }

func openScript(ctx context.Context, dialect lines.Dialect, file format.File) (*script, error) {
	source, err := dialect.Open(ctx, lines.All(file))
	if err != nil {
		return nil, err
	}
	s := &script{source: source, delimiter: ";"}
	source.Cut = func(text []byte) (length, advance int) {
		n := mysql.CutStatement(view(text), s.delimiter)
		return n, n
	}
	return s, nil
}

// here places an error at the current statement.
func (s *script) here(err error) error {
	line, _ := s.source.Line(s.span) // 0 if the file has gone, and err still tells what matters
	return fmt.Errorf("line %d: %w", line, err)
}

var errCutShort = errors.New("the dump is cut short")

// next returns the next statement about a table, or nil at the end.
func (s *script) next(ctx context.Context) (*statement, error) {
	for ctx.Err() == nil {
		buffer, spans, err := s.source.Next(1)
		if err == nil && len(spans) == 0 && s.unfinished {
			err = fmt.Errorf("%w: it lacks the closing line, -- Dump completed", errCutShort)
		}
		if err != nil || len(spans) == 0 {
			return nil, err
		}
		text := view(buffer[spans[0].Off:][:spans[0].Len])
		words, offset := mysql.Words(text, 12)
		s.span.Off = spans[0].Off + uint32(offset)
		if words == nil {
			offset = len(text)
		}
		if comments := text[:offset]; strings.Contains(comments, "-- Dump completed") {
			s.unfinished = false
		} else if strings.Contains(comments, "-- MySQL dump ") || strings.Contains(comments, "-- MariaDB dump ") {
			s.unfinished = true
		}
		if words == nil {
			continue
		}
		if strings.EqualFold(words[0], "DELIMITER") {
			if fields := strings.Fields(text[offset:]); len(fields) > 1 {
				s.delimiter = strings.Clone(fields[1])
			}
			continue
		}
		if mysql.CutStatement(text, s.delimiter) == 0 {
			return nil, s.here(fmt.Errorf("%w: its last statement has no end", errCutShort))
		}
		if found := s.understand(strings.TrimSuffix(text, s.delimiter), words); found != nil {
			return found, nil
		}
	}
	return nil, ctx.Err()
}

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

func (s *script) name(p *phrase) name {
	first := p.word()
	if p.take(".") {
		return name{first, p.word()}
	}
	return name{s.database, first}
}

func (s *script) understand(text string, p phrase) *statement {
	switch verb := strings.ToUpper(p.word()); verb {
	case "USE":
		s.database = p.word()
	case "SET":
		if p.take("TIME_ZONE", "=") {
			s.inUTC = p.take("'+00:00'") || p.take(`"+00:00"`)
		}
	case "INSERT", "REPLACE":
		p.skip("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO")
		return &statement{table: s.name(&p), insert: text}
	case "CREATE":
		if p.skip("OR", "REPLACE"); p.take("TABLE") {
			p, _ = mysql.Words(text, math.MaxInt)
			p.skip("CREATE", "OR", "REPLACE", "TABLE")
			p.take("IF", "NOT", "EXISTS")
			table := s.name(&p)
			if columns := p.columns(); columns != nil {
				return &statement{table: table, columns: columns}
			}
			return &statement{table: table, changes: "CREATE TABLE without columns"}
		}
	case "UPDATE", "DELETE", "TRUNCATE", "RENAME":
		p.skip("LOW_PRIORITY", "QUICK", "IGNORE", "FROM", "TABLE")
		return &statement{table: s.name(&p), changes: verb}
	}
	return nil
}

// columns reads the list in CREATE TABLE. The TiDB parser refuses many of
// MariaDB's types and collations, and only names and types matter here.
func (p *phrase) columns() (columns []mysqltype.Column) {
	others := []string{"PRIMARY", "UNIQUE", "KEY", "INDEX", "FULLTEXT", "SPATIAL", "VECTOR", "FOREIGN", "CONSTRAINT", "CHECK", "PERIOD"}
	for more := p.take("("); more && len(*p) > 0; more = p.take(",") {
		if !slices.Contains(others, strings.ToUpper((*p)[0])) {
			columns = append(columns, p.column())
		}
		for depth := 0; len(*p) > 0 && (depth > 0 || (*p)[0] != "," && (*p)[0] != ")"); *p = (*p)[1:] {
			switch (*p)[0] {
			case "(":
				depth++
			case ")":
				depth--
			}
		}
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
