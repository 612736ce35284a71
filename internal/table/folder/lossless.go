package folder

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gosql-engine/gosql/internal/conf"
	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/types"
)

// discoverAll is [discover] for the format auto. Every file counts, and every key=value folder above it.
// A file that lies in no folder of some key has NULL for it.
func discoverAll(all []found) (partitions, error) {
	p := partitions{lacking: map[string]string{}}
	for n, f := range all {
		p.add(f)
		keys, values := foldersAbove(f)
		for i, key := range keys {
			k := slices.IndexFunc(p.keys, func(other string) bool { return strings.EqualFold(key, other) })
			if k < 0 {
				k = len(p.keys)
				p.keys, p.values = append(p.keys, key), append(p.values, slices.Repeat([]string{table.NullPartition}, n))
				if n > 0 {
					p.lacking[key] = all[0].Path
				}
			}
			if len(p.values[k]) > n {
				return p, types.Errorf("CONFLICTING_PARTITION_COLUMN_NAMES", "%s lies in two folders of the key `%s`", f.Path, key)
			}
			p.values[k] = append(p.values[k], values[i])
		}
		for k, key := range p.keys {
			if len(p.values[k]) == n {
				p.values[k], p.lacking[key] = append(p.values[k], table.NullPartition), f.Path
			}
		}
	}
	return p, p.owner.refuse("read as plain files")
}

// keysInFiles returns the keys that every file has as a column too. The column is the one to
// read, since a folder's name may hold only a part of it, such as the day of a timestamp.
func (p *partitions) keysInFiles(f format.Merging, columns types.Schema, settings conf.Settings) (keys []string, _ error) {
	for _, key := range p.keys {
		switch i := indexOf(columns, key, settings); {
		case i < 0:
		case f.InEveryFile(columns[i].Name):
			keys = append(keys, key)
		case p.lacking[key] != "":
			return nil, types.Errorf("CONFLICTING_PARTITION_COLUMN_NAMES",
				"`%s` is a column of some files and a key of some folders, though not of that of %s; read each kind apart",
				key, p.lacking[key])
		}
	}
	return keys, nil
}

// foldersAbove returns the key=value folders between a file's root and the file, from the top down.
func foldersAbove(f found) (keys, values []string) {
	for dir := f.At.Parent(); dir.Name != f.root.Name && !dir.IsTop(); dir = dir.Parent() {
		if key, value, ok := strings.Cut(dir.Base(), "="); ok && key != "" {
			keys, values = slices.Insert(keys, 0, decode(key)), slices.Insert(values, 0, decode(value))
		}
	}
	return keys, values
}

// decode undoes the escapes in a part of a folder's name. Arrow, Polars and DuckDB escape the bytes of UTF-8.
// Hive and Spark escape whole characters, and only those of ASCII.
func decode(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil && utf8.ValidString(decoded) {
		return decoded
	}
	decoded, _, _ := table.ParseFolder(text)
	return decoded
}

// losslessPartitionType is [inferPartitionType] if every value prints as it is written, and otherwise STRING.
func losslessPartitionType(ctx context.Context, values []string, settings conf.Settings) types.DataType {
	t := inferPartitionType(ctx, values, settings)
	for _, text := range slices.Compact(slices.Clone(values)) {
		if text == table.NullPartition {
			continue
		}
		value, err := partitionValue(ctx, text, t, settings)
		if err != nil || cast.Text(value, 0, cast.AsString, settings) != text {
			return types.StringType
		}
	}
	return t
}
