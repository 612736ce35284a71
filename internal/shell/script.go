package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/sql/mysql"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/types"
)

// splitter cuts lines into statements as they arrive.
type splitter struct {
	settings *conf.Live
	pending  strings.Builder // starts with the statement that is not yet complete
	skipped  int             // the lines before pending
}

func (s *shell) newSplitter() *splitter { return &splitter{settings: s.engine.Settings()} }

// split follows the dialect in use, as the two differ in their comments.
func (s *splitter) split(text string) (complete []parser.Piece, rest parser.Piece) {
	if conf.Dialect.Get(s.settings.Current()) == "mysql" {
		return mysql.Split(text)
	}
	return parser.Split(text)
}

// add takes a line, with its line break, and returns the statements that it completes.
func (s *splitter) add(line string) []parser.Piece {
	s.pending.WriteString(line)
	if !strings.Contains(line, ";") {
		return nil
	}
	text := s.pending.String()
	complete, rest := s.split(text)
	for i := range complete {
		complete[i].Line += s.skipped
	}
	lines := strings.Count(text, "\n")
	s.pending.Reset()
	if rest.Text == "" {
		s.skipped += lines
		return complete
	}
	s.skipped += rest.Line - 1
	s.pending.WriteString(rest.Text + strings.Repeat("\n", lines-(rest.Line-1)-strings.Count(rest.Text, "\n")))
	return complete
}

// rest returns the statement that has no semicolon yet. Its text is empty if there is none.
func (s *splitter) rest() parser.Piece {
	_, rest := s.split(s.pending.String())
	rest.Line += s.skipped
	return rest
}

func (s *shell) runScripts(ctx context.Context, scripts []script) error {
	for _, script := range scripts {
		var err error
		if script.isPath {
			err = s.runFile(ctx, script.text)
		} else {
			err = s.runScript(ctx, "", strings.NewReader(script.text))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *shell) runFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(s.runScript(ctx, path, file), file.Close())
}

var errTooLong = types.Errorf("FAILED_TO_PARSE_TOO_COMPLEX",
	"a line or a statement has more than %d bytes", parser.MaxBytes)

// runScript runs each statement as soon as it has been read, and stops at the first that fails.
func (s *shell) runScript(ctx context.Context, path string, r io.Reader) error {
	run := func(statements ...parser.Piece) error {
		for _, statement := range statements {
			if err := s.run(ctx, statement.Text); err != nil {
				return locate(err, path, statement.Line)
			}
		}
		return nil
	}
	split := s.newSplitter()
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, parser.MaxBytes)
	for first := true; lines.Scan(); first = false {
		line := lines.Text()
		if first {
			line = strings.TrimPrefix(line, "\uFEFF")
		}
		if isCommand(line) && split.rest().Text == "" {
			if err := s.command(ctx, line); err != nil {
				return locate(err, path, split.skipped+strings.Count(split.pending.String(), "\n")+1)
			}
			line = "" // It still counts as a line.
		}
		if err := run(split.add(line + "\n")...); err != nil {
			return err
		}
		if split.pending.Len() > parser.MaxBytes {
			return locate(errTooLong, path, split.skipped+1)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return locate(errTooLong, path, split.skipped+1)
	case err != nil:
		return err
	}
	if last := split.rest(); last.Text != "" {
		return run(last)
	}
	return nil
}

// locate counts an error's line from the start of the script, and names the script if it has a path.
func locate(err error, path string, line int) error {
	if e, ok := err.(*types.Error); ok && e.Position.IsValid() { //nolint:errorlint // A wrapped error's text is fixed already.
		moved := *e
		line += e.Position.Line - 1
		moved.Position.Line, err = line, &moved
	}
	if path == "" {
		return err
	}
	return fmt.Errorf("%s:%d: %w", path, line, err)
}
