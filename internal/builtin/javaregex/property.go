package javaregex

import (
	"strings"
	"unicode"
)

// The POSIX classes as they are without (?U), as bounds for ranges.
var posix = map[string]string{
	"Lower": "az", "Upper": "AZ", "ASCII": "\x00\x7f", "Alpha": "azAZ", "Digit": "09", "Alnum": "azAZ09",
	"Punct": "!/:@[`{~", "Graph": "!~", "Print": " ~", "Blank": "  \t\t", "Cntrl": "\x00\x1f\x7f\x7f",
	"XDigit": "09afAF", "Space": "\t\r  ", "L1": "\x00\u00ff", "all": "\x00\U0010FFFF",
}

// The Unicode properties that the methods of Java's Character class test.
var javaMethods = map[string]string{
	"javaLowerCase": "Lowercase", "javaUpperCase": "Uppercase", "javaTitleCase": "Titlecase", "javaDigit": "Digit",
	"javaLetter": "Letter", "javaLetterOrDigit": "LD", "javaAlphabetic": "Alphabetic", "javaIdeographic": "Ideographic",
	"javaSpaceChar": "Z", "javaISOControl": "Control", "javaDefined": "Assigned",
}

// The Unicode blocks that \p{In...} takes, by their names in lower case and without separators.
var blocks = map[string]charRange{
	"basiclatin": {0, 0x7F}, "latin1supplement": {0x80, 0xFF}, "latinextendeda": {0x100, 0x17F}, "latinextendedb": {0x180, 0x24F},
	"combiningdiacriticalmarks": {0x300, 0x36F}, "greek": {0x370, 0x3FF}, "cyrillic": {0x400, 0x4FF}, "hebrew": {0x590, 0x5FF},
	"arabic": {0x600, 0x6FF}, "devanagari": {0x900, 0x97F}, "thai": {0xE00, 0xE7F}, "generalpunctuation": {0x2000, 0x206F},
	"hiragana": {0x3040, 0x309F}, "katakana": {0x30A0, 0x30FF}, "cjkunifiedideographs": {0x4E00, 0x9FFF},
	"hangulsyllables": {0xAC00, 0xD7AF}, "emoticons": {0x1F600, 0x1F64F},
}

// property returns the class \p{name}.
func property(name string, f flags) (charSet, bool) {
	if key, value, ok := strings.Cut(name, "="); ok {
		switch strings.ToLower(key) {
		case "sc", "script":
			return script(value)
		case "blk", "block":
			return block(value)
		case "gc", "general_category":
			return category(value, f)
		}
		return nil, false
	}
	if rest, ok := strings.CutPrefix(name, "In"); ok {
		return block(rest)
	}
	rest, prefixed := strings.CutPrefix(name, "Is")
	if alias, ok := javaMethods[rest]; ok {
		rest, prefixed = alias, true
	}
	if prefixed || f&unicodeClasses != 0 {
		if set, ok := binaryProperty(rest, f); ok {
			return set, true
		}
	}
	if set, ok := category(rest, f); ok || !prefixed {
		return set, ok
	}
	return script(rest)
}

func block(name string) (charSet, bool) {
	r, ok := blocks[strings.ToLower(strings.NewReplacer(" ", "", "_", "", "-", "").Replace(name))]
	return charSet{r}, ok
}

func script(name string) (charSet, bool) {
	for known, table := range unicode.Scripts {
		if strings.EqualFold(known, name) {
			return tables(table), true
		}
	}
	return nil, false
}

func category(name string, f flags) (charSet, bool) {
	if bounds, ok := posix[name]; ok {
		if f&ignoreCase != 0 {
			return ranges(bounds).anyCase(false), true
		}
		return ranges(bounds), true
	}
	switch {
	case name == "javaWhitespace":
		return tables(unicode.Z).and(ranges("\u00a0\u00a0\u2007\u2007\u202f\u202f").not()).or(ranges("\t\r\x1c\x1f")), true
	case name == "LD":
		return tables(unicode.L, unicode.Nd), true
	case f&ignoreCase != 0 && (name == "Lu" || name == "Ll" || name == "Lt"):
		name = "LC"
	}
	if table := unicode.Categories[name]; table != nil {
		return tables(table), true
	}
	return nil, false
}

func binaryProperty(name string, f flags) (charSet, bool) {
	alphabetic := []*unicode.RangeTable{unicode.L, unicode.Nl, unicode.Other_Alphabetic}
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	if short := strings.TrimSuffix(name, "case"); f&ignoreCase != 0 && (short == "lower" || short == "upper" || short == "title") {
		return tables(unicode.Ll, unicode.Lu, unicode.Lt, unicode.Other_Lowercase, unicode.Other_Uppercase), true
	}
	switch name {
	case "alphabetic", "alpha":
		return tables(alphabetic...), true
	case "alnum":
		return tables(append(alphabetic, unicode.Nd)...), true
	case "word":
		return tables(append(alphabetic, unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control)...), true
	case "lowercase", "lower":
		return tables(unicode.Ll, unicode.Other_Lowercase), true
	case "uppercase", "upper":
		return tables(unicode.Lu, unicode.Other_Uppercase), true
	case "hexdigit", "xdigit":
		return tables(unicode.Nd, unicode.Hex_Digit), true
	case "assigned":
		return tables(unicode.Cn).not(), true
	case "blank":
		return tables(unicode.Zs).or(ranges("\t\t")), true
	case "graph":
		return tables(unicode.Z, unicode.Cc, unicode.Cs, unicode.Cn).not(), true
	case "print":
		return tables(unicode.Zl, unicode.Zp, unicode.Cc, unicode.Cs, unicode.Cn).not(), true
	}
	table, ok := map[string]*unicode.RangeTable{
		"letter": unicode.L, "titlecase": unicode.Lt, "digit": unicode.Nd, "punctuation": unicode.P, "punct": unicode.P,
		"control": unicode.Cc, "cntrl": unicode.Cc, "whitespace": unicode.White_Space, "space": unicode.White_Space,
		"ideographic": unicode.Ideographic, "joincontrol": unicode.Join_Control, "noncharactercodepoint": unicode.Noncharacter_Code_Point,
	}[name]
	if !ok {
		return nil, false
	}
	return tables(table), true
}

// shorthand returns the class \d, \s, \w, \h or \v.
func shorthand(letter rune, f flags) charSet {
	var name, ascii string
	switch letter {
	case 'h':
		return ranges("  \t\t\u00a0\u00a0\u1680\u1680\u180e\u180e\u2000\u200a\u202f\u202f\u205f\u205f\u3000\u3000")
	case 'v':
		return ranges("\n\r\u0085\u0085\u2028\u2029")
	case 'd':
		name, ascii = "digit", "09"
	case 's':
		name, ascii = "space", posix["Space"]
	default:
		name, ascii = "word", "azAZ09__"
	}
	if f&unicodeClasses == 0 {
		return ranges(ascii)
	}
	set, _ := binaryProperty(name, f)
	return set
}
