// Package shell is gosql-shell: its flags, scripts, prompt, output formats and
// line protocol. It is not offered to users and may change.
package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/internal/engine"
)

// The exit statuses.
const (
	succeeded = iota
	failed
	wrongCall
)

type shell struct {
	engine         *engine.Engine
	format         string
	keepFormulas   bool
	stdout, stderr io.Writer
	out            io.Writer   // for results: stdout, or the file of .output
	file           *outputFile // of .output, or nil
	last           *result
	reading        int // how many .read commands are under way
}

// Main runs the shell with the arguments after the program's name, and returns its exit status.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s := &shell{stdout: stdout, stderr: stderr, out: stdout}
	o, err := parseFlags(args)
	switch {
	case err != nil:
	case o.help:
		_, _ = io.WriteString(stdout, usage)
		return succeeded
	case o.version:
		_, _ = fmt.Fprintln(stdout, "gosql-shell", version())
		return succeeded
	default:
		s.engine, err = engine.New(engine.Options{Master: o.master, Settings: o.settings, Logger: newLogger(stderr)})
	}
	if err != nil {
		s.report(fmt.Errorf("gosql-shell: %w\nRun gosql-shell --help for the flags", err))
		return wrongCall
	}
	defer s.engine.Stop()
	s.format, s.keepFormulas = o.format, o.keepFormulas
	signal.Ignore(syscall.SIGPIPE) // A write then fails, and the job ends in good order.
	if err = s.work(ctx, o, stdin); errors.Is(err, errQuit) || isClosedPipe(err) {
		err = nil
	}
	if err := errors.Join(err, s.redirect("")); err != nil {
		s.report(err)
		return failed
	}
	return succeeded
}

func (s *shell) work(ctx context.Context, o options, stdin io.Reader) error {
	if o.ui != nil || s.engine.UIURL() != "" {
		if err := s.serveUI(*cmp.Or(o.ui, new(string))); err != nil {
			return err
		}
	}
	for _, path := range o.files {
		if err := s.attach(ctx, path); err != nil {
			return fmt.Errorf("%s: %w", secret.HideValue(path), err)
		}
	}
	switch {
	case o.pipe:
		return s.pipe(ctx, stdin)
	case o.scripts != nil:
		return s.runScripts(ctx, o.scripts)
	case isTerminal(stdin):
		return s.prompt(ctx)
	}
	return s.runScript(ctx, "", stdin)
}

var errInterrupted = errors.New("the statement was cancelled")

// run runs one statement and prints its result. Meanwhile Ctrl-C cancels it rather than ending the process.
func (s *shell) run(ctx context.Context, sql string) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	start, hide := time.Now(), s.showProgress()
	frame, _ := s.engine.SQL(ctx, sql, engine.Args{}) // The frame carries the error.
	if changed, _ := frame.Affected(); changed > 0 {
		ctx = context.WithoutCancel(ctx) // The change has committed, and must not be reported as cancelled.
	}
	summary, err := s.print(ctx, frame, clearOf(hide, s.out))
	hide()
	if err != nil && ctx.Err() != nil {
		return errInterrupted
	}
	if summary != "" {
		_, _ = fmt.Fprintln(s.stderr, paletteOf(s.stderr).paint(faint, fmt.Sprintf("%s (%.3f s)",
			summary, time.Since(start).Seconds())))
	}
	return err
}

// say prints a message, which may quote data.
func (s *shell) say(message string) { _, _ = fmt.Fprintln(s.stderr, escapeLines(message)) }

func (s *shell) report(err error) { s.say(err.Error()) }

func newLogger(w io.Writer) *slog.Logger {
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{
		Level: slog.LevelWarn,
		ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
			if a.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return a
		},
	}))
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
