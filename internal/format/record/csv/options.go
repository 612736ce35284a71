// Package csv reads CSV records into vectors, infers their types, and writes
// them, as Spark does. It knows nothing of files. It is not offered to users and may change.
package csv

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/record"
)

// Options are Spark's options for CSV. Quote, Escape, EscapeEscape and Comment are 0 for none.
type Options struct {
	record.Options
	Separator                            string
	Quote, Escape, EscapeEscape, Comment byte
	Header, InferSchema, EnforceSchema   bool
	MultiLine                            bool
	// Pruning excuses a wrong number of cells when some column is not read.
	Pruning                    bool
	PreferDate                 bool
	TrimLeading, TrimTrailing  bool
	Null, Empty                string // what stands for NULL; what an empty string becomes
	NaN, Infinity, NegInfinity string
	MaxColumns, MaxChars       int // MaxChars is negative for no limit
	QuoteAll, EscapeQuotes     bool
	EscapeFormulas             bool
	stray                      strayQuote
}

// strayQuote is what a quote does that lies within a quoted cell and neither ends it nor is escaped.
type strayQuote uint8

const (
	stopAtSeparator    strayQuote = iota // the cell is taken as unquoted
	stopAtClosingQuote                   // it is text
	skipValue                            // the cell is NULL
	raiseError
)

var strayQuotes = map[string]strayQuote{
	"STOP_AT_DELIMITER": stopAtSeparator, "STOP_AT_CLOSING_QUOTE": stopAtClosingQuote, "SKIP_VALUE": skipValue, "RAISE_ERROR": raiseError,
}

// ReadOptions returns the options with the defaults of reading.
func ReadOptions(source format.Source) *Options { return newOptions(source, false, "") }

// WriteOptions returns the options with the defaults of writing.
func WriteOptions(source format.Source) *Options { return newOptions(source, true, `""`) }

func newOptions(source format.Source, trim bool, empty string) *Options {
	given := source.Options
	o := &Options{
		Options: record.NewOptions(source), Separator: readSeparator(given),
		Quote: readChar(given, "quote", '"'), Escape: readChar(given, "escape", '\\'), Comment: readChar(given, "comment", 0),
		Header: given.Bool("header", false), InferSchema: given.Bool("inferSchema", false), EnforceSchema: given.Bool("enforceSchema", true),
		MultiLine: given.Bool("multiLine", false), PreferDate: given.Bool("preferDate", true),
		TrimLeading: given.Bool("ignoreLeadingWhiteSpace", trim), TrimTrailing: given.Bool("ignoreTrailingWhiteSpace", trim),
		Null: given.String("nullValue", ""), Empty: given.String("emptyValue", empty),
		NaN: given.String("nanValue", "NaN"), Infinity: given.String("positiveInf", "Inf"), NegInfinity: given.String("negativeInf", "-Inf"),
		MaxColumns: readInt(given, "maxColumns", 20480), MaxChars: readInt(given, "maxCharsPerColumn", -1),
		QuoteAll: given.Bool("quoteAll", false), EscapeQuotes: given.Bool("escapeQuotes", true), EscapeFormulas: given.Bool("escapeFormulas", false),
	}
	o.Pruning = given.Bool("columnPruning", !o.MultiLine && conf.CSVColumnPruning.Get(source.Settings))
	if o.Escape != o.Quote {
		o.EscapeEscape = o.Escape
	}
	o.EscapeEscape = readChar(given, "charToEscapeQuoteEscaping", o.EscapeEscape)
	var ok bool
	if o.stray, ok = strayQuotes[strings.ToUpper(given.String("unescapedQuoteHandling", "STOP_AT_DELIMITER"))]; !ok {
		given.Invalid("unescapedQuoteHandling", "the supported ones are STOP_AT_DELIMITER, STOP_AT_CLOSING_QUOTE, SKIP_VALUE and RAISE_ERROR")
	}
	return o
}

func readChar(given *format.Options, name string, fallback byte) byte {
	text := given.String(name, string(rune(fallback)))
	if text == "" {
		return 0
	}
	if len(text) > 1 || text[0] >= utf8.RuneSelf {
		given.Invalid(name, "it takes one ASCII character")
	}
	return text[0]
}

func readInt(given *format.Options, name string, fallback int) int {
	n, err := strconv.Atoi(given.String(name, strconv.Itoa(fallback)))
	if err != nil {
		given.Invalid(name, "it takes a whole number")
	}
	return n
}

var separatorEscapes = []string{`\\`, `\`, `\t`, "\t", `\r`, "\r", `\b`, "\b", `\f`, "\f", `\"`, `"`, `\'`, `'`, `\u0000`, "\x00"}

func readSeparator(given *format.Options) string {
	name := "sep"
	if _, ok := given.Lookup(name); !ok {
		name = "delimiter"
	}
	given.Allow("delimiter")
	var separator strings.Builder
	for rest := given.String(name, ","); rest != ""; {
		from, to := rest[:1], rest[:1]
		for i := 0; i < len(separatorEscapes); i += 2 {
			if strings.HasPrefix(rest, separatorEscapes[i]) {
				from, to = separatorEscapes[i], separatorEscapes[i+1]
			}
		}
		if from == `\` {
			given.Invalid(name, `a backslash starts one of \t, \r, \b, \f, \", \', \\ and \u0000`)
		}
		separator.WriteString(to)
		rest = rest[len(from):]
	}
	if separator.Len() == 0 {
		given.Invalid(name, "it cannot be empty")
		return ","
	}
	return separator.String()
}

// Ignores reports whether a line of a file is blank or a comment.
func (o *Options) Ignores(line []byte) bool {
	for _, c := range line {
		if c > ' ' {
			return o.Comment != 0 && line[0] == o.Comment
		}
	}
	return true
}
