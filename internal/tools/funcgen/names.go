package main

import (
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// spellings are the words that are not simply capitalized.
var spellings = strings.Fields(`AES ASCII CRC32 CSV DT ID JSON LTZ MD5 NTZ SHA SHA1 SHA2 URL UTC UTF8 UUID XML XPath XXHash64 YM
	DateAdd DateDiff DatePart DayName DayOfMonth DayOfWeek DayOfYear EndsWith ForAll GetBit IfNull ILike InitCap IsNaN IsNotNull IsNull
	LCase LocalTimestamp LPad MonthName NaNVL NullIf NullIfZero NVL NVL2 PMod PosExplode RandStr RLike RPad ShiftLeft ShiftRight
	ShiftRightUnsigned StartsWith TimestampAdd TimestampDiff TypeOf UCase UnixTime WeekOfYear ZeroIfNull`)

// exported returns a SQL name in Go's case. Only the case and the underscores change.
func exported(name string) string {
	var text string
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' }) {
		if i := slices.IndexFunc(spellings, func(s string) bool { return strings.EqualFold(s, word) }); i >= 0 {
			text += spellings[i]
		} else {
			text += strings.ToUpper(word[:1]) + word[1:]
		}
	}
	return text
}

// unexported returns the Go name of a parameter.
func unexported(name string) string {
	first, rest, _ := strings.Cut(name, "_")
	switch name = first + exported(rest); {
	case name == "func":
		return "fn"
	case token.IsKeyword(name) || types.Universe.Lookup(name) != nil:
		return name + "Arg"
	}
	return name
}

// For a parameter of one of these names, a string is a literal. For any other it
// names a column. The exceptions make both agree with PySpark, and where that takes
// only a Column, a string is whichever can work.
var (
	literalParams = strings.Fields(`charset charsetOrSearch collation day_of_week default delim delimiter escape field fmt from
		gap_duration message nullReplacement options pad path replacement result schema sep slide_duration sourceTz start_time
		targetTz timezone to type window_duration`)
	literalAnyway = strings.Fields(`array_append.element array_contains.value array_insert.element array_position.value
		array_prepend.element array_remove.value element_at.key format_string.format instr.substr json_tuple.key locate.substr map_contains_key.key
		regexp_extract.regexp regexp_replace.regexp schema_of_csv.csv schema_of_json.json
		split.regexp timestampadd.unit timestampdiff.unit`)
	columnAnyway = strings.Fields(`make_timestamp.timezone make_timestamp_ltz.timezone overlay.replacement replace.replacement
		split_part.delimiter to_binary.fmt to_timestamp_ltz.fmt to_timestamp_ntz.fmt to_unix_timestamp.fmt try_make_timestamp.timezone
		try_make_timestamp_ltz.timezone try_to_binary.fmt try_to_timestamp.fmt`)
)

func isLiteral(function, param string) bool {
	full := function + "." + param
	return slices.Contains(literalAnyway, full) || slices.Contains(literalParams, param) && !slices.Contains(columnAnyway, full)
}
