package files

import (
	"context"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// described is a table with the _metadata column after its own.
type described struct{ *table }

func (t *table) WithMetadata() format.Table { return described{t} }

func (d described) Schema() types.Schema {
	return append(slices.Clone(d.schema), types.Field{Name: "_metadata", Type: d.metadataType()})
}

func (d described) Stats(ctx context.Context) (format.Stats, error) {
	stats, err := d.table.Stats(ctx)
	stats.Columns = append(slices.Clone(stats.Columns), format.ColumnStats{})
	return stats, err
}

func (t *table) metadataType() types.DataType {
	fields := types.Schema{
		{Name: "file_path", Type: types.StringType},
		{Name: "file_name", Type: types.StringType},
		{Name: "file_size", Type: types.LongType},
		{Name: "file_block_start", Type: types.LongType},
		{Name: "file_block_length", Type: types.LongType},
		{Name: "file_modification_time", Type: types.TimestampType},
	}
	if _, ok := t.format.(RowIndexed); ok {
		fields = append(fields, types.Field{Name: "row_index", Type: types.LongType})
	}
	return types.StructType(fields...)
}

// metadata returns the _metadata column of the current batch.
func (r *reader) metadata() *vector.Vector {
	file := r.snapshot.files[r.file]
	path := (&url.URL{Path: "/" + strings.TrimPrefix(filepath.ToSlash(file.Path), "/")}).EscapedPath()
	constants := []*vector.Vector{
		vector.OfStrings(types.StringType, "file:"+path),
		vector.OfStrings(types.StringType, path[strings.LastIndexByte(path, '/')+1:]),
		vector.Of(types.LongType, file.Size),
		vector.Of(types.LongType, r.piece.Start),
		vector.Of(types.LongType, r.piece.Length),
		vector.Of(types.TimestampType, file.Modified.UnixMilli()*1000),
	}
	v := vector.Make(r.table.metadataType(), r.rows)
	for k, kid := range v.Kids {
		if k < len(constants) {
			kid.Repeat(constants[k], 0, r.rows)
			continue
		}
		for i := range r.rows {
			kid.SetInt(i, r.firstRow+int64(i))
		}
	}
	return v
}
