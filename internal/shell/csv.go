package shell

import (
	"bytes"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/vector"
)

// separated returns the format of RFC 4180 with a header and LF line ends. NULL
// is nothing and the empty string is "", which encoding/csv cannot tell apart.
func separated(separator byte) format {
	special := string(separator) + "\"\r\n"
	return func(o output) resultWriter {
		add := func(text, cell []byte) []byte {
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
			header = append(add(header, []byte(f.Name)), separator)
		}
		header[len(header)-1] = '\n'
		printers := o.printers(cast.AsString)
		return &records{w: o.w, text: header, appendRow: func(text []byte, b *vector.Batch, row int) []byte {
			for k, column := range b.Cols {
				if !column.IsNull(row) {
					cell = printers[k](cell[:0], column, row)
					text = add(text, cell)
				}
				text = append(text, separator)
			}
			text[len(text)-1] = '\n'
			return text
		}}
	}
}
