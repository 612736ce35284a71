package auto

import (
	"context"
	"errors"

	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/parallel"
)

// The head of a file is surveyed first, as it rules out most spellings for the other parts.
const headBytes, partBytes = 256 << 10, 4 << 20

var errNotInParts = errors.New("the file has to be surveyed from its start")

// scanParts is scan on all cores, for a large file in which each line is a whole record.
// If it fails, it leaves s as it was: only a pass from the start can say what is wrong, and where.
func (s *survey) scanParts(ctx context.Context, o *options) error {
	if s.file.Size < 2*headBytes || !o.dialect.CanCut(s.file) {
		return errNotInParts
	}
	whole := survey{layout: s.layout, file: s.file}
	if err := whole.scanRange(ctx, lines.Range{File: s.file, To: headBytes}, o, nil); err != nil || whole.rows == 0 || whole.multiLine {
		return errNotInParts
	}
	parts := make([]survey, (s.file.Size-headBytes-1)/partBytes+1)
	if err := parallel.Each(ctx, len(parts), func(ctx context.Context, i int) error {
		from := headBytes + int64(i)*partBytes
		parts[i] = survey{layout: s.layout, file: s.file}
		return parts[i].scanRange(ctx, lines.Range{File: s.file, From: from, To: min(from+partBytes, s.file.Size)}, o, whole.profiles)
	}); err != nil {
		return err
	}
	for _, part := range parts {
		for i, p := range part.profiles {
			all := whole.profiles[i]
			if all.fits != 0 && p.fits != 0 && p.fits&all.fits == 0 {
				return errNotInParts // The parts disagree, and no cell is known to blame.
			}
			p.doubtful.shift(whole.lines)
			p.misfit.shift(whole.lines)
			all.merge(p)
		}
		whole.rows, whole.lines = whole.rows+part.rows, whole.lines+part.lines
	}
	*s = whole
	return nil
}

// shift makes the line of an example, if there is one, count from so many lines earlier.
func (e *example) shift(lines int64) {
	if e.line > 0 {
		e.line += lines
	}
}
