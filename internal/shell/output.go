package shell

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"unicode"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/engine"
	"github.com/gosql-engine/gosql/internal/engine/command"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/show"
	"github.com/gosql-engine/gosql/types"
)

// output is what a format needs to know of a result.
type output struct {
	w        io.Writer
	terminal bool
	width    int
	colours  palette
	leftOut  func(what string) // adds to the line under a result on a terminal
	schema   types.Schema
	layout   command.Layout
	settings conf.Settings

	keepFormulas bool // in csv and tsv
}

func (o output) printers(style cast.Style) []cast.Printer {
	printers := make([]cast.Printer, len(o.schema))
	for i, f := range o.schema {
		printers[i] = cast.NewPrinter(f.Type, style, o.settings)
	}
	return printers
}

// A format starts writing one result.
type format func(output) resultWriter

var formats = map[string]format{
	"table": newTable, "vertical": newVertical, "csv": separated(','), "tsv": separated('\t'), "json": newJSON, "markdown": newMarkdown,
}

const formatNames = "table, vertical, csv, tsv, json or markdown"

func setFormat(format *string, name string) error {
	if name = strings.ToLower(name); formats[name] == nil {
		return fmt.Errorf("%q is no format: choose %s", name, formatNames)
	}
	*format = name
	return nil
}

// resultWriter writes rows as they come. It writes nothing before the first, so a query that fails at once prints nothing.
type resultWriter interface {
	write(*vector.Batch) error
	finish() error
}

// print writes the frame's rows to w, which leads to s.out. If that is a terminal, it returns a line that counts them.
func (s *shell) print(ctx context.Context, frame engine.Frame, w io.Writer) (summary string, err error) {
	if frame.Err() == nil && frame.Layout() == command.Echo {
		return "", nil
	}
	if s.file != nil && s.file.isParquet() {
		return "", s.printParquet(ctx, frame)
	}
	var writer resultWriter
	var last *result
	buffer, terminal := bufio.NewWriterSize(w, 64<<10), isTerminal(s.out)
	start := func(schema types.Schema) error {
		if len(schema) == 0 {
			return errNoColumns
		}
		last = newResult(schema)
		writer = formats[s.currentFormat()](output{
			w: buffer, terminal: terminal, width: columnsOf(s.out), colours: paletteOf(s.out),
			leftOut: func(what string) { summary += ", " + what },
			schema:  schema, layout: frame.Layout(), settings: s.engine.Settings().Current(), keepFormulas: s.keepFormulas,
		})
		return nil
	}
	err = frame.Stream(ctx, start, func(b *vector.Batch) error {
		last.add(b)
		if err := writer.write(b); err != nil {
			return err
		}
		return buffer.Flush()
	})
	if errors.Is(err, errNoColumns) {
		return "", nil
	}
	if s.file != nil {
		defer func() { err = s.file.settle(err) }()
	}
	if err != nil {
		return "", err
	}
	s.last = last
	if err := cmp.Or(writer.finish(), buffer.Flush()); err != nil || !terminal || frame.Layout() == command.Document {
		return "", err
	}
	return counted(last.rows, "row") + summary, nil
}

// errNoColumns stops the printing of a command's result.
var errNoColumns = errors.New("the result has no columns")

func (s *shell) printParquet(ctx context.Context, frame engine.Frame) error {
	schema, err := frame.Schema(ctx)
	switch {
	case err != nil:
		return s.file.settle(err)
	case len(schema) == 0:
		return nil
	}
	return s.file.settle(s.writeParquet(ctx, frame, schema))
}

// isClosedPipe reports whether the reader of our output has gone, as head does when it has enough.
func isClosedPipe(err error) bool {
	failure, ok := errors.AsType[*fs.PathError](err)
	return ok && failure.Op == "write" && errors.Is(failure, syscall.EPIPE)
}

// escape spells out whatever a terminal would obey rather than show.
func escape(text string) string {
	obeyed := func(r rune) bool {
		return unicode.IsControl(r) || r >= utf8.RuneSelf && (r == utf8.RuneError || unicode.Is(unicode.Bidi_Control, r))
	}
	if !strings.ContainsFunc(text, obeyed) {
		return text
	}
	var escaped []byte
	for text = show.Escape(text); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case size == 1 && obeyed(r):
			escaped = fmt.Appendf(escaped, `\x%02x`, text[0])
		case r != utf8.RuneError && obeyed(r):
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		default:
			escaped = append(escaped, text[:size]...)
		}
		text = text[size:]
	}
	return string(escaped)
}

// escapeLines is escape for text whose line breaks are meant.
func escapeLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = escape(line)
	}
	return strings.Join(lines, "\n")
}
