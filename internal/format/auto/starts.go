package auto

import (
	"context"
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/lines"
	"github.com/gosql-engine/gosql/internal/format/record"
)

// This file is about where to cut a file for several workers. If its cells hold line ends, not every line starts a record.

// startsApart is about how many bytes lie between the starts of records that a survey keeps.
const startsApart = 128 << 10

// noteStart keeps the place that the records have reached, if that is far enough from the last.
func (r *records) noteStart() {
	s, last := r.survey, int64(0)
	if len(s.starts) > 0 {
		last = s.starts[len(s.starts)-1]
	}
	// A large file keeps fewer, since it needs no more than its ranges.
	if at := r.Offset(); r.IsAsStored() && at-last >= max(startsApart, s.file.Size>>12) && at < s.file.Size {
		s.starts = append(s.starts, at)
	}
}

// ranges cuts the file between rows. For a head of records that span lines, each cut is only likely to be right.
func (s *survey) ranges(ctx context.Context, request format.Request, o *options) ([]lines.Range, error) {
	even := o.dialect.Ranges(s.file, request.Workers, request.Settings)
	if even[0].To <= s.preamble {
		return []lines.Range{lines.All(s.file)}, nil
	}
	if !s.multiLine {
		return even, nil
	}
	ranges := []lines.Range{lines.All(s.file)}
	for _, r := range even[1:] {
		start, err := s.startIn(ctx, r, o)
		if err != nil {
			return nil, err
		}
		if start < r.To {
			ranges[len(ranges)-1].To = start
			ranges = append(ranges, lines.Range{File: s.file, From: start, To: s.file.Size})
		}
	}
	return ranges, nil
}

// startIn returns where a record starts early in a range, or else an offset past that.
func (s *survey) startIn(ctx context.Context, within lines.Range, o *options) (start int64, err error) {
	if !s.isHead {
		if i, _ := slices.BinarySearch(s.starts, within.From); i < len(s.starts) {
			return s.starts[i], nil
		}
		return within.To, nil
	}
	const tries = 100
	r, err := o.dialect.Open(ctx, within)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	text, spans, err := r.Next(tries)
	for _, line := range spans {
		if s.startsWithRows(text[line.Off:]) {
			return r.OffsetOf(line), nil
		}
	}
	return within.To, err
}

// startsWithRows reports whether a text starts with many records that have as many cells as rows do.
func (s *survey) startsWithRows(text []byte) bool {
	const many = 20
	for range many {
		length, advance := s.cut(text)
		cells, err := s.split(nil, record.View(text[:length]))
		if advance == 0 || err != nil || length > 0 && (len(cells) < s.least || used(cells) > s.width) {
			return false
		}
		text = text[advance:]
	}
	return true
}
