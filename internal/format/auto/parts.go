package auto

import (
	"context"
	"errors"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/parallel"
)

// The head of a file is surveyed first, as it rules out most spellings for the other parts.
const headBytes, partBytes = lines.HeadBytes, 4 << 20

var errNotInParts = errors.New("the file has to be surveyed from its start")

// scanParts is scan on all cores, for a large file in which each line is a whole record.
// If it fails, it leaves s as it was: only a pass from the start can say what is wrong, and where.
func (s *survey) scanParts(ctx context.Context, o *options) error {
	if s.file.Size < 2*headBytes || !o.dialect.CanCut(s.file) {
		return errNotInParts
	}
	whole := survey{layout: s.layout, file: s.file}
	// The head reaches to the first row at least, however long the header is.
	head := headBytes + 2*int64(sizeOf(s.header))
	if err := whole.scanRange(ctx, lines.Range{File: s.file, To: head}, o, nil); err != nil || whole.rows == 0 || whole.multiLine {
		return errNotInParts
	}
	// The parts go a few at a time, since each has a profile for every column.
	wave := 8 * int64(parallel.Workers(ctx)) * partBytes
	for from := head; from < s.file.Size; from += wave {
		if err := whole.addParts(ctx, from, min(from+wave, s.file.Size), o); err != nil {
			return err
		}
	}
	*s = whole
	return nil
}

// addParts surveys the lines between two offsets, which follow those that s has seen.
func (s *survey) addParts(ctx context.Context, from, to int64, o *options) error {
	count, atOnce := int((to-from-1)/partBytes+1), 0
	if s.file.IsRemote() {
		atOnce = 4 * parallel.Workers(ctx) // A part is too short for fetching ahead to hide the waits.
	}
	parts, err := format.GatherAtOnce(ctx, count, atOnce, func(ctx context.Context, i int) (*survey, error) {
		start := from + int64(i)*partBytes
		part := &survey{layout: s.layout, file: s.file}
		return part, part.scanRange(ctx, lines.Range{File: s.file, From: start, To: min(start+partBytes, to)}, o, s.profiles)
	})
	if err != nil {
		return err
	}
	return s.join(parts)
}

// join adds the surveys of the lines that follow those that s has seen, in order.
func (s *survey) join(parts []*survey) error {
	for _, part := range parts {
		for i, p := range part.profiles {
			all := s.profiles[i]
			if all.fits != 0 && p.fits != 0 && p.fits&all.fits == 0 {
				return errNotInParts // The parts disagree, and no cell is known to blame.
			}
			p.doubtful.shift(s.lines)
			p.misfit.shift(s.lines)
			p.vagueZone.shift(s.lines)
			all.merge(p)
		}
		if part.total.shift(s.lines); part.rows > 0 {
			s.total = part.total
		}
		s.starts = append(s.starts, part.starts...)
		s.rows, s.lines = s.rows+part.rows, s.lines+part.lines
	}
	return nil
}

// shift makes the line of an example, if there is one, count from so many lines earlier.
func (e *example) shift(lines int64) {
	if e.line > 0 {
		e.line += lines
	}
}
