package csv

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Writer prints rows as records. Goroutines can share it.
type Writer struct {
	*Options
	schema   types.Schema
	printers []cast.Printer
	special  [256]bool // the bytes that may call for quotes
	kinds    []cellKind
}

// cellKind says how closely the cells of a column must be looked at.
type cellKind uint8

const (
	anyCell  cellKind = iota
	textCell          // it stands as it is, unless [Writer.isPlain] doubts that
	bareCell          // it always stands as it is printed
)

// bareLetters are those of numbers, booleans, and dates and timestamps in their default patterns.
const bareLetters = "0123456789+-.:ETZNaInfitytruefalse"

func (w *Writer) kindOf(t types.DataType) cellKind {
	_, hasPattern := w.Patterns[t.Kind()]
	isDatetime := t == types.DateType || t == types.TimestampType || t == types.TimestampNTZType
	switch {
	case w.QuoteAll:
	case t.IsString() && !w.EscapeFormulas:
		return textCell
	case strings.ContainsAny(bareLetters, string([]byte{w.Separator[0], w.Quote, w.Comment})):
	case t.IsNumeric() || t == types.BooleanType || isDatetime && !hasPattern:
		return bareCell
	}
	return anyCell
}

// NewWriter returns the writer for rows of a schema.
func NewWriter(o *Options, schema types.Schema) (*Writer, error) {
	w := &Writer{Options: o, schema: schema}
	for _, c := range []byte{o.Separator[0], o.Quote, '\n', '\r'} {
		w.special[c] = true
	}
	for _, f := range schema {
		printer, err := o.newPrinter(f.Type)
		if err != nil {
			return nil, err
		}
		w.printers, w.kinds = append(w.printers, printer), append(w.kinds, w.kindOf(f.Type))
	}
	return w, nil
}

// newPrinter prints nested values as [a, b], {k -> v} and {a, b}.
func (o *Options) newPrinter(t types.DataType) (cast.Printer, error) {
	if !t.IsNested() {
		return o.NewPrinter(t)
	}
	parts := make([]cast.Printer, t.NumFields())
	for k := range parts {
		var err error
		if parts[k], err = o.newPrinter(t.Field(k).Type); err != nil {
			return nil, err
		}
	}
	part := func(dst []byte, before string, v *vector.Vector, k, i int) []byte {
		if !v.Kids[k].IsNull(i) {
			return parts[k](append(dst, before...), v.Kids[k], i)
		}
		if dst = append(dst, strings.TrimSuffix(before, " ")...); o.Null == "" {
			return dst
		}
		return append(append(dst, ' '), o.Null...)
	}
	brackets := "{}"
	if t.Kind() == types.KindArray {
		brackets = "[]"
	}
	return func(dst []byte, v *vector.Vector, i int) []byte {
		dst = append(dst, brackets[0])
		before := ""
		if t.Kind() == types.KindStruct {
			for k := range parts {
				dst, before = part(dst, before, v, k, i), ", "
			}
			return append(dst, brackets[1])
		}
		for j, to := v.Range(i); j < to; j++ {
			if dst, before = part(dst, before, v, 0, j), ", "; len(parts) == 2 {
				dst = part(dst, " -> ", v, 1, j)
			}
		}
		return append(dst, brackets[1])
	}, nil
}

// AppendHeader adds the column names as a record.
func (w *Writer) AppendHeader(dst []byte) []byte {
	for k, f := range w.schema {
		if k > 0 {
			dst = append(dst, w.Separator...)
		}
		dst = w.finishCell(append(dst, f.Name...), len(dst), k == 0, true)
	}
	return dst
}

// Append adds row i of flat columns as a record, without a line end.
func (w *Writer) Append(dst []byte, columns []*vector.Vector, i int) []byte {
	for k, v := range columns {
		if k > 0 && len(w.Separator) == 1 {
			dst = append(dst, w.Separator[0])
		} else if k > 0 {
			dst = append(dst, w.Separator...)
		}
		switch start, isValue := len(dst), !v.IsNull(i); {
		case isValue && w.kinds[k] == bareCell:
			dst = w.printers[k](dst, v, i)
		case isValue && w.kinds[k] == textCell && w.isPlain(v.BytesAt(i)):
			dst = append(dst, v.BytesAt(i)...)
		case isValue:
			dst = w.finishCell(w.printers[k](dst, v, i), start, k == 0, v.Layout == vector.Bytes)
		case w.Null != "":
			dst = w.finishCell(append(dst, w.Null...), start, k == 0, false)
		case w.QuoteAll:
			dst = append(dst, w.Quote, w.Quote)
		}
	}
	return dst
}

// isPlain reports that a text surely needs no trimming and no quotes. It looks at eight bytes at a time.
func (w *Writer) isPlain(text []byte) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	n := len(text)
	if n == 0 || text[0] <= ' ' || text[n-1] <= ' ' || text[0] == '#' || text[0] == w.Comment {
		return false
	}
	if n < 8 {
		return !slices.ContainsFunc(text, func(c byte) bool { return w.special[c] })
	}
	separators, quotes := ones*uint64(w.Separator[0]), ones*uint64(w.Quote)
	var hits uint64
	for i := 0; i < n; i += 8 {
		word := binary.LittleEndian.Uint64(text[min(i, n-8):])
		x, y := word^separators, word^quotes
		hits |= (x-ones)&^x | (y-ones)&^y | (word-ones*('\r'+1))&^word // A byte borrows if it is below what is taken from it.
	}
	return hits&highs == 0
}

// finishCell trims and quotes the value that dst holds from start on.
func (w *Writer) finishCell(dst []byte, start int, first, isText bool) []byte {
	value := dst[start:]
	for w.TrimLeading && len(value) > 0 && value[0] <= ' ' {
		value = value[1:]
	}
	for w.TrimTrailing && len(value) > 0 && value[len(value)-1] <= ' ' {
		value = value[:len(value)-1]
	}
	if len(value) == 0 {
		if w.QuoteAll && w.Empty != `""` {
			return append(append(append(dst[:start], w.Quote), w.Empty...), w.Quote)
		}
		return append(dst[:start], w.Empty...)
	}
	formula := w.EscapeFormulas && isText && isFormula(value)
	quoted := w.Quote != 0 && (w.QuoteAll || formula || w.needsQuotes(value, first))
	if !quoted && !formula {
		return append(dst[:start], value...)
	}
	// The cell is built behind the value and then moved over it.
	end := len(dst)
	if quoted {
		dst = append(dst, w.Quote)
	}
	if formula {
		dst = w.appendEscaped(dst, []byte{'\''})
	}
	if dst = w.appendEscaped(dst, value); quoted {
		dst = append(dst, w.Quote)
	}
	return append(dst[:start], dst[end:]...)
}

func (w *Writer) appendEscaped(dst, value []byte) []byte {
	if bytes.IndexByte(value, w.Quote) < 0 && bytes.IndexByte(value, w.Escape) < 0 {
		return append(dst, value...)
	}
	for _, c := range value {
		if c == w.Quote && w.Escape != 0 {
			dst = append(dst, w.Escape)
		} else if c == w.Escape && w.EscapeEscape != 0 {
			dst = append(dst, w.EscapeEscape)
		}
		dst = append(dst, c)
	}
	return dst
}

// isFormula reports whether a spreadsheet might compute a cell.
func isFormula(value []byte) bool {
	value = bytes.TrimLeft(value, " ")
	return len(value) > 0 && strings.IndexByte("=+-@\t\r\n", value[0]) >= 0
}

func (w *Writer) needsQuotes(value []byte, first bool) bool {
	if value[0] == w.Quote || first && (value[0] == w.Comment || w.Comment == 0 && value[0] == '#') {
		return true
	}
	for i, c := range value {
		if w.special[c] && (c == '\n' || c == '\r' || c == w.Quote && w.EscapeQuotes || strings.HasPrefix(record.View(value[i:]), w.Separator)) {
			return true
		}
	}
	return false
}
