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
	"github.com/gosql-engine/gosql/types"
)

// tables reads delimited text and workbooks. It surveys each file whole before it reads
// a row, so that no late cell can fall outside the types. Only a [guess] does with less.
type tables struct {
	*options
	logger    *slog.Logger
	newSurvey func(context.Context, format.File) (*survey, error)
	opened    *merged // the files that it was opened with

	mu      sync.Mutex
	surveys map[string]*survey // the latest, by path
}

func openTables(ctx context.Context, source format.Source, files []format.File) (format.Format, error) {
	o := readOptions(source)
	if err := source.Options.Finish("reading " + Name); err != nil {
		return nil, err
	}
	if source.MayGuess {
		return guessTables(ctx, o, source.Logger, files)
	}
	t := newTables(o, source.Logger, func(ctx context.Context, file format.File) (*survey, error) {
		return newSurvey(ctx, file, o, false)
	})
	return t, t.open(ctx, files)
}

func newTables(o *options, logger *slog.Logger, newSurvey func(context.Context, format.File) (*survey, error)) *tables {
	return &tables{options: o, logger: logger, newSurvey: newSurvey, surveys: map[string]*survey{}}
}

func (t *tables) open(ctx context.Context, files []format.File) (err error) {
	t.opened, err = t.merge(ctx, files)
	return err
}

func (t *tables) survey(ctx context.Context, file format.File) (*survey, error) {
	t.mu.Lock()
	s := t.surveys[file.Path]
	t.mu.Unlock()
	if s != nil && s.file.Same(file) {
		return s, nil
	}
	s, err := t.newSurvey(ctx, file)
	if err != nil {
		return nil, err
	}
	s.warn(t.logger)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.surveys[file.Path] = s
	return s, nil
}

// surveyAll returns the surveys of the files that have columns.
func (t *tables) surveyAll(ctx context.Context, list []format.File) ([]*survey, error) {
	surveys, err := format.GatherFiles(ctx, list, format.Whole, func(ctx context.Context, i int) (*survey, error) {
		s, err := t.survey(ctx, list[i])
		if doubt, ok := errors.AsType[*headerDoubt](err); ok {
			return nil, types.Errorf(Ambiguous, "in %s, %w", list[i].Path, doubt)
		}
		return s, format.Failed(list[i].Path, err)
	})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(surveys, func(s *survey) bool { return len(s.names) == 0 }), nil
}

func (t *tables) Infer(ctx context.Context, list []format.File) (schema types.Schema, err error) {
	m, err := t.merge(ctx, list)
	if err != nil {
		return nil, err
	}
	if len(m.columns) == 0 {
		return nil, format.NoSchema()
	}
	for _, c := range m.columns {
		var s spelling
		if !c.staysText(c.name) && !c.goesAgainst(m.habits, t.options) {
			s, _ = c.choose(c.name, c.fits, m.habits, t.options) // A doubt fails the queries that read the column.
		}
		field := types.Field{Name: c.name, Type: c.typeOf(s), Nullable: true}
		c.warn(t.logger, field)
		schema = append(schema, field)
	}
	return schema, nil
}

func (*tables) Check(schema types.Schema) error {
	return format.CheckTypes(Name, schema, func(t types.DataType) bool { return t.IsString() || spellingsOf(t) != 0 })
}

// InEveryFile implements [format.Merging].
func (t *tables) InEveryFile(column string) bool {
	c := t.opened.column(column)
	return c != nil && c.files == t.opened.files
}

func (t *tables) Stats(ctx context.Context, _ types.Schema, list []format.File) (stats format.Stats, err error) {
	surveys, err := t.surveyAll(ctx, list)
	for _, s := range surveys {
		stats.Rows += s.rows
	}
	return stats, err
}

func (t *tables) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	s, columns, err := t.columnsOf(ctx, schema, file, request)
	if err != nil || s.rows == 0 {
		return nil, err
	}
	if s.sheet != "" {
		return s.sheetSplits(columns, request.BatchSize, t.options), nil
	}
	ranges, err := s.ranges(ctx, request, t.options)
	return t.dialect.SplitsOf(ranges, func(source *lines.Reader) (format.Reader, error) {
		return newReader(s.records(source, t.options), columns, request.BatchSize), nil
	}), err
}

// columnsOf returns a file's survey and, if it has rows, how to read the requested columns from them.
func (t *tables) columnsOf(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) (*survey, []column, error) {
	s, err := t.survey(ctx, file) // It has been made, unless the file has just changed.
	if err != nil || s.rows == 0 {
		return s, nil, err
	}
	places, err := t.place(s, schema)
	if err != nil {
		return nil, nil, err
	}
	columns := make([]column, len(request.Columns))
	for i, c := range request.Columns {
		if columns[i], err = t.bind(s, schema[c], places[c]); err != nil {
			return nil, nil, err
		}
	}
	return s, columns, nil
}

// place finds the columns of a schema among a file's cells, by name or, if it has no header, by place.
// It gives -1 for those that the file lacks, unless it lacks all.
func (t *tables) place(s *survey, schema types.Schema) ([]int, error) {
	places := make([]int, len(schema))
	for i, f := range schema {
		places[i] = s.placeOf(f.Name)
	}
	switch {
	case len(schema) == 0 || slices.Max(places) >= 0:
	case s.header == nil && len(s.names) <= len(schema) && len(schema) <= len(s.profiles):
		for i := range places {
			if places[i] = i; i < len(s.names) {
				places[i] = s.placeOf(s.names[i])
			}
		}
	case !slices.ContainsFunc(s.names, t.opened.has) || !slices.ContainsFunc(schema.Names(), t.opened.has):
		return nil, lacks(s, schema[0].Name)
	}
	return places, nil
}

func lacks(s *survey, column string) error {
	return fmt.Errorf("it has no column `%s`, only %s", column, strings.Join(s.names, ", "))
}

// bind chooses how to read a column that lies at a place in a file.
func (t *tables) bind(s *survey, f types.Field, place int) (c column, err error) {
	c = column{Field: f, place: place}
	if place < 0 {
		if !t.opened.has(f.Name) {
			return c, lacks(s, f.Name)
		}
		return c, nil
	}
	own, among := s.profiles[place], spellingsOf(f.Type)
	if at := own.uncomputed; at.line > 0 {
		return c, fmt.Errorf("in row %d, the column `%s` has a formula that was saved without its result; "+
			"open the workbook in a spreadsheet program, and save it again", at.line, f.Name)
	}
	if among == 0 {
		return c, nil
	}
	// The other files have a say, and the file may have changed since the table was opened.
	all, h := *own, t.opened.habits
	h.hasSemicolons = h.hasSemicolons || s.separator == ';'
	if others := t.opened.column(f.Name); others != nil && others.fits&own.fits&among != 0 {
		all.merge(&others.profile)
	}
	if c.spelling, err = all.choose(f.Name, among, h, t.options); c.spelling != 0 || err != nil {
		return c, err
	}
	if own.misfit.line > 0 {
		return c, misfit(own.misfit, f.Name, f.Type)
	}
	return c, fmt.Errorf("the values of the column `%s` are not %s", f.Name, f.Type.SQL())
}
