package mysql

import (
	"strings"

	"github.com/gosql-engine/gosql/sql/syntax"
)

// formatItem is a letter after %, or else a run of plain text.
type formatItem struct {
	letter byte
	text   string
}

// formatItems cuts up a MySQL date format. A % before any other character than a format letter is dropped.
func formatItems(format string) []formatItem {
	var items []formatItem
	var text strings.Builder
	flush := func() {
		if text.Len() > 0 {
			items = append(items, formatItem{text: text.String()})
			text.Reset()
		}
	}
	for i := 0; i < len(format); i++ {
		if format[i] == '%' && i+1 < len(format) {
			if i++; javaPattern(format[i]) != "" || computedField(format[i]) != "" {
				flush()
				items = append(items, formatItem{letter: format[i]})
				continue
			}
		}
		text.WriteByte(format[i])
	}
	flush()
	return items
}

// javaPattern returns the pattern that prints what a format letter does, or "".
func javaPattern(letter byte) string {
	return [256]string{
		'Y': "yyyy", 'y': "yy", 'M': "MMMM", 'b': "MMM", 'm': "MM", 'c': "M", 'd': "dd", 'e': "d", 'j': "DDD",
		'W': "EEEE", 'a': "EEE", 'H': "HH", 'k': "H", 'h': "hh", 'I': "hh", 'l': "h", 'i': "mm", 'S': "ss", 's': "ss",
		'f': "SSSSSS", 'p': "a", 'T': "HH:mm:ss", 'r': "hh:mm:ss a",
	}[letter]
}

// computedField returns the template for a format letter that has no pattern, or "".
func computedField(letter byte) string {
	switch letter {
	case 'D':
		return "concat(day(:a), CASE WHEN day(:a) IN (1, 21, 31) THEN 'st' WHEN day(:a) IN (2, 22) THEN 'nd' WHEN day(:a) IN (3, 23) THEN 'rd' ELSE 'th' END)"
	case 'w':
		return "string(dayofweek(:a) - 1)"
	case 'U':
		return "lpad(" + sundayWeek + ", 2, '0')"
	case 'u':
		return "lpad(" + mondayWeek + ", 2, '0')"
	case 'V':
		return "lpad(" + sundayYearWeek + ", 2, '0')"
	case 'v':
		return "lpad(" + isoWeek + ", 2, '0')"
	case 'X':
		return "lpad(" + sundayYear + ", 4, '0')"
	case 'x':
		return "lpad(" + isoYear + ", 4, '0')"
	}
	return ""
}

// quoted returns the pattern for plain text.
func quoted(text string) string {
	escaped := strings.ReplaceAll(text, "'", "''")
	if strings.Trim(text, "-/:.,' ") == "" {
		return escaped
	}
	return "'" + escaped + "'"
}

// formatDate translates DATE_FORMAT into calls of date_format, joined with what those cannot print.
func (t *translator) formatDate(date syntax.Expr, format string) syntax.Expr {
	var parts []syntax.Expr
	var pattern []byte
	flush := func() {
		if len(pattern) > 0 {
			parts = append(parts, t.call("date_format", t.repeat(date), t.text(string(pattern))))
			pattern = nil
		}
	}
	for _, item := range formatItems(format) {
		switch java := javaPattern(item.letter); {
		case item.letter == 0:
			pattern = append(pattern, quoted(item.text)...)
		case java == "":
			flush()
			parts = append(parts, t.spark(computedField(item.letter), t.repeat(date)))
		default:
			if len(pattern) > 0 && pattern[len(pattern)-1] == java[0] { // MM and MM would read as MMMM.
				flush()
			}
			pattern = append(pattern, java...)
		}
	}
	flush()
	switch len(parts) {
	case 0:
		return t.spark("string(NULL)")
	case 1:
		return parts[0]
	}
	return t.call("concat", parts...)
}

// parseDate translates STR_TO_DATE, which gives a date unless the format has a time, and NULL for text that does not fit.
func (t *translator) parseDate(text syntax.Expr, format string) syntax.Expr {
	var pattern, letters strings.Builder
	items := formatItems(format)
	for i, item := range items {
		java := javaPattern(item.letter)
		delimited := (i == 0 || items[i-1].letter == 0) && (i == len(items)-1 || items[i+1].letter == 0)
		switch {
		case item.letter == 0:
			java = quoted(item.text)
		case java == "", item.letter == 'W', item.letter == 'a':
			t.refuse("%" + string(rune(item.letter)) + " in STR_TO_DATE")
		case item.letter == 'T', item.letter == 'r':
			java = strings.NewReplacer("HH", "H", "hh", "h", "mm", "m", "ss", "s").Replace(java)
		case delimited && strings.IndexByte("mdjHhIiSs", item.letter) >= 0: // The leading zero may be left out.
			java = java[:1]
		}
		pattern.WriteString(java)
		letters.WriteByte(item.letter)
	}
	has := func(some string) bool { return strings.ContainsAny(letters.String(), some) }
	t.refuseIf(!has("Yy") || !has("j") && (!has("Mbmc") || !has("de")), "STR_TO_DATE with a format that lacks the year, month or day")
	parsed := t.call("try_to_timestamp", text, t.text(pattern.String()))
	template := "date(:a)"
	if has("HkhIliSsfTr") {
		template = "cast(:a AS TIMESTAMP_NTZ)"
	}
	if has("y") { // MySQL's two-digit years run from 1970, and Spark's from 2000.
		template += " - if(year(:a) >= 2070, INTERVAL 100 YEARS, INTERVAL 0 YEARS)"
	}
	return t.spark(template, parsed)
}
