// Package parquet reads Parquet files straight into vectors, with the types and
// the rules of schema evolution that Spark has. It is not offered to users and
// may change.
//
// A footer is parsed once and bound to the table's schema. A split is a row
// group, in which each leaf column has a reader that moves from page to page and
// decompresses only those that a batch asks for.
package parquet

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

type parquetFormat struct {
	settings    conf.Settings
	mergeSchema bool
	extended    bool // also reads the types that Spark refuses

	mu      sync.Mutex
	footers map[string]*footer // by path
}

// New is the [format.NewFormat] for Parquet.
func New(source format.Source) (format.Format, error) {
	source.Options.Only("datetimeRebaseMode", "CORRECTED")
	source.Options.Only("int96RebaseMode", "CORRECTED")
	return &parquetFormat{
		settings:    source.Settings,
		mergeSchema: source.Options.Bool("mergeSchema", conf.ParquetMergeSchema.Get(source.Settings)),
		extended:    source.Options.Bool("extendedTypes", false),
		footers:     map[string]*footer{},
	}, nil
}

func (p *parquetFormat) IndexesRows() {}

// footer returns the footer of this version of the file.
func (p *parquetFormat) footer(ctx context.Context, file format.File) (*footer, error) {
	p.mu.Lock()
	f := p.footers[file.Path]
	p.mu.Unlock()
	if f != nil && f.file == file {
		return f, nil
	}
	handle, err := file.Open(ctx)
	if err != nil {
		return nil, err
	}
	f, err = readFooter(handle, file)
	if err := errors.Join(err, handle.Close()); err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.footers[file.Path] = f
	return f, nil
}

func (p *parquetFormat) Infer(ctx context.Context, list []format.File) (types.Schema, error) {
	if len(list) == 0 {
		return nil, format.NoSchema()
	}
	if !p.mergeSchema { // The first file that has rows decides, or else the first.
		first := slices.IndexFunc(list, func(file format.File) bool {
			f, err := p.footer(ctx, file)
			return err != nil || f.hasRows()
		})
		list = list[max(first, 0):][:1]
	}
	var merged types.DataType
	for i, file := range list {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		f, err := p.footer(ctx, file)
		if err != nil {
			return nil, types.Errorf("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "cannot read %s: %w", file.Path, err)
		}
		schema, err := f.schema(p.settings)
		if err != nil {
			return nil, inFile(file, err)
		}
		if i == 0 {
			merged = types.StructType(schema...)
		} else if merged, err = merge(merged, types.StructType(schema...), format.SameName(p.settings)); err != nil {
			return nil, types.Errorf("CANNOT_MERGE_SCHEMAS",
				"the schema of %s does not agree with the files before it: %w", file.Path, err)
		}
	}
	return merged.Fields(), nil
}

func (f *footer) hasRows() bool {
	return slices.ContainsFunc(f.groups, func(g rowGroup) bool { return g.rows > 0 })
}

// inFile adds the file's name to an error, keeping its class.
func inFile(file format.File, err error) error {
	if e, ok := errors.AsType[*types.Error](err); ok {
		return types.Errorf(e.Class, "%s: %s", file.Path, e.Message)
	}
	return format.Failed(file.Path, err)
}

func (p *parquetFormat) Check(schema types.Schema) error {
	return format.CheckTypes("Parquet", schema, func(t types.DataType) bool { return t != types.CalendarIntervalType })
}

func (p *parquetFormat) Splits(
	ctx context.Context, schema types.Schema, file format.File, request format.Request,
) ([]format.Split, error) {
	f, err := p.footer(ctx, file)
	if err != nil || !f.hasRows() { // A writer that has no rows may not know the columns' types either.
		return nil, err
	}
	b := newBinder(f, p.settings)
	columns := make([]*binding, len(request.Columns))
	for i, column := range request.Columns {
		if columns[i], err = b.field(f.root, schema[column]); err != nil {
			return nil, err
		}
	}
	filters := make([]rangeFilter, len(request.Ranges))
	for i, r := range request.Ranges {
		column, err := b.field(f.root, schema[r.Column])
		if err != nil {
			return nil, err
		}
		filters[i] = newRangeFilter(column, r)
	}
	var splits []format.Split
	var firstRow int64
	for g := range f.groups {
		group := &f.groups[g]
		if group.rows > 0 && !slices.ContainsFunc(filters, func(r rangeFilter) bool { return r.excludes(group) }) {
			splits = append(splits, format.Split{Length: file.Size, FirstRow: firstRow, Rows: group.rows, Open: func(ctx context.Context) (format.Reader, error) {
				return newGroupReader(ctx, f, g, columns, request.BatchSize), nil
			}})
		}
		firstRow += group.rows
	}
	return splits, nil
}
