package shell

import (
	"bytes"
	"regexp"
	"sync"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// separated returns the format of RFC 4180 with a header and LF line ends. NULL
// is nothing and the empty string is "", which encoding/csv cannot tell apart.
func separated(separator byte) format {
	special := string(separator) + "\"\r\n"
	return func(o output) resultWriter {
		add := func(text, cell []byte, isText bool) []byte {
			if isText && !o.keepFormulas && isFormula(cell) {
				cell = append([]byte{'\''}, cell...)
			}
			if o.terminal {
				cell = []byte(escape(string(cell)))
			}
			if len(cell) > 0 && !bytes.ContainsAny(cell, special) {
				return append(text, cell...)
			}
			return append(append(append(text, '"'), bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`))...), '"')
		}
		var header, cell []byte
		for _, f := range o.schema {
			header = append(add(header, []byte(f.Name), true), separator)
		}
		header[len(header)-1] = '\n'
		printers := o.printers(cast.AsString)
		return &records{w: o.w, text: header, appendRow: func(text []byte, b *vector.Batch, row int) []byte {
			for k, column := range b.Cols {
				if !column.IsNull(row) {
					cell = printers[k](cell[:0], column, row)
					text = add(text, cell, column.Type.IsString() || column.Type == types.BinaryType)
				}
				text = append(text, separator)
			}
			text[len(text)-1] = '\n'
			return text
		}}
	}
}

// isFormula reports whether a spreadsheet would compute a cell. It may first drop the white space
// before the sign, and East Asian versions take full-width signs too. A lone sign and a signed number are no formulas.
func isFormula(cell []byte) bool {
	cell = bytes.TrimSpace(cell)
	switch sign, size := utf8.DecodeRune(cell); sign {
	case '+', '-':
		return len(cell) > size && !unsignedNumber().Match(cell[size:])
	case '=', '@', '＝', '＋', '－', '＠':
		return len(cell) > size
	}
	return false
}

var unsignedNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\A[.,]?\d[\d.,]*([eE][+-]?\d+)?\z`) })
