package parquet

import (
	"context"
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

// fileScan is a request for one file.
type fileScan struct {
	format  *parquetFormat
	schema  types.Schema
	file    format.File
	request format.Request
	rows    int64 // of the whole file
	// kept is nil if the footer is not kept, and the splits then hold none while they wait.
	kept *boundScan
}

// boundScan is a request that is bound to a footer. The splits share it, and only read it.
type boundScan struct {
	footer  *footer
	columns []*binding
	tested  []*binding // for each of the request's ranges
}

func (p *parquetFormat) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	f, kept, err := p.footers.get(ctx, file)
	if err != nil || !f.hasRows() { // A writer that has no rows may not know the columns' types either.
		return nil, err
	}
	s := &fileScan{format: p, schema: schema, file: file, request: request}
	for _, group := range f.groups {
		s.rows += group.rows
	}
	bound, err := s.bind(f)
	if err != nil {
		return nil, err
	}
	if kept {
		s.kept = bound
	}
	filters := s.filters(bound)
	var splits []format.Split
	var firstRow int64
	for g := range f.groups {
		group := &f.groups[g]
		if group.rows > 0 && !slices.ContainsFunc(filters, func(r rangeFilter) bool { return r.excludes(group) }) {
			splits = append(splits, s.groupSplit(ctx, bound, g, firstRow))
		}
		firstRow += group.rows
	}
	return splits, nil
}

func (s *fileScan) bind(f *footer) (_ *boundScan, err error) {
	b := newBinder(f, s.format.reading)
	bound := &boundScan{footer: f, tested: make([]*binding, len(s.request.Ranges))}
	if bound.columns, err = b.columns(f, s.schema, s.request); err != nil {
		return nil, err
	}
	for i, r := range s.request.Ranges {
		if bound.tested[i], err = b.column(r.Column).part(f.root, s.schema[r.Column], format.Part{Path: r.Path}); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

// filters returns the request's ranges, for one goroutine.
func (s *fileScan) filters(bound *boundScan) []rangeFilter {
	filters := make([]rangeFilter, len(bound.tested))
	for i, column := range bound.tested {
		filters[i] = newRangeFilter(column, s.request.Ranges[i])
	}
	return filters
}

// groupSplit returns the split of a whole row group, whose first row has the given place in the file.
func (s *fileScan) groupSplit(ctx context.Context, bound *boundScan, g int, firstRow int64) format.Split {
	rows := bound.footer.groups[g].rows
	split := s.split(g, firstRow, rowRange{0, rows})
	if s.file.IsRemote() {
		split.Needs = s.needs(bound, g)
	}
	if s.kept == nil {
		return split
	}
	split.Facts = func(i int) format.Facts { return s.kept.footer.facts(s.kept.columns[i], g) }
	split.Divide = func(n int) []format.Split {
		pieces := min(int64(n), s.mostPieces(ctx, g))
		if pieces < 2 {
			return []format.Split{split}
		}
		var splits []format.Split
		step := ((rows-1)/pieces/pageRows + 1) * pageRows
		for first := int64(0); first < rows; first += step {
			piece := s.split(g, firstRow, rowRange{first, min(first+step, rows)})
			piece.Needs = split.Needs // The pieces are read at once, and share what is fetched.
			splits = append(splits, piece)
		}
		return splits
	}
	return split
}

// mostPieces returns how many workers may share a row group. Each holds the dictionaries and the pages that its rows
// touch, and has to decompress what comes before them in the first.
func (s *fileScan) mostPieces(ctx context.Context, g int) int64 {
	const leastRows, memoryShare, largePage, sharingLargePages = 2 * pageRows, 4, 8 << 20, 4
	f := s.kept.footer
	pieces, size := f.groups[g].rows/leastRows, 1.0
	for b := range leavesOf(s.kept.columns...) {
		c := &f.groups[g].chunks[b.node.leaf.index]
		held := max(c.uncompressed, 0)
		if held > largePage && s.file.IsRemote() {
			return 1 // Each worker would fetch the pages before its own.
		}
		if held > largePage && pieces > 1 {
			dictionary, page, err := firstPages(ctx, f, c)
			switch held = int64(dictionary.uncompressed + min(page.uncompressed, largePage)); {
			case err != nil: // Reading will report it.
				return 1
			case page.uncompressed <= largePage:
			case page.encoding == encPlain && canStream(c, b.node.leaf, page):
				pieces = min(pieces, sharingLargePages)
			default:
				return 1
			}
		}
		size += 2 * float64(held)
	}
	if s.request.Memory == nil {
		return pieces
	}
	return min(pieces, int64(float64(s.request.Memory.Limit())/memoryShare/size))
}

func (s *fileScan) split(g int, firstRow int64, rows rowRange) format.Split {
	open := func(ctx context.Context) (format.Reader, error) {
		bound, err := s.bound(ctx)
		if err != nil {
			return nil, err
		}
		if g >= len(bound.footer.groups) {
			return nil, errors.New("the file changed while it was being read")
		}
		r := newGroupReader(ctx, bound.footer, g, bound.columns, s.request)
		if s.file.IsRemote() {
			r.request = &s.request
		}
		r.wanted = intersect(r.wanted, []rowRange{rows})
		if !s.request.Unbroken {
			r.filters = s.filters(bound)
		}
		return r, nil
	}
	return format.Split{
		Length: s.file.Size, FirstRow: firstRow + rows.first, Rows: rows.end - rows.first, FileRows: s.rows, Open: open,
	}
}

// bound reads the footer again, unless it is kept.
func (s *fileScan) bound(ctx context.Context) (*boundScan, error) {
	if s.kept != nil {
		return s.kept, nil
	}
	f, err := s.format.footer(ctx, s.file)
	if err != nil {
		return nil, err
	}
	return s.bind(f)
}
