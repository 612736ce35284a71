package record

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// locale is how a language writes decimals.
type locale struct {
	tag          string
	group, point string
}

// locales lists the tags that we know, by their separators. A bare language stands for its home country.
var locales = []struct{ group, point, tags string }{
	{",", ".", "en en-us en-gb en-au en-ca en-ie en-in en-nz ja ja-jp ko ko-kr zh zh-cn zh-tw es-mx"},
	{".", ",", "de de-de es es-es it it-it nl nl-nl pt pt-br da da-dk tr tr-tr id id-id"},
	{"\u00a0", ",", "ru ru-ru pl pl-pl cs cs-cz uk uk-ua pt-pt de-at"},
	{"\u202f", ",", "fr fr-fr"},
	{"’", ".", "de-ch"},
}

func readLocale(given *format.Options) locale {
	tag, known := strings.ToLower(given.String("locale", "en-US")), []string(nil)
	for _, l := range locales {
		if known = append(known, strings.Fields(l.tags)...); slices.Contains(known, tag) {
			return locale{tag, l.group, l.point}
		}
	}
	given.Invalid("locale", "the supported ones are "+strings.Join(known, ", "))
	return locale{}
}

// IsDefaultLocale reports whether the locale is en-US.
func (o *Options) IsDefaultLocale() bool { return o.locale.tag == "en-us" }

// plain returns a decimal without its grouping, and with a point for its point.
func (l locale) plain(text string) string {
	if l.group != "." && l.point != "." && strings.Contains(text, ".") {
		return ""
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, l.group, ""), l.point, ".")
}

var quotedText, wordLetters = regexp.MustCompile(`'[^']*'`), regexp.MustCompile(`MMM|LLL|QQQ|qqq|[EaG]`)

// check refuses a pattern that needs the words of another language.
func (l locale) check(pattern string) error {
	if !strings.HasPrefix(l.tag, "en") && wordLetters.MatchString(quotedText.ReplaceAllString(pattern, "")) {
		return types.Errorf("UNSUPPORTED_FEATURE",
			"the pattern %q has names of months or days, which are supported only in English, not in the locale %s",
			pattern, l.tag)
	}
	return nil
}
