package fileset

import (
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/vector"
	"github.com/gosql-engine/gosql/types"
)

// MetadataColumn returns Spark's hidden _metadata struct for the files of a format.
func MetadataColumn(f format.Format) types.Field {
	fields := types.Schema{
		{Name: "file_path", Type: types.StringType},
		{Name: "file_name", Type: types.StringType},
		{Name: "file_size", Type: types.LongType},
		{Name: "file_block_start", Type: types.LongType},
		{Name: "file_block_length", Type: types.LongType},
		{Name: "file_modification_time", Type: types.TimestampType},
	}
	if _, ok := f.(format.RowIndexed); ok {
		fields = append(fields, types.Field{Name: "row_index", Type: types.LongType})
	}
	return types.Field{Name: "_metadata", Type: types.StructType(fields...)}
}

// metadata returns the _metadata column of the current batch.
func (r *reader) metadata() *vector.Vector {
	file := r.File
	path := URL(file)
	constants := []*vector.Vector{
		vector.OfStrings(types.StringType, path),
		vector.OfStrings(types.StringType, path[strings.LastIndexByte(path, '/')+1:]),
		vector.Of(types.LongType, file.Size),
		vector.Of(types.LongType, r.piece.Start),
		vector.Of(types.LongType, r.piece.Length),
		vector.Of(types.TimestampType, file.Modified.UnixMilli()*1000),
	}
	v := vector.Make(MetadataColumn(r.spec.Format).Type, r.rows)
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

// URL returns a file's location as Spark gives it: a URL with its path escaped.
func URL(file format.File) string {
	if !file.At.IsRemote() {
		return "file:/" + escapePath(strings.TrimPrefix(filepath.ToSlash(file.Path), "/"))
	}
	scheme, rest, _ := strings.Cut(file.Path, "://")
	if scheme == "http" || scheme == "https" {
		return file.Path // It is escaped already.
	}
	host, path, _ := strings.Cut(rest, "/")
	return scheme + "://" + host + "/" + escapePath(path)
}

// escapePath escapes what Java's URI does, which leaves the letters of all languages and more marks than package url.
func escapePath(path string) string {
	var escaped []byte
	for len(path) > 0 {
		r, size := utf8.DecodeRuneInString(path)
		isInvalid := r == utf8.RuneError && size == 1
		if isInvalid || unicode.In(r, unicode.Cc, unicode.Z) || strings.ContainsRune("\"#%<>?[\\]^`{|}", r) {
			for _, b := range []byte(path[:size]) {
				escaped = fmt.Appendf(escaped, "%%%02X", b)
			}
		} else {
			escaped = append(escaped, path[:size]...)
		}
		path = path[size:]
	}
	return string(escaped)
}
