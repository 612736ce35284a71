package auto

import (
	"context"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// merged is the columns of several files, matched by name.
type merged struct {
	columns []*mergedColumn
	byName  map[string]*mergedColumn // in lower case
	habits  habits
	files   int
}

type mergedColumn struct {
	profile
	name  string
	files int // that have it
}

// column returns the one with a name, or nil.
func (m *merged) column(name string) *mergedColumn { return m.byName[strings.ToLower(name)] }

func (m *merged) has(name string) bool { return m.column(name) != nil }

// merge surveys some files. Those without rows count only if all are so.
func (t *tables) merge(ctx context.Context, list []format.File) (*merged, error) {
	surveys, err := t.surveyAll(ctx, list)
	if err != nil {
		return nil, err
	}
	hasRows := slices.ContainsFunc(surveys, func(s *survey) bool { return s.rows > 0 })
	m := &merged{byName: map[string]*mergedColumn{}}
	for _, s := range surveys {
		if err := checkHeaders(surveys[0], s); err != nil {
			return nil, err
		}
		if s.rows > 0 || !hasRows {
			m.add(s, t.options)
		}
	}
	for _, c := range m.columns {
		m.habits.add(c.name, &c.profile)
	}
	return m, nil
}

func (m *merged) add(s *survey, o *options) {
	m.files++
	m.habits.hasSemicolons = m.habits.hasSemicolons || s.separator == ';'
	for _, name := range s.names {
		c := m.column(name)
		if c == nil {
			c = &mergedColumn{profile: profile{fits: o.fits | numbers}, name: name}
			m.columns, m.byName[strings.ToLower(name)] = append(m.columns, c), c
		}
		c.merge(s.profiles[s.placeOf(name)])
		c.files++
	}
}

// checkHeaders fails if what was taken for the header of one of two files may be a row.
// That is so if only one has a header, or if they share few names and nothing else shows that they are names.
func checkHeaders(a, b *survey) error {
	shared := 0
	for _, name := range b.names {
		if a.placeOf(name) >= 0 {
			shared++
		}
	}
	fewer := min(len(a.names), len(b.names))
	isSure := a.evidence > weak && b.evidence > weak
	if (a.header == nil) == (b.header == nil) && (a.header == nil || isSure || shared == fewer || 2*shared > fewer) {
		return nil
	}
	return types.Errorf("CANNOT_MERGE_SCHEMAS",
		"%s has the columns %.200s, but %s has %.200s; set the option header to say whether each file starts with names",
		a.file.Path, strings.Join(a.names, ", "), b.file.Path, strings.Join(b.names, ", "))
}
