package auto

import (
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/value/calendar"
)

// options settle what would otherwise be found.
type options struct {
	dialect               lines.Dialect
	separator, quote      byte
	quoteGiven, backslash bool
	skip                  int
	skipGiven             bool
	header                string // true, false, or empty
	padRows               bool
	null                  string
	fits                  spelling            // those to try
	patterns              [2]*calendar.Parser // for dates and for timestamps; either may be nil
	zone                  *calendar.Zone
	zoneNames             map[string]*calendar.Zone
	sheet                 string
	mostHeld              int64
	// sheetTurn lets one workbook be surveyed at a time, as each holds its texts outside the memory pool.
	sheetTurn *sync.Mutex
}

func readOptions(source format.Source) *options {
	given := source.Options
	o := &options{
		dialect:   lines.NewDialect(source),
		separator: character(given, "sep", character(given, "delimiter", noSeparator)),
		quote:     character(given, "quote", '"'),
		backslash: character(given, "escape", 0) == '\\',
		padRows:   given.Bool("padRows", false),
		null:      given.String("nullValue", ""),
		fits:      boolean,
		zone:      conf.TimeZone.Get(source.Settings),
		zoneNames: readZoneNames(given),
		sheet:     given.String("sheet", ""),
		mostHeld:  source.MostHeld(),
		sheetTurn: new(sync.Mutex),
	}
	if o.dialect.Separator != nil {
		given.Invalid("lineSep", "lines may end in LF, CRLF or CR; for others use the format csv")
	}
	_, o.quoteGiven = given.Lookup("quote")
	if _, ok := given.Lookup("header"); ok {
		o.header = strconv.FormatBool(given.Bool("header", true))
	}
	if text, ok := given.Lookup("skipRows"); ok {
		var err error
		if o.skip, err = strconv.Atoi(text); err != nil || o.skip < 0 || o.skip > maxSkipped {
			given.Invalid("skipRows", "it takes a whole number up to "+strconv.Itoa(maxSkipped))
		}
		o.skipGiven = true
	}
	narrow := func(name, takes string, choices map[string]spelling) {
		choice := choices[strings.ToLower(given.String(name, ""))]
		if o.fits |= choice; choice == 0 {
			given.Invalid(name, "it takes "+takes)
		}
	}
	narrow("decimal", "a point or a comma", map[string]spelling{"": numbers, ".": decimalPoint, ",": decimalComma})
	narrow("dateOrder", "dmy, mdy or ymd", map[string]spelling{"": dates, "dmy": dmy, "mdy": mdy, "ymd": ymd})
	for i, name := range []string{"dateFormat", "timestampFormat"} {
		if pattern, ok := given.Lookup(name); ok {
			var err error
			if o.patterns[i], err = calendar.NewParser(pattern); err != nil {
				given.Invalid(name, err.Error())
			}
			o.fits |= byPattern
		}
	}
	if !given.Bool("inferSchema", true) {
		o.fits = 0
	}
	return o
}

// maxSkipped leaves rows in the sample.
const maxSkipped = 400

// character reads an option that is one byte, or empty for 0.
func character(given *format.Options, name string, fallback byte) byte {
	text, ok := given.Lookup(name)
	switch {
	case !ok:
		return fallback
	case text == `\t`:
		return '\t'
	case text == "":
		return 0
	case len(text) > 1 || text[0] >= utf8.RuneSelf || text == "\n" || text == "\r":
		given.Invalid(name, "it takes one ASCII character")
	}
	return text[0]
}
