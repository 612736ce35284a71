// Package record is what CSV and JSON records share: the options of both, what
// becomes of a malformed record, and how single values are read and written as
// text. It is not offered to users and may change.
package record

import (
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/gosql-engine/gosql/internal/format"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/value/calendar"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// Mode says what becomes of a malformed record.
type Mode uint8

// The modes.
const (
	Permissive    Mode = iota // what cannot be read is NULL
	DropMalformed             // the record is left out
	FailFast                  // it is an error
)

// Options are those that CSV and JSON share.
type Options struct {
	Settings      conf.Settings
	Zone          *calendar.Zone
	Mode          Mode
	CorruptColumn string
	// Patterns has Java's datetime pattern for each kind that was given one.
	Patterns map[types.Kind]string
	// Fallback has a date or timestamp that misses its pattern read as a cast would.
	Fallback bool
	locale   locale
}

var patternOptions = map[types.Kind]string{
	types.KindDate: "dateFormat", types.KindTimestamp: "timestampFormat", types.KindTimestampNTZ: "timestampNTZFormat",
}

// NewOptions reads the shared options.
func NewOptions(source format.Source) Options {
	given := source.Options
	o := Options{
		Settings: source.Settings, Zone: conf.TimeZone.Get(source.Settings), Patterns: map[types.Kind]string{},
		CorruptColumn: given.String("columnNameOfCorruptRecord", conf.CorruptRecordColumn.Get(source.Settings)),
		Fallback:      given.Bool("enableDateTimeParsingFallback", false),
		locale:        readLocale(given),
	}
	mode := slices.Index([]string{"PERMISSIVE", "DROPMALFORMED", "FAILFAST"}, strings.ToUpper(given.String("mode", "PERMISSIVE")))
	if o.Mode = Mode(max(mode, 0)); mode < 0 {
		given.Invalid("mode", "it takes PERMISSIVE, DROPMALFORMED or FAILFAST")
	}
	for kind, name := range patternOptions {
		if pattern, ok := given.Lookup(name); ok {
			o.Patterns[kind] = pattern
		}
	}
	// Inference reads every record, which finds all that a sample would.
	if ratio, err := strconv.ParseFloat(given.String("samplingRatio", "1"), 64); err != nil || ratio <= 0 {
		given.Invalid("samplingRatio", "it takes a number above 0")
	}
	return o
}

// CorruptIndex returns the place in schema of the column for the text of malformed records, or -1.
func (o *Options) CorruptIndex(schema types.Schema) (int, error) {
	i := slices.IndexFunc(schema, func(f types.Field) bool { return f.Name == o.CorruptColumn })
	if i >= 0 && schema[i].Type != types.StringType {
		return i, types.Errorf("INVALID_CORRUPT_RECORD_TYPE",
			"the column `%s` receives malformed records, so it must be STRING, not %s",
			o.CorruptColumn, schema[i].Type.SQL())
	}
	return i, nil
}

// Fault is a place where reading loses data.
type Fault struct {
	Record vector.Span // in the text that was being parsed
	Line   int         // how many lines of the record come before the fault
	Cause  string
	Fix    string // the option that would help
}

// Error is the failure of FAILFAST.
func (f *Fault) Error() string { return f.Cause + "; " + f.Fix }

// Err returns f with Spark's error class.
func (f *Fault) Err() error {
	return types.Errorf("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
		"a record is malformed, and the mode is FAILFAST: %w", f)
}

// FixFor returns what would help when a text is no value of type t.
func FixFor(t types.DataType) string {
	if name, ok := patternOptions[t.Kind()]; ok {
		return "set the option " + name
	}
	if t.Kind() == types.KindDecimal {
		return "widen the type, or set the option locale"
	}
	return "change the type in the schema"
}

// View returns b as a string that shares its memory.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
