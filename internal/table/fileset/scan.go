package fileset

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/auto"
	"github.com/gosql-engine/gosql/internal/memory"
	"github.com/gosql-engine/gosql/internal/parallel"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// projection is what the splits of one scan share.
type projection struct {
	*Set
	columns []int          // as requested
	inner   []int          // for each, its place in the format's request, or -1
	request format.Request // the format's
	splits  atomic.Int64   // counts those that have been cut
}

// Scan applies ranges on constant columns exactly, and passes the others on to the format.
// It stops at a limit if the format knows its row counts.
func (s *Set) Scan(ctx context.Context, request table.Request) (scan table.Scan, err error) {
	p := s.project(request.Request)
	for _, r := range request.Ranges {
		scan.Ranges = append(scan.Ranges, s.support(r))
	}
	var splits []*split
	if numbers := s.Matching(request.Ranges); request.Limit > 0 {
		splits, err = p.cutUpTo(ctx, numbers, request.Limit)
	} else if splits, err = p.cutAll(ctx, numbers); len(splits) < 2*request.Workers {
		splits = divide(splits, request.Workers)
	}
	for _, split := range splits {
		scan.Splits = append(scan.Splits, split)
	}
	return scan, err
}

// Preview implements [table.Previewer]. It ends before a file whose deleted rows would have to be read.
func (s *Set) Preview(ctx context.Context, request table.Request) (first []table.Split) {
	if !s.KnowsSplits() { // Another format may have to read a file in order to cut it.
		return nil
	}
	numbers := s.Matching(request.Ranges)
	numbers = numbers[:min(len(numbers), parallel.MostRequests)]
	if s.spec.Deletions != nil {
		if at := slices.IndexFunc(numbers, s.spec.Deletions.HasDeleted); at >= 0 {
			numbers = numbers[:at]
		}
	}
	splits, _ := s.project(request.Request).cutAll(ctx, numbers) // The scan itself reports what fails.
	for _, split := range splits {
		first = append(first, split)
	}
	return first
}

func (s *Set) support(r format.Range) table.Support {
	switch _, isLines := s.spec.Format.(format.Growing); {
	case s.isConstant(r.Column):
		return table.Exact
	case s.isInFiles(r.Column) && !isLines: // A reader of lines skips none.
		return table.Inexact
	}
	return table.Unsupported
}

// project puts a request in the format's terms.
func (s *Set) project(request format.Request) *projection {
	p := &projection{Set: s, columns: request.Columns, inner: make([]int, len(request.Columns))}
	inner := request
	inner.Columns, inner.Parts, inner.Ranges, inner.Late = nil, nil, nil, nil
	inner.Unbroken = s.spec.Unbroken || slices.Contains(request.Columns, len(s.places)) // _metadata has the index of each row.
	for i, column := range request.Columns {
		p.inner[i] = -1
		if s.isInFiles(column) {
			p.inner[i] = len(inner.Columns)
			inner.Columns = append(inner.Columns, s.places[column])
			if request.Parts != nil {
				inner.Parts = append(inner.Parts, request.Parts[i])
			}
			if len(request.Late) == len(request.Columns) { // A table that has changed the columns knows nothing of it.
				inner.Late = append(inner.Late, request.Late[i])
			}
		}
	}
	for _, r := range request.Ranges {
		if s.isInFiles(r.Column) {
			r.Column = s.places[r.Column]
			inner.Ranges = append(inner.Ranges, r)
		}
	}
	p.request = inner
	return p
}

// Matching returns the numbers of the files that may have a row in all of the ranges. It opens none.
func (s *Set) Matching(ranges []format.Range) []int {
	numbers := slices.Clone(s.spec.Numbers)
	var inFiles []format.Range
	for _, r := range ranges {
		switch {
		case s.isConstant(r.Column):
			numbers = slices.DeleteFunc(numbers, func(n int) bool { return outside(s.spec.Constants[r.Column], n, r) })
		case s.isInFiles(r.Column):
			inFiles = append(inFiles, r)
		}
	}
	if s.spec.Skipping == nil || inFiles == nil {
		return numbers
	}
	return slices.DeleteFunc(numbers, s.spec.Skipping(inFiles))
}

func outside(values *vector.Vector, i int, r format.Range) bool {
	return values.IsNull(i) ||
		r.Min != nil && vector.Compare(values, i, r.Min, 0) < 0 ||
		r.Max != nil && vector.Compare(values, i, r.Max, 0) > 0
}

// cutAll returns the splits of some files, in order. Where that means reading each file's footer, free workers help.
func (p *projection) cutAll(ctx context.Context, numbers []int) ([]*split, error) {
	switch {
	case p.areRemote(ctx, numbers):
		return p.gather(ctx, numbers, format.AtOnce(ctx, format.Metadata))
	case p.KnowsSplits():
		return p.gather(ctx, numbers, 0)
	}
	return p.cutUpTo(ctx, numbers, math.MaxInt64)
}

func (p *projection) gather(ctx context.Context, numbers []int, atOnce int) ([]*split, error) {
	splits, err := format.GatherAtOnce(ctx, len(numbers), atOnce, func(ctx context.Context, i int) ([]*split, error) {
		return p.cut(ctx, numbers[i])
	})
	if err != nil {
		return nil, err
	}
	return slices.Concat(splits...), nil
}

// areRemote goes by the first of several files.
func (p *projection) areRemote(ctx context.Context, numbers []int) bool {
	if len(numbers) < 2 {
		return false
	}
	file, err := p.spec.File(ctx, numbers[0])
	return err == nil && file.IsRemote()
}

// cutUpTo returns the first splits that hold so many rows. Remote files are cut in waves that double.
func (p *projection) cutUpTo(ctx context.Context, numbers []int, rows int64) (first []*split, err error) {
	remote := p.areRemote(ctx, numbers)
	for done := 0; done < len(numbers); {
		var splits []*split
		wave := numbers[done : done+1]
		if remote && done > 1 {
			wave = numbers[done:min(2*done, len(numbers))]
		}
		if len(wave) == 1 {
			splits, err = p.cut(ctx, wave[0])
		} else {
			splits, err = p.gather(ctx, wave, format.AtOnce(ctx, format.Metadata))
		}
		if err != nil {
			return nil, err
		}
		done += len(wave)
		for _, split := range splits {
			first = append(first, split)
			if rows -= split.Rows(); rows <= 0 {
				return first, nil
			}
		}
	}
	return first, nil
}

// cut returns the splits of one file.
func (p *projection) cut(ctx context.Context, number int) (splits []*split, err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	file := &source{projection: p, number: number}
	if rows, ok := p.countOf(number); ok {
		return file.unopened(rows), p.admit(1)
	}
	if file.File, err = p.spec.File(ctx, number); err != nil {
		return nil, err
	}
	request := p.request
	hasDeleted := p.spec.Deletions != nil && p.spec.Deletions.HasDeleted(number)
	request.Unbroken = request.Unbroken || hasDeleted
	pieces, err := p.spec.Format.Splits(ctx, p.data, file.File, request)
	if refusal, ok := errors.AsType[*types.Error](err); ok {
		// The first is about the query, not the file, and the second names its own file.
		if strings.HasPrefix(refusal.Class, "UNSUPPORTED_FEATURE.") || refusal.Class == auto.Ambiguous {
			return nil, err
		}
	}
	if err != nil {
		return nil, file.failed(err)
	}
	if hasDeleted && len(pieces) > 0 {
		if file.deleted, err = p.spec.Deletions.Deleted(ctx, number, pieces[0].FileRows); err != nil {
			return nil, err
		}
		// The splits hold the positions until the query ends.
		if err := request.NewBudget().Take(int64(file.deleted.GetSizeInBytes())); err != nil {
			return nil, err
		}
	}
	for _, piece := range pieces {
		if s := (&split{source: file, piece: piece, origin: piece.FirstRow}); !hasDeleted || s.Rows() > 0 {
			splits = append(splits, s)
		}
	}
	return splits, p.admit(len(splits))
}

// admit counts more splits, and fails once they outgrow their share of memory.
func (p *projection) admit(splits int) error {
	const taskBytes = 1 << 10 // about what a split and its task's output take, however few its rows
	most := memory.ForPlanning(conf.MemoryLimit.Get(p.request.Settings)) / taskBytes
	if p.splits.Add(int64(splits)) <= most {
		return nil
	}
	return types.Errorf("UNABLE_TO_ACQUIRE_MEMORY",
		"the scan has more than the %d files or pieces of files that %s allows; raise that, or filter by partition",
		most, conf.MemoryLimit.Name)
}

// countOf returns the row count of a file, if it is known and is all that the scan needs of the file's content.
func (p *projection) countOf(number int) (rows int64, ok bool) {
	if r := &p.request; p.spec.Rows == nil || len(r.Columns) > 0 || len(r.Ranges) > 0 || r.Unbroken {
		return 0, false
	}
	return p.spec.Rows(number)
}

// divide cuts each split that has more than one worker's share of the rows, as far as their format can.
func divide(splits []*split, workers int) (pieces []*split) {
	var rows int64
	for _, s := range splits {
		rows += s.piece.Rows
	}
	for _, whole := range splits {
		if whole.piece.Divide == nil {
			pieces = append(pieces, whole)
			continue
		}
		share := math.Ceil(float64(workers) * float64(whole.piece.Rows) / float64(rows))
		for _, piece := range whole.piece.Divide(int(share)) {
			pieces = append(pieces, &split{source: whole.source, piece: piece, origin: whole.origin})
		}
	}
	return pieces
}
