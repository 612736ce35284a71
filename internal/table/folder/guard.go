package folder

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"slices"

	"github.com/gosql-engine/gosql/internal/format"
	"github.com/gosql-engine/gosql/internal/storage"
	"github.com/gosql-engine/gosql/internal/storage/local"
	"github.com/gosql-engine/gosql/internal/table"
	"github.com/gosql-engine/gosql/internal/table/folder/commit"
	"github.com/gosql-engine/gosql/internal/table/rolling"
	"github.com/gosql-engine/gosql/types"
)

// checkPlace refuses a folder in which a write would do harm, before anything is put there.
func (x *transaction) checkPlace(ctx context.Context) error {
	var ofPath, ofOwner error
	checks := []func(){func() { ofPath = x.checkPath(ctx) }, func() { ofOwner = x.checkOwner(ctx) }}
	err := storage.Each(ctx, x.path, checks, func(_ context.Context, check func()) error {
		check()
		return nil // Which failure counts must not depend on which came first.
	})
	return cmp.Or(err, ofPath, ofOwner)
}

func (x *transaction) checkPath(ctx context.Context) error {
	mode := x.intent.Mode
	info, err := x.path.Stat(ctx)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if err := x.path.CheckNoFileAbove(ctx); err != nil {
			return rolling.Failed(x.path, err)
		}
	case err != nil:
		return rolling.Failed(x.path, err)
	case mode == table.Ignore && info.Kind != storage.Folder:
		return table.ErrSkipped
	case info.Kind != storage.Folder:
		return types.Errorf("PATH_ALREADY_EXISTS", "%s is a file, and a write makes a folder", x.path)
	}
	if mode != table.Overwrite {
		return nil
	}
	reason := local.Precious(x.path)
	if x.path.IsRemote() && x.path.IsTop() {
		reason = "it is the whole bucket or file system"
	}
	if reason != "" {
		return types.Errorf("UNSUPPORTED_OVERWRITE.PATH", "%s cannot be overwritten: %s", x.path, reason)
	}
	return nil
}

func (x *transaction) checkOwner(ctx context.Context) error {
	if err := checkOutsideWarehouse(ctx, x.path, x.followed); err != nil {
		return err
	}
	owner, err := findWriter(ctx, x.followed)
	if err != nil {
		return rolling.Failed(x.path, err)
	}
	return owner.refuse("written as plain files")
}

// CheckUnowned refuses to start a table with a log in a warehouse, or in a partition of another such table.
// Either would delete its files sooner or later.
func CheckUnowned(ctx context.Context, path storage.Path) error {
	followed := local.Real(path)
	if err := checkOutsideWarehouse(ctx, path, followed); err != nil || commit.Top(followed) == followed {
		return err
	}
	owner, err := findWriter(ctx, commit.Top(followed))
	if err != nil {
		return rolling.Failed(path, err)
	}
	return owner.refuse("written through the folder of a partition")
}

func checkOutsideWarehouse(ctx context.Context, path, followed storage.Path) error {
	if warehouse, ok := enclosingWarehouse(ctx, followed); ok {
		return types.Errorf("UNSUPPORTED_OVERWRITE.PATH",
			"%s belongs to the warehouse %s, whose tables are written by their names", path, warehouse)
	}
	return nil
}

// findWriter returns the table with a log that a folder is, or is a partition of. It counts the output of a stream too,
// whose readers would not see other files.
func findWriter(ctx context.Context, folder storage.Path) (owner *logOwner, _ error) {
	levels := []storage.Path{folder}
	for top := commit.Top(folder); folder != top; levels = append(levels, folder) {
		folder = folder.Parent()
	}
	isStream := make([]bool, len(levels))
	err := each(ctx, folder.IsRemote(), len(levels)+1, func(ctx context.Context, i int) (err error) {
		if i == len(levels) {
			owner, err = findLogOwner(ctx, folder)
		} else if isStream[i], err = levels[i].Join(streamLogName).Exists(ctx); errors.Is(err, fs.ErrPermission) {
			return nil
		}
		return err
	})
	if i := slices.Index(isStream, true); i >= 0 {
		return &logOwner{levels[i], "the output of a stream", streamLogName}, nil
	}
	return owner, err
}

// catalogStart is how a warehouse's catalog.json starts, as docs/warehouse.md gives it.
var catalogStart = regexp.MustCompile(`^\{\s*"version":\s*\d+,\s*"(sequence|databases)"`)

// enclosingWarehouse returns the warehouse that a folder is, or whose own folders hold it.
func enclosingWarehouse(ctx context.Context, folder storage.Path) (storage.Path, bool) {
	if folder.IsRemote() { // No warehouse can be opened there.
		return folder, false
	}
	if isWarehouse(ctx, folder) {
		return folder, true
	}
	for ; !folder.IsTop(); folder = folder.Parent() {
		if (folder.Base() == "tables" || commit.IsOwn(folder.Base())) && isWarehouse(ctx, folder.Parent()) {
			return folder.Parent(), true
		}
	}
	return folder, false
}

func isWarehouse(ctx context.Context, folder storage.Path) bool {
	catalog := folder.Join("catalog.json")
	if info, err := catalog.Stat(ctx); err != nil || info.Kind != storage.File {
		return false
	}
	object, err := catalog.Open(ctx)
	if err != nil {
		return errors.Is(err, fs.ErrPermission) // One that holds a password is its owner's alone.
	}
	defer object.Close() //nolint:errcheck // Nothing is written through it.
	start := make([]byte, 64)
	_, err = object.ReadAt(ctx, start, 0)
	return (err == nil || errors.Is(err, io.EOF)) && catalogStart.Match(start)
}

// checkNothingIsLost refuses to replace files by what was read from them, if that left out one of their columns.
// A table takes its columns from one file or from its declaration, so other files may have more.
func (x *transaction) checkNothingIsLost(ctx context.Context, removed []table.Part) error {
	if len(removed) == 0 {
		return nil
	}
	replaced := make(map[string]bool, len(removed)) // by location, which is the same under any settings
	for _, part := range removed {
		replaced[x.followed.Join(x.path.Relative(part.(*stored).path)).String()] = true
	}
	for _, read := range x.intent.Reads {
		t, ok := read.(*Table)
		if !ok {
			continue
		}
		if err := t.latest.Load().checkColumns(ctx, replaced); err != nil {
			return err
		}
	}
	return nil
}

// checkColumns fails if one of the files that are replaced has a column that the snapshot does not.
func (s *Snapshot) checkColumns(ctx context.Context, replaced map[string]bool) error {
	followed := map[storage.Path]storage.Path{} // by folder
	for _, file := range s.files {
		folder := file.At.Parent()
		if _, ok := followed[folder]; !ok {
			followed[folder] = local.Real(folder)
		}
		if !replaced[followed[folder].Join(file.At.Base()).String()] || file.Size == 0 {
			continue
		}
		found, err := s.table.format.Infer(ctx, []format.File{file})
		if types.HasClass(err, "UNABLE_TO_INFER_SCHEMA") {
			continue // It has no rows.
		} else if err != nil {
			return err
		}
		if column, lost := s.leftOut(found); lost {
			return types.Errorf("UNSUPPORTED_OVERWRITE.PATH",
				"%s has the column `%s`, which was not read and would be lost, so nothing was overwritten; "+
					"give a schema with all columns, or for Parquet the option mergeSchema", file.Path, column)
		}
	}
	return nil
}

// leftOut returns a column of a file, or a field inside one, that the table does not read.
func (s *Snapshot) leftOut(inFile types.Schema) (name string, ok bool) {
	if _, byPlace := s.table.format.(format.Positional); !byPlace {
		return s.fieldLeftOut(types.StructType(inFile...), types.StructType(s.table.schema...))
	}
	if len(inFile) > len(s.Data()) {
		return inFile[len(s.Data())].Name, true
	}
	return "", false
}

func (s *Snapshot) fieldLeftOut(stored, read types.DataType) (name string, ok bool) {
	if stored.Kind() != read.Kind() || !stored.IsNested() {
		return "", false
	}
	fields := read.Fields()
	for i, f := range stored.Fields() {
		if stored.Kind() == types.KindStruct {
			i = indexOf(fields, f.Name, s.table.source.Settings)
		}
		if i < 0 {
			return f.Name, true
		}
		if inner, ok := s.fieldLeftOut(f.Type, fields[i].Type); ok {
			return f.Name + "." + inner, true
		}
	}
	return "", false
}
