package types

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// Error is a failure with one of Spark's error classes. Find it with [errors.As].
type Error struct {
	// Class is Spark's name for the condition, such as UNRESOLVED_COLUMN.WITH_SUGGESTION.
	Class string
	// Message says what went wrong. Its wording may change between releases.
	Message string
	// Position is where the cause lies, if that is known.
	Position Position

	cause error
}

// Errorf returns an *[Error] of the class. As in [fmt.Errorf], %w wraps a cause.
// A string of over 16 KiB is cut there, since a message may quote any of a query's values.
func Errorf(class, format string, args ...any) error {
	const longest = 16 << 10
	for i, arg := range args {
		if text, ok := arg.(string); ok && len(text) > longest {
			args[i] = strings.ToValidUTF8(text[:longest], "") + "..."
		}
	}
	err := fmt.Errorf(format, args...)
	return &Error{Class: class, Message: err.Error(), cause: errors.Unwrap(err)}
}

// Error returns "[CLASS] message", followed by the position: for SQL text, the
// line with a caret under the place.
func (e *Error) Error() string {
	text := "[" + e.Class + "] " + e.Message
	if !e.Position.IsValid() {
		return text
	}
	text += " (" + e.Position.String() + ")"
	if e.Position.Text != "" {
		text += "\n" + e.Position.excerpt()
	}
	return text
}

// Unwrap returns the cause, or nil.
func (e *Error) Unwrap() error { return e.cause }

// HasClass reports whether the first *[Error] in err's chain has one of the classes, or a subclass of one.
// So UNRESOLVED_COLUMN matches UNRESOLVED_COLUMN.WITH_SUGGESTION.
func HasClass(err error, classes ...string) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && slices.ContainsFunc(classes, func(class string) bool {
		return e.Class == class || strings.HasPrefix(e.Class, class+".")
	})
}

// Position is a place in SQL text, or the Go call that built part of a DataFrame.
type Position struct {
	File   string // the Go source file; empty for SQL text
	Line   int    // from 1; 0 when the place is unknown
	Column int    // in characters, from 1; 0 for a Go call
	Text   string // the whole line of SQL text, with a * for each character of a secret

	_ struct{} // Later releases may add fields, so literals must name theirs.
}

// IsValid reports whether p names a place.
func (p Position) IsValid() bool { return p.Line > 0 }

// String returns "line 2, column 8" or "main.go:12".
func (p Position) String() string {
	if p.File != "" {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return fmt.Sprintf("line %d, column %d", p.Line, p.Column)
}

// Locate returns err placed at p, if err is an *[Error] that has no position
// yet. Any other error, nil included, is returned as it is.
func (p Position) Locate(err error) error {
	e, ok := err.(*Error) //nolint:errorlint // Copying a wrapped Error would drop its wrappers.
	if !ok || e.Position.IsValid() {
		return err
	}
	placed := *e
	placed.Position = p
	return &placed
}

// excerpt returns the text around the column and a caret under it.
func (p Position) excerpt() string {
	const reach = 60 // characters shown on each side, as generated SQL has very long lines
	line := []rune(strings.Map(printable, p.Text))
	at := min(max(p.Column-1, 0), len(line))
	before, after := string(line[max(at-reach, 0):at]), string(line[at:min(at+reach, len(line))])
	if at > reach {
		before = "..." + before
	}
	if at+reach < len(line) {
		after += "..."
	}
	return "  " + before + after + "\n  " + strings.Repeat(" ", runewidth.StringWidth(before)) + "^"
}

func printable(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
