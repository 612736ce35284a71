package auto

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"math/bits"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/types"
)

// guess is the [format.Guess] for delimited text. Its scans survey every column of the rows that they pass,
// so a scan of the whole file leaves the survey that would have come before it.
type guess struct {
	*tables  // of the heads, and silent
	logger   *slog.Logger
	files    []format.File
	heads    map[format.File]*survey // some of which are of a whole file
	findings lines.Findings[*survey]
}

// guessTables returns a guess, unless the heads are all of the files or do not make a table.
func guessTables(ctx context.Context, o *options, logger *slog.Logger, files []format.File) (format.Format, error) {
	heads := newTables(o, slog.New(slog.DiscardHandler), o.surveyHead)
	err := heads.open(ctx, files)
	g := &guess{tables: heads, logger: logger, files: files, heads: map[format.File]*survey{}}
	isPartial := false
	for s := range maps.Values(heads.surveys) {
		g.heads[s.file] = s
		isPartial = isPartial || s.isHead
	}
	if err != nil || !isPartial {
		exact := newTables(o, logger, g.surveyWhole)
		return exact, exact.open(ctx, files)
	}
	return g, nil
}

// surveyHead is newSurvey for only the head of delimited text, if that is enough to find the layout.
func (o *options) surveyHead(ctx context.Context, file format.File) (*survey, error) {
	s, err := newSurvey(ctx, file, o, true)
	if err == nil && s.isHead && (s.rows == 0 || s.quoting != nil) {
		return newSurvey(ctx, file, o, false)
	}
	return s, err
}

// surveyWhole is newSurvey that uses what has been found so far.
func (g *guess) surveyWhole(ctx context.Context, file format.File) (*survey, error) {
	if head := g.heads[file]; head != nil && !head.isHead {
		return head, nil
	}
	if parts := g.findings.Take(file); parts != nil && parts[0].join(parts[1:]) == nil {
		parts[0].nameColumns()
		parts[0].wasScanned = true
		return parts[0], nil
	}
	return newSurvey(ctx, file, g.options, false)
}

func (g *guess) Settle(ctx context.Context) (format.Format, bool, error) {
	g.findings.Close()
	exact := newTables(g.options, g.logger, g.surveyWhole)
	if err := exact.open(ctx, g.files); err != nil {
		return nil, false, err
	}
	schema, err := g.Infer(ctx, g.files)
	same := !g.findings.IsRefuted()
	for file, head := range g.heads {
		same = same && g.readsLike(exact, head, exact.surveys[file.Path], schema)
	}
	return exact, same, err
}

// readsLike reports whether the guess reads a file by its head as the exact format does by its whole survey.
func (g *guess) readsLike(exact *tables, head, whole *survey, schema types.Schema) bool {
	// The rest of the layout follows from the syntax and the first lines.
	if head.syntax != whole.syntax || head.multiLine != whole.multiLine || !maps.Equal(head.places, whole.places) {
		return false
	}
	if head.isHead && head.multiLine && !whole.wasScanned {
		return false // Nothing shows that the scans start at records.
	}
	return head.rows == 0 || !slices.ContainsFunc(schema, func(f types.Field) bool {
		guessed, guessErr := g.bind(head, f, head.placeOf(f.Name))
		known, knownErr := exact.bind(whole, f, whole.placeOf(f.Name))
		return guessed.spelling != known.spelling || (guessErr == nil) != (knownErr == nil)
	})
}

func (g *guess) Stats(ctx context.Context, _ types.Schema, list []format.File) (format.Stats, error) {
	rows, err := g.dialect.EstimateRows(ctx, list)
	return format.Stats{Rows: rows}, err
}

func (g *guess) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	s, columns, err := g.columnsOf(ctx, schema, file, request)
	if err != nil || s.rows == 0 {
		return nil, err
	}
	if !s.isHead {
		return g.tables.Splits(ctx, schema, file, request)
	}
	ranges, err := s.ranges(ctx, request, g.options)
	return g.dialect.SplitsOf(ranges, func(source *lines.Reader) (format.Reader, error) {
		part := &survey{layout: s.layout, file: file, multiLine: s.multiLine}
		before := s.profiles
		if source.From < lines.HeadBytes { // The cell that has ruled a spelling out may lie in this range.
			before = nil
		}
		r := newReader(part.surveying(source, g.options, before), columns, request.BatchSize)
		return &checkingReader{reader: r, head: s, findings: &g.findings}, nil
	}), err
}

func (g *guess) Start() format.Format { return start{g.tables, g.files} }

func (g *guess) WarnOfStart(ctx context.Context) error {
	told := newTables(g.options, g.logger, g.survey)
	_, err := told.Infer(ctx, g.files)
	return err
}

// start reads the head of the first file that has rows.
type start struct {
	*tables
	files []format.File
}

var errLaterRowsDecide = errors.New("later rows decide how a column is read")

func (t start) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	surveys, err := t.surveyAll(ctx, t.files)
	first := slices.IndexFunc(surveys, func(s *survey) bool { return s.rows > 0 })
	if err != nil || surveys[first].file != file {
		return nil, err
	}
	s, columns, err := t.columnsOf(ctx, schema, file, request)
	switch {
	case err != nil:
		return nil, err
	case slices.ContainsFunc(columns, t.isInDoubt):
		return nil, errLaterRowsDecide
	case !s.isHead:
		return t.tables.Splits(ctx, schema, file, request)
	}
	return t.dialect.HeadSplit(file, func(source *lines.Reader) (format.Reader, error) {
		return newReader(s.records(source, t.options), columns, request.BatchSize), nil
	}), nil
}

// isInDoubt reports whether a column's own cells leave open how it is spelled, as 1.234 does.
func (t start) isInDoubt(c column) bool {
	p := t.opened.column(c.Name)
	return c.spelling != 0 && p.doubtful.line > 0 && bits.OnesCount8(uint8(p.fits&(numbers|dmy|mdy))) > 1
}
