package command

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/conf/secret"
	"github.com/gosql-engine/gosql/sql/parser"
	"github.com/gosql-engine/gosql/sql/syntax"
	"github.com/gosql-engine/gosql/types"
)

// referencePattern matches ${key} and ${source:key}.
var referencePattern = regexp.MustCompile(`\$\{(?:(\w+?):)?(\S+?)\}`)

// expansion is a statement with the settings that it refers to filled in.
type expansion struct {
	text       string
	references []reference
	settings   conf.Settings
}

// reference is one ${key}.
type reference struct {
	written, key, value string
	span                secret.Span // of what it became
	isUnset             bool
	// isForeign marks one to the environment or to Java's properties. Spark reads
	// those; SQL text gets no such reach here, so it stays as it was written.
	isForeign bool
}

func expand(text string, settings conf.Settings) expansion {
	e := expansion{text: text, settings: settings}
	if !strings.Contains(text, "${") || !conf.SubstituteVariables.Get(settings) {
		return e
	}
	var out strings.Builder
	done := 0
	for _, at := range referencePattern.FindAllStringSubmatchIndex(text, -1) {
		r := reference{written: text[at[0]:at[1]], key: text[at[4]:at[5]]}
		switch source := text[max(at[2], 0):max(at[3], 0)]; source {
		case "", "spark", "sparkconf", "hivevar", "hiveconf":
			value, isSet := settings.Lookup(r.key)
			r.value, r.isUnset = value, !isSet
		case "env", "system":
			r.value, r.isUnset, r.isForeign = r.written, true, true
		default:
			continue
		}
		out.WriteString(text[done:at[0]])
		r.span = secret.Span{From: out.Len(), To: out.Len() + len(r.value)}
		out.WriteString(r.value)
		done = at[1]
		e.references = append(e.references, r)
	}
	e.text = out.String() + text[done:]
	return e
}

// secrets returns the values that come from secret settings, wherever they now stand.
func (e expansion) secrets(concealed *conf.Concealed) secret.Found {
	var found secret.Found
	for _, r := range e.references {
		if secret.IsName(r.key) || concealed.Has(r.key, r.value) {
			found.Add(r.span, r.value)
		}
	}
	return found
}

// asWritten returns where parts of the expanded text stand in the original one. It leaves out
// what references put in, and the quotes around one, so nothing is left of password '${p}'.
func (e expansion) asWritten(spans []secret.Span) []secret.Span {
	var written []secret.Span
	for _, span := range spans {
		from, shift := span.From, 0
		keep := func(to int) {
			if from < to && strings.Trim(e.text[from:to], `'"`) != "" {
				written = append(written, secret.Span{From: from + shift, To: to + shift})
			}
		}
		for _, r := range e.references {
			if r.span.From >= span.To {
				break
			}
			keep(r.span.From)
			from = max(from, r.span.To)
			shift += len(r.written) - len(r.value)
		}
		keep(span.To)
	}
	return written
}

// checkAllSet refuses a reference that has no value, unless it is in a comment. Without its value, a path may be
// that of the parent folder and a filter may keep no row, and an overwrite then deletes what was meant to stay.
func (e expansion) checkAllSet() error {
	if !slices.ContainsFunc(e.references, func(r reference) bool { return r.isUnset }) {
		return nil
	}
	var comments []secret.Span
	for t := range tokensOf(e.text, e.settings) {
		if t.Kind == secret.Comment {
			comments = append(comments, t.Span)
		}
	}
	for _, r := range e.references {
		for len(comments) > 0 && e.endsBefore(comments[0], r.span.From) {
			comments = comments[1:]
		}
		switch {
		case !r.isUnset || len(comments) > 0 && comments[0].From < r.span.From:
		case r.isForeign:
			return types.Errorf("UNSUPPORTED_FEATURE",
				"%s is not supported, as SQL cannot read the environment: use a setting, given by SET or --define", r.written)
		default:
			return types.Errorf("SQL_CONF_NOT_FOUND",
				"%s is not set, and what changes or writes anything does not run without it: use SET or --define", r.written)
		}
	}
	return nil
}

// checkSettingsSet is checkAllSet without the foreign references, which a cluster reads.
func (e expansion) checkSettingsSet() error {
	e.references = slices.DeleteFunc(slices.Clone(e.references), func(r reference) bool { return r.isForeign })
	return e.checkAllSet()
}

// endsBefore reports whether a comment is over at an offset. One that runs to the end of its line includes that end.
func (e expansion) endsBefore(comment secret.Span, offset int) bool {
	return comment.To < offset || comment.To == offset && strings.HasPrefix(e.text[comment.From:], "/*")
}

// onlyReads reports whether a statement leaves nothing behind. A view or a setting does, and a later write may use it.
func onlyReads(statement syntax.Statement) bool {
	switch statement.(type) {
	case *syntax.Query, *syntax.Explain, *syntax.Describe, *syntax.DescribeQuery, *syntax.Show,
		*syntax.DescribeHistory, *syntax.DescribeDetail:
		return true
	}
	return false
}

// CheckReferences refuses a statement for a cluster if it may write and refers to a setting that is not set.
func CheckReferences(text string, settings conf.Settings) error {
	e := expand(text, settings)
	unset := e.checkSettingsSet()
	if unset == nil {
		return nil
	}
	if statement, err := parser.Statement(e.text, ParserOptions(settings)); err == nil && onlyReads(statement) {
		return nil
	}
	return unset
}
