// Package parquet reads Parquet files straight into vectors, with the types and
// the rules of schema evolution that Spark has. It is not offered to users and
// may change.
//
// A footer is parsed once and bound to the table's schema. A split is a row
// group or a piece of one, in which each leaf column has a reader that moves from
// page to page and decompresses only those that a batch asks for.
package parquet

import (
	"context"
	"errors"
	"slices"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/types"
)

type parquetFormat struct {
	reading
	mergeSchema bool
	footers     footers
}

// New is the [format.NewFormat] for Parquet.
func New(source format.Source) (format.Format, error) {
	how := readOptions(source)
	return &parquetFormat{
		reading:     how,
		mergeSchema: source.Options.Bool("mergeSchema", conf.ParquetMergeSchema.Get(source.Settings)),
		footers:     footers{most: source.MostHeld() / 2, annotate: how.extended, kept: map[string]*footer{}},
	}, nil
}

func readOptions(source format.Source) reading {
	source.Options.Only("datetimeRebaseMode", "CORRECTED")
	source.Options.Only("int96RebaseMode", "CORRECTED")
	n := format.NewNanos(source.Options)
	return reading{settings: source.Settings, extended: source.Options.Bool("extendedTypes", n.Truncate), nanos: n}
}

func (p *parquetFormat) IndexesRows()     {}
func (p *parquetFormat) ReadsParts() bool { return true }

// footer returns the footer of this version of the file.
func (p *parquetFormat) footer(ctx context.Context, file format.File) (*footer, error) {
	f, _, err := p.footers.get(ctx, file)
	return f, err
}

func (p *parquetFormat) Infer(ctx context.Context, list []format.File) (types.Schema, error) {
	if len(list) == 0 {
		return nil, format.NoSchema()
	}
	if !p.mergeSchema { // The first file that has rows decides, or else the first.
		first := slices.IndexFunc(list, func(file format.File) bool {
			f, err := p.footer(ctx, file)
			return err != nil || f.decides()
		})
		list = list[max(first, 0):][:1]
	}
	var merged types.DataType
	isFirst := true
	err := p.footers.inOrder(ctx, list, func(file format.File, f *footer, err error) error {
		if errors.Is(err, errFooterMemory) {
			return format.Failed(file.Path, err)
		} else if err != nil {
			return types.Errorf("FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER", "cannot read %s: %w", file.Path, err)
		}
		schema := f.schema(p.reading)
		if isFirst {
			merged, isFirst = types.StructType(schema...), false
		} else if merged, err = merge(merged, types.StructType(schema...), format.SameName(p.settings)); err != nil {
			return types.Errorf("CANNOT_MERGE_SCHEMAS",
				"the schema of %s does not agree with the files before it: %w", file.Path, err)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return merged.Fields(), nil
}

func (f *footer) hasRows() bool {
	return slices.ContainsFunc(f.groups, func(g rowGroup) bool { return g.rows > 0 })
}

func (p *parquetFormat) Check(schema types.Schema) error {
	return format.CheckTypes("Parquet", schema, func(t types.DataType) bool {
		return p.extended || t != types.CalendarIntervalType
	})
}
