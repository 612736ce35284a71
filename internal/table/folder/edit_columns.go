package folder

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/types"
)

// A folder has no schema of its own. A reader takes the columns from its first file, or from all of them in order, and
// the types of its partition columns from the names of its folders. Where an edit would change any of these, it adds
// schema files, which have no rows, to keep them. Each edit takes away those that are no longer needed.

// outline is a file as far as it bears on the columns of its folder.
type outline struct {
	name    string
	columns types.DataType // a struct, with no fields if the file has no say
}

func hasColumns(s parquet.Survey) bool { return s.Columns != nil }

// keepColumns adds to a change the schema files that it calls for.
func (x *edit) keepColumns(ctx context.Context, files *commit.Change) error {
	after := x.outlinesAfter(files)
	var needed []outline
	if folder, ok := x.folderForKeys(ctx, after); ok {
		needed = append(needed, x.schemaFile(folder, 0, x.first))
	}
	all := slices.Concat(after, needed)
	all = slices.DeleteFunc(all, func(o outline) bool { return o.columns.NumFields() == 0 })
	slices.SortFunc(all, func(a, b outline) int { return inListingOrder(a.name, b.name) })
	ahead := x.aheadOf(all)
	if len(ahead) > 0 && inListingOrder(ahead[len(ahead)-1].name, all[0].name) > 0 && !isSchemaFile(all[0].name) {
		return x.editor.start.table.cannotEdit("the folder would then be read with the columns of %s; rename that file",
			all[0].name)
	}
	for _, o := range slices.Concat(needed, ahead) {
		if slices.ContainsFunc(files.Add, func(a commit.Addition) bool { return a.Name == o.name }) {
			continue
		}
		empty := &transaction{sink: x.sink, held: x.held, intent: table.Intent{Schema: o.columns.Fields()}}
		if err := empty.chooseEncoding(); err != nil {
			return err
		}
		file, err := empty.emptyFile(ctx, o.name)
		if err != nil {
			return err
		}
		files.Add = append(files.Add, commit.Addition{File: file.file, Name: o.name})
	}
	return nil
}

// outlinesAfter has a change remove the old schema files too, and returns the files that it then leaves.
func (x *edit) outlinesAfter(files *commit.Change) (after []outline) {
	e, gone := x.editor, map[string]bool{}
	for _, name := range files.Remove {
		gone[name] = true
	}
	for n, file := range e.start.files {
		switch name := e.root.Relative(file.At); {
		case gone[name]:
		case isSchemaFile(name) && !e.surveys[n].HasRows:
			files.Remove = append(files.Remove, name)
		default:
			after = append(after, outline{name, types.StructType(e.surveys[n].Columns...)})
		}
	}
	for _, added := range files.Add {
		after = append(after, outline{added.Name, x.written})
	}
	return after
}

// aheadOf returns the schema files that must come ahead of some files, which are in order.
func (x *edit) aheadOf(files []outline) []outline {
	e := x.editor
	all := e.union(x.first, e.inFiles)
	merged, wanted := x.first, all
	for i, o := range files {
		if i == 0 || o.columns != files[i-1].columns {
			merged, wanted = e.union(merged, o.columns), e.union(wanted, o.columns)
		}
	}
	folder := path.Dir(files[0].name)
	switch {
	case merged != wanted:
		return []outline{x.schemaFile(folder, 0, x.first), x.schemaFile(folder, 1, all)}
	case files[0].columns != x.first:
		return []outline{x.schemaFile(folder, 0, x.first)}
	}
	return nil
}

// folderForKeys returns a folder that must have a file: if no other has one with columns, or if the names of the others
// would give a partition column another type. Its name is made up, and so tells of no row that was deleted.
func (x *edit) folderForKeys(ctx context.Context, after []outline) (folder string, isNeeded bool) {
	e, s := x.editor, x.editor.start
	settings := s.table.source.Settings
	left := make([][]string, len(x.keyNames))
	for _, o := range after {
		_, values, _ := parseFolders(e.root.Join(o.name).Parent(), e.root)
		for k, value := range values {
			left[k] = append(left[k], value)
		}
	}
	isNeeded = !slices.ContainsFunc(after, func(o outline) bool { return o.columns.NumFields() > 0 })
	values := slices.Repeat([]string{table.NullPartition}, len(x.keyNames))
	for k := range s.keys {
		t := inferPartitionType(ctx, s.values[k], settings)
		if t != x.intent.Schema[x.keys[k]].Type { // The table declares its own, which a made-up value might not fit.
			continue
		}
		isNeeded = isNeeded || inferPartitionType(ctx, left[k], settings) != t
		for _, value := range samplesOf(t) {
			if inferPartitionType(ctx, append(left[k], value), settings) == t {
				values[k] = value
				break
			}
		}
	}
	return path.Clean(table.PartitionFolder(x.keyNames, values)), isNeeded
}

// samplesOf returns values for a partition's folder, one of which makes readers infer a type.
func samplesOf(t types.DataType) []string {
	samples := []string{table.NullPartition, "none", "0", "2147483648", "0.5", "1970-01-01", "1970-01-01 00:00:00"}
	if t.Kind() == types.KindDecimal {
		samples = append(samples, strings.Repeat("9", t.Precision()))
	}
	return samples
}

func (x *edit) schemaFile(folder string, number int, columns types.DataType) outline {
	return outline{path.Join(folder, fmt.Sprintf("%s%d-%s.parquet", parquet.SchemaFilePrefix, number, x.names.job)), columns}
}

func isSchemaFile(name string) bool {
	return strings.HasPrefix(path.Base(name), parquet.SchemaFilePrefix)
}

func inListingOrder(a, b string) int {
	return slices.Compare(strings.Split(a, "/"), strings.Split(b, "/"))
}
