package json

import (
	"math"
	"strconv"
	"strings"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
)

// AppendValue reads the next value and prints it anew, as Spark does: without
// spaces, in double quotes, and with a fraction as a double.
func AppendValue(dst []byte, s *jsontext.Scanner) []byte {
	switch s.Peek() {
	case jsontext.String:
		return jsontext.AppendQuoted(dst, s.Text())
	case jsontext.Bool:
		return strconv.AppendBool(dst, s.Bool())
	case jsontext.Number:
		text, isWhole := s.Number()
		if isWhole {
			return appendWhole(dst, text)
		}
		f, _ := record.ParseFloat(text, 64)
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return append(cast.AppendDouble(append(dst, '"'), f), '"')
		}
		return cast.AppendDouble(dst, f)
	case jsontext.Object:
		dst = append(dst, '{')
		for s.Enter(); s.NextMember(); {
			dst = append(jsontext.AppendQuoted(dst, s.Key()), ':')
			dst = append(AppendValue(dst, s), ',')
		}
		return closeList(dst, '}')
	case jsontext.Array:
		dst = append(dst, '[')
		for s.Enter(); s.NextElement(); {
			dst = append(AppendValue(dst, s), ',')
		}
		return closeList(dst, ']')
	default:
		s.Skip()
		return append(dst, "null"...)
	}
}

func appendWhole(dst []byte, text string) []byte {
	digits := strings.TrimLeft(text, "-0")
	if digits == "" {
		return append(dst, '0')
	}
	if text[0] == '-' {
		dst = append(dst, '-')
	}
	return append(dst, digits...)
}

// closeList ends an array or object in which each item was followed by a comma.
func closeList(dst []byte, closer byte) []byte {
	if dst[len(dst)-1] == ',' {
		dst = dst[:len(dst)-1]
	}
	return append(dst, closer)
}

// indent prints compact JSON as Spark's option pretty does: a line for each member, and arrays within the line.
func indent(dst []byte, s *jsontext.Scanner, depth int) []byte {
	newLine := func(depth int) {
		dst = append(append(dst, '\n'), strings.Repeat("  ", depth)...)
	}
	switch kind, start := s.Peek(), s.Offset(); kind {
	case jsontext.Object:
		dst = append(dst, '{')
		for s.Enter(); s.NextMember(); {
			newLine(depth + 1)
			dst = append(jsontext.AppendQuoted(dst, s.Key()), " : "...)
			dst = append(indent(dst, s, depth+1), ',')
		}
		if dst[len(dst)-1] == '{' {
			return append(dst, " }"...)
		}
		dst = dst[:len(dst)-1]
		newLine(depth)
		return append(dst, '}')
	case jsontext.Array:
		dst = append(dst, '[')
		for s.Enter(); s.NextElement(); {
			dst = append(indent(append(dst, ' '), s, depth), ',')
		}
		return append(closeList(dst, ' '), ']')
	default:
		s.Skip()
		return append(dst, s.Since(start)...)
	}
}
