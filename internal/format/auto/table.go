package auto

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/types"
)

// delimited reads tables of delimited text. It surveys each file whole before it
// reads a row, so that no late cell can fall outside the types.
type delimited struct {
	*options
	logger *slog.Logger
	chosen map[string]spelling // by Infer, for each column's name in lower case

	mu      sync.Mutex
	surveys map[string]*survey // the latest, by path
}

// New is the [format.NewFormat] for delimited text.
func New(source format.Source) (format.Format, error) {
	return &delimited{options: readOptions(source), logger: source.Logger, chosen: map[string]spelling{}, surveys: map[string]*survey{}}, nil
}

func (d *delimited) survey(ctx context.Context, file format.File) (*survey, error) {
	d.mu.Lock()
	s := d.surveys[file.Path]
	d.mu.Unlock()
	if s != nil && s.file == file {
		return s, nil
	}
	s, err := newSurvey(ctx, file, d.options)
	if err != nil {
		return nil, err
	}
	if len(s.titles) > 0 {
		d.logger.Warn("lines above the header are taken for a title and skipped", "file", file.Path, "lines",
			len(s.titles), "first", fmt.Sprintf("%.80s", s.titles[0]), "fix", "if that is wrong, set the option skipRows")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.surveys[file.Path] = s
	return s, nil
}

// surveyAll returns the surveys of the files that have columns.
func (d *delimited) surveyAll(ctx context.Context, list []format.File) ([]*survey, error) {
	surveys := make([]*survey, len(list))
	if err := parallel.Each(ctx, len(list), func(ctx context.Context, i int) (err error) {
		surveys[i], err = d.survey(ctx, list[i])
		return format.Failed(list[i].Path, err)
	}); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(surveys, func(s *survey) bool { return len(s.names) == 0 }), nil
}

func (d *delimited) Infer(ctx context.Context, list []format.File) (schema types.Schema, err error) {
	surveys, err := d.surveyAll(ctx, list)
	if err != nil {
		return nil, err
	}
	if len(surveys) == 0 {
		return nil, format.NoSchema()
	}
	first := surveys[0]
	profiles := make([]*profile, len(first.names))
	for i, name := range first.names {
		profiles[i] = &profile{fits: d.fits}
		for _, s := range surveys {
			at := s.index(name)
			if at < 0 || len(s.names) != len(first.names) {
				return nil, types.Errorf("CANNOT_MERGE_SCHEMAS", "%s has the columns %s, but %s has %s; read each apart",
					first.file.Path, strings.Join(first.names, ", "), s.file.Path, strings.Join(s.names, ", "))
			}
			profiles[i].merge(s.profiles[at])
		}
	}
	known := habits(profiles)
	for i, p := range profiles {
		name := first.names[i]
		s, err := p.choose(name, d.fits, known, first.separator, d.options)
		if err != nil {
			return nil, err
		}
		if at := p.misfit; at.line > 0 && p.leaning >= 0 && digits(at.cell) < len(at.cell) { // 01067 is meant as text
			d.logger.Warn("a column is text, because of a value that is no number or date, or is spelled unlike the rest",
				"file", at.file, "line", at.line, "column", name,
				"value", fmt.Sprintf("%.80s", at.cell), "fix", "if it stands for NULL, set the option nullValue")
		}
		d.chosen[strings.ToLower(name)] = s
		schema = append(schema, types.Field{Name: name, Type: p.typeOf(s), Nullable: true})
	}
	return schema, nil
}

func (*delimited) Check(schema types.Schema) error {
	return format.CheckTypes(Name, schema, func(t types.DataType) bool { return t.IsString() || spellingsOf(t) != 0 })
}

func (d *delimited) Stats(ctx context.Context, _ types.Schema, list []format.File) (stats format.Stats, err error) {
	surveys, err := d.surveyAll(ctx, list)
	for _, s := range surveys {
		stats.Rows += s.rows
	}
	return stats, err
}

func (d *delimited) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	s, err := d.survey(ctx, file) // Infer or Stats has made it, unless the file has just changed
	if err != nil || s.rows == 0 {
		return nil, err
	}
	columns := make([]column, len(request.Columns))
	for i, c := range request.Columns {
		if columns[i], err = d.bind(s, schema, c); err != nil {
			return nil, err
		}
	}
	dialect := d.dialect
	ranges := dialect.Ranges(file, request.Workers, request.Settings)
	dialect.Whole = s.multiLine || ranges[0].To <= s.preamble
	return dialect.Splits(file, request, func(source *lines.Reader) (format.Reader, error) {
		return newReader(s.records(source, d.options), columns, request.BatchSize), nil
	}), nil
}

// bind finds a column of the schema in a file, by name or, if it has no header, by place.
func (d *delimited) bind(s *survey, schema types.Schema, i int) (c column, err error) {
	c = column{Field: schema[i], place: s.index(schema[i].Name)}
	switch {
	case s.header == nil && len(s.names) == len(schema):
		c.place = i
	case c.place < 0:
		return c, fmt.Errorf("it has no column `%s`, only %s", c.Name, strings.Join(s.names, ", "))
	}
	p, among := s.profiles[c.place], spellingsOf(c.Type)
	if c.spelling = d.chosen[strings.ToLower(c.Name)] & among & p.fits; among == 0 || c.spelling != 0 {
		return c, nil
	}
	if c.spelling, err = p.choose(c.Name, among, habits(s.profiles), s.separator, d.options); c.spelling != 0 || err != nil {
		return c, err
	}
	if p.misfit.line > 0 {
		return c, misfit(p.misfit, c.Name, c.Type)
	}
	return c, errors.New("the values of the column `" + c.Name + "` are not " + c.Type.SQL())
}
