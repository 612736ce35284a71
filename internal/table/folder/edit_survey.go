package folder

import (
	"context"
	"slices"

	"github.com/gosql-engine/gosql/internal/expr/cast"
	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/format/parquet"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/types"
)

// This file finds out what the files hold, and refuses those whose rows would not come through an edit as they are.

const copyFirst = "; to change them all the same, first copy the rows to a new table"

// survey reads the footers, and finds the columns to carry.
func (e *editor) survey(ctx context.Context) (err error) {
	s, t := e.start, e.start.table
	e.surveys, err = format.Gather(ctx, len(s.files), func(ctx context.Context, n int) (parquet.Survey, error) {
		if t.passesOver(s.files[n]) {
			return parquet.Survey{}, nil
		}
		return parquet.SurveyFile(ctx, t.source, s.files[n])
	})
	if err != nil {
		return err
	}
	read := e.withoutKeys(t.schema)
	e.inFiles = types.StructType()
	admitted := map[types.DataType]bool{}
	for n, found := range e.surveys {
		if err := e.checkFile(s.files[n], found); err != nil {
			return err
		}
		if columns := types.StructType(found.Columns...); !admitted[columns] {
			admitted[columns] = true
			if err := e.admit(s.files[n], columns, read); err != nil {
				return err
			}
		}
	}
	for _, f := range e.inFiles.Fields() {
		if e.same.Beyond(types.StructType(f), read) != nil {
			e.carried = append(e.carried, f)
		}
	}
	return nil
}

func (e *editor) isKey(f types.Field) bool {
	return slices.ContainsFunc(e.target.PartitionBy, func(key string) bool { return e.same(key, f.Name) })
}

// withoutKeys returns a struct of those of some columns that lie in files.
func (e *editor) withoutKeys(columns types.Schema) types.DataType {
	return types.StructType(slices.DeleteFunc(cast.NullableColumns(columns), e.isKey)...)
}

func (e *editor) checkFile(file format.File, found parquet.Survey) error {
	t := e.start.table
	if found.Loss != "" {
		return t.cannotEdit("%s %s, which would not be written again as it is"+copyFirst, file.Path, found.Loss)
	}
	for _, f := range found.Columns {
		if e.isKey(f) {
			return t.cannotEdit("%s holds the partition column `%s` too, which a new file would lack"+copyFirst, file.Path, f.Name)
		}
	}
	folder := file.At.Parent()
	for range e.target.PartitionBy {
		if _, _, isPartition := table.ParseFolder(folder.Base()); !isPartition || e.start.keys == nil {
			return t.cannotEdit("%s does not lie in the folder of a partition"+copyFirst, file.Path)
		}
		folder = folder.Parent()
	}
	if folder != e.root {
		return t.cannotEdit("%s lies in a folder of its own, which its rows would leave; name that folder instead", file.Path)
	}
	return nil
}

// admit adds the columns of a file to those of the others.
func (e *editor) admit(file format.File, columns, read types.DataType) (err error) {
	if _, err := e.same.Union(read, columns); err != nil {
		return e.start.table.cannotEdit("in %s the column %w, and a new file would have the table's type; "+
			"give the table the types of its files, or first rewrite all of them with INSERT OVERWRITE", file.Path, err)
	}
	if e.inFiles, err = e.same.Union(e.inFiles, columns); err != nil {
		return e.start.table.cannotEdit("in %s the column %w as in the files before it"+copyFirst, file.Path, err)
	}
	return nil
}

// checkValues refuses to remove a file whose values have not all been read exactly.
func (e *editor) checkValues(ctx context.Context, number int) error {
	t, file, found := e.start.table, e.start.files[number], e.surveys[number]
	if !found.MayHaveNanos {
		return nil
	}
	hasNanos, err := parquet.HasNanos(ctx, t.source, file, found.Columns)
	if hasNanos {
		return t.cannotEdit("%s has timestamps with nanoseconds, which would be cut short"+copyFirst, file.Path)
	}
	return err
}

// checkStillThere fails unless a file is the one that was listed. Our lock keeps out neither other programs
// nor a write that names the folder above or below ours.
func (e *editor) checkStillThere(ctx context.Context, number int) error {
	t, file := e.start.table, e.start.files[number]
	switch info, err := file.At.Lstat(ctx); {
	case storage.UnlessMissing(err) != nil:
		return rolling.Failed(e.root, err)
	case err == nil && info.Kind == storage.Link:
		return t.cannotEdit("%s is a link, and the old rows would stay where it leads; name that folder instead", file.Path)
	case err != nil || info.Size != file.Size || !info.Modified.Equal(file.Modified):
		return table.Conflict(file.Path, "was changed")
	}
	return nil
}
