package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode"

	"github.com/gosql-engine/gosql/sql/suggest"
)

const commandHelp = `.chart [bar|line]  draw the last result: its last column of numbers, by its first column
.format [NAME]     print results as ` + formatNames + `
.help              print this text
.output [FILE]     write results to FILE, in the format of its ending, or to standard output again
.quit              leave, as do .exit, exit, quit and Ctrl-D
.read FILE         run a script
.schema [NAME]     list the columns of a table or view, or of all
.tables            list the tables and views
.ui [ADDR]         start the web UI, and print its address

End SQL with ; on any line. Tab completes, Ctrl-R searches the history, and Ctrl-C cancels.
`

// commandNames returns the words that start the lines of the help.
func commandNames() (names []string) {
	for line := range strings.Lines(commandHelp) {
		if isCommand(line) {
			names = append(names, strings.Fields(line)[0])
		}
	}
	return names
}

// isCommand reports whether a line that lies between statements is a dot command.
func isCommand(line string) bool {
	line = strings.TrimSpace(line)
	return len(line) > 1 && line[0] == '.' && unicode.IsLetter(rune(line[1]))
}

var errQuit = errors.New("quit")

// deepestRead ends a script that reads itself.
const deepestRead = 32

func (s *shell) command(ctx context.Context, line string) error {
	line = strings.TrimRight(strings.TrimSpace(line), "; \t")
	name := strings.Fields(line)[0]
	argument := strings.TrimSpace(line[len(name):])
	if n := len(argument); n > 1 && argument[0] == argument[n-1] && strings.ContainsAny(argument[:1], `'"`) {
		argument = argument[1 : n-1]
	}
	switch strings.ToLower(name) {
	case ".chart":
		return s.chart(argument)
	case ".format":
		if argument == "" {
			s.say("The format is " + s.currentFormat() + ". The formats are " + formatNames + ".")
			return nil
		}
		return s.changeFormat(argument)
	case ".help":
		_, err := io.WriteString(s.stdout, commandHelp)
		return err
	case ".output":
		return s.redirect(argument)
	case ".quit", ".exit":
		return errQuit
	case ".read":
		return s.read(ctx, argument)
	case ".schema":
		return s.describe(ctx, argument)
	case ".tables":
		return s.run(ctx, "SHOW TABLES")
	case ".ui":
		return s.serveUI(argument)
	}
	if near := suggest.Near(name, commandNames()); len(near) > 0 {
		return fmt.Errorf("%s is no command; did you mean %s? .help lists them", name, near[0])
	}
	return fmt.Errorf("%s is no command; .help lists them", name)
}

func (s *shell) read(ctx context.Context, path string) error {
	if path == "" {
		return errors.New(".read takes the path of a script")
	}
	if s.reading == deepestRead {
		return fmt.Errorf(".read is nested %d deep; does a script read itself?", deepestRead)
	}
	s.reading++
	defer func() { s.reading-- }()
	return s.runFile(ctx, path)
}

func (s *shell) describe(ctx context.Context, name string) error {
	if name != "" {
		return s.run(ctx, "DESCRIBE TABLE "+name)
	}
	var text strings.Builder
	for _, t := range s.tables() {
		columns := make([]string, len(t.Columns))
		for i, c := range t.Columns {
			columns[i] = c.Name + " " + c.Type.String()
		}
		text.WriteString(escape(t.Name.Object+" ("+strings.Join(columns, ", ")+")") + "\n")
	}
	_, err := io.WriteString(s.out, text.String())
	return err
}

func (s *shell) serveUI(address string) error {
	url, err := s.engine.ServeUI(address)
	if err == nil {
		s.say("The web UI is at " + url)
	}
	return err
}
