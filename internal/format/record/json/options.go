// Package json reads JSON records into vectors, infers their types, and writes
// them, as Spark does. It knows nothing of files. It is not offered to users and may change.
package json

import (
	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/record"
	"github.com/gosql-engine/gosql/internal/value/jsontext"
)

// Options are Spark's options for JSON.
type Options struct {
	record.Options
	Syntax    jsontext.Syntax
	MultiLine bool
	// Lossless departs from Spark where that would pass over text, keys or digits, or fail on "" among numbers.
	Lossless bool
	// Verbatim keeps the very text of an array, object or number that is read as
	// a string. Spark does so for files, and prints it anew in from_json.
	Verbatim bool
	// MostKeys bounds the distinct keys, at all depths, that inference holds.
	MostKeys int64
	// VariantColumn, if set, names the one column that holds each whole record.
	VariantColumn string

	PrimitivesAsString, PrefersDecimal, InferTimestamp, DropAllNull bool // for inference
	IgnoreNullFields, Pretty, ASCII                                 bool // for writing
}

// NewOptions reads the options, for both reading and writing.
func NewOptions(source format.Source) *Options {
	const bytesPerKey = 128
	given := source.Options
	return &Options{
		Options: record.NewOptions(source),
		Syntax: jsontext.Syntax{
			Comments:     given.Bool("allowComments", false),
			BareKeys:     given.Bool("allowUnquotedFieldNames", false),
			SingleQuotes: given.Bool("allowSingleQuotes", true),
			LeadingZeros: given.Bool("allowNumericLeadingZeros", false),
			NonNumbers:   given.Bool("allowNonNumericNumbers", true),
			AnyEscape:    given.Bool("allowBackslashEscapingAnyCharacter", false),
			RawControls:  given.Bool("allowUnquotedControlChars", false),
		},
		MostKeys:           source.MostHeld() / bytesPerKey,
		Lossless:           source.Lossless,
		MultiLine:          given.Bool("multiLine", false),
		VariantColumn:      given.String("singleVariantColumn", ""),
		PrimitivesAsString: given.Bool("primitivesAsString", false),
		PrefersDecimal:     given.Bool("prefersDecimal", false),
		InferTimestamp:     given.Bool("inferTimestamp", false),
		DropAllNull:        given.Bool("dropFieldIfAllNull", false),
		IgnoreNullFields:   given.Bool("ignoreNullFields", conf.JSONIgnoreNullFields.Get(source.Settings)),
		Pretty:             given.Bool("pretty", false),
		ASCII:              given.Bool("writeNonAsciiCharacterAsCodePoint", false),
	}
}
