package text

import (
	"encoding/binary"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/gosql-engine/gosql/internal/builtin"
	"github.com/gosql-engine/gosql/internal/expr"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/internal/vector/kernel"
	"github.com/gosql-engine/gosql/types"
)

func init() {
	builtin.Register("string",
		builtin.Func{Name: "upper", Aliases: []string{"ucase"}, Params: "str", Help: "The string in upper case.", Bind: recase(uppering)},
		builtin.Func{Name: "lower", Aliases: []string{"lcase"}, Params: "str", Help: "The string in lower case.", Bind: recase(lowering)},
		builtin.Func{Name: "initcap", Params: "str", Help: "The string in lower case, with a capital at its start and after each space.", Bind: recase(initcap)},
	)
}

// recase binds a mapping of letter case. A cases.Caser has state, so each goroutine makes its own kernel.
func recase(newKernel func() expr.Kernel) func(*builtin.Call) (expr.Expr, error) {
	return typed(types.StringType, expr.Function{
		Strict: true, Total: true, Swell: repairSwell,
		New: func(*expr.Env) expr.Kernel { return newKernel() },
	}, builtin.String)
}

func uppering() expr.Kernel { return upper().kernel }
func lowering() expr.Kernel { return lower().kernel }

// caseMapping flips the case of the 26 ASCII letters from first on, and has two ways for other characters.
type caseMapping struct {
	first byte
	pairs func() *pairTable
	full  cases.Caser
}

// pairTable has, for each character of two bytes, the one of two bytes that it always becomes, or else 0.
type pairTable [0x800]uint16

var (
	upperPairs = sync.OnceValue(func() *pairTable { return newPairTable(cases.Upper(language.Und)) })
	lowerPairs = sync.OnceValue(func() *pairTable { return newPairTable(cases.Lower(language.Und)) })
)

func newPairTable(full cases.Caser) *pairTable {
	var table pairTable
	for r := rune(utf8.RuneSelf); int(r) < len(table); r++ {
		// What a capital sigma becomes depends on whether it ends a word.
		if mapped := full.String(string(r)); len(mapped) == 2 && mapped[0] >= utf8.RuneSelf && r != 'Σ' {
			table[r] = binary.LittleEndian.Uint16([]byte(mapped))
		}
	}
	return &table
}

func upper() *caseMapping { return &caseMapping{'a', upperPairs, cases.Upper(language.Und)} }
func lower() *caseMapping { return &caseMapping{'A', lowerPairs, cases.Lower(language.Und)} }

// flipASCII maps the ASCII letters of a text in place, and reports whether it has only ASCII.
func (m *caseMapping) flipASCII(text []byte) bool {
	fromFirst, afterLast := uint64(0x80-m.first)*ones, uint64(0x80-26-m.first)*ones
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		word := wordAt(text, 0)
		low := word &^ highBits
		binary.LittleEndian.PutUint64(text, word^(low+fromFirst)&^(low+afterLast)&^word&highBits>>2)
		seen |= word
	}
	for i, b := range text {
		text[i] ^= byte(kernel.Bit(b-m.first < 26)) << 5
		seen |= uint64(b)
	}
	return seen&highBits == 0
}

// mapOthers maps the other characters of a text in place, unless one needs the full rules.
func (m *caseMapping) mapOthers(text []byte) bool {
	for at := asciiPrefix(asString(text)); at < len(text); at += asciiPrefix(asString(text[at:])) {
		switch r, width := utf8.DecodeRune(text[at:]); {
		case width == 2 && m.pairs()[r] != 0:
			binary.LittleEndian.PutUint16(text[at:], m.pairs()[r])
			at += width
		case isCaseless(r):
			at += width
		default:
			return false
		}
	}
	return true
}

// isCaseless reports whether r is among the punctuation, the scripts of East Asia or the emoji.
func isCaseless(r rune) bool {
	return 0x2000 <= r && r < 0x2100 || 0x2e00 <= r && r < 0xa640 || 0xac00 <= r && r < 0xd800 || r >= 0x1f000
}

func (m *caseMapping) append(dst []byte, s string) []byte {
	start := len(dst)
	if dst = append(dst, s...); m.flipASCII(dst[start:]) || m.mapOthers(dst[start:]) {
		return dst
	}
	return append(dst[:start], m.full.String(validUTF8(s))...)
}

// kernel maps the buffer as a whole where the rows lie close together.
func (m *caseMapping) kernel(out *vector.Vector, args []*vector.Vector) error {
	in, spans := open(args[0]), vector.Values[vector.Span](out)
	end, dense := in.extent()
	if !dense {
		return mapping(m.append)(out, args)
	}
	start, at := in.spans[0].Off, len(out.Bytes)
	out.Bytes = append(out.Bytes, in.bytes[start:end]...)
	for i, span := range in.spans {
		spans[i] = vector.Span{Off: span.Off - start + uint32(at), Len: span.Len}
	}
	if m.flipASCII(out.Bytes[at:]) {
		return nil
	}
	for i := range spans {
		if !m.mapOthers(out.BytesAt(i)) {
			out.SetStr(i, m.full.String(validUTF8(in.at(i))))
		}
	}
	return nil
}

func initcap() expr.Kernel {
	toLower, toTitle := lower().append, cases.Title(language.Und)
	var lowered []byte
	return mapping(func(dst []byte, s string) []byte {
		lowered = toLower(lowered[:0], s)
		if isASCII(asString(lowered)) {
			before := byte(' ')
			for i, b := range lowered {
				lowered[i], before = b^byte(kernel.Bit(before == ' ')&kernel.Bit(b-'a' < 26))<<5, b
			}
			return append(dst, lowered...)
		}
		for word := range strings.SplitAfterSeq(asString(lowered), " ") {
			r, width := utf8.DecodeRuneInString(word)
			switch {
			case 'a' <= r && r <= 'z':
				dst, word = append(dst, byte(r)-'a'+'A'), word[1:]
			case width > 1:
				dst, word = append(dst, toTitle.String(word[:width])...), word[width:]
			}
			dst = append(dst, word...)
		}
		return dst
	})
}
