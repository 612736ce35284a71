package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"

	"github.com/chzyer/readline"
)

// prompt reads statements from the terminal until Ctrl-D, exit or quit. A statement that fails ends nothing.
func (s *shell) prompt(ctx context.Context) error {
	// Between a line and its statement, Ctrl-C would otherwise end the process.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	s.engine.UIHandler() // From now on, so that .ui shows what ran before it.
	s.say("gosql-shell " + version() + ". End a statement with ; and see .help for more.")
	e, err := s.newEditor()
	if err != nil {
		return err
	}
	err = s.converse(ctx, e)
	return errors.Join(err, e.close())
}

func (s *shell) converse(ctx context.Context, e *editor) error {
	split, entry := s.newSplitter(), ""
	for {
		line, err := e.read(entry)
		switch word := strings.ToLower(strings.Trim(line, " \t;")); {
		case errors.Is(err, readline.ErrInterrupt):
			split, entry = s.newSplitter(), ""
			continue
		case errors.Is(err, io.EOF), entry == "" && (word == "exit" || word == "quit"):
			return nil
		case err != nil:
			return err
		case entry == "" && isCommand(line):
			e.remember(line)
			err = s.command(ctx, line)
		default:
			statements := split.add(line + "\n")
			if entry += line + "\n"; split.rest().Text == "" {
				e.remember(entry)
				entry = ""
			}
			for i := 0; i < len(statements) && err == nil; i++ { // What follows a failure on its line may count on it.
				err = s.run(ctx, statements[i].Text)
				e.forgetSecrets(statements[i].Text)
			}
		}
		if errors.Is(err, errQuit) || isClosedPipe(err) {
			return err
		} else if err != nil {
			s.report(err)
			e.remember(entry)
			split, entry = s.newSplitter(), ""
		}
	}
}
