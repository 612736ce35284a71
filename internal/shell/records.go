package shell

import (
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strings"
	"sync"

	"github.com/mattn/go-runewidth"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	files "github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/record/json"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// records is a format in which no row depends on another.
type records struct {
	w         io.Writer
	text      []byte // at first, the header
	appendRow func(text []byte, b *vector.Batch, row int) []byte
	err       error // why the format cannot write this result
}

func (r *records) write(b *vector.Batch) error {
	for row := 0; row < b.Len && r.err == nil; row++ {
		r.text = r.appendRow(r.text, b, row)
	}
	return r.finish()
}

func (r *records) finish() error {
	if r.err != nil {
		return r.err
	}
	_, err := r.w.Write(r.text)
	r.text = r.text[:0]
	return err
}

// newVertical gives each value a line.
func newVertical(o output) resultWriter {
	printers, names, width, count := o.printers(cast.AsShown), o.schema.Names(), 0, 0
	for _, name := range names {
		width = max(width, runewidth.StringWidth(escape(name)))
	}
	labels := make([]string, len(names))
	for k, name := range names {
		labels[k] = o.colours.paint(bold, runewidth.FillRight(escape(name), width)) + " | "
	}
	return &records{w: o.w, appendRow: func(text []byte, b *vector.Batch, row int) []byte {
		count++
		text = append(text, o.colours.paint(faint, fmt.Sprintf("-- row %d --", count))+"\n"...)
		for k, column := range b.Cols {
			text = append(text, labels[k]+escape(string(printers[k](nil, column, row)))+"\n"...)
		}
		return text
	}}
}

// newJSON writes an object a line.
func newJSON(o output) resultWriter {
	options := json.NewOptions(files.Source{Settings: o.settings, Logger: slog.New(slog.DiscardHandler), Options: files.NewOptions(map[string]string{
		"ignoreNullFields":   "false",
		"timestampFormat":    "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX",
		"timestampNTZFormat": "yyyy-MM-dd'T'HH:mm:ss.SSSSSS",
	})})
	object := &vector.Vector{Type: types.StructType(o.schema...)}
	printer, err := json.NewPrinter(options, object.Type)
	return &records{w: o.w, err: err, appendRow: func(text []byte, b *vector.Batch, row int) []byte {
		object.Kids, object.Len = b.Cols, b.Len
		if o.terminal {
			return append(text, escape(string(printer(nil, object, row)))+"\n"...)
		}
		return append(printer(text, object, row), '\n')
	}}
}

// markup matches what Markdown would not show as it is, and the underscores inside words, which it would.
var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[[:alnum:]]+(_+[[:alnum:]]+)+|[\\\\`*_[\\]<>|~&$]") })

func escapeMarkdown(text string) string {
	if text = escape(text); !strings.ContainsAny(text, "\\`*_[]<>|~&$") {
		return text
	}
	return markup().ReplaceAllStringFunc(text, func(match string) string {
		if len(match) > 1 {
			return match
		}
		return `\` + match
	})
}

// newMarkdown writes a table in GitHub's Markdown.
func newMarkdown(o output) resultWriter {
	printers, names, rule := o.printers(cast.AsShown), "|", "|"
	for _, f := range o.schema {
		if names, rule = names+" "+escapeMarkdown(f.Name)+" |", rule+" ---"; f.Type.IsNumeric() {
			rule += ":"
		}
		rule += " |"
	}
	return &records{w: o.w, text: []byte(names + "\n" + rule + "\n"), appendRow: func(text []byte, b *vector.Batch, row int) []byte {
		for k, column := range b.Cols {
			text = append(text, "| "+escapeMarkdown(string(printers[k](nil, column, row)))+" "...)
		}
		return append(text, "|\n"...)
	}}
}
