package mysqldump

import (
	"context"
	"errors"
	"fmt"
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
	zone      string // of TIMESTAMP values; empty for the session's
	// unfinished means that the dump has mysqldump's first line, and so must have its last.
	unfinished bool
	// modeSaved means that it has saved sql_mode, as mysqldump does at the start, and so must restore it at the end.
	modeSaved bool
}

// statement is one that defines, fills or changes tables.
type statement struct {
	table    name
	columns  []mysqltype.Column // of CREATE TABLE
	hasQuery bool               // CREATE TABLE goes on with SELECT
	insert   string             // the text of an INSERT, good until the next statement
	change   *change
}

// maxWords bounds the tokens that are kept of a statement other than INSERT.
const maxWords = 1 << 20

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
		if err == nil && len(spans) == 0 && s.modeSaved {
			err = fmt.Errorf("%w: it lacks the closing statement, SET SQL_MODE=@OLD_SQL_MODE", errCutShort)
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

func (s *script) name(p *phrase) name {
	first := p.word()
	if p.take(".") {
		return name{first, p.word()}
	}
	return name{s.database, first}
}

// understand takes a statement with its first words.
func (s *script) understand(text string, p phrase) *statement {
	verb := strings.ToUpper(p.word())
	if verb == "INSERT" || verb == "REPLACE" {
		p.skip("LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "INTO")
		return &statement{table: s.name(&p), insert: text}
	}
	p, _ = mysql.Words(text, maxWords)
	p.word()
	switch verb {
	case "USE":
		s.database = p.word()
	case "SET":
		s.set(p)
	case "CREATE":
		if p.skip("OR", "REPLACE"); p.take("TABLE") {
			p.take("IF", "NOT", "EXISTS")
			created := &statement{table: s.name(&p)}
			created.columns = p.columns()
			created.hasQuery = p.has("SELECT")
			return created
		}
	default:
		if c := s.changeOf(verb, p); c != nil {
			return &statement{change: c}
		}
	}
	return nil
}

// set notes the variables that tell how the dump was made.
func (s *script) set(p phrase) {
	for len(p) > 0 {
		p.skip("SESSION", "LOCAL")
		_ = p.take("@", "@", "SESSION", ".") || p.take("@", "@")
		switch {
		case p.take("TIME_ZONE", "="):
			s.zone = ""
			if len(p) > 0 && strings.ContainsAny(p[0], `'"`) && !strings.Contains(strings.ToUpper(p[0]), "SYSTEM") {
				s.zone = strings.Clone(strings.Trim(p[0], `'"`))
			}
		case p.take("@", "OLD_SQL_MODE", "="):
			s.modeSaved = true
		case p.take("SQL_MODE", "="):
			s.modeSaved = s.modeSaved && !p.has("OLD_SQL_MODE")
		case p.take("@", "saved_cs_client") && !s.modeSaved && s.zone == "":
			s.zone = "UTC" // With --compact, mysqldump leaves out its opening statements and still writes in UTC.
		}
		p.skipItem()
		p.word()
	}
}
