package secret

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/types"
)

// Filter hides known values in the text that the engine makes of a statement: its plans and its messages.
// The zero value knows none. Once it is filled, it is safe for many goroutines.
type Filter struct {
	byHead map[string][]string
	open   map[string]bool
}

const (
	// headLen is how much of a value gives it away, as a message may cut a long one short.
	headLen = 12
	// A value with fewer bytes than wordLen occurs by chance, so it counts only as a whole word.
	wordLen = 4
)

// Add makes f hide the values, in each spelling that plans and messages use.
func (f *Filter) Add(values ...string) {
	for _, value := range values {
		if strings.TrimSpace(value) == "" {
			continue
		}
		if f.byHead == nil {
			f.byHead = map[string][]string{}
		}
		quoted := strconv.Quote(value)
		spellings := map[string]bool{value: true, quoted[1 : len(quoted)-1]: true, sqlEscapes.Replace(value): true}
		if len(value) >= wordLen {
			spellings[fmt.Sprintf("%X", value)] = true
		}
		for s := range spellings {
			head := s[:min(len(s), headLen)]
			f.byHead[head] = append(f.byHead[head], s)
		}
	}
}

var sqlEscapes = strings.NewReplacer(`\`, `\\`, `'`, `\'`)

// IsEmpty reports whether f has no value to hide, in which case nothing needs to be allowed.
func (f *Filter) IsEmpty() bool { return f.byHead == nil }

// Allow records that the constants in a text are no secret.
func (f *Filter) Allow(text string) {
	if f.open == nil {
		f.open = map[string]bool{}
	}
	for _, c := range constant().FindAllString(text, -1) {
		f.open[c] = true
	}
}

// Hide returns text without the values, and without the password of any URL.
func (f *Filter) Hide(text string) string {
	var spans []Span
	if strings.Contains(text, "://") {
		for _, url := range urlInText().FindAllStringIndex(text, -1) {
			for _, part := range InValue(text[url[0]:url[1]]) {
				spans = append(spans, Span{url[0] + part.From, url[0] + part.To})
			}
		}
	}
	for i := 0; !f.IsEmpty() && i < len(text); i++ {
		if strings.HasPrefix(text[i:], Hidden) {
			i += len(Hidden) - 1
		} else if n := f.match(text, i); n > 0 {
			spans = append(spans, Span{i, i + n})
		}
	}
	return Replace(text, spans)
}

// match returns how many bytes of a value stand at text[i:], or 0.
func (f *Filter) match(text string, i int) int {
	rest := text[i:]
	for n := min(len(rest), headLen); n > 0; n-- {
		values := f.byHead[rest[:n]]
		if values == nil || n < wordLen && !isWord(text, Span{i, i + n}) {
			continue
		}
		longest := n
		for _, value := range values {
			same := n
			for same < min(len(value), len(rest)) && value[same] == rest[same] {
				same++
			}
			longest = max(longest, same)
		}
		return longest
	}
	return 0
}

// isWord reports whether a span is a word of its own. A column's name or number, as in a#12, is not, and
// neither is the article "a" or any other lone letter outside quotes.
func isWord(text string, s Span) bool {
	before, after := byte(' '), byte(' ')
	if s.From > 0 {
		before = text[s.From-1]
	}
	if s.To < len(text) {
		after = text[s.To]
	}
	if c := text[s.From]; s.To-s.From == 1 && (c < '0' || c > '9') {
		return before == after && (before == '\'' || before == '"')
	}
	return !isWordByte(before) && !isWordByte(after) && before != '#' && after != '#'
}

var (
	urlInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\w+://[^\s'"\x60]+`) })
	// constant matches a string, a number or a date as a plan prints it. It matches names too, to pass over their digits.
	constant = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?:\\.|[^"\\])*"|\d[\w.:+-]*|[\pL_#][\pL\w#]*`)
	})
)

// HidePlan is Hide for a part of a plan. The optimizer computes constants from others, so
// if there is any value to hide, it also hides each constant that has not been allowed.
func (f *Filter) HidePlan(text string) string { return f.hideConstants(text, `"0123456789`) }

// HideReport is [Filter.HidePlan] for a text that has figures among its plans, so it leaves other numbers alone.
func (f *Filter) HideReport(text string) string { return f.hideConstants(text, `"`) }

func (f *Filter) hideConstants(text, starts string) string {
	if !f.IsEmpty() {
		text = constant().ReplaceAllStringFunc(text, func(c string) string {
			if f.open[c] || strings.IndexByte(starts, c[0]) < 0 {
				return c
			}
			return Hidden
		})
	}
	return f.Hide(text)
}

// HideError returns err itself if its message has none of the values, and otherwise an error like it that hides them.
func (f *Filter) HideError(err error) error {
	if e, ok := err.(*types.Error); ok { //nolint:errorlint // A wrapper has text of its own.
		hidden := *e
		if hidden.Message = f.Hide(e.Message); hidden.Message == e.Message {
			return err
		}
		return &hidden
	}
	text := f.Hide(err.Error())
	if text == err.Error() {
		return err
	}
	if inner, ok := errors.AsType[*types.Error](err); ok {
		return &hiddenError{text, []error{f.HideError(inner), err}}
	}
	return &hiddenError{text, []error{err}}
}

// hiddenError has another text than its causes, which [errors.Is] and [errors.As] still find.
type hiddenError struct {
	text   string
	causes []error
}

func (e *hiddenError) Error() string   { return e.text }
func (e *hiddenError) Unwrap() []error { return e.causes }
